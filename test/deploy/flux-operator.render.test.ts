// The Flux Operator's FluxInstance and ResourceSet, and artifacts that are made from a folder of the repository.
import { beforeAll, describe, expect, test } from 'vitest';
import { inFolder } from '../support/deployers';
import {
  app,
  CHART,
  checkAndFix,
  expectDeployed,
  expectFoundAndFixed,
  expectOverQuota,
  indented,
  listDeployed,
  OTHER_REPO,
  QUOTA,
  REPO,
  withBomAndCrlf,
} from '../support/gitops';
import { documents, object } from '../support/manifests';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => {
  requireProgram('helm', "conda-forge's kubernetes-helm");
  requireProgram('kustomize', "conda-forge's kustomize");
});

const OPERATOR = 'fluxcd.controlplane.io/v1';
const source = (kind, name, spec) => object('source.toolkit.fluxcd.io/v1', kind, name, `spec: { ${spec} }`);
const kustomization = (name, path, from = 'kind: GitRepository, name: flux-system', more = '') =>
  object(
    'kustomize.toolkit.fluxcd.io/v1',
    'Kustomization',
    `${name}@flux-system`,
    `spec: { path: ${path}, targetNamespace: shop, sourceRef: { ${from} }${more} }`,
  );
const instance = (sync, more = '') =>
  object(OPERATOR, 'FluxInstance', 'flux@flux-system', `spec:\n  sync: { ${sync} }${more}`);
const gitSync = (path) => `kind: GitRepository, url: ${REPO}, ref: refs/heads/main, path: ${path}`;

describe('a FluxInstance', () => {
  const PROD = {
    'clusters/prod/a/web.yaml': kustomization('web', 'apps/web'),
    'clusters/prod/b/api.yaml': kustomization('api', 'apps/api'),
    'apps/web/web.yaml': app(),
    'apps/api/api.yaml': app('api'),
  };
  const DEPLOYED = ['prod shop/api 1×100m', 'prod shop/web 1×100m'];

  test.each(['clusters/prod/flux-system', 'clusters/prod/flux', 'bootstrap'])(
    'in %s makes one environment of its path',
    (folder) => {
      expectDeployed({ ...PROD, [`${folder}/instance.yaml`]: instance(gitSync('clusters/prod')) }, ...DEPLOYED);
    },
  );

  test('is a cluster of its own, even beside another instance', () => {
    const files = {
      ...PROD,
      'clusters/dev/web.yaml': kustomization('web', 'apps/web'),
      'instances/a.yaml': instance(gitSync('clusters/prod')),
      'instances/b.yaml': instance(gitSync('clusters/dev')),
    };
    expectDeployed(files, 'dev shop/web 1×100m', ...DEPLOYED);
  });

  test.each([
    ['GitRepository', `url: ${REPO}, ref: refs/heads/main`],
    ['OCIRepository', 'url: oci://registry.example.com/fleet, ref: latest'],
    ['Bucket', 'url: storage.example.com, ref: fleet'],
  ])('makes a %s under the name of its sync', (kind, location) => {
    const files = {
      'clusters/prod/flux-system/instance.yaml': instance(
        `kind: ${kind}, name: fleet, ${location}, path: clusters/prod`,
      ),
      'clusters/prod/web.yaml': kustomization('web', 'apps', `kind: ${kind}, name: fleet`),
      'apps/web.yaml': app(),
    };
    expectDeployed(files, 'prod shop/web 1×100m');
  });

  test('of another repository needs a fetch', () => {
    const files = { 'prod/instance.yaml': instance(`url: ${OTHER_REPO}, ref: refs/heads/main, path: clusters/far`) };
    expectDeployed(files, /FluxInstance flux unfetched/);
  });

  test('takes the ignore rules that a patch gives its source', () => {
    const patch = JSON.stringify('[{ op: add, path: /spec/ignore, value: "/apps/api/api.yaml" }]');
    const patches = `\n  kustomize: { patches: [{ target: { kind: GitRepository }, patch: ${patch} }] }`;
    const files = { ...PROD, 'clusters/prod/instance.yaml': instance(gitSync('clusters/prod'), patches) };
    expect(listDeployed(files)).toContain('prod Kustomization api failed: its path apps/api contains no manifests');
  });

  test('in the values of the unfetched flux-instance chart is followed, although that sync deploys the release', () => {
    const release = `spec: { chartRef: { kind: OCIRepository, name: chart }, values: { instance: { sync: { ${gitSync('deploy/clusters/prod')} } } } }`;
    const files = {
      ...inFolder('deploy/clusters/prod', {
        'a/web.yaml': kustomization('web', 'apps/web'),
        'flux.yaml': kustomization('flux', 'apps/flux'),
      }),
      'apps/web/web.yaml': app(),
      'apps/flux/release.yaml': documents(
        source('OCIRepository', 'chart', 'url: oci://registry.example.com/charts/flux-instance, ref: { tag: 1.0.0 }'),
        object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'instance', release),
      ),
    };
    expectDeployed(files, 'prod shop/web 1×100m', /^prod HelmRelease instance unfetched/);
  });
});

