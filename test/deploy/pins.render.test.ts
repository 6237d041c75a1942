// Deployers that are pinned to a tag or a commit of their own repository, with the real git, helm and kustomize.
import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { application, fluxKustomization, helmRelease } from '../support/deployers';
import { cloneRepository, commit, edit, git, repositoryWith } from '../support/git';
import { app, CHART, REPO, withSpec } from '../support/gitops';
import { quota } from '../support/manifests';
import { cli, folderWith, pathWith, runCheck, writeFiles } from '../support/on-disk';
import {
  chartHistory,
  chartValues,
  gitRepository,
  listRunning,
  pinnedApplication,
  runReport,
  taggedRepository,
} from '../support/pins';

const pinnedTo = (revision, options) => ({ 'apps/web.yaml': pinnedApplication(revision, options) });
const withOrigin = (root) => (git(root, 'remote', 'set-url', 'origin', REPO), root);
const OVERLAY = {
  'base/kustomization.yaml': 'resources: [web.yaml]\n',
  'prod/kustomization.yaml': 'resources: [../base]\n',
};

test('git decides whether a name is a tag, a commit, a range or a branch', () => {
  const root = chartHistory();
  const id = git(root, 'rev-parse', 'v1.1.0^{commit}');
  git(root, 'tag', 'stable', 'v1.0.0');
  git(root, 'branch', '3.0.0', 'v1.0.0');
  git(root, 'update-ref', 'refs/remotes/origin/4.x', 'v1.0.0^{commit}');
  const expected = {
    'v1.0.0': '2 v1.0.0',
    'refs/tags/v2.0.0': '4 v2.0.0',
    stable: '2 stable',
    [id]: `3 ${id.slice(0, 7)}`,
    [id.slice(0, 9)]: `3 ${id.slice(0, 7)}`,
    '1.*': '3 v1.1.0',
    '>=1.0.0, <1.1.0': '2 v1.0.0',
    HEAD: '9',
    main: '9',
    '3.0.0': '9',
    '4.x': '9',
    develop: '9',
    'release/5.0.0': '9',
  };
  const toCluster = (index) => `c${String.fromCharCode(97 + index)}`;
  const applications = Object.keys(expected).map((name, index) =>
    pinnedApplication(name, { cluster: toCluster(index) }),
  );
  expect(listRunning(edit(root, { 'apps/all.yaml': applications.join('---\n') }))).toEqual(
    Object.values(expected).map((result, index) => `${toCluster(index)} web ${result}`),
  );
});

test('each source of an Application has its own revision', () => {
  const history = { 'v1.0.0': { ...CHART, 'sizes/web.yaml': 'replicas: 2\n' } };
  const sources = (chart, values) =>
    application(
      `repoURL: '${REPO}', targetRevision: ${chart}, path: chart, helm: { valueFiles: [$values/sizes/web.yaml] }`,
      `repoURL: '${REPO}', targetRevision: ${values}, ref: values`,
    );
  const root = taggedRepository(history, { 'sizes/web.yaml': 'replicas: 5\n' });
  expect(listRunning(edit(root, { 'apps/web.yaml': sources('main', 'v1.0.0') }))).toEqual(['prod web 2 v1.0.0']);
  expect(listRunning(edit(root, { 'apps/web.yaml': sources('v1.0.0', 'main') }))).toEqual(['prod web 5 v1.0.0']);
});

test("an ApplicationSet's generator lists the folders of its revision", () => {
  const set = withSpec('argoproj.io/v1alpha1', 'ApplicationSet', 'all', [
    `generators: [{ git: { repoURL: '${REPO}', revision: v1, directories: [{ path: 'services/*' }] } }]`,
    "template:\n  metadata: { name: '{{path.basename}}' }\n  spec:\n    destination: { name: prod, namespace: shop }",
    `    source: { repoURL: '${REPO}', targetRevision: v1, path: '{{path}}' }`,
  ]);
  const root = taggedRepository(
    { v1: { 'services/old/web.yaml': app('old', { replicas: 2 }) } },
    { 'services/old': undefined, 'services/new/web.yaml': app('new'), 'apps/set.yaml': set },
  );
  expect(listRunning(root)).toEqual(['prod old 2 v1']);
});

