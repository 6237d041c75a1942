import { expect, test } from 'vitest';

import { applySplices } from './changes';
import { splice } from './splice';

function edited(text, ...changes) {
  const splices = splice(text, changes);
  return splices && applySplices(text, splices);
}

const set = (path, value) => ({ kind: 'set', path: path.split('.').map((key) => (key === '0' ? 0 : key)), value });

test.each([
  ["a: 'x' # why\n", set('a', 'z'), "a: 'z' # why\n"],
  ['a:\n', set('a', '010'), 'a: "010"\n'],
  ['a:\r\n    b: 1 # why\r\n', set('a.c.d', 2), 'a:\r\n    b: 1 # why\r\n    c:\r\n        d: 2\r\n'],
  ['- a:\n      b: 1\n', set('0.c.d', 2), '- a:\n      b: 1\n  c:\n      d: 2\n'],
  ['a: { b: 1 }\n', set('a.c', '1Gi'), 'a: { b: 1, c: 1Gi }\n'],
  ['a: |\n  text\n', set('b', 1), 'b: 1\na: |\n  text\n'],
  ['{"a":null}', set('b.c', '1Gi'), '{"a":null, "b": {"c": "1Gi"}}'],
  ['{\n\t\t"a": 1\n\t}', set('b.c', 2), '{\n\t\t"a": 1,\n\t\t"b": {\n\t\t\t"c": 2\n\t\t}\n\t}'],
])('setting a field of %j keeps to its style', (text, change, expected) => {
  expect(edited(text, change)).toBe(expected);
});

test.each([
  ['at an alias', 'a: &x\n  b: 1\nc: *x\n', [set('c.b', 2)], 'a: &x\n  b: 1\nc:\n  <<: *x\n  b: 2\n'],
  ['at an anchor', 'a: &x\n  b: 1\nc: *x\n', [set('a.b', 2)], 'a: &x\n  b: 2\nc:\n  b: 1\n'],
  ['for all users', 'a: &x\n  b: 1\nc: *x\n', [set('a.b', 2), set('c.b', 2)], 'a: &x\n  b: 2\nc: *x\n'],
  ['for some users', 'a: &x 1\nb: *x\nc: *x\n', [set('a', 2), set('b', 2)], 'a: &x 2\nb: *x\nc: 1\n'],
  ['in an empty map', 'a: &x {}\nc: *x\n', [set('a.b', 2)], 'a: &x\n  b: 2\nc: {}\n'],
  [
    'in what is merged',
    'a: &x { b: 1 }\nc: { <<: *x }\n',
    [set('a.d', 2)],
    'a: &x { b: 1, d: 2 }\nc: { <<: {b: 1} }\n',
  ],
  [
    'below a key that hides it',
    'a: &x { b: 1 }\nc: { <<: *x, b: 3 }\n',
    [set('a.b', 2)],
    'a: &x { b: 2 }\nc: { <<: *x, b: 3 }\n',
  ],
  ['with a comma in it', 'a: &x\n  b: 1,5\nc: [*x]\n', [set('a.b', 2)], 'a: &x\n  b: 2\nc: [{b: "1,5"}]\n'],
  [
    'by renaming',
    'a: &x { b: 1 }\nc: *x\n',
    [{ kind: 'rename', path: ['c', 'b'], to: 'd' }],
    'a: &x { b: 1 }\nc:\n  d: 1\n',
  ],
])('a shared value that is changed %s changes for no other field', (_, text, changes, expected) => {
  expect(edited(text, ...changes)).toBe(expected);
});

test.each([
  ['{"n": 1e3, "a": {}}', '{"n": 1e3, "a": {"b": "1Gi"}}'],
  ['{"\\"": [], "a": null}', '{"\\"": [], "a": {"b": "1Gi"}}'],
  ['a: {"c": "d"}\n', 'a: {"c": "d", "b": "1Gi"}\n'],
  ['a: {"c": d}\n', 'a: {"c": d, b: 1Gi}\n'],
])('what is added to %s is JSON if that is', (text, expected) => {
  expect(edited(text, set('a.b', '1Gi'))).toBe(expected);
});

