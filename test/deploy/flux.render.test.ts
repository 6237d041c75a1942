// What Flux would deploy, and where the user would change it.
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { substituteVariables } from '../../server/src/deploy/flux/substitute';
import {
  app,
  appWith,
  BASE,
  CHART,
  checkAndFix,
  componentIn,
  cpu,
  expectDeployed,
  expectFoundAndFixed,
  expectOverQuota,
  expectRestIsChecked,
  generateMistyped,
  HERE,
  indented,
  memory,
  OTHER_REPO,
  OVERSIZING,
  QUOTA,
  replacing,
  REPO,
  withBomAndCrlf,
  withSpec,
} from '../support/gitops';
import { documents, object } from '../support/manifests';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => {
  requireProgram('kustomize', "conda-forge's kustomize");
  requireProgram('helm', "conda-forge's kubernetes-helm");
});

const [KUSTOMIZE, HELM, SOURCE] = [
  'kustomize.toolkit.fluxcd.io/v1',
  'helm.toolkit.fluxcd.io/v2',
  'source.toolkit.fluxcd.io/v1',
];
const sourceRef = (name = 'flux-system', kind = 'GitRepository') =>
  `sourceRef: { kind: ${kind}, name: ${name}, namespace: flux-system }`;
const source = (kind, name, url) => withSpec(SOURCE, kind, `${name}@flux-system`, [`url: ${url}`]);
const kustomization = (name, path, more = '', from = sourceRef()) =>
  withSpec(KUSTOMIZE, 'Kustomization', `${name}@flux-system`, [`path: ${path}`, from, more]);
const cluster = (name, path, more = '') => ({ [`clusters/${name}/apps.yaml`]: kustomization('apps', path, more) });
const prod = (path, more = '') => cluster('prod', path, `targetNamespace: shop\n${more}`);
const configMap = (name, data) => object('v1', 'ConfigMap', name, `data:\n${indented(data)}`);
const secret = (name, body) => object('v1', 'Secret', name, body);
const base64 = (text) => Buffer.from(text).toString('base64');
const bootstrap = (name) => ({
  [`clusters/${name}/flux-system/kustomization.yaml`]: 'resources: [gotk-components.yaml, gotk-sync.yaml]',
  [`clusters/${name}/flux-system/gotk-components.yaml`]: app('controller@flux-system'),
  [`clusters/${name}/flux-system/gotk-sync.yaml`]: documents(
    source('GitRepository', 'flux-system', 'ssh://git@git.example.com/shop/deploy'),
    kustomization('flux-system', `./clusters/${name}`),
  ),
});
const DEV = cluster('dev', './apps', 'postBuild: { substitute: { SIZE: 64Mi } }');
const WEB = 'prod shop/web 1×100m';

