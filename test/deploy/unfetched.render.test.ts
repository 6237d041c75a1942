// What is checked and shown of a release before its chart is fetched.
import { existsSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { application, chartFile, fluxKustomization, fluxSource, helmRelease, inFolder } from '../support/deployers';
import { commit, edit, repositoryWith, runDiff } from '../support/git';
import { checkAndFix, gitConfig, indented, REPO } from '../support/gitops';
import { documents, object, range } from '../support/manifests';
import { cli, folderWith, startLanguageServer } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => {
  requireProgram('helm', "conda-forge's kubernetes-helm");
  requireProgram('kustomize', "conda-forge's kustomize");
  requireProgram('git', "Debian's git");
});

const URL = 'https://charts.example.com';
const RANGE = range('max: { cpu: 4 }, maxLimitRequestRatio: { memory: 2 }', { name: 'bounds@shop' });
const REMOTE = `repoURL: ${URL}, chart: cache, targetRevision: 1.0.0`;
const release = (more) => documents(fluxSource('HelmRepository', `url: ${URL}`), helmRelease('chart: cache', { more }));
const inline = (values) => release(`values:\n${indented(values, 4)}`);
const withPolicy = (files) => ({ 'policy/range.yaml': RANGE, ...files });

/** For each deployer, the file that holds the values, and a repository with given values. */
const DEPLOYERS = {
  'a HelmRelease': ['prod/web.yaml', (values) => ({ 'prod/web.yaml': inline(values) })],
  'a ConfigMap': [
    'prod/values.yaml',
    (values) => ({
      'prod/web.yaml': release('valuesFrom: [{ kind: ConfigMap, name: sizes }]'),
      'prod/values.yaml': object('v1', 'ConfigMap', 'sizes@shop', `data:\n  values.yaml: |\n${indented(values, 4)}`),
    }),
  ],
  'a generated ConfigMap': [
    'web/values.yaml',
    (values) => ({
      'clusters/prod/web.yaml': fluxKustomization('web'),
      'web/web.yaml': release('valuesFrom: [{ kind: ConfigMap, name: sizes }]'),
      'web/values.yaml': values,
      'web/kustomization.yaml':
        'namespace: shop\nresources: [web.yaml]\nconfigMapGenerator: [{ name: sizes, files: [values.yaml], options: { disableNameSuffixHash: true } }]\n',
    }),
  ],
  "an overlay's patch": [
    'overlay/patch.yaml',
    (values) => ({
      'clusters/prod/web.yaml': fluxKustomization('overlay'),
      'base/web.yaml': inline('nameOverride: web\n'),
      'base/kustomization.yaml': 'resources: [web.yaml]\n',
      'overlay/kustomization.yaml': 'resources: [../base]\npatches: [{ path: patch.yaml }]\n',
      'overlay/patch.yaml': object(
        'helm.toolkit.fluxcd.io/v2',
        'HelmRelease',
        'web@shop',
        `spec:\n  values:\n${indented(values, 4)}`,
      ),
    }),
  ],
  "an Application's values file": [
    'sizes/prod.yaml',
    (values) => ({
      'apps/web.yaml': application(
        `${REMOTE}, helm: { valueFiles: [own.yaml, $git/sizes/prod.yaml] }`,
        `repoURL: ${REPO}, ref: git`,
      ),
      'sizes/prod.yaml': values,
    }),
  ],
  'a chart with a dependency': [
    'web/prod.yaml',
    (values) => ({
      'web/Chart.yaml': chartFile('web', `dependencies: [{ name: cache, version: 1.0.0, repository: ${URL} }]\n`),
      'web/prod.yaml': `cache:\n${indented(values)}`,
      'apps/web.yaml': application(`repoURL: ${REPO}, path: web, helm: { valueFiles: [prod.yaml] }`),
    }),
  ],
  helmCharts: [
    'prod/kustomization.yaml',
    (values) => ({
      'prod/kustomization.yaml': `helmCharts:\n  - name: cache\n    repo: ${URL}\n    version: 1.0.0\n    namespace: shop\n    valuesInline:\n${indented(values, 6)}`,
    }),
  ],
} as const;

