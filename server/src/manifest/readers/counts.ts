import type { PodCount } from '../../kubernetes/objects/objects';
import type { Field } from '../field';

export function readCount(field: Field, fallback: number | undefined): PodCount {
  const written = field.present || field.unknown;
  const value = written ? field.integer() : fallback;
  return { value: value !== undefined && value < 0 ? undefined : value, origin: field.origin, written };
}
