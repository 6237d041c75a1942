// Rounds amounts to values that people write: 50m, 250m, 1500m; 96Mi, 384Mi, 2.75Gi.
import { getNaturalStep, toQuantityText } from './formatting';
import { type ComputeResource, isMeasuredInBytes } from './objects/resource-names';
import { divideUp, largest, MEBI, MILLI, UNIT } from './quantity';

/** The step between round values up to each size, in millicores or MiB. Past the last row, size and step double. */
const STEPS: Record<ComputeResource, readonly (readonly [upTo: bigint, step: bigint])[]> = {
  cpu: [
    [100n, 10n],
    [250n, 25n],
    [1000n, 50n],
    [2000n, 100n],
    [4000n, 250n],
  ],
  memory: [[256n, 16n]],
};

const UNITS = { cpu: MILLI, memory: MEBI };
const GIBI = 1024n * MEBI;
const QUARTER_GIBI = GIBI / 4n;

/** Returns the smallest round value that covers an amount. The result is never 0. */
export function roundUp(resource: ComputeResource, nanos: bigint): bigint {
  const step = findStep(resource, nanos);
  return largest(1n, divideUp(nanos, step)) * step;
}

function findStep(resource: ComputeResource, nanos: bigint): bigint {
  const size = divideUp(nanos, UNITS[resource]);
  let [upTo, step] = STEPS[resource].find(([end]) => size <= end) ?? STEPS[resource].at(-1) ?? [1n, 1n];
  while (size > upTo) [upTo, step] = [upTo * 2n, step * 2n];
  return step * UNITS[resource];
}

/** Returns the round values strictly between two amounts, in ascending order. */
export function listRoundValuesBetween(resource: ComputeResource, low: bigint, high: bigint): bigint[] {
  const values: bigint[] = [];
  for (let next = roundUp(resource, low + 1n); next < high; next = roundUp(resource, next + 1n)) values.push(next);
  return values;
}

/** Rounds up a value for a fix that is not based on a measurement. Above 1 CPU or 1Gi, it uses steps of 500m or 0.25Gi. */
export function roundUpForFix(resource: string, nanos: bigint): bigint {
  const step = findFixStep(resource, nanos);
  return divideUp(nanos, step) * step;
}

/** The counterpart of `roundUpForFix`. A positive amount stays positive. */
export function roundDownForFix(resource: string, nanos: bigint): bigint {
  const step = [findFixStep(resource, nanos), getNaturalStep(resource)].find((size) => size <= nanos) ?? 1n;
  return (nanos / step) * step;
}

function findFixStep(resource: string, nanos: bigint): bigint {
  if (resource === 'cpu') return largest(findStep(resource, nanos), nanos > UNIT ? UNIT / 2n : 0n);
  if (!isMeasuredInBytes(resource)) return UNIT;
  return largest(findStep('memory', nanos), nanos > GIBI ? QUARTER_GIBI : 0n);
}

/** Spells an amount exactly, and as people would: 2.75Gi where Kubernetes itself prints 2816Mi. */
export function toFixText(resource: string, nanos: bigint): string {
  const text = toQuantityText(resource, nanos);
  const isInQuarters = text.endsWith('Mi') && nanos > GIBI && nanos % QUARTER_GIBI === 0n;
  return isInQuarters ? `${Number(nanos / QUARTER_GIBI) / 4}Gi` : text;
}
