// A ResourceQuota as YAML, under a comment that says how it was worked out.
import type { QuotaNeeds } from '../../analysis/report-model';
import { resourceOfKey } from '../../kubernetes/quota/keys';
import { listed, listedBriefly, plural, spellAtLeast } from '../../kubernetes/units';
import { amountOfKey } from '../../rules/quota/overruns';
import { toYaml } from '../../syntax/edit/emit';
import { toPlainText, words, type Block } from '../markup';
import { titleOfNotCounted } from '../not-counted';

const NAME = 'workloads';
const MOST_LISTED = 20;
const METHOD =
  "It covers their steady state with every Job running, then every autoscaler at its maximum, and on top of that every workload's surge pods at once. There is no further margin.";
const NEVER_COUNTED = [
  'Pods that are terminating, or that are made by hand or by what is not in these files.',
  "A second run of a CronJob while the first goes on, and a chart's tests.",
];

export function suggestedQuotas(all: readonly QuotaNeeds[]): string {
  return all.map((needs) => commentOn(needs) + manifestOf(needs)).join('---\n');
}

function manifestOf({ namespace, lines }: QuotaNeeds): string {
  const hard = Object.fromEntries(lines.map(({ key, rollout }) => [key, spellAtLeast(resourceOfKey(key), rollout)]));
  return toYaml({ apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: NAME, namespace }, spec: { hard } });
}

function commentOn(needs: QuotaNeeds): string {
  const {
    targets,
    namespace,
    workloadCount,
    lines,
    omittedKeys: withheld,
    limitRanges: ranges,
    quotas,
    hasEstimates,
  } = needs;
  const where = `${namespace === undefined ? '' : `namespace ${namespace} in `}${listedBriefly(targets.map(({ title }) => title))}`;
  const rows = lines.map(({ key, steady, autoscaled, rollout }) => [
    key,
    ...[steady, autoscaled, rollout].map((nanos) => amountOfKey(key, nanos)),
  ]);
  const notes = [
    ...withheld.map(
      ({ key, containers }) =>
        `${key} is left out: it would refuse ${listedBriefly(containers)}, for lack of that value.`,
    ),
    ...(ranges.length > 0
      ? [`The defaults of ${listed(ranges)} are counted. Without them, this may refuse pods.`]
      : []),
    ...(hasEstimates ? ["Injected sidecars and operators' pods are estimates, from those tools' defaults."] : []),
    ...(quotas.length > 0 ? [`Every pod must also fit ${listed(quotas)}, unless this takes its place.`] : []),
  ];
  const blocks: Block[] = [
    words(`For ${where}: ${plural(workloadCount, 'workload')}.`),
    [METHOD],
    {
      table: [['', 'Steady', 'Autoscaled', 'With a rollout'], ...rows].map((row) => row.map((cell) => [cell])),
      figuresFrom: 1,
    },
    ...notes.map(words),
    ['Not counted:'],
    { list: notCountedIn(needs).map(words) },
  ];
  const texts = blocks.map((block) =>
    'table' in block ? `\n${toPlainText([block])}\n` : wrapped(toPlainText([block])),
  );
  return `${texts.join('\n').replace(/^/gm, '# ').replace(/ +$/gm, '')}\n`;
}

/** To 80 columns, with the comment's mark. */
function wrapped(text: string): string {
  return text.replace(/(?=.{79})(.{1,78}) /g, '$1\n');
}

function notCountedIn({ uncertainties: doubts, notCounted }: QuotaNeeds): string[] {
  const own = [
    ...new Set([
      ...notCounted.map((one) => `${titleOfNotCounted(one)}: ${one.reason}.`),
      ...doubts.map(({ name, reason }) => `${name}: ${reason}.`),
    ]),
  ];
  return [
    ...own.slice(0, MOST_LISTED),
    ...(own.length > MOST_LISTED ? [`${own.length - MOST_LISTED} more, which the report names.`] : []),
    ...(notCounted.length > 0 ? ['Their pods need room too, and must have the values that this quota limits.'] : []),
    ...NEVER_COUNTED,
  ];
}
