import { expect, test } from 'vitest';
import { fluxKustomization, helmRelease } from '../../../test/support/deployers';
import { Fixture, ROOT } from '../../../test/support/fixture';
import { deployment, object, quota } from '../../../test/support/manifests';
import { chartIn, createCheckout, REPOSITORY } from '../../../test/support/plans';
import { finish } from '../base/task';
import { buildEditorReport } from '../features/report/report';

const SIZE = 'requests: { cpu: 1, memory: 1Gi }, limits: { memory: 1Gi }';
const web = (replicas = 2, name = 'web@shop') => deployment(replicas, SIZE, { name });
const overlay = (folder, text = web()) => ({
  [`${folder}/kustomization.yaml`]: 'resources: [all.yaml]',
  [`${folder}/all.yaml`]: text,
});
const CHART = { ...chartIn('web', web('{{ .Values.replicas }}')), 'web/values.yaml': 'replicas: 1' };
const FLUX = { 'clusters/prod/sync.yaml': fluxKustomization('./apps'), ...overlay('apps') };
const application = (path) =>
  object(
    'argoproj.io/v1alpha1',
    'Application',
    'web@argocd',
    `spec: { destination: { name: prod }, source: { repoURL: '${REPOSITORY}', path: ${path} } }`,
  );

const modelOf = (fixture) => finish(fixture.analysis.getWorkspaceReport());
/** Returns the number of pods of each environment, and the reason for everything else. */
const describeTargets = (fixture) =>
  Object.fromEntries(
    modelOf(fixture).environments.map(({ target, pods }) => [target.label, target.notDeployed ?? pods.count]),
  );
const overviewOf = (fixture) => finish(buildEditorReport(fixture.analysis)).overview;
const targetsOf = (files) => describeTargets(createCheckout(files).render());

test.each(['examples', 'config/samples', 'pkg/testdata', 'test/e2e', 'tests', 'docs', 'hack/test-fixtures'])(
  'plain files and overlays in %s are examples',
  (folder) => {
    expect(targetsOf({ 'k8s/web.yaml': web(), [`${folder}/a/web.yaml`]: web(), ...overlay(`${folder}/b`) })).toEqual({
      k8s: 2,
      [`${folder}/a`]: 'example',
      [`${folder}/b`]: 'example',
    });
  },
);

test.each([
  ['overlays/test', 'overlays/blue'],
  ['k8s/test', 'k8s/prod'],
  ['services/docs', 'services/web'],
])('%s is an environment beside %s', (folder, sibling) => {
  expect(targetsOf({ ...overlay(folder), ...overlay(sibling) })).toEqual({ [folder]: 2, [sibling]: 2 });
});

test('a folder called test becomes a stage when another stage is created beside it', () => {
  const fixture = new Fixture({ 'k8s/test/web.yaml': web(), 'web.yaml': web() });
  expect(describeTargets(fixture)['k8s/test']).toBe('example');
  fixture.save('k8s/prod/web.yaml', web());
  expect(describeTargets(fixture)['k8s/test']).toBe(2);
});

test("a chart's defaults are an environment only until it has real values", () => {
  expect(targetsOf(CHART)).toEqual({ web: 1 });
  expect(targetsOf({ ...CHART, 'web/values-prod.yaml': 'replicas: 5' })).toEqual({ prod: 5, web: 'defaults' });
});

test('a base that nothing includes is an environment only if it is alone', () => {
  expect(targetsOf(overlay('k8s/base'))).toEqual({ 'k8s/base': 2 });
  expect(targetsOf({ ...overlay('k8s/base'), ...overlay('k8s/prod') })).toEqual({ 'k8s/base': 'base', 'k8s/prod': 2 });
});

test('what deployers do not reach is no environment, and the overview names it and claims no completeness', () => {
  const fixture = createCheckout({
    ...FLUX,
    ...overlay('old'),
    'manual/db.yaml': web(1, 'db@shop'),
    ...CHART,
  }).render();
  expect(describeTargets(fixture)).toEqual({ prod: 2, old: 'unreached', manual: 'unreached', web: 'unreached' });
  const overview = overviewOf(fixture);
  expect(overview.environments.map(({ name }) => name)).toEqual(['prod']);
  expect(overview.notDeployed).toContain('not known to be deployed, and not included in totals: manual, old and web.');
  expect(overview.verdict.summary).toMatch(/^At least 2 pods/);
  expect(fixture.hints('manual/db.yaml')[0]).toContain('maybe not deployed: ');
  const offered = fixture.analysis.listEnvironments(ROOT).filter(({ isOffered }) => isOffered);
  expect(offered.map(({ name }) => name)).toEqual(['prod']);
});

