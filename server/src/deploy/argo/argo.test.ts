import { describe, expect, test } from 'vitest';
import { deployment, documents, object } from '../../../../test/support/manifests';
import { chartIn, createCheckout, describePlan, planFiles, REPOSITORY } from '../../../../test/support/plans';

const HERE = `repoURL: '${REPOSITORY}'`;
const PROD = 'name: prod, namespace: shop';
const SERVICE = object('v1', 'Service', 'web');
const OVERLAY = { 'overlay/kustomization.yaml': 'resources: [web.yaml]', 'overlay/web.yaml': SERVICE };

const application = (spec, { name = 'web', destination = PROD } = {}) =>
  object('argoproj.io/v1alpha1', 'Application', `${name}@argocd`, `spec: { destination: { ${destination} }, ${spec} }`);
const planSource = (source, files = {}) =>
  planFiles({ 'argo/web.yaml': application(`source: { ${HERE}, ${source} }`), ...files });

describe('an Application', () => {
  test('gives a chart its values files, then its inline values, then its parameters', () => {
    const helm = `releaseName: shop-web, valueFiles: [b.yaml, /shared/a.yaml], valuesObject: { replicas: 3 },
      values: 'replicas: 9', parameters: [{ name: tag, value: '1,2', forceString: true }, { name: app, value: $ARGOCD_APP_NAME }]`;
    const files = { ...chartIn('chart'), 'chart/b.yaml': 'a: 1', 'shared/a.yaml': 'a: 2' };
    expect(planSource(`path: chart, helm: { ${helm} }`, files)).toMatchObject({
      renders: [
        {
          by: 'Application web',
          environment: 'prod',
          namespace: 'shop',
          renderer: 'helm',
          folder: 'chart',
          values: ['chart/b.yaml', 'shared/a.yaml', 'replicas: 3'],
          parameters: ['--set-string tag=1\\,2', '--set app=web'],
          settings: { name: 'shop-web' },
        },
      ],
      standalone: [],
      gaps: [],
    });
  });

  test('expands a pattern of values files in order, and does not repeat a file that is named', () => {
    const files = { ...chartIn('chart'), 'env/a.yaml': '', 'env/b.yaml': '', 'env/c.yaml': '' };
    const { renders } = planSource(`path: chart, helm: { valueFiles: ['../env/*.yaml', ../env/a.yaml] }`, files);
    expect(renders[0].values).toEqual(['env/b.yaml', 'env/c.yaml', 'env/a.yaml']);
  });

  test('takes overrides from .argocd-source files, where the one for its own name wins', () => {
    const { renders } = planSource('path: chart', {
      ...chartIn('chart'),
      'chart/.argocd-source.yaml': 'helm: { releaseName: shared, namespace: other }',
      'chart/.argocd-source-web.yaml': 'helm: { releaseName: own }',
    });
    expect(renders[0].settings).toMatchObject({ name: 'own', namespace: 'other' });
  });

  test('adds its Kustomize options to the kustomization', () => {
    const options = `namePrefix: prod-, nameSuffix: '', replicas: [{ name: web, count: '4' }], images: [a]`;
    const { renders, standalone } = planSource(`path: overlay, kustomize: { ${options} }`, OVERLAY);
    expect(renders).toMatchObject([{ renderer: 'kustomize', folder: 'overlay', environment: 'prod' }]);
    expect(renders[0].settings.added.fields).toEqual({ namePrefix: 'prod-', replicas: [{ name: 'web', count: 4 }] });
    expect(standalone).toEqual([]);
  });

  test.each([
    ['', ['plain/a.yaml', 'plain/b.yaml']],
    ['recurse: true', ['plain/a.yaml', 'plain/b.yaml', 'plain/more/c.yaml']],
    [`recurse: true, include: '{a,more/*}.yaml', exclude: 'a*'`, ['plain/more/c.yaml']],
  ])('applies the files of a directory with { %s }', (options, expected) => {
    const { files } = planSource(`path: plain, directory: { ${options} }`, {
      'plain/a.yaml': SERVICE,
      'plain/b.yaml': SERVICE,
      'plain/skipped.yaml': `# +argocd:skip-file-rendering\n${SERVICE}`,
      'plain/more/c.yaml': SERVICE,
    });
    expect(files).toEqual(
      expected.map((file) => ({ file, by: 'Application web', environment: 'prod', namespace: 'shop' })),
    );
  });

  test('is planned again when a file gains the skip marker, or a Jsonnet file appears', () => {
    const fixture = createCheckout({
      'argo/web.yaml': application(`source: { ${HERE}, path: plain }`),
      'plain/a.yaml': SERVICE,
    });
    expect(describePlan(fixture)).toMatchObject({ files: [{ file: 'plain/a.yaml' }], gaps: [] });
    fixture.type('plain/a.yaml', `${SERVICE}\n# +argocd:skip-file-rendering`);
    expect(describePlan(fixture).files).toEqual([]);
    fixture.save('plain/b.jsonnet', '{}');
    expect(describePlan(fixture).gaps).toMatchObject([
      { reason: 'its Jsonnet files are not evaluated', isPartial: true },
    ]);
  });

  test('ranks several sources, and takes values from one that only has a ref', () => {
    const sources = `{ ${HERE}, path: chart, helm: { valueFiles: [$config/env/prod.yaml] } },
      { ${HERE}, ref: config }, { ${HERE}, path: overlay }`;
    const files = { ...chartIn('chart'), ...OVERLAY, 'env/prod.yaml': 'a: 1' };
    expect(planFiles({ 'argo/web.yaml': application(`sources: [${sources}]`), ...files }).renders).toMatchObject([
      { folder: 'chart', values: ['env/prod.yaml'], deployment: { rank: 0 } },
      { folder: 'overlay', deployment: { rank: 1 } },
    ]);
  });

  test.each([
    [`server: 'https://kubernetes.default.svc'`, 'team/deploy'],
    [`server: 'https://eu.example.com:6443/'`, 'eu.example.com'],
    [`name: eu, server: 'https://us.example.com'`, 'eu'],
  ])('names the environment for { %s }', (destination, environment) => {
    const web = application(`source: { ${HERE}, path: overlay }`, { destination });
    expect(planFiles({ 'argo/web.yaml': web, ...OVERLAY }).renders).toMatchObject([{ environment }]);
  });

  test.each([
    ['path: chart, plugin: { name: made-up }', 'unsupported', 'it is rendered by an Argo CD plugin'],
    ['path: nowhere', 'failed', 'its path nowhere contains no YAML or JSON files'],
    ['path: ../outside', 'failed', 'its path ../outside is outside the repository'],
    ['path: chart, kustomize: { namePrefix: a }', 'failed', 'its path chart contains no kustomization'],
    ['path: chart, helm: { valueFiles: [$other/a.yaml] }', 'failed', 'none of its sources has ref: other'],
    [`path: chart, helm: { valueFiles: ['no/*.yaml'] }`, 'failed', 'no values file matches no/*.yaml'],
  ])('has a gap for { %s }', (source, cause, reason) => {
    const gap = { by: 'Application web', environment: 'prod', namespace: 'shop', cause, reason };
    expect(planSource(source, chartIn('chart'))).toMatchObject({ renders: [], gaps: [gap] });
  });

  test("has a finding traced to the overlay's inline patch that sets the value", () => {
    const withMemory = (memory) =>
      application(`source: { ${HERE}, path: chart, helm: { valuesObject: { memory: ${memory} } } }`);
    const template = deployment(1, 'requests: { cpu: 1, memory: {{ .Values.memory }} }, limits: { memory: 1Gi }');
    const fixture = createCheckout({
      ...chartIn('chart', template),
      'base/kustomization.yaml': 'resources: [web.yaml]',
      'base/web.yaml': withMemory('512Mi'),
      'prod/kustomization.yaml': `resources: [../base]\npatches:\n  - patch: |\n${withMemory('3Gi').replace(/^(?=.)/gm, '      ')}`,
    }).render();
    expect(fixture.findings()).toEqual(['prod/kustomization.yaml:7 error request-exceeds-limit 3Gi']);
  });

  test('needs a fetch for a chart in a registry', () => {
    const web = application('source: { repoURL: registry.example.com/charts, chart: web, targetRevision: 1.2.3 }');
    const remote = { type: 'chart', url: 'oci://registry.example.com/charts', name: 'web', version: '1.2.3' };
    expect(planFiles({ 'argo/web.yaml': web }).gaps).toMatchObject([{ cause: 'unfetched', remote }]);
  });

  test('may deploy to any cluster if it does not parse', () => {
    const { gaps } = planFiles({ 'argo/web.yaml': application('source: { path: [ }') });
    expect(gaps).toMatchObject([{ cause: 'syntax', environment: '' }]);
  });
});

