// What a workload asks for, and by how much that has changed.
import { isDeepEqual } from '../../base/collections';
import { NOTHING, UNKNOWN_TOTAL, type Total, type Totals } from '../../kubernetes/objects/amount';
import { isDaemonSet, isLasting } from '../../kubernetes/objects/objects';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { isEstimate, podRangeOf, type Prediction } from '../../kubernetes/predict';
import { claimsOf, storageOf } from '../../kubernetes/quota/charges';
import type { Growth, Size, Versions } from '../change-model';
import { podFiguresOf, sumOfOne } from '../report/sums';

/** What has a price, and is in no total of requests. */
const OTHERS = ['gpu', 'storage'];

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

/** However the amounts are spelt. */
export function isSameSize({ before, after }: Versions<Size>): boolean {
  const valueOf = ({ nanos, exact }: Total): string => `${nanos} ${exact}`;
  const valuesOf = (totals: Totals | undefined): string[] =>
    [...(totals ?? [])].map(([name, total]) => `${name} ${valueOf(total)}`).sort();
  const figuresOf = ({ replicas, autoscaled, qosClass, pod, storage }: Size): unknown => [
    [replicas, autoscaled, qosClass, valueOf(storage)],
    [valuesOf(pod?.requests), valuesOf(pod?.limits), pod?.uncapped],
  ];
  return before === after || (!!before && !!after && isDeepEqual(figuresOf(before), figuresOf(after)));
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
              among.reduce((sum, one) => sum + (differenceOf(one, (size) => totalOf(size, name)) ?? 0n), 0n),
            ] as const,
        )
        .filter(([, nanos]) => nanos !== 0n),
    );
  const billed = (end: 'least' | 'most'): Totals =>
    new Map(
      [...tally([...COMPUTE, ...OTHERS], ({ sum }, name) => sum.billed[end].get(name))].map(([name, nanos]) => [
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
        differenceOf(change, (size) => (isPerNode(change) ? podRequestOf(size, name) : size.sum.requests.get(name))) ===
        undefined,
    );
  return {
    pods: podsBy(({ sum }) => sum.pods.count),
    mostPods: podsBy(({ sum, autoscaled }) => autoscaled?.most ?? sum.pods.count),
    requests: new Map([
      ...tally(COMPUTE, ({ sum }, name) => sum.requests.get(name)),
      ...tally(OTHERS, ({ sum }, name) => sum.billed.least.get(name)),
    ]),
    limits: tally(COMPUTE, ({ sum }, name) => sum.limits.get(name) ?? UNKNOWN_TOTAL),
    onEachNode: tally(COMPUTE, podRequestOf, changes.filter(isPerNode)),
    billed: { least: billed('least'), most: billed('most') },
    hasJobs: tally(COMPUTE, ({ sum, isJob }, name) => (isJob ? sum.requests.get(name) : undefined)).size > 0,
    unknown: changes.filter((one) => isUnknown(one) && !isSameSize(one)).length,
  };
}

/** Undefined unless both sides are known. What is absent is nothing. */
function differenceOf(
  { before, after }: Versions<Size>,
  totalOf: (size: Size) => Total | undefined,
): bigint | undefined {
  const [earlier, later] = [(before && totalOf(before)) ?? NOTHING, (after && totalOf(after)) ?? NOTHING];
  return earlier.exact && later.exact ? later.nanos - earlier.nanos : undefined;
}

function podRequestOf({ pod }: Size, name: string): Total | undefined {
  return pod ? pod.requests.get(name) : UNKNOWN_TOTAL;
}

function isPerNode({ before, after }: Versions<Size>): boolean {
  return [before, after].every((size) => !size || (size.onEachNode && size.replicas === undefined));
}
