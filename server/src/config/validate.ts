import { joinWords } from '../kubernetes/formatting';
import type { FieldPath } from '../kubernetes/objects/origin';
import { UNIT } from '../kubernetes/quantity';
import type { Field } from '../manifest/field';
import { readAmounts } from '../manifest/readers/amounts';
import { findClosestSpelling } from '../manifest/spelling';
import { describeUnitTypo, findUnitTypo } from '../rules/quantity/unit-typos';
import type { Schema } from './schema-parts';

export interface ConfigError {
  readonly path: FieldPath;
  readonly onKey?: boolean;
  readonly message: string;
}

/** Returns the field as plain data, without the parts that violate the schema. Those parts are added to `errors`. */
export function validateAgainstSchema(field: Field, schema: Schema, errors: ConfigError[]): unknown {
  if (!field.present) return undefined;
  const expected = describeExpectedValue(field, schema);
  if (expected) {
    const subject =
      typeof field.path.at(-1) === 'string' ? field.key : field.path.length > 0 ? 'This entry' : 'The file';
    errors.push({ path: field.path, message: `${subject} must be ${expected}.` });
    return undefined;
  }
  const { type, items } = schema;
  // The contents of a free-form map are neither checked nor returned.
  if (type === 'object' && !schema.properties && !schema.additionalProperties) return {};
  if (type === 'object') return validateObject(field, schema, errors);
  if (items) return field.items().flatMap((item) => validateAgainstSchema(item, items, errors) ?? []);
  if (type === 'boolean') return field.boolean();
  return type === 'integer' ? field.integer() : field.string();
}

/** Describes what the schema expects if the field does not match it, and otherwise returns undefined. */
function describeExpectedValue(field: Field, schema: Schema): string | undefined {
  const { type, minimum = 0, pattern } = schema;
  if (type === 'object') return field.isMap ? undefined : 'a map';
  if (type === 'array') return field.node?.kind === 'list' ? undefined : 'a list';
  if (type === 'integer') return (field.integer() ?? NaN) >= minimum ? undefined : `a whole number, ${minimum} or more`;
  if (type === 'boolean') return field.boolean() === undefined ? 'true or false' : undefined;
  const text = field.string();
  if (schema.enum && !schema.enum.includes(text ?? '')) return joinWords(schema.enum, 'or');
  if (pattern && !new RegExp(pattern).test(text ?? '')) return schema.patternErrorMessage;
  return field.node?.kind === 'scalar' ? undefined : 'a string';
}

function validateObject(field: Field, schema: Schema, errors: ConfigError[]): object | undefined {
  const properties = new Map(Object.entries(schema.properties ?? {}));
  const result = new Map<string, unknown>();
  for (const member of field.members()) {
    const { key, path } = member;
    const memberSchema = properties.get(key) ?? schema.additionalProperties;
    const value = memberSchema ? validateAgainstSchema(member, memberSchema, errors) : undefined;
    if (value !== undefined) result.set(key, value);
    if (memberSchema) continue;
    const suggestion = findClosestSpelling(key, [...properties.keys()]);
    const choices = properties.size < 10 ? ` Valid keys are ${joinWords([...properties.keys()])}.` : '';
    errors.push({
      path,
      onKey: true,
      message: `${key} is not a valid key here.${suggestion ? ` Did you mean ${suggestion}?` : choices}`,
    });
  }
  const missingKeys = (schema.required ?? []).filter((key) => !result.has(key));
  // A required key that is written with an invalid value has been reported already.
  const unwrittenKeys = missingKeys.filter((key) => !field.get(key).isMap && field.get(key).string() === undefined);
  const [firstKey] = field.keys();
  if (unwrittenKeys.length > 0) {
    const path = firstKey === undefined ? field.path : [...field.path, firstKey];
    errors.push({ path, onKey: true, message: `This entry must have ${joinWords(unwrittenKeys)}.` });
  }
  return missingKeys.length === 0 ? Object.fromEntries(result) : undefined;
}

/** Hundreds of cores are probably a typo in a pod, but are possible in a node. */
const MAX_NODE_CORES = 1000n * UNIT;

/** Finds quantities in node pools that are valid but almost certainly typos, such as `memory: 512m`. */
export function findUnitTypos(root: Field): ConfigError[] {
  // Reading the amounts records them in `root.notes.values`.
  for (const pool of root.get('nodePools').items()) readAmounts(pool.get('allocatable'), 'requests');
  return root.notes.values.flatMap((value) => {
    const isPlausibleCoreCount = value.resource === 'cpu' && (value.amount.quantity?.nanos ?? 0n) < MAX_NODE_CORES;
    const typo = isPlausibleCoreCount ? undefined : findUnitTypo(value);
    return typo ? [{ path: value.amount.origin.path, message: describeUnitTypo(value, typo) }] : [];
  });
}
