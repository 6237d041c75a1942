// What the commands say of files that are checked but are no environment.
import { expect, test } from 'vitest';
import { fluxKustomization } from '../support/deployers';
import { edit, NO_CHANGE, repositoryWith, runDiff } from '../support/git';
import { deployment } from '../support/manifests';
import { cli, folderWith } from '../support/on-disk';

const web = (replicas, memory = '1Gi') =>
  deployment(replicas, `requests: { cpu: 1, memory: ${memory} }, limits: { memory: 1Gi }`, { name: 'web@shop' });
const UNSIZED = deployment(1, '', { name: 'demo' });
const FLUX = { 'clusters/prod/sync.yaml': fluxKustomization('./apps'), 'apps/web.yaml': web(2) };
const json = (root, ...args) => JSON.parse(cli(root, [...args, '--format', 'json']).stdout);
const listFindings = (root, ...args) =>
  json(root, 'check', ...args).diagnostics.map(({ file, rule }) => `${file} ${rule}`);

test('the report keeps an example in the JSON, and out of the text', () => {
  const root = folderWith({ 'k8s/web.yaml': web(2), 'examples/web.yaml': web(9) });
  const { environments, workloads, namespaces } = json(root, 'report');
  const expected = [
    { environment: 'examples', deployed: false },
    { environment: 'k8s', deployed: true },
  ];
  expect({ environments, workloads, namespaces }).toMatchObject({
    environments: expected,
    workloads: expected,
    namespaces: expected,
  });
  const { stdout } = cli(root, ['report']);
  expect(stdout).toMatch(/^2 pods request 2 CPU/);
  expect(stdout).toContain('Checked, but not included in totals: examples and test fixtures (1).');
  expect(stdout).not.toContain('== examples');
  expect(cli(root, ['report', '--environment', 'examples']).stdout).toMatch(/^9 pods request 9 CPU/);
});

test("a whole check has an example's errors, and its advice only on request", () => {
  const root = folderWith({
    'k8s/web.yaml': web(2),
    'examples/demo.yaml': UNSIZED,
    'examples/bad.yaml': web(1, '2Gi'),
  });
  expect(listFindings(root)).toEqual(['examples/bad.yaml request-exceeds-limit']);
  expect(cli(root, ['check']).stderr).toContain('Not shown: 2 suggestions');
  expect(listFindings(root, 'examples')).toContain('examples/demo.yaml missing-request');
  expect(listFindings(root, '--rule', 'missing-request')).toEqual(['examples/demo.yaml missing-request']);
});

test('a whole check keeps the advice on what may be deployed by hand, and in a workspace of only examples', () => {
  expect(listFindings(folderWith({ ...FLUX, 'manual/demo.yaml': UNSIZED }))).toContain(
    'manual/demo.yaml missing-request',
  );
  expect(listFindings(folderWith({ 'examples/demo.yaml': UNSIZED }))).toContain('examples/demo.yaml missing-request');
});

test('diff gives no amounts for what is not deployed, and still judges it', () => {
  const before = { ...FLUX, 'examples/web.yaml': web(1), 'manual/web.yaml': web(1) };
  const diffOf = (after) => runDiff(edit(repositoryWith(before), after));
  expect(diffOf({ 'examples/web.yaml': web(9) })).toMatchObject({
    status: 0,
    summary: 'Resource settings changed in examples, which is not deployed.',
    workloads: [{ environment: 'examples', deployed: false }],
  });
  expect(diffOf({ 'examples/web.yaml': web(9), 'apps/web.yaml': web(3) }).summary).toMatch(/^prod requests [^;]*$/);
  expect(diffOf({ 'manual/web.yaml': web(1, '2Gi') })).toMatchObject({
    status: 1,
    summary: 'The change has 1 new error; resource settings changed in manual, which is not known to be deployed.',
  });
});

test('a workload that moves into the examples leaves its environment', () => {
  const before = { 'k8s/web.yaml': web(2), 'k8s/demo.yaml': UNSIZED };
  const { summary } = runDiff(edit(repositoryWith(before), { 'k8s/web.yaml': undefined, 'examples/web.yaml': web(2) }));
  expect(summary).toMatch(/^k8s requests 2Gi less memory and 2 less CPU/);
});

test.each([
  ['cluster', 'kubernetes/flux'],
  ['cluster', 'clusters/prod'],
  ['envs/prod/cluster', 'clusters/prod'],
])('moving the deployers from %s to %s changes nothing', (from, to) => {
  const sync = fluxKustomization('./apps');
  const root = repositoryWith({ [`${from}/sync.yaml`]: sync, 'apps/web.yaml': web(2) });
  expect(runDiff(edit(root, { [`${from}/sync.yaml`]: undefined, [`${to}/sync.yaml`]: sync }))).toMatchObject(NO_CHANGE);
});
