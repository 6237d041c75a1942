// Finds keys and values in text that a YAML parser cannot read: templated YAML, Jsonnet and CUE.
import type { Span } from '../tree';

/** `template` is YAML or JSON with template syntax in it. `code` is Jsonnet or CUE. */
export type Dialect = 'template' | 'code';

/** A key whose value has no nested keys. The span covers the value. */
export interface LooseEntry extends Span {
  /** The keys from the outermost one down to this entry's. */
  readonly keys: readonly string[];
  readonly value: string;
}

/** A key whose value may not be complete yet. */
interface OpenKey {
  readonly name: string;
  /** How many brackets are open around the key. */
  readonly depth: number;
  readonly column: number;
  value?: Span;
  /** `ended` means that the value ended with its line or its call, and `parent` that the key has nested keys. */
  state?: 'ended' | 'parent';
}

const STRING = String.raw`"(?:[^"\\\n]|\\.){0,2000}"|'(?:[^'\\\n]|\\.){0,2000}'`;
const NAME = String.raw`${STRING}|#?[\w./-]{1,200}`;
const TOKENS: Record<Dialect, RegExp> = {
  template: buildTokenPattern(
    String.raw`(?<!\S)#.*|\{#[^]{0,4000}?#\}|\{\{-? */\*[^]{0,4000}?\}\}`,
    String.raw`(?<key>${NAME}) *:(?=[\s"'{[]|$|(?<=":))`,
    String.raw`\{\{[^]{0,4000}?\}\}|\{%[^]{0,500}?%\}|<%[^]{0,500}?%>|\$\{[^}\n]{0,200}\}`,
  ),
  code: buildTokenPattern(
    String.raw`(?://|#(?!\w)).*|/\*[^]{0,20000}?\*/`,
    // A call such as withReplicas(3) sets a field too.
    String.raw`(?<key>${NAME}) *(?:[?!+]?:{1,3}|=(?![=~])|(?=\()(?<=with\w+|Requests|Limits))`,
    STRING,
  ),
};

function buildTokenPattern(comment: string, key: string, atom: string): RegExp {
  return new RegExp(`(?<comment>${comment})|${key}|${atom}|${STRING}|[\\w./-]+|[^ \\t\\r]`, 'g');
}

/** Returns every leaf entry. Keys nest by brackets, by indentation, and by following one another on a line. */
export function scanLooseEntries(text: string, dialect: Dialect): LooseEntry[] {
  const entries: LooseEntry[] = [];
  const openKeys: OpenKey[] = [];
  const closeWhile = (isFinished: (key: OpenKey) => boolean): void => {
    for (let key = openKeys.at(-1); key && isFinished(key); key = openKeys.at(-1)) {
      if (key.value && key.state !== 'parent') {
        const value = unwrap(text.slice(key.value.start, key.value.end));
        entries.push({ ...key.value, keys: openKeys.map(({ name }) => name), value });
      }
      openKeys.pop();
    }
  };
  let [depth, lineStart, lineHasKey] = [0, 0, false];
  const isSeparator = (token: string): boolean => (token === ',' && depth > 0) || (token === ';' && dialect === 'code');
  for (const { 0: token, index: start, groups = {} } of text.matchAll(TOKENS[dialect])) {
    if (groups.comment !== undefined) continue;
    if (groups.key !== undefined) {
      const column = start - lineStart;
      // At one bracket depth, a new key ends the open keys that have a value, or that it is not indented under.
      closeWhile((key) => key.depth === depth && (key.value !== undefined || (!lineHasKey && key.column >= column)));
      const parent = openKeys.at(-1);
      if (parent) parent.state = 'parent';
      openKeys.push({ name: unwrap(groups.key), depth, column });
      lineHasKey = true;
    } else if (isSeparator(token) && openKeys.at(-1)?.depth === depth) closeWhile((key) => key.depth === depth);
    else if (token === '\n') {
      [lineStart, lineHasKey] = [start + 1, false];
      const key = openKeys.at(-1);
      if (key?.depth === depth) key.state ??= 'ended';
    } else {
      if ('{[('.includes(token)) depth++;
      if ('}])'.includes(token) && depth > 0) {
        depth--;
        closeWhile((key) => key.depth > depth);
      }
      const key = openKeys.at(-1);
      if (key && key.state === undefined) key.value = { start: key.value?.start ?? start, end: start + token.length };
      if (token === ')' && key?.depth === depth && dialect === 'code') key.state ??= 'ended';
    }
  }
  closeWhile(() => true);
  return entries;
}

/** Removes the parentheses of a call, and then quotes. */
function unwrap(text: string): string {
  return text.replace(/^\(([^]*)\)$/, '$1').replace(/^(["'])((?:(?!\1).)*)\1$/, '$2');
}
