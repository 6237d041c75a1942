import { describe, expect, test } from 'vitest';
import { ROOT } from '../../../../test/support/fixture';
import { documents, object } from '../../../../test/support/manifests';
import { chartIn, createCheckout, describePlan, planFiles, REPOSITORY } from '../../../../test/support/plans';

const BOOTSTRAP = 'sourceRef: { kind: GitRepository, name: flux-system }';
const SERVICE = object('v1', 'Service', 'web');
const APPS = { 'apps/kustomization.yaml': 'resources: [web.yaml]', 'apps/web.yaml': SERVICE };

const kustomization = (spec, name = 'apps') =>
  object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', `${name}@shop`, `spec: { ${spec} }`);
const release = (spec = '', chart = `chart: { spec: { chart: chart, ${BOOTSTRAP} } }`) =>
  object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'web@shop', `spec: { ${chart}, ${spec} }`);
const source = (kind, spec) => object('source.toolkit.fluxcd.io/v1', kind, 'far@shop', `spec: { ${spec} }`);
const configMap = (name, data) => object('v1', 'ConfigMap', `${name}@shop`, `data: { ${data} }`);
const planCluster = (objects, files = APPS) => planFiles({ 'clusters/prod/all.yaml': documents(...objects), ...files });

describe('a Kustomization', () => {
  test('builds its path with its patches, in its target namespace', () => {
    const spec = `path: ./apps, ${BOOTSTRAP}, targetNamespace: web, namePrefix: prod-`;
    expect(planCluster([kustomization(spec)])).toMatchObject({
      renders: [
        {
          by: 'Kustomization apps',
          environment: 'prod',
          namespace: 'web',
          folder: 'apps',
          settings: { added: { fields: { namePrefix: 'prod-' } }, allowsOutsideFiles: true, keepsSecrets: true },
          deployment: { forcesNamespace: true },
        },
      ],
      standalone: [],
    });
  });

  test.each([
    ['patches:\n    - patch: |\n        $patch: delete\n        kind: Service', {}],
    ['patchesStrategicMerge:\n    - { $patch: delete, kind: Service }', {}],
    [
      'patches:\n    - patch: |\n        spec: { containers: [{ name: app }] }',
      { 'clusters/prod/kustomization.yaml': 'resources: []' },
    ],
  ])('is not itself a patch because it has %j', (patches, files) => {
    const spec = `spec:\n  path: ./apps\n  ${BOOTSTRAP}\n  ${patches}`;
    const patching = object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'apps@shop', spec);
    expect(planCluster([patching], { ...APPS, ...files }).renders).toMatchObject([{ by: 'Kustomization apps' }]);
  });

  test('applies plain files as they are, except those in .sourceignore', () => {
    const files = { 'plain/a.yaml': SERVICE, 'plain/more/b.yaml': SERVICE, 'plain/draft.yaml': SERVICE };
    const fixture = createCheckout({ 'clusters/prod/all.yaml': kustomization(`path: plain, ${BOOTSTRAP}`), ...files });
    fixture.engine.apply({ disk: [[`${ROOT}/.sourceignore`, 'draft.*']] });
    expect(describePlan(fixture).files.map(({ file }) => file)).toEqual(['plain/a.yaml', 'plain/more/b.yaml']);
  });

  test('generates a kustomization that lists files, and folders that have their own', () => {
    const files = {
      'all/a.yaml': SERVICE,
      'all/web/kustomization.yaml': 'resources: [b.yaml]',
      'all/web/b.yaml': SERVICE,
      ...chartIn('all/chart'),
    };
    const { renders } = planCluster([kustomization(`path: all, ${BOOTSTRAP}`)], files);
    expect(renders).toMatchObject([{ folder: 'all', settings: { generated: ['all/a.yaml', 'all/web'] } }]);
  });

  test("names each environment after its cluster's folder, or after its kubeconfig", () => {
    const { renders } = planFiles({
      'clusters/dev/flux-system/apps.yaml': kustomization(`path: apps, ${BOOTSTRAP}`),
      'eu/prod/apps.yaml': kustomization(`path: apps, ${BOOTSTRAP}`),
      'hub/apps.yaml': kustomization(`path: apps, ${BOOTSTRAP}, kubeConfig: { secretRef: { name: edge } }`),
      'us/prod/apps.yaml': kustomization(`path: apps, ${BOOTSTRAP}`),
      ...APPS,
    });
    expect(renders.map(({ environment }) => environment).sort()).toEqual(['dev', 'edge', 'eu/prod', 'us/prod']);
  });

  test('substitutes variables in the deployers that it builds, where inline ones win over stored ones', () => {
    const postBuild = 'postBuild: { substitute: { SIZE: large }, substituteFrom: [{ kind: ConfigMap, name: vars }] }';
    const { renders } = planCluster(
      [kustomization(`path: apps, ${BOOTSTRAP}, ${postBuild}`), configMap('vars', 'SIZE: small, ZONE: eu')],
      {
        ...APPS,
        'apps/web.yaml': release(`values: { name: '\${SIZE}-\${ZONE}-\${TIER:=free}' }`),
        ...chartIn('chart'),
      },
    );
    expect(renders).toMatchObject([
      { by: 'Kustomization apps', deployment: { substitution: { isComplete: true } } },
      { by: 'HelmRelease web', environment: 'prod', values: ['name: large-eu-free'] },
    ]);
  });

  test('follows a GitRepository with the URL of this repository, also through an ArtifactGenerator', () => {
    const repository = source('GitRepository', `url: '${REPOSITORY}'`);
    const direct = kustomization('path: apps, sourceRef: { kind: GitRepository, name: far }');
    const spec = `spec: { sources: [{ alias: repo, kind: GitRepository, name: far }],
      artifacts: [{ name: part, copy: [{ from: '@repo/apps/**', to: '@artifact/' }] }] }`;
    const generator = object('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', 'parts@shop', spec);
    const generated = kustomization('path: ., sourceRef: { kind: ExternalArtifact, name: part }', 'copy');
    expect(planCluster([repository, direct, generator, generated]).renders).toMatchObject([
      { by: 'Kustomization apps', folder: 'apps' },
      { by: 'Kustomization copy', folder: 'apps' },
    ]);
  });

  test.each([
    ['GitRepository', undefined, 'unsupported', 'its source, GitRepository far, was not found'],
    [
      'GitRepository',
      `url: 'https://example.com/other', ref: { tag: v1 }`,
      'unfetched',
      'https://example.com/other at v1',
    ],
    ['GitRepository', `url: '${REPOSITORY}', ignore: web.yaml`, 'failed', 'it needs apps/web.yaml'],
    ['Bucket', 'bucketName: manifests', 'unsupported', 'its files are in Bucket far'],
  ])('has a gap for a %s with %s', (kind, spec, cause, reason) => {
    const objects = [
      kustomization(`path: apps, sourceRef: { kind: ${kind}, name: far }`),
      ...(spec ? [source(kind, spec)] : []),
    ];
    expect(planCluster(objects)).toMatchObject({
      renders: [],
      gaps: [{ by: 'Kustomization apps', environment: 'prod', cause, reason: expect.stringContaining(reason) }],
    });
  });

  test('stays in its own cluster if it does not parse', () => {
    expect(planCluster([kustomization('path: [')]).gaps).toMatchObject([{ cause: 'syntax', environment: 'prod' }]);
  });
});

