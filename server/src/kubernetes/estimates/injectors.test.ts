import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { check, Fixture, MAIN } from '../../../../test/support/fixture';
import { autoscaler, documents, quota, range } from '../../../../test/support/manifests';
import { INJECTORS } from './injectors';

const CONFIG = '.kube-headroom.yaml';
const MESHED = 'labels: { istio-injection: enabled }';
const VAULT = 'vault.hashicorp.com/agent';
const WITH_VAULT = `${VAULT}-inject: "true"`;

const namespace = (metadata, name = 'shop') =>
  `apiVersion: v1\nkind: Namespace\nmetadata: { name: ${name}, ${metadata} }\n`;

function web({
  metadata = '',
  spec = '',
  replicas = '1',
  name = 'web',
  resources = 'limits: { cpu: 1, memory: 1Gi }',
} = {}) {
  return `apiVersion: apps/v1
kind: Deployment
metadata: { name: ${name}, namespace: shop }
spec:
  replicas: ${replicas}
  strategy: { type: Recreate }
  template:
    metadata: { ${metadata} }
    spec:
      containers:
        - { name: app, resources: { ${resources} } }
      ${spec}
`;
}

const containersOf = (fixture) => fixture.report().workloads[0].containers;
const added = (files) =>
  containersOf(new Fixture(files))
    .flatMap(({ name, injectedBy }) => (injectedBy ? name : []))
    .join(' ');
const ISTIO = 'istio-init istio-proxy';

test.each([
  [MESHED, {}, ISTIO],
  ['labels: { istio.io/rev: canary }', {}, ISTIO],
  ['', { metadata: 'labels: { sidecar.istio.io/inject: "true" }' }, ISTIO],
  ['', { metadata: 'annotations: { sidecar.istio.io/inject: "true" }' }, ''],
  ['labels: { istio-injection: disabled }', { metadata: 'labels: { sidecar.istio.io/inject: "true" }' }, ''],
  [MESHED, { metadata: 'labels: { sidecar.istio.io/inject: "false" }' }, ''],
  [
    MESHED,
    { metadata: 'labels: { sidecar.istio.io/inject: "true" }, annotations: { sidecar.istio.io/inject: "false" }' },
    ISTIO,
  ],
  [MESHED, { spec: 'hostNetwork: true' }, ''],
  ['labels: { istio.io/dataplane-mode: ambient }', {}, ''],
  ['annotations: { linkerd.io/inject: enabled }', {}, 'linkerd-init linkerd-proxy'],
  ['annotations: { linkerd.io/inject: enabled }', { metadata: 'annotations: { linkerd.io/inject: disabled }' }, ''],
  [`${MESHED}, annotations: { linkerd.io/inject: enabled }`, {}, ISTIO],
  ['', { metadata: `annotations: { ${WITH_VAULT} }` }, 'vault-agent-init vault-agent'],
  ['', { metadata: `annotations: { ${WITH_VAULT}, ${VAULT}-pre-populate-only: "true" }` }, 'vault-agent-init'],
  ['', { metadata: `annotations: { ${WITH_VAULT}, ${VAULT}-pre-populate: "false" }` }, 'vault-agent'],
  ['', { metadata: 'annotations: { dapr.io/enabled: "true" }' }, 'daprd'],
])('a namespace with %j and a pod with %j get %j', (metadata, options, expected) => {
  expect(added({ 'namespace.yaml': namespace(metadata), [MAIN]: web(options) })).toBe(expected);
});

test("another namespace's label injects nothing, and an edit of the label is seen at once", () => {
  const fixture = new Fixture({ 'namespace.yaml': namespace(MESHED, 'other'), [MAIN]: web() });
  expect(fixture.report().workloads[0].estimated).toBe(false);
  fixture.type('namespace.yaml', namespace(MESHED));
  expect(fixture.report().workloads[0]).toMatchObject({ estimated: true, pod: { requests: { cpu: '1100m' } } });
});

test("a pod's own proxy is laid over the injected one", () => {
  const own = web().replace('      \n', '        - { name: istio-proxy, resources: { requests: { cpu: 300m } } }\n');
  expect(containersOf(new Fixture(documents(namespace(MESHED), own))).slice(1)).toMatchObject([
    { name: 'app' },
    { name: 'istio-proxy', requests: { cpu: '300m', memory: '128Mi' }, limits: { cpu: '2' } },
  ]);
});

