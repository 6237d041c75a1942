// Which environment a context applies to, from the config, the command and the editor.
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { parse } from 'yaml';
import { app, BASE, CHART, gitConfig, REPO } from '../support/gitops';
import { uriOf } from '../support/lsp-client.mjs';
import { cli, cliAsync, folderWith, pathWith, runCheck, startLanguageServer } from '../support/on-disk';
import { usageFile } from '../support/usage';

const CONFIG = '.kube-headroom.yaml';
const application = (name, cluster, source) => `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: ${name}-${cluster} }
spec:
  destination: { name: ${cluster}, namespace: shop }
  source: { repoURL: ${REPO}, ${source} }
`;
const forBoth = (createFiles) => ({ ...createFiles('dev'), ...createFiles('prod') });
const VALUES = { ...CHART, ...forBoth((name) => ({ [`chart/values-${name}.yaml`]: 'replicas: 2\n' })) };
const ARGO = {
  ...VALUES,
  '.git/config': gitConfig(REPO),
  'chart/values-common.yaml': 'replicas: 2\n',
  'worker/web.yaml': app('worker'),
  ...forBoth((name) => ({
    [`apps/${name}.yaml`]: [
      application(
        'chart',
        name,
        `path: chart, helm: { releaseName: chart, valueFiles: [values-common.yaml, values-${name}.yaml] }`,
      ),
      application('worker', name, 'path: worker'),
    ].join('---\n'),
  })),
};
const OVERLAYS = {
  ...BASE,
  ...forBoth((name) => ({ [`overlays/${name}/kustomization.yaml`]: 'resources: [../../base]\n' })),
};
const PLAIN = forBoth((name) => ({ [`envs/${name}/web.yaml`]: app() }));
const LAYOUTS = [
  ['values files', VALUES, '', 'chart/values-prod.yaml'],
  ['Argo CD', ARGO, '', 'chart\\values-prod.yaml'],
  ['overlays', OVERLAYS, 'overlays/', './overlays/prod/'],
  ['plain folders', PLAIN, 'envs/', 'envs/prod/web.yaml'],
];

const USE = 'hours: 168, cpu: { p95: 50m }';
const USAGE_FILES = forBoth((context) => ({
  [`.kube-headroom/usage/${context}.yaml`]: usageFile(
    Object.fromEntries(['web', 'chart', 'worker'].map((name) => [`Deployment/${name}/app`, USE])),
    { context },
  ),
}));

const createKubectl = () => {
  const { PATH } = pathWith({ kubectl: `exec node '${resolve('test/support/fake-kubectl.cjs')}' "$@"` });
  return { env: { PATH: `${PATH}:${process.env.PATH}` } };
};
const runImport = (cwd, context, ...flags) => cli(cwd, ['import', '--context', context, ...flags], createKubectl());
const readConfig = (root) => parse(readFileSync(join(root, CONFIG), 'utf8'));

/** "environment=context" for each environment, by the measurements that its workloads get. */
function listContexts(root) {
  const { workloads } = JSON.parse(cli(root, ['report', '--format', 'json']).stdout);
  const pairs = workloads
    .filter(({ environment }) => environment !== 'chart')
    .map(({ environment, containers }) => `${environment}=${containers[0].usage?.context ?? 'none'}`);
  return [...new Set(pairs)].sort();
}

describe.each(LAYOUTS)('with %s', (_, files, prefix, pathOfProd) => {
  test('importing prod and then dev gives each environment its own context', () => {
    const root = folderWith({ ...files, ...USAGE_FILES });
    runImport(root, 'prod', '--write-config');
    expect(listContexts(root)).toEqual([`${prefix}dev=none`, `${prefix}prod=prod`]);
    runImport(root, 'dev', '--write-config');
    expect(listContexts(root)).toEqual([`${prefix}dev=dev`, `${prefix}prod=prod`]);
    expect(runCheck(root).findings.filter((one) => one.startsWith('.kube-headroom'))).toEqual([]);
  });

  test('a context with another name is mapped only once a file or a name says where it belongs', () => {
    const root = folderWith(files);
    expect(runImport(root, 'east', '--write-config').stdout).toContain(
      'Which environment does context east belong to?',
    );
    expect(existsSync(join(root, CONFIG))).toBe(false);
    expect(runImport(root, 'east', '--environment', pathOfProd).stdout).toContain(`Mapped environment ${prefix}prod`);
    expect(readConfig(root)).toEqual({ environments: [{ name: `${prefix}prod`, context: 'east' }] });
  });

  test('a context under paths on a file of prod is the context of all of prod, and of nothing else', () => {
    const config = `paths: [{ match: '${pathOfProd}', context: prod }, { match: '**', context: dev }]`;
    const root = folderWith({ ...files, ...USAGE_FILES, [CONFIG]: config });
    expect(listContexts(root)).toEqual([`${prefix}dev=dev`, `${prefix}prod=prod`]);
  });
});

