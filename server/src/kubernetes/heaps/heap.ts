// Which of a container's settings decides its heap, and how that compares with its memory limit.
import { groupBy } from '../../base/collections';
import type { Amount } from '../objects/amount';
import type { Container, PodSpec, Requirements } from '../objects/pod';
import { divideUp, largest, MEBI, UNIT } from '../quantity';
import type { SizeOption } from './runtimes';
import { sizeOf, type RuntimeSetting } from './settings';

/** Fixes choose multiples of this where they can. */
const ROUND_SIZE = 16n * MEBI;

export interface Heap {
  readonly setting: RuntimeSetting;
  readonly nanos: bigint;
}

export interface MemoryLimit {
  readonly block: Requirements;
  readonly amount: Amount;
  readonly nanos: bigint;
}

/** The container's own, or else its pod's. Undefined where there is none, or it is not known. */
export function memoryLimitOf(pod: PodSpec, container: Container): MemoryLimit | undefined {
  const block = [container.resources, pod.resources].find(
    (one) => one?.limits.has('memory') && one.limits.get('memory')?.quantity?.nanos !== 0n,
  );
  const amount = block?.limits.get('memory');
  return block && amount?.quantity && { block, amount, nanos: amount.quantity.nanos };
}

/** One for each runtime whose heap is known. Without a limit, a percentage gives none. */
export function heapsOf({ settings }: Container, limit: bigint | undefined): Heap[] {
  return [...groupBy(settings, ({ runtime }) => runtime)].flatMap(([runtime, own]) => {
    const [maximum, percentage, initial] = (['maximum', 'percentage', 'initial'] as const).map((sets) =>
      inForce(own, sets),
    );
    if (maximum && sizeOf(maximum) !== 0n && !(percentage && runtime.percentageWins))
      return heapOf(maximum, sizeOf(maximum));
    const share = percentage && sizeOf(percentage);
    const isObeyed = share && limit && limit >= (runtime.percentageFrom ?? 0n);
    const heaps = [
      ...heapOf(
        percentage,
        isObeyed ? largest((limit * share) / (100n * UNIT), runtime.percentageFloor ?? 0n) : undefined,
      ),
      ...heapOf(initial, initial && sizeOf(initial)),
    ];
    return heaps.sort((left, right) => Number(right.nanos - left.nanos)).slice(0, 1);
  });
}

function heapOf(setting: RuntimeSetting | undefined, nanos: bigint | undefined): Heap[] {
  return setting && nanos ? [{ setting, nanos }] : [];
}

/** Of one runtime's settings. Of several that may each be for a process of its own, the largest. */
export function inForce(settings: readonly RuntimeSetting[], sets: SizeOption['sets']): RuntimeSetting | undefined {
  const all = settings.filter(({ option }) => option.sets === sets);
  const own = all.every(({ option }) => option.isFallback) ? all : all.filter(({ option }) => !option.isFallback);
  const top = own.reduce((highest, { rank }) => Math.max(highest, rank), 0);
  const lastOfEach = new Map(own.filter(({ rank }) => rank === top).map((one) => [one.source, one]));
  return [...lastOfEach.values()].sort((left, right) => Number((sizeOf(right) ?? 0n) - (sizeOf(left) ?? 0n)))[0];
}

/** A round memory limit of which the heap is the usual share. */
export function limitFor({ setting, nanos }: Heap): bigint {
  return divideUp(divideUp(nanos * 100n, setting.runtime.usualShare), ROUND_SIZE) * ROUND_SIZE;
}

/** The usual share of a limit, as a round size. */
export function heapWithin({ runtime }: RuntimeSetting, limit: bigint): bigint {
  const share = (limit * runtime.usualShare) / 100n;
  const step = share < 8n * ROUND_SIZE ? MEBI : ROUND_SIZE;
  return (share / step) * step;
}

/** The least memory limit that a fix may choose for a container: `wanted`, unless a heap would crowd that. */
export function limitAboveHeaps(container: Container, wanted: bigint): bigint {
  const crowding = heapsOf(container, undefined).filter((heap) => isCrowding(heap, wanted));
  return largest(wanted, ...crowding.map(limitFor));
}

export function isCrowding({ setting, nanos }: Heap, limit: bigint): boolean {
  return nanos * 100n > limit * setting.runtime.greatestShare;
}

/** Rounded down, so that only a heap that fills the limit is 100%. */
export function percentOfLimit({ nanos }: Heap, limit: bigint): number {
  return Number((nanos * 100n) / limit);
}
