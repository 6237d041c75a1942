import type { PodCount } from '../../kubernetes/objects/objects';
import type { Field } from '../field';
import { isWord } from './amounts';

/**
 * Matches what people write for a number. Other text, such as __REPLICAS__ or #{count}, is a placeholder for some tool.
 */
const COUNT_LIKE = /^[a-z\d .,+%-]*$/;

/**
 * Reads a pod count. A count that Kubernetes rejects is noted as an error, and read as the intended number if that is
 * obvious.
 */
export function readCount(field: Field, fallback: number | undefined, least = 0): PodCount {
  const { origin, unknown, notes } = field;
  const text = field.string() ?? '';
  const isPlaceholder =
    (field.node !== undefined && field.node.kind !== 'scalar') ||
    !COUNT_LIKE.test(text) ||
    (notes.wordsAreUnknown && isWord(text));
  if (unknown || (isPlaceholder && field.present && field.integer() === undefined))
    return { value: undefined, origin, written: true };
  if (!field.present) return { value: fallback, origin, written: false };
  const number = field.integer();
  const meant = number === undefined ? parseWholeNumber(field) : undefined;
  if (meant !== undefined) noteInvalidCount(field, 'is in quotes, which makes it text', meant);
  else if (number === undefined) noteInvalidCount(field, `is not a whole number of pods`);
  else if (number < least) noteInvalidCount(field, `is below ${least}`);
  return { value: number !== undefined && number >= least ? number : meant, origin, written: true };
}

/** Notes an invalid count. `complaint` completes a sentence that starts with the field, such as "replicas: 2.5". */
export function noteInvalidCount(field: Field, complaint: string, meant?: number): void {
  const { notes, origin, key } = field;
  const text = field.string();
  notes.fieldErrors.push({
    kind: 'count',
    origin,
    certainty: notes.certainty,
    complaint: `${text === undefined ? key : `${key}: ${text}`} ${complaint}`,
    meant,
  });
}

/** Returns a non-negative integer, whether it is written as a number or as a string. */
export function parseWholeNumber(field: Field): number | undefined {
  const digits = /^\s*(\d{1,9})\s*$/.exec(field.string() ?? '')?.[1];
  return digits === undefined ? undefined : Number(digits);
}
