// Rounds amounts to values that people write: 50m, 250m, 1500m; 96Mi, 384Mi, 1536Mi.
import type { ComputeResource } from './objects/resource-names';
import { divideUp, largest, MEBI, MILLI } from './quantity';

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

/** Returns the smallest round value that covers an amount. The result is never 0. */
export function roundUp(resource: ComputeResource, nanos: bigint): bigint {
  const size = largest(1n, divideUp(nanos, UNITS[resource]));
  let [upTo, step] = STEPS[resource].find(([end]) => size <= end) ?? STEPS[resource].at(-1) ?? [1n, 1n];
  while (size > upTo) [upTo, step] = [upTo * 2n, step * 2n];
  return divideUp(size, step) * step * UNITS[resource];
}

/** Returns the round values strictly between two amounts, in ascending order. */
export function listRoundValuesBetween(resource: ComputeResource, low: bigint, high: bigint): bigint[] {
  const values: bigint[] = [];
  for (let next = roundUp(resource, low + 1n); next < high; next = roundUp(resource, next + 1n)) values.push(next);
  return values;
}
