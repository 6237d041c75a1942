// A finding goes to the most specific file, and its fix changes that environment alone.
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { autoscaler, deployment, object, quota, RECREATE } from '../support/manifests';
import { cli, folderWith, runCheck } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => {
  requireProgram('kustomize', "conda-forge's kustomize");
  requireProgram('helm', "conda-forge's kubernetes-helm");
});

const sized = (cpu) => `requests: { cpu: ${cpu} }, limits: { memory: 1Gi }`;

/** The findings, and then the files that a fix of them all changes. */
function checkedAndFixed(files, links = {}) {
  const root = folderWith(files);
  for (const [link, target] of Object.entries(links)) symlinkSync(join(root, target), join(root, link));
  const { findings } = runCheck(root);
  for (const flags of [[], ['--rule=quota-exceeded']]) cli(root, ['check', '--fix', '--unsafe', ...flags]);
  const texts = Object.keys(files).map((name) => [name, readFileSync(join(root, name), 'utf8')]);
  return [findings, Object.fromEntries(texts.filter(([name, text]) => text !== files[name]))];
}

describe('Kustomize', () => {
  const patch = (spec) =>
    object('apps/v1', 'Deployment', 'web', `spec:\n${spec.map((line) => `  ${line}\n`).join('')}`);
  const resized = (resources) => `template: { spec: { containers: [{ name: app, resources: { ${resources} } }] } }`;
  const overlays = (prod, more = {}) => ({
    'base/kustomization.yaml': 'resources: [web.yaml]',
    'base/web.yaml': deployment(4, sized(1), RECREATE),
    'dev/kustomization.yaml': 'resources: [../base]',
    'prod/kustomization.yaml': `resources: [../base, quota.yaml]\n${prod}`,
    'prod/quota.yaml': quota('cpu: 6'),
    ...more,
  });
  const PATCHED = 'patches: [{ path: size.yaml }]';
  const ON_QUOTA = 'prod/quota.yaml:4 error quota-exceeded';

  test('the patch that causes an overrun gets the finding and the fix', () => {
    const size = [resized('requests: { cpu: 2 }')];
    expect(checkedAndFixed(overlays(PATCHED, { 'prod/size.yaml': patch(size) }))).toEqual([
      [ON_QUOTA, 'prod/size.yaml:5 error quota-exceeded'],
      { 'prod/size.yaml': patch([...size, 'replicas: 3']) },
    ]);
  });

  test('so does a component, and a patch that lowers a limit', () => {
    const component = `apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n${PATCHED}`;
    const big = { 'big/kustomization.yaml': component, 'big/size.yaml': patch([resized('requests: { cpu: 2 }')]) };
    expect(checkedAndFixed(overlays('components: [../big]', big))[0]).toContain('big/size.yaml:5 error quota-exceeded');
    expect(checkedAndFixed(overlays(PATCHED, { 'prod/size.yaml': patch([resized('limits: { cpu: 500m }')]) }))).toEqual(
      [['prod/size.yaml:5 error request-exceeds-limit'], { 'prod/size.yaml': patch([resized('limits: { cpu: 1 }')]) }],
    );
  });

  test("an overlay's autoscaler that causes an overrun gets the finding", () => {
    const files = overlays('', {
      'prod/kustomization.yaml': 'resources: [../base, quota.yaml, hpa.yaml]',
      'prod/hpa.yaml': autoscaler('minReplicas: 8, maxReplicas: 8'),
    });
    expect(checkedAndFixed(files)[0]).toContain('prod/hpa.yaml:4 error quota-exceeded');
  });

  test("with no patch to write to, prod's quota is raised and dev is not scaled down", () => {
    expect(checkedAndFixed(overlays('', { 'prod/quota.yaml': quota('cpu: 2') }))).toEqual([
      ['base/web.yaml:4 error quota-exceeded', ON_QUOTA],
      { 'prod/quota.yaml': quota('cpu: 4') },
    ]);
  });

  test("a limit that prod's quota requires is not added for dev", () => {
    const requiring = { 'prod/quota.yaml': quota('limits.cpu: 8') };
    expect(checkedAndFixed(overlays('', requiring))[1]).toEqual({});
    const withPatch = overlays(PATCHED, { ...requiring, 'prod/size.yaml': patch([resized('requests: { cpu: 1 }')]) });
    expect(Object.keys(checkedAndFixed(withPatch)[1])).toEqual(['prod/size.yaml']);
  });

  test('a value is not added to a base from which a sibling would inherit it', () => {
    const bare = { 'base/web.yaml': deployment(1, '', RECREATE), 'prod/quota.yaml': quota('pods: 9') };
    const limited = { 'prod/size.yaml': patch([resized('limits: { cpu: 2, memory: 4Gi }')]) };
    expect(checkedAndFixed(overlays(PATCHED, { ...bare, ...limited }))[1]).toEqual({});
    const requesting = {
      'dev/kustomization.yaml': `resources: [../base]\n${PATCHED}`,
      'dev/size.yaml': patch([resized('requests: { cpu: 1, memory: 2Gi }')]),
      'prod/quota.yaml': quota('limits.memory: 8Gi'),
    };
    expect(checkedAndFixed(overlays('', { ...bare, ...requesting }))[1]).toEqual({});
  });

  test('a folder that an overlay builds on keeps its values, since it may be deployed itself', () => {
    const files = overlays('', { 'prod/quota.yaml': quota('cpu: 2'), 'dev/kustomization.yaml': 'resources: []' });
    expect(checkedAndFixed(files)[1]).toEqual({ 'prod/quota.yaml': quota('cpu: 4') });
  });

  test('a file that a sibling lists through a link is not scaled down', () => {
    const files = {
      'dev/kustomization.yaml': 'resources: [web.yaml]',
      'prod/kustomization.yaml': 'resources: [web.yaml, quota.yaml]',
      'prod/web.yaml': deployment(4, sized(1), RECREATE),
      'prod/quota.yaml': quota('cpu: 2'),
    };
    expect(Object.keys(checkedAndFixed(files)[1])).toEqual(['prod/web.yaml']);
    expect(Object.keys(checkedAndFixed(files, { 'dev/web.yaml': 'prod/web.yaml' })[1])).toEqual(['prod/quota.yaml']);
  });

  test("a key that an overlay's JSON patch names stays", () => {
    const path = '/spec/template/spec/containers/0/resources/limit/memory';
    const patches = `patches: [{ target: { kind: Deployment }, patch: "[{ op: replace, path: ${path}, value: 2Gi }]" }]`;
    const misspelt = { 'base/web.yaml': deployment(1, sized(1).replace('limits', 'limit')) };
    expect(checkedAndFixed(overlays(patches, misspelt))[1]).toEqual({});
  });

  test('a base is changed where every overlay asks for the same', () => {
    const alike = { 'dev/kustomization.yaml': 'resources: [../base, quota.yaml]' };
    const quotas = { 'dev/quota.yaml': quota('cpu: 2'), 'prod/quota.yaml': quota('cpu: 2') };
    expect(checkedAndFixed(overlays('', { ...alike, ...quotas }))[1]).toEqual({
      'base/web.yaml': deployment(2, sized(1), RECREATE),
    });
  });
});

