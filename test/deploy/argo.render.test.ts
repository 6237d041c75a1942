// What Argo CD would deploy, and where the user would change it.
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import {
  app,
  BASE,
  CHART,
  chartIn,
  componentIn,
  cpu,
  expectDeployed,
  expectFoundAndFixed,
  expectOverQuota,
  expectRestIsChecked,
  generateMistyped,
  gitConfig,
  HERE,
  indented,
  listDeployed,
  memory,
  OTHER_REPO,
  OVERSIZING,
  QUOTA,
  replacing,
  REPO,
  withBomAndCrlf,
  withSpec,
} from '../support/gitops';
import { documents } from '../support/manifests';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => {
  requireProgram('kustomize', "conda-forge's kustomize");
  requireProgram('helm', "conda-forge's kubernetes-helm");
});

const API = 'argoproj.io/v1alpha1';
const PROD = 'name: prod, namespace: shop';
const IN_CLUSTER = 'server: https://kubernetes.default.svc, namespace: shop';

const from = (path, more = '', url = REPO) => `{ repoURL: '${url}', path: '${path}', ${more} }`;
const application = (name, source, to = PROD) =>
  withSpec(API, 'Application', `${name}@argocd`, [
    `destination: { ${to} }`,
    `source${source.startsWith('[') ? 's' : ''}: ${source}`,
  ]);
const web = (source, to = PROD) => ({ 'argo/web.yaml': application('web', source, to) });
/** A source in block style, whose lines can be told apart. */
const block = (path, tool, options) => `\n  repoURL: ${REPO}\n  path: ${path}\n  ${tool}:\n${indented(options, 4)}`;
const helm = (options, files = {}) => ({ ...CHART, ...web(block('chart', 'helm', options)), ...files });
const kustomize = (options, files = {}) => ({ ...BASE, ...web(block('base', 'kustomize', options)), ...files });
const parameter = (name, value) => `parameters: [{ name: ${name}, value: '${value}' }]`;
const MEMORY = 'resources.requests.memory';

