// Works out which of a container's runtime settings decides its heap size, and compares the heap with the memory limit.
import { groupBy } from '../../base/collections';
import type { Amount } from '../objects/amount';
import type { Container, PodSpec, Requirements } from '../objects/pod';
import { divideUp, largest, MEBI, UNIT } from '../quantity';
import { roundUpForFix } from '../round-values';
import type { SizeOption } from './runtimes';
import { getSettingSize, type RuntimeSetting } from './settings';

/** A suggested heap is a multiple of this size, unless it is very small. */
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

/** Returns the container's memory limit, or else the pod's, or undefined if it is absent or unknown. */
export function findMemoryLimit(pod: PodSpec, container: Container): MemoryLimit | undefined {
  const block = [container.resources, pod.resources].find(
    (candidate) => candidate?.limits.has('memory') && candidate.limits.get('memory')?.quantity?.nanos !== 0n,
  );
  const amount = block?.limits.get('memory');
  return block && amount?.quantity && { block, amount, nanos: amount.quantity.nanos };
}

/** Returns one heap for each runtime whose heap size is known. A percentage gives a size only if there is a limit. */
export function computeHeaps({ settings }: Container, limit: bigint | undefined): Heap[] {
  return [...groupBy(settings, ({ runtime }) => runtime)].flatMap(([runtime, runtimeSettings]) => {
    const [maximum, percentage, initial] = (['maximum', 'percentage', 'initial'] as const).map((sets) =>
      findEffectiveSetting(runtimeSettings, sets),
    );
    // An explicit maximum decides the heap, unless it is 0 (not set) or the runtime prefers a percentage.
    if (maximum && getSettingSize(maximum) !== 0n && !(percentage && runtime.percentageWins))
      return toHeaps(maximum, getSettingSize(maximum));
    const percent = percentage && getSettingSize(percentage);
    // Otherwise the heap is the larger of the percentage of the limit and the initial size.
    const isObeyed = percent && limit && limit >= (runtime.percentageFrom ?? 0n);
    const ofLimit = isObeyed ? largest((limit * percent) / (100n * UNIT), runtime.percentageFloor ?? 0n) : undefined;
    const heaps = [...toHeaps(percentage, ofLimit), ...toHeaps(initial, initial && getSettingSize(initial))];
    return heaps.sort((left, right) => Number(right.nanos - left.nanos)).slice(0, 1);
  });
}

function toHeaps(setting: RuntimeSetting | undefined, nanos: bigint | undefined): Heap[] {
  return setting && nanos ? [{ setting, nanos }] : [];
}

/** Returns the runtime's setting that takes effect, or the largest if several may apply to different processes. */
export function findEffectiveSetting(
  settings: readonly RuntimeSetting[],
  sets: SizeOption['sets'],
): RuntimeSetting | undefined {
  const relevantSettings = settings.filter(({ option }) => option.sets === sets);
  const candidates = relevantSettings.every(({ option }) => option.isFallback)
    ? relevantSettings
    : relevantSettings.filter(({ option }) => !option.isFallback);
  const highestRank = candidates.reduce((highest, { rank }) => Math.max(highest, rank), 0);
  // Within one variable or command, the last flag wins.
  const lastBySource = new Map(
    candidates.filter(({ rank }) => rank === highestRank).map((setting) => [setting.source, setting]),
  );
  return [...lastBySource.values()].sort((left, right) =>
    Number((getSettingSize(right) ?? 0n) - (getSettingSize(left) ?? 0n)),
  )[0];
}

/** Returns a round memory limit of which the heap is the runtime's usual share. */
export function suggestLimitForHeap({ setting, nanos }: Heap): bigint {
  return roundUpForFix('memory', divideUp(nanos * 100n, setting.runtime.usualShare));
}

/** Returns a round heap size that is the runtime's usual share of a limit. */
export function suggestHeapForLimit({ runtime }: RuntimeSetting, limit: bigint): bigint {
  const share = (limit * runtime.usualShare) / 100n;
  const step = share < 8n * ROUND_SIZE ? MEBI : ROUND_SIZE;
  return (share / step) * step;
}

/** Returns the lowest memory limit that a fix may choose: `wanted`, or more if a heap would take too much of that. */
export function raiseLimitAboveHeaps(container: Container, wanted: bigint): bigint {
  const tooLarge = computeHeaps(container, undefined).filter((heap) => isHeapTooLarge(heap, wanted));
  return largest(wanted, ...tooLarge.map(suggestLimitForHeap));
}

export function isHeapTooLarge({ setting, nanos }: Heap, limit: bigint): boolean {
  return nanos * 100n > limit * setting.runtime.maxShare;
}

/** The result is rounded down, so that only a heap that fills the limit is 100%. */
export function percentOfLimit({ nanos }: Heap, limit: bigint): number {
  return Number((nanos * 100n) / limit);
}
