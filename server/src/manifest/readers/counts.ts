import type { PodCount } from '../../kubernetes/objects/objects';
import type { Field } from '../field';
import { isWord } from './amounts';

/** What people write for a number. Anything else, such as __REPLICAS__ or #{count}, is for some tool to replace. */
const LITERAL = /^[a-z\d .,+%-]*$/;

/** A count that Kubernetes refuses is noted, and is read as the number that was meant where that is plain. */
export function readCount(field: Field, fallback: number | undefined, least = 0): PodCount {
  const { origin, unknown, notes } = field;
  const text = field.string() ?? '';
  const isToken =
    (field.node !== undefined && field.node.kind !== 'scalar') ||
    !LITERAL.test(text) ||
    (notes.wordsAreUnknown && isWord(text));
  if (unknown || (isToken && field.present && field.integer() === undefined))
    return { value: undefined, origin, written: true };
  if (!field.present) return { value: fallback, origin, written: false };
  const number = field.integer();
  const meant = number === undefined ? wholeNumberIn(field) : undefined;
  if (meant !== undefined) noteCount(field, 'is in quotes, which makes it text', meant);
  else if (number === undefined) noteCount(field, `is not a whole number of pods`);
  else if (number < least) noteCount(field, `is below ${least}`);
  return { value: number !== undefined && number >= least ? number : meant, origin, written: true };
}

/** `complaint` completes "replicas: 2.5". */
export function noteCount(field: Field, complaint: string, meant?: number): void {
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

/** Also where it is written as text. */
export function wholeNumberIn(field: Field): number | undefined {
  const digits = /^\s*(\d{1,9})\s*$/.exec(field.string() ?? '')?.[1];
  return digits === undefined ? undefined : Number(digits);
}