test.each([
  ['chart/values-common.yaml', 'belongs to several environments: dev and prod'],
  ['**', 'belongs to several environments'],
  ['prd', 'name of an environment or one of its files. The environments are dev and prod.'],
])('--environment %s is refused, and the snapshot is kept', (answer, message) => {
  const root = folderWith(ARGO);
  const { status, stdout, stderr } = runImport(root, 'east', '--environment', answer);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(stdout).not.toContain('Mapped');
  expect([CONFIG, '.kube-headroom/east.yaml'].map((name) => existsSync(join(root, name)))).toEqual([false, true]);
});

test.each([
  ['has a context already', { 'web.yaml': app(), [CONFIG]: 'environments: [{ name: ., context: east }]\n' }],
  ['is named for another stage', { 'prod/web.yaml': app(), [CONFIG]: '' }],
])('the only environment is not mapped on a guess if it %s', (_, files) => {
  const root = folderWith(files);
  expect(runImport(root, 'kind-dev', '--write-config').stdout).toContain('not apply to any file yet.');
  expect(readFileSync(join(root, CONFIG), 'utf8')).toBe(files[CONFIG]);
});

test.each([
  ['chart', VALUES, 'chart belongs to several environments: dev and prod'],
  [
    'overlays/prod',
    { ...OVERLAYS, 'overlays/dev/kustomization.yaml': 'resources: [../prod]\n' },
    'overlays/prod was found only as part of environment overlays/dev',
  ],
])('--environment %s does not stand for something that the user did not name', (answer, files, message) => {
  const root = folderWith(files);
  expect(runImport(root, 'east', '--environment', answer).stderr).toContain(message);
  expect(existsSync(join(root, CONFIG))).toBe(false);
});

test.each([
  ['prod', OVERLAYS, 'Mapped environment overlays/prod to'],
  ['chart', { ...CHART, 'chart/values-dev.yaml': 'replicas: 2\n' }, 'Mapped environment chart to'],
  ['.', OVERLAYS, 'mapping covers overlays/dev and overlays/prod.'],
])('--environment %s says what it has mapped', (answer, files, summary) => {
  expect(runImport(folderWith(files), 'prod', '--environment', answer).stdout).toContain(summary);
});

test('a glob of several overlays, or one of several plain files, is mapped under paths', () => {
  const root = folderWith({
    ...OVERLAYS,
    'api/prod/kustomization.yaml': 'resources: [../../base]\n',
    'plain/east.yaml': app('east'),
    'plain/west.yaml': app('west'),
  });
  runImport(root, 'prod', '--environment', '*/prod');
  runImport(join(root, 'plain'), 'east', '--environment', 'east.yaml');
  expect(readConfig(root).paths).toEqual([
    { match: 'plain/east.yaml', context: 'east' },
    { match: '*/prod', context: 'prod' },
  ]);
  expect(runImport(root, 'dev', '--environment', 'overlays').stderr).toContain('belongs to several environments');
});

test.each(['kustomization.yaml', 'kustomization.yml'])('a glob of overlays may end in %s', (name) => {
  const overlay = 'resources: [../../base]\n';
  const root = folderWith({ ...OVERLAYS, [`api/east/${name}`]: overlay, [`web/east/${name}`]: overlay });
  runImport(root, 'east', '--environment', `*/east/${name}`);
  expect(readConfig(root).paths).toEqual([{ match: `*/east/${name}`, context: 'east' }]);
});

test('the namespace that was imported becomes that of the workloads that name none', () => {
  const root = folderWith({ 'apps/web.yaml': app().replace(/,? namespace: shop/, '') });
  runImport(root, 'east', '--namespace', 'shop', '--write-config');
  expect(readConfig(root)).toEqual({
    environments: [{ name: 'apps', context: 'east' }],
    paths: [{ match: 'apps', namespace: 'shop' }],
  });
});

test('an entry that names no environment, and a target that an entry overrules, are reported', () => {
  const config = `environments:
  - { name: prd, kubernetesVersion: '1.33' }
  - { name: prod, context: prod }
targets: [{ name: prod, context: dev }]
`;
  const { diagnostics } = runCheck(folderWith({ ...ARGO, ...USAGE_FILES, [CONFIG]: config }));
  expect(diagnostics.filter(({ file }) => file.startsWith('.kube')).map(({ message }) => message)).toEqual([
    'No environment is named prd, so this entry has no effect. Use one of dev and prod.',
    expect.stringContaining(
      'Target prod sets context dev, which is ignored because environment prod sets context prod.',
    ),
    expect.stringContaining('The usage file for context dev does not apply to any file.'),
  ]);
});

test("an environment's kubernetesVersion is the one that its charts are rendered for", () => {
  const root = folderWith({
    ...VALUES,
    'chart/templates/all.yaml': app('v{{ .Capabilities.KubeVersion.Minor }}').replace(
      /name: (v\{\{.*?\}\})/,
      'name: "$1"',
    ),
    [CONFIG]: "kubernetesVersion: '1.33'\nenvironments: [{ name: prod, kubernetesVersion: '1.31' }]\n",
  });
  const { workloads } = JSON.parse(cli(root, ['report', '--format', 'json']).stdout);
  expect(Object.fromEntries(workloads.map(({ environment, name }) => [environment, name]))).toMatchObject({
    dev: 'v33',
    prod: 'v31',
  });
});

