// The report's section on measured use: workloads ranked by waste and by risk.
import {
  compareRisks,
  type Billed,
  type MeasuredEntry,
  type Risk,
  type WorkloadEntry,
} from '../../analysis/report-model';
import { uniqueBy } from '../../base/collections';
import { displayExactly, joinBriefly, joinWords, plural, resourceNoun } from '../../kubernetes/formatting';
import { compareSizes, type Total, type Totals } from '../../kubernetes/objects/amount';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { citeSource } from '../../usage/wording';
import { addCosts, computeCost, formatRoundedCost, type Cost } from '../cost';
import { addTotals, formatAmounts } from '../figures';
import { formatWorkloadName } from './bars';
import { linkToSizes } from './links';
import type { MeasuredView, RankedWorkload } from './view';

export type MeasuredWorkload = WorkloadEntry & { readonly measured: MeasuredEntry };

type Rankings = Record<'measuredOnly' | 'waste' | 'risks', MeasuredWorkload[]>;

const RISK_PHRASES: Record<Risk['type'], (risk: Risk, value: string) => string> = {
  killed: (_, value) => (value ? `was OOMKilled at a limit of ${value}` : 'was OOMKilled'),
  'near-limit': ({ percent }, value) => `peaks at ${percent}% of its limit of ${value}`,
  throttled: ({ percent }) => `is throttled in ${percent}% of CPU periods`,
  'under-requested': ({ percent, resource }, value) =>
    `uses ${percent}% of its ${resourceNoun(resource)} request of ${value}`,
};

export function rankWorkloads(workloads: readonly WorkloadEntry[]): Rankings {
  const measuredOnly = workloads.filter((workload): workload is MeasuredWorkload => workload.measured !== undefined);
  return {
    measuredOnly,
    waste: measuredOnly
      .filter(({ measured }) => measured.waste.size > 0)
      .sort(
        (left, right) =>
          computeWastedCost(right).least - computeWastedCost(left).least ||
          compareSizes(right.measured.waste, left.measured.waste),
      ),
    risks: measuredOnly
      .flatMap((entry) => entry.measured.risks.slice(0, 1).map((worst) => ({ entry, worst })))
      .sort((left, right) => compareRisks(left.worst, right.worst))
      .map(({ entry }) => entry),
  };
}

export function buildMeasuredView(workloads: readonly WorkloadEntry[]): MeasuredView | undefined {
  const { measuredOnly, waste, risks } = rankWorkloads(workloads);
  const mismatches = [...new Set(workloads.flatMap(({ nameMismatch }) => nameMismatch ?? []))];
  if (measuredOnly.length === 0)
    return mismatches.length > 0 ? { summary: mismatches.join(' '), note: '', risks: [], waste: [] } : undefined;
  const hasSeveral = (key: 'target' | 'namespace'): boolean => new Set(workloads.map((entry) => entry[key])).size > 1;
  const [showsTarget, showsNamespace] = [hasSeveral('target'), hasSeveral('namespace')];
  const toRow = (entry: MeasuredWorkload, text: string): RankedWorkload => {
    const where = [showsTarget && entry.target.title, showsNamespace && entry.namespace].filter(Boolean).join(' › ');
    const note = entry.kind + (where && ` in ${where}`);
    return { name: formatWorkloadName(entry), note, location: linkToSizes(entry), text };
  };
  const total = addTotals(waste.map(({ measured }) => measured.waste));
  const riskSentence = `${plural(risks.length, 'workload')} ${risks.length > 1 ? 'are' : 'is'} at risk.`;
  const wasteSentence = `Requests waste ${describeWaste(total, addCosts(waste.map(computeWastedCost)))}.`;
  return {
    summary: `${risks.length > 0 ? riskSentence : 'No risks were found.'} ${waste.length > 0 ? wasteSentence : 'No request is far above measured usage.'}`,
    note: [describeCoverage(measuredOnly, workloads.length), ...mismatches].join(' '),
    waste: waste.map((entry) => toRow(entry, describeWaste(entry.measured.waste, computeWastedCost(entry)))),
    risks: risks.map((entry) => toRow(entry, entry.measured.risks.map(describeRisk).join('; '))),
  };
}

/** Says how many workloads were measured, from which sources, and which of them got no recommendation. */
function describeCoverage(workloads: readonly MeasuredWorkload[], totalCount: number): string {
  const oldestFirst = workloads
    .flatMap(({ measured }) => measured.containers)
    .sort((left, right) => right.age - left.age);
  const sources = uniqueBy(oldestFirst, ({ measurement, context }) => `${measurement.source}\0${context}`);
  const citations = sources.map(
    ({ measurement, age, context }) => `${citeSource(measurement, age)}, context ${context}`,
  );
  const coverage = `${workloads.length} of ${plural(totalCount, 'workload')} measured, from ${citations.join('; ')}.`;
  const lacksRecommendation = ({ measured }: MeasuredWorkload): boolean =>
    measured.containers.some((container) => COMPUTE.some((resource) => container[resource]?.withheld));
  const names = joinBriefly([...new Set(workloads.filter(lacksRecommendation).map(formatWorkloadName))]);
  return (
    coverage +
    (names &&
      ` Some requests or limits of ${names} have no recommendation, because of an autoscaler or insufficient data.`)
  );
}

export function getBilledWaste({ waste, isPriced }: MeasuredEntry): Billed {
  const billed = isPriced ? waste : new Map<string, Total>();
  return { least: billed, most: billed };
}

function computeWastedCost({ measured, target }: MeasuredWorkload): Cost {
  return computeCost(getBilledWaste(measured), target.prices);
}

function describeWaste(waste: Totals, cost: Cost | undefined): string {
  return joinWords(formatAmounts(waste)) + (cost?.least ? `, about ${formatRoundedCost(cost)} per month` : '');
}

function describeRisk(risk: Risk): string {
  return `${risk.container} ${RISK_PHRASES[risk.type](risk, risk.value === undefined ? '' : displayExactly(risk.resource, risk.value))}`;
}
