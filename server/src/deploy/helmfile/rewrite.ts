// Rewrites a Helmfile's template for the sandbox. Functions that read something become queries. An action or a block
// that depends on an unknown value becomes a placeholder, so that the rest of the template can still be evaluated.
import { CHANGES_A_MAP, SAFE_NAMES } from '../../render/helmfile/functions';
import { redirectCall } from '../../render/helmfile/sandbox';
import { rewriteOperands, splitTemplate } from '../../render/templates/actions';
import { QUERY_FUNCTIONS, type Answer } from './queries';
import { writeMark } from './segments';
import { isUnknown, selectGravest, SIZE_KEY, type Unknown, type Unknowns } from './unknowns';

export interface RewriteOptions {
  /** The template's folder, relative to the repository. */
  readonly folder: string;
  readonly unknowns: Unknowns;
  /** Marks in the output are to show which part of the template each piece of text comes from. */
  readonly isMarked: boolean;
  /** Answers a function whose argument is a literal. */
  readonly ask: (name: string, argument: string) => Answer;
  /** Returns why the state value at some keys is not known, if it is not. */
  readonly findUnknownValue: (keys: readonly string[]) => Unknown | undefined;
}

interface Action {
  readonly from: number;
  readonly to: number;
  /** The text between the delimiters, with its trim markers. */
  readonly text: string;
  readonly keyword: string;
}

const OPENS_BLOCK = /^(?:if|range|with|define|block)$/;
const ASSIGNMENT = /^-?\s*(\$\w*)\s*(:?=)/;
const LITERAL_ARGUMENT = /^\s+(?:"([^"\\]*)"|`([^`]*)`)\s*(?:[|)]|-?$)/;
const STATE_VALUES = /^(?:Values|StateValues|Environment\.Values)(?:\.(.*))?$/;