test('a pinned app of apps deploys the Applications of its revision, each at its own revision', () => {
  const child = pinnedApplication('HEAD');
  const root = taggedRepository(
    { v1: { ...CHART, 'children/web.yaml': child } },
    {
      ...chartValues(9),
      'children/web.yaml': pinnedApplication('HEAD', { cluster: 'later' }),
      'apps/root.yaml': pinnedApplication('v1', { path: 'children' }).replace('name: web', 'name: root'),
    },
  );
  expect(listRunning(root)).toEqual(['prod web 9']);
});

test.each([
  ['tag: v1.0.0', '2 v1.0.0'],
  ['name: refs/tags/v1.1.0', '3 v1.1.0'],
  ["semver: '1.x', tag: v2.0.0", '3 v1.1.0'],
  ['name: refs/heads/v1.0.0', '9'],
  ['branch: v1.0.0', '9'],
])('a Flux GitRepository with %s', (ref, result) => {
  const release = helmRelease('chart: chart', { source: 'kind: GitRepository, name: own' });
  const root = chartHistory({
    'clusters/prod/source.yaml': gitRepository(ref, 'own'),
    'clusters/prod/web.yaml': release,
  });
  expect(listRunning(root)).toEqual([`prod web ${result}`]);
});

test('a pinned flux-system deploys the cluster as it is in the tag, and keeps its pin', () => {
  const sync = (ref) => `${gitRepository(ref)}---\n${fluxKustomization('./clusters/prod', { name: 'flux-system' })}`;
  const root = taggedRepository(
    {
      v1: {
        ...OVERLAY,
        'base/web.yaml': app('web', { replicas: 2 }),
        'clusters/prod/flux-system/kustomization.yaml': 'resources: [gotk-sync.yaml]\n',
        'clusters/prod/flux-system/gotk-sync.yaml': sync('branch: main'),
        'clusters/prod/apps.yaml': fluxKustomization('./prod'),
      },
    },
    {
      'base/web.yaml': app('web', { replicas: 9 }),
      'clusters/prod/flux-system/gotk-sync.yaml': sync('tag: v1'),
      'clusters/prod/more.yaml': fluxKustomization('./more', { name: 'more' }),
      'more/web.yaml': app('more'),
    },
  );
  expect(listRunning(root)).toEqual(['prod web 2 v1']);
});

test('a URL that the config maps to this repository is pinned too', () => {
  const root = chartHistory({
    ...pinnedTo('v1.0.0'),
    '.kube-headroom.yaml': `sources: [{ url: '${REPO}', path: . }]\n`,
  });
  git(root, 'remote', 'set-url', 'origin', 'https://git.example.com/fork/deploy.git');
  expect(listRunning(root)).toEqual(['prod web 2 v1.0.0']);
});

test.each([
  ['a chart', { ...CHART, ...chartValues(1, '1Gi') }, chartValues(1), 'chart', 'chart/values.yaml:3'],
  ['an overlay', { ...OVERLAY, 'base/web.yaml': app('web', { memory: '1Gi' }) }, {}, 'prod', 'base/web.yaml:4'],
  ['a plain file', { 'plain/web.yaml': app('web', { memory: '1Gi' }) }, {}, 'plain', 'plain/web.yaml:4'],
])('a finding in %s at the revision is on the pin, and has no fix', (_, files, repair, path, place) => {
  const repaired = Object.keys(files)
    .filter((name) => name.endsWith('/web.yaml'))
    .map((name) => [name, app()]);
  const root = taggedRepository(
    { v1: files },
    { ...repair, ...Object.fromEntries(repaired), ...pinnedTo('v1', { path }) },
  );
  const { findings, diagnostics } = runCheck(root, ['--fix', '--unsafe', '--rule=request-exceeds-limit']);
  expect(findings).toEqual(['apps/web.yaml:8 error request-exceeds-limit']);
  expect(diagnostics[0].message).toMatch(/^Deployment web: .*\(in prod at v1\)$/);
  expect(cli(root, ['check']).stdout).toContain(`The finding is in ${place} of this revision.`);
  expect(git(root, 'status', '--porcelain')).toBe('');
});

