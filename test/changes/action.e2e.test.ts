// The steps of action.yml, on checkouts like those that a runner makes. The packages suite builds it from nothing.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { inFolder } from '../support/deployers';
import { cloneRepository, commit, git, repositoryWith } from '../support/git';
import { runAction, serveGithub, TOKEN } from '../support/github';
import { deployment, documents, pod, quota } from '../support/manifests';
import { pathWith } from '../support/on-disk';

const MARKER = '<!-- kube-headroom diff -->';
const web = (replicas, name = 'web') =>
  deployment(replicas, 'limits: { cpu: 1, memory: 1Gi }', { name, spec: 'strategy: { type: Recreate }' });
const prod = (replicas) => ({ 'prod/web.yaml': documents(web(replicas), quota('pods: 4')) });
const OLD = { 'old/pod.yaml': pod('limits: { cpu: 1x }') };

/** The merge of a branch into a main that has moved on, with no note of the default branch. */
function pullRequest(before, after, ...flags) {
  const origin = repositoryWith(before);
  const start = git(origin, 'rev-parse', 'HEAD');
  git(origin, 'switch', '--quiet', '--create', 'feature');
  commit(origin, after);
  git(origin, 'switch', '--quiet', 'main');
  commit(origin, { 'other/api.yaml': web(50, 'api') });
  git(origin, 'switch', '--quiet', '--create', 'merge');
  git(origin, 'merge', '--quiet', '--no-edit', 'feature');
  const root = cloneRepository(origin, ...flags);
  git(root, 'switch', '--quiet', '--detach');
  git(root, 'remote', 'set-head', 'origin', '--delete');
  return { root, event: { pull_request: { number: 7, base: { ref: 'main', sha: start } } } };
}

test('a new error fails the step, and is annotated and summed up. An old one is neither.', async () => {
  const { root, event } = pullRequest({ ...OLD, ...prod(2) }, prod(6));
  const { status, log, summary, outputs } = await runAction(root, { event });
  expect(status).toBe(1);
  expect(log).toMatch(/^::error file=prod\/web\.yaml,line=4,.*quota-exceeded::Only 4 of 6 replicas/m);
  expect(log + summary).not.toMatch(/old\/pod|other\/api/);
  expect(summary).toMatch(/^<!-- kube-headroom diff -->\n\nprod requests 4Gi more memory[^]*<details>/);
  expect(outputs).toEqual({
    summary: 'prod requests 4Gi more memory and 4 more CPU, about $100 more per month, and no longer fits its quota.',
    'new-findings': '2',
  });
});

test('a size that cannot be counted fails it unless that is allowed, and a new warning only when asked to', async () => {
  const unknown =
    'apiVersion: example.com/v1\nkind: Broker\nmetadata: { name: a }\nspec: { resources: { limits: { cpu: 1 } } }\n';
  const { root, event } = pullRequest(OLD, { 'new.yaml': pod('', { name: 'api' }), 'broker.yaml': unknown });
  const statusWith = async (inputs) => (await runAction(root, { event, inputs })).status;
  expect([
    await statusWith({}),
    await statusWith({ 'allow-incomplete': true }),
    await statusWith({ 'allow-incomplete': true, 'fail-on': 'warning' }),
    await statusWith({ 'require-complete': true }),
  ]).toEqual([2, 0, 1, 2]);
});

test('the programs that it runs are not given the token', async () => {
  const { root, event } = pullRequest(prod(1), { 'app/kustomization.yaml': 'resources: []' });
  const { PATH } = pathWith({ kustomize: 'echo "given [$INPUT_TOKEN]" >&2; exit 1' });
  const { log } = await runAction(root, { event, env: { PATH: PATH + delimiter + process.env.PATH } });
  expect(log).toContain('given []');
});

test('a push is compared with the commit before it, and a new branch with the default branch', async () => {
  const root = cloneRepository(repositoryWith(prod(1)));
  const before = commit(root, prod(2));
  commit(root, prod(4));
  const summaryFor = async (event, inputs = {}) => (await runAction(root, { event, inputs })).outputs.summary;
  expect(await summaryFor({ before })).toContain('2Gi more');
  expect(await summaryFor({ before: '0'.repeat(40) })).toContain('3Gi more');
  expect(await summaryFor({ merge_group: { base_sha: before } })).toContain('2Gi more');
  expect(await summaryFor({ before }, { base: 'HEAD' })).toMatch(/^No change/);
});

