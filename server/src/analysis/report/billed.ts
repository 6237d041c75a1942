// What is paid for: requests times replicas, from an autoscaler's minimum to its maximum.
import {
  addInto,
  NOTHING,
  plus,
  scaled,
  UNKNOWN_TOTAL,
  type Total,
  type Totals,
} from '../../kubernetes/objects/amount';
import { isLasting } from '../../kubernetes/objects/objects';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { podRangeOf, type Prediction } from '../../kubernetes/predict';
import { storageOf } from '../../kubernetes/quota/charges';
import type { Billed } from '../report-model';

const NOT_BILLED: Billed = { least: new Map(), most: new Map() };

/**
 * Returns the amounts that a pod set or claim pays for: requests times replicas. Jobs are left out because their run
 * time is unknown. A claim that a StatefulSet adopts is billed to the StatefulSet.
 */
export function computeBilled(prediction: Prediction): Billed {
  const { object, adopted } = prediction;
  if (!isLasting(object) || adopted) return NOT_BILLED;
  const perPod = computeBilledPerPod(prediction);
  const { least, most, exact } = podRangeOf(prediction);
  const multiplyByPods = (pods: number): Totals =>
    new Map([...scaled(perPod, pods)].map(([name, total]) => [name, { ...total, exact: total.exact && exact }]));
  return { least: multiplyByPods(least), most: multiplyByPods(most) };
}

export function addBilled(parts: readonly Billed[]): Billed {
  const add = (end: keyof Billed): Totals =>
    parts.reduce((sum, part) => addInto(sum, part[end]), new Map<string, Total>());
  return { least: add('least'), most: add('most') };
}

function computeBilledPerPod({ object, podSet, admission }: Prediction): Totals {
  if (object.type === 'claim') return new Map([['storage', storageOf([object.spec])]]);
  const gpus = [...(admission?.requests ?? [])].filter(([name]) => name.endsWith('/gpu'));
  const amounts: [string, Total][] = [
    ...COMPUTE.map((name): [string, Total] => [
      name,
      admission ? (admission.requests.get(name) ?? NOTHING) : UNKNOWN_TOTAL,
    ]),
    ['storage', storageOf(podSet?.claims ?? [])],
    ['gpu', gpus.reduce((sum, [, total]) => plus(sum, total), NOTHING)],
  ];
  return new Map(amounts.filter(([, { nanos, exact }]) => nanos > 0n || !exact));
}