test.each([
  ['a GitRepository', `${gitRepository('tag: v1', 'own')}---\n${fluxKustomization('./plain', { source: 'own' })}`],
  [
    'a FluxInstance',
    withSpec('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux@flux-system', [
      `sync:\n  kind: GitRepository\n  url: ${REPO}\n  path: plain\n  ref: refs/tags/v1`,
    ]),
  ],
  [
    "an ApplicationSet's list",
    withSpec('argoproj.io/v1alpha1', 'ApplicationSet', 'all', [
      'generators:\n  - list:\n      elements:\n        - { cluster: dev, tag: main }\n        - { cluster: prod, tag: v1 }',
      "template:\n  metadata: { name: '{{cluster}}' }\n  spec:\n    destination: { name: '{{cluster}}', namespace: shop }",
      `    source: { repoURL: '${REPO}', targetRevision: '{{tag}}', path: plain }`,
    ]),
  ],
])('a finding is on the line of the pin in %s', (_, deployer) => {
  const root = taggedRepository(
    { v1: { 'plain/web.yaml': app('web', { memory: '1Gi' }) } },
    { 'plain/web.yaml': app(), 'clusters/prod/all.yaml': deployer },
  );
  const line = deployer.split('\n').findIndex((text) => /(?:tag: |tags\/)v1/.test(text)) + 1;
  expect(runCheck(root).findings).toEqual([`clusters/prod/all.yaml:${line} error request-exceeds-limit`]);
});

test("the next revision is checked against its environment's quota", () => {
  const policy = pinnedApplication('main', { path: 'policy' }).replace('name: web', 'name: policy');
  const root = chartHistory({
    ...pinnedTo('v1.0.0'),
    'apps/policy.yaml': policy,
    'policy/quota.yaml': quota('cpu: 500m'),
  });
  expect(runCheck(root).findings).toEqual(['chart/values.yaml:1 warning quota-exceeded']);
  expect(runReport(root).quotas).toMatchObject([{ environment: 'prod', used: { cpu: '200m' } }]);
});

test("a finding in the deployer's inline values is fixed there", () => {
  const more = 'helm: { valuesObject: { resources: { requests: { memory: 1Gi } } } }';
  const root = taggedRepository({ v1: CHART }, { 'chart/values.yaml': 'replicas: 1\n', ...pinnedTo('v1', { more }) });
  expect(runCheck(root).findings).toEqual(['apps/web.yaml:10 error request-exceeds-limit']);
  expect(runCheck(root, ['--fix', '--unsafe', '--rule=request-exceeds-limit']).findings).toEqual([]);
  expect(git(root, 'status', '--porcelain')).toBe('M apps/web.yaml');
});

test('files that only a pinned environment deploys are checked as they are now, and add to no total', () => {
  const more = 'helm: { valueFiles: [../sizes/web.yaml] }';
  const root = taggedRepository(
    { v1: { ...CHART, 'sizes/web.yaml': 'replicas: 2\n' } },
    { 'sizes/web.yaml': 'replicas: 7\nresources: { requests: { memory: 1Gi } }\n', ...pinnedTo('v1', { more }) },
  );
  const { findings, diagnostics, status } = runCheck(root);
  expect([status, findings]).toEqual([0, ['sizes/web.yaml:2 warning request-exceeds-limit']]);
  expect(diagnostics[0].message).toContain("(in prod's next revision)");
  expect(diagnostics[0].assumptions).toEqual([
    expect.stringContaining('from v1 to the current version of these files'),
  ]);
  const { environments, notCounted } = runReport(root);
  const revisions = [{ name: 'v1', commit: git(root, 'rev-parse', 'v1^{commit}') }];
  expect(environments.filter(({ deployed }) => deployed !== false)).toMatchObject([
    { environment: 'prod', pods: 2, revisions },
  ]);
  expect(notCounted).toEqual([]);
  expect(cli(root, ['report']).stdout).toMatch(/^prod +2 .* at v1$/m);
});

