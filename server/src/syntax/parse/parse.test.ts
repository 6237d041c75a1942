import fc from 'fast-check';
import { expect, test } from 'vitest';
import { getNode, listEntriesOnPath } from '../tree';
import { parseJson } from './json';
import { parse } from './parse';
import { resolveScalar } from './scalars';

const plain = (node) => {
  if (node.kind === 'scalar') return node.text;
  const pairs = [...node.entries].map(([key, { value }]) => [key, plain(value)]);
  return node.kind === 'list' ? pairs.map(([, value]) => value) : Object.fromEntries(pairs);
};
const sliced = (text, spans) => spans.map(({ start, end }) => text.slice(start, end));

function valueOf(text, opensEmbedded = false) {
  const { root, syntaxError } = parse(text, opensEmbedded);
  expect(syntaxError).toBeUndefined();
  return plain(root);
}

test('keys and values know where they are written', () => {
  const text = '# 🚀\r\n"a": &x\r\n  - \'b\' # note\r\n  - { c: 1 }\r\nd: *x\r\n';
  const { root } = parse(text);
  const [a, item, c] = listEntriesOnPath(root, ['a', 1, 'c']);
  const [d, first] = listEntriesOnPath(root, ['d', 0]);
  expect(sliced(text, [a, item.value, c, c.value, d.alias, first.value])).toEqual([
    '"a"',
    '{ c: 1 }',
    'c',
    '1',
    '*x',
    "'b'",
  ]);
});

test('a merge acts where it stands, and of several sources the first wins', () => {
  const text = 'x: &x { a: 1, b: 1 }\ny: &y { b: 2, c: 2 }\nz: { a: 0, <<: [*x, *y], c: 3 }\n';
  expect(valueOf(text).z).toEqual({ a: '1', b: '1', c: '3' });
  expect(listEntriesOnPath(parse(text).root, ['z', 'a'])[1]).toMatchObject({
    merged: true,
    overrides: { value: { text: '0' } },
  });
});

test.each([
  ['010', { type: 'number', text: '8' }],
  ['0x1F', { type: 'number', text: '31' }],
  ['1_000', { type: 'number', text: '1000' }],
  ['1e3', { type: 'number', text: '1000' }],
  ['"010"', { type: 'string', text: '010' }],
  ['!!str 5', { type: 'string', text: '5' }],
  ['off', { type: 'boolean', value: false }],
  ['~', { type: 'null' }],
])('kubectl reads %s as %j', (written, resolved) => {
  expect(resolveScalar(getNode(parse(`a: ${written}`).root, ['a']))).toEqual(resolved);
});

test.each([
  ['a:\n  b: [1, # one\n2]\n', { a: { b: ['1', '2'] } }],
  ['a: [cat, -]\n', { a: ['cat', '-'] }],
  ['a: 1\n...\nb: [\n', { a: '1' }],
  ['a: |\n  x\n  -\ty\nb: [\n\t1]\n', { a: 'x\n-\ty\n', b: ['1'] }],
])('kubectl accepts %j', (text, value) => {
  expect(valueOf(text)).toEqual(value);
});

test.each([
  ['a:\n\tb: 1\n', '\t', 'indented with a tab'],
  ['a:\n-\tb\n', '\t', 'indented with a tab'],
  ['a: 1\n  b: 2\n', 'b', 'indented deeper'],
  ['a: *b\n', '*b', 'The anchor &b'],
  ['a: &b [*b]\n', '*b', 'contains itself'],
  ['--- { a: 1 }\n', '--- { a: 1 }', 'only a comment after ---'],
  ['{ "a": 1 } ]', ']', 'This closing bracket has no'],
  ['a: "\\q"', '\\q"', 'escape sequence inside double quotes'],
])('kubectl refuses %j', (text, underlined, words) => {
  const { syntaxError } = parse(text);
  expect(sliced(text, [syntaxError.span])).toEqual([underlined]);
  expect(syntaxError).toMatchObject({ message: expect.stringContaining(words) });
  expect(syntaxError.limit).toBeUndefined();
});

