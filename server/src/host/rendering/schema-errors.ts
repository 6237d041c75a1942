// Reads Helm's verdict on a values.schema.json. Helm changed its validator, and so its wording, in 3.18.5.
import { startsWith } from '../../base/collections';
import { unescapePointer } from '../../manifest/readers/fragments';
import type { SchemaViolation } from '../../render/schema-violation';

/** The heading is cut off if there are very many errors. */
const SCHEMA_ERROR = /values don't meet the specifications of the schema|^- at '.*': /m;
const CHART_LINE = /^([\w.-]+):$/;
const POINTER_LINE = /^( *)- at '(.*?)': (.*)$/;
const DOTTED_LINE = /^- (.+?): (.*)$/;

/** Matches an error that only groups others, each of which must be corrected. */
const GROUP = /^(?:validation failed|'?allOf'? failed|Must validate (?:all the schemas|"then"|"else"))/;
/** Matches an error that is followed by those of each alternative, of which the values need satisfy only one. */
const ALTERNATIVES =
  /^(?:'?(?:anyOf|oneOf)'? failed|Must validate (?:at least|one and only) one|no items match|At least one of)/;
const MISSING =
  /^missing propert(?:y|ies) (.+)|^properties (.+) required, if |^(.+) is required$|^Has a dependency on (.+)/;
const UNKNOWN = /^additional properties (.+) not allowed$|^Additional property (.+) is not allowed$/;
const FORBIDDEN = /^false schema$|^False always fails/;

const TYPES: Readonly<Record<string, string>> = {
  integer: 'a whole number',
  number: 'a number',
  string: 'a string',
  boolean: 'true or false',
  object: 'a map',
  array: 'a list',
};

/** The requirement, in which `%` stands for what the pattern captures, and the two wordings of its error. */
const REQUIREMENTS: readonly (readonly [requirement: string, error: RegExp, format?: (text: string) => string])[] = [
  ['be %', /^got \w+, want (.+)|^Invalid type\. Expected: (.+), given/, formatTypes],
  ['be at most %', /^maximum: .* want (.+)|^Must be less than or equal to (.+)/, formatNumber],
  ['be at least %', /^minimum: .* want (.+)|^Must be greater than or equal to (.+)/, formatNumber],
  ['be less than %', /^exclusiveMaximum: .* want (.+)|^Must be less than (.+)/, formatNumber],
  ['be more than %', /^exclusiveMinimum: .* want (.+)|^Must be greater than (.+)/, formatNumber],
  ['be a multiple of %', /^multipleOf: .* want (.+)|^Must be a multiple of (.+)/, formatNumber],
  ['be one of %', /^value must be one of (.+)|^\S+ must be one of the following: (.+)/, formatChoices],
  ['be %', /^value must be (.+)|^\S+ does not match: (.+)/, formatChoices],
  [
    'match %',
    /^'.*' does not match pattern '(.*)'$|^Does not match pattern '(.*)'$/,
    (text) => text.replaceAll('\\\\', '\\'),
  ],
  ['have the format %', /^'.*' is not valid ([\w-]+): |^Does not match format '(.+)'/],
  ['have a length of at least %', /^minLength: .* want (\d.*)|^String length must be greater than or equal to (.+)/],
  ['have a length of at most %', /^maxLength: .* want (\d.*)|^String length must be less than or equal to (.+)/],
  ['have % or more entries', /^min(?:Items|Properties): .* want (.+)|^(?:Array must|Must) have at least (\d+)/],
  ['have % or fewer entries', /^max(?:Items|Properties): .* want (.+)|^(?:Array must|Must) have at most (\d+)/],
  ['have no duplicates', /^items at .* are equal|must be unique$/],
  ['match one of the allowed alternatives', ALTERNATIVES],
];

interface SchemaError extends Pick<SchemaViolation, 'chart' | 'path'> {
  readonly text: string;
  /** Undefined in the older wording, which does not nest errors. */
  readonly indent: number | undefined;
}

/** Returns undefined if Helm failed for another reason. The list is empty if Helm could not use the schema itself. */
export function parseSchemaErrors(errorText: string): SchemaViolation[] | undefined {
  if (!SCHEMA_ERROR.test(errorText)) return undefined;
  const violations: SchemaViolation[] = [];
  let parent: SchemaError | undefined;
  for (const error of listErrors(errorText)) {
    if (parent && isCauseOf(error, parent)) continue;
    parent = GROUP.test(error.text) ? undefined : error;
    if (parent) violations.push(...toViolations(error));
  }
  return violations;
}

function* listErrors(errorText: string): Generator<SchemaError> {
  let [chart, isAboutSchema] = ['', false];
  for (const line of errorText.slice(errorText.search(SCHEMA_ERROR)).split(/\r?\n/)) {
    const heading = CHART_LINE.exec(line)?.[1];
    chart = heading ?? chart;
    // If the schema is invalid, the errors that follow point into the schema and not into the values.
    isAboutSchema = line.includes('is not valid against metaschema') || (isAboutSchema && heading === undefined);
    if (isAboutSchema) continue;
    const [, indent, pointer = '', text = ''] = POINTER_LINE.exec(line) ?? [];
    const [, field, dottedText = ''] = DOTTED_LINE.exec(line) ?? [];
    if (indent !== undefined)
      yield { chart, path: pointer.split('/').slice(1).map(unescapePointer), text, indent: indent.length };
    else if (field !== undefined)
      yield { chart, path: field === '(root)' ? [] : field.split('.'), text: dottedText, indent: undefined };
  }
}

function isCauseOf({ chart, path, indent }: SchemaError, parent: SchemaError): boolean {
  if (indent !== undefined) return indent > (parent.indent ?? 0);
  return chart === parent.chart && ALTERNATIVES.test(parent.text) && startsWith(path, parent.path);
}

function toViolations({ chart, path, text }: SchemaError): SchemaViolation[] {
  for (const [kind, pattern] of [
    ['missing', MISSING],
    ['unknown', UNKNOWN],
  ] as const) {
    const keys = capture(pattern, text);
    if (keys === undefined) continue;
    const names = keys.startsWith("'") ? keys.slice(1, -1).split("', '") : [keys];
    return names.map((name) => ({ chart, path: [...path, name], kind }));
  }
  if (FORBIDDEN.test(text)) return [{ chart, path, kind: 'unknown' }];
  // Any other error is not repeated, because it may quote the value.
  const [requirement = 'have a different value', pattern, format = String] =
    REQUIREMENTS.find(([, error]) => error.test(text)) ?? [];
  const bound = format((pattern && capture(pattern, text)) ?? '');
  return [{ chart, path, kind: 'invalid', requirement: requirement.replace('%', () => bound) }];
}

function capture(pattern: RegExp, text: string): string | undefined {
  return pattern.exec(text)?.slice(1).find(Boolean);
}

function formatTypes(text: string): string {
  const types = text.match(/\b(?!or\b)\w+/g) ?? [];
  return types
    .map((type) => TYPES[type] ?? type)
    .sort()
    .join(' or ');
}

function formatChoices(text: string): string {
  return text.replaceAll('"', "'");
}

/** Helm prints 2000 as "2,000", and ten million as "1×10⁰⁷" or "1e+07". */
function formatNumber(text: string): string {
  const number = Number(
    text
      .replace(/\s*×\s*10/, 'e')
      .normalize('NFKC')
      .replace('−', '-')
      .replaceAll(',', ''),
  );
  return Number.isNaN(number) ? text : String(number);
}
