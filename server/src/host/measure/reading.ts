import type { ComputeResource } from '../../kubernetes/objects/resource-names';
import { MEBI, MILLI, UNIT } from '../../kubernetes/quantity';
import type { Measurement } from '../../usage/measurement';

export const [HOUR, DAY] = [3600, 86_400];
/** One day more than a week, so that a weekly peak is always seen completely. */
export const DEFAULT_DAYS = 8;
/** In cores or bytes. A larger amount is an error of the source, and may not fit in a quantity. */
const MAX_AMOUNT = 2 ** 50;

/** The result of reading one source of measurements. */
export interface UsageReading {
  readonly measurements: readonly Measurement[];
  /** One sentence for each part of the request that could not be measured. */
  readonly failures: readonly string[];
  /** One sentence for each other fact that the user should know. */
  readonly notes: readonly string[];
}

export interface ReadingRequest {
  /** Undefined means all namespaces. */
  readonly namespace: string | undefined;
  readonly days: number;
  /** The labels that select one cluster in a shared Prometheus. */
  readonly labels: Readonly<Record<string, string>>;
  /** The end of the measured window. */
  readonly date: string;
  readonly timeoutSeconds: number;
  readonly onProgress?: ((done: number, total: number, message: string) => void) | undefined;
}

/** Converts cores or bytes, rounded to the nearest millicore or the next MiB. A positive amount never becomes 0. */
export function toNanos(resource: ComputeResource, amount: number): bigint {
  const value = amount > 0 ? Math.min(amount, MAX_AMOUNT) : 0;
  if (resource === 'memory') return BigInt(Math.ceil(value / Number(MEBI / UNIT))) * MEBI;
  return BigInt(value > 0 ? Math.max(1, Math.round(value * 1000)) : 0) * MILLI;
}
