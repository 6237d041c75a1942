// Which files, objects and values Argo CD and Flux take, and what happens to a deployer that does not parse.
import { beforeAll, describe, expect, test } from 'vitest';
import { application, fluxKustomization, fluxSource, helmRelease } from '../support/deployers';
import {
  app,
  CHART,
  chartIn,
  gitConfig,
  indented,
  listDeployed,
  REPO,
  withBomAndCrlf,
  withSpec,
} from '../support/gitops';
import { documents, object } from '../support/manifests';
import { cli, folderWith, startLanguageServer, writeFiles } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => {
  requireProgram('kustomize', "conda-forge's kustomize");
  requireProgram('helm', "conda-forge's kubernetes-helm");
});

const GIT = { '.git/config': gitConfig(REPO) };
const inProd = (files) => listDeployed(files).filter((line) => line.startsWith('prod '));
const namesInProd = (files) => inProd(files).map((line) => /\/(\S+)/.exec(line)?.[1] ?? line);
const argo = (source) => ({ 'argo/web.yaml': application(`repoURL: '${REPO}', ${source}`) });
const annotated = (name, annotations) => app(name).replace(/name: \w+/, `$&, annotations: { ${annotations} }`);
const applicationSet = (generator, source, project = 'default') => ({
  'argo/set.yaml': withSpec('argoproj.io/v1alpha1', 'ApplicationSet', 'set@argocd', [
    'goTemplate: true',
    `generators: [{ ${generator} }]`,
    'template:',
    '  metadata: { name: web }',
    `  spec: { project: '${project}', destination: { name: prod, namespace: shop }, source: { repoURL: '${REPO}', ${source} } }`,
  ]),
});

describe('Argo CD', () => {
  const HOOKS = documents(
    annotated('skipped', 'argocd.argoproj.io/hook: Skip'),
    annotated('both', 'argocd.argoproj.io/hook: Skip, helm.sh/hook: pre-install'),
    annotated('rollback', 'helm.sh/hook: pre-rollback'),
    annotated('install', "helm.sh/hook: 'pre-rollback, post-install'"),
    annotated('sync', "argocd.argoproj.io/hook: 'Skip,Sync'"),
  );

  test.each([
    ['plain files', { 'web/all.yaml': HOOKS }],
    ['a chart', chartIn('web', '', HOOKS)],
    ['a kustomization', { 'web/all.yaml': HOOKS, 'web/kustomization.yaml': 'resources: [all.yaml]' }],
  ])('does not apply the skipped hooks in %s', (_, files) => {
    expect(namesInProd({ ...files, ...argo('path: web') })).toEqual(['install', 'sync']);
  });

  test('its skip markers mean nothing to Flux, and a skipped Application deploys nothing', () => {
    const web = `# +argocd:skip-file-rendering\n${annotated('web', 'argocd.argoproj.io/hook: Skip')}`;
    expect(inProd({ 'web/web.yaml': web, 'clusters/prod/apps.yaml': fluxKustomization('./web') })).toHaveLength(1);
    const child = application(`repoURL: '${REPO}', path: web`).replace(
      'name: web',
      'name: child, annotations: { argocd.argoproj.io/hook: Skip }',
    );
    expect(inProd({ 'web/web.yaml': app(), 'apps/child.yaml': child, ...argo('path: apps') })).toEqual([]);
  });

  test.each([
    ['a/**/config.json', ['deep']],
    ['a/*config.json', ['deep', 'top']],
    ['./a//b', ['deep']],
    ['a/{b,c}/config.json', []],
  ])('a file generator reads %s as a git pathspec', (path, names) => {
    const files = {
      'a/config.json': '{ "name": "top" }',
      'a/b/config.json': '{ "name": "deep" }',
      'top/web.yaml': app('top'),
      'deep/web.yaml': app('deep'),
      ...applicationSet(`git: { repoURL: '${REPO}', files: [{ path: '${path}' }] }`, "path: '{{ .name }}'"),
    };
    expect(namesInProd(files)).toEqual(names);
  });

  test.each([
    ['0', '.n | default 7', 7],
    ['false', 'or .n 7', 7],
    ['0', 'coalesce .n .none 7', 7],
    ["'0'", '.n | default 7', 0],
    ['0', '.n | toString | default 7', 0],
    ['3', '.n | default 7', 3],
  ])('with the parameter %s, {{ %s }} is %s', (value, action, replicas) => {
    const source = `path: chart, helm: { parameters: [{ name: replicas, value: '{{ ${action} }}' }] }`;
    const files = {
      ...CHART,
      ...applicationSet(`list: { elements: [{ n: ${value} }] }`.replace('n:', "'n':"), source),
    };
    expect(inProd(files)).toEqual([`prod shop/web ${replicas}×100m`]);
  });

  test.each([
    ['${ARGOCD_APP_PROJECT_NAME}.yaml', 'retail.yaml'],
    ['$ARGOCD_APP_PROJECT_NAME/a.yaml', 'retail/a.yaml'],
    ['a$ARGOCD_APP_SOURCE_TARGET_REVISION$UNSET.yaml', 'a.yaml'],
    ['a$$b.yaml', 'a$b.yaml'],
  ])('the values file %s of a generated Application is %s', (entry, file) => {
    const source = `path: chart, helm: { valueFiles: ['${entry}'] }`;
    const set = applicationSet('list: { elements: [{ team: retail }] }', source, '{{ .team }}');
    expect(inProd({ ...CHART, ...set, [`chart/${file}`]: 'replicas: 4' })).toEqual(['prod shop/web 4×100m']);
  });
});