const block = (cpu) => `resources:\n  requests:\n    cpu: ${cpu}\n    memory: 1Gi\n`;
const lineOf = (text, needle) => text.slice(0, text.indexOf(needle)).split('\n').length;
const listWarnings = (findings) => findings.filter((finding) => !finding.includes('not-rendered'));

describe.each(Object.entries(DEPLOYERS))('the values in %s', (_, [file, filesWith]) => {
  test('are checked for wrong keys and against the LimitRange, and fixed there', () => {
    const files = withPolicy(filesWith(`${block(40)}  limit:\n    memory: 1Gi\n`));
    const { before, changed, after } = checkAndFix(files);
    expect(listWarnings(before)).toEqual([
      `${file}:${lineOf(files[file], 'cpu: 40')} warning limit-range`,
      `${file}:${lineOf(files[file], 'limit:')} warning misspelt-key`,
    ]);
    expect([changed, listWarnings(after)]).toEqual([[file], []]);
  });

  test('show a changed value in diff', () => {
    const root = repositoryWith(withPolicy(filesWith(block(1))));
    edit(root, { '.git/config': gitConfig(REPO) });
    commit(root);
    edit(root, filesWith(block(40)));
    const { stdout } = cli(root, ['diff', 'HEAD']);
    expect(stdout).toContain('1 → 40');
    expect(stdout).toContain('The CPU request of 40 is above the maximum of 4');
  });

  test('have a hint and a hover on the block, which follow an unsaved edit', async () => {
    const files = { ...filesWith(block(1)), '.git/config': gitConfig(REPO) };
    const server = await startLanguageServer(folderWith(files));
    const [uri, line] = [server.uri(file), lineOf(files[file], ' requests:') - 2];
    await server.open(uri, files[file]);
    const range = { start: { line, character: 0 }, end: { line, character: 99 } };
    const listHints = async () =>
      (await server.request('textDocument/inlayHint', { textDocument: { uri }, range })).map(({ label }) => label);
    await expect.poll(listHints).toEqual(['1 CPU, 1Gi · not counted until fetched']);
    await server.change(uri, filesWith(block(2))[file]);
    await expect.poll(listHints).toEqual(['2 CPU, 1Gi · not counted until fetched']);
    const hover = await server.ask('hover', uri, line, files[file].split('\n')[line].indexOf('resources'));
    expect(hover.contents.value).toMatch(/Not counted[^]*not been fetched[^]*\| 2 \|[^]*\| 1Gi \|/);
  });
});

const listRules = (values) =>
  listWarnings(checkAndFix(withPolicy({ 'prod/web.yaml': inline(values) })).before).map((finding) =>
    finding.replace(/^\S+ /, ''),
  );

test.each([
  ['resource: { requests: { cpu: 1 } }', 'misspelt-key'],
  ['resources: { requests: { memroy: 1Gi } }', 'invalid-resource-name'],
  ['resources: { limits: null, memory: 1Gi }', 'misplaced-key'],
  ['{ resources: { requests: { cpu: 1 } }, limits: { cpu: 1 } }', 'misplaced-key'],
  ['resources: { requests: { memory: 1Gi }, limits: { memory: 3Gi } }', 'limit-range'],
  ['resources: { manager: { limits: { cpu: 5 } } }', 'limit-range'],
])('%s is a warning', (values, rule) => {
  expect(listRules(`${values}\n`)).toEqual([`warning ${rule}`]);
});

test('nothing is reported that depends on the defaults or the conventions of the chart', () => {
  const values = [
    'noLimit: { resources: { requests: { cpu: 1, memory: 1Gi } } }',
    'noRequest: { resources: { limits: { memory: 9Gi } } }',
    'flat: { resources: { cpu: 40, memory: 1Gi } }',
    'nested: { resources: { cpu: { request: 1, limit: 2 }, preset: small } }',
    'quota: { limits: { cpu: 40 } }',
    'volume: { resources: { requests: { storage: 1Gi, gpu: 1 } } }',
    'unused: { enabled: false, resources: { requests: { cpu: 40 } } }',
    'rules: [{ resources: [pods] }]',
  ];
  expect(listRules(`${values.join('\n')}\n`)).toEqual([]);
});

