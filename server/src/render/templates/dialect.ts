// Helm has Go's template engine and Sprig, but other tools set them up differently. This file rewrites another tool's
// template into one that means the same to Helm. It evaluates nothing but plain references to fields.
import { Data, isCollection } from '../data';
import { NAME, rewriteOperands, splitTemplate } from './actions';

/** How a tool's Go templates differ from those of a chart. */
export interface TemplateDialect {
  readonly delimiters: readonly [open: string, close: string];
  /** Names that are replaced as they stand, such as a function that Helm has under another name. */
  readonly aliases: Readonly<Record<string, string>>;
  /** The tool's own functions that return text. Each is a template whose dot is the list of the arguments. */
  readonly functions: Readonly<Record<string, string>>;
  /** Go's `missingkey` option. Helm itself always uses `zero`. */
  readonly missingKey: 'invalid' | 'zero' | 'error';
}

const PLAIN_FIELD = new RegExp(String.raw`^\s*(\$|${NAME})?((?:\.${NAME})+)\s*$`, 'u');
/** Go prints a larger number with an exponent. */
const MAX_PLAIN_NUMBER = 999_999;

/** Fills in a template whose actions only name fields that hold a text, a boolean or a small integer. */
export function fillPlainFields(template: string, data: unknown, dialect: TemplateDialect): string | undefined {
  let filled = '';
  for (const part of splitTemplate(template, dialect.delimiters)) {
    const text = 'text' in part ? part.text : printField(part.action, data, dialect);
    if (text === undefined) return undefined;
    filled += text;
  }
  return filled;
}

function printField(action: string, data: unknown, { aliases }: TemplateDialect): string | undefined {
  const [, base = '$', fields] = PLAIN_FIELD.exec(action) ?? [];
  if (fields === undefined || (base !== '$' && aliases[base] !== '$')) return undefined;
  const keys = fields.split('.').slice(1);
  const { value } = new Data(data).get(...keys);
  if (typeof value === 'string') return value;
  if (isCollection(value) || keys.includes('length')) return undefined;
  const isPlainNumber = typeof value === 'number' && Number.isInteger(value) && Math.abs(value) <= MAX_PLAIN_NUMBER;
  return isPlainNumber || typeof value === 'boolean' ? String(value) : undefined;
}

export function toHelmTemplate(template: string, dialect: TemplateDialect): string {
  const hasOwnDelimiters = dialect.delimiters[0] !== '{{';
  return splitTemplate(template, dialect.delimiters)
    .map((part) => {
      if ('text' in part) return hasOwnDelimiters ? part.text.replaceAll('{', '{{"{"}}') : part.text;
      return `{{${toHelmAction(part.action, dialect)}}}`;
    })
    .join('');
}

function toHelmAction(action: string, { aliases, functions, missingKey }: TemplateDialect): string {
  return rewriteOperands(action, (base, fields) => {
    // `name a b` becomes `list a b | include "name"`, which also takes a piped value as the last argument.
    if (fields.length === 0 && Object.hasOwn(functions, base)) return { start: 'list', end: ` | include "${base}" ` };
    return rewriteFields(Object.hasOwn(aliases, base) ? (aliases[base] ?? base) : base, fields, missingKey);
  });
}

/** Makes a chain of fields treat a missing key as the `missingkey` option says. An empty `base` stands for the dot. */
function rewriteFields(base: string, fields: readonly string[], missingKey: TemplateDialect['missingKey']): string {
  const chain = [base, ...fields].join('.');
  // A capitalised field of a variable may be a method, whose arguments must follow it directly.
  const mayBeMethod = /^\$./.test(base) && /^\p{Lu}/u.test(fields.at(-1) ?? '');
  if (fields.length === 0 || missingKey === 'zero' || mayBeMethod) return chain;
  // A field of a parenthesised nil is nil, where a plain chain fails.
  if (missingKey === 'invalid')
    return fields.reduce((operand, field, index) => `${index === 0 ? operand : `(${operand})`}.${field}`, base);
  const checks = fields.map((field, index) => {
    const parent = [base, ...fields.slice(0, index)].join('.') || '.';
    return `(or (not (kindIs "map" ${parent})) (hasKey ${parent} "${field}") (fail "map has no entry for key ${field}"))`;
  });
  return `(and ${checks.join(' ')} ${chain})`;
}