describe('a ResourceSet', () => {
  const workload = (replicas, resources, name = '<< inputs.name >>') => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
  namespace: shop
spec:
  replicas: ${replicas}
  strategy: { type: Recreate }
  template:
    spec:
      containers:
        - name: app
          resources: ${resources}
`;
  const SMALL = '{ requests: { cpu: 100m } }';
  const asList = (...templates) =>
    `resources:\n${templates.map((text) => `  - ${indented(text, 4).trimStart()}`).join('')}`;
  const asText = (text) => `resourcesTemplate: |\n${indented(text)}`;
  const set = (...fields) => object(OPERATOR, 'ResourceSet', 'apps@shop', `spec:\n${indented(fields.join('\n'))}`);
  const inProd = (text, others = {}) => ({ 'clusters/prod/set.yaml': text, ...inFolder('clusters/prod', others) });
  const withQuota = (text, others = {}) =>
    inProd(text, { ...others, 'quota.yaml': QUOTA, 'flux-system/flux.yaml': instance(gitSync('clusters/prod')) });
  const provider = (name, spec) =>
    `apiVersion: ${OPERATOR}\nkind: ResourceSetInputProvider\nmetadata: { name: ${name}, namespace: shop, labels: { tier: ${name[0]} } }\nspec:\n${indented(spec)}\n`;
  const TWO = 'inputs: [{ name: a, count: 2 }, { name: b, count: 3 }]';
  const COUNTED = workload('<< inputs.count | int >>', SMALL);

  test.each([
    ['resources', asList(COUNTED)],
    ['resourcesTemplate', asText(`---\n${COUNTED}`)],
    ['steps', `steps:\n  - name: one\n${indented(asList(COUNTED), 4)}`],
  ])('makes the objects in %s for each input', (_, templates) => {
    expectDeployed(inProd(set(TWO, templates)), 'prod shop/a 2×100m', 'prod shop/b 3×100m');
  });

  test('has branches, loops, slugify and toYaml', () => {
    const inputs = 'inputs: [{ names: [Web Shop, Skipped], sizes: { requests: { cpu: 2 } } }]';
    const body = workload(1, '<< inputs.sizes | toYaml | nindent 12 >>', '<< $name | slugify | quote >>');
    const template = `<<- range $name := inputs.names >>\n<<- if ne $name "Skipped" >>\n---\n${body}<<- end >>\n<<- end >>\n`;
    expectDeployed(inProd(set(inputs, asText(template))), 'prod shop/web-shop 1×2');
  });

  test('indents an item of resources as the operator does', () => {
    const inputs = 'inputs: [{ name: a, sizes: { requests: { cpu: 2 } } }]';
    const files = inProd(set(inputs, asList(workload(1, '<< inputs.sizes | toYaml | nindent 10 >>'))));
    expectDeployed(files, 'prod shop/a 1×2');
  });

  test('keeps the first of two objects with one name, and leaves out a disabled one', () => {
    const disabled = workload(1, SMALL).replace(
      '  namespace',
      '  annotations: { fluxcd.controlplane.io/reconcile: disabled }\n$&',
    );
    expectDeployed(
      inProd(set(TWO, asList(workload('<< inputs.count >>', SMALL, 'one'), disabled))),
      'prod shop/one 2×100m',
    );
  });

  test('gives commonMetadata to a Namespace, which turns injection on', () => {
    const templates = asList(object('v1', 'Namespace', 'shop', ''), workload(1, SMALL, 'web'));
    const files = inProd(set('commonMetadata: { labels: { istio-injection: enabled } }', templates));
    expectDeployed(files, 'prod shop/web 1×200m');
  });

  test('is not counted if an input is missing', () => {
    expectDeployed(inProd(set('inputs: [{ name: a }]', asList(COUNTED))), /ResourceSet apps failed: .*key count/);
  });

  const PROVIDERS = {
    'providers.yaml': documents(
      provider('small', 'type: Static\ndefaultValues: { name: s, count: 1 }'),
      provider('large', 'type: Static\ndefaultValues: { name: l, count: 9 }'),
      provider('reviews', 'type: GitHubPullRequest'),
    ),
  };

  test('takes inputs from Static providers by name and by label, and names any other', () => {
    const from = 'inputsFrom: [{ name: small }, { selector: { matchLabels: { tier: l } } }, { name: reviews }]';
    expectDeployed(
      inProd(set(from, asList(COUNTED)), PROVIDERS),
      'prod shop/l 9×100m',
      'prod shop/s 1×100m',
      /ResourceSet apps unsupported: .*ResourceSetInputProvider reviews.*GitHubPullRequest/,
    );
  });

  test('permutes its inputs with those of a provider', () => {
    const template = workload('<< inputs.large.count >>', SMALL, '<< inputs.apps.name >>');
    const text = set('inputStrategy: { name: Permute }', TWO, 'inputsFrom: [{ name: large }]', asList(template));
    expectDeployed(inProd(text, PROVIDERS), 'prod shop/a 9×100m', 'prod shop/b 9×100m');
  });

  test('makes a quota for its own workloads', () => {
    const quota =
      'apiVersion: v1\nkind: ResourceQuota\nmetadata: { name: team, namespace: shop }\nspec:\n  hard:\n    pods: << inputs.pods >>\n';
    const files = inProd(set('inputs:\n  - name: a\n    count: 3\n    pods: 2', asList(COUNTED, quota)));
    expect(checkAndFix(files).before).toEqual(
      [7, 8].map((line) => `clusters/prod/set.yaml:${line} error quota-exceeded`),
    );
  });

  describe.each([
    ['resources', asList],
    ['resourcesTemplate', (text) => asText(`${object('v1', 'Service', 'web@shop', '')}---\n${text}`)],
  ])('in %s', (_, write) => {
    const LIMITED = (request) =>
      `\n            limits: { memory: 512Mi }\n            requests:\n              memory: ${request}`;

    test('traces a size to the input that has it', () => {
      const inputs = 'inputs:\n  - { name: a, memory: 1Mi }\n  - { name: b, memory: 1Gi } #!';
      const { before } = checkAndFix(inProd(set(inputs, write(workload(1, LIMITED('<< inputs.memory | quote >>'))))));
      expect(before).toEqual(['clusters/prod/set.yaml:7 error request-exceeds-limit']);
    });

    test('traces a size into a map of the inputs, in a file with CRLF', () => {
      const inputs =
        'inputs:\n  - name: a\n    sizes:\n      limits: { memory: 512Mi }\n      requests: { memory: 1Gi } #!';
      expectFoundAndFixed(
        inProd(withBomAndCrlf(set(inputs, write(workload(1, '<< inputs.sizes | toYaml | nindent 12 >>'))))),
      );
    });

    test('traces a size to the line of the template', () => {
      expectFoundAndFixed(inProd(set('inputs: [{ name: a }]', write(workload(1, LIMITED('1Gi #!'))))));
    });

    test("fixes a count in a provider's values", () => {
      const others = { 'provider.yaml': provider('large', 'type: Static\ndefaultValues:\n  name: l\n  count: 9 #!') };
      expectOverQuota(withQuota(set('inputsFrom: [{ name: large }]', write(COUNTED)), others));
    });
  });

  test('traces a size through the HelmRelease that it makes', () => {
    const release = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: { name: web, namespace: shop }
spec:
  chart: { spec: { chart: ./chart, sourceRef: { kind: GitRepository, name: flux-system } } }
  values:
    resources:
      requests:
        memory: << inputs.memory >>
`;
    expectFoundAndFixed({ ...CHART, ...inProd(set('inputs:\n  - memory: 1Gi #!', asList(release))) });
  });

  test('copies the variables of a ConfigMap for the Kustomization that it makes', () => {
    const copy =
      'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: copy\n  namespace: flux-system\n  annotations: { fluxcd.controlplane.io/copyFrom: shop/info }\n';
    const sync = kustomization(
      'web',
      'apps',
      undefined,
      ', postBuild: { substituteFrom: [{ kind: ConfigMap, name: copy }] }',
    );
    const files = {
      ...inProd(set(asList(copy, sync)), {
        'info.yaml': object('v1', 'ConfigMap', 'info@shop', 'data: { COUNT: "4" }'),
      }),
      'apps/web.yaml': workload('${COUNT}', SMALL, 'web'),
    };
    expectDeployed(files, 'prod shop/web 4×100m');
  });
});

