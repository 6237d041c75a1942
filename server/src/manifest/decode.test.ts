import { expect, onTestFinished, test, vi } from 'vitest';
import { Lexer } from 'yaml';
import { check, Fixture, MAIN } from '../../../test/support/fixture';
import { blockPod, object, pod } from '../../../test/support/manifests';
import { decode } from './decode';

const decoded = (text, role = 'manifest') => decode({ file: '/app.yaml' }, text, { role, customKinds: [] });
const POINTS = `points:\n${'  - 123456789\n'.repeat(30_000)}`;

function parsesOf(text, role) {
  const lex = vi.spyOn(Lexer.prototype, 'lex');
  onTestFinished(() => lex.mockRestore());
  const manifest = decoded(text, role);
  return { parses: lex.mock.calls.length, kept: manifest !== undefined };
}

test.each([
  ['a workflow', 'on: push\n', 'manifest'],
  ['a CRD', object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'c', 'spec: {}'), 'manifest'],
  ['a CRD in a chart', 'spec: {}\n"kind": CustomResourceDefinition\n', 'fragment'],
  ['a nested header', 'test:\n  apiVersion: v1\n  kind: Pod\n', 'manifest'],
  ['a header in a string', 'text: |\n  apiVersion: v1\n  kind: Pod\n', 'manifest'],
  ['a header in flow style', '{ apiVersion: v1, data: { kind: x } }', 'manifest'],
  ['a list of objects', '[{ "apiVersion": "v1", "kind": "Pod" }]', 'manifest'],
  ["another program's header", 'apiVersion: 1.0\nkind: Board\n', 'manifest'],
  ['large data named like values', POINTS, 'values'],
  ['large data in a chart', POINTS, 'fragment'],
])('%s cannot matter, and is not parsed', (_, text, role) => {
  expect(parsesOf(text, role)).toEqual({ parses: 0, kept: false });
});

test.each([
  ['a Pod', pod(''), 'manifest'],
  ['a merged header', '<<: { apiVersion: v1, kind: Pod }\n', 'manifest'],
  ['a group that starts with a digit', object('3scale.net/v1', 'Tenant', 'a', ''), 'manifest'],
  ['a Pod that quotes a CRD', pod('', { spec: 'a: "b\nkind: CustomResourceDefinition\n"' }), 'manifest'],
  ['small values', 'replicas: 1\n', 'values'],
  ['large values', `${POINTS}web: { resources: { limits: { cpu: 1 } } }`, 'values'],
])('%s is parsed', (_, text, role) => {
  const { parses, kept } = parsesOf(text, role);
  expect(parses).toBeGreaterThan(0);
  expect(kept).toBe(true);
});

test.each([
  '$patch: delete',
  'replicas: #@ data.values.count',
  '#@ load("@ytt:data", "data")',
  "grep -q '{{' config",
  'kind: CustomResourceDefinition',
])('an object stays whole when its script says %s', (line) => {
  check(blockPod('args:', '  - |', `    ${line}`, 'resources: {limits: {memory: «error invalid-quantity|1GB»}}'));
});

test.each(['$patch: replace', 'image: #@ data.values.image', '#@ if data.values.on:'])(
  'an object with %s is a fragment',
  (line) => {
    check(blockPod(line, 'resources: { limits: { memory: «warning invalid-quantity|1GB» } }'));
  },
);

test.each([
  ['kind: Pod', 'kind:Pod'],
  ['kind: Pod', ' kind: Pod'],
  ['kind: Pod', '"kind: Pod'],
  ['apiVersion', ' apiVersion'],
])('a document whose %j has become %j is still known as an object', (right, wrong) => {
  expect(new Fixture(pod('').replace(right, wrong)).diagnostics().map(({ rule }) => rule.id)).toEqual(['yaml-syntax']);
});

test('only the kinds that hold inline YAML have it read', () => {
  const values = (memory) => `  values: |\n    kind: HelmRelease\n    resources: { limits: { memory: ${memory} } }`;
  check(object('example.test/v1', 'Note', 'a', `spec:\n${values('512m')}`));
  check(object('argoproj.io/v1alpha1', 'Application', 'a', `spec:\n${values('«warning suspicious-unit|512m»')}`));
});

test('an unlisted patch is told by its fields, not by its words', () => {
  const findings = (text) => new Fixture({ 'kustomization.yaml': 'resources: []', [MAIN]: text }).findings();
  expect(findings(blockPod('args: [--image, --selector] # sets no image'))).toEqual([]);
  expect(findings(blockPod('image: nginx'))).toContain('app.yaml:7 warning missing-request app');
});

test.each([
  ['a folded command', ['args:', '  - exec server --config=/etc/server.yaml', '    ${EXTRA_ARGS}']],
  ['a folded template', ['args:', '  - echo the name of the node is', '    {{ .Node }}']],
  ['a stray {{ beside YAML that only kubectl reads', ['command: [cat, -]', 'args:', '  - |', '    grep -c "{{" file']],
  ['a comment that starts like ytt', ['#@ if you change this, tell ops']],
])('%s is only text', (_, lines) => {
  const text = blockPod(...lines, 'resources: {requests: {cpu: 1}}');
  expect(new Fixture(text).report().workloads).toMatchObject([{ pod: { requests: { cpu: '1' } } }]);
});

test.each([
  ['<%', '%>'],
  ['{%', '%}'],
])('%s and %s in two strings hide nothing between them', (opener, closer) => {
  const text = pod('requests: { cpu: 1 }', { app: `app, args: ["${opener}"]`, spec: `hostname: "${closer}"` });
  expect(new Fixture(text).report().workloads).toMatchObject([{ pod: { requests: { cpu: '1' } } }]);
});