test('a value that another environment shares is not changed for the LimitRange of one', () => {
  const sources = [`${REMOTE}, helm: { valueFiles: [$git/sizes.yaml] }`, `repoURL: ${REPO}, ref: git`];
  const { before, changed } = checkAndFix({
    'sizes.yaml': block(40),
    'policy/range.yaml': RANGE,
    ...inFolder('apps', {
      'prod.yaml': application(...sources, `repoURL: ${REPO}, path: policy`),
      'dev.yaml': application(...sources).replace('name: prod', 'name: dev'),
    }),
  });
  expect([listWarnings(before), changed]).toEqual([['sizes.yaml:3 warning limit-range'], []]);
});

test('the report says what the values request and what to do', () => {
  const other = helmRelease('chart: queue', { name: 'queue', more: `values:\n${indented(block('500m'), 4)}` });
  const { stdout } = cli(folderWith({ 'prod/web.yaml': inline(block(1)), 'prod/queue.yaml': other }), [
    'report',
    '--details',
  ]);
  expect(stdout.replace(/\s+/g, ' ')).toContain(
    'No pods are counted yet, because 2 releases need a remote chart. Their values have 2 resources blocks, with requests of 1.5 CPU and 2Gi.',
  );
  expect(stdout).toMatch(/^prod +shop +2 +2 +1\.5 +2Gi$/m);
  expect(stdout).toContain('kube-headroom fetch');
  expect(stdout).not.toContain('unknown');
});

describe('the offer to fetch', () => {
  const FILES = { 'prod/web.yaml': inline(block(1)), 'prod/queue.yaml': helmRelease('chart: queue', { name: 'q' }) };

  /** Opens two files in turn. The client dismisses any question. */
  async function listOffers(root, cache, initializationOptions = {}) {
    const server = await startLanguageServer(root, { env: { KUBE_HEADROOM_CACHE: cache }, initializationOptions });
    for (const [name, text] of Object.entries(FILES)) {
      await server.open(server.uri(name), text);
      await server.request('kubeHeadroom/checkWorkspace', {});
    }
    return server.received.filter(([method]) => method === 'window/showMessageRequest').map(([, params]) => params);
  }

  test('is made once for the workspace, and not again after it is declined', async () => {
    const [root, cache] = [folderWith(FILES), folderWith()];
    expect(await listOffers(root, cache)).toMatchObject([
      { message: expect.stringContaining('2 remote charts'), actions: [{ title: 'Fetch' }, { title: 'No' }] },
    ]);
    await expect.poll(() => existsSync(`${cache}/declined`)).toBe(true);
    expect(await listOffers(root, cache)).toEqual([]);
  });

  test('is not made in an untrusted workspace', async () => {
    expect(await listOffers(folderWith(FILES), folderWith(), { trusted: false })).toEqual([]);
  });
});

describe('the gate compares the merged values', () => {
  const sized = (cpu) => `resources: { requests: { cpu: ${cpu} } }`;
  const listing = (...names) => {
    const helm = `helm: { valueFiles: [${names.map((name) => `$values/${name}.yaml`).join()}] }`;
    const spec = `spec: { destination: { name: prod }, sources: [{ ${REMOTE}, ${helm} }, { repoURL: ${REPO}, ref: values }] }`;
    return { 'app.yaml': object('argoproj.io/v1alpha1', 'Application', 'cache', spec) };
  };
  const worker = (fields) => ({ 'web.yaml': inline(`worker: { ${fields}, ${sized(1)} }`) });
  test.each([
    ['another order of the files', listing('small', 'large'), listing('large', 'small'), ['8>1']],
    ['a part that is switched on', worker('enabled: false'), worker('enabled: true'), ['null>1']],
    ['a count beside a block', worker('count: 1'), worker('count: 9'), ['1>9']],
    ['another setting', worker('port: 1'), worker('port: 9'), []],
  ])('%s', (_, before, after, expected) => {
    const root = repositoryWith({ 'small.yaml': sized(1), 'large.yaml': sized(8), ...before }, REPO);
    const { status, notCounted } = runDiff(edit(root, after), ['HEAD']);
    const sizes = notCounted.flatMap((gap) => gap.sizes ?? []).map((size) => `${size.before}>${size.after}`);
    expect({ status, sizes }).toEqual({ status: expected.length > 0 ? 2 : 0, sizes: expected });
  });
});
