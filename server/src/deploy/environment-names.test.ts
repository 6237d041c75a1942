import { expect, test } from 'vitest';
import { fluxKustomization } from '../../../test/support/deployers';
import { deployment, object } from '../../../test/support/manifests';
import { createCheckout, describePlan, REPOSITORY } from '../../../test/support/plans';
import { ROOT } from '../../../test/support/fixture';

const WORKLOADS = { 'web/web.yaml': deployment(1, ''), 'api/api.yaml': deployment(1, '', { name: 'api' }) };
const flux = (name, more = '') => fluxKustomization(`./${name}`, { name, more });
const argo = (name, destination = 'name: in-cluster') =>
  object(
    'argoproj.io/v1alpha1',
    'Application',
    `${name}@argocd`,
    `spec: { destination: { ${destination} }, source: { repoURL: '${REPOSITORY}', path: ${name} } }`,
  );
const listNames = (fixture) =>
  describePlan(fixture.render()).files.map(({ file, environment }) => `${file} ${environment}`);
const namesOf = (files) =>
  [...new Set(listNames(createCheckout({ ...WORKLOADS, ...files })).map((line) => line.split(' ')[1]))].sort();

test.each([
  ['clusters/prod', 'prod'],
  ['clusters/prod/flux-system', 'prod'],
  ['envs/prod/cluster', 'prod'],
  ['clusters/infra', 'infra'],
  ['kubernetes/main/flux/config', 'main'],
  ['homelab/flux-system', 'homelab'],
  ['kubernetes/flux/cluster', 'team/deploy'],
  ['clusters/default', 'team/deploy'],
  ['apps/web', 'team/deploy'],
])('a Flux Kustomization in %s deploys to %s', (folder, name) => {
  expect(namesOf({ [`${folder}/sync.yaml`]: flux('web') })).toEqual([name]);
});

test.each([
  [['git@example.com:ada/home-ops.git'], 'home-ops'],
  [['https://example.com/ada/infrastructure'], 'ada/infrastructure'],
])('the only cluster of the repository %s is %s', (urls, name) => {
  const fixture = createCheckout({ ...WORKLOADS, 'cluster/sync.yaml': flux('web') });
  fixture.engine.apply({ repositories: [{ root: ROOT, urls }] });
  expect(listNames(fixture)).toEqual([`web/web.yaml ${name}`]);
});

test.each([
  ['apps/web', 'apps/api', ['team/deploy']],
  ['apps/web/prod', 'apps/api/prod', ['prod']],
  ['apps/dev-portal', 'bootstrap', ['team/deploy']],
  ['argocd/prod', 'argocd/staging', ['prod', 'staging']],
  ['clusters/alpha/apps', 'clusters/beta/apps', ['alpha', 'beta']],
  ['sets/development', 'sets/development-operator', ['development', 'development-operator']],
  ['eu/prod', 'us/prod', ['eu/prod', 'us/prod']],
])('different in-cluster Applications in %s and %s go to %j', (left, right, names) => {
  expect(namesOf({ [`${left}/app.yaml`]: argo('web'), [`${right}/app.yaml`]: argo('api') })).toEqual(names);
});

test.each([
  ['argocd/alpha', 'argocd/beta', ['alpha', 'beta']],
  ['clusters/prod/management', 'clusters/prod/worker', ['management', 'worker']],
  ['apps/web/dev', 'apps/web/prod', ['dev', 'prod']],
])('the same Application in %s and %s cannot go to one cluster', (left, right, names) => {
  expect(namesOf({ [`${left}/app.yaml`]: argo('web'), [`${right}/app.yaml`]: argo('web') })).toEqual(names);
});

test('two folders of one cluster apply a file once', () => {
  const files = { ...WORKLOADS, 'argocd/web.yaml': argo('web'), 'bootstrap/web.yaml': argo('web') };
  expect(listNames(createCheckout(files))).toEqual(['web/web.yaml team/deploy']);
});

test("Argo CD's own cluster is not the one that its folder is named after, if Applications name that one", () => {
  const files = { 'argocd/prod/web.yaml': argo('web', 'name: prod'), 'argocd/prod/api.yaml': argo('api') };
  expect(namesOf(files)).toEqual(['argocd/prod', 'prod']);
});

test("a cluster is named without its kubeconfig's suffix", () => {
  const sync = flux('web', 'kubeConfig: { secretRef: { name: edge-kubeconfig } }');
  expect(namesOf({ 'clusters/hub/sync.yaml': sync })).toEqual(['edge']);
  const config = 'environments: [{ name: edge-kubeconfig }]';
  expect(namesOf({ 'clusters/hub/sync.yaml': sync, '.kube-headroom.yaml': config })).toEqual(['edge-kubeconfig']);
});

test.each([
  ['envs/prod/cluster/sync.yaml', flux('web'), 'cluster'],
  ['argocd/apps/web.yaml', argo('web'), 'argocd/apps'],
  ['examples/argo/web.yaml', argo('web', 'name: prod'), 'prod'],
])('a config that names the environment of %s by its folder or cluster applies', (file, text, name) => {
  const config = `environments: [{ name: ${name}, context: east }]`;
  const { analysis } = createCheckout({ ...WORKLOADS, [file]: text, '.kube-headroom.yaml': config }).render();
  expect(analysis.listEnvironments(ROOT).filter(({ contexts }) => contexts.includes('east'))).toMatchObject([
    { name, notDeployed: undefined },
  ]);
});

test('the clusters of one stage are named alike', () => {
  const folders = ['clusters/prod/eu', 'clusters/prod/us', 'clusters/staging/eu'];
  expect(namesOf(Object.fromEntries(folders.map((folder) => [`${folder}/sync.yaml`, flux('web')])))).toEqual(folders);
});
