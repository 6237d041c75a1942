import { expect, test } from 'vitest';
import { check, Fixture, MAIN } from '../../../test/support/fixture';
import { deployment, documents, node, object, pod, quota, range } from '../../../test/support/manifests';

const cpu = (text, name = 'web') => pod(`limits: { cpu: ${text} }`, { name });
const AT_MOST_ONE = range('max: { cpu: 1 }', { name: 'bounds@shop' });

test.each([
  ['team', 'team'],
  ['dev', 'prod'],
])('dev and prod neither add up nor govern each other, with quotas named %s and %s', (dev, prod) => {
  const fixture = check({
    'envs/dev/quota.yaml': quota('cpu: 2', { name: `${dev}@shop` }),
    'envs/dev/apps.yaml': documents(cpu(1, 'web@shop'), cpu(1, 'debug@shop')),
    'envs/prod/quota.yaml': quota('cpu: 8', { name: `${prod}@shop` }),
    'envs/prod/apps.yaml': documents(cpu(6, 'web@shop'), cpu(2, 'api@shop')),
  });
  expect(fixture.report().quotas).toMatchObject([
    { target: 'envs/dev', used: { cpu: '2' } },
    { target: 'envs/prod', used: { cpu: '8' } },
  ]);
});

test('objects with no namespace meet only those in their folder', () => {
  check({
    'a/range.yaml': range('max: { cpu: 1 }'),
    'a/web.yaml': cpu('«error limit-range|2»'),
    'a/b/web.yaml': cpu(2),
    'a/named.yaml': documents(cpu(2, 'web@shop'), cpu(2, 'web@bank')),
  });
});

test("objects that name no namespace join their folder's only one, as a guess", () => {
  const fixture = check({ 'shop/range.yaml': AT_MOST_ONE, 'shop/web.yaml': cpu('«warning limit-range|2»') });
  expect(fixture.assumptions('limit-range', 'shop/web.yaml').join()).toContain(
    'Assumes that Pod web is in namespace shop, like the neighbouring objects. Set metadata.namespace to confirm this.',
  );
  check({ 'shop/range.yaml': range('max: { cpu: 1 }'), 'shop/web.yaml': cpu('«warning limit-range|2»', 'web@shop') });
  check({
    'range.yaml': AT_MOST_ONE,
    'shop/namespace.yaml': object('v1', 'Namespace', 'shop', ''),
    'shop/monitor.yaml': object('monitoring.coreos.com/v1', 'ServiceMonitor', 'web@monitoring', ''),
    'shop/web.yaml': cpu('«warning limit-range|2»'),
  });
});

test('what a kustomization builds joins its only namespace too, but a ConfigMap alone tells nothing', () => {
  const files = { 'range.yaml': AT_MOST_ONE, [MAIN]: cpu('«warning limit-range|2»') };
  check({ 'kustomization.yaml': 'resources: [range.yaml, app.yaml]', ...files }, { rendered: true });
  check({ 'policy/range.yaml': AT_MOST_ONE, [MAIN]: documents(object('v1', 'ConfigMap', 'board@shop', ''), cpu(2)) });
});

test('a guessed namespace brings its defaults, and goes when a second one is named', () => {
  const fixture = new Fixture({ 'range.yaml': AT_MOST_ONE, [MAIN]: pod('limits: { memory: 1Gi }') });
  expect(fixture.findings()).toEqual([]);
  fixture.type('other.yaml', object('v1', 'Service', 'web@bank', ''));
  expect(fixture.findings()).toEqual(['app.yaml:4 warning missing-request app']);
});

test('a guess neither makes an error nor weakens one', () => {
  const service = object('v1', 'Service', 'web@shop', '');
  check(documents(service, range('max: { cpu: 1 }'), cpu('«error limit-range|2»')));
  const asking = (name) => cpu('«warning quota-exceeded|2»', name);
  check(documents(quota('cpu: «warning quota-exceeded|3»', { name: 'team@shop' }), asking('web@shop'), asking('api')));
  check({ '.kube-headroom.yaml': 'paths: [{ match: ., namespace: bank }]', 'range.yaml': AT_MOST_ONE, [MAIN]: cpu(2) });
});