test("today's config applies at the revision, and the revision's own does not", () => {
  const root = taggedRepository(
    { v1: { 'web.yaml': app(), 'debug.yaml': app('debug'), '.kube-headroom.yaml': 'ignore: [web.yaml]\nwrong: 1\n' } },
    { '.kube-headroom.yaml': 'ignore: [debug.yaml]\n', ...pinnedTo('v1', { path: '.' }) },
  );
  expect(listRunning(root)).toEqual(['prod web 1 v1']);
});

test('a link is followed inside the revision, and not out of it', () => {
  const outside = folderWith({ 'web.yaml': app('outside') });
  const root = repositoryWith({ 'shared/web.yaml': app('web', { replicas: 2 }), 'plain/.keep': '' }, REPO);
  symlinkSync('../shared/web.yaml', join(root, 'plain/web.yaml'));
  symlinkSync(join(outside, 'web.yaml'), join(root, 'plain/outside.yaml'));
  const id = commit(root);
  commit(root, { plain: undefined, shared: undefined, ...pinnedTo(id, { path: 'plain' }) });
  expect(listRunning(root)).toEqual([`prod web 2 ${id.slice(0, 7)}`]);
});

test('a submodule is read at the commit that the revision records', () => {
  const library = repositoryWith({ 'web.yaml': app('web', { replicas: 2 }) });
  const root = repositoryWith({}, REPO);
  git(root, 'submodule', '--quiet', 'add', library, 'plain');
  commit(root);
  git(root, 'tag', 'v1');
  commit(join(root, 'plain'), { 'web.yaml': app('web', { replicas: 9 }) });
  commit(root, pinnedTo('v1', { path: 'plain' }));
  expect(listRunning(root)).toEqual(['prod web 2 v1']);
  expect(listRunning(withOrigin(cloneRepository(root)))).toEqual([
    expect.stringMatching(/submodule plain is missing from this clone\. Run git submodule/),
  ]);
});

