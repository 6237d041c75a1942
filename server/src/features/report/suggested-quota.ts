// Prints a suggested ResourceQuota as YAML, under a comment that explains how it was calculated.
import type { QuotaNeeds } from '../../analysis/report-model';
import { joinBriefly, joinWords, plural, toQuantityTextRoundedUp } from '../../kubernetes/formatting';
import { getQuotaKeyResource } from '../../kubernetes/quota/keys';
import { formatQuotaAmount } from '../../rules/quota/overruns';
import { toYaml } from '../../syntax/plain-data';
import { buildTextTable, toPlainText, words, type Block } from '../markup';
import { formatNotCountedTitle } from '../not-counted';

const QUOTA_NAME = 'workloads';
const MAX_LISTED = 20;
const METHOD =
  "It covers their steady state with every Job running, then every autoscaler at its maximum, and on top of that every workload's surge pods at once. There is no further margin.";
const NEVER_COUNTED = [
  'Pods that are terminating, or that are made by hand or by what is not in these files.',
  "A second run of a CronJob while the first goes on, and a chart's tests.",
];

export function printSuggestedQuotas(namespaces: readonly QuotaNeeds[]): string {
  return namespaces.map((needs) => printComment(needs) + printManifest(needs)).join('---\n');
}

function printManifest({ namespace, lines }: QuotaNeeds): string {
  const hard = Object.fromEntries(
    lines.map(({ key, rollout }) => [key, toQuantityTextRoundedUp(getQuotaKeyResource(key), rollout)]),
  );
  return toYaml({ apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: QUOTA_NAME, namespace }, spec: { hard } });
}

function printComment(needs: QuotaNeeds): string {
  const { targets, namespace, workloadCount, lines, omittedKeys, limitRanges, quotas, hasEstimates } = needs;
  const where = `${namespace === undefined ? '' : `namespace ${namespace} in `}${joinBriefly(targets.map(({ title }) => title))}`;
  const rows = lines.map(({ key, steady, autoscaled, rollout }) => [
    key,
    ...[steady, autoscaled, rollout].map((nanos) => formatQuotaAmount(key, nanos)),
  ]);
  const notes = [
    ...omittedKeys.map(
      ({ key, containers }) =>
        `${key} is left out: it would refuse ${joinBriefly(containers)}, for lack of that value.`,
    ),
    ...(limitRanges.length > 0
      ? [`The defaults of ${joinWords(limitRanges)} are counted. Without them, this may refuse pods.`]
      : []),
    ...(hasEstimates ? ["Injected sidecars and operators' pods are estimates, from those tools' defaults."] : []),
    ...(quotas.length > 0 ? [`Every pod must also fit ${joinWords(quotas)}, unless this takes its place.`] : []),
  ];
  const blocks: Block[] = [
    words(`For ${where}: ${plural(workloadCount, 'workload')}.`),
    [METHOD],
    { ...buildTextTable([['', 'Steady', 'Autoscaled', 'With a rollout'], ...rows]), figuresFrom: 1 },
    ...notes.map(words),
    ['Not counted:'],
    { list: listExclusions(needs).map(words) },
  ];
  const texts = blocks.map((block) =>
    'table' in block ? `\n${toPlainText([block])}\n` : wrapLines(toPlainText([block])),
  );
  return `${texts.join('\n').replace(/^/gm, '# ').replace(/ +$/gm, '')}\n`;
}

/** Wraps text so that it fits 80 columns after "# " is put before each line. */
function wrapLines(text: string): string {
  return text.replace(/(?=.{79})(.{1,78}) /g, '$1\n');
}

function listExclusions({ uncertainties, notCounted }: QuotaNeeds): string[] {
  const reasons = [
    ...new Set([
      ...notCounted.map((gap) => `${formatNotCountedTitle(gap)}: ${gap.reason}.`),
      ...uncertainties.map(({ name, reason }) => `${name}: ${reason}.`),
    ]),
  ];
  return [
    ...reasons.slice(0, MAX_LISTED),
    ...(reasons.length > MAX_LISTED ? [`${reasons.length - MAX_LISTED} more, which the report names.`] : []),
    ...(notCounted.length > 0 ? ['Their pods need room too, and must have the values that this quota limits.'] : []),
    ...NEVER_COUNTED,
  ];
}
