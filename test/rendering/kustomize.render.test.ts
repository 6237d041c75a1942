import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { blockPod, deployment, documents, object, pod, quota, range, RECREATE } from '../support/manifests';
import { cli, folderWith, pathWith, runCheck, startLanguageServer } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => requireProgram('kustomize', "conda-forge's kustomize"));

const FULL = 'requests: { cpu: 500m, memory: 1Gi }, limits: { memory: 1Gi }';
const BASE = {
  'base/kustomization.yaml': 'resources: [web.yaml, quota.yaml]',
  'base/web.yaml': deployment(2, FULL, RECREATE),
  'base/quota.yaml': quota('requests.cpu: 2'),
};
const OVERLAYS = {
  ...BASE,
  'dev/kustomization.yaml': 'namespace: dev\nresources: [../base]\n',
  'prod/kustomization.yaml':
    'namespace: prod\nnamePrefix: prod-\nresources: [../base]\npatches: [{ path: scale.yaml }]\n',
  'prod/scale.yaml': object('apps/v1', 'Deployment', 'web', 'spec:\n  replicas: 8'),
};
const OVERRUN = ['base/quota.yaml:4 error quota-exceeded', 'prod/scale.yaml:5 error quota-exceeded'];
const operations = (...lines) =>
  `resources: [../base]\npatches:\n  - target: { kind: Deployment }\n    patch: |\n${lines.map((line) => `      - ${line}\n`).join('')}`;
const CONTAINERS = '/spec/template/spec/containers';

function fixed(files) {
  const root = folderWith(files);
  cli(root, ['check', '--fix', '--unsafe']);
  return Object.fromEntries(
    Object.keys(files)
      .map((name) => [name, readFileSync(join(root, name), 'utf8')])
      .filter(([name, text]) => text !== files[name]),
  );
}

test('an overlay overruns its quota while its sibling does not', () => {
  const root = folderWith(OVERLAYS);
  const { findings, diagnostics } = runCheck(root);
  expect(findings).toEqual(OVERRUN);
  expect(diagnostics[1].message).toMatch(/^Only 4 of 8 replicas.*\(in prod\)$/);
  expect(runCheck(root, ['dev']).findings).toEqual([]);
  expect(runCheck(root, ['prod']).findings.sort()).toEqual(OVERRUN);
  expect(JSON.parse(cli(root, ['report', '--format', 'json']).stdout).workloads).toMatchObject([
    { target: 'dev', namespace: 'dev', name: 'web', admitted: 2 },
    { target: 'prod', namespace: 'prod', name: 'prod-web', admitted: 4 },
  ]);
});

test('kubectl stands in for kustomize', () => {
  const env = pathWith();
  symlinkSync(requireProgram('kubectl', "conda-forge's kubernetes-client"), join(env.PATH, 'kubectl'));
  expect(runCheck(folderWith(OVERLAYS), [], { env }).findings).toEqual(OVERRUN);
});

test('the editor renders on open, and a hover on the base shows each overlay', async () => {
  const server = await startLanguageServer(folderWith(OVERLAYS));
  for (const name of ['prod/scale.yaml', 'base/web.yaml']) await server.open(server.uri(name), OVERLAYS[name]);
  await expect.poll(() => server.rules('prod/scale.yaml')).toEqual(['quota-exceeded']);
  await expect
    .poll(async () => (await server.ask('hover', server.uri('base/web.yaml'), 1, 8)).contents.value)
    .toMatch(/\| prod \| 8 \|.*200%.*\n\| dev \| 2 \|/);
});

test.each([
  ['a replaced value', `{ op: replace, path: ${CONTAINERS}/0/resources/limits/memory, value: 1GB }`],
  [
    'an appended container',
    `{ op: add, path: ${CONTAINERS}/-, value: { name: extra, resources: { limits: { cpu: 1m, memory: 1GB } } } }`,
  ],
])('%s of a JSON patch is reported on its own line', (_, operation) => {
  expect(runCheck(folderWith({ ...BASE, 'prod/kustomization.yaml': operations(operation) })).findings).toEqual([
    'prod/kustomization.yaml:5 error invalid-quantity',
  ]);
});

test('Flux gives the namespace', () => {
  const root = folderWith({
    'range.yaml': range('max: { cpu: 1 }', { name: 'bounds@shop' }),
    'flux/apps.yaml': object(
      'kustomize.toolkit.fluxcd.io/v1',
      'Kustomization',
      'apps',
      'spec: { path: ./apps, targetNamespace: shop }',
    ),
    'apps/kustomization.yaml': 'resources: [web.yaml]',
    'apps/web.yaml': pod('limits: { cpu: 2 }'),
  });
  expect(runCheck(root).findings).toEqual(['apps/web.yaml:4 error limit-range']);
});

test('an annotation survives rendering', () => {
  const kustomization = `${OVERLAYS['prod/kustomization.yaml']}commonAnnotations: { kube-headroom/ignore: quota-exceeded }\n`;
  expect(runCheck(folderWith({ ...OVERLAYS, 'prod/kustomization.yaml': kustomization })).findings).toEqual([]);
});

test.each([
  ['resources: [https://example.invalid/base.yaml]', 'which has not been fetched'],
  ['helmCharts: [{ name: web }]', 'no repo specified'],
  ['resources: [absent.yaml]', 'absent.yaml'],
  ['resources: [.]', 'cycle'],
])('%s gives one notice', (kustomization, words) => {
  expect(runCheck(folderWith({ 'kustomization.yaml': kustomization }))).toMatchObject({
    status: 0,
    diagnostics: [{ rule: 'not-rendered', message: expect.stringContaining(words) }],
  });
});

