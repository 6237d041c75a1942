import type { ComputeResource } from '../../kubernetes/objects/resource-names';
import { MEBI, MILLI, UNIT } from '../../kubernetes/quantity';
import type { Measurement } from '../../usage/measurement';

/** A day more than a week, so that what comes weekly is always seen whole. */
export const DEFAULT_DAYS = 8;
/** In cores or bytes. More is a fault of the source's, and may not fit a quantity. */
const MOST = 2 ** 50;

/** What a source gave. */
export interface Reading {
  readonly measurements: readonly Measurement[];
  /** What was asked for and could not be measured, a sentence each. */
  readonly failures: readonly string[];
  /** What else the user should know, a sentence each. */
  readonly notes: readonly string[];
}

export interface ReadingRequest {
  /** Undefined for all. */
  readonly namespace: string | undefined;
  readonly days: number;
  /** They pick one cluster in a store that several share. */
  readonly labels: Readonly<Record<string, string>>;
  /** When the window ends. */
  readonly date: string;
  readonly timeoutSeconds: number;
  readonly onProgress?: ((done: number, total: number, message: string) => void) | undefined;
}

/** From cores or bytes, to the nearest millicore or the next MiB. What is more than nothing stays so. */
export function amountOf(resource: ComputeResource, given: number): bigint {
  const value = given > 0 ? Math.min(given, MOST) : 0;
  if (resource === 'memory') return BigInt(Math.ceil(value / Number(MEBI / UNIT))) * MEBI;
  return BigInt(value > 0 ? Math.max(1, Math.round(value * 1000)) : 0) * MILLI;
}
