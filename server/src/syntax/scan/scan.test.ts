import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { tokenize } from '../parse/compose';
import { parse } from '../parse/parse';
import { getNode } from '../tree';
import { listEnclosingKeys, listSiblingKeys } from './outline';
import { scanRegions } from './regions';
import { scanItems, scanTopLevel } from './top-level';

const KEYS = ['apiVersion', 'kind', 'items'];
const wordsOf = (text) =>
  Object.fromEntries([...scanTopLevel(text, KEYS).values].map(([key, { word }]) => [key, word]));
const plain = (node) =>
  node.kind === 'scalar' ? node.text : [...node.entries].map(([key, { value }]) => [key, plain(value)]);

function itemsOf(text) {
  const items = [];
  const value = scanTopLevel(text, KEYS).values.get('items');
  return value && scanItems(text, value, ({ start, end }) => items.push(text.slice(start, end))) ? items : undefined;
}

test.each([
  ['--- # a\r\n  "kind": \'Pod\'\r\n  spec:\r\n   apiVersion: v1\r\n', { kind: 'Pod' }],
  ['{"a":{"kind":"x"},"b":"\\",\\"kind\\":1","apiVersion":"apps/v1"}', { apiVersion: 'apps/v1' }],
  ['a: |\n kind: Pod\n', {}],
  ['- kind: Pod\n  apiVersion: v1\n', {}],
  ['[{"kind": "Pod"}]', {}],
  ['kind: Pod\nkind: Job\n', { kind: '' }],
])('the top level of %j has %j', (text, words) => {
  expect(wordsOf(text)).toEqual(words);
  expect(scanTopLevel(text, KEYS).isComplete).toBe(true);
});

test.each(['<<: { kind: Pod }', '? kind\n: Pod', '"\\x6bind": Pod', '{{ if .A }}kind: Pod', '{"a": [}', 'a: 1\n b: 2'])(
  'the scan of %j admits its doubt',
  (text) => {
    expect(scanTopLevel(text, KEYS).isComplete).toBe(false);
  },
);

test('items are found in block and flow lists', () => {
  expect(itemsOf('items:\n# a\n- a:\n  - b\n\n-\n  c: 1\nkind: List\n')).toEqual(['- a:\n  - b\n\n', '-\n  c: 1\n']);
  expect(itemsOf('{"items": [ {"a": "],"}, # b\n [1, 2] ]}')).toEqual(['{"a": "],"}', '[1, 2]']);
  expect(itemsOf('items:\n  a: 1\n')).toBeUndefined();
  expect(itemsOf('items: &all\n- a\n')).toBeUndefined();
  expect(itemsOf('items: [a,, b]\n')).toBeUndefined();
});

test('the keys around a half-typed line are found by indentation', () => {
  const text =
    'spec:\n  containers:\n    - name: a\n      resources: { limits: { c\n      ima\n      env: []\n    - x: 1\n';
  expect(listEnclosingKeys(text, text.indexOf('{ c') + 3)).toEqual(['spec', 'containers', 'resources', 'limits']);
  expect(listSiblingKeys(text, text.indexOf('ima')).sort()).toEqual(['env', 'name', 'resources']);
});

// Strings that look like structure, in every style that YAML and JSON can write them.
const PIECES = ['Pod', 'v1', '\n', 'kind: Job', '- ', ' #', '"', "'", '\\', '[', '}', ',', ': ', ' ', '|'];
const anyString = fc.array(fc.constantFrom(...PIECES), { maxLength: 5 }).map((pieces) => pieces.join(''));
const mapOf = (value) => fc.dictionary(fc.constantFrom(...KEYS, 'spec', 'a b'), value, { maxKeys: 4 });
const { anyValue } = fc.letrec((tie) => ({
  anyValue: fc.oneof({ maxDepth: 3 }, anyString, mapOf(tie('anyValue')), fc.array(tie('anyValue'), { maxLength: 3 })),
}));
const anyStyle = fc.record({
  indent: fc.constantFrom(2, 4),
  indentSeq: fc.boolean(),
  collectionStyle: fc.constantFrom('any', 'any', 'flow'),
  defaultStringType: fc.constantFrom('PLAIN', 'QUOTE_SINGLE', 'QUOTE_DOUBLE', 'BLOCK_LITERAL'),
  defaultKeyType: fc.constantFrom('PLAIN', 'QUOTE_DOUBLE'),
  json: fc.constantFrom(undefined, undefined, undefined, 0, 2),
  lineBreak: fc.constantFrom('\n', '\r\n'),
});
const anyText = fc
  .tuple(mapOf(anyValue), anyStyle)
  .map(([value, { json, lineBreak, ...style }]) =>
    (json === undefined ? stringify(value, style) : JSON.stringify(value, undefined, json)).replaceAll('\n', lineBreak),
  );

test('a complete scan finds the keys and the items that the parser finds', () => {
  const counts = { complete: 0, items: 0 };
  fc.assert(
    fc.property(anyText, (text) => {
      const { root, syntaxError } = parse(text);
      const { values, isComplete } = scanTopLevel(text, KEYS);
      if (syntaxError || !isComplete) return;
      counts.complete++;
      expect([...values.keys()]).toEqual([...root.entries.keys()].filter((key) => KEYS.includes(key)));
      for (const [key, { word }] of values)
        if (word) expect(getNode(root, [key]).text.slice(0, word.length)).toBe(word);
      for (const [index, item] of (itemsOf(text) ?? []).entries()) {
        counts.items++;
        const expected = getNode(root, ['items', index]);
        const alone = parse(getNode(root, ['items']).flow ? `[${item}]` : item).root;
        expect(plain(alone)).toEqual([[0, plain(expected)]]);
      }
    }),
    { seed: 1, numRuns: 1000 },
  );
  expect(counts.complete).toBeGreaterThan(800);
  expect(counts.items).toBeGreaterThan(100);
});

test("the scan's strings are the parser's", () => {
  let found = 0;
  fc.assert(
    fc.property(anyText, (text) => {
      if (parse(text).syntaxError) return;
      const tokens = [...tokenize(text)].filter(({ isInFlow }) => !isInFlow);
      const lines = [...text.matchAll(/(?<=\n *)\S/g)].map(({ index }) => index);
      const within = (spans) => lines.filter((at) => spans.some(({ start, end }) => start < at && at < end));
      const expected = within(tokens.filter(({ kind, start }) => kind === 'scalar' && /["'\s]/.test(text[start])));
      found += expected.length;
      expect(within(scanRegions(text).filter(({ kind }) => kind !== 'flow'))).toEqual(expected);
    }),
    { seed: 2, numRuns: 500 },
  );
  expect(found).toBeGreaterThan(100);
});
