// Heaps, sidecars and operators' pods, where the numbers are in values files and patches.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { app, appWith, chartIn, listDeployed, REPO, withSpec } from '../support/gitops';
import { documents, object, quota, range } from '../support/manifests';
import { folderWith, runCheck } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => {
  requireProgram('helm', "conda-forge's kubernetes-helm");
  requireProgram('kustomize', "conda-forge's kustomize");
});

const CONFIG = 'targets: [{ name: prod, chart: chart, namespace: shop, values: [prod.yaml], paths: [policy] }]\n';
const SIZES = 'resources: { limits: { cpu: 1, memory: 1Gi } }\n';
const MESHED = 'apiVersion: v1\nkind: Namespace\nmetadata: { name: shop, labels: { istio-injection: enabled } }\n';

function release(values, prod, containerLines = '', policy = quota('pods: 9')) {
  const template = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    metadata:
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      labels: { app: web }
    spec:
      containers:
        - name: app
${containerLines.replace(/^(?=.)/gm, ' '.repeat(10))}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
`;
  return {
    ...chartIn('chart', SIZES + values, template),
    'prod.yaml': prod,
    'policy/all.yaml': policy,
    '.kube-headroom.yaml': CONFIG,
  };
}

/** The findings, and the files that the fixes change. None is left afterwards. */
function mended(files) {
  const root = folderWith(files);
  const { findings } = runCheck(root);
  expect(runCheck(root, ['--fix', '--unsafe']).findings).toEqual([]);
  expect(runCheck(root).findings).toEqual([]);
  const texts = Object.keys(files).map((name) => [name, readFileSync(join(root, name), 'utf8')]);
  return [findings, Object.fromEntries(texts.filter(([name, text]) => text !== files[name]))];
}

const JAVA_OPTS = 'env:\n  - name: JAVA_OPTS\n    value: ';

test.each([
  ['opts: -Xss1m -Xmx2g\n', `${JAVA_OPTS}{{ .Values.opts | quote }}`, 'opts: -Xss1m -Xmx768m\n'],
  ['heap: 2g\n', `${JAVA_OPTS}-Xms{{ .Values.heap }} -Xmx{{ .Values.heap }}`, 'heap: 768m\n'],
  ['heapMb: 2048\n', 'args: ["--max-old-space-size={{ .Values.heapMb }}"]', 'heapMb: 768\n'],
  [
    'env: [{ name: GOMEMLIMIT, value: 2GiB }]\n',
    'env: {{ toJson .Values.env }}',
    'env: [{ name: GOMEMLIMIT, value: 912MiB }]\n',
  ],
])("a heap is lowered in the environment's values: %j", (prod, lines, lowered) => {
  expect(mended(release('', prod, lines))).toEqual([
    ['prod.yaml:1 warning heap-exceeds-limit'],
    { 'prod.yaml': lowered },
  ]);
});

test("a limit that an environment lowers below the chart's heap is marked there", () => {
  const files = release(
    'heap: 512m\n',
    'resources: { limits: { memory: 256Mi } }\n',
    `${JAVA_OPTS}-Xmx{{ .Values.heap }}`,
  );
  const [findings, changed] = mended(files);
  expect([findings, Object.keys(changed)]).toEqual([['prod.yaml:1 warning heap-exceeds-limit'], ['prod.yaml']]);
});

test('a value that is both the limit and the heap gets no fix', () => {
  const prod = 'resources: { limits: { memory: 1G } }\n';
  const root = folderWith(release('', prod, `${JAVA_OPTS}-Xmx{{ .Values.resources.limits.memory }}`));
  expect(runCheck(root, ['--fix', '--unsafe']).findings).toContain('prod.yaml:1 warning heap-exceeds-limit');
  expect(readFileSync(join(root, 'prod.yaml'), 'utf8')).toBe(prod);
});

test("a sidecar's annotation is added beside the others in the values", () => {
  const policy = documents(MESHED, quota('limits.memory: 8Gi'));
  const [findings, changed] = mended(
    release('podAnnotations: {}\n', 'podAnnotations:\n  sidecar.istio.io/proxyCPU: 200m\n', '', policy),
  );
  expect(findings).toEqual(['prod.yaml:2 warning quota-requires']);
  expect(changed).toEqual({ 'prod.yaml': expect.stringContaining('\n  sidecar.istio.io/proxyMemoryLimit: 256Mi\n') });
});

test("a sidecar's first annotation goes where the chart takes annotations from", () => {
  const policy = documents(MESHED, range('max: { cpu: 1 }'));
  const [findings, changed] = mended(release('podAnnotations: {}\n', SIZES, '', policy));
  expect(findings).toEqual(['chart/values.yaml:2 warning limit-range']);
  expect(changed).toEqual({
    'prod.yaml': expect.stringContaining('podAnnotations:\n  sidecar.istio.io/proxyCPU: 100m\n'),
  });
});

test("an operator's decimal is mended in the values", () => {
  const cluster =
    'apiVersion: postgresql.cnpg.io/v1\nkind: Cluster\nmetadata:\n  name: db\nspec:\n  resources: {{ toJson .Values.resources }}\n';
  const files = { ...release('', 'resources: { requests: { cpu: 0.2 } }\n'), 'chart/templates/all.yaml': cluster };
  expect(mended(files)).toEqual([
    ['prod.yaml:1 warning unquoted-number'],
    { 'prod.yaml': 'resources: { requests: { cpu: 200m } }\n' },
  ]);
});

test("a patch's heap is lowered in the patch", () => {
  const patch = (flag) => `apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  template:
    spec:
      containers:
        - { name: app, env: [{ name: JAVA_OPTS, value: ${flag} }] }
`;
  const files = {
    'base/kustomization.yaml': 'resources: [web.yaml]\n',
    'base/web.yaml': appWith('cpu: 1'),
    'prod/kustomization.yaml': 'resources: [../base]\npatches: [{ path: heap.yaml }]\n',
    'prod/heap.yaml': patch('-Xmx1g'),
  };
  expect(mended(files)).toEqual([
    ['prod/heap.yaml:8 warning heap-exceeds-limit'],
    { 'prod/heap.yaml': patch('-Xmx192m') },
  ]);
});

test.each([
  ['[CreateNamespace=true]', '200m'],
  ['[]', '100m'],
])('the labels that Argo CD puts on a namespace inject, with %s', (options, cpu) => {
  const application = withSpec('argoproj.io/v1alpha1', 'Application', 'web', [
    `source: { repoURL: "${REPO}", path: web }`,
    'destination: { name: prod, namespace: shop }',
    `syncPolicy: { syncOptions: ${options}, managedNamespaceMetadata: { labels: { istio-injection: enabled } } }`,
  ]);
  expect(listDeployed({ 'apps/web.yaml': application, 'web/app.yaml': app() })).toEqual([`prod shop/web 1×${cpu}`]);
});

test('a kind that nothing describes is named where a chart renders it', () => {
  const broker = object('queue.example.com/v1', 'Broker', 'bus', 'spec:\n  resources: {{ toJson .Values.resources }}');
  expect(listDeployed({ ...release('', ''), 'chart/templates/all.yaml': broker })).toEqual([
    expect.stringMatching(/^prod Broker bus unknown-kind: /),
  ]);
});