/** Returns the new template, or else the unknown value on which all of it depends. */
export function rewriteTemplate(source: string, options: RewriteOptions): string | Unknown {
  const actions = listActions(source);
  const unknownVariables = new Map<string, Unknown>();
  const openBlocks: string[] = [];
  // The output of a definition may be parsed or hashed, so it gets no marks.
  const isMarked = (): boolean => options.isMarked && !openBlocks.some((keyword) => /define|block/.test(keyword));
  const mark = (from: number, to: number): string => (isMarked() ? writeMark(from, to, true) : '');
  let [result, position] = ['', 0];
  const copyText = (end: number): void => {
    result += isMarked() ? markText(source, position, end) : source.slice(position, end);
  };
  for (let index = 0, action = actions[0]; action; action = actions[++index]) {
    copyText(action.from);
    const { keyword, from } = action;
    const { text, unknown } = rewriteAction(action.text, options, unknownVariables);
    const isBlock = unknown !== undefined && (OPENS_BLOCK.test(keyword) || keyword === 'else');
    if (isBlock) index = findEnd(actions, index);
    const last = actions[index] ?? action;
    position = last.to;
    result += mark(from, position);
    if (unknown) {
      const written = source.slice(from, position);
      if (CHANGES_A_MAP.test(written)) return unknown;
      const assigned = isBlock ? written.matchAll(/\{\{-?\s*(\$\w+)\s*=/g) : [ASSIGNMENT.exec(action.text) ?? []];
      for (const [, variable] of assigned) if (variable) unknownVariables.set(variable, unknown);
      const kind = isBlock && SIZE_KEY.test(written) ? undefined : unknown.kind;
      const placeholder = options.unknowns.toPlaceholder({ ...unknown, kind });
      result += replaceActions(source, action, last, placeholder);
    } else result += `{{${text}}}`;
    if (!unknown && OPENS_BLOCK.test(keyword)) openBlocks.push(keyword);
    if (keyword === 'end' || (unknown && keyword === 'else')) openBlocks.pop();
    if (!unknown && keyword === 'range') result += mark(from, position);
  }
  copyText(source.length);
  return result;
}

function listActions(source: string): Action[] {
  let position = 0;
  return splitTemplate(source).flatMap((part) => {
    const from = position;
    position += 'text' in part ? part.text.length : part.action.length + '{{}}'.length;
    if ('text' in part) return [];
    return { from, to: position, text: part.action, keyword: /^-?\s*([a-z]+)\b/.exec(part.action)?.[1] ?? '' };
  });
}

/** Returns the position of the `end` that closes the block of an action. */
function findEnd(actions: readonly Action[], start: number): number {
  let [index, depth] = [start, 1];
  while (depth > 0 && index < actions.length - 1) {
    const keyword = actions[++index]?.keyword ?? '';
    depth += keyword === 'end' ? -1 : Number(OPENS_BLOCK.test(keyword));
  }
  return index;
}

/** A mark would keep the actions beside a text from trimming it, so the text is trimmed here. */
function markText(source: string, start: number, end: number): string {
  let [from, to] = [start, end];
  const isSpace = (offset: number): boolean => ' \t\r\n'.includes(source.charAt(offset));
  if (/\s-\}\}$/.test(source.slice(Math.max(0, start - 4), start))) while (from < to && isSpace(from)) from++;
  if (/^\{\{-\s/.test(source.slice(end, end + 4))) while (from < to && isSpace(to - 1)) to--;
  return from < to ? writeMark(from, to, false) + source.slice(from, to) : '';
}

function rewriteAction(
  action: string,
  { folder, ask, findUnknownValue }: RewriteOptions,
  unknownVariables: ReadonlyMap<string, Unknown>,
): { text: string; unknown: Unknown | undefined } {
  const found: (Unknown | undefined)[] = [];
  const text = rewriteOperands(action, (base, fields, rest) => {
    const operand = [base, ...fields].join('.');
    if (base === '' || base.startsWith('$')) {
      const stateValue = STATE_VALUES.exec(fields.join('.'));
      if (stateValue) found.push(findUnknownValue(stateValue[1]?.split('.') ?? []));
      if (!/^\s*(?:,\s*\$\w*\s*)?:?=/.test(rest)) found.push(unknownVariables.get(base));
      return operand;
    }
    // Another template may read any state value.
    if (/^(?:tpl|include|template)$/.test(base)) found.push(findUnknownValue([]));
    if (SAFE_NAMES.has(base)) return operand;
    // The references stay in the values, where they are recognised later.
    if (base === 'expandSecretRefs') return 'coalesce';
    if (base !== 'tpl' && !QUERY_FUNCTIONS.includes(base)) {
      found.push(describeCall(base, rest));
      return operand;
    }
    const [, quoted, raw = quoted] = LITERAL_ARGUMENT.exec(rest) ?? [];
    const answer = raw === undefined || base === 'tpl' ? undefined : ask(base, raw);
    if (answer && isUnknown(answer)) found.push(answer);
    return redirectCall(base, folder);
  });
  return { text, unknown: selectGravest(found) };
}

function describeCall(name: string, rest: string): Unknown {
  if (name === 'fetchSecretValue')
    return { need: 'a secret from fetchSecretValue, which Kube Headroom never runs', kind: 'secret' };
  const program = name === 'exec' ? /^\s+"[\w./-]+"/.exec(rest)?.[0] : undefined;
  return { need: `the result of ${name}${program ?? ''}, which Kube Headroom never runs` };
}

/** Returns an action that prints a placeholder in a form that keeps the YAML around the replaced actions valid. */
function replaceActions(source: string, first: Action, last: Action, placeholder: string): string {
  const [left, right] = [/^-\s/.test(first.text) ? '- ' : '', /\s-$/.test(last.text) ? ' -' : ''];
  const [, variable, operator = ''] = (first === last && ASSIGNMENT.exec(first.text)) || [];
  if (variable) return `{{${left}${variable} ${operator} "${placeholder}"${right}}}`;
  const print = JSON.stringify(shapePlaceholder(source, first, last, placeholder));
  return first.keyword === 'else' ? `{{${left}else}}{{${print}}}{{end${right}}}` : `{{${left}${print}${right}}}`;
}

function shapePlaceholder(source: string, first: Action, last: Action, placeholder: string): string {
  const entry = `${placeholder}: ${placeholder}`;
  if (first !== last) {
    const body = source.slice(first.to, last.from);
    if (!/^[ \t]*\r?\n/.test(body)) return placeholder;
    const [, indent, dash] = /\n( *)(?:(- )|[^\s#{])/.exec(body) ?? [];
    if (indent !== undefined) return `\n${indent}${dash ? dash + placeholder : entry}\n`;
    // A block that only assigns variables prints nothing.
    return /\{\{(?!-?\s*(?:\$\w+\s*:?=|if\b|else\b|end\b|range\b|with\b|\/\*))/.test(body) ? `\n${entry}\n` : '';
  }
  const [, newLine, width] = /\b(n?)indent (\d{1,3})\b/.exec(first.text) ?? [];
  if (width) return `${newLine ? '\n' : ''}${' '.repeat(Number(width))}${entry}`;
  const isAlone = /^\s*$/.test(source.slice(source.lastIndexOf('\n', first.from) + 1, first.from));
  return isAlone && /^[ \t]*(?:\r?\n|$)/.test(source.slice(first.to, first.to + 80)) ? entry : placeholder;
}
