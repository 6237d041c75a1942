import { expect, test } from 'vitest';
import { check, Fixture } from '../../../../test/support/fixture';
import { deployment, object, pod } from '../../../../test/support/manifests';
import { finish } from '../../base/task';

const CONFIG = '.kube-headroom.yaml';
const podLevel = (mark = 'resources') => pod('', { spec: `${mark}: { limits: { cpu: 1, memory: 1Gi } }` });
const DROPPED = '«warning unsupported-field|resources»';
const snapshot = (version) => `# kube-headroom-snapshot: 1\n# context: prod\n# kubernetes: ${version}\n`;

test.each(['"1.33"', '1.33', 'v1.32.3', 'v1.33.4-eks-1a2b'])('%s drops pod-level resources', (version) => {
  const fixture = check({ [CONFIG]: `kubernetesVersion: ${version}`, 'app.yaml': podLevel(DROPPED) });
  expect(fixture.report().workloads[0].qosClass).toBe('BestEffort');
  expect(fixture.message('unsupported-field')).toMatch(/^Kubernetes 1\.3[23] silently drops pod-level resources/);
});

test.each(['', 'kubernetesVersion: "1.34"', 'kubernetesVersion: "1.99"'])('%j keeps them', (config) => {
  expect(check({ [CONFIG]: config, 'app.yaml': podLevel() }).report().workloads[0].qosClass).toBe('Guaranteed');
});

test('1.30 without quotes is not 1.3, and does not know the field', () => {
  const fixture = check({ [CONFIG]: 'kubernetesVersion: 1.30', 'app.yaml': podLevel(DROPPED) });
  expect(fixture.message('unsupported-field')).toContain('Kubernetes 1.30 does not support');
});

test('a dropped block is not validated, but must still be decoded', () => {
  const older = (spec) => ({ [CONFIG]: 'kubernetesVersion: "1.33"', 'app.yaml': deployment(1, '', { podSpec: spec }) });
  check(older(`${DROPPED}: { requests: { cpu: 2, memory: -1Gi }, limits: { cpu: 1 } }`));
  check(older(`${DROPPED}: { limits: { memory: «error invalid-quantity|1GB» } }`));
  check(deployment(1, '', { podSpec: 'resources: { requests: { memory: «error negative-quantity|-1Gi» } }' }));
});

test('before 1.29 a sidecar is an init container', () => {
  const sidecar = 'name: proxy, «warning unsupported-field|restartPolicy»: Always, resources: { requests: { cpu: 1 } }';
  const text = pod('requests: { cpu: 2 }', { spec: `initContainers: [{ ${sidecar} }]` });
  const fixture = check({ [CONFIG]: 'kubernetesVersion: "1.28"', 'app.yaml': text });
  expect(fixture.report().workloads[0].pod.requests.cpu).toBe('2');
});

test('a path or an environment comes before the top of the config, and that before a snapshot', () => {
  const config = (top) => `${top}
paths: [{ match: new, kubernetesVersion: "1.34" }, { match: ., context: prod }]
targets:
  - { name: a, environment: edge, paths: [a], kubernetesVersion: "1.32" }
  - { name: b, environment: edge, paths: [b] }`;
  const files = Object.fromEntries(['a', 'b', 'new', 'other'].map((name) => [`${name}/app.yaml`, podLevel()]));
  const versions = (top) => {
    const fixture = new Fixture({ ...files, [CONFIG]: config(top), '.kube-headroom/prod.yaml': snapshot('v1.33.4') });
    return Object.keys(files).map((name) => /1\.\d+/.exec(fixture.message('unsupported-field', name) ?? '')?.[0]);
  };
  expect(versions('')).toEqual(['1.32', '1.32', undefined, '1.33']);
  expect(versions('kubernetesVersion: "1.31"')).toEqual(['1.32', '1.32', undefined, '1.31']);
});

test('a change of version is seen at once', () => {
  const fixture = new Fixture({ [CONFIG]: '', 'app.yaml': podLevel() });
  expect(fixture.findings()).toEqual([]);
  fixture.type(CONFIG, 'kubernetesVersion: "1.33"');
  expect(fixture.message('unsupported-field')).toBeDefined();
});

test('text that is no version is a mistake in the config', () => {
  check({ [CONFIG]: 'kubernetesVersion: «error invalid-config|latest»' });
});

test('Helm is told the version and its APIs, and runs again when that changes', () => {
  const fixture = new Fixture({
    [CONFIG]: 'paths: [{ match: ., context: prod }]',
    'web/Chart.yaml': 'name: web',
    'web/templates/map.yaml': object('v1', 'ConfigMap', 'web', ''),
  });
  const flags = () => {
    const [job] = finish(fixture.analysis.listDueJobs({ traced: [], open: [] }));
    fixture.render();
    return job.steps[0].commands[0].args.join(' ');
  };
  expect(flags()).toMatch(/--kube-version=1\.34\.0 .*resource\.k8s\.io\/v1/);
  fixture.save('.kube-headroom/prod.yaml', snapshot('v1.33.4-gke.100'));
  expect(flags()).toMatch(/--kube-version=1\.33\.4 (?!.*resource\.k8s\.io)/);
  fixture.save(CONFIG, 'kubernetesVersion: "1.36"');
  expect(flags()).toContain('--kube-version=1.36.0');
});