test('a deployer of only remote charts, or one target in the config, says nothing about the rest', () => {
  expect(targetsOf({ 'flux/cache.yaml': helmRelease('chart: cache'), ...overlay('prod') })).toMatchObject({ prod: 2 });
  const config = 'targets: [{ name: live, paths: [prod] }]';
  expect(targetsOf({ '.kube-headroom.yaml': config, ...overlay('prod'), ...overlay('dev') })).toEqual({
    live: 2,
    dev: 2,
  });
});

test('a deployer that its parent no longer lists makes no environment, and nor does what it deploys', () => {
  const files = { ...FLUX, 'apps/mail/ks.yaml': fluxKustomization('./mail', { name: 'mail' }), ...overlay('mail') };
  expect(targetsOf(files)).toEqual({ prod: 2, 'apps/mail': 'unreached' });
  expect(targetsOf({ ...FLUX, 'releases/cache.yaml': helmRelease('chart: cache') })).toEqual({
    prod: 2,
    releases: 'unreached',
  });
});

test('a deployer in the examples neither joins a real cluster nor takes over what it refers to', () => {
  const real = { 'argocd/web.yaml': application('apps'), ...overlay('apps') };
  expect(targetsOf({ ...real, 'examples/web.yaml': application('apps') })).toEqual({
    prod: 2,
    'examples/prod': 'example',
  });
  expect(targetsOf({ ...CHART, 'examples/web.yaml': application('web') })).toEqual({
    web: 1,
    'examples/prod': 'example',
  });
  expect(targetsOf({ 'k8s/web.yaml': web(), 'examples/web.yaml': application('k8s') })).toEqual({ k8s: 2 });
});

test('an example that a real deployer deploys is deployed', () => {
  expect(targetsOf({ 'argocd/web.yaml': application('examples/web'), ...overlay('examples/web') })).toEqual({
    prod: 2,
  });
});

test("an example uses none of a real quota, and an example's quota governs nothing real", () => {
  const files = { 'k8s/web.yaml': web(), 'examples/big.yaml': web(3, 'big@shop') };
  const withRealQuota = new Fixture({ ...files, 'k8s/quota.yaml': quota('requests.cpu: 4', { name: 'team@shop' }) });
  const real = modelOf(withRealQuota).quotas.find(({ target }) => !target.notDeployed);
  expect(real.lines[0].steady.total.nanos).toBe(2_000_000_000n);
  expect(withRealQuota.hints('k8s/quota.yaml').join()).toContain('2 of 4 used');
  const withExampleQuota = new Fixture({ ...files, 'examples/quota.yaml': quota('pods: 1', { name: 'team@shop' }) });
  expect(withExampleQuota.diagnostics('k8s/web.yaml')).toEqual([]);
  expect(withExampleQuota.message('quota-exceeded', 'examples/big.yaml')).toContain('Only 1 of 3');
});

test.each([
  ['targets: [{ name: demo, paths: [examples/a] }]', { prod: 2, demo: 2, old: 'unreached' }],
  ['environments: [{ name: examples/a }, { name: old }]', { prod: 2, 'examples/a': 2, old: 2 }],
  ['environments: [{ name: ., context: east }]', { prod: 2, 'examples/a': 'example', old: 'unreached' }],
  ['paths: [{ match: old/**, context: east }]', { prod: 2, 'examples/a': 'example', old: 2 }],
  [
    'environments: [{ name: prod, deployed: false }]',
    { prod: 'configured', 'examples/a': 'example', old: 'unreached' },
  ],
])('the config has the last word: %s', (config, expected) => {
  const files = { ...FLUX, 'examples/a/web.yaml': web(), ...overlay('old'), '.kube-headroom.yaml': config };
  expect(targetsOf(files)).toEqual(expected);
});

test("a hint on a chart's default describes the environments that it reaches, or says that there are none", () => {
  const hintWith = (values) =>
    createCheckout({ ...CHART, 'web/values-prod.yaml': values })
      .render()
      .hints('web/values.yaml')[0];
  expect(hintWith('image: web')).toContain('prod: 1 pod');
  expect(hintWith('replicas: 5')).not.toContain('environments');
});

test('a workspace of only examples lists and offers them', () => {
  const fixture = new Fixture({ 'examples/a/web.yaml': web(), 'examples/b/web.yaml': web() });
  expect(overviewOf(fixture).environments.map(({ name, notDeployed }) => `${name}: ${notDeployed}`)).toEqual([
    'examples/a: example or test fixture',
    'examples/b: example or test fixture',
  ]);
  const offered = fixture.analysis.listEnvironments(ROOT).filter(({ isOffered }) => isOffered);
  expect(offered.map(({ name }) => name)).toContain('examples/a');
});