describe('an artifact', () => {
  const oci = (name) => `kind: OCIRepository, name: ${name}`;
  const own = (url, ...paths) => ({
    'clusters/prod/all.yaml': documents(
      source('OCIRepository', 'apps@flux-system', `url: oci://registry.example.com/${url}`),
      ...paths.map((path) => kustomization(path, path, oci('apps'))),
    ),
  });
  const FILES = { 'k8s/web/web.yaml': app(), 'k8s/api/api.yaml': app('api') };
  const NOT_FOLLOWED = /Kustomization web unsupported: its files are in OCIRepository apps/;

  test('starts at the only folder from which all its paths lead to manifests', () => {
    const files = { ...FILES, ...own('built', 'web', 'api'), 'old/web/web.yaml': app('old') };
    expect(checkAndFix({ ...files, 'k8s/web/web.yaml': app('web', { memory: '1Gi' }) }).before).toEqual([
      'k8s/web/web.yaml:4 warning request-exceeds-limit',
    ]);
  });

  test('with one path is assumed to be ours only if its URL resembles that of the repository', () => {
    expectDeployed({ 'k8s/web/web.yaml': app(), ...own('shop/deploy', 'web') }, 'prod shop/web 1×100m');
    expectDeployed({ 'k8s/web/web.yaml': app(), ...own('vendor/tool', 'web') }, /^k8s\/web /, NOT_FOLLOWED);
  });

  test('is not followed if two folders fit', () => {
    const files = { 'a/web/web.yaml': app(), 'b/web/web.yaml': app(), ...own('shop/deploy', 'web') };
    expectDeployed(files, /^a\/web /, /^b\/web /, NOT_FOLLOWED);
  });

  test('is certain once the config maps it', () => {
    const files = {
      ...own('shop/deploy', 'web'),
      'k8s/web/web.yaml': app('web', { memory: '1Gi' }),
      '.kube-headroom.yaml': 'sources: [{ url: oci://registry.example.com/shop/deploy, path: k8s }]',
    };
    expect(checkAndFix(files).before).toEqual(['k8s/web/web.yaml:4 error request-exceeds-limit']);
  });

  test.each([
    ['OCIRepository', ['prod shop/web 1×100m']],
    ['Bucket', ['prod shop/old 1×100m', 'prod shop/web 1×100m']],
  ])('of an %s reads .sourceignore files as its controller does', (kind, wanted) => {
    const files = {
      'k8s/clusters/prod/all.yaml': kustomization('web', 'apps', `kind: ${kind}, name: flux-system`),
      ...inFolder('k8s/apps', { 'web.yaml': app(), 'old.yaml': app('old'), 'draft.yaml': app('draft') }),
      'k8s/.sourceignore': 'draft.yaml\n',
      'k8s/apps/.sourceignore': 'old.yaml\n',
    };
    expect(listDeployed(files).filter((line) => line.startsWith('prod '))).toEqual(wanted);
  });

  const generator = (spec) =>
    object(
      'source.extensions.fluxcd.io/v1beta1',
      'ArtifactGenerator',
      'parts@flux-system',
      `spec: { sources: [{ alias: git, kind: GitRepository, name: flux-system }], ${spec} }`,
    );

  test.each([
    ['a folder itself', 'web', 'name: apps, copy: [{ from: "@git/k8s/web/", to: "@artifact/" }]'],
    ['all but some files', '.', 'name: apps, copy: [{ from: "@git/k8s/**", to: "@artifact/", exclude: [api.yaml] }]'],
    [
      'a folder that a pattern has matched',
      '.',
      'name: "{app}s", copy: [{ from: "@git/k8s/{app}/**", to: "@artifact/" }]',
    ],
  ])('of an ArtifactGenerator may copy %s', (title, path, artifact) => {
    const from = `kind: ExternalArtifact, name: ${title.includes('pattern') ? 'webs' : 'apps'}`;
    const all = documents(generator(`artifacts: [{ ${artifact} }]`), kustomization('web', path, from));
    const deployed = listDeployed({ ...FILES, 'clusters/prod/all.yaml': all });
    expect(deployed.filter((line) => line.startsWith('prod '))).toEqual(['prod shop/web 1×100m']);
  });

  test('of an ArtifactGenerator may be a chart with merged values', () => {
    const copies = [
      '{ from: "@git/chart/**", to: "@artifact/web/" }',
      '{ from: "@git/sizes/prod.yaml", to: "@artifact/web/values.yaml", strategy: Merge }',
    ];
    const spec = 'spec: { chartRef: { kind: ExternalArtifact, name: web } }';
    expectFoundAndFixed({
      ...CHART,
      'sizes/prod.yaml': 'resources: { requests: { memory: 1Gi } } #!\n',
      'clusters/prod/all.yaml': documents(
        generator(`artifacts: [{ name: web, copy: [${copies.join()}] }]`),
        object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'web@flux-system', spec),
      ),
    });
  });
});
