import { describe, expect, test } from 'vitest';
import { documents, object } from '../../../../test/support/manifests';
import { chartIn, createCheckout, describePlan, planFiles, REPOSITORY } from '../../../../test/support/plans';

const IN_CLUSTER = 'https://kubernetes.default.svc';
const CONFIG = '.kube-headroom.yaml';
const CLUSTER_LABEL = 'argocd.argoproj.io/secret-type: cluster';
const OVERLAY = {
  'web/kustomization.yaml': 'resources: [web.yaml]',
  'web/web.yaml': object('v1', 'Service', 'web', ''),
};

const secret = (name, labels = '', body = `stringData: { name: ${name}, server: 'https://${name}.example.com' }`) =>
  `apiVersion: v1\nkind: Secret\nmetadata: { name: ${name}-secret, labels: { ${CLUSTER_LABEL}, ${labels} } }\n${body}\n`;
const local = (name) => secret(name, '', `stringData: { name: ${name}, server: '${IN_CLUSTER}' }`);
const toSpec = (destination, path = 'web') =>
  `{ destination: { ${destination} }, source: { repoURL: '${REPOSITORY}', path: '${path}' } }`;
const application = (destination, name = 'web', path?) =>
  object('argoproj.io/v1alpha1', 'Application', name, `spec: ${toSpec(destination, path)}`);
const set = (generator, { name = '{{name}}', destination = "server: '{{server}}'", path = 'web', more = '' } = {}) =>
  object(
    'argoproj.io/v1alpha1',
    'ApplicationSet',
    'all',
    `spec: { generators: [{ ${generator} }], template: { metadata: { name: '${name}' }, spec: ${toSpec(destination, path)} }, ${more} }`,
  );
const selecting = (labels, more = '') => `clusters: { selector: { matchLabels: { ${labels} } }, ${more} }`;

const FLEET = documents(secret('east', 'env: prod, size: big'), secret('west', 'env: prod'), secret('lab', 'env: dev'));

function describeResult({ renders, gaps }) {
  const applications = renders.map(({ by, environment }) => `${by.replace('Application ', '')} in ${environment}`);
  return [...applications, ...gaps.map(({ reason }) => reason)];
}
const plan = (files) => describeResult(planFiles({ ...OVERLAY, ...files }));
const planFleet = (...args: [string, object?]) => plan({ 'hub/fleet.yaml': FLEET, 'hub/set.yaml': set(...args) });