test('policy above gives an error, and policy elsewhere a warning that says it is a guess', () => {
  check({ 'range.yaml': AT_MOST_ONE, 'apps/web.yaml': cpu('«error limit-range|2»', 'web@shop') });
  const fixture = check({
    'policy/range.yaml': AT_MOST_ONE,
    'apps/web.yaml': cpu('«warning limit-range|2»', 'web@shop'),
  });
  expect(fixture.assumptions('limit-range', 'apps/web.yaml').join()).toContain(
    'the LimitRange or quota in policy/range.yaml applies here',
  );
  expect(fixture.hover('Pod', 'apps/web.yaml', 'details')).toContain(
    'Checked against LimitRange bounds in policy/range.yaml (assumed to apply)',
  );
});

test('the config settles a guess, gives a namespace, and keeps targets apart', () => {
  check({
    '.kube-headroom.yaml': 'targets: [{ name: prod, paths: [policy, apps/prod], namespace: shop }]',
    'policy/range.yaml': range('max: { cpu: 1 }'),
    'apps/prod/web.yaml': cpu('«error limit-range|2»'),
    'apps/dev/web.yaml': cpu(2, 'web@shop'),
  });
  check({
    '.kube-headroom.yaml': 'paths: [{ match: apps, namespace: shop }]',
    'range.yaml': AT_MOST_ONE,
    'apps/web.yaml': cpu('«error limit-range|2»'),
  });
});

test('an error must hold under each rival definition', () => {
  const rivals = (severity) => ({
    'a.yaml': quota(`cpu: ${severity ? `«${severity} quota-exceeded|1»` : 1}`),
    'b.yaml': quota(`cpu: ${severity ? `«${severity} quota-exceeded|2»` : 2}`),
  });
  check({ ...rivals(), [MAIN]: cpu(2) });
  check({ ...rivals('error'), [MAIN]: cpu('«error quota-exceeded|3»') });
});

test('an object defined twice in one file counts once', () => {
  const web = deployment(4, 'limits: { cpu: 1 }');
  expect(check(documents(quota('cpu: 4'), node('cpu: 4'), web, web)).report().quotas[0].used).toEqual({ cpu: '4' });
});

test.each([
  ['is hidden by a nearer quota', range('max: { cpu: 1 }', { name: 'bounds@shop' })],
  ['has an unknown namespace', range('max: { cpu: 1 }', { name: 'bounds@"${NS}"' })],
])('a LimitRange that %s leaves a missing value unsure', (_, text) => {
  const bare = pod('', { name: 'web@shop', app: '«warning quota-requires|app»' });
  check({ 'range.yaml': text, 'app/web.yaml': documents(quota('cpu: 4', { name: 'team@shop' }), bare) });
});

test('what Kubernetes does not charge is not charged', () => {
  const finished = `${cpu(3, 'done')}status: { phase: Succeeded }\n`;
  const role = object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'reader', '');
  check(documents(quota('cpu: 4, count/clusterroles.rbac.authorization.k8s.io: 0'), cpu(3), finished, role));
});

test('a class that is not in view is unknown, and one in view is counted', () => {
  const sandboxed = pod('requests: { cpu: 1 }', { spec: 'runtimeClassName: kata' });
  const kata = object('node.k8s.io/v1', 'RuntimeClass', 'kata', 'overhead: { podFixed: { cpu: 250m } }');
  expect(check(sandboxed).report().workloads[0].pod.requests.cpu).toBe(null);
  expect(check({ [MAIN]: sandboxed, 'cluster/kata.yaml': kata }).report().workloads[0].pod.requests.cpu).toBe('1250m');
});

