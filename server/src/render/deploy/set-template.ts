// Fills an ApplicationSet's parameters into its template, in the old syntax or in plain Go templates.
import { nameOf } from '../../base/paths';
import { isMap } from '../data';
import type { Variables } from '../deployment';

const ACTION = /(\s*\{\{-|\{\{)(.*?)(-\}\}\s*|\}\})/gs;
const WORD = /"(?:[^"\\]|\\.)*"|`[^`]*`|\||[^\s|]+/g;

type Text = string | undefined;

/** The functions that are common on plain parameters. A piped value comes last. */
const FUNCTIONS = new Map<string, (...args: Text[]) => Text>([
  ['default', (fallback, value) => (value === undefined || value === '' ? fallback : value)],
  ['or', (...values) => values.find(Boolean)],
  ['lower', (value) => value?.toLowerCase()],
  ['upper', (value) => value?.toUpperCase()],
  ['trim', (value) => value?.trim()],
  ['toString', (value) => value],
  ['quote', (value) => value && JSON.stringify(value)],
  ['normalize', (value) => value && normalized(value)],
  ['printf', (format = '', ...values) => printed(format, values)],
  ['trunc', (length = '', value) => value?.slice(0, Number(length))],
  ['base', (value) => value && nameOf(value)],
  ['replace', (old = '', now = '', value) => value?.split(old).join(now)],
  ['trimPrefix', (start = '', value) => (value?.startsWith(start) ? value.slice(start.length) : value)],
  ['trimSuffix', (end = '', value) => (value?.endsWith(end) ? value.slice(0, value.length - end.length) : value)],
]);

/** As a name in Kubernetes. */
export function normalized(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^a-z0-9.-]/g, '-')
    .replace(/^[-.]+|[-.]+$/g, '');
}

function printed(format: string, values: Text[]): Text {
  const [start = '', ...rest] = format.split(/%[sv]/);
  if (/%[^sv]/.test(format) || rest.length !== values.length || values.includes(undefined)) return undefined;
  return start + rest.map((text, index) => `${values[index] ?? ''}${text}`).join('');
}

/** Each string is filled by itself. An action that cannot be worked out stays, and `onUnknown` is told. */
export function filled(
  template: unknown,
  parameters: Variables,
  isGo: boolean,
  onUnknown?: (action: string) => void,
): unknown {
  const inner = (value: unknown): unknown => filled(value, parameters, isGo, onUnknown);
  if (Array.isArray(template)) return template.map(inner);
  if (isMap(template))
    return Object.fromEntries(Object.entries(template).map(([key, value]) => [inner(key), inner(value)]));
  if (typeof template !== 'string') return template;
  return template.replace(ACTION, (action, _open, body: string) => {
    const value = isGo ? evaluated(body, parameters) : valueOf(parameters, body.trim());
    // The old syntax leaves unknown names for Helm.
    if (value === undefined && (isGo || /^\s*[a-zA-Z][\w.[\]/-]*\s*$/.test(body))) onUnknown?.(action.trim());
    return value ?? action;
  });
}

function valueOf(parameters: Variables, name: string): Text {
  return Object.hasOwn(parameters, name) ? parameters[name]?.value : undefined;
}

function evaluated(body: string, parameters: Variables): Text {
  const operand = (word: string): Text => {
    if (word.startsWith('.')) return valueOf(parameters, word.slice(1));
    if (word.startsWith('`')) return word.slice(1, -1);
    return word.startsWith('"') ? word.slice(1, -1).replace(/\\(.)/g, '$1') : /^\d+$/.exec(word)?.[0];
  };
  // A map or a list is not missing, and so must not give way to a default.
  const isCollection = (word: string): boolean =>
    word.startsWith('.') &&
    valueOf(parameters, word.slice(1)) === undefined &&
    Object.keys(parameters).some((name) => name.startsWith(`${word.slice(1)}.`));
  const commands: string[][] = [[]];
  for (const [word] of body.matchAll(WORD)) {
    if (word === '|') commands.push([]);
    else commands.at(-1)?.push(word);
  }
  let piped: Text[] = [];
  for (const [name = '', ...words] of commands) {
    const call = FUNCTIONS.get(name);
    if (words.some((word) => /^[($]/.test(word))) return undefined;
    if (name !== 'index' && [name, ...words].some(isCollection)) return undefined;
    if (name === 'index')
      piped = [valueOf(parameters, [words[0]?.slice(1), ...words.slice(1).map(operand)].filter(Boolean).join('.'))];
    else if (call) piped = [call(...words.map(operand), ...piped)];
    else if (words.length === 0 && /^[."`\d]/.test(name)) piped = [operand(name)];
    else return undefined;
  }
  return piped[0];
}
