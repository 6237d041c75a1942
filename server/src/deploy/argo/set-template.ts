// Fills an ApplicationSet's parameters into its template, in Argo CD's old syntax or in simple Go templates.
import { getBaseName } from '../../base/paths';
import { isMap, type Data } from '../../render/data';
import type { Variable, Variables } from '../../render/deployment';

const ACTION = /(\s*\{\{-|\{\{)(.*?)(-\}\}\s*|\}\})/gs;
const WORD = /"(?:[^"\\]|\\.)*"|`[^`]*`|\||[^\s|]+/g;
const LITERAL = /^(?:-?\d+(?:\.\d+)?|true|false)$/;

type Text = string | undefined;
type Operand = Pick<Variable, 'value' | 'isZeroValue'> | undefined;

/** The functions that choose an argument by whether it is empty. A piped value comes last. */
const CHOICES = new Map<string, (...args: Operand[]) => Operand>([
  ['default', (fallback, value) => (isEmpty(value) ? fallback : value)],
  ['or', (...values) => values.find((value) => !isEmpty(value)) ?? values.at(-1)],
  ['coalesce', (...values) => values.find((value) => !isEmpty(value))],
]);

/** The text functions that are commonly applied to parameters. Each returns undefined for an unknown argument. */
const FUNCTIONS = new Map<string, (...args: Text[]) => Text>([
  ['lower', (value) => value?.toLowerCase()],
  ['upper', (value) => value?.toUpperCase()],
  ['trim', (value) => value?.trim()],
  ['toString', (value) => value],
  ['quote', (value) => value && JSON.stringify(value)],
  ['normalize', (value) => value && normalizeName(value)],
  ['printf', (format = '', ...values) => formatText(format, values)],
  ['trunc', (length = '', value) => (+length < 0 ? value?.slice(+length) : value?.slice(0, +length))],
  ['base', (value) => value && getBaseName(value)],
  ['replace', (from = '', to = '', value) => value?.split(from).join(to)],
  ['trimPrefix', (start = '', value) => (value?.startsWith(start) ? value.slice(start.length) : value)],
  ['trimSuffix', (end = '', value) => (value?.endsWith(end) ? value.slice(0, value.length - end.length) : value)],
]);

export function usesGoTemplate(set: Data): boolean {
  return set.get('spec', 'goTemplate').isTrue;
}

/** Turns a text into a valid name for a Kubernetes object. */
export function normalizeName(name: string): string {
  const dashed = name.toLowerCase().replace(/[^a-z0-9.-]/g, '-');
  return dashed.replace(/^[-.]+|[-.]+$/g, '');
}

/** Implements `printf` for the verbs `%s` and `%v`. */
function formatText(format: string, values: Text[]): Text {
  const [start = '', ...rest] = format.split(/%[sv]/);
  if (/%[^sv]/.test(format) || rest.length !== values.length || values.includes(undefined)) return undefined;
  return start + rest.map((text, index) => `${values[index] ?? ''}${text}`).join('');
}

/** Fills in each string of a template. An action that cannot be evaluated is kept, and is passed to `onUnknown`. */
export function fillTemplate(
  template: unknown,
  parameters: Variables,
  isGo: boolean,
  onUnknown?: (action: string) => void,
): unknown {
  const fill = (value: unknown): unknown => fillTemplate(value, parameters, isGo, onUnknown);
  if (Array.isArray(template)) return template.map(fill);
  if (isMap(template))
    return Object.fromEntries(Object.entries(template).map(([key, value]) => [fill(key), fill(value)]));
  if (typeof template !== 'string') return template;
  return template.replace(ACTION, (action, _open, body: string) => {
    const value = isGo ? evaluateAction(body, parameters) : getParameter(parameters, body.trim())?.value;
    // In the old syntax, an action that does not look like a parameter is meant for Helm.
    if (value === undefined && (isGo || /^\s*[a-zA-Z][\w.[\]/-]*\s*$/.test(body))) onUnknown?.(action.trim());
    return value ?? action;
  });
}

function getParameter(parameters: Variables, name: string): Operand {
  return Object.hasOwn(parameters, name) ? parameters[name] : undefined;
}

function isEmpty(operand: Operand): boolean {
  return operand === undefined || operand.value === '' || operand.isZeroValue === true;
}

/** Evaluates the pipeline of a Go template action, or returns undefined if it uses anything that is not supported. */
function evaluateAction(body: string, parameters: Variables): Text {
  const toOperand = (word: string): Operand => {
    if (word.startsWith('.')) return getParameter(parameters, word.slice(1));
    if (word.startsWith('`')) return { value: word.slice(1, -1) };
    if (word.startsWith('"')) return { value: word.slice(1, -1).replace(/\\(.)/g, '$1') };
    return LITERAL.test(word) ? { value: word, isZeroValue: word === 'false' || Number(word) === 0 } : undefined;
  };
  // Parameters are flattened, so a map or a list looks missing. It must not be replaced with a default.
  const isCollection = (word: string): boolean =>
    word.startsWith('.') &&
    getParameter(parameters, word.slice(1)) === undefined &&
    Object.keys(parameters).some((name) => name.startsWith(`${word.slice(1)}.`));
  const commands: string[][] = [[]];
  for (const [word] of body.matchAll(WORD)) {
    if (word === '|') commands.push([]);
    else commands.at(-1)?.push(word);
  }
  let piped: Operand[] = [];
  for (const [name = '', ...words] of commands) {
    const [choose, call] = [CHOICES.get(name), FUNCTIONS.get(name)];
    const args = [...words.map(toOperand), ...piped];
    const texts = args.map((operand) => operand?.value);
    if (words.some((word) => /^[($]/.test(word))) return undefined;
    if (name !== 'index' && [name, ...words].some(isCollection)) return undefined;
    // Parameters are flattened, so `index .a "b"` is the parameter `a.b`.
    if (name === 'index')
      piped = [getParameter(parameters, [words[0]?.slice(1), ...texts.slice(1)].filter(Boolean).join('.'))];
    else if (choose) piped = [choose(...args)];
    else if (call) {
      const value = call(...texts);
      piped = [value === undefined ? undefined : { value }];
    } else if (words.length === 0 && /^[."`\d]/.test(name)) piped = [toOperand(name)];
    else return undefined;
  }
  return piped[0]?.value;
}
