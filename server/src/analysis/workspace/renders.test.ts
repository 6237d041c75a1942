import { expect, test } from 'vitest';
import { check, Fixture, ROOT } from '../../../../test/support/fixture';
import { deployment, documents, object, range } from '../../../../test/support/manifests';
import { finish } from '../../base/task';

const web = (cpu, name = 'web') => deployment(1, `limits: { cpu: ${cpu}, memory: 1Gi }`, { name });
const BOUNDS = range('max: { cpu: 2 }');
const overlays = (base, patch) => ({
  'base/kustomization.yaml': 'resources: [web.yaml, range.yaml]',
  'base/web.yaml': web(base),
  'base/range.yaml': BOUNDS,
  'dev/kustomization.yaml': 'resources: [../base]',
  'prod/kustomization.yaml': 'namePrefix: prod-\nresources: [../base]\npatches: [{ path: cpu.yaml }]',
  'prod/cpu.yaml': deployment(1, `limits: { cpu: ${patch} }`),
});
const RENDERED = { rendered: true };

test('a finding goes to the patch that set the value, and is fixed there', () => {
  const fixture = check(overlays(1, '«error limit-range|4»'), RENDERED);
  expect(fixture.message('limit-range', 'prod/cpu.yaml')).toMatch(/\(in prod\)$/);
  expect(fixture.apply('Set the CPU limit to 2', 'prod/cpu.yaml')['prod/cpu.yaml']).toBe(
    deployment(1, 'limits: { cpu: 2 }'),
  );
  expect(fixture.hover('1, memory', 'base/web.yaml')).toContain('Overridden: 4 in prod.');
});

test('equal findings are merged, and name their targets', () => {
  const files = { ...overlays('«error limit-range|3»', 0), 'prod/cpu.yaml': deployment(1, '') };
  files['prod/kustomization.yaml'] = files['prod/kustomization.yaml'].replace('namePrefix: prod-', '');
  expect(check(files, RENDERED).message('limit-range', 'base/web.yaml')).toMatch(/\(in dev and prod\)$/);
});

test('without exactly one match, it goes to the workload and has no fix', () => {
  const fixture = new Fixture(overlays(1, 1)).render({ prod: { output: documents(BOUNDS, web(7, 'prod-web')) } });
  expect(fixture.findings()).toEqual(['base/web.yaml:3 error limit-range web']);
  expect(fixture.fixTitles('base/web.yaml')).toEqual([]);
});

test('a finding follows its line while typing, and stays until the buffer is rendered', () => {
  const fixture = check(overlays(1, '«error limit-range|4»'), RENDERED);
  const patch = fixture.files['prod/cpu.yaml'];
  fixture.type('prod/cpu.yaml', `# a comment\n\n${patch}`);
  expect(fixture.findings()).toEqual(['prod/cpu.yaml:6 error limit-range 4']);
  fixture.type('prod/cpu.yaml', patch.replace('4', '1'));
  expect(fixture.findings()).toEqual(['prod/cpu.yaml:4 error limit-range 1']);
  expect(fixture.fixTitles('prod/cpu.yaml')).toEqual([]);
  expect(fixture.render().findings()).toEqual([]);
  fixture.type('prod/cpu.yaml', patch);
  expect(fixture.render().findings()).toEqual(['prod/cpu.yaml:4 error limit-range 4']);
});

test('sources are not counted again beside their renders', () => {
  expect(check(overlays(1, 2), RENDERED).report().workloads).toMatchObject([
    { target: 'dev', name: 'web', file: 'base/web.yaml' },
    { target: 'prod', name: 'prod-web', file: 'base/web.yaml' },
  ]);
});

test('a missing program gives one notice for all targets', () => {
  const fixture = new Fixture(overlays(1, 2));
  const missing = { failure: { cause: 'missing', message: 'it was not found' } };
  fixture.render({ dev: missing, prod: missing });
  expect(fixture.findings()).toEqual(['dev/kustomization.yaml:1 information not-rendered resources: [../base]']);
});

test('a half-typed patch is not rendered, so the last result stays', () => {
  const fixture = check(overlays(1, '«error limit-range|4»'), RENDERED);
  fixture.type('prod/cpu.yaml', `${fixture.files['prod/cpu.yaml']}status: [`);
  expect(fixture.dueResults()).toEqual([]);
  expect(fixture.message('limit-range', 'prod/cpu.yaml')).toMatch(/\(in prod\)$/);
});

test('an unsaved kustomization is rendered as it is typed, and a save of it starts no run', () => {
  const fixture = new Fixture({ 'kustomization.yaml': 'resources: []', 'app.yaml': web(1) }).render();
  fixture.type('kustomization.yaml', 'namePrefix: eu-\nresources: [app.yaml]');
  expect(fixture.render().report().workloads).toMatchObject([{ name: 'eu-web' }]);
  fixture.save('kustomization.yaml', fixture.files['kustomization.yaml']);
  expect(fixture.dueResults()).toEqual([]);
});

test.each([
  ['a second kustomization in its folder', 'resources: []', 'prod/kustomization.yml', 1],
  ['a kustomization that cannot be read', '', 'base/kustomization.yaml', 1],
  ['no other file', 'resources: []', 'lib/common/quota.yaml', 0],
])('a run is due after a change to %s', (_, base, changed, due) => {
  const fixture = new Fixture({ 'prod/kustomization.yaml': 'resources: [../base]', 'base/kustomization.yaml': base });
  fixture.render().save(changed, '- x\n');
  expect(fixture.dueResults()).toHaveLength(due);
});

test('of many builds of releases, that of an open file comes first, and none is skipped', () => {
  const names = ['a', 'b', 'c'];
  const source = 'sourceRef: { kind: GitRepository, name: flux-system }';
  const fixture = new Fixture({
    'clusters/prod/apps.yaml': documents(
      ...names.map((name) =>
        object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, `spec: { path: ./apps/${name} }`),
      ),
    ),
    ...Object.fromEntries(
      names.flatMap((name) => [
        [`apps/${name}/kustomization.yaml`, 'resources: [release.yaml]'],
        [
          `apps/${name}/release.yaml`,
          object(
            'helm.toolkit.fluxcd.io/v2',
            'HelmRelease',
            name,
            `spec: { chart: { spec: { chart: ./charts/web-${name}, ${source} } } }`,
          ),
        ],
        [`charts/web-${name}/Chart.yaml`, `name: web-${name}`],
        [`charts/web-${name}/values.yaml`, 'replicas: 1'],
      ]),
    ),
  });
  const firstRunsFor = (name) => {
    const paths = [`${ROOT}/${name}`];
    return finish(fixture.analysis.listDueJobs({ traced: paths, open: paths })).map(({ folder }) => folder);
  };
  expect(firstRunsFor('apps/b/release.yaml')).toEqual([`${ROOT}/apps/b`]);
  expect(firstRunsFor('charts/web-b/values.yaml')).toEqual(names.map((name) => `${ROOT}/apps/${name}`));
});