describe('a HelmRelease', () => {
  const CHART = { ...chartIn('chart'), 'chart/small.yaml': 'a: 0' };
  const from = (name, more = '') => `{ kind: ConfigMap, name: ${name}, ${more} }`;

  test('takes its values files, then valuesFrom in order, then its inline values', () => {
    const chart = `chart: { spec: { chart: chart, valuesFiles: [chart/small.yaml], ${BOOTSTRAP} } }`;
    const spec = `targetNamespace: live, values: { a: 3 }, valuesFrom: [${from('second', 'valuesKey: other')}, ${from('first')}]`;
    const stores = [configMap('first', `values.yaml: 'a: 1'`), configMap('second', `other: 'a: 2'`)];
    expect(planCluster([release(spec, chart), ...stores], CHART).renders).toMatchObject([
      {
        by: 'HelmRelease web',
        namespace: 'live',
        folder: 'chart',
        values: ['chart/small.yaml', 'a: 2', 'a: 1', 'a: 3'],
        settings: { name: 'live-web', dropsDefaults: true },
      },
    ]);
  });

  test('sets a targetPath, unless a later entry replaces it', () => {
    const entries = [
      from('one', 'valuesKey: a, targetPath: a'),
      from('one', 'valuesKey: b, targetPath: b'),
      from('one'),
    ];
    const store = configMap('one', `a: '1', b: '2', values.yaml: 'a: 5'`);
    const { renders } = planCluster([release(`valuesFrom: [${entries.join()}]`), store], CHART);
    expect(renders[0].parameters).toEqual(['--set b=2']);
  });

  test('keeps the text of a Secret off the command line, except for a size', () => {
    const entries = ['cpu', 'word'].map((key) => `{ kind: Secret, name: one, valuesKey: ${key}, targetPath: ${key} }`);
    const secret = object('v1', 'Secret', 'one@shop', `data: { cpu: ${btoa('500m')}, word: ${btoa('made-up')} }`);
    expect(planCluster([release(`valuesFrom: [${entries.join()}]`), secret], CHART).renders).toMatchObject([
      { parameters: ['--set cpu=500m', '--set-string word=secret'], settings: { takesSecrets: true } },
    ]);
  });

  test('waits for a ConfigMap that a Kustomization deploys, and is planned again when that changes', () => {
    const fixture = createCheckout({
      'clusters/prod/all.yaml': documents(
        release(`valuesFrom: [${from('one')}]`),
        kustomization(`path: config, ${BOOTSTRAP}`),
      ),
      'config/one.yaml': configMap('one', `values.yaml: 'a: 1'`),
      ...CHART,
    });
    expect(describePlan(fixture).renders[0].values[0]).toBe('a: 1');
    fixture.type('config/one.yaml', configMap('one', `values.yaml: 'a: 2'`));
    expect(describePlan(fixture).renders[0].values[0]).toBe('a: 2');
  });

  test('is rendered without values that are missing, and says so', () => {
    const [{ deployment }] = planCluster([release(`valuesFrom: [${from('one')}]`)], CHART).renders;
    expect(Object.values(deployment)).toContain(
      'Assumes that requests, limits and replica counts do not depend on ConfigMap one, which cannot be read.',
    );
  });

  test.each([
    [
      source('HelmRepository', `url: 'https://charts.example.com'`),
      `chart: { spec: { chart: web, version: 1.x, sourceRef: { kind: HelmRepository, name: far } } }`,
      { url: 'https://charts.example.com', name: 'web', version: '1.x' },
    ],
    [
      source('OCIRepository', `url: 'oci://example.com/charts/web', ref: { tag: '1.2' }`),
      'chartRef: { kind: OCIRepository, name: far }',
      { url: 'oci://example.com/charts', name: 'web', version: '1.2', isTag: true },
    ],
  ])('needs a fetch for a remote chart (%#)', (repository, chart, remote) => {
    expect(planCluster([release('', chart), repository], {}).gaps).toMatchObject([
      { cause: 'unfetched', namespace: 'shop', remote },
    ]);
  });

  test('has a gap where its source has no chart, and none where it is only a patch', () => {
    expect(planCluster([release()], {}).gaps).toMatchObject([
      { reason: 'its source contains no chart at the specified path' },
    ]);
    expect(planCluster([release('', 'interval: 1h')], {})).toMatchObject({ renders: [], gaps: [] });
  });
});