describe('an app of apps', () => {
  const child = application(`source: { ${HERE}, path: overlay }`, { destination: `name: '{{ .Values.cluster }}'` });
  const root = application(`source: { ${HERE}, path: apps, helm: { valueFiles: [eu.yaml] } }`, { name: 'root' });

  test('is followed once its chart is rendered', () => {
    const fixture = createCheckout({
      'root.yaml': root,
      ...chartIn('apps', child),
      'apps/eu.yaml': 'cluster: eu',
      ...OVERLAY,
    });
    expect(describePlan(fixture)).toMatchObject({ renders: [{ by: 'Application root' }], standalone: ['overlay'] });
    expect(describePlan(fixture.render())).toMatchObject({
      renders: [
        { by: 'Application root', folder: 'apps' },
        { by: 'Application web', folder: 'overlay', environment: 'eu', deployment: { home: 'root.yaml' } },
      ],
      standalone: [],
    });
  });

  test('ends at a cycle, and leaves out a child that is a hook which Argo CD skips', () => {
    const skipped = child.replace(/name: web\b/, 'name: web, annotations: { argocd.argoproj.io/hook: Skip }');
    const self = application(`source: { ${HERE}, path: apps }`, { name: 'root', destination: 'name: in-cluster' });
    const plan = planFiles({ 'root.yaml': self, 'apps/all.yaml': documents(self, skipped), ...OVERLAY });
    expect(plan).toMatchObject({ files: [{ file: 'apps/all.yaml' }], renders: [], gaps: [] });
  });
});

