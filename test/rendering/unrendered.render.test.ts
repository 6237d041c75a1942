// What the report, the hints and the hovers say while a render is missing or out of date.
import { expect, test } from 'vitest';
import { app, BASE, CHART, chartIn, gitConfig, REPO } from '../support/gitops';
import { quota } from '../support/manifests';
import { cli, folderWith, startLanguageServer } from '../support/on-disk';

const QUOTA = quota('requests.cpu: 4');
const application = (name, source) => `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: ${name} }
spec:
  destination: { name: prod, namespace: shop }
  source: { repoURL: ${REPO}, ${source} }
`;
const WITH_POLICY = {
  ...CHART,
  '.git/config': gitConfig(REPO),
  'policy/quota.yaml': QUOTA,
  'apps/policy.yaml': application('policy', 'path: policy'),
};
const WEB = application('web', 'path: chart');

test.each([
  [
    'an overlay',
    { ...BASE, 'prod/kustomization.yaml': 'resources: [../base, quota.yaml]\n', 'prod/quota.yaml': QUOTA },
  ],
  ['a values file', { ...CHART, 'chart/values-prod.yaml': 'replicas: 3\n', 'prod/quota.yaml': QUOTA }],
  ['an Application', { ...WITH_POLICY, 'apps/web.yaml': WEB }],
  ['an app of apps', { ...WITH_POLICY, ...chartIn('root', '', WEB) }],
])('in an untrusted folder, prod from %s has an unknown size, and not 0', async (_, files) => {
  const root = folderWith(files);
  const server = await startLanguageServer(root, { initializationOptions: { trusted: false } });
  const { overview } = await server.request('kubeHeadroom/report', {});
  const rows = overview.environments.filter(({ name }) => name.startsWith('prod'));
  expect(rows).not.toEqual([]);
  for (const row of rows) {
    const { view } = await server.request('kubeHeadroom/report', row.scope);
    const figures = [row, view, ...row.namespaces].flatMap(({ total }) =>
      Object.values(total).flatMap(({ text }) => text ?? []),
    );
    const used = view.quotas.flatMap(({ lines }) => lines.map(({ steady }) => steady.figure));
    expect(new Set([...figures, ...used])).toEqual(new Set(['unknown']));
  }

  expect(cli(root, ['report', '--no-render']).stdout).not.toMatch(/^prod.*\s≥?0%?\s/m);
  const json = JSON.parse(cli(root, ['report', '--no-render', '--format', 'json']).stdout);
  for (const entry of [...json.environments, ...json.namespaces].filter(({ environment }) => environment === 'prod'))
    expect(entry).toMatchObject({ complete: false, pods: null, requests: { cpu: null }, limits: { memory: null } });
  expect(json.quotas).toMatchObject([{ complete: false, used: { 'requests.cpu': null } }]);
});

test('the objects of an overlay that is not rendered are a lower bound', () => {
  const root = folderWith({
    ...BASE,
    'prod/kustomization.yaml': 'resources: [../base, api.yaml]\n',
    'prod/api.yaml': app('api'),
  });
  expect(cli(root, ['report', '--no-render']).stdout).toMatch(/^prod \(before overlays\) +≥1 /m);
});

test('a count that was just typed is not called overridden while its render is waited for', async () => {
  const name = 'chart/values-prod.yaml';
  const deployer = application('web', 'path: chart, helm: { valueFiles: [values-prod.yaml] }');
  const server = await startLanguageServer(
    folderWith({ ...WITH_POLICY, 'apps/web.yaml': deployer, [name]: 'replicas: 4\n' }),
  );
  const uri = server.uri(name);
  const range = { start: { line: 0, character: 0 }, end: { line: 9, character: 0 } };
  const askHints = async () =>
    JSON.stringify(await server.request('textDocument/inlayHint', { textDocument: { uri }, range }));
  await server.open(uri, 'replicas: 4\n');
  await expect.poll(askHints).toContain('4 pods');
  await server.change(uri, 'replicas: 6\n');
  const [hints, hover] = await Promise.all([askHints(), server.ask('hover', uri, 0, 2)]);
  expect(hints + hover.contents.value).not.toMatch(/overridden/i);
  await expect.poll(askHints).toContain('6 pods');
});
