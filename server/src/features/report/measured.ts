// The report's section on measured use: workloads ranked by waste and by risk.
import { compareRisks, type MeasuredEntry, type Risk, type WorkloadEntry } from '../../analysis/report-model';
import { groupBy } from '../../base/collections';
import { addInto, compareSizes, type Total, type Totals } from '../../kubernetes/objects/amount';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { displayExactly, listed, listedBriefly, nounOf, plural, spell } from '../../kubernetes/units';
import type { Advice, MeasuredContainer } from '../../usage/advice';
import { citeSource } from '../../usage/words';
import { addCosts, computeCost, costToJson, formatRoundedCost, type Cost } from '../cost';
import { formatAmounts } from '../figures';
import { formatWorkloadName } from './bars';
import type { MeasuredView, RankedWorkload } from './view';

type MeasuredWorkload = WorkloadEntry & { readonly measured: MeasuredEntry };

const RISK_PHRASES: Record<Risk['type'], (risk: Risk, value: string) => string> = {
  killed: (_, value) => (value ? `was killed at a limit of ${value}` : 'was OOMKilled'),
  'near-limit': ({ percent }, value) => `peaks at ${percent}% of its limit of ${value}`,
  throttled: ({ percent }) => `is throttled in ${percent}% of periods`,
  'under-requested': ({ percent, resource }, value) =>
    `uses ${percent}% of its ${nounOf(resource)} request of ${value}`,
};

export function rankWorkloads(
  workloads: readonly WorkloadEntry[],
): Record<'all' | 'waste' | 'risks', MeasuredWorkload[]> {
  const all = workloads.filter((workload): workload is MeasuredWorkload => workload.measured !== undefined);
  return {
    all,
    waste: all
      .filter(({ measured }) => measured.waste.size > 0)
      .sort(
        (left, right) =>
          computeWastedCost(right).least - computeWastedCost(left).least ||
          compareSizes(right.measured.waste, left.measured.waste),
      ),
    risks: all
      .flatMap((entry) => entry.measured.risks.slice(0, 1).map((worst) => ({ entry, worst })))
      .sort((left, right) => compareRisks(left.worst, right.worst))
      .map(({ entry }) => entry),
  };
}

export function buildMeasuredView(workloads: readonly WorkloadEntry[]): MeasuredView | undefined {
  const { all, waste, risks } = rankWorkloads(workloads);
  const mismatches = [...new Set(workloads.flatMap(({ nameMismatch }) => nameMismatch ?? []))];
  if (all.length === 0)
    return mismatches.length > 0 ? { summary: mismatches.join(' '), note: '', risks: [], waste: [] } : undefined;
  const hasSeveral = (key: 'target' | 'namespace'): boolean =>
    workloads.some((workload) => workload[key] !== workloads[0]?.[key]);
  const [showsTarget, showsNamespace] = [hasSeveral('target'), hasSeveral('namespace')];
  const toRow = (entry: MeasuredWorkload, text: string): RankedWorkload => {
    const where = [showsTarget && entry.target.title, showsNamespace && entry.namespace].filter(Boolean).join(' › ');
    return {
      name: formatWorkloadName(entry),
      note: entry.kind + (where && ` in ${where}`),
      location: entry.location,
      text,
    };
  };
  const total = waste.reduce((sum, { measured }) => addInto(sum, measured.waste), new Map<string, Total>());
  const sources = groupBy(
    all.flatMap(({ measured }) => measured.containers).sort((left, right) => right.age - left.age),
    ({ measurement, context }) => `${measurement.source}\0${context}`,
  );
  const citations = [...sources.values()].map(
    ([{ measurement, age, context }]) => `${citeSource(measurement, age)}, context ${context}`,
  );
  const withoutRecommendation = all.filter(({ measured }) =>
    measured.containers.some((container) => COMPUTE.some((resource) => container[resource]?.withheld)),
  );
  return {
    summary: [
      risks.length > 0
        ? `${plural(risks.length, 'workload')} ${risks.length > 1 ? 'are' : 'is'} at risk.`
        : 'No risk was found.',
      waste.length > 0
        ? `Requests waste ${describeWaste(total, addCosts(waste.map(computeWastedCost)))}.`
        : 'No request is far above its use.',
    ].join(' '),
    note: [
      `${all.length} of ${plural(workloads.length, 'workload')} measured, from ${citations.join('; ')}.`,
      ...(withoutRecommendation.length > 0
        ? [
            `An autoscaler, or too little data, leaves values of ${listedBriefly([...new Set(withoutRecommendation.map(formatWorkloadName))])} without advice.`,
          ]
        : []),
      ...mismatches,
    ].join(' '),
    waste: waste.map((entry) => toRow(entry, describeWaste(entry.measured.waste, computeWastedCost(entry)))),
    risks: risks.map((entry) => toRow(entry, entry.measured.risks.map(describeRisk).join('; '))),
  };
}

function computeWastedCost({ measured: { waste, isPriced }, target }: MeasuredWorkload): Cost {
  const billed = isPriced ? waste : new Map<string, Total>();
  return computeCost({ least: billed, most: billed }, target.prices);
}

function describeWaste(waste: Totals, cost: Cost | undefined): string {
  return listed(formatAmounts(waste)) + (cost?.least ? `, about ${formatRoundedCost(cost)} a month` : '');
}

function describeRisk(risk: Risk): string {
  return `${risk.container} ${RISK_PHRASES[risk.type](risk, risk.value === undefined ? '' : displayExactly(risk.resource, risk.value))}`;
}

export function wasteToJson(entry: MeasuredWorkload): object {
  const amounts = COMPUTE.map((resource) => [
    resource,
    spell(resource, entry.measured.waste.get(resource)?.nanos ?? 0n),
  ]);
  return { ...Object.fromEntries(amounts), cost: costToJson(computeWastedCost(entry), entry.target.prices) } as object;
}

export function risksToJson({ measured }: MeasuredWorkload): object {
  return {
    risks: measured.risks.map(({ type, container, resource, percent }) => ({ type, container, resource, percent })),
  };
}

export function usageToJson({
  measurement: { source, date, hours, runs },
  context,
  cpu,
  memory,
}: MeasuredContainer): object {
  const resourceToJson = ({ resource, use, used, request, withheld }: Advice): object => {
    const spellOrNull = (nanos: bigint | undefined): string | null =>
      nanos === undefined ? null : spell(resource, nanos);
    const incidents = resource === 'cpu' ? { throttled: use.throttled ?? null } : { kills: use.kills ?? null };
    return {
      used: spellOrNull(used),
      typical: spellOrNull(use.typical),
      peak: spellOrNull(use.peak),
      ...incidents,
      advised: spellOrNull(request),
      withheld: withheld ?? null,
    };
  };
  return {
    context,
    source,
    date,
    hours: hours ?? null,
    runs: runs ?? null,
    cpu: cpu ? resourceToJson(cpu) : null,
    memory: memory ? resourceToJson(memory) : null,
  };
}
