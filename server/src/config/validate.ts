import type { FieldPath } from '../kubernetes/objects/origin';
import { UNIT } from '../kubernetes/quantity';
import { listed } from '../kubernetes/units';
import type { Field } from '../manifest/field';
import { nearMiss } from '../manifest/near-miss';
import { readAmounts } from '../manifest/readers/amounts';
import { describeSlip, unitSlipOf } from '../rules/quantity/unit-slips';
import type { Schema } from './schema-parts';

export interface Mistake {
  readonly path: FieldPath;
  readonly onKey?: boolean;
  readonly message: string;
}

/** The field as plain data, without the parts that break the schema. Those are added to `mistakes`. */
export function conforming(field: Field, schema: Schema, mistakes: Mistake[]): unknown {
  if (!field.present) return undefined;
  const expected = expectationOf(field, schema);
  if (expected) {
    const subject =
      typeof field.path.at(-1) === 'string' ? field.key : field.path.length > 0 ? 'This entry' : 'The file';
    mistakes.push({ path: field.path, message: `${subject} must be ${expected}.` });
    return undefined;
  }
  const { type, items } = schema;
  if (type === 'object' && !schema.properties && !schema.additionalProperties) return {};
  if (type === 'object') return conformingObject(field, schema, mistakes);
  if (items) return field.items().flatMap((item) => conforming(item, items, mistakes) ?? []);
  if (type === 'boolean') return field.boolean();
  return type === 'integer' ? field.integer() : field.string();
}

function expectationOf(field: Field, schema: Schema): string | undefined {
  const { type, minimum = 0, pattern } = schema;
  if (type === 'object') return field.isMap ? undefined : 'a map';
  if (type === 'array') return field.node?.kind === 'list' ? undefined : 'a list';
  if (type === 'integer') return (field.integer() ?? NaN) >= minimum ? undefined : `a whole number, ${minimum} or more`;
  if (type === 'boolean') return field.boolean() === undefined ? 'true or false' : undefined;
  const text = field.string();
  if (schema.enum && !schema.enum.includes(text ?? '')) return listed(schema.enum, 'or');
  if (pattern && !new RegExp(pattern).test(text ?? '')) return schema.patternErrorMessage;
  return field.node?.kind === 'scalar' ? undefined : 'text';
}

function conformingObject(field: Field, schema: Schema, mistakes: Mistake[]): object | undefined {
  const properties = new Map(Object.entries(schema.properties ?? {}));
  const result = new Map<string, unknown>();
  for (const member of field.members()) {
    const { key, path } = member;
    const own = properties.get(key) ?? schema.additionalProperties;
    const value = own ? conforming(member, own, mistakes) : undefined;
    if (value !== undefined) result.set(key, value);
    if (own) continue;
    const meant = nearMiss(key, [...properties.keys()]);
    const choices = properties.size < 10 ? ` The keys are ${listed([...properties.keys()])}.` : '';
    mistakes.push({
      path,
      onKey: true,
      message: `${key} is not known here.${meant ? ` Did you mean ${meant}?` : choices}`,
    });
  }
  const lacking = (schema.required ?? []).filter((key) => !result.has(key));
  const absent = lacking.filter((key) => !field.get(key).isMap && field.get(key).string() === undefined);
  const [firstKey] = field.keys();
  if (absent.length > 0) {
    const path = firstKey === undefined ? field.path : [...field.path, firstKey];
    mistakes.push({ path, onKey: true, message: `This entry needs ${listed(absent)}.` });
  }
  return lacking.length === 0 ? Object.fromEntries(result) : undefined;
}

/** A pod that asks for hundreds of cores is a slip, but a node that has them is not. */
const MOST_CORES = 1000n * UNIT;

/** The valid quantities of node pools that nobody means. */
export function unitSlipsIn(root: Field): Mistake[] {
  for (const pool of root.get('nodePools').items()) readAmounts(pool.get('allocatable'), 'requests');
  return root.notes.values.flatMap((value) => {
    const isLargeMachine = value.resource === 'cpu' && (value.amount.quantity?.nanos ?? 0n) < MOST_CORES;
    const slip = isLargeMachine ? undefined : unitSlipOf(value);
    return slip ? [{ path: value.amount.origin.path, message: describeSlip(value, slip) }] : [];
  });
}