describe('a Kustomization', () => {
  const fromSource = (url) => ({
    'clusters/prod/apps.yaml': documents(
      source('GitRepository', 'team', url),
      kustomization('apps', './base', 'targetNamespace: shop', sourceRef('team')),
    ),
  });
  const substituting = (request, postBuild, ...stores) => ({
    'apps/web.yaml': appWith(request),
    ...prod('./apps', `postBuild:\n${indented(postBuild)}`),
    'clusters/prod/stores.yaml': documents(...stores),
  });
  const storesNamed = (...names) =>
    `substituteFrom: [${names.map((name) => `{ kind: ${name === 'hidden' ? 'Secret' : 'ConfigMap'}, name: ${name} }`).join()}]`;
  const [ONE, TWO] = [configMap('one@flux-system', 'CPU: "1"'), configMap('two@flux-system', 'CPU: "2"')];
  const ENCRYPTED = secret(
    'hidden@flux-system',
    'stringData: { TOKEN: "ENC[AES256_GCM,data:a]" }\nsops: { version: 3.9.0 }',
  );
  const chain = (length) =>
    Object.fromEntries(
      Array.from({ length }, (_, at) => [`step${at}/next.yaml`, kustomization(`step${at}`, `./step${at + 1}`)]),
    );

  test.each([
    [
      'two bootstrapped clusters',
      {
        ...BASE,
        ...bootstrap('dev'),
        ...bootstrap('prod'),
        ...prod('./base'),
        ...cluster('dev', './base', 'targetNamespace: try'),
      },
      'dev flux-system/controller 1×100m',
      'dev try/web 1×100m',
      'prod flux-system/controller 1×100m',
      WEB,
    ],
    [
      'nested',
      {
        ...BASE,
        ...cluster('prod', './teams'),
        'teams/shop.yaml': kustomization('shop', './base', 'targetNamespace: shop'),
      },
      WEB,
    ],
    [
      'generated, from files and kustomizations',
      {
        ...prod('./apps'),
        'apps/deep/a.yml': app('a'),
        'apps/b/kustomization.yaml': 'resources: [../../base]',
        'apps/notes.yaml': 'a: b',
        ...BASE,
      },
      'prod shop/a 1×100m',
      WEB,
    ],
    ['targetNamespace overrides a file', { ...prod('apps'), 'apps/web.yaml': app('web@own') }, WEB],
    [
      'targetNamespace overrides a kustomization',
      { ...BASE, ...prod('/base/'), 'base/kustomization.yaml': 'namespace: own\nresources: [web.yaml]' },
      WEB,
    ],
    [
      'patches and a prefix',
      { ...BASE, ...prod('./base', `namePrefix: eu-\n${replacing('/spec/replicas', 3)}`) },
      'prod shop/eu-web 3×100m',
    ],
    [
      'components',
      {
        ...BASE,
        ...componentIn('big', 'replicas: [{ name: web, count: 5 }]'),
        ...prod('./base', 'components: [../big]'),
      },
      'prod shop/web 5×100m',
    ],
    [
      'a kubeconfig',
      { ...BASE, ...prod('./base', 'kubeConfig: { secretRef: { name: edge } }') },
      'edge shop/web 1×100m',
    ],
    ['this repository by another name', { ...BASE, ...fromSource(REPO) }, WEB],
    ['another repository', fromSource(OTHER_REPO), /^prod Kustomization apps unfetched: .*other/],
    [
      'a source out of view',
      { 'clusters/prod/apps.yaml': kustomization('apps', './base', '', sourceRef('team')) },
      /unsupported: its source, GitRepository team, was not found/,
    ],
    ['a path that is not there', prod('./none'), /failed: its path \.\/none contains no manifests/],
    [
      'a circle',
      {
        ...prod('./a'),
        'a/b.yaml': kustomization('b', './b'),
        'b/a.yaml': kustomization('a', './a', 'targetNamespace: shop'),
        'a/web.yaml': app(),
      },
      WEB,
    ],
    [
      'too deep',
      { ...cluster('prod', './step0'), ...chain(10) },
      /^prod Kustomization step9 limit: .*more than 10 levels/,
    ],
    ['the later store wins', substituting('cpu: ${CPU}', storesNamed('two', 'one'), ONE, TWO), 'prod shop/web 1×1'],
    [
      'substitute beats a store',
      substituting('cpu: ${CPU}', `substitute: { CPU: "3" }\n${storesNamed('one')}`, ONE),
      'prod shop/web 1×3',
    ],
    [
      'a Secret',
      substituting('cpu: ${CPU}', storesNamed('hidden'), secret('hidden@flux-system', `data: { CPU: ${base64('4')} }`)),
      'prod shop/web 1×4',
    ],
    [
      'a line break in a value',
      substituting('cpu: ${CPU}m', storesNamed('one'), configMap('one@flux-system', 'CPU: |\n  300')),
      'prod shop/web 1×300m',
    ],
    [
      'a default, where a store is out of view',
      substituting('cpu: ${SIZE:=5}', storesNamed('one', 'hidden'), ONE),
      'prod shop/web 1×null',
    ],
    [
      'a default, where an encrypted store lacks the name',
      substituting('cpu: ${SIZE:=5}', storesNamed('hidden'), ENCRYPTED),
      'prod shop/web 1×5',
    ],
    [
      'an encrypted value',
      substituting('cpu: ${TOKEN:=5}', storesNamed('one', 'hidden'), ONE, ENCRYPTED),
      'prod shop/web 1×null',
    ],
    ['a default, with no variables at all', substituting('cpu: ${SIZE:=5}', 'substitute: {}'), 'prod shop/web 1×null'],
    [
      'a store that another Kustomization deploys',
      {
        ...substituting('cpu: ${CPU}', storesNamed('two'), kustomization('settings', './settings')),
        'settings/kustomization.yaml': 'resources: [two.yaml]',
        'settings/two.yaml': TWO,
      },
      'prod shop/web 1×2',
    ],
  ])('%s', (_, files, ...wanted) => expectDeployed(files, ...wanted));

  const SIZE = `substitute:\n  OTHER: 1Gi\n  SIZE: 1Gi${HERE}`;
  test.each([
    ['an operation', { ...BASE, ...cluster('dev', './base'), ...prod('./base', OVERSIZING.operation) }],
    ['a patch', { ...BASE, ...cluster('dev', './base'), ...prod('./base', OVERSIZING.merge) }],
    ['a patch, in a bootstrapped cluster', { ...BASE, ...bootstrap('prod'), ...prod('./base', OVERSIZING.merge) }],
    [
      'a patch with CRLF and a BOM',
      {
        ...BASE,
        ...cluster('dev', './base'),
        'clusters/prod/apps.yaml': withBomAndCrlf(kustomization('apps', './base', OVERSIZING.operation)),
      },
    ],
    ['substitute', { ...DEV, ...substituting('memory: ${SIZE:=64Mi}', SIZE) }],
    [
      'substitute, in a bootstrapped cluster',
      { ...DEV, ...bootstrap('prod'), ...substituting('memory: "${SIZE}"', SIZE) },
    ],
    [
      'substituteFrom',
      {
        ...DEV,
        ...substituting('memory: ${SIZE}', storesNamed('one'), configMap('one@flux-system', `SIZE: 1Gi${HERE}`)),
      },
    ],
  ])('a finding and its fix: %s', (_, files) => expectFoundAndFixed(files));

  test.each([
    ['${A} $A $${A} ${NONE}', 'a-b-c $A ${A} ${NONE}'],
    ['${A:=x} ${NONE:=x} ${NONE:-x} ${EMPTY:=x} ${NONE:=}.', 'a-b-c x x x .'],
    ['${NONE:=${A}} ${A:=${NONE}}', 'a-b-c a-b-c'],
    ['${A:2} ${A:2:1} ${A/-/+} ${A//-/} ${A^^}', 'b-c b a+b-c abc A-B-C'],
    ['${A#a-} ${A%-c} ${A%x} ${A%-*}', 'b-c a-b a-b-c ${A%-*}'],
    ['${constructor} ${A', '${constructor} ${A'],
  ])('the forms of %s', (text, wanted) => {
    const variables = { A: { value: 'a-b-c' }, EMPTY: { value: '' } };
    const optedOut = `metadata:\n  labels:\n    kustomize.toolkit.fluxcd.io/substitute: disabled\na: ${text}\n`;
    expect(substituteVariables(documents(`a: ${text}\n`, optedOut), { variables, isComplete: true })).toBe(
      documents(`a: ${wanted}\n`, optedOut),
    );
  });
});