describe('an ApplicationSet', () => {
  const planSet = (generator, { name = '{{env}}', cluster = '{{env}}', more = '' } = {}) => {
    const template = `{ metadata: { name: 'web-${name}' }, spec: { destination: { name: '${cluster}' }, source: { ${HERE}, path: overlay } } }`;
    const spec = `spec: { generators: [{ ${generator} }], template: ${template}, ${more} }`;
    const { renders, gaps } = planFiles({
      'argo/set.yaml': object('argoproj.io/v1alpha1', 'ApplicationSet', 'set@argocd', spec),
      ...OVERLAY,
      'envs/dev/config.yaml': 'cluster: { name: small }',
      'envs/prod/config.yaml': 'cluster: { name: large }',
      'envs/old/config.yaml': 'cluster: { name: gone }',
    });
    return [...renders.map(({ by, environment }) => `${by} in ${environment}`), ...gaps.map(({ reason }) => reason)];
  };
  const LIST = 'list: { elements: [{ env: dev }, { env: prod }] }';
  const git = (key, pattern) =>
    `git: { ${HERE}, ${key}: [{ path: 'envs/*${pattern}' }, { path: 'envs/old${pattern}', exclude: true }] }`;

  test('generates from a list, with a selector', () => {
    expect(planSet(LIST)).toEqual(['Application web-dev in dev', 'Application web-prod in prod']);
    const selector = 'selector: { matchExpressions: [{ key: env, operator: NotIn, values: [dev] }] }';
    expect(planSet(`${LIST}, ${selector}`)).toEqual(['Application web-prod in prod']);
  });

  test('generates from the folders in git', () => {
    const names = { name: '{{path.basename}}', cluster: '{{path[0]}}' };
    expect(planSet(git('directories', ''), names)).toEqual([
      'Application web-dev in envs',
      'Application web-prod in envs',
    ]);
  });

  test('generates from the files in git, and needs no helm for Go templates of plain fields', () => {
    const names = { name: '{{ .path.basename }}', cluster: '{{ $.cluster.name }}', more: 'goTemplate: true' };
    expect(planSet(git('files', '/config.yaml'), names)).toEqual([
      'Application web-dev in small',
      'Application web-prod in large',
    ]);
  });

  test("generates a matrix, whose second generator sees the first one's parameters", () => {
    const matrix = `matrix: { generators: [{ ${LIST} }, { git: { ${HERE}, files: [{ path: 'envs/{{env}}/config.yaml' }] } }] }`;
    expect(planSet(matrix, { cluster: '{{cluster.name}}' })).toEqual([
      'Application web-dev in small',
      'Application web-prod in large',
    ]);
  });

  test("lets a generator's template and a templatePatch override the set's template", () => {
    const list = 'list: { elements: [{ env: dev }], template: { spec: { destination: { name: own } } } }';
    expect(planSet(list)).toEqual(['Application web-dev in own']);
    const more = `templatePatch: 'spec: { destination: { name: patched-{{env}} } }'`;
    expect(planSet(list, { more })).toEqual(['Application web-dev in patched-dev']);
  });

  test.each(['scmProvider', 'pullRequest', 'clusterDecisionResource', 'plugin'])(
    'has a gap for a %s generator',
    (type) => {
      expect(planSet(`${type}: {}`)).toEqual([`its ${type} generator is not supported`]);
    },
  );

  test('has a gap for a parameter that does not exist, and for a matrix of one generator', () => {
    expect(planSet(LIST, { cluster: '{{region}}' })).toEqual([
      'no generator provides a value for {{region}} in its template',
    ]);
    expect(planSet(`matrix: { generators: [{ ${LIST} }] }`)).toEqual([
      'its matrix generator must have two child generators',
    ]);
  });
});
