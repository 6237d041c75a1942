// Ranks workloads by what they waste, and by what they risk.
import { compareRisks, type MeasuredEntry, type Risk, type WorkloadEntry } from '../../analysis/report-model';
import { groupBy } from '../../base/collections';
import { addInto, compareSizes, type Total, type Totals } from '../../kubernetes/objects/amount';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { displayExactly, listed, listedBriefly, nounOf, plural, spell } from '../../kubernetes/units';
import type { Advice, MeasuredContainer } from '../../usage/advice';
import { citeSource } from '../../usage/words';
import { costJson, costOf, costTogether, roughCost, type Cost } from '../cost';
import { briefAmounts } from '../figures';
import { nameOfWorkload } from './shares';
import type { MeasuredView, Ranked } from './view';

type Entry = WorkloadEntry & { readonly measured: MeasuredEntry };

const RISK_WORDS: Record<Risk['type'], (risk: Risk, value: string) => string> = {
  killed: (_, value) => `was killed ${value ? `at a limit of ${value}` : 'for want of memory'}`,
  'near-limit': ({ percent }, value) => `peaks at ${percent}% of its limit of ${value}`,
  throttled: ({ percent }) => `is throttled in ${percent}% of periods`,
  'under-requested': ({ percent, resource }, value) =>
    `uses ${percent}% of its ${nounOf(resource)} request of ${value}`,
};

export function rankingsOf(workloads: readonly WorkloadEntry[]): Record<'all' | 'waste' | 'risks', Entry[]> {
  const all = workloads.filter((one): one is Entry => one.measured !== undefined);
  return {
    all,
    waste: all
      .filter(({ measured }) => measured.waste.size > 0)
      .sort(
        (left, right) =>
          wastedCostOf(right).least - wastedCostOf(left).least ||
          compareSizes(right.measured.waste, left.measured.waste),
      ),
    risks: all
      .flatMap((entry) => entry.measured.risks.slice(0, 1).map((worst) => ({ entry, worst })))
      .sort((left, right) => compareRisks(left.worst, right.worst))
      .map(({ entry }) => entry),
  };
}

export function measuredViewOf(workloads: readonly WorkloadEntry[]): MeasuredView | undefined {
  const { all, waste, risks } = rankingsOf(workloads);
  const mismatches = [...new Set(workloads.flatMap(({ nameMismatch }) => nameMismatch ?? []))];
  if (all.length === 0)
    return mismatches.length > 0 ? { summary: mismatches.join(' '), note: '', risks: [], waste: [] } : undefined;
  const hasSeveral = (key: 'target' | 'namespace'): boolean =>
    workloads.some((one) => one[key] !== workloads[0]?.[key]);
  const [showsTarget, showsNamespace] = [hasSeveral('target'), hasSeveral('namespace')];
  const ranked = (entry: Entry, text: string): Ranked => {
    const where = [showsTarget && entry.target.title, showsNamespace && entry.namespace].filter(Boolean).join(' › ');
    return {
      name: nameOfWorkload(entry),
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
  const cited = [...sources.values()].map(
    ([{ measurement, age, context }]) => `${citeSource(measurement, age)}, context ${context}`,
  );
  const unadvised = all.filter(({ measured }) =>
    measured.containers.some((one) => COMPUTE.some((resource) => one[resource]?.withheld)),
  );
  return {
    summary: [
      risks.length > 0
        ? `${plural(risks.length, 'workload')} ${risks.length > 1 ? 'are' : 'is'} at risk.`
        : 'No risk was found.',
      waste.length > 0
        ? `Requests waste ${describeWaste(total, costTogether(waste.map(wastedCostOf)))}.`
        : 'No request is far above its use.',
    ].join(' '),
    note: [
      `${all.length} of ${plural(workloads.length, 'workload')} measured, from ${cited.join('; ')}.`,
      ...(unadvised.length > 0
        ? [
            `An autoscaler, or too little data, leaves values of ${listedBriefly([...new Set(unadvised.map(nameOfWorkload))])} without advice.`,
          ]
        : []),
      ...mismatches,
    ].join(' '),
    waste: waste.map((entry) => ranked(entry, describeWaste(entry.measured.waste, wastedCostOf(entry)))),
    risks: risks.map((entry) => ranked(entry, entry.measured.risks.map(describeRisk).join('; '))),
  };
}

function wastedCostOf({ measured: { waste, isPriced }, target }: Entry): Cost {
  const billed = isPriced ? waste : new Map<string, Total>();
  return costOf({ least: billed, most: billed }, target.prices);
}

function describeWaste(waste: Totals, cost: Cost | undefined): string {
  return listed(briefAmounts(waste)) + (cost?.least ? `, about ${roughCost(cost)} a month` : '');
}

function describeRisk(risk: Risk): string {
  return `${risk.container} ${RISK_WORDS[risk.type](risk, risk.value === undefined ? '' : displayExactly(risk.resource, risk.value))}`;
}

export function wasteJson(entry: Entry): object {
  const amounts = COMPUTE.map((resource) => [
    resource,
    spell(resource, entry.measured.waste.get(resource)?.nanos ?? 0n),
  ]);
  return { ...Object.fromEntries(amounts), cost: costJson(wastedCostOf(entry), entry.target.prices) } as object;
}

export function risksJson({ measured }: Entry): object {
  return {
    risks: measured.risks.map(({ type, container, resource, percent }) => ({ type, container, resource, percent })),
  };
}

export function usageJson({
  measurement: { source, date, hours, runs },
  context,
  cpu,
  memory,
}: MeasuredContainer): object {
  const figuresOf = ({ resource, use, used, request, withheld }: Advice): object => {
    const spelt = (nanos: bigint | undefined): string | null => (nanos === undefined ? null : spell(resource, nanos));
    const trouble = resource === 'cpu' ? { throttled: use.throttled ?? null } : { kills: use.kills ?? null };
    return {
      used: spelt(used),
      typical: spelt(use.typical),
      peak: spelt(use.peak),
      ...trouble,
      advised: spelt(request),
      withheld: withheld ?? null,
    };
  };
  return {
    context,
    source,
    date,
    hours: hours ?? null,
    runs: runs ?? null,
    cpu: cpu ? figuresOf(cpu) : null,
    memory: memory ? figuresOf(memory) : null,
  };
}