describe('a HelmRelease', () => {
  const release = (more = '', { name = 'web@shop', chart = `chart: ./chart, ${sourceRef()}` } = {}) =>
    withSpec(HELM, 'HelmRelease', name, [`chart: { spec: { ${chart} } }`, more]);
  const deploying = (text, ...others) => ({
    ...CHART,
    ...cluster('prod', './apps'),
    'apps/web.yaml': text,
    'apps/others.yaml': documents(...others),
  });
  const valuesFrom = (...entries) => `valuesFrom: [${entries.map((entry) => `{ ${entry} }`).join()}]`;
  const [FROM_MAP, FROM_SECRET] = ['kind: ConfigMap, name: sizes', 'kind: Secret, name: sizes'];
  const sizes = (values, name = 'sizes@shop') => configMap(name, `values.yaml: |\n${indented(values)}`);
  const withFiles = (list, files) => ({
    ...deploying(release('', { chart: `chart: chart, ${sourceRef()}, valuesFiles: [${list}]` })),
    ...files,
  });
  const generating = (values) => ({
    ...deploying(release(valuesFrom(FROM_MAP))),
    'apps/kustomization.yaml':
      'namespace: shop\nresources: [web.yaml]\nconfigurations: [names.yaml]\nconfigMapGenerator: [{ name: sizes, files: [values.yaml=prod.yaml] }]',
    'apps/names.yaml':
      'nameReference: [{ kind: ConfigMap, version: v1, fieldSpecs: [{ path: spec/valuesFrom/name, kind: HelmRelease }] }]',
    'apps/prod.yaml': values,
  });
  const overlaid = (values, base = `values: { ${memory('64Mi')} }`) => ({
    ...CHART,
    ...cluster('dev', './apps/base'),
    ...cluster('prod', './apps/prod'),
    'apps/base/kustomization.yaml': 'resources: [web.yaml]',
    'apps/base/web.yaml': release(base),
    'apps/prod/kustomization.yaml': 'resources: [../base]\npatches: [{ path: web.yaml }]',
    'apps/prod/web.yaml': withSpec(HELM, 'HelmRelease', 'web@shop', [`values:\n  ${values}`]),
  });
  const postRenderers = (...all) =>
    `postRenderers:${all.map((one) => `\n  - kustomize:\n${indented(one, 6)}`).join('')}`;
  const remote = (more) => ({ ...cluster('prod', './apps'), 'apps/web.yaml': more });

  test.each([
    ['targetNamespace is in the name', deploying(release('targetNamespace: eu')), 'prod eu/eu-web 1×100m'],
    ['releaseName', deploying(release('targetNamespace: eu\nreleaseName: own')), 'prod eu/own 1×100m'],
    [
      'a long name',
      deploying(release('targetNamespace: a-very-lengthy-target-namespace', { name: 'with-a-nice-object-name' })),
      /\/a-very-lengthy-target-namespace-with-a-n-97af5d7f41f3 /,
    ],
    [
      "its Kustomization's namespace",
      {
        ...deploying(release(valuesFrom(FROM_MAP), { name: 'web' }), sizes('replicas: 2', 'sizes')),
        ...prod('./apps'),
      },
      'prod shop/web 2×100m',
    ],
    [
      'valuesFrom in order, and then values',
      deploying(
        release(`${valuesFrom(FROM_MAP, `${FROM_SECRET}, valuesKey: own`)}\nvalues: { replicas: 4 }`),
        sizes(`replicas: 2\n${cpu(2)}`),
        secret('sizes@shop', `data: { own: ${base64(cpu(3))} }`),
      ),
      'prod shop/web 4×3',
    ],
    [
      'a ConfigMap of another namespace',
      deploying(release(valuesFrom(FROM_MAP)), sizes('replicas: 2', 'sizes@other')),
      WEB,
    ],
    ['a generated ConfigMap', generating('replicas: 2'), 'prod shop/web 2×100m'],
    [
      'targetPath beats values',
      deploying(
        release(
          `${valuesFrom(`${FROM_MAP}, valuesKey: cpu, targetPath: resources.requests.cpu`)}\nvalues: { ${cpu(2)} }`,
        ),
        configMap('sizes@shop', 'cpu: 300m'),
      ),
      'prod shop/web 1×300m',
    ],
    [
      'a quoted value for targetPath',
      deploying(
        release(valuesFrom(`${FROM_MAP}, valuesKey: cpu, targetPath: resources.requests.cpu`)),
        configMap('sizes@shop', `cpu: "'2'"`),
      ),
      'prod shop/web 1×2',
    ],
    [
      'valuesFiles replace the defaults',
      withFiles('env/prod.yaml', { 'env/prod.yaml': 'replicas: 2\nresources: { limits: { cpu: 3 } }' }),
      'prod shop/web 2×3',
    ],
    [
      'valuesFiles that list them',
      withFiles('chart/values.yaml, env/prod.yaml', { 'env/prod.yaml': 'replicas: 2' }),
      'prod shop/web 2×100m',
    ],
    [
      'valuesFiles out of the repository',
      withFiles('../prod.yaml', {}),
      /^chart /,
      /failed: .*is outside the repository/,
    ],
    [
      'postRenderers in order',
      deploying(release(postRenderers(replacing('/spec/replicas', 2), replacing('/spec/replicas', 3)))),
      'prod shop/web 3×100m',
    ],
    ['an overlay in one of two clusters', overlaid('replicas: 3'), 'dev shop/web 1×100m', 'prod shop/web 3×100m'],
    [
      'anchors',
      deploying(release('values: { resources: { limits: &all { cpu: 2, memory: 1Gi }, requests: *all } }')),
      'prod shop/web 1×2',
    ],
    [
      'a HelmChart',
      deploying(
        withSpec(HELM, 'HelmRelease', 'web@shop', ['chartRef: { kind: HelmChart, name: web }']),
        withSpec(SOURCE, 'HelmChart', 'web@shop', ['chart: chart', sourceRef()]),
      ),
      WEB,
    ],
    [
      'a chart repository',
      remote(
        documents(
          release('', { chart: `chart: web, version: 1.2.3, ${sourceRef('charts', 'HelmRepository')}` }),
          source('HelmRepository', 'charts', 'https://charts.example.com'),
        ),
      ),
      /^prod HelmRelease web unfetched: .*charts\.example\.com\/web at 1\.2\.3/,
    ],
    ['a chart that is not there', remote(release()), /^prod HelmRelease web failed: .*no chart/],
  ])('%s', (_, files, ...wanted) => expectDeployed(files, ...wanted));

  const TOO_MUCH = `replicas: 2\n${memory('1Gi')}${HERE}`;
  const VALUES = `values:\n${indented(TOO_MUCH)}`;
  test.each([
    ['values', deploying(release(VALUES))],
    ['values with CRLF and a BOM', deploying(withBomAndCrlf(release(VALUES)))],
    ['a ConfigMap', deploying(release(valuesFrom(FROM_MAP)), sizes(TOO_MUCH))],
    ['a generated ConfigMap', generating(TOO_MUCH)],
    [
      'a ConfigMap that is generated from a file of the same name',
      {
        ...generating(undefined),
        'apps/kustomization.yaml':
          'namespace: shop\nresources: [web.yaml]\nconfigMapGenerator: [{ name: sizes, files: [values.yaml], options: { disableNameSuffixHash: true } }]',
        'apps/values.yaml': TOO_MUCH,
      },
    ],
    [
      'a Secret',
      deploying(
        release(valuesFrom(FROM_SECRET)),
        secret('sizes@shop', `stringData:\n  values.yaml: |\n${indented(TOO_MUCH, 4)}`),
      ),
    ],
    [
      'targetPath',
      deploying(
        release(valuesFrom(`${FROM_MAP}, valuesKey: size, targetPath: resources.requests.memory`)),
        configMap('sizes@shop', `size: 1Gi${HERE}`),
      ),
      { fixedIn: 'apps/web.yaml' },
    ],
    ['valuesFiles', withFiles('chart/values.yaml, env/prod.yaml', { 'env/prod.yaml': TOO_MUCH })],
    ["a post-renderer's operation", deploying(release(postRenderers(OVERSIZING.operation)))],
    ["a post-renderer's patch", deploying(release(postRenderers(OVERSIZING.merge)))],
    ["an overlay's patch", overlaid(memory('1Gi') + HERE)],
    ["an overlay's patch of a release without values", overlaid(memory('1Gi') + HERE, '')],
    [
      "a Kustomization's patch",
      {
        ...DEV,
        ...deploying(release(`values: { ${memory('64Mi')} }`)),
        ...prod('./apps', replacing('/spec/values/resources/requests/memory', `1Gi${HERE}`, 'HelmRelease')),
      },
    ],
    [
      'a variable in its values',
      {
        ...DEV,
        ...deploying(release('values:\n  resources:\n    requests:\n      memory: ${SIZE}')),
        ...prod('./apps', `postBuild:\n  substitute:\n    SIZE: 1Gi${HERE}`),
      },
    ],
    [
      'a password out of view',
      deploying(release(`${valuesFrom(`${FROM_SECRET}, valuesKey: a, targetPath: auth.password`)}\n${VALUES}`)),
    ],
    [
      'a guess, with values out of view',
      deploying(release(`${valuesFrom(FROM_SECRET)}\n${VALUES}`)),
      { severity: 'warning' },
    ],
  ])('a finding and its fix: %s', (_, files, options = {}) => expectFoundAndFixed(files, options));

  const POLICY = { 'clusters/prod/policy.yaml': kustomization('policy', './policy'), 'policy/quota.yaml': QUOTA };
  test.each([
    ["an overlay's patch", overlaid(`replicas: 3${HERE}`)],
    ['a ConfigMap', deploying(release(valuesFrom(FROM_MAP)), sizes(`replicas: 3${HERE}`))],
    [
      'a variable',
      {
        ...DEV,
        ...deploying(release('values:\n  replicas: ${COUNT:=1}')),
        ...prod('./apps', `postBuild:\n  substitute:\n    COUNT: "3"${HERE}`),
      },
    ],
  ])("another Kustomization's quota is exceeded by %s", (_, files) => expectOverQuota({ ...files, ...POLICY }));

  test.each([
    ['encoded', FROM_SECRET, secret('sizes@shop', `data: { values.yaml: ${base64(memory('1Gi'))} }`)],
    ['in a quoted string', FROM_MAP, configMap('sizes@shop', `values.yaml: "${memory('1Gi')}"`)],
    ['under a key of any name', `${FROM_MAP}, valuesKey: own`, configMap('sizes@shop', `own: |\n  ${memory('1Gi')}`)],
  ])('a fix does not garble values that are %s', (_, reference, store) => {
    const { before, changed } = checkAndFix(deploying(release(valuesFrom(reference)), store));
    expect(before).toEqual([expect.stringContaining('error request-exceeds-limit')]);
    expect(changed).not.toContain('apps/others.yaml');
  });
});