test("a pod's own proxy has the API server's defaults before the injector sees it", () => {
  const own = web().replace('      \n', '        - { name: istio-proxy, resources: { limits: { cpu: 300m } } }\n');
  const defaults = range('default: { memory: 64Mi }', { name: 'defaults@shop' });
  expect(containersOf(new Fixture(documents(namespace(MESHED), defaults, own))).at(-1)).toMatchObject({
    requests: { cpu: '300m', memory: '64Mi' },
    limits: { cpu: '300m', memory: '64Mi' },
  });
});

test("annotations replace defaults: Istio's all at once, Vault's one by one, and Linkerd's also from the namespace", () => {
  const sidecarOf = (metadata, annotations) => {
    const all = containersOf(
      new Fixture(documents(namespace(metadata), web({ metadata: `annotations: { ${annotations} }` }))),
    );
    const { requests, limits } = all.findLast(({ injectedBy }) => injectedBy);
    return [requests, limits];
  };
  expect(sidecarOf(MESHED, 'sidecar.istio.io/proxyMemoryLimit: 256Mi')).toEqual([
    { memory: '256Mi' },
    { memory: '256Mi' },
  ]);
  expect(sidecarOf('', `${WITH_VAULT}, ${VAULT}-limits-cpu: "", ${VAULT}-requests-mem: 32Mi`)).toEqual([
    { cpu: '250m', memory: '32Mi' },
    { memory: '128Mi' },
  ]);
  const linkerd = 'config.linkerd.io/proxy-';
  expect(
    sidecarOf(
      `annotations: { linkerd.io/inject: enabled, ${linkerd}cpu-request: 50m, ${linkerd}memory-request: 20Mi }`,
      `${linkerd}cpu-request: 70m`,
    ),
  ).toEqual([{ cpu: '70m', memory: '20Mi' }, {}]);
});

const underQuota = (hard, ...workloads) =>
  documents(namespace(MESHED), quota(hard, { name: 'team@shop' }), ...workloads);