test('placeholders are values, or directives when alone on a line', () => {
  const text = 'a: {{ .A }}m\n{{- if .B }} # why\nb: "${B}"\n{{- end }}\nc: |\n  {{ .C }}\nd: 1\n';
  const { root, directives, comments } = parse(text);
  expect([...root.entries.values()].map(({ value }) => value.placeholder)).toEqual([true, true, true, false]);
  expect(plain(root)).toMatchObject({ a: '{{ .A }}m', b: '${B}' });
  expect(sliced(text, directives)).toEqual(['{{- if .B }} # why', '{{- end }}']);
  expect(sliced(text, comments)).toEqual(['# why']);
});

test('a placeholder may span lines', () => {
  const text = 'a: x-{{ include "y" (dict\n"k" 1) }}\n{{/*\nb: 1\n*/}}\nc: 2\n';
  expect(Object.keys(valueOf(text))).toEqual(['a', 'c']);
});

test.each(['|\n  grep {{ file', 'grep {{ file', '"{{"'])('the stray braces in %j hide nothing', (script) => {
  expect(valueOf(`a: ${script}\nb: { c: {d: 1}}\ne: 2`).b).toEqual({ c: { d: '1' } });
  expect(valueOf(`a: ${script}\nb: {{ .B }}\nc: "}}"`).b).toBe('{{ .B }}');
  expect(valueOf(`a: ${script}\nb: 1\nc: |\n  }}\nd: \${D}`).b).toBe('1');
});

test('comments come from outside strings, and from embedded YAML only if it is opened', () => {
  const text = '# 1\na: "x # no" # 2\nb: |\n  # no\nc: [1, # 3\n2]\npatch: |\n  d: 1 # 4\ne: x#no # 5\n';
  expect(sliced(text, parse(text).comments)).toEqual(['# 1', '# 2', '# 3', '# 5']);
  expect(sliced(text, parse(text, true).comments)).toEqual(['# 1', '# 2', '# 3', '# 4', '# 5']);
  expect(valueOf(text, true)).toMatchObject({ b: '# no\n', patch: { d: '1' } });
  expect(sliced(text, [getNode(parse(text, true).root, ['patch', 'd'])])).toEqual(['1']);
});

test('nesting is read up to its limit, and no further', () => {
  const nested = (depth) => `${'['.repeat(depth)}x${']'.repeat(depth)}`;
  expect(getNode(parse(nested(200)).root, Array(200).fill(0))).toMatchObject({ text: 'x' });
  expect(parse(nested(201)).syntaxError).toMatchObject({ limit: true, message: 'is nested more than 200 levels deep' });
});

test('JSON gets the same tree as from the YAML parser, even when it is damaged', () => {
  const object = fc.dictionary(fc.constantFrom('a', '<<', '"', '部'), fc.jsonValue({ maxDepth: 3 }));
  const damage = fc.tuple(fc.nat(), fc.constantFrom('', '', '', ',', '"', '\\', '\n', '}', '0', '"a":1,', '$(A)'));
  let read = 0;
  fc.assert(
    fc.property(object, fc.constantFrom('', '  ', '\t'), damage, (value, indent, [place, inserted]) => {
      const whole = JSON.stringify(value, undefined, indent);
      const at = place % whole.length;
      const text = whole.slice(0, at) + inserted + whole.slice(at);
      const root = parseJson(text);
      if (inserted === '') expect(root).toBeDefined();
      if (!root || /\{\{|\{%|<%|\$\{/.test(text)) return;
      read++;
      // The comment makes it YAML.
      expect(parse(`${text} #`).syntaxError).toBeUndefined();
      expect(root).toEqual(parse(`${text} #`).root);
    }),
    { seed: 1, numRuns: 400 },
  );
  expect(read).toBeGreaterThan(150);
});