describe('the cluster generator', () => {
  test.each([
    ['matchLabels: { env: prod }', ['east in east', 'west in west']],
    [
      'matchExpressions: [{ key: size, operator: DoesNotExist }, { key: env, operator: In, values: [prod] }]',
      ['west in west'],
    ],
    [`matchLabels: { ${CLUSTER_LABEL} }`, ['east in east', 'lab in lab', 'west in west']],
    ['matchLabels: { env: staging }', []],
  ])('selects by %s', (selector, expected) => {
    expect(planFleet(`clusters: { selector: { ${selector} } }`)).toEqual(expected);
  });

  test("adds Argo CD's own cluster if there is no selector, unless a Secret describes it", () => {
    const files = { 'clusters/hub/set.yaml': set('clusters: {}'), 'clusters/hub/east.yaml': secret('east') };
    expect(plan(files)).toEqual(['east in east', 'in-cluster in hub']);
    expect(plan({ ...files, 'clusters/hub/own.yaml': local('office') })).toEqual(['east in east', 'office in office']);
  });

  test('gives the parameters of a Secret, and values that use them, in both syntaxes', () => {
    const encoded = `data: { name: ${btoa('EU_1')}, server: ${btoa('https://eu.example.com')}, project: ${btoa('shop')} }`;
    const files = {
      'secrets/eu.yaml': secret('eu', 'env: prod', encoded).replace('labels', 'annotations: { zone: a }, $&'),
    };
    const name = '{{nameNormalized}}-{{project}}-{{metadata.annotations.zone}}-{{values.tier}}';
    const old = set(selecting('env: prod', "values: { tier: 'is-{{metadata.labels.env}}' }"), {
      name,
      more: 'goTemplate: false',
    });
    for (const text of [old, old.replaceAll('{{', '{{.').replace('goTemplate: false', 'goTemplate: true')])
      expect(plan({ ...files, 'hub/set.yaml': text })).toEqual(['eu-1-shop-a-is-prod in EU_1']);
  });

  test.each([
    [
      'an encrypted Secret',
      secret('east', 'env: prod', "stringData: { name: 'ENC[AES256_GCM,data:a]' }"),
      'east-secret',
    ],
    [
      'an ExternalSecret',
      object(
        'external-secrets.io/v1',
        'ExternalSecret',
        'a',
        `spec: { target: { template: { metadata: { labels: { ${CLUSTER_LABEL}, env: prod } }, data: { name: east, server: '{{ .url }}' } } } }`,
      ),
      'east',
    ],
    [
      "the values of Argo CD's chart",
      'argo-cd:\n  configs:\n    clusterCredentials:\n      east: { labels: { env: prod } }\n',
      'east',
    ],
  ])('reads %s', (_, text, name) => {
    expect(plan({ 'hub/set.yaml': set(selecting('env: prod')), 'hub/east.yaml': text })).toEqual([
      `${name} in ${name}`,
    ]);
  });

  test('reads the Secrets that a chart renders with the values that an Application gives it', () => {
    const helm = `path: 'fleet', helm: { valuesObject: { name: east } }`;
    const files = {
      ...chartIn(
        'fleet',
        secret("'{{ .Values.name }}'", 'env: prod', "stringData: { name: '{{ .Values.name }}' }").replace(
          "'-secret",
          "'",
        ),
      ),
      'fleet/values.yaml': 'name: sample',
      'hub/set.yaml': set(selecting('env: prod')),
      'hub/z.yaml': application('name: hub', 'fleet', 'fleet').replace("path: 'fleet'", helm),
    };
    expect(plan(files)).toEqual(['east in east', 'fleet in hub']);
  });

  test('adds the config to a Secret, and takes the name of an entry that has its server', () => {
    const config = `environments: [{ name: lab, labels: { env: prod } }, { name: sunset, server: 'https://west.example.com/' }]`;
    const files = { [CONFIG]: config, 'hub/fleet.yaml': FLEET, 'hub/set.yaml': set(selecting('env: prod')) };
    expect(plan(files)).toEqual(['east in east', 'lab in lab', 'west in sunset']);
  });

  test('takes an entry with only a name for a cluster as an assumption, unless the name is a folder', () => {
    const config = 'environments: [{ name: east, context: a }, { name: web, context: b }]';
    const { renders } = planFiles({ ...OVERLAY, [CONFIG]: config, 'hub/set.yaml': set(selecting(CLUSTER_LABEL)) });
    expect(renders).toMatchObject([
      { environment: 'east', deployment: { assumption: expect.stringContaining('east') } },
    ]);
  });

  test('says what to add if no cluster has a label that it selects', () => {
    const files = {
      ...OVERLAY,
      'hub/set.yaml': set(selecting("tier: 'true'"), { path: '{{metadata.annotations.path}}' }),
    };
    const reason =
      'its clusters generator selects clusters that were not found. List each cluster under environments in .kube-headroom.yaml, as { name: NAME, labels: { tier: "true" }, annotations: { path: VALUE } }';
    const gaps = [{ cause: 'unsupported', environment: '', reason, clusterLabels: { tier: 'true' } }];
    expect(planFiles(files).gaps).toMatchObject(gaps);
    expect(planFiles({ ...files, 'hub/fleet.yaml': FLEET }).gaps).toMatchObject(gaps);
    expect(planFiles({ ...files, [CONFIG]: 'environments: [{ name: a, labels: { env: dev } }]' }).gaps).toEqual([]);
  });

  test('leaves the entry of a cluster that it does not select unmarked', () => {
    const config = 'environments: [{ name: a, labels: { env: prod } }, { name: b, labels: { env: dev } }, { name: c }]';
    const fixture = createCheckout({ ...OVERLAY, [CONFIG]: config, 'hub/set.yaml': set(selecting('env: prod')) });
    expect(fixture.render().findings()).toEqual([`${CONFIG}:1 warning unmatched-path c`]);
  });

  test('is run again when a label is typed', () => {
    const fixture = createCheckout({ ...OVERLAY, 'hub/set.yaml': set(selecting('env: dev')), 'fleet.yaml': FLEET });
    expect(describeResult(describePlan(fixture))).toEqual(['lab in lab']);
    fixture.type('fleet.yaml', FLEET.replace('env: prod', 'env: dev'));
    expect(describeResult(describePlan(fixture))).toEqual(['east in east', 'lab in lab']);
  });

  test('selects a cluster once, although its set is deployed to several', () => {
    const files = {
      [CONFIG]: 'environments: [{ name: a, labels: { env: prod } }, { name: b, labels: { env: prod } }]',
      'root.yaml': set(selecting('env: prod'), { name: 'sets-{{name}}', path: 'sets' }).replace(
        'name: all',
        'name: root',
      ),
      'sets/set.yaml': set(selecting('env: prod')),
    };
    expect(plan(files)).toEqual(['a in a', 'b in b']);
  });
});