describe('an Application', () => {
  const PLAIN = { 'plain/web.yaml': app() };
  const tree = (options) => ({
    ...web(from('plain', `directory: { ${options} }`)),
    'plain/a.yaml': app('a'),
    'plain/b.json': JSON.stringify(parse(app('b'))),
    'plain/deep/c.yml': app('c'),
  });
  const inProd = (...names) => names.map((name) => `prod shop/${name} 1×100m`);
  const withRef = (url) => ({
    ...CHART,
    'env/prod.yaml': cpu(2),
    ...web(`[${from('chart', 'helm: { valueFiles: [$env/env/prod.yaml] }')}, { repoURL: '${url}', ref: env }]`),
  });

  test.each([
    [
      'the last of two folders wins',
      { 'a/web.yaml': app(), 'b/web.yaml': app('web', { cpu: 2 }), ...web(`[${from('b')}, ${from('a')}]`) },
      'prod shop/web 1×100m',
    ],
    [
      'the last of two renders wins',
      { ...CHART, ...BASE, ...web(`[${from('base')}, ${from('chart', `helm: { valuesObject: { ${cpu(2)} } }`)}]`) },
      'prod shop/web 1×2',
    ],
    [
      'a folder wins over a chart before it',
      { ...CHART, 'a/web.yaml': app('web', { cpu: 2 }), ...web(`[${from('chart')}, ${from('a')}]`) },
      'prod shop/web 1×2',
    ],
    ['$ref starts at the root', withRef(REPO), 'prod shop/web 1×2'],
    [
      '$ref to another repository',
      withRef(OTHER_REPO),
      /^prod Application web unfetched: .*other/,
      /prod\.yaml unclaimed/,
    ],
    ['$ref to no source', helm('valueFiles: [$env/prod.yaml]'), /failed: none of its sources has ref: env/],
    [
      'a glob, in lexical order',
      helm('valueFiles: [env/*.yaml]', { 'chart/env/b.yaml': cpu(3), 'chart/env/a.yaml': `replicas: 2\n${cpu(2)}` }),
      'prod shop/web 2×3',
    ],
    [
      'a glob leaves a named file in its place',
      helm('valueFiles: [env/b.yaml, env/*.yaml]', { 'chart/env/b.yaml': cpu(3), 'chart/env/a.yaml': cpu(2) }),
      'prod shop/web 1×2',
    ],
    ['a glob that finds nothing', helm('valueFiles: [env/*.yaml]'), /failed: .*env\/\*\.yaml/],
    [
      'a path from the root',
      helm('valueFiles: [/env/$ARGOCD_APP_NAME.yaml]', { 'env/web.yaml': cpu(2) }),
      'prod shop/web 1×2',
    ],
    ['a path out of the repository', helm('valueFiles: [../../prod.yaml]'), /failed: .*is outside the repository/],
    ['a missing file', helm('valueFiles: [prod.yaml]'), /^prod Application web failed: .*prod\.yaml/],
    [
      'a missing file that may be',
      helm('valueFiles: [prod.yaml, x/*.yaml]\nignoreMissingValueFiles: true'),
      ...inProd('web'),
    ],
    [
      'parameters beat values',
      helm(`${parameter('replicas', 4)}\nvalues: 'replicas: 2'\nreleaseName: eu`),
      'prod shop/eu 4×100m',
    ],
    ['valuesObject drops values', helm(`values: 'replicas: 2'\nvaluesObject: { ${cpu(2)} }`), 'prod shop/web 1×2'],
    [
      'empty options choose no tool',
      { ...CHART, ...web(from('chart', 'kustomize: {}, directory: { recurse: false }')) },
      ...inProd('web'),
    ],
    [
      'a chart that is not there',
      { ...PLAIN, ...web(from('plain', 'helm: { releaseName: eu }')) },
      /^plain /,
      /failed: .*no chart/,
    ],
    [
      'a plugin',
      { ...CHART, ...web(from('chart', 'plugin: { name: mine }')) },
      /^chart /,
      /^prod Application web unsupported: .*plugin/,
    ],
    [
      '.argocd-source.yaml, and then its own',
      helm(parameter('replicas', 2), {
        'chart/.argocd-source.yaml': `helm: { releaseName: eu, ${parameter('replicas', 3)} }`,
        'chart/.argocd-source-web.yaml': `helm: { ${parameter('replicas', 4)} }`,
      }),
      'prod shop/eu 4×100m',
    ],
    [
      'Kustomize patches and namespace',
      kustomize(`namespace: eu\nnameSuffix: -b\n${replacing('/spec/replicas', 3)}`),
      'prod eu/web-b 3×100m',
    ],
    [
      'Kustomize components',
      kustomize(
        'components: [../big, ../none]\nignoreMissingComponents: true',
        componentIn('big', 'replicas: [{ name: web, count: 5 }]'),
      ),
      'prod shop/web 5×100m',
    ],
    [
      'the destination only fills in a namespace',
      { ...BASE, 'base/web.yaml': app('web@own'), ...web(from('base')) },
      'prod own/web 1×100m',
    ],
    [
      'anchors and merges',
      { ...CHART, ...web(`[&one ${from('chart')}, { <<: *one, helm: { releaseName: eu } }]`) },
      ...inProd('eu', 'web'),
    ],
    ['JSON', { ...PLAIN, 'argo/web.json': JSON.stringify(parse(application('web', from('plain')))) }, ...inProd('web')],
    [
      'a server',
      { ...PLAIN, ...web(from('plain'), 'server: https://eu.example.com:6443/, namespace: shop') },
      'eu.example.com shop/web 1×100m',
    ],
    ['the in-cluster address', { ...PLAIN, ...web(from('plain'), IN_CLUSTER) }, 'shop/deploy shop/web 1×100m'],
    [
      'the in-cluster name',
      { ...PLAIN, ...web(from('plain'), 'name: in-cluster, namespace: shop') },
      'shop/deploy shop/web 1×100m',
    ],
    ['another repository', web(from('plain', '', OTHER_REPO)), /^prod Application web unfetched/],
    ['a path that is not there', web(from('plain')), /failed: its path plain contains no/],
    ['a path that leaves', web(from('../plain')), /failed: .*is outside the repository/],
  ])('%s', (_, files, ...wanted) => expectDeployed(files, ...wanted));

  test.each([
    ['', ['a', 'b']],
    ['recurse: true', ['a', 'b', 'c']],
    ["recurse: true, include: '*.yml'", ['c']],
    ["recurse: true, include: '{a.yaml,deep/*}'", ['a', 'c']],
    ["recurse: true, include: '*.y*ml', exclude: 'deep/*'", ['a']],
  ])('a directory with { %s }', (options, names) =>
    expect(listDeployed(tree(options)).filter((one) => one.startsWith('prod '))).toEqual(inProd(...names)),
  );

  test('a URL has many spellings', () => {
    const urls = [
      'git@git.example.com:shop/deploy.git',
      'ssh://git@git.example.com:22/shop/deploy',
      'https://me@Git.Example.com/Shop/deploy/',
    ];
    const all = urls.map((url, index) => application(`web${index}`, from('chart', '', url)));
    expectDeployed({ ...CHART, 'argo/all.yaml': documents(...all) }, ...inProd('web0', 'web1', 'web2'));
  });

  const DEV = { 'argo/dev.yaml': application('dev', from('base'), 'name: dev') };
  const INLINE = `valuesObject:\n  replicas: 2\n  ${memory('1Gi')}${HERE}`;
  test.each([
    ['valuesObject', helm(INLINE)],
    ['values', helm(`values: |\n  replicas: 2\n  ${memory('1Gi')}${HERE}`)],
    [
      'a parameter',
      helm(`valuesObject: { ${memory('2Gi')} }\nparameters:\n  - name: ${MEMORY}\n    value: 1Gi${HERE}`),
    ],
    [
      'the last values file',
      helm('valueFiles: [/a.yaml, /b.yaml]', { 'a.yaml': memory('1Gi'), 'b.yaml': `\n${memory('1Gi')}${HERE}` }),
    ],
    ['a file by $ref', { ...withRef(REPO), 'env/prod.yaml': memory('1Gi') + HERE }],
    [
      'the second source',
      {
        ...CHART,
        ...web(
          `[${from('chart')},\n  ${from('chart', `helm: { releaseName: eu, ${parameter(MEMORY, '1Gi')} }`)}]${HERE}`,
        ),
      },
    ],
    [
      '.argocd-source.yaml',
      helm(parameter('replicas', 2), { 'chart/.argocd-source.yaml': `helm:\n  ${parameter(MEMORY, '1Gi')}${HERE}` }),
      { fixedIn: 'argo/web.yaml' },
    ],
    ['a Kustomize operation', kustomize(OVERSIZING.operation, DEV)],
    ['a Kustomize patch', kustomize(OVERSIZING.merge, DEV)],
    [
      'a file with CRLF and a BOM',
      {
        ...CHART,
        'argo/web.yaml': withBomAndCrlf(helm(`values: |\n  replicas: 2\n  ${memory('1Gi')}${HERE}`)['argo/web.yaml']),
      },
    ],
    [
      'a git worktree',
      helm(INLINE, {
        '.git/config': undefined,
        '.git': 'gitdir: .main/worktrees/one\n',
        '.main/worktrees/one/commondir': '../..\n',
        '.main/config': gitConfig(REPO),
      }),
    ],
    ['a guess, with no remote', helm(INLINE, { '.git/config': '' }), { severity: 'warning' }],
    [
      'a guess, with values from a URL',
      helm(`valueFiles: [https://example.com/prod.yaml]\n${INLINE}`),
      { severity: 'warning' },
    ],
  ])('a finding and its fix: %s', (_, files, options = {}) => expectFoundAndFixed(files, options));

  const POLICY = { 'policy/quota.yaml': QUOTA, 'argo/policy.yaml': application('policy', from('policy')) };
  test.each([
    ['a parameter', helm(parameter('replicas', 3) + HERE)],
    ['Kustomize replicas', kustomize(`replicas:\n  - name: web\n    count: 3${HERE}`, DEV)],
    [
      'the last source',
      {
        ...CHART,
        ...BASE,
        ...web(`[${from('base')},\n  ${from('chart', 'helm: { valuesObject: { replicas: 3 } }')}]${HERE}`),
      },
    ],
  ])("another Application's quota is exceeded by %s", (_, files) => expectOverQuota({ ...files, ...POLICY }));
});

