import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { Fixture, MAIN } from '../../../test/support/fixture';
import { finish } from '../base/task';
import { readSourceFile, withDocuments } from './source-file';

/** Enough to make a List of three pods large. */
const PADDING = 'x'.repeat(100_000);
const GOOD = { requests: { cpu: '1', memory: '512Mi' }, limits: { memory: '512Mi' } };

const podOf = (name, resources, header = { apiVersion: 'v1', kind: 'Pod' }) => ({
  ...header,
  metadata: { name, annotations: { note: PADDING } },
  spec: { containers: [{ name: 'app', resources }] },
});
const listWith = (resources) => ({
  apiVersion: 'v1',
  items: [podOf('a', GOOD), podOf('b', resources), podOf('c', GOOD)],
  kind: 'List',
});
const yaml = (value, options = {}) => stringify(value, { aliasDuplicateObjects: false, indentSeq: false, ...options });
const read = (text, earlier?) =>
  finish(readSourceFile({ file: '/list' }, text, earlier?.options ?? { role: 'manifest', customKinds: [] }, [earlier]));
const objectsOf = ({ manifests }) =>
  manifests.map(({ manifest }) => manifest.objects.map(({ kind, name }) => `${kind} ${name}`).join());

const FORMATS = [
  ["kubectl's JSON", (list) => `${JSON.stringify(list, undefined, 4)}\n`],
  [
    'JSON with tabs, CRLF and a BOM',
    (list) => `\uFEFF${JSON.stringify(list, undefined, '\t').replaceAll('\n', '\r\n')}`,
  ],
  ["kubectl's YAML", yaml],
  ['indented YAML', (list) => `# pods\n---\n${yaml(list, { indentSeq: true, indent: 4 })}`],
];

test.each([...FORMATS, ['minified JSON', JSON.stringify]])('a large List in %s is read item by item', (_, written) => {
  const text = written(listWith({ ...GOOD, requests: { cpu: '1', memory: '512m' } }));
  expect(objectsOf(read(text))).toEqual(['Pod a', 'Pod b', 'Pod c']);
  const fixture = new Fixture(text);
  const at = text.search(/"?512m/);
  expect(fixture.diagnostics().map(({ rule, span }) => [rule.id, span.start])).toEqual([['suspicious-unit', at]]);
  expect(fixture.apply('Change to 512Mi')[MAIN] === written(listWith(GOOD))).toBe(true);
});

test.each(FORMATS)('what a fix adds to an item in %s is indented like the rest', (_, written) => {
  const before = new Fixture(written(listWith({ requests: GOOD.requests })));
  const after = before.fixedAll(() => true);
  expect(after.replaceAll(PADDING, '')).toBe(written(listWith(GOOD)).replaceAll(PADDING, ''));
});

test('the items of a PodList are Pods, also after an edit', () => {
  const items = ['a', 'b', 'c'].map((name) => podOf(name, GOOD, {}));
  const source = read(yaml({ kind: 'PodList', apiVersion: 'v1', items }));
  const { manifest } = source.manifests[1];
  const edited = withDocuments(source, new Map([[manifest, manifest.text.replace('name: b', 'name: longer')]]));
  expect(objectsOf(edited)).toEqual(['Pod a', 'Pod longer', 'Pod c']);
  expect(edited.manifests.map(({ offset }) => offset)).toEqual(read(edited.text).manifests.map(({ offset }) => offset));
  expect(objectsOf(read(source.text.replace('PodList', 'NodeList'), source))).toEqual(['Node a', 'Node b', 'Node c']);
});

test('an edit decodes only its own item, and a fault spares the others', () => {
  const source = read(yaml(listWith(GOOD)));
  const edited = read(source.text.replace('name: b', 'name: [b'), source);
  expect(edited.manifests.map(({ manifest }) => source.findManifest(manifest)?.index)).toEqual([0, undefined, 2]);
  expect(new Fixture(edited.text).diagnostics().map(({ rule }) => rule.id)).toEqual(['yaml-syntax']);
});

test('items that share an anchor are read together', () => {
  const text = yaml(listWith(GOOD), { aliasDuplicateObjects: true });
  expect(text).toContain('resources: *');
  expect(objectsOf(read(text))).toEqual(['Pod a,Pod b,Pod c']);
});

test('a rendered List stays one document', () => {
  const text = `# Source: chart/templates/pods.yaml\n${yaml(listWith(GOOD))}`;
  const source = finish(
    readSourceFile({ file: '/chart', render: 'helm' }, text, { role: 'manifest', customKinds: [] }),
  );
  expect(objectsOf(source)).toEqual(['Pod a,Pod b,Pod c']);
});

test('a comment outside the items still silences the file', () => {
  const text = yaml(listWith({ ...GOOD, requests: { cpu: '1', memory: '512m' } }));
  expect(new Fixture(`${text}# kube-headroom-ignore-file suspicious-unit\n`).findings()).toEqual([]);
});