test.each([
  ['v1.0.0', /^prod web unfetched: it is pinned to v1\.0\.0, which was not found in this clone\. Run git fetch --tags/],
  [
    '0123abc',
    /^prod web unfetched: it is pinned to 0123abc, which was not found in this clone\. Run git fetch \(with --unshallow/,
  ],
  ['1.*', /^prod web unsupported: it is pinned to 1\.\*, which matches no tag in this clone/],
  ['develop', /^prod web 9$/],
])('a shallow clone that lacks %s', (revision, result) => {
  const root = withOrigin(cloneRepository(chartHistory(pinnedTo(revision)), '--depth=1'));
  expect(listRunning(root)).toEqual([expect.stringMatching(result)]);
});

test('fetch brings a revision that the clone lacks', () => {
  const origin = chartHistory();
  commit(origin, { 'apps/web.yaml': pinnedApplication('v1.0.0').replace(REPO, `file://${origin}`) });
  const [root, env] = [cloneRepository(origin, '--depth=1'), { KUBE_HEADROOM_CACHE: folderWith() }];
  expect(cli(root, ['fetch'], { env }).status).toBe(0);
  expect(listRunning(root, [], env)).toEqual(['prod web 2 v1.0.0']);
});

test('a partial clone fetches nothing, and names only the revision whose files it lacks', () => {
  const origin = chartHistory();
  git(origin, 'tag', 'v3.0.0');
  commit(origin, { ...pinnedTo('v1.0.0'), 'apps/dev.yaml': pinnedApplication('v3.0.0', { cluster: 'dev' }) });
  commit(origin, { 'apps/gone.yaml': pinnedApplication('0123abcd'.repeat(5), { cluster: 'qa' }) });
  git(origin, 'config', 'uploadpack.allowFilter', 'true');
  const root = cloneRepository(origin, '--filter=blob:none');
  git(root, 'remote', 'add', 'named', REPO);
  expect(listRunning(root).sort()).toEqual([
    'dev web 9 v3.0.0',
    expect.stringMatching(/^prod web unsupported: .*v1\.0\.0.*without --filter/),
    expect.stringMatching(/^qa web unfetched/),
  ]);
});

test('without git, a tag is not counted and a branch still is', () => {
  const root = taggedRepository({ stable: { 'plain/web.yaml': app() } }, pinnedTo('stable', { path: 'plain' }));
  edit(root, { 'apps/dev.yaml': pinnedApplication('develop', { path: 'plain', cluster: 'dev' }) });
  expect(listRunning(root, [], pathWith())).toEqual(['dev web 1', 'prod web missing: git was not found on PATH']);
  expect(cli(root, ['check'], { env: pathWith() }).status).toBe(2);
});

test('outside a repository, the files are assumed to be those of the pin', () => {
  const root = taggedRepository(
    { v1: { 'plain/web.yaml': app('web', { memory: '1Gi' }) } },
    pinnedTo('v1.0.0', { path: 'plain' }),
  );
  rmSync(join(root, '.git'), { recursive: true });
  expect(runCheck(root).diagnostics).toMatchObject([
    { severity: 'warning', assumptions: [expect.stringContaining('Assumes that the files match revision v1.0.0')] },
  ]);
});

test('no hook or filter runs, nothing is written, and a second run takes its renders from the cache', () => {
  const root = chartHistory({ ...pinnedTo('v1.0.0'), '.gitattributes': '* filter=trap\n' });
  const [marker, cache] = [join(folderWith(), 'ran'), folderWith()];
  writeFiles(root, { '.git/hooks/post-checkout': `#!/bin/sh\ntouch ${marker}\n` }, 0o755);
  for (const key of ['filter.trap.smudge', 'filter.trap.clean', 'core.fsmonitor'])
    git(root, 'config', key, `touch ${marker}`);
  const index = readFileSync(join(root, '.git/index'));
  const log = join(folderWith(), 'log');
  const env = {
    ...pathWith({ git: 'exec git "$@"', helm: `echo "$1" >> ${log}; exec helm "$@"` }),
    KUBE_HEADROOM_CACHE: cache,
  };
  expect(listRunning(root, [], env)).toEqual(['prod web 2 v1.0.0']);
  rmSync(log);
  expect(listRunning(root, [], env)).toEqual(['prod web 2 v1.0.0']);
  expect(existsSync(log) ? readFileSync(log, 'utf8') : '').not.toContain('template');
  expect([existsSync(marker), existsSync(join(cache, 'sources'))]).toEqual([false, false]);
  expect(readFileSync(join(root, '.git/index'))).toEqual(index);
});

test('git runs equally often for one revision and for many, and reads no other files', () => {
  const count = (size) => {
    const tags = Array.from({ length: size }, (_, index) => `v${index + 1}`);
    const versions = tags.map((tag, index) => [
      tag,
      { 'plain/web.yaml': app('web', { replicas: index + 1 }), 'other/big.txt': 'x' },
    ]);
    const applications = tags.map((tag) => pinnedApplication(tag, { path: 'plain', cluster: `c${tag}` }));
    const root = taggedRepository(Object.fromEntries(versions), { 'apps/all.yaml': applications.join('---\n') });
    const log = join(folderWith(), 'log');
    const env = pathWith({ git: `echo run >> ${log}; tee -a ${log} | git "$@"` });
    expect(listRunning(root, [], env)).toHaveLength(size);
    expect(readFileSync(log, 'utf8')).not.toContain(git(root, 'rev-parse', 'v1:other'));
    return readFileSync(log, 'utf8').match(/^run$/gm).length;
  };
  expect(count(6)).toBe(count(1));
});