describe('an app of apps', () => {
  const root = (path, more = '', end = '') => ({ 'root.yaml': application('root', from(path, more) + end) });
  const child = (options = 'releaseName: web') => application('web', block('chart', 'helm', options), IN_CLUSTER);
  const ofChart = (values) => ({
    ...CHART,
    ...chartIn('apps', 'web: {}\n', child('valuesObject: {{ toJson .Values.web }}')),
    ...root('apps', 'helm: { valueFiles: [/prod.yaml] }'),
    'prod.yaml': values,
  });
  const ofOverlay = (patches) => ({
    ...CHART,
    ...root('apps/prod'),
    'apps/base/kustomization.yaml': 'resources: [web.yaml]',
    'apps/base/web.yaml': child(`valuesObject: { ${memory('64Mi')} }`),
    'apps/prod/kustomization.yaml': `resources: [../base]\n${patches}`,
  });
  const chain = (length) => ({
    ...Object.fromEntries(
      Array.from({ length }, (_, at) => [`step${at}/app.yaml`, application(`step${at}`, from(`step${at + 1}`))]),
    ),
    [`step${length}/web.yaml`]: app(),
  });
  const WEB = 'prod shop/web 1×100m';

  test.each([
    ['plain', { ...CHART, ...root('apps'), 'apps/web.yaml': child() }, WEB],
    ['from a kustomization', ofOverlay(''), WEB],
    ['from a chart', ofChart('web: { replicas: 3 }'), 'prod shop/web 3×100m'],
    [
      'that manages itself',
      { ...CHART, 'apps/root.yaml': application('root', from('apps'), IN_CLUSTER), 'apps/web.yaml': child() },
      'shop/deploy shop/web 1×100m',
    ],
    [
      'that manages its own kustomization',
      {
        ...CHART,
        'apps/kustomization.yaml': 'resources: [all.yaml]',
        'apps/all.yaml': documents(application('root', from('apps'), IN_CLUSTER), child(), app('own@shop')),
      },
      'shop/deploy shop/own 1×100m',
      'shop/deploy shop/web 1×100m',
    ],
    [
      'in a circle',
      { 'a/app.yaml': application('a', from('b')), 'b/app.yaml': application('b', from('a')), 'b/web.yaml': app() },
      WEB,
    ],
    ['as deep as may be', chain(10), WEB],
    ['too deep', chain(11), /\/web /, /^prod Application step10 limit: .*nested more than 10 levels/],
  ])('%s', (_, files, ...wanted) => expectDeployed(files, ...wanted));

  test.each([
    ["the parent's values", ofChart(`web:\n  ${memory('1Gi')}${HERE}`)],
    [
      "the parent's values, through a string",
      {
        ...ofChart(`web:\n  ${memory('1Gi')}${HERE}`),
        'apps/templates/all.yaml': child('values: |\n  {{- toYaml .Values.web | nindent 8 }}'),
      },
    ],
    [
      "the parent's inline values, through a parameter",
      {
        ...ofChart(''),
        ...root('apps', 'helm: { valuesObject: { size: 1Gi } }', HERE),
        'apps/templates/all.yaml': child(parameter(MEMORY, '{{ .Values.size }}')),
      },
    ],
    [
      "the overlay's patch",
      ofOverlay(replacing('/spec/source/helm/valuesObject/resources/requests/memory', `1Gi${HERE}`, 'Application')),
    ],
  ])('a finding and its fix: %s', (_, files) => expectFoundAndFixed(files));
});