describe('Helm', () => {
  const release = (name) => `{ name: ${name}, chart: chart, values: [chart/values-${name}.yaml] }`;
  const chart = (names, values) => ({
    '.kube-headroom.yaml': `targets: [${names.map(release).join(', ')}]`,
    'chart/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
    'chart/values.yaml': 'replicas: 4\nbudget: 4\nresources:\n  requests: { cpu: 1 }\n  limits: { memory: 1Gi }\n',
    'chart/templates/quota.yaml': object(
      'v1',
      'ResourceQuota',
      'team',
      'spec:\n  hard:\n    cpu: {{ .Values.budget }}',
    ),
    'chart/templates/web.yaml': object(
      'apps/v1',
      'Deployment',
      'web',
      'spec:\n  replicas: {{ .Values.replicas }}\n  strategy: { type: Recreate }\n  template:\n    spec:\n      containers:\n        - name: app\n          resources: {{- toYaml .Values.resources | nindent 12 }}',
    ),
    'chart/values-dev.yaml': 'debug: true\n',
    'chart/values-prod.yaml': values,
  });

  test("what prod's quota requires goes into prod's values alone", () => {
    const files = chart(['prod'], 'debug: false\n');
    files['chart/values.yaml'] = 'replicas: 1\nresources: {}\n';
    files['chart/templates/quota.yaml'] = quota('limits.memory: 8Gi');
    delete files['chart/values-dev.yaml'];
    expect(Object.keys(checkedAndFixed(files)[1])).toEqual(['chart/values-prod.yaml']);
  });

  test.each([[['dev', 'prod']], [['prod']]])("with the releases %j, the chart's defaults stay", (names) => {
    const bigger = (cpu) => `resources:\n  requests: { cpu: ${cpu} }\n`;
    expect(checkedAndFixed(chart(names, bigger(2)))).toEqual([
      ['chart/values-prod.yaml:2 error quota-exceeded', 'chart/values.yaml:2 error quota-exceeded'],
      { 'chart/values-prod.yaml': `${bigger(2)}replicas: 2\n` },
    ]);
    expect(checkedAndFixed(chart(names, bigger(8)))[1]).toEqual({
      'chart/values-prod.yaml': `${bigger(8)}budget: 32\n`,
    });
    expect(checkedAndFixed(chart(names, 'budget: 2\n'))[1]).toEqual({
      'chart/values-prod.yaml': 'budget: 2\nreplicas: 2\n',
    });
    expect(checkedAndFixed(chart(names, 'resources:\n  requests: { memory: 2Gi }\n'))[1]).toEqual({
      'chart/values-prod.yaml': 'resources:\n  requests: { memory: 2Gi }\n  limits:\n    memory: 2Gi\n',
    });
  });
});
