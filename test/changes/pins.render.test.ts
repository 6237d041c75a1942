// What `diff`, `check --since` and the editor say about pinned revisions.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { fluxKustomization } from '../support/deployers';
import { edit, git, NO_CHANGE, runDiff } from '../support/git';
import { app, CHART } from '../support/gitops';
import { quota } from '../support/manifests';
import { cli, pathWith, folderWith, startLanguageServer } from '../support/on-disk';
import { chartHistory, chartValues, gitRepository, pinnedApplication, taggedRepository } from '../support/pins';

const pinnedTo = (revision) => ({ 'apps/web.yaml': pinnedApplication(revision) });
const checkSince = (root) => cli(root, ['check', '--since', 'HEAD']);

test('moving a pin shows the sizes of the two revisions', () => {
  const root = edit(chartHistory(pinnedTo('v1.0.0')), pinnedTo('v2.0.0'));
  expect(runDiff(root, ['HEAD'])).toMatchObject({
    status: 0,
    changes: ['prod web 2>4'],
    findings: [],
    namespaces: [{ before: { pods: 2 }, after: { pods: 4 } }],
    movedPins: [{ environment: 'prod', before: [{ name: 'v1.0.0' }], after: [{ name: 'v2.0.0' }] }],
  });
  expect(cli(root, ['diff', 'HEAD']).stdout).toContain('A pinned revision in prod changes from v1.0.0 to v2.0.0.');
});

test('pinning an environment that followed a branch is a change in size, and no other', () => {
  const root = edit(chartHistory(pinnedTo('main')), pinnedTo('v1.0.0'));
  expect(runDiff(root, ['HEAD'])).toMatchObject({ status: 0, changes: ['prod web 9>2'], findings: [] });
});

test('a finding that the new revision brings fails the gate, and one that both have does not', () => {
  const sized = (replicas) => ({ 'prod/web.yaml': app('web', { replicas }) });
  const pinned = (tag) => ({ 'clusters/prod/source.yaml': gitRepository(`tag: ${tag}`) });
  const root = taggedRepository(
    {
      v1: {
        ...sized(1),
        'prod/quota.yaml': quota('cpu: 200m'),
        'prod/old.yaml': app('old', { replicas: 0, memory: '1Gi' }),
      },
      v2: sized(2),
      v3: sized(3),
    },
    { ...pinned('v1'), 'clusters/prod/apps.yaml': fluxKustomization('./prod') },
  );
  expect(runDiff(edit(root, pinned('v2')), ['HEAD'])).toMatchObject({
    status: 0,
    changes: ['prod web 1>2'],
    findings: [],
  });
  const { status, findings } = runDiff(edit(root, pinned('v3')), ['HEAD']);
  expect([status, checkSince(root).status]).toEqual([1, 1]);
  expect(new Set(findings)).toEqual(new Set(['new error quota-exceeded clusters/prod/source.yaml']));
});

test('a pin that moves to a missing revision cannot pass, and one that breaks the render is an error', () => {
  const root = taggedRepository(
    { v1: CHART, v2: { 'chart/templates/oops.yaml': '{{ fail "oops" }}' } },
    { 'chart/templates/oops.yaml': undefined, ...pinnedTo('v1') },
  );
  expect(runDiff(edit(root, pinnedTo('v9.9.9')), ['HEAD'])).toMatchObject({
    status: 2,
    changes: [],
    gaps: ['web after unfetched'],
  });
  expect(checkSince(root).status).toBe(2);
  expect(runDiff(edit(root, pinnedTo('v2')), ['HEAD'])).toMatchObject({
    status: 1,
    findings: ['new error render-failed apps/web.yaml'],
  });
});