test('a measurement whose names match no workload is reported by measure, check and report', () => {
  const allocation = { value: 0.1 };
  const scan = {
    object: { cluster: 'prod', name: 'shop-web', container: 'app', namespace: 'shop', kind: 'Deployment' },
    recommended: { requests: { cpu: allocation, memory: { value: 2 ** 27 } }, limits: {}, info: {} },
  };
  const root = folderWith({ ...OVERLAYS, 'krr.out': JSON.stringify({ scans: [scan] }) });
  const words = /None of the workloads measured in context prod match a workload.*Deployment shop-web.*Deployment web/;
  expect(cli(root, ['measure', '--krr', 'krr.out', '--write-config']).stderr).toMatch(words);
  expect(runCheck(root).diagnostics.find(({ rule }) => rule === 'unused-measurement').message).toMatch(words);
  expect(cli(root, ['report']).stdout.replaceAll('\n', ' ')).toMatch(words);
});

test('imports that run side by side each keep their entry', async () => {
  const names = ['a', 'b', 'c', 'd'];
  const root = folderWith(Object.fromEntries(names.map((name) => [`${name}/web.yaml`, app()])));
  const { env } = createKubectl();
  await Promise.all(names.map((name) => cliAsync(root, ['import', '--context', name, '--write-config'], env)));
  expect(
    readConfig(root)
      .environments.map(({ name }) => name)
      .sort(),
  ).toEqual(names);
});

describe('the editor', () => {
  async function startServer(files, options = {}) {
    const root = folderWith(files);
    const server = await startLanguageServer(root, { ...createKubectl(), ...options });
    const ask = (name, params) => server.request(`kubeHeadroom/${name}`, { folder: uriOf(root), ...params });
    return { root, server, ask };
  }

  test('is offered the environments, and maps a values file to its own', async () => {
    const { root, ask } = await startServer(ARGO);
    expect(await ask('import', { context: 'prod' })).toMatchObject({
      isMapped: false,
      choices: [
        { name: 'dev', isSuggested: false },
        { name: 'prod', isSuggested: true },
      ],
    });
    expect(await ask('mapContext', { context: 'prod', match: 'chrt' })).toMatchObject({
      isWritten: false,
      warning: expect.stringContaining('is not the name of an environment'),
    });
    expect(existsSync(join(root, CONFIG))).toBe(false);
    const { summary } = await ask('mapContext', { context: 'prod', match: 'chart/values-prod.yaml' });
    expect(summary).toBe('Mapped environment prod to context prod.');
    expect(await ask('import', { context: 'prod' })).toMatchObject({ isMapped: true, mappedEnvironments: ['prod'] });
  });

  test('reads and changes a config with unsaved edits in its buffer', async () => {
    const { root, server, ask } = await startServer({ ...PLAIN, [CONFIG]: '# saved\r\n' });
    const unsaved =
      '# unsaved\r\nprometheus: [{ url: "https://metrics.example.com" }]\r\nenvironments:\r\n  - name: envs/dev\r\n    context: west\r\n';
    await server.open(server.uri(CONFIG), unsaved);
    expect(await ask('measureChoices')).toEqual({
      contexts: ['west'],
      stores: [{ url: 'https://metrics.example.com' }],
    });
    expect((await ask('import', { context: 'west' })).isMapped).toBe(true);
    await ask('mapContext', { context: 'east', environment: 'envs/prod' });
    const [{ edit }] = server.sent('workspace/applyEdit');
    expect(TextDocument.applyEdits(TextDocument.create('', 'yaml', 1, unsaved), edit.changes[server.uri(CONFIG)])).toBe(
      `${unsaved}  - name: envs/prod\r\n    context: east\r\n`,
    );
    expect(readFileSync(join(root, CONFIG), 'utf8')).toBe('# saved\r\n');
  });

  test("says in a hover's details that no measurement matches a workload", async () => {
    const config = 'environments: [{ name: ., context: prod }]';
    const { server } = await startServer({ ...USAGE_FILES, [CONFIG]: config, 'api.yaml': app('api') });
    const params = { uri: server.uri('api.yaml'), position: { line: 1, character: 1 } };
    await server.open(params.uri, app('api'));
    await expect
      .poll(async () => (await server.request('kubeHeadroom/hoverDetails', params))?.contents.value)
      .toContain('No measurement from context prod matches Deployment api.');
  });

  test('that cannot apply an edit is asked to save the config first', async () => {
    const { root, server, ask } = await startServer({ ...PLAIN, [CONFIG]: '# saved\n' }, { capabilities: {} });
    await server.open(server.uri(CONFIG), '# unsaved\n');
    expect((await ask('mapContext', { context: 'east', environment: 'envs/prod' })).warning).toContain('Save it');
    expect(readFileSync(join(root, CONFIG), 'utf8')).toBe('# saved\n');
  });
});