test.each([
  ['a: 1\nb: 2 # why\n', { kind: 'remove', path: ['b'] }, 'a: 1\n# why\n'],
  ['a: { b: 1, c: 2 }\n', { kind: 'move', path: ['a', 'c'], into: ['a', 'd'] }, 'a: { d: {c: 2}, b: 1 }\n'],
  ['a: { c: 2 }\n', { kind: 'move', path: ['a', 'c'], into: ['a', 'd'] }, 'a: { d: {c: 2} }\n'],
  ['z: 0\r\na:\n  b: 1\n', set('a.c', 2), 'z: 0\r\na:\n  b: 1\n  c: 2\n'],
])('in %j, what stands around a change stays', (text, change, expected) => {
  expect(edited(text, change)).toBe(expected);
});

test('entries are renamed, moved with their comments, and removed', () => {
  const text = 'a:\n  "b": 1\nc: 2 # why\nd: { e: 3, f: 4 }\n';
  expect(
    edited(
      text,
      { kind: 'rename', path: ['a', 'b'], to: 'g' },
      { kind: 'move', path: ['c'], into: ['a'] },
      { kind: 'remove', path: ['d', 'e'] },
    ),
  ).toBe('a:\n  "g": 1\n  c: 2 # why\nd: { f: 4 }\n');
});

test.each([
  ['a placeholder', 'a: {{ .A }}\n', [set('a', 1)]],
  ['one of two equal keys', 'a: 1\nb: 2\n', [{ kind: 'rename', path: ['b'], to: 'a' }]],
  ['an anchor', 'a: 1\nb: &x 2\nc: *x\n', [{ kind: 'remove', path: ['b'] }]],
  ['a scalar', 'a: 1\n', [set('a.b', 1)]],
])('a change that would lose %s is not made', (_, text, changes) => {
  expect(edited(text, ...changes)).toBeUndefined();
});

const BRANCHES = '{{ if .prod }}\nreplicas: 3\n{{ else }}\nreplicas: 1\n{{ end }}\n';
const CLOSED = 'env:\n  {{- toYaml .env | nindent 2 }}\n{{ if .prod }}\nb: 1\n{{ end }}\nc: {{ .c }}\n';

test.each([
  [BRANCHES, set('{{1}}replicas', 5), BRANCHES.replace('3', '5')],
  [BRANCHES, set('replicas', 5), BRANCHES.replace('1', '5')],
  [CLOSED, set('d', 2), `${CLOSED}d: 2\n`],
  ['{{ if .on }}\na:\n  b: 1\n{{ end }}\n', set('a.c', 2), '{{ if .on }}\na:\n  b: 1\n  c: 2\n{{ end }}\n'],
])('the template %j takes an edit', (text, change, expected) => {
  expect(edited(text, change)).toBe(expected);
});

test.each([
  ['replaces an action', 'a: {{ .a }}\n', set('a', 2)],
  ['removes an action', 'a: {{ .a }}\nb: 1\n', { kind: 'remove', path: ['a'] }],
  ['would be in one branch', BRANCHES, set('b', 2)],
  ['would be in a branch of its map', 'a:\n  b: 1\n{{ if .on }}\n  c: 1\n{{ end }}\n', set('a.d', 2)],
  ['fills a map that an action fills', 'a:\n  {{- toYaml .a | nindent 2 }}\nb: 1\n', set('a.c', 2)],
  ['adds a key that an action may write', '{{ toYaml .all }}\nb: 1\n', set('c', 2)],
  ['separates a key from its action', 'b: 1\na:\n  {{- toYaml .a | nindent 2 }}\n', set('c', 2)],
])('a template takes no edit that %s', (_, text, change) => {
  expect(edited(text, change)).toBeUndefined();
});
