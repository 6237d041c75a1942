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
  'This quota covers the steady state with every Job running, plus every autoscaler at its maximum, plus the surge pods of a rolling update of every workload at once. No extra margin is added.';
const NEVER_COUNTED = [
  'Pods that are terminating, created manually, or created by anything outside these files.',
  'Overlapping runs of a CronJob, and Helm test pods.',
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
        `${key} is omitted, because the quota would reject pods whose containers do not set it: ${joinBriefly(containers)}.`,
    ),
    ...(limitRanges.length > 0
      ? [`The defaults of ${joinWords(limitRanges)} are counted. Without them, this quota may reject pods.`]
      : []),
    ...(hasEstimates
      ? ["The resources of injected sidecars and operator-managed pods are estimated from those tools' defaults."]
      : []),
    ...(quotas.length > 0 ? [`Every pod must also fit ${joinWords(quotas)}, unless this quota replaces it.`] : []),
  ];
  const blocks: Block[] = [
    words(`Suggested quota for ${where} (${plural(workloadCount, 'workload')}).`),
    [METHOD],
    { ...buildTextTable([['', 'Steady', 'Autoscaled', 'With a rollout'], ...rows]), figuresFrom: 1 },
    ...notes.map(words),
    ['Not counted, or uncertain:'],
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
    ...(reasons.length > MAX_LISTED
      ? [`${plural(reasons.length - MAX_LISTED, 'more item')}. See the report for the full list.`]
      : []),
    ...(notCounted.length > 0
      ? ['Pods that were not counted still use this quota, and must set every request and limit that the quota lists.']
      : []),
    ...NEVER_COUNTED,
  ];
}
