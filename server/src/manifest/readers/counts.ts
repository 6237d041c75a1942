import type { PodCount } from '../../kubernetes/objects/objects';
import type { Field } from '../field';

export function readCount(field: Field, fallback: number | undefined): PodCount {
  const written = field.present || field.unknown;
  const value = written ? field.integer() : fallback;
  return { value: value !== undefined && value < 0 ? undefined : value, origin: field.origin, written };
}

/** Also where it is written as text. */
export function wholeNumberIn(field: Field): number | undefined {
  const digits = /^\s*(\d{1,9})\s*$/.exec(field.string() ?? '')?.[1];
  return digits === undefined ? undefined : Number(digits);
}