describe('what is half typed', () => {
  const inAllWays = (api, kind, fixed, spec) =>
    documents(
      ...[...generateMistyped(parse(`{ ${spec} }`))].map((one, at) =>
        withSpec(api, kind, `one${at}`, [JSON.stringify({ ...parse(fixed), ...one })]),
      ),
    );
  const CHART_SPEC = `chart: { spec: { chart: chart, valuesFiles: [a] } }`;

  test.each([
    [
      'a Kustomization',
      inAllWays(
        KUSTOMIZE,
        'Kustomization',
        '{}',
        'path: base, sourceRef: {}, patches: [{ patch: a }], components: [a], postBuild: { substitute: { a: b }, substituteFrom: [{}] }',
      ),
    ],
    ['a chart', inAllWays(HELM, 'HelmRelease', '{}', `${CHART_SPEC}, releaseName: a`)],
    [
      'values',
      inAllWays(
        HELM,
        'HelmRelease',
        'chart: { spec: { chart: chart } }',
        'values: {}, valuesFrom: [{ targetPath: a }], postRenderers: [{ kustomize: { patches: [] } }]',
      ),
    ],
    ['an alias inside its anchor', withSpec(HELM, 'HelmRelease', 'web', [CHART_SPEC, 'values: &all { again: *all }'])],
    ['an open bracket', kustomization('apps', './base', 'patches: [')],
  ])('%s', (_, text) => expectRestIsChecked({ ...CHART, ...BASE, 'clusters/prod/all.yaml': text }));
});