test('a listed object is judged before overlays, and less surely in a base', () => {
  const listed = (severity) => ({
    'base/kustomization.yaml': 'resources: [web.yaml]',
    'base/web.yaml': cpu(`«${severity} invalid-quantity|1x»`),
  });
  check(listed('error'));
  const fixture = check({ ...listed('warning'), 'prod/kustomization.yaml': 'resources: [../base]' });
  expect(fixture.message('invalid-quantity', 'base/web.yaml')).toMatch(/\(before overlays\)$/);
});

test('Flux gives a folder its namespace', () => {
  const flux = object(
    'kustomize.toolkit.fluxcd.io/v1',
    'Kustomization',
    'apps',
    'spec: { path: ./apps, targetNamespace: shop }',
  );
  check({ 'clusters/apps.yaml': flux, 'range.yaml': AT_MOST_ONE, 'apps/web.yaml': cpu('«error limit-range|2»') });
});

test('a file outside every folder sees only itself', () => {
  const fixture = new Fixture({
    'range.yaml': AT_MOST_ONE,
    [MAIN]: cpu(2, 'web@shop'),
    'both.yaml': documents(AT_MOST_ONE, cpu(2, 'api@shop')),
  });
  fixture.engine.apply({ roots: [] });
  expect(fixture.findings().filter((line) => line.includes('limit-range'))).toEqual([
    'both.yaml:9 error limit-range 2',
  ]);
});

const snapshot = (context, header, ...objects) => ({
  [`.kube-headroom/${context}.yaml`]: `# kube-headroom-snapshot: 1\n# context: ${context}\n# date: 2030-01-02T03:04:05Z\n${header}---\n${documents(...objects)}`,
});
const MAPPED = {
  '.kube-headroom.yaml': 'paths: [{ match: prod, context: prod, namespace: shop }]',
};

test('snapshots never mix, apply only where mapped, and are named in findings', () => {
  const fixture = check({
    '.kube-headroom.yaml':
      'paths: [{ match: prod, context: prod, namespace: shop }, { match: dev, context: dev, namespace: shop }]',
    ...snapshot('prod', '', AT_MOST_ONE),
    ...snapshot('dev', '', node('cpu: 8')),
    'prod/web.yaml': cpu('«error limit-range|2»'),
    'dev/web.yaml': cpu(2),
    'other/web.yaml': cpu(20, 'web@shop'),
  });
  expect(fixture.message('limit-range', 'prod/web.yaml')).toContain(
    'LimitRange bounds (context prod, imported 2030-01-02)',
  );
});

test('the workspace overrides a snapshot', () => {
  check({
    ...MAPPED,
    ...snapshot('prod', '', AT_MOST_ONE),
    'prod/web.yaml': cpu(2),
    'prod/range.yaml': range('max: { cpu: 4 }'),
  });
});

test('a kind that could not be listed is unknown, not empty', () => {
  const files = (header, severity) => ({
    ...MAPPED,
    ...snapshot('prod', header, quota('cpu: 9', { name: 'team@shop' })),
    'prod/web.yaml': pod('', { app: `«${severity} quota-requires|app»` }),
  });
  check(files('', 'error'));
  check(files('# unknown: LimitRange\n', 'warning'));
});

test('other tenants count, with a caveat, and a snapshot is never edited', () => {
  const used = `${quota('cpu: 10', { name: 'team@shop' })}status: { used: { cpu: 9 } }\n`;
  const fixture = check({
    ...MAPPED,
    ...snapshot('prod', '', used),
    'prod/web.yaml': cpu(2, '«warning cluster-headroom|web»'),
  });
  expect(fixture.message('cluster-headroom', 'prod/web.yaml')).toContain(
    'had only 1 left of cpu: 10. If the workload was already',
  );
  fixture.save('prod/web.yaml', deployment(20, 'limits: { cpu: 1 }'));
  expect(fixture.fixTitles('prod/web.yaml')).toEqual(['Set replicas to 10', "Lower app's CPU request to 500m"]);
});