describe.each([
  ['the old syntax', false],
  ['Go templates', true],
])('an ApplicationSet in %s', (_, isGo) => {
  const [get, PATH] = [(name) => `{{${isGo ? ' .' : ''}${name}}}`, isGo ? '{{ .path.path }}' : '{{path}}'];
  const set = (generator, source, { cluster = get('env'), name = 'web', more = '' } = {}) => ({
    'argo/set.yaml': withSpec(API, 'ApplicationSet', 'all@argocd', [
      `goTemplate: ${isGo}\ngenerators:\n  - ${generator}\n${more}\ntemplate:\n  metadata: { name: '${name}' }\n  spec:`,
      indented(`destination: { name: '${cluster}', namespace: shop }\nsource: ${source}`, 4),
    ]),
  });
  const ofChart = (generator, options, rest = {}) => ({
    ...CHART,
    ...set(generator, block('chart', 'helm', options), rest),
  });
  const list = (...elements) => `list: { elements: [${elements.map((one) => `{ ${one} }`).join()}] }`;
  const git = (rules, url = REPO) => `git: { repoURL: '${url}', revision: HEAD, ${rules} }`;
  const matrix = (...generators) => `matrix: { generators: [${generators.map((one) => `{ ${one} }`).join()}] }`;
  const many = (key, length) => list(...Array.from({ length }, (_, at) => `${key}: n${at}`));
  const REPLICAS = parameter('replicas', get('size.count'));
  const FILES = git("files: [{ path: 'envs/*/config.*' }]");
  const ENVS = {
    'envs/dev/config.yaml': 'env: dev\nsize: { count: 2 }',
    'envs/eu/prod/config.json': '{"env": "prod", "size": {"count": 3}}',
  };
  const BOTH = ['dev shop/web 2×100m', 'prod shop/web 3×100m'];

  test.each([
    [
      'a list',
      ofChart(
        list('env: dev, values: { count: "2" }', 'env: prod, values: { count: "3" }'),
        parameter('replicas', get('values.count')),
      ),
      ...BOTH,
    ],
    [
      'a selector',
      ofChart(`{ ${list('env: dev', 'env: prod')}, selector: { matchLabels: { env: prod } } }`, 'releaseName: web'),
      'prod shop/web 1×100m',
    ],
    ['Git files', { ...ENVS, ...ofChart(FILES, REPLICAS) }, ...BOTH],
    [
      'a Git file that is broken',
      { ...ENVS, 'envs/dev/config.yaml': 'env: [', ...ofChart(FILES, REPLICAS) },
      /^chart /,
      /failed: .*envs\/dev\/config\.yaml/,
    ],
    [
      'Git directories',
      {
        'apps/My_Shop/deep/no.txt': '',
        'apps/My_Shop/web.yaml': app(),
        'apps/old/values.yaml': 'a: 1',
        'apps/.hidden/values.yaml': 'a: 1',
        ...set(git('directories: [{ path: apps/old, exclude: true }, { path: apps/* }]'), from(PATH), {
          cluster: get('path.basenameNormalized'),
        }),
      },
      'my-shop shop/web 1×100m',
    ],
    [
      'a segment of a path',
      {
        'prod/web/web.yaml': app(),
        ...set(git("directories: [{ path: '*/web' }]"), from(PATH), {
          cluster: isGo ? '{{ index .path.segments 0 }}' : '{{path[0]}}',
        }),
      },
      'prod shop/web 1×100m',
    ],
    [
      'a matrix whose second generator uses the first',
      {
        ...ENVS,
        ...ofChart(matrix(list('at: dev', 'at: eu'), git(`files: [{ path: 'envs/${get('at')}/*' }]`)), REPLICAS),
      },
      ...BOTH,
    ],
    [
      'another repository',
      ofChart(git('files: [{ path: a.yaml }]', OTHER_REPO), REPLICAS),
      /chart/,
      /ApplicationSet all unfetched/,
    ],
    [
      'a generator that needs the cluster',
      set('clusters: {}', from('web')),
      /^null ApplicationSet all unsupported: its clusters generator/,
    ],
    [
      'the same in a matrix',
      set(matrix(list('env: prod'), 'scmProvider: {}'), from('web')),
      /unsupported: its scmProvider generator/,
    ],
    [
      'an unknown parameter',
      set(list('env: prod'), from(get('folder'))),
      /^prod ApplicationSet all unsupported: no generator provides a value for .*folder/,
    ],
    [
      'too many',
      set(matrix(many('env', 50), many('app', 41)), from('web')),
      /limit: it exceeds the limit of 2000 generated Applications/,
    ],
    ...(isGo
      ? [
          [
            'functions',
            ofChart(list('env: PROD'), parameter('replicas', '{{ default "4" .n }}'), {
              cluster: '{{ .env | lower }}',
              name: '{{ printf "%s-%s" "web" .env | lower }}',
            }),
            'prod shop/web-prod 4×100m',
          ],
          [
            'a default for a map',
            set(list('env: prod, a: { b: c }'), from('{{ .a | default "web" }}')),
            /failed: its path map\[b:c\] contains no/,
          ],
          [
            'a condition',
            { 'a/web.yaml': app(), ...set(list('env: prod'), from('{{ if .env }}a{{ end }}')) },
            'prod shop/web 1×100m',
          ],
          [
            'a name that cannot be worked out',
            ofChart(list('env: prod, a: x', 'env: prod, a: z'), 'valueFiles: []', { name: '{{ .other }}' }),
            'prod shop/all-1 1×100m',
            'prod shop/all-2 1×100m',
          ],
          [
            'a patch of the template',
            ofChart(list('env: prod'), 'releaseName: web', {
              more: `templatePatch: '{"spec": {"source": {"helm": {"releaseName": "{{ .env }}"}}}}'`,
            }),
            'prod shop/prod 1×100m',
          ],
        ]
      : []),
  ])('%s', (_, files, ...wanted) => expectDeployed(files, ...wanted));

  const ELEMENTS = `list:\n      elements:\n        - { env: dev, size: 64Mi }\n        - { env: prod, size: 1Gi }${HERE}`;
  const SIZE = parameter(MEMORY, get('size'));
  test.each([
    ['an element, by a parameter', ofChart(ELEMENTS, SIZE)],
    ['an element, by valuesObject', ofChart(ELEMENTS, `valuesObject: { ${memory(`'${get('size')}'`)} }`)],
    [
      'an element, by values',
      ofChart(ELEMENTS, `values: |\n  resources:\n    requests:\n      memory: ${get('size')}`),
    ],
    [
      'an element in a matrix',
      ofChart(
        `matrix:\n      generators:\n        - ${list('a: b')}\n        - ${indented(ELEMENTS, 6).trimStart()}`,
        SIZE,
      ),
    ],
    [
      'a YAML file',
      {
        ...ofChart(FILES, SIZE),
        'envs/dev/config.yaml': 'env: dev\nsize: 64Mi',
        'envs/prod/config.yaml': withBomAndCrlf(`env: prod\nsize: 1Gi${HERE}`),
      },
    ],
    [
      'a JSON file',
      {
        ...ofChart(FILES, SIZE),
        'envs/all/config.json': `[{"env": "dev", "size": "64Mi"},\n{"env": "prod", "size": "1Gi"}]${HERE}`,
      },
    ],
    [
      "a generator's values",
      {
        ...ENVS,
        ...ofChart(
          git('files: [{ path: envs/eu/* }], values: { size: 1Gi }') + HERE,
          parameter(MEMORY, get('values.size')),
        ),
      },
    ],
    [
      "an element's values file",
      {
        ...ofChart(list('env: dev', 'env: prod'), `valueFiles: ['/${get('env')}.yaml']`),
        'dev.yaml': cpu(1),
        'prod.yaml': memory('1Gi') + HERE,
      },
    ],
  ])('a finding and its fix: %s', (_, files) => expectFoundAndFixed(files));
});