describe('Flux', () => {
  const APPS = { 'apps/a.yaml': app('a'), 'apps/old/b.yaml': app('b'), 'apps/old/c.yaml': app('c') };
  const flux = (source = '') => ({
    'clusters/prod/apps.yaml': documents(
      fluxSource('GitRepository', `url: '${REPO}', ${source}`),
      fluxKustomization('./apps', { source: 'far', more: 'targetNamespace: shop' }),
    ),
  });
  const ignoring = (...rules) => flux(`ignore: ${JSON.stringify(rules.join('\n'))}`);

  test.each([
    ['a folder at any depth', ignoring('# retired', 'old/'), 'a'],
    ['a rule for folders does not match a file', ignoring('a.yaml/'), 'abc'],
    ['a rule with a slash starts at the root', ignoring('/old', 'old/b.yaml'), 'abc'],
    ['a negation inside an ignored folder', ignoring('/*', '!/apps/old/c.yaml'), 'c'],
    ['a double star', ignoring('apps/**/[ab].yaml'), 'c'],
    ['a .sourceignore from Windows', { ...flux(), '.sourceignore': withBomAndCrlf('b.yaml  \n*.md\n') }, 'ac'],
    ['a nested .sourceignore', { ...flux(), '.sourceignore': 'old', 'apps/old/.sourceignore': '!/b.yaml' }, 'ab'],
    ['spec.ignore after .sourceignore', { ...ignoring('!b.yaml'), 'apps/.sourceignore': 'old' }, 'ab'],
    ['the default rules', { ...flux(), 'apps/.github/d.yaml': app('d'), 'apps/.hidden/e.yaml': app('e') }, 'abce'],
    ['a sparse checkout', flux('sparseCheckout: [./apps/old]'), 'bc'],
    [
      'an ignored kustomization',
      {
        ...ignoring('kustomization.yaml'),
        'apps/old/kustomization.yaml': '{ resources: [b.yaml, c.yaml], namePrefix: x }',
      },
      'abc',
    ],
  ])('ignore rules: %s', (_, files, names) => {
    expect(namesInProd({ ...APPS, ...files }).join('')).toBe(names);
  });

  test('a path that has files from an included repository is not counted', () => {
    const including = (toPath) =>
      inProd({ ...APPS, ...flux(`include: [{ repository: { name: other }, toPath: ${toPath} }]`) });
    expect(including('apps/shared')).toEqual([
      expect.stringContaining('unsupported: its path contains files from another repository'),
    ]);
    expect(including('elsewhere')).toHaveLength(3);
  });

  test('a kustomization that lists an ignored file is not counted, since Flux cannot build it', () => {
    const files = { ...APPS, ...ignoring('old'), 'apps/kustomization.yaml': 'resources: [a.yaml, old/b.yaml]' };
    expect(inProd(files)).toEqual([expect.stringContaining('failed: it needs apps/old/b.yaml')]);
  });

  const [CPU, SET_CPU] = [
    'resources: { requests: { cpu: 3 } }',
    '{ kind: ConfigMap, name: stored, valuesKey: two, targetPath: resources.requests.cpu }',
  ];
  const [WHOLE, SET_REPLICAS] = [
    '{ kind: ConfigMap, name: stored }',
    SET_CPU.replace('resources.requests.cpu', 'replicas'),
  ];
  test.each([
    ['a later document overrides it', [SET_CPU, WHOLE], '', '1×5'],
    ['it overrides an earlier document', [WHOLE, SET_CPU], '', '1×2'],
    ['it overrides a nested inline value', [SET_CPU], CPU, '1×2'],
    ['an inline value wins once an earlier document has supplied the map', [WHOLE, SET_CPU], CPU, '1×3'],
    ['an inline value at the top level wins', [SET_REPLICAS], 'replicas: 4', '4×100m'],
  ])('a targetPath: %s', (_, references, values, size) => {
    const release = helmRelease('chart: ./chart', {
      source: 'kind: GitRepository, name: flux-system',
      more: `valuesFrom: [${references.join()}]\n  values: { ${values} }`,
    });
    const stored = object(
      'v1',
      'ConfigMap',
      'stored@shop',
      `data: { two: '2', values.yaml: '${CPU.replace('3', '5')}' }`,
    );
    expect(inProd({ ...CHART, 'clusters/prod/web.yaml': documents(release, stored) })).toEqual([
      `prod shop/web ${size}`,
    ]);
  });

  test.each([
    ['releaseName: ${name:=${other:=shop}}', 'shop'],
    ['releaseName: web-${TEAM_NAME}', 'web-team-name'],
  ])('a release with an unknown variable is still rendered: %s', (more, name) => {
    const release = helmRelease('chart: ./chart', { source: 'kind: GitRepository, name: flux-system', more });
    expect(namesInProd({ ...CHART, 'clusters/prod/web.yaml': release })).toEqual([name]);
  });

  test('the editor follows a new .sourceignore, and a skip marker for Argo CD as it is typed', async () => {
    const root = folderWith({ ...GIT, ...APPS, ...flux(), 'web/d.yaml': app('d'), ...argo('path: web') });
    const server = await startLanguageServer(root);
    const listWorkloads = async () => {
      const { view } = await server.request('kubeHeadroom/report', { uri: server.uri('apps/a.yaml') });
      return view?.workloads
        .map(({ name }) => name)
        .sort()
        .join('');
    };
    await expect.poll(listWorkloads).toBe('abcd');
    writeFiles(root, { 'apps/.sourceignore': 'old' });
    await server.notify('workspace/didChangeWatchedFiles', {
      changes: [{ uri: server.uri('apps/.sourceignore'), type: 1 }],
    });
    await expect.poll(listWorkloads).toBe('ad');
    await server.open(server.uri('web/d.yaml'), `${app('d')}# +argocd:skip-file-rendering\n`);
    await expect.poll(listWorkloads).toBe('a');
  });
});

