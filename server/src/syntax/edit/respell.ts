// Mends the punctuation of entries, and leaves their names and values as they are.
import { columnOf, lineStart } from '../lines';
import { parse } from '../parse/parse';
import { isNull } from '../parse/scalars';
import { endOf, type CollectionNode, type Entry, type Span, type TreeNode } from '../tree';
import { applySplices, type Splice } from './changes';

/** A name and a value with no space after the colon. */
export const RUN_TOGETHER = /^[\w./-]+:[^\s:]+$/;
const MOST_SPACES = 50;

/** Each space may bring out the next line that lacks one. */
export function missingSpaces(text: string): Splice[] {
  const splices: Splice[] = [];
  while (splices.length < MOST_SPACES) {
    const at = parse(applySplices(text, splices)).fault?.missingSpaceAt;
    const start = (at ?? 0) - splices.length;
    if (at === undefined || start <= (splices.at(-1)?.start ?? -1)) break;
    splices.push({ start, end: start, text: ' ' });
  }
  return splices;
}

/** The edits that make a map of an entry's value. Undefined where that would lose or garble something. */
export function respelled(text: string, { value, start }: Entry): Splice[] | undefined {
  if (value.kind === 'map') return runTogetherKeys(value).map((key) => spaced(text, key));
  const pairs = pairsIn(text, value);
  if (!pairs?.length || new Set(pairs.map(({ name }) => name)).size < pairs.length) return undefined;
  const words = pairs.filter(({ isRunTogether }) => isRunTogether);
  if (value.kind === 'list' && !value.flow && pairs.every((pair) => /^[ -]*$/.test(leadOf(text, pair))))
    return [...withoutDashes(text, value, columnOf(text, start)), ...words.map((word) => spaced(text, word))];
  if (value.kind === 'scalar' && words.every((word) => leadOf(text, word).trim() === ''))
    return words.map((word) => spaced(text, word));
  if (/\s#/.test(text.slice(value.start, value.end))) return undefined;
  const entries = pairs.map((pair) => text.slice(pair.start, pair.end).replace(/:(?=\S)/, ': '));
  const end = value.start + text.slice(value.start, value.end).trimEnd().length;
  const indent = value.kind === 'list' && columnOf(text, value.start) === columnOf(text, start) ? '  ' : '';
  return [{ start: value.start, end, text: `${indent}{ ${entries.join(', ')} }` }];
}

interface Pair extends Span {
  readonly name: string;
  readonly isRunTogether: boolean;
}

/** Undefined if the node holds anything but names with their values. */
function pairsIn(text: string, node: TreeNode): Pair[] | undefined {
  if (node.kind === 'scalar') {
    const words = [...text.slice(node.start, node.end).matchAll(/\S+/g)];
    if (node.style !== 'plain' || !words.every(([word]) => RUN_TOGETHER.test(word))) return undefined;
    return words.map(({ 0: word, index }) => ({
      start: node.start + index,
      end: node.start + index + word.length,
      name: word.slice(0, word.indexOf(':')),
      isRunTogether: true,
    }));
  }
  const entries = [...node.entries.values()];
  if (entries.some(({ alias, merged }) => (node.kind === 'list' ? alias : merged))) return undefined;
  if (node.kind === 'map')
    return entries.map((one) => ({ start: one.start, end: endOf(one), name: String(one.key), isRunTogether: false }));
  const items = entries.map(({ value }) => (value.kind === 'list' ? undefined : pairsIn(text, value)));
  return items.every((item) => item !== undefined) ? items.flat() : undefined;
}

/** In braces, `cpu:100m` is a key with no value. */
function runTogetherKeys({ entries }: CollectionNode): Entry[] {
  return [...entries.values()].filter(({ key, value }) => RUN_TOGETHER.test(String(key)) && isNull(value));
}

function spaced(text: string, { start }: Span): Splice {
  const colon = text.indexOf(':', start);
  return { start: colon, end: colon + 1, text: ': ' };
}

function leadOf(text: string, { start }: Span): string {
  return text.slice(lineStart(text, start), start);
}

/** The entries move to where the dashes were, unless those are in line with their key. */
function withoutDashes(text: string, list: CollectionNode, keyColumn: number): Splice[] {
  const [from, column] = [lineStart(text, list.start), columnOf(text, list.start)];
  const width = /^- */.exec(text.slice(list.start))?.[0].length ?? 0;
  const leads = new RegExp(`^ {${column}}(?:- *| {${width}})`, 'gm');
  return [...text.slice(from, list.end).matchAll(leads)].map(({ 0: lead, index }) => ({
    start: from + index + column,
    end: from + index + lead.length,
    text: column > keyColumn ? '' : ' '.repeat(width),
  }));
}
