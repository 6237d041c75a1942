// Computes the size of a workload or a PVC (its replicas, requests, limits and storage), and how much it has changed.
import { isDeepEqual } from '../../base/collections';
import {
  UNKNOWN_TOTAL,
  ZERO_TOTAL,
  type Total,
  type Totals,
  scaleTotals,
  type Side,
  addInto,
} from '../../kubernetes/objects/amount';
import { isDaemonSet, isLongRunning } from '../../kubernetes/objects/objects';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { computePodRange, isEstimate, type Prediction } from '../../kubernetes/predict';
import { getClaims, sumStorage } from '../../kubernetes/quota/charges';
import type { Growth, Versions, WorkloadSize } from '../change-model';
import { readPodFigures, sumPrediction, addSums } from '../report/sums';

/** The resources that have a price but are not in `Sum.requests`. */
const BILLED_ONLY = ['gpu', 'storage'];
const UNKNOWN_TOTALS: Totals = new Map(COMPUTE.map((name) => [name, UNKNOWN_TOTAL]));

export function computeWorkloadSize(prediction: Prediction, sum = sumPrediction(prediction)): WorkloadSize {
  const { object, admission, replicas } = prediction;
  const { least, most } = computePodRange(prediction);
  return {
    isClaim: object.type === 'claim',
    isJob: object.type === 'workload' && !isLongRunning(object),
    replicas,
    autoscaled: least < most ? { least, most } : undefined,
    onEachNode: isDaemonSet(object),
    qosClass: admission?.qos.class,
    ...readPodFigures(admission),
    storage: sumStorage(getClaims(prediction)),
    sum,
    isEstimate: isEstimate(prediction),
  };
}

/** Reduces both versions of a workload to what some of its containers request, in all of its pods. */
export function narrowToContainers(change: Versions<WorkloadSize>, names: readonly string[]): Versions<WorkloadSize> {
  const narrow = (size: WorkloadSize): WorkloadSize => {
    const containers = size.containers.filter(({ name }) => names.includes(name));
    const add = (side: Side): Totals =>
      containers.reduce((sum, item) => addInto(sum, item[side]), new Map<string, Total>());
    const [requests, limits] = [add('requests'), add('limits')];
    const { count, exact } = size.sum.pods;
    const inAllPods = (totals: Totals): Totals => (exact ? scaleTotals(totals, count) : UNKNOWN_TOTALS);
    return {
      ...size,
      autoscaled: undefined,
      pod: size.pod && { ...size.pod, requests, limits },
      sum: { ...addSums([]), requests: inAllPods(requests), limits: inAllPods(limits) },
    };
  };
  return { before: change.before && narrow(change.before), after: change.after && narrow(change.after) };
}

/** Compares by value, so that `1000m` equals `1`. */
export function isSameSize({ before, after }: Versions<WorkloadSize>): boolean {
  const formatTotal = ({ nanos, exact }: Total): string => `${nanos} ${exact}`;
  const formatTotals = (totals: Totals | undefined): string[] =>
    [...(totals ?? [])].map(([name, total]) => `${name} ${formatTotal(total)}`).sort();
  const listFigures = ({ replicas, autoscaled, qosClass, pod, storage }: WorkloadSize): unknown => [
    [replicas, autoscaled, qosClass, formatTotal(storage)],
    [formatTotals(pod?.requests), formatTotals(pod?.limits), pod?.uncapped],
  ];
  return before === after || (!!before && !!after && isDeepEqual(listFigures(before), listFigures(after)));
}

/** Adds up the changes of some workloads. An amount that is unknown before or after the change is left out. */
export function computeGrowth(changes: SizeChanges): Growth {
  const sumBilled = (end: 'least' | 'most'): Totals => {
    const differences = sumDifferences(changes, [...COMPUTE, ...BILLED_ONLY], ({ sum }) => sum.billed[end]);
    return new Map([...differences].map(([name, nanos]) => [name, { ...ZERO_TOTAL, nanos }]));
  };
  const sumPods = (count: (size: WorkloadSize) => number): number =>
    changes
      .filter(({ before, after }) => (before?.sum.pods.exact ?? true) && (after?.sum.pods.exact ?? true))
      .reduce((sum, { before, after }) => sum + (after ? count(after) : 0) - (before ? count(before) : 0), 0);
  const isUnknown = (change: Versions<WorkloadSize>): boolean => {
    const getTotals = isPerNode(change) ? getPodRequests : getRequests;
    return COMPUTE.some((name) => computeDifference(change, name, getTotals) === undefined);
  };
  return {
    pods: sumPods(({ sum }) => sum.pods.count),
    mostPods: sumPods(({ sum, autoscaled }) => autoscaled?.most ?? sum.pods.count),
    requests: new Map([
      ...sumDifferences(changes, COMPUTE, getRequests),
      ...sumDifferences(changes, BILLED_ONLY, ({ sum }) => sum.billed.least),
    ]),
    limits: sumDifferences(changes, COMPUTE, ({ sum }) => new Map([...UNKNOWN_TOTALS, ...sum.limits])),
    onEachNode: sumDifferences(changes.filter(isPerNode), COMPUTE, getPodRequests),
    billed: { least: sumBilled('least'), most: sumBilled('most') },
    hasJobs: sumDifferences(changes, COMPUTE, ({ sum, isJob }) => (isJob ? sum.requests : undefined)).size > 0,
    unknownWorkloadCount: changes.filter((change) => isUnknown(change) && !isSameSize(change)).length,
  };
}

type SizeChanges = readonly Versions<WorkloadSize>[];
type GetTotals = (size: WorkloadSize) => Totals | undefined;
const getRequests: GetTotals = ({ sum }) => sum.requests;
const getPodRequests: GetTotals = ({ pod }) => pod?.requests ?? UNKNOWN_TOTALS;

/** Returns the summed difference of each resource for which it is not zero. */
function sumDifferences(changes: SizeChanges, names: readonly string[], getTotals: GetTotals): Map<string, bigint> {
  const sumResource = (name: string): bigint =>
    changes.reduce((sum, change) => sum + (computeDifference(change, name, getTotals) ?? 0n), 0n);
  return new Map(names.map((name) => [name, sumResource(name)] as const).filter(([, nanos]) => nanos !== 0n));
}

/** Returns the later amount minus the earlier one, or undefined if either is unknown. An absent amount is zero. */
function computeDifference(
  { before, after }: Versions<WorkloadSize>,
  name: string,
  getTotals: GetTotals,
): bigint | undefined {
  const [earlier = ZERO_TOTAL, later = ZERO_TOTAL] = [before, after].map((size) => size && getTotals(size)?.get(name));
  return earlier.exact && later.exact ? later.nanos - earlier.nanos : undefined;
}

/** Whether both versions are DaemonSets with an unknown number of nodes, whose growth can only be given per node. */
function isPerNode({ before, after }: Versions<WorkloadSize>): boolean {
  return [before, after].every((size) => !size || (size.onEachNode && size.replicas === undefined));
}