describe('the merge generator', () => {
  const merge = (keys, ...generators) =>
    `merge: { mergeKeys: [${keys}], generators: [${generators.map((one) => `{ ${one} }`).join()}] }`;
  const BASE = selecting('env: prod', 'values: { size: usual, zone: a }');
  const name = '{{values.size}}-{{values.zone}}';

  test('overrides the matching parameters in order, and adds no Application', () => {
    const list =
      'list: { elements: [{ name: west, values.zone: b }, { name: east, values: { size: huge } }, { name: lab }] }';
    const generator = merge(
      'name',
      BASE,
      selecting('size: big', 'values: { size: big, zone: c }'),
      selecting('other: label'),
      list,
    );
    expect(planFleet(generator, { name })).toEqual(['huge-c in east', 'usual-b in west']);
  });

  test('merges nested maps for a Go template, where a key with dots is no path', () => {
    const list = 'list: { elements: [{ name: west, values: { zone: b } }, { name: east, values.zone: c }] }';
    const options = { name: name.replaceAll('{{', '{{.'), destination: "name: '{{.name}}'", more: 'goTemplate: true' };
    expect(planFleet(merge('name', BASE, list), options)).toEqual(['usual-a in east', 'usual-b in west']);
  });

  test('takes a matrix, several keys, a selector and a template of its own', () => {
    const matrix = `matrix: { generators: [{ list: { elements: [{ env: prod, app: a }, { env: dev, app: b }] } }, { ${selecting("env: '{{env}}'")} }] }`;
    const generator = merge(
      'name, app',
      matrix,
      'list: { elements: [{ name: west, app: a, skip: yes-please }, { name: lab, app: a, skip: x }] }',
    );
    const own = generator.replace(/ \}$/, ", template: { metadata: { name: '{{app}}' } } }");
    expect(planFleet(`${own}, selector: { matchExpressions: [{ key: skip, operator: DoesNotExist }] }`)).toEqual([
      'a in east',
      'b in lab',
    ]);
  });

  test('has a gap where Argo CD rejects it, and one gap if no cluster is known', () => {
    expect(planFleet(merge('values.size', BASE, BASE))).toEqual([expect.stringContaining('values for values.size,')]);
    expect(planFleet(merge('name', BASE))).toEqual([
      'its merge generator must have at least two child generators and a merge key',
    ]);
    expect(plan({ 'hub/set.yaml': set(merge('name', BASE, selecting('size: big'))) })).toEqual([
      expect.stringContaining('env: "prod"'),
    ]);
  });
});

describe("an Application's environment", () => {
  test.each([
    ["server: 'https://east.example.com:443/'", { 'other/fleet.yaml': FLEET }, 'east'],
    [
      "server: 'https://eu.example.com'",
      { [CONFIG]: "environments: [{ name: eu, server: 'https://eu.example.com' }]" },
      'eu',
    ],
    [
      "server: 'https://east.example.com'",
      { 'fleet.yaml': FLEET, [CONFIG]: 'environments: [{ name: east.example.com }]' },
      'east.example.com',
    ],
    [`server: '${IN_CLUSTER}'`, { 'own.yaml': local('office') }, 'office'],
    ['name: in-cluster', { [CONFIG]: `environments: [{ name: office, server: '${IN_CLUSTER}' }]` }, 'office'],
    ['name: in-cluster-local', { 'own.yaml': local('in-cluster-local') }, 'hub'],
    [`server: '${IN_CLUSTER}'`, { 'examples/own.yaml': local('sample') }, 'hub'],
  ])('for { %s } with %j', (destination, files, name) => {
    expect(plan({ 'clusters/hub/web.yaml': application(destination), ...files })).toEqual([`web in ${name}`]);
  });

  test('is not shared by two installations that each deploy to their own cluster', () => {
    const web = application('name: in-cluster');
    const files = { 'clusters/a/web.yaml': web, 'clusters/b/web.yaml': web.replace('destination', 'project: b, $&') };
    expect(plan({ ...files, 'own.yaml': local('office') })).toEqual(['web in a', 'web in b']);
    const own = { 'clusters/a/own.yaml': local('left'), 'clusters/b/own.yaml': local('right') };
    expect(plan({ ...files, ...own })).toEqual(['web in left', 'web in right']);
  });
});