describe('what is half typed', () => {
  const source = from('plain', `ref: a, directory: { include: '*', exclude: b }`);
  const inAllWays = (kind, spec) =>
    documents(
      ...[...generateMistyped(parse(spec))].map((one, at) => withSpec(API, kind, `app${at}`, [JSON.stringify(one)])),
    );
  const OPTIONS = `valueFiles: ['*.yml'], values: 'a: b', valuesObject: { a: b }, ${parameter('a', 'b')}, fileParameters: [{ path: a }]`;
  const GENERATORS = `[{ list: { elements: [{ a: b }], elementsYaml: '[]', template: { spec: {} } }, selector: { matchExpressions: [{ key: a }] } },
    { matrix: { generators: [{ git: { repoURL: '${REPO}', files: [{ path: 'plain/*' }], values: { a: b } } }, { git: { repoURL: '${REPO}', directories: [{ path: '*' }] } }] } }]`;

  test.each([
    ['a directory', inAllWays('Application', `{ destination: { server: a }, sources: [${source}] }`)],
    ['Helm options', inAllWays('Application', `source: ${from('chart', `helm: { ${OPTIONS} }`)}`)],
    [
      'Kustomize options',
      inAllWays(
        'Application',
        `source: ${from('base', 'kustomize: { replicas: [{ count: 1 }], patches: [{ patch: a }], components: [a] }')}`,
      ),
    ],
    [
      'generators',
      inAllWays(
        'ApplicationSet',
        `{ goTemplate: true, templatePatch: 'source: {{ .a', generators: ${GENERATORS}, template: { spec: { source: ${from('{{ .a }}')} } } }`,
      ),
    ],
    ['an alias inside its anchor', helm('valuesObject: &all { again: *all }')['argo/web.yaml']],
    ['an open bracket', helm('valueFiles: [')['argo/web.yaml']],
  ])('%s', (_, text) => expectRestIsChecked({ ...CHART, ...BASE, 'plain/a.yaml': 'a: b', 'argo/all.yaml': text }));
});