test.each(['v1.0.0', 'v9.9.9'])(
  'an edit to the working tree does not change an environment that is pinned to %s',
  (tag) => {
    const root = edit(chartHistory(pinnedTo(tag)), chartValues(20));
    const note = `The change to chart/values.yaml does not affect prod, which is pinned to ${tag}.`;
    expect(runDiff(root, ['HEAD'])).toMatchObject({
      ...NO_CHANGE,
      heldByPins: [{ environment: 'prod', files: ['chart/values.yaml'] }],
    });
    expect(cli(root, ['diff', 'HEAD']).stdout).toContain(note);
    expect(checkSince(root)).toMatchObject({ status: 0, stderr: expect.stringContaining(note) });
    edit(root, { 'apps/dev.yaml': pinnedApplication('main', { cluster: 'dev' }) });
    expect(runDiff(root, ['HEAD']).changes).toEqual(['dev web ->20']);
  },
);

async function openInEditor(root, name, options) {
  const client = await startLanguageServer(root, options);
  await client.open(client.uri(name), readFileSync(join(root, name), 'utf8'));
  return client;
}
const waitFor = (check) => vi.waitFor(check, { timeout: 30_000, interval: 100 });

test('the editor says once, and in hovers, which environments do not get an edit', async () => {
  const root = chartHistory({ ...pinnedTo('v1.0.0'), 'apps/dev.yaml': pinnedApplication('main', { cluster: 'dev' }) });
  const client = await openInEditor(root, 'chart/values.yaml');
  const uri = client.uri('chart/values.yaml');
  const range = { start: { line: 0, character: 0 }, end: { line: 4, character: 0 } };
  await waitFor(async () => {
    const hints = await client.request('textDocument/inlayHint', { textDocument: { uri }, range });
    const labels = hints.map(({ label }) => JSON.stringify(label)).filter((label) => label.includes('pinned'));
    expect(labels).toEqual([expect.stringContaining('prod is pinned')]);
  });
  const { contents } = await client.ask('hover', uri, 2, 20);
  expect(contents.value.replaceAll('\\', '')).toContain(
    'do not affect prod at v1.0.0 until its pinned revision is updated',
  );
  expect(client.rules('chart/values.yaml') ?? []).toEqual([]);
});

test('the editor follows an unsaved pin, and a tag that is created or moved', async () => {
  const root = taggedRepository(
    { good: CHART, bad: chartValues(1, '1Gi') },
    { ...chartValues(1), ...pinnedTo('good') },
  );
  const client = await openInEditor(root, 'apps/web.yaml');
  const expectRules = (...rules) => waitFor(() => expect(client.rules('apps/web.yaml')).toEqual(rules));
  await client.change(client.uri('apps/web.yaml'), pinnedApplication('web/v1.0.0'));
  await expectRules('not-rendered');
  git(root, 'tag', 'web/v1.0.0', 'bad');
  await expectRules('request-exceeds-limit');
  git(root, 'tag', '--force', 'web/v1.0.0', 'good');
  await expectRules();
});

test('git does not run in an untrusted workspace, and the pin is not counted', async () => {
  const root = taggedRepository(
    { stable: { 'plain/web.yaml': app() } },
    { 'apps/web.yaml': pinnedApplication('stable', { path: 'plain' }) },
  );
  const logs = folderWith({ log: '' });
  const env = pathWith({ git: `echo "$@" >> ${logs}/log` });
  const client = await openInEditor(root, 'apps/web.yaml', { env, initializationOptions: { trusted: false } });
  await waitFor(() => {
    expect(client.diagnostics.get(client.uri('apps/web.yaml'))).toMatchObject([
      { message: expect.stringContaining('not trusted') },
    ]);
  });
  expect(readFileSync(join(logs, 'log'), 'utf8')).toBe('');
});

test.each([
  ['prod-20240101', 'prod-20240201', 2],
  ['main', 'develop', 2],
  ['develop', 'main', 0],
])('a revision that changes from %s to %s, which may be a branch, exits with %i', (before, after, status) => {
  expect(runDiff(edit(chartHistory(pinnedTo(before)), pinnedTo(after)), ['HEAD']).status).toBe(status);
});