describe('alternative overlays of one ApplicationSet', () => {
  const overlay = (folder) => ({ [`${folder}/kustomization.yaml`]: 'resources: [../../web]' });
  const files = {
    ...OVERLAY,
    'argo/blue/set.yaml': set(selecting('member: "true"'), { path: 'blue/{{name}}' }),
    'argo/green/set.yaml': set(selecting('member: "true"'), { path: 'green/{{name}}' }),
    ...overlay('blue/east'),
    ...overlay('green/west'),
  };
  const configure = (more = '') =>
    `environments: [{ name: east, labels: { member: 'true' }, ${more} }, { name: west, labels: { member: 'true' } }]`;

  test('each get the clusters that they have files for, as an assumption', () => {
    const assumption =
      'Assumes that cluster east is deployed by argo/blue. To confirm this, set deployedBy in .kube-headroom.yaml.';
    expect(planFiles({ ...files, [CONFIG]: configure() })).toMatchObject({
      renders: [
        { folder: 'blue/east', environment: 'east', deployment: { assumption } },
        { folder: 'green/west', environment: 'west' },
      ],
      gaps: [],
    });
  });

  test('follow deployedBy, which needs no assumption', () => {
    const { renders } = planFiles({
      ...files,
      ...overlay('green/east'),
      [CONFIG]: configure('deployedBy: [argo/green]'),
    });
    expect(renders.map(({ folder }) => folder)).toEqual(['green/east', 'green/west']);
    expect(renders[0].deployment.assumption).toBeUndefined();
  });

  test('go by their names if they have no such files', () => {
    const config = 'environments: [{ name: east, labels: { env: prod } }, { name: dev-1, labels: { team: a } }]';
    const sets = ['development', 'production'].map((name) => [
      `argo/${name}/set.yaml`,
      set(selecting(CLUSTER_LABEL), { more: `info: ${name}` }),
    ]);
    const { renders } = planFiles({ ...OVERLAY, ...Object.fromEntries(sets), [CONFIG]: config });
    expect(renders.map(({ environment, deployment }) => `${environment} ${deployment.home}`)).toEqual([
      'dev-1 argo/development/set.yaml',
      'east argo/production/set.yaml',
    ]);
  });

  test('see only the Secrets that are nearest to them', () => {
    const secrets = {
      'argo/blue/clusters/a.yaml': secret('east', 'member: "true"'),
      'argo/green/a.yaml': secret('west', 'member: "true"'),
    };
    const { renders, gaps } = planFiles({ ...files, ...secrets });
    expect([...renders.map(({ folder, deployment }) => deployment.assumption ?? folder), ...gaps]).toEqual([
      'blue/east',
      'green/west',
    ]);
  });

  test('include a root without files for the cluster that repeats only one Application of a root that has some', () => {
    const list = (...names) => `list: { elements: [${names.map((name) => `{ app: ${name} }`).join()}] }`;
    const apps = (path, ...names) =>
      set(`matrix: { generators: [{ ${selecting('size: big')} }, { ${list(...names)} }] }`, { name: '{{app}}', path });
    const roots = {
      'argo/a/set.yaml': apps('web', 'a', 'x', 'z'),
      'argo/b/set.yaml': apps('blue/{{name}}', 'a', 'b', 'c'),
    };
    expect(plan({ ...roots, ...overlay('blue/east'), 'fleet.yaml': FLEET })).toEqual([
      'a in east',
      'b in east',
      'c in east',
    ]);
  });

  test('are not alternatives if they generate different Applications', () => {
    const sets = ['a', 'b'].map((name) => [`argo/${name}/set.yaml`, set(selecting('env: dev'), { name })]);
    expect(plan({ ...Object.fromEntries(sets), 'fleet.yaml': FLEET })).toEqual(['a in lab', 'b in lab']);
  });
});

describe("Argo CD's build options", () => {
  const OPTION = '--load-restrictor LoadRestrictionsNone';
  const listOptions = (text) => {
    const { renders } = planFiles({
      ...OVERLAY,
      'hub/web.yaml': application('name: prod'),
      'install/options.yaml': text,
    });
    return renders[0].settings;
  };

  test.each([
    [
      'argocd-cm',
      object(
        'v1',
        'ConfigMap',
        'argocd-cm',
        `data:\n  kustomize.buildOptions: --enable-alpha-plugins --enable-exec ${OPTION}`,
      ),
    ],
    [
      "the chart's values",
      `configs:\r\n  cm:\r\n    kustomize.buildOptions: >-\r\n      --enable-helm\r\n      --load-restrictor=LoadRestrictionsNone\r\n`,
    ],
    ['a JSON patch', `- op: add\n  path: /data/kustomize.buildOptions\n  value: "${OPTION}"\n`],
    [
      'an ArgoCD object',
      object('argoproj.io/v1beta1', 'ArgoCD', 'argocd', `spec: { kustomizeBuildOptions: ${OPTION} }`),
    ],
  ])('lift the load restrictions, and nothing else, in %s', (_, text) => {
    expect(listOptions(text)).toEqual({ allowsOutsideFiles: true });
  });

  test.each([
    `configs:\n  cm:\n    # kustomize.buildOptions: ${OPTION}\n`,
    `configs:\n  cm:\n    kustomize.buildOptions: --load-restrictor LoadRestrictionsRootOnly # not ${OPTION}\n`,
  ])('keep them for %j', (text) => {
    expect(listOptions(text)).toEqual({});
  });
});
