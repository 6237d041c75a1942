// Reads the numbers in a manifest: quantities and pod counts.
import type { SizeAnnotation } from '../../kubernetes/estimates/injectors';
import { NO_RESOURCES, type Amount, type ResourceList } from '../../kubernetes/objects/amount';
import type { PodCount } from '../../kubernetes/objects/objects';
import { MILLI, parseQuantity, roundUp, ZERO, type Quantity } from '../../kubernetes/quantity';
import { getQuotaKeyResource } from '../../kubernetes/quota/keys';
import { isPlaceholderKey } from '../../syntax/parse/placeholders';
import { resolveScalar } from '../../syntax/parse/scalars';
import { getScalarText } from '../../syntax/tree';
import type { Field } from '../field';
import type { Value, ValueRole } from '../manifest';
import { isBelow } from '../operators/definition';

const STARTS_AS_NUMBER = /^\s*[+-]?\.?\d/;
/** Matches what people write for a number. Other text, such as __REPLICAS__ or #{count}, is a tool's placeholder. */
const COUNT_LIKE = /^[a-z\d .,+%-]*$/;

/** Reads a map of quantities, such as `requests` or a quota's `hard`. */
export function readAmounts(field: Field, role: ValueRole, skipped: readonly string[] = []): ResourceList {
  if (!expectMap(field)) return NO_RESOURCES;
  const list = new Map<string, Amount>();
  for (const member of field.members()) {
    if (!isPlaceholderKey(member.key) && !isPatchDirective(member.key) && !skipped.includes(member.key)) {
      list.set(member.key, readAmount(member, role, member.key));
    }
  }
  return list;
}

export function isPatchDirective(key: string): boolean {
  return /^\$(?:patch|retainKeys|setElementOrder|deleteFromPrimitiveList)/.test(key);
}

/** Whether the field is a map. Anything else but null or a placeholder is noted as a `FieldError`. */
export function expectMap(field: Field): boolean {
  if (field.present && !field.isMap && !field.unknown) field.noteError({ kind: 'not-a-map', text: field.string() });
  return field.isMap;
}

/** Reads one quantity, and notes it as a `Value` for the rules that check how quantities are written. */
export function readAmount(
  field: Field,
  role: ValueRole,
  key: string,
  resource = role === 'hard' ? getQuotaKeyResource(key) : key,
): Amount {
  const { node, notes, origin } = field;
  const text = getScalarText(node) ?? '';
  const { form, parsed } = parseField(field);
  const unrounded = typeof parsed === 'string' ? undefined : parsed;
  const state = typeof parsed === 'string' ? parsed : 'known';
  const amount = { origin, text: form === 'null' ? '0' : text, quantity: unrounded && roundUp(unrounded, MILLI) };

  const isUnknown = state === 'invalid' && notes.wordsAreUnknown && isWord(text);
  // Outside a complete object, null deletes a field, and a word may be a pattern or a preset.
  const isNotQuantity = notes.certainty !== 'whole' && !STARTS_AS_NUMBER.test(text);
  if (isNotQuantity && state !== 'placeholder') return { ...amount, quantity: undefined };
  notes.values.push({
    amount,
    key,
    resource,
    role,
    certainty: notes.certainty,
    state: isUnknown ? 'placeholder' : state,
    form,
    unrounded,
    takes: notes.crdTypedPaths.some((prefix) => isBelow(origin.path, prefix)) ? 'text-or-integer' : undefined,
  });
  return amount;
}

/** Reads a quantity from a map of strings. Kubernetes does not validate it, so a mistake's effect is not certain. */
export function readTextAmount(field: Field, role: ValueRole, resource: string, annotation?: SizeAnnotation): void {
  const { values } = field.notes;
  const valueIndex = values.length;
  readAmount(field, role, field.key, resource);
  const value = values[valueIndex];
  if (value) values[valueIndex] = { ...value, certainty: 'loose', takes: 'text', annotation };
}

function isWord(text = ''): boolean {
  return /^[A-Za-z_][\w-]*$/.test(text);
}

function parseField({ node }: Field): { form: Value['form']; parsed: Quantity | Exclude<Value['state'], 'known'> } {
  if (node?.kind !== 'scalar') return { form: 'collection', parsed: 'invalid' };
  if (node.placeholder) return { form: 'string', parsed: 'placeholder' };
  const resolved = resolveScalar(node);
  if (resolved.type === 'null') return { form: 'null', parsed: ZERO };
  if (!('text' in resolved)) return { form: 'other', parsed: 'invalid' };
  return { form: node.style === 'block' ? 'block' : resolved.type, parsed: parseQuantity(resolved.text) };
}

/** Reads a pod count. An invalid count is noted as an error, and read as the intended number if that is obvious. */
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
  const intendedCount = number === undefined ? parseWholeNumber(field) : undefined;
  if (intendedCount !== undefined) noteInvalidCount(field, 'is a quoted string instead of a number', intendedCount);
  else if (number === undefined) noteInvalidCount(field, `is not a whole number of pods`);
  else if (number < least) noteInvalidCount(field, `is below ${least}`);
  return { value: number !== undefined && number >= least ? number : intendedCount, origin, written: true };
}

/** Notes an invalid count. `complaint` completes a sentence that starts with the field, such as "replicas: 2.5". */
export function noteInvalidCount(field: Field, complaint: string, meant?: number): void {
  const text = field.string();
  const subject = text === undefined ? field.key : `${field.key}: ${text}`;
  field.noteError({ kind: 'count', complaint: `${subject} ${complaint}`, meant });
}

/** Returns a non-negative integer, whether it is written as a number or as a string. */
export function parseWholeNumber(field: Field): number | undefined {
  const digits = /^\s*(\d{1,9})\s*$/.exec(field.string() ?? '')?.[1];
  return digits === undefined ? undefined : Number(digits);
}