describe('a deployer that does not parse', () => {
  const KINDS = {
    Application: 'argoproj.io/v1alpha1',
    ApplicationSet: 'argoproj.io/v1alpha1',
    Kustomization: 'kustomize.toolkit.fluxcd.io/v1',
    HelmRelease: 'helm.toolkit.fluxcd.io/v2',
  };
  const FAULTS = ['{{- if .on }}\npath: a\n{{- end }}', 'path: {{ path }}', 'path: [a', 'path: a\n  b: c\n\td: e'];
  const createBroken = (kind, fault) =>
    `apiVersion: ${KINDS[kind]}\nkind: ${kind}\nmetadata:\n  name: web\nspec:\n${indented(fault)}\n`;
  const listUnparsed = (root) =>
    JSON.parse(cli(root, ['check', '--format=json']).stdout)
      .notCounted.filter(({ cause }) => cause === 'syntax')
      .map(({ file, kind }) => `${file} ${kind}`)
      .sort();

  test.each(FAULTS)('is listed once with its file, and fails --require-complete: %j', (fault) => {
    const kinds = Object.keys(KINDS).sort();
    const root = folderWith({
      ...GIT,
      ...Object.fromEntries(kinds.map((kind) => [`${kind}/a.yaml`, createBroken(kind, fault)])),
    });
    expect(listUnparsed(root)).toEqual(kinds.map((kind) => `${kind}/a.yaml ${kind}`));
    expect(cli(root, ['check', '--require-complete']).status).toBe(2);
  });

  test.each([
    ['an Application deploys its folder', argo('path: apps')],
    ['a kustomization lists it', { 'apps/kustomization.yaml': 'resources: [a.yaml]' }],
  ])('is listed when %s', (_, files) => {
    const root = folderWith({ ...GIT, ...files, 'apps/a.yaml': createBroken('Application', FAULTS[0]) });
    expect(listUnparsed(root)).toEqual(['apps/a.yaml Application']);
  });

  test("a chart's template is not such a deployer", () => {
    expect(
      listUnparsed(
        folderWith({
          ...GIT,
          ...chartIn('apps', '', createBroken('Application', FAULTS[0].replace('.on', '.Values.on'))),
        }),
      ),
    ).toEqual([]);
  });
});
