import { add, ZERO, type Quantity } from '../quantity';
import type { Origin } from './origin';

/** One quantity in a manifest, or one that Kubernetes derives from it. */
export interface Amount {
  readonly origin: Origin;
  /** The quantity as the user wrote it. */
  readonly text: string;
  /** The quantity as Kubernetes stores it. It is undefined for a placeholder and for invalid text. */
  readonly quantity: Quantity | undefined;
  /** The source of a defaulted value. A `tool` is an operator or an injector. */
  readonly via?: 'limit' | 'containers' | 'limit-range' | 'tool';
}

export type ResourceList = ReadonlyMap<string, Amount>;
export const NO_RESOURCES: ResourceList = new Map();

/** The two sides of a `resources` block. */
export const SIDES = ['requests', 'limits'] as const;
export type Side = (typeof SIDES)[number];

/** A sum of quantities. Unless `exact`, it is a lower bound: it can prove a limit exceeded, but never met. */
export interface Total extends Quantity {
  readonly exact: boolean;
}

export type Totals = ReadonlyMap<string, Total>;

export const ZERO_TOTAL: Total = { ...ZERO, exact: true };
export const UNKNOWN_TOTAL: Total = { ...ZERO, exact: false };

export function toExactTotal({ nanos, binary }: Quantity): Total {
  return { nanos, binary, exact: true };
}

export function toTotal({ quantity }: Amount): Total {
  return quantity ? toExactTotal(quantity) : UNKNOWN_TOTAL;
}

export function toTotals(list: ResourceList): Map<string, Total> {
  const totals = new Map<string, Total>();
  for (const [name, amount] of list) totals.set(name, toTotal(amount));
  return totals;
}

export function plus(left: Total, right: Total): Total {
  const { nanos, binary } = add(left, right);
  return { nanos, binary, exact: left.exact && right.exact };
}

export function times({ nanos, binary, exact }: Total, factor: number): Total {
  return { nanos: nanos * BigInt(factor), binary, exact: exact || factor === 0 };
}

export function addInto(sum: Map<string, Total>, more: Totals): Map<string, Total> {
  for (const [name, total] of more) sum.set(name, plus(sum.get(name) ?? ZERO_TOTAL, total));
  return sum;
}

export function scaleTotals(totals: Totals, factor: number): Map<string, Total> {
  const result = new Map<string, Total>();
  for (const [name, total] of totals) result.set(name, times(total, factor));
  return result;
}

/** Whether a value is present, but is a placeholder or not a valid quantity. */
export function isUnreadable(amount: Amount | undefined): boolean {
  return amount !== undefined && !amount.quantity;
}

/** Whether both amounts are known and the first is greater. */
export function exceeds(left: Amount | undefined, right: Amount | undefined): boolean {
  return left?.quantity !== undefined && right?.quantity !== undefined && left.quantity.nanos > right.quantity.nanos;
}

/** Orders totals from small to large, by CPU and then by memory. */
export function compareSizes(left: Totals, right: Totals): number {
  const excess = (resource: string): bigint => (left.get(resource)?.nanos ?? 0n) - (right.get(resource)?.nanos ?? 0n);
  return Number(excess('cpu') || excess('memory'));
}