test('a refusal is an error only where it holds without the sidecar', () => {
  const marked = (severity, text) => `«${severity} quota-exceeded|${text}»`;
  const withReplicas = (severity, replicas) =>
    check(underQuota(`requests.cpu: ${marked(severity, 2)}`, web({ replicas: marked(severity, replicas) })));
  expect(withReplicas('warning', 2).diagnostics()[1]).toMatchObject({
    message: expect.stringMatching(/^Only 1 of 2 .* 1\.1 CPU \(app's limit of 1 plus 100m for istio-proxy\)/),
    assumptions: ['Assumes that Istio injects istio-proxy, with the defaults of version 1.30.'],
  });
  expect(withReplicas('error', 3).diagnostics()[1].assumptions).toEqual([]);
  const pair = (severity, cpu) =>
    ['a', 'b'].map((name) => web({ name, resources: `requests: { cpu: ${marked(severity, cpu)} }` }));
  check(underQuota(`requests.cpu: ${marked('warning', 2)}`, ...pair('warning', 1)));
  check(underQuota(`requests.cpu: ${marked('error', 2)}`, ...pair('error', '1100m')));
  const own = web({ resources: 'requests: { cpu: «error request-exceeds-limit|2» }, limits: { cpu: 1 }' });
  expect(check(documents(namespace(MESHED), own)).message('request-exceeds-limit')).not.toContain('estimate');
});

test('a sidecar that would be refused hides no certain error', () => {
  const metadata = 'annotations: { sidecar.istio.io/proxyCPU: «warning quota-requires|200m» }';
  check(
    underQuota('limits.memory: «error quota-exceeded|1Gi»', web({ metadata, replicas: '«error quota-exceeded|2»' })),
  );
});

test("a fix writes the annotation, as text, and keeps Istio's other defaults", () => {
  const bounds = range('max: { cpu: 1 }', { name: 'bounds@shop' });
  const fixture = check(documents(namespace(MESHED), bounds, web({ name: '«warning limit-range|web»' })));
  expect(fixture.message('limit-range')).toContain('The default CPU limit of 2 for istio-proxy is above the maximum');
  const fixed = fixture.apply('Set the CPU limit to 1')[MAIN];
  expect(fixed).toContain('sidecar.istio.io/proxyCPULimit: "1"');
  expect(containersOf(check(fixed))[1]).toMatchObject({
    requests: { cpu: '100m', memory: '128Mi' },
    limits: { cpu: '1', memory: '1Gi' },
  });
});

test('a request above the default limit is found, and that limit is raised', () => {
  const metadata = `annotations: { ${WITH_VAULT}, ${VAULT}-requests-mem: «warning request-exceeds-limit|256Mi» }`;
  expect(check(web({ metadata })).apply('Raise')[MAIN]).toContain(`${VAULT}-limits-mem: 256Mi`);
});

test('a sidecar with no defaults is not nagged about, unless an autoscaler needs its request', () => {
  const withDapr = web({ metadata: 'annotations: { dapr.io/enabled: "true" }' });
  expect(new Fixture(withDapr).findings()).toEqual([]);
  const hpa = autoscaler('maxReplicas: 3', '«warning hpa-missing-request|web»');
  expect(check(documents(withDapr, hpa)).apply('Add a CPU request to daprd')[MAIN]).toContain(
    'dapr.io/sidecar-cpu-request: 100m',
  );
});

test('Guaranteed takes in the sidecar', () => {
  const fixture = new Fixture(web({ metadata: `annotations: { ${WITH_VAULT} }` }));
  const at = fixture.positionOf('Deployment');
  const action = fixture.actions(MAIN, { start: at, end: at }).find(({ title }) => title.includes('raising'));
  expect(new Fixture(fixture.after(action)).report().workloads[0].qosClass).toBe('Guaranteed');
});

test('annotations get unit checks, in values files too, and are never errors', () => {
  const annotations = `{ sidecar.istio.io/proxyMemory: «warning invalid-quantity|1GB», sidecar.istio.io/proxyCPU: «warning unquoted-number|1» }`;
  expect(check(web({ metadata: `annotations: ${annotations}` })).apply('Change to "1"')[MAIN]).toContain(
    'proxyCPU: "1"',
  );
  check({
    'Chart.yaml': 'name: web',
    'values.yaml': `podAnnotations:\n  ${VAULT}-limits-mem: «warning suspicious-unit|64m»\n`,
  });
});

test('hovers and hints show the sidecar as injected', () => {
  const fixture = new Fixture(
    documents(namespace(MESHED), web({ metadata: `annotations: { ${WITH_VAULT}, ${VAULT}-requests-mem: 32Mi }` })),
  );
  expect(fixture.hover('Deployment')).toMatch(
    /^Burstable \(estimated\): [^]*istio-proxy \(injected\) +100m +2 +128Mi +1Gi/,
  );
  expect(fixture.hover('-inject:')).toContain('vault-agent (injected)');
  expect(fixture.hover('32Mi')).toContain(
    'This sets the memory request of vault-agent, which Vault injects. The default is 64Mi.',
  );
  expect(fixture.hover('istio-injection')).toContain('whether Istio injects istio-proxy');
  expect(fixture.hints()).toEqual(['6: Burstable · ≈1.35 CPU, 1.16Gi', '14: + istio-proxy and vault-agent injected']);
});

test('the config changes defaults, turns an injector off, and declares another', () => {
  const files = (config) => ({
    [CONFIG]: config,
    [MAIN]: documents(namespace(MESHED), web({ metadata: 'labels: { logs: "on" }' })),
  });
  const smaller = check(files('injectors: [{ name: istio, resources: { requests: { cpu: 10m } } }]'));
  expect(containersOf(smaller)[1]).toEqual({
    name: 'istio-proxy',
    injectedBy: 'Istio',
    requests: { cpu: '10m' },
    limits: {},
  });
  expect(added(files('injectors: [{ name: Istio, enabled: false }]'))).toBe('');
  const logs = 'injectors: [{ name: Logs, when: [{ podLabels: { logs: on } }], containers: [{ name: shipper }] }]';
  expect(added(files(logs))).toBe(`${ISTIO} shipper`);
  check(files('injectors: [{ name: «error invalid-config|isto», enabled: false }]'));
});

test('every known injector is an entry that the config accepts', () => {
  const renamed = INJECTORS.flatMap((row) => [
    { name: row.name, enabled: false },
    { ...row, name: `${row.name} too` },
  ]);
  const text = documents(namespace(MESHED), web({ metadata: `annotations: { ${WITH_VAULT} }` }));
  const fixture = check({
    [CONFIG]: stringify({ injectors: renamed }, { aliasDuplicateObjects: false }),
    [MAIN]: text,
  });
  expect(containersOf(fixture).map(({ injectedBy }) => injectedBy)).toContain('Istio too');
  expect(fixture.report().workloads[0].pod).toEqual(new Fixture(text).report().workloads[0].pod);
});
