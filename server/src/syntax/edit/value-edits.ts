// Edits inside a single value: repairing its punctuation, or replacing words in a string.
import { getColumn, lineStart } from '../lines';
import { parse } from '../parse/parse';
import { isNull, isTypedWhenPlain } from '../parse/scalars';
import { getEntryEnd, type CollectionNode, type Entry, type ScalarNode, type Span, type TreeNode } from '../tree';
import { applySplices, type Splice } from './changes';

/** Matches a key and a value with no space after the colon. */
export const MISSING_SPACE = /^[\w./-]+:[^\s:]+$/;
const MAX_SPACES = 50;

/** Returns the edits that add missing spaces after colons. The parser reports only one, so each needs a new parse. */
export function insertMissingSpaces(text: string): Splice[] {
  const splices: Splice[] = [];
  while (splices.length < MAX_SPACES) {
    const at = parse(applySplices(text, splices)).syntaxError?.missingSpaceAt;
    // The offset is in the edited text, which is longer by the spaces that were already added.
    const start = (at ?? 0) - splices.length;
    if (at === undefined || start <= (splices.at(-1)?.start ?? -1)) break;
    splices.push({ start, end: start, text: ' ' });
  }
  return splices;
}

/** Returns the edits that convert an entry's value into a map, or undefined if that would lose or corrupt something. */
export function repairMapSyntax(text: string, { value, start }: Entry): Splice[] | undefined {
  if (value.kind === 'map') return listKeysLackingSpace(value).map((key) => addSpaceAfterColon(text, key));
  const pairs = listPairs(text, value);
  if (!pairs?.length || new Set(pairs.map(({ name }) => name)).size < pairs.length) return undefined;
  const unspacedPairs = pairs.filter(({ lacksSpace }) => lacksSpace);
  // If each pair starts its own line, the block style is kept. Otherwise the value is rewritten as a flow map.
  if (value.kind === 'list' && !value.flow && pairs.every((pair) => /^[ -]*$/.test(getLinePrefix(text, pair))))
    return [
      ...removeDashes(text, value, getColumn(text, start)),
      ...unspacedPairs.map((word) => addSpaceAfterColon(text, word)),
    ];
  if (value.kind === 'scalar' && unspacedPairs.every((word) => getLinePrefix(text, word).trim() === ''))
    return unspacedPairs.map((word) => addSpaceAfterColon(text, word));
  if (/\s#/.test(text.slice(value.start, value.end))) return undefined;
  const entries = pairs.map((pair) => text.slice(pair.start, pair.end).replace(/:(?=\S)/, ': '));
  const end = value.start + text.slice(value.start, value.end).trimEnd().length;
  const indent = value.kind === 'list' && getColumn(text, value.start) === getColumn(text, start) ? '  ' : '';
  return [{ start: value.start, end, text: `${indent}{ ${entries.join(', ')} }` }];
}

interface Pair extends Span {
  readonly name: string;
  readonly lacksSpace?: true;
}

/** Returns the key-value pairs in a node, or undefined if the node holds anything else. */
function listPairs(text: string, node: TreeNode): Pair[] | undefined {
  if (node.kind === 'scalar') {
    const words = [...text.slice(node.start, node.end).matchAll(/\S+/g)];
    if (node.style !== 'plain' || !words.every(([word]) => MISSING_SPACE.test(word))) return undefined;
    return words.map(({ 0: word, index }) => ({
      start: node.start + index,
      end: node.start + index + word.length,
      name: word.slice(0, word.indexOf(':')),
      lacksSpace: true,
    }));
  }
  const entries = [...node.entries.values()];
  if (entries.some(({ alias, merged }) => (node.kind === 'list' ? alias : merged))) return undefined;
  if (node.kind === 'map')
    return entries.map((entry) => ({ start: entry.start, end: getEntryEnd(entry), name: String(entry.key) }));
  const items = entries.map(({ value }) => (value.kind === 'list' ? undefined : listPairs(text, value)));
  return items.every((item) => item !== undefined) ? items.flat() : undefined;
}

/** Returns entries such as `{ cpu:100m }`, which YAML reads as a key with no value. */
function listKeysLackingSpace({ entries }: CollectionNode): Entry[] {
  return [...entries.values()].filter(({ key, value }) => MISSING_SPACE.test(String(key)) && isNull(value));
}

function addSpaceAfterColon(text: string, { start }: Span): Splice {
  const colon = text.indexOf(':', start);
  return { start: colon, end: colon + 1, text: ': ' };
}

function getLinePrefix(text: string, { start }: Span): string {
  return text.slice(lineStart(text, start), start);
}

/** Removes the dashes of a block list. Dashes level with the parent key become spaces, to keep the entries nested. */
function removeDashes(text: string, list: CollectionNode, keyColumn: number): Splice[] {
  const [from, column] = [lineStart(text, list.start), getColumn(text, list.start)];
  const width = /^- */.exec(text.slice(list.start))?.[0].length ?? 0;
  const linePrefixes = new RegExp(`^ {${column}}(?:- *| {${width}})`, 'gm');
  return [...text.slice(from, list.end).matchAll(linePrefixes)].map(({ 0: lead, index }) => ({
    start: from + index + column,
    end: from + index + lead.length,
    text: column > keyColumn ? '' : ' '.repeat(width),
  }));
}

/** Matches a word that needs no escape in any style of scalar. */
const PLAIN_WORD = /([\w.=+%-]+)/;

/**
 * Returns the edits that turn a scalar into `text` by replacing single words, which keeps its quotes, line breaks and
 * comments. Returns undefined if more than words differ.
 */
export function replaceWords(document: string, scalar: ScalarNode, text: string): Splice[] | undefined {
  // After the split, the odd indexes hold the words and the even indexes hold the text between them.
  const [oldPieces, newPieces] = [scalar.text.split(PLAIN_WORD), text.split(PLAIN_WORD)];
  if (oldPieces.length !== newPieces.length) return undefined;
  if (scalar.style === 'plain' && isTypedWhenPlain(text)) return undefined;
  const written = document.slice(scalar.start, scalar.end);
  const splices: Splice[] = [];
  let offset = 0;
  for (const [index, word] of oldPieces.entries()) {
    const replacement = newPieces[index] ?? '';
    if (replacement !== word) {
      // The nth occurrence in the value is the nth in the written text, provided that both have equally many.
      const [offsetsInValue, offsetsInText] = [findOccurrences(word, scalar.text), findOccurrences(word, written)];
      const start = offsetsInText[offsetsInValue.indexOf(offset)];
      if (index % 2 === 0 || offsetsInValue.length !== offsetsInText.length || start === undefined) return undefined;
      splices.push({ start: scalar.start + start, end: scalar.start + start + word.length, text: replacement });
    }
    offset += word.length;
  }
  return splices;
}

function findOccurrences(word: string, text: string): number[] {
  const offsets: number[] = [];
  for (let at = word === '' ? -1 : text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) offsets.push(at);
  return offsets;
}