test('a prefix that contains another name does not send a fix to that object', () => {
  const [api, shop] = [
    deployment(1, 'limits: { memory: 1Gi }', { name: 'api' }),
    deployment(1, FULL, { name: 'shop' }),
  ];
  const changed = fixed({
    'kustomization.yaml': 'namePrefix: webshop-\nresources: [api.yaml, shop.yaml]',
    'api.yaml': api,
    'shop.yaml': shop,
  });
  expect(Object.keys(changed)).toEqual(['api.yaml']);
});

test('a value that an overlay removes is not written into the base', () => {
  expect(
    fixed({
      ...BASE,
      'base/quota.yaml': quota('pods: 9'),
      'prod/kustomization.yaml': operations(`{ op: remove, path: ${CONTAINERS}/0/resources/requests/cpu }`),
    }),
  ).toEqual({});
});

test('a fix stays in the patch that has the finding', () => {
  const patched = (resources) => ({
    ...OVERLAYS,
    'base/quota.yaml': quota('pods: 9'),
    'prod/scale.yaml': deployment(2, resources),
  });
  expect(fixed(patched('requests: { memory: 2Gi }'))).toEqual({
    'prod/scale.yaml': deployment(2, 'requests: { memory: 2Gi }, limits: {memory: 2Gi}'),
  });
});

test('a misplaced key is moved in its source', () => {
  const files = (...lines) => ({
    'kustomization.yaml': 'resources: [web.yaml]',
    'web.yaml': documents(blockPod('resources:', ...lines)),
  });
  expect(fixed(files('limits: { cpu: 1, memory: 1Gi }'))['web.yaml']).toBe(
    files('  limits: { cpu: 1, memory: 1Gi }')['web.yaml'],
  );
});

const labelled = (name, resources) =>
  deployment(1, resources, { name }).replace(`name: ${name}`, `name: ${name}, labels: { tier: ${name} }`);
const aimedAt = (target, resources, api) => ({
  'base/kustomization.yaml': 'resources: [web.yaml, api.yaml]',
  'base/web.yaml': labelled('web', FULL),
  'base/api.yaml': labelled('api', api),
  'prod/kustomization.yaml': `resources: [../base]\npatches: [{ path: patch.yaml, target: { ${target} } }]`,
  'prod/patch.yaml': deployment(1, resources, { name: 'any' }),
});

test.each(['name: web', 'name: "w.*"', 'labelSelector: tier=web', 'labelSelector: tier!=api'])(
  'a patch aimed at %s gets no finding of another workload',
  (target) => {
    expect(Object.keys(fixed(aimedAt(target, 'requests: { cpu: 250m }', '')))).toEqual(['base/api.yaml']);
  },
);

test("a fix in a shared patch does not replace another workload's own value", () => {
  const files = aimedAt('kind: Deployment', 'requests: { memory: 2Gi }', 'limits: { cpu: 1, memory: 4Gi }');
  expect(fixed(files)).toEqual({ 'prod/patch.yaml': deployment(1, 'requests: { memory: 1Gi }', { name: 'any' }) });
});

test("a fix for one overlay does not change its sibling's values", () => {
  const raise = operations(`{ op: replace, path: ${CONTAINERS}/0/resources/requests/memory, value: 2Gi }`);
  expect(fixed({ ...OVERLAYS, 'prod/kustomization.yaml': raise })).toEqual({
    'prod/kustomization.yaml': raise.replace('2Gi', '1Gi'),
  });
});

test("an overlay's annotation silences a value in the base, unless a sibling lacks it", () => {
  const files = {
    'base/kustomization.yaml': 'resources: [web.yaml]',
    'base/web.yaml': pod('limits: { cpu: 500, memory: 1Gi }'),
    'prod/kustomization.yaml': 'resources: [../base]\ncommonAnnotations: { kube-headroom/ignore: suspicious-unit }',
  };
  expect(runCheck(folderWith(files)).findings).toEqual([]);
  expect(runCheck(folderWith({ ...files, 'dev/kustomization.yaml': 'resources: [../base]' })).findings).toEqual([
    'base/web.yaml:4 warning suspicious-unit',
  ]);
});

const SCALING = `patch: '[{ "op": "replace", "path": "/spec/replicas", "value": 3 }]'`;

test.each([
  [`patches: [{ target: { name: web, namespace: other }, ${SCALING} }]`, ['warning']],
  [`patches: [{ target: { name: web, group: extensions, version: v1beta1 }, ${SCALING} }]`, ['warning']],
  [`namePrefix: eu-\npatches: [{ target: { name: eu-web }, ${SCALING} }]`, ['warning']],
  ['replicas: [{ name: www, count: 3 }]', ['error']],
  [`namePrefix: eu-\npatches: [{ target: { name: web, group: apps, version: v1, namespace: shop }, ${SCALING} }]`, []],
  [`labels: [{ pairs: { tier: b } }]\npatches: [{ target: { labelSelector: tier=a }, ${SCALING} }]`, []],
])('%s misses as %j', (fields, severities) => {
  const { diagnostics } = runCheck(
    folderWith({
      'base/kustomization.yaml': 'resources: [web.yaml]\nnamespace: shop\nlabels: [{ pairs: { tier: a } }]',
      'base/web.yaml': deployment(1, FULL),
      'prod/kustomization.yaml': `resources: [../base]\n${fields}`,
    }),
  );
  expect(diagnostics.filter(({ rule }) => rule === 'patch-misses').map(({ severity }) => severity)).toEqual(severities);
});