test('a push is never passed in silence for want of the commit before it', async () => {
  const origin = repositoryWith(prod(1));
  const before = git(origin, 'rev-parse', 'HEAD');
  commit(origin, prod(9));
  const root = cloneRepository(origin, '--depth=1');
  expect(await runAction(root, { event: { before } })).toMatchObject({
    status: 2,
    log: expect.stringContaining('shallow clone'),
  });
  expect((await runAction(root, { event: { before, forced: true } })).log).toMatch(
    /^::warning title=kube-headroom::Nothing was compared/,
  );
});

test('a shallow checkout and a wrong input each give one annotation, and no input reaches a shell', async () => {
  const { root, event } = pullRequest(prod(1), prod(2), '--depth=1');
  expect(await runAction(root, { event })).toMatchObject({
    status: 2,
    log: expect.stringMatching(/^::error title=kube-headroom::This shallow clone.*fetch-depth: 0.*\n$/),
  });
  expect((await runAction(root, { inputs: { comment: 'yes' } })).log).toBe(
    "::error title=kube-headroom::The input comment must be false or true, not 'yes'.\n",
  );
  expect((await runAction(root, { inputs: { base: '"; touch ran; "$(touch ran)' } })).status).toBe(2);
  expect(existsSync(join(root, 'ran'))).toBe(false);
});

test('it keeps one comment up to date, on any page, and leaves alone those of people who have copied its marker', async () => {
  const person = { login: 'reader', type: 'User' };
  const github = await serveGithub(
    Array.from({ length: 130 }, (_, id) => ({ id, body: id === 3 ? `${MARKER}\nMine` : 'Fine', user: person })),
  );
  const { root, event } = pullRequest(prod(1), prod(2));
  const run = () => runAction(root, { event, api: github.url, inputs: { comment: true } });
  const { summary, log } = await run();
  expect([github.writes, github.comments.at(-1).body]).toEqual([['POST'], summary]);
  await run();
  expect(github.writes).toEqual(['POST']);
  commit(root, prod(1));
  await run();
  expect([github.writes, github.comments.length, github.comments[3].body]).toEqual([
    ['POST', 'PATCH'],
    131,
    `${MARKER}\nMine`,
  ]);
  expect(github.comments.at(-1).body).toContain('No change to capacity, quotas or findings.');
  expect(log + summary).not.toContain(TOKEN);
});

test("it finds its comment when the token is a person's, and each project has its own", async () => {
  const github = await serveGithub([], { login: 'owner', type: 'User' });
  const projects = (replicas) => ({
    ...inFolder('a', { '.kube-headroom.yaml': '', ...prod(replicas) }),
    ...inFolder('b', { '.kube-headroom.yaml': '', ...prod(replicas) }),
  });
  const { root, event } = pullRequest(projects(1), projects(2));
  const runIn = (folder) =>
    runAction(root, { event, api: github.url, inputs: { comment: true, 'working-directory': folder } });
  await runIn('a');
  await runIn('b');
  commit(root, projects(9));
  expect((await runIn('a')).log).toContain('::error file=a/prod/web.yaml');
  expect([github.writes, github.comments.map(({ body }) => body.includes('no longer fits'))]).toEqual([
    ['POST', 'POST', 'PATCH'],
    [true, false],
  ]);
});

test('it writes no comment unasked, nor a first one on a change that changes nothing', async () => {
  const github = await serveGithub();
  const changing = pullRequest(prod(1), prod(2));
  await runAction(changing.root, { event: changing.event, api: github.url });
  const idle = pullRequest(prod(1), { 'README.md': 'Hello' });
  expect(
    (await runAction(idle.root, { event: idle.event, api: github.url, inputs: { comment: true } })).summary,
  ).toContain('No change');
  expect(github.writes).toEqual([]);
});

test.each([
  [
    'a token that may only read',
    (request, response) => request.method !== 'GET' && response.writeHead(403).end('{}'),
    'pull-requests: write',
  ],
  ['an answer that is no JSON', (_, response) => response.end('<html>'), 'SyntaxError'],
  ['a redirection', (_, response) => response.writeHead(307, { location: '/elsewhere' }).end(), 'redirect'],
])('%s gives a warning, and leaves the verdict as it is', async (_, intercept, words) => {
  const github = Object.assign(await serveGithub(), { intercept });
  const { root, event } = pullRequest(prod(1), prod(2));
  const { status, log, summary } = await runAction(root, { event, api: github.url, inputs: { comment: true } });
  expect([status, summary.includes('1Gi more')]).toEqual([0, true]);
  expect(log).toMatch(
    new RegExp(`^::warning title=kube-headroom::The pull request comment was not posted: .*${words}`, 'm'),
  );
});
