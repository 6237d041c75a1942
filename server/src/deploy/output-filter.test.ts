import { expect, test } from 'vitest';
import { finish } from '../base/task';
import { readSourceFile } from '../manifest/source-file';
import { filterOutput } from './output-filter';

const decoding = { role: 'manifest', customKinds: [] };
const filter = (text, job = {}) => finish(filterOutput(text, { decoding, settings: '', inputs: new Map(), ...job }));

/** All that was decoded, without positions in the text. */
function decodeToJson(text, options = decoding) {
  const { manifests } = finish(readSourceFile({ file: 'output' }, text, options));
  const replacer = (key, value) =>
    key === 'document' || key === 'start' || key === 'end'
      ? undefined
      : value instanceof Map
        ? [...value]
        : typeof value === 'bigint'
          ? String(value)
          : value;
  return manifests.map(({ manifest: { objects, values, syntaxError, overridden, ignoreComments } }) =>
    JSON.stringify([objects, values, syntaxError, overridden, ignoreComments], replacer),
  );
}

const DEPLOYMENT = `---
# Source: web/templates/web.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: { team: private }
  annotations:
    "note": >- # private
      private
      text
    empty:
    tier: private
spec:
  replicas: 2
  replicas: 3
  template:
    spec:
      containers:
      - name: app # private
        env:
        - name: A
          value: private
        - { name: JAVA_TOOL_OPTIONS, value: -Xmx2g }
        - name: B
          value: |
            private
        # kube-headroom-ignore missing-cpu-limit
        resources: { limits: { memory: 1Gi } }
        livenessProbe:
          exec:
            command: [private]
`;
const POD_WITH_ANCHORS = `apiVersion: v1
kind: Pod
metadata:
  name: web
  annotations:
    note: &note private
    size: &size 1Gi
spec:
  initContainers:
  - &base
    name: init
    env: &env [{ name: A, value: *note }]
    livenessProbe: &probe { exec: { command: [private] } }
    resources: &resources
      limits: { memory: *size }
  containers:
  - <<: *base
    name: app
    readinessProbe: { <<: *probe }
  - name: private
    <<: [{ name: proxy, workingDir: private }, *base]
  - { name: logs, env: *env, resources: *resources }
`;
const JSON_POD = JSON.stringify({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'web' },
  spec: { containers: [{ name: 'app', args: ['private'], resources: { limits: { cpu: 1 } } }] },
});

test.each([
  ['block style', DEPLOYMENT],
  ['CRLF', DEPLOYMENT.replaceAll('\n', '\r\n')],
  ['anchors and merge keys', POD_WITH_ANCHORS],
  ['JSON', JSON_POD],
  ['a List', `apiVersion: v1\nkind: List\nitems:\n- ${JSON_POD}\n`],
  ['documents that are no objects', `a: private\n${DEPLOYMENT}---\n# private\n`],
])('unread fields go, and the same objects are decoded: %s', (_, output) => {
  const { text, isCacheable } = filter(output);
  expect(text).not.toContain('private');
  expect(isCacheable).toBe(true);
  expect(decodeToJson(output)).toHaveLength(1);
  expect(decodeToJson(text)).toEqual(decodeToJson(output));
});

test('a document stays whole if an alias would lose its anchor', () => {
  const output = 'apiVersion: v1\nkind: ConfigMap\ndata: { &name web: a }\nmetadata: { name: *name }\n';
  expect(filter(output)).toEqual({ text: output, isCacheable: false });
});

test.each([
  ['args: [java, -Xmx1g, -XX:+UseG1GC, -XX:MaxRAMPercentage=75.0, -jar, /app/web.jar]', true],
  ['args: [redis-server, --maxmemory, 1gb, --requirepass, private]', false],
  ['command: [sh, -c, "migrate -pprivate; java -Xmx1g -jar web.jar"]', false],
  ['env: [{ name: JAVA_OPTS, value: -Xmx1g -Dlicense=private }]', false],
  ['env: [{ name: GOMEMLIMIT, value: 1GiB }], args: [--login, private]', true],
])('no word beside the size of a runtime is cached: %s', (fields, isExpected) => {
  const output = `apiVersion: v1\nkind: Pod\nmetadata: { name: a }\nspec: { containers: [{ name: a, ${fields} }] }\n`;
  const { text, isCacheable } = filter(output);
  expect(isCacheable).toBe(isExpected);
  expect(text.includes('private')).toBe(!isExpected);
  expect(decodeToJson(text)).toEqual(decodeToJson(output));
});

test.each([
  ['ignoreDifferences:\n  - kind: Secret', true],
  ['extraObjects:\n  - kind: Secret\n    data: { a: cHJpdmF0ZQ== }', false],
  ['values: { db: { pass: private } }', false],
  ['values: { licenseKey: private }', false],
])('an Application is cached unless it may hold a credential: %s', (fields, isCacheable) => {
  const output = `apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: { name: a }\nspec:\n  ${fields}\n`;
  expect(filter(output).isCacheable).toBe(isCacheable);
});

test('an annotation is kept only if a patch selects by it', () => {
  const inputs = new Map([
    ['kustomization.yaml', { text: 'patches: [{ target: { annotationSelector: tier=private } }]' }],
  ]);
  expect(filter(DEPLOYMENT, { inputs }).text.match(/.*private/g)).toEqual(['    tier: private']);
});

test('labels are kept only if a patch selects by them', () => {
  const { text } = filter(DEPLOYMENT, { settings: '{"target":{"labelSelector":"team=private"}}' });
  expect(text.match(/.*private.*/g)).toEqual(['  labels: { team: private }']);
});

test('a marker in a removed field is still seen to come out', () => {
  const markers = new Map([
    ['70001', ['used']],
    ['70002', ['unused']],
  ]);
  const { text } = filter('apiVersion: v1\nkind: ConfigMap\ndata: { size: 70001Mi, pin: "12345" }\n', { markers });
  expect(text.match(/\d{5}/g)).toEqual(['70001']);
});

test("keeps the name of a ConfigMap's heap setting in that document, and none of its data", () => {
  const configMap = (name, data) =>
    `---\napiVersion: v1\nkind: ConfigMap\nmetadata: { name: ${name} }\ndata: ${data}\n`;
  const { text, isCacheable } = filter(configMap('a', '{ conf: maxmemory 3gb private }') + configMap('b', '{ b: c }'));
  const { manifests } = finish(readSourceFile({ file: 'output' }, text, decoding));
  expect(manifests.map(({ manifest }) => manifest.text.includes('maxmemory'))).toEqual([true, false]);
  expect(text).not.toMatch(/3gb|private/);
  expect(isCacheable).toBe(true);
});
