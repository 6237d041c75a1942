// The size of a workload, and how much it has changed.
import { isDeepEqual } from '../../base/collections';
import { NOTHING, UNKNOWN_TOTAL, type Total, type Totals } from '../../kubernetes/objects/amount';
import { isDaemonSet, isLasting } from '../../kubernetes/objects/objects';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { isEstimate, podRangeOf, type Prediction } from '../../kubernetes/predict';
import { claimsOf, storageOf } from '../../kubernetes/quota/charges';
import type { Growth, Size, Versions } from '../change-model';
import { podFiguresOf, sumOfOne } from '../report/sums';

/** The resources that have a price but are not in `Sum.requests`. */
const BILLED_ONLY = ['gpu', 'storage'];

export function sizeOf(prediction: Prediction, sum = sumOfOne(prediction)): Size {
  const { object, admission, replicas } = prediction;
  const { least, most } = podRangeOf(prediction);
  return {
    isClaim: object.type === 'claim',
    isJob: object.type === 'workload' && !isLasting(object),
    replicas,
    autoscaled: least < most ? { least, most } : undefined,
    onEachNode: isDaemonSet(object),
    qosClass: admission?.qos.class,
    ...podFiguresOf(admission),
    storage: storageOf(claimsOf(prediction)),
    sum,
    isEstimate: isEstimate(prediction),
  };
}

/** Compares by value, so that `1000m` equals `1`. */
export function isSameSize({ before, after }: Versions<Size>): boolean {
  const formatTotal = ({ nanos, exact }: Total): string => `${nanos} ${exact}`;
  const formatTotals = (totals: Totals | undefined): string[] =>
    [...(totals ?? [])].map(([name, total]) => `${name} ${formatTotal(total)}`).sort();
  const listFigures = ({ replicas, autoscaled, qosClass, pod, storage }: Size): unknown => [
    [replicas, autoscaled, qosClass, formatTotal(storage)],
    [formatTotals(pod?.requests), formatTotals(pod?.limits), pod?.uncapped],
  ];
  return before === after || (!!before && !!after && isDeepEqual(listFigures(before), listFigures(after)));
}

export function growthOf(changes: readonly Versions<Size>[]): Growth {
  const tally = (
    names: readonly string[],
    totalOf: (size: Size, name: string) => Total | undefined,
    among = changes,
  ): Map<string, bigint> =>
    new Map(
      names
        .map(
          (name) =>
            [
              name,
              among.reduce((sum, one) => sum + (computeDifference(one, (size) => totalOf(size, name)) ?? 0n), 0n),
            ] as const,
        )
        .filter(([, nanos]) => nanos !== 0n),
    );
  const billed = (end: 'least' | 'most'): Totals =>
    new Map(
      [...tally([...COMPUTE, ...BILLED_ONLY], ({ sum }, name) => sum.billed[end].get(name))].map(([name, nanos]) => [
        name,
        { ...NOTHING, nanos },
      ]),
    );
  const podsBy = (count: (size: Size) => number): number =>
    changes
      .filter(({ before, after }) => (before?.sum.pods.exact ?? true) && (after?.sum.pods.exact ?? true))
      .reduce((sum, { before, after }) => sum + (after ? count(after) : 0) - (before ? count(before) : 0), 0);
  const isUnknown = (change: Versions<Size>): boolean =>
    COMPUTE.some(
      (name) =>
        computeDifference(change, (size) =>
          isPerNode(change) ? getPodRequest(size, name) : size.sum.requests.get(name),
        ) === undefined,
    );
  return {
    pods: podsBy(({ sum }) => sum.pods.count),
    mostPods: podsBy(({ sum, autoscaled }) => autoscaled?.most ?? sum.pods.count),
    requests: new Map([
      ...tally(COMPUTE, ({ sum }, name) => sum.requests.get(name)),
      ...tally(BILLED_ONLY, ({ sum }, name) => sum.billed.least.get(name)),
    ]),
    limits: tally(COMPUTE, ({ sum }, name) => sum.limits.get(name) ?? UNKNOWN_TOTAL),
    onEachNode: tally(COMPUTE, getPodRequest, changes.filter(isPerNode)),
    billed: { least: billed('least'), most: billed('most') },
    hasJobs: tally(COMPUTE, ({ sum, isJob }, name) => (isJob ? sum.requests.get(name) : undefined)).size > 0,
    unknown: changes.filter((one) => isUnknown(one) && !isSameSize(one)).length,
  };
}

/**
 * Returns the later amount minus the earlier one, or undefined if either is unknown. An absent amount counts as zero.
 */
function computeDifference(
  { before, after }: Versions<Size>,
  getTotal: (size: Size) => Total | undefined,
): bigint | undefined {
  const [earlier, later] = [(before && getTotal(before)) ?? NOTHING, (after && getTotal(after)) ?? NOTHING];
  return earlier.exact && later.exact ? later.nanos - earlier.nanos : undefined;
}

function getPodRequest({ pod }: Size, name: string): Total | undefined {
  return pod ? pod.requests.get(name) : UNKNOWN_TOTAL;
}

/** Whether both versions are DaemonSets with an unknown number of nodes, whose growth can only be given per node. */
function isPerNode({ before, after }: Versions<Size>): boolean {
  return [before, after].every((size) => !size || (size.onEachNode && size.replicas === undefined));
}
