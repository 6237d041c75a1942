// An environment's file has the typo, and the chart or the base has the right key.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BASE, CHART } from '../support/gitops';
import { object } from '../support/manifests';
import { cli, folderWith, runCheck } from '../support/on-disk';

const PROD = 'chart/values-prod.yaml';
const TEMPLATE = 'chart/templates/all.yaml';
const CONFIG = { '.kube-headroom.yaml': `targets: [{ name: prod, chart: chart, values: [${PROD}] }]\n` };

/** The rules that are found in a file, and the files that a bulk fix changes, with their new texts. */
function fix(files, name = PROD) {
  const root = folderWith(files);
  const rules = runCheck(root).diagnostics.flatMap(({ file, rule }) =>
    file === name && !rule.startsWith('missing-') ? rule : [],
  );
  cli(root, ['check', '--fix', '--unsafe']);
  const texts = Object.keys(files).map((one) => [one, readFileSync(join(root, one), 'utf8')]);
  return [[...new Set(rules)], Object.fromEntries(texts.filter(([one, text]) => text !== files[one]))];
}

test.each([
  ['resources:\n  request: # busy\n    cpu: 1\n', 'resources:\n  requests: # busy\n    cpu: 1\n'],
  ['resources:\r\n  limit:\r\n    memory: 1Gi\r\n', 'resources:\r\n  limits:\r\n    memory: 1Gi\r\n'],
  ['resources: { Limits: { cpu: 1 } }\n', 'resources: { limits: { cpu: 1 } }\n'],
  [
    'resources:\n  request: { memory: 1Gi }\n  limit: { memory: 2Gi }\n',
    'resources:\n  requests: { memory: 1Gi }\n  limits: { memory: 2Gi }\n',
  ],
  [
    'resources:\n  requests:\n    memory: 200Mi\n  request:\n    cpu: 1\n',
    'resources:\n  requests:\n    memory: 200Mi\n    cpu: 1\n',
  ],
])('%j is corrected in its own file', (text, fixed) => {
  expect(fix({ ...CHART, ...CONFIG, [PROD]: text })).toEqual([['misspelt-key'], { [PROD]: fixed }]);
});

test('a misspelt resource name is corrected too', () => {
  const limited = (name) => `resources: { limits: { ${name}: 1Gi } }\n`;
  expect(fix({ ...CHART, ...CONFIG, [PROD]: limited('memroy') })[1]).toEqual({ [PROD]: limited('memory') });
});

test('two values for one field in the same file are left for the user to choose from', () => {
  const text = 'resources:\n  requests: { cpu: 2 }\n  request: { cpu: 1 }\n';
  expect(fix({ ...CHART, ...CONFIG, [PROD]: text })).toEqual([['misspelt-key'], {}]);
});

test('a misspelt side is renamed where the template reads each value by itself', () => {
  const template = CHART[TEMPLATE].replace(
    /\{\{- toYaml.*/,
    'requests: { cpu: {{ .Values.resources.requests.cpu }}, memory: {{ .Values.resources.requests.memory }} }',
  );
  const sized = (side) => `resources:\n  ${side}: { cpu: 1, memory: 200Mi }\n`;
  const files = { ...CHART, ...CONFIG, [TEMPLATE]: template, [PROD]: sized('request') };
  expect(fix(files)).toEqual([['unused-values'], { [PROD]: sized('requests') }]);
});

test("a misspelt key in an overlay's patch is corrected there", () => {
  const patch = (side) =>
    object(
      'apps/v1',
      'Deployment',
      'web',
      `spec: { template: { spec: { containers: [{ name: app, resources: { ${side}: { memory: 1Gi } } }] } } }`,
    );
  const files = {
    ...BASE,
    'prod/kustomization.yaml': 'resources: [../base]\npatches: [{ path: size.yaml }]\n',
    'prod/size.yaml': patch('limit'),
  };
  expect(fix(files, 'prod/size.yaml')).toEqual([['misspelt-key'], { 'prod/size.yaml': patch('limits') }]);
});

const counting = (key, defaults = CHART['chart/values.yaml'].replace('replicas', key)) => ({
  ...CHART,
  ...CONFIG,
  'chart/values.yaml': defaults,
  [TEMPLATE]: CHART[TEMPLATE].replace('.Values.replicas', `.Values.${key} | default 1`),
});

test.each([
  ['replica', 'replicas'],
  ['Replicas', 'replicas'],
  ['replcias', 'replicas'],
  ['replicacount', 'replicas'],
  ['replicacount', 'replicaCount'],
  ['replica_count', 'replicaCount'],
  ['replica', 'replicaCount'],
])('%s is renamed to %s, which the chart reads', (written, read) => {
  expect(fix({ ...counting(read), [PROD]: `${written}: 4\n` })).toEqual([
    ['unused-values'],
    { [PROD]: `${read}: 4\n` },
  ]);
});

test('the right key is known from the template, where the default values lack it', () => {
  const defaults = CHART['chart/values.yaml'].replace('replicas: 1\n', '');
  expect(fix({ ...counting('replicas', defaults), [PROD]: 'replica: 4\n' })[1]).toEqual({ [PROD]: 'replicas: 4\n' });
});

test('a chart may read replica itself, and replica may hold the values of a part', () => {
  expect(fix({ ...counting('replica'), [PROD]: 'replica: 4\n' })).toEqual([[], {}]);
  expect(fix({ ...counting('replicas'), [PROD]: 'replica: { enabled: true }\n' })).toEqual([[], {}]);
});
