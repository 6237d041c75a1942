// What a values file, a patch and a release's inline values show where the user stands.
import { beforeAll, expect, test } from 'vitest';
import { application, chartFile, chartWith, helmRelease, inFolder } from '../support/deployers';
import { deployment, quota } from '../support/manifests';
import { folderWith, startLanguageServer } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => {
  requireProgram('helm', "conda-forge's kubernetes-helm");
  requireProgram('kustomize', "conda-forge's kustomize");
});

const CHART = inFolder('web', { 'Chart.yaml': chartFile('web'), ...chartWith(1) });
const QUOTA = quota('requests.cpu: 8', { name: 'team@shop' });
const SIZES = 'replicas: 3\nresources:\n  requests:\n    cpu: 2\n';
const RELEASES = {
  ...CHART,
  'web/prod.yaml': SIZES,
  'web/dev.yaml': 'replicas: 1\n',
  'policy/quota.yaml': QUOTA,
  '.kube-headroom.yaml': `targets:
  - { name: dev, chart: web, namespace: shop, values: [web/dev.yaml] }
  - { name: prod, chart: web, namespace: shop, values: [web/prod.yaml], paths: [policy] }
`,
};

/** The editor's view of one open file. A place is named by some text at it. */
async function editing(files, name) {
  const server = await startLanguageServer(folderWith(files));
  const uri = server.uri(name);
  await server.open(uri, files[name]);
  const positionOf = (needle) => {
    const before = files[name].slice(0, files[name].indexOf(needle)).split('\n');
    return { line: before.length - 1, character: before.at(-1).length };
  };
  const ask = (method, needle) =>
    server.request(`textDocument/${method}`, { textDocument: { uri }, position: positionOf(needle) });
  const range = { start: { line: 0, character: 0 }, end: { line: 99, character: 0 } };
  return {
    type: (text) => server.change(uri, (files[name] = text)),
    hover: async (needle) =>
      (await ask('hover', needle))?.contents.value.replace(/\]\(.*?\)|:--|--:|[*[`|]/g, '').replace(/\s+/g, ' '),
    hints: async () =>
      (await server.request('textDocument/inlayHint', { textDocument: { uri }, range })).map(({ label }) => label),
    command: (command, needle) =>
      server.request('kubeHeadroom/command', { name: command, uri, position: positionOf(needle) }),
    status: async (needle) =>
      (await server.request('kubeHeadroom/status', { uri, position: positionOf(needle) }))?.text,
    definitions: async (needle) =>
      ((await ask('definition', needle)) ?? []).map(
        (one) => `${one.uri.split('/').slice(-2).join('/')}:${one.range.start.line + 1}`,
      ),
  };
}

test("an environment's values show the workload, its class, its totals and its share of the quota", async () => {
  const file = await editing({ ...RELEASES }, 'web/prod.yaml');
  await expect
    .poll(file.hints)
    .toEqual(['prod: 3 pods: 6 CPU, 3Gi · 75% of quota', 'prod: Burstable · 3 pods: 6 CPU, 3Gi']);
  for (const needle of ['replicas', 'resources'])
    expect(await file.hover(needle)).toMatch(
      /^Burstable Deployment \S+ in prod: .* app 2 none 1Gi 1Gi 3 pods 6 none 3Gi 3Gi The workload uses 75% of requests\.cpu/,
    );
  expect(await file.status('cpu')).toBe('Burstable · requests.cpu 75% in prod');
  expect(await file.definitions('resources')).toEqual(['web/values.yaml:5', 'web/values.yaml:7']);

  await file.type(SIZES.replace('3', '5'));
  await expect.poll(() => file.hover('replicas')).toContain('ResourceQuota team admits 4 of 5 pods.');
});

test("a chart's own values have a row for each environment, and lead to what overrides them", async () => {
  const file = await editing(RELEASES, 'web/values.yaml');
  await expect
    .poll(() => file.hover('resources'))
    .toContain('prod 2 none 1Gi 1Gi 3 6 3Gi 75% dev 1 none 1Gi 1Gi 1 1 1Gi');
  expect(await file.hover('cpu')).toContain('Overridden: 2 in prod.');
  expect(await file.definitions('cpu')).toEqual(['web/prod.yaml:4']);
  for (const hint of await file.hints()) expect(hint.length).toBeLessThanOrEqual(43);
});

test("a command in an environment's values edits them alone, or names the file that it would take", async () => {
  const file = await editing({ ...RELEASES }, 'web/prod.yaml');
  const { choices } = await file.command('makeGuaranteed', 'cpu');
  expect(choices).toMatchObject([{ title: 'Make this pod Guaranteed at 2 CPU and 1Gi' }]);
  expect(JSON.stringify(choices[0].edit)).toMatch(/web\/prod\.yaml.*limits:\\n +cpu: 2/);

  const unlimited = { ...RELEASES, 'web/values.yaml': 'replicas: 1\nresources:\n  requests: { cpu: 1 }\n' };
  const template = await editing(unlimited, 'web/templates/web.yaml');
  expect(await template.command('addMemoryLimits', 'kind')).toMatchObject({
    choices: [],
    isBlocked: true,
    message: expect.stringMatching(/^Could not change Deployment \S+: its resources are set in web\/values\.yaml\./),
  });
});

test('an anchor shows what comes of it where it is used', async () => {
  const anchored = 'x-large: &large\n  resources:\n    requests: { cpu: 2 }\n<<: *large\nreplicas: 3\n';
  const file = await editing({ ...RELEASES, 'web/prod.yaml': anchored }, 'web/prod.yaml');
  await expect.poll(() => file.hover('resources')).toContain('3 pods 6 none 3Gi 3Gi');
  await expect.poll(file.hints).toHaveLength(2);
});

test('of two workloads in one template, each is known by the value that names it', async () => {
  const named = (key, cpu) => deployment(1, `requests: { cpu: ${cpu} }`, { name: `"{{ .Values.${key} }}"` });
  const files = inFolder('web', {
    'Chart.yaml': chartFile('web'),
    'values.yaml': 'app: cart\ncache: redis\n',
    'templates/both.yaml': `${named('app', 1)}---\n${named('cache', 2)}`,
  });
  const file = await editing(files, 'web/templates/both.yaml');
  await expect.poll(file.hints).toEqual(['web: Burstable · 1 CPU', 'web: Burstable · 2 CPU']);
});

test('a list whose items share an anchor a hundred times is still traced', async () => {
  const items = Array.from({ length: 120 }, (_, index) => `  - { name: app-${index}, <<: *small }\n`).join('');
  const each = deployment(1, '', { name: '{{ .name }}' }).replace('{  }', '{{ toJson .resources }}');
  const files = inFolder('web', {
    'Chart.yaml': chartFile('web'),
    'values.yaml': `x-small: &small\n  resources:\n    requests: { cpu: 100m }\napps:\n${items}`,
    'templates/apps.yaml': `{{- range .Values.apps }}\n---\n${each}{{- end }}\n`,
  });
  const file = await editing(files, 'web/values.yaml');
  await expect.poll(file.hints).toEqual(['web: Burstable · 120 pods: 12 CPU']);
});

const INLINE = '{ replicas: 3, resources: { requests: { cpu: 2 } } }';
const LOCAL = 'kind: GitRepository, name: flux-system';
const FROM_HERE = { ...CHART, '.kube-headroom.yaml': 'sources: [{ url: "https://example.com/shop.git", path: . }]' };
const argo = (helm) => application(`repoURL: "https://example.com/shop.git", path: web, helm: { ${helm} }`);
const overlay = (patches, more = {}) => ({
  'base/kustomization.yaml': 'resources: [web.yaml]',
  'base/web.yaml': deployment(1, 'requests: { cpu: 1, memory: 1Gi }, limits: { memory: 1Gi }'),
  'prod/kustomization.yaml': `resources: [../base]\npatches:\n${patches}`,
  ...more,
});

test.each([
  [
    'a HelmRelease',
    'app.yaml',
    { ...CHART, 'app.yaml': helmRelease('chart: web', { source: LOCAL, more: `values: ${INLINE}` }) },
  ],
  ["an Application's valuesObject", 'app.yaml', { ...FROM_HERE, 'app.yaml': argo(`valuesObject: ${INLINE}`) }],
  [
    "an Application's values as text",
    'app.yaml',
    {
      ...FROM_HERE,
      'app.yaml': application().concat(
        '    - repoURL: https://example.com/shop.git\n      path: web\n      helm:\n        values: |\n',
        SIZES.replace(/^(?=.)/gm, ' '.repeat(10)),
      ),
    },
  ],
  [
    'a patch',
    'prod/size.yaml',
    overlay('  - path: size.yaml', { 'prod/size.yaml': deployment(3, 'requests: { cpu: 2 }') }),
  ],
])('%s shows what comes of its sizes', async (_, name, files) => {
  const file = await editing(files, name);
  for (const needle of ['replicas', 'resources'])
    await expect.poll(() => file.hover(needle)).toMatch(/^Burstable Deployment .* 3 pods 6 none 3Gi 3Gi/);
  expect((await file.hints()).join()).toContain('3 pods: 6 CPU, 3Gi');
  expect(await file.status('replicas')).toMatch(/^Burstable/);
});

const withDev = (files, patch) => ({
  ...files,
  'dev/kustomization.yaml': `resources: [../base]\n${patch ? 'patches: [{ path: size.yaml }]' : ''}`,
  ...(patch && { 'dev/size.yaml': patch }),
});
const indented = (text) => text.replace(/^(?=.)/gm, '      ');

test('an inline patch leaves its environment among the rows of the base, and has hints of its own', async () => {
  const files = withDev(
    overlay(
      `  - patch: |\n${indented(deployment(80, 'requests: { cpu: 2 }').replace(', replicas: 80 }', ',\n  replicas: 80 }'))}`,
    ),
  );
  const base = await editing(files, 'base/web.yaml');
  await expect.poll(() => base.hover('Deployment')).toMatch(/ prod 80 160 .* dev 1 1 /);
  expect(await base.definitions('replicas')).toEqual(['prod/kustomization.yaml:8']);
  const patch = await editing(files, 'prod/kustomization.yaml');
  await expect.poll(patch.hints).toEqual(['prod: 80 pods: 160 CPU, 80Gi', 'prod: Burstable · 80 pods: 160 CPU, 80Gi']);
});

test('a count that something else replaces says so', async () => {
  const files = overlay('  - path: size.yaml\nreplicas: [{ name: web, count: 5 }]', {
    'prod/size.yaml': 'apiVersion: apps/v1\nkind: Deployment\nmetadata: { name: web }\nspec:\n  replicas: 2\n',
  });
  const file = await editing(files, 'prod/size.yaml');
  await expect.poll(file.hints).toEqual(['overridden · prod: 5 pods: 5 CPU, 5Gi']);
  expect(await file.hover('replicas')).toContain('Overridden by kustomization.yaml.');
});

test('a base is made Guaranteed for all its overlays, and not where that would break one', async () => {
  const files = overlay('  - path: size.yaml', { 'prod/size.yaml': deployment(50, '') });
  const alike = await (await editing(withDev(files), 'base/web.yaml')).command('makeGuaranteed', 'kind');
  expect(alike.choices).toMatchObject([
    { title: 'Make this pod Guaranteed at 1 CPU and 1Gi', detail: expect.stringMatching(/^prod: 50 pods/), edit: {} },
  ]);
  const larger = withDev(files, deployment(1, 'requests: { cpu: 2 }'));
  const { choices } = await (await editing(larger, 'base/web.yaml')).command('makeGuaranteed', 'kind');
  expect(choices.find(({ title }) => title.startsWith('prod'))).toEqual({
    title: 'prod: Make this pod Guaranteed at 1 CPU and 1Gi',
    detail: expect.stringContaining('above the limit'),
  });
});

test('while values do not parse, no hint repeats the last result, and a command names the line', async () => {
  const file = await editing({ ...RELEASES }, 'web/prod.yaml');
  await expect.poll(file.hints).toHaveLength(2);
  await file.type(`${SIZES.replace('3', '30')}    mem\n`);
  expect([await file.hints(), await file.status('replicas')]).toEqual([[], undefined]);
  expect((await file.command('addMissingRequests', 'cpu')).message).toContain('line 5 is not valid YAML');
});
