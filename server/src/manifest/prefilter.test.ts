import { expect, test } from 'vitest';
import { documents, pod } from '../../../test/support/manifests';
import { endsLookLikeManifest, isBulkData } from './prefilter';

const DATA = `test:\n  apiVersion: v1\n  kind: Pod\n  points:\n${'    - 123456789\n'.repeat(20_000)}`;

test('a large file is bulk data unless something in it can matter', () => {
  const values = `${DATA}resources: { limits: { cpu: 1 } }\n`;
  expect(isBulkData(DATA, 'values')).toBe(true);
  expect(isBulkData(values, 'manifest')).toBe(true);
  expect(isBulkData(values, 'values')).toBe(false);
  expect(isBulkData(`${DATA}web:\n  resources: {}\n`, 'values')).toBe(false);
  expect(isBulkData(documents(DATA, pod('')), 'manifest')).toBe(false);
});

test.each([
  [true, 'apiVersion: v1\nkind: ConfigMap\ndata:\n  a: xx', 'xx\n'],
  [true, 'apiVersion: v1\nitems:\n- kind: Pod\n  me', 'me: a\n  spec: {}\nkind: List\n'],
  [true, 'a: 1\nb: xx', 'xx\n---\napiVersion: v1\nkind: Pod\n'],
  [true, '\uFEFF{"apiVersion":"v1","items":[{"ki', '},{"kind":"Pod"}],"kind":"List","metadata":{}}\n'],
  [true, '{"items":[{"ki', '}],"kind":"List","apiVersion":"v1"}'],
  [false, '{"apiVersion":"v1","data":{"kind":"x","points":[1,', '1],"kind":"x"}}'],
  [false, 'apiVersion: v1\ndata:\n  kind: x\n  a: xx', 'kind: x\n  b: 1\n'],
  [false, 'apiVersion: 1.0\nkind: Board\npoints: [1,', '1]\n'],
])('it is %s that a file from %j to %j is a manifest', (expected, head, tail) => {
  expect(endsLookLikeManifest(head, tail)).toBe(expected);
});
