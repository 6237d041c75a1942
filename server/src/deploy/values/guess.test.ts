import { describe, expect, test } from 'vitest';
import { Fixture, ROOT } from '../../../../test/support/fixture';
import { object } from '../../../../test/support/manifests';
import { createCheckout, REPOSITORY } from '../../../../test/support/plans';

const DEFAULTS = 'replicas: 1\nimage: { repository: example.com/app, tag: v1 }\nresources: {}\nservice: { port: 80 }\n';
const SIZED = 'replicas: 3\n';

const chart = (folder, defaults = DEFAULTS, more = '', name = folder.split('/').at(-1)) => ({
  [`${folder}/Chart.yaml`]: `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n${more}`,
  [`${folder}/values.yaml`]: defaults,
  [`${folder}/templates/all.yaml`]: object('v1', 'Service', 'web'),
});
const WEB = chart('charts/web');
const sized = (...names) => Object.fromEntries(names.map((name) => [name, SIZED]));
const relative = (path) => path.slice(ROOT.length + 1);

/** "ENVIRONMENT RELEASE: FILES" for each guessed release. */
function listGuesses({ analysis }) {
  return analysis.workspace.layout.plan.renderables
    .filter(({ deployment }) => deployment?.guessedFrom && !deployment.notDeployed)
    .map(({ deployment, settings, sources }) =>
      [`${deployment.environment} ${settings.name}:`, ...sources.files.map(relative)].join(' '),
    )
    .sort();
}
const guess = (files) => listGuesses(createCheckout(files));
const listUnclaimed = (files) =>
  createCheckout(files)
    .render()
    .report()
    .notCounted.flatMap(({ cause, file, reason }) => (cause === 'unclaimed' ? `${file}: ${reason}` : []));

describe('names and layers', () => {
  test.each([
    'deploy/values-ENV.yaml',
    'envs/ENV/values.yaml',
    'config/ENV.yaml',
    'charts/web/values/ENV.yaml',
    'charts/web/ENV.values.yaml',
    'charts/web/values.ENV.yml',
    'some/where/ENV/sizing.yaml',
    'ENV/web.yaml',
    'ops/web-ENV.values.yaml',
    'ops/shop_ENV.yaml',
  ])('%s names the environment', (pattern) => {
    const names = ['dev', 'prod'];
    const paths = names.map((name) => pattern.replace('ENV', name));
    expect(guess({ ...WEB, ...sized(...paths) })).toEqual(names.map((name, at) => `${name} web: ${paths[at]}`));
    expect(guess({ ...WEB, ...sized(paths[1]) })).toEqual([`prod web: ${paths[1]}`]);
  });

  test('an environment may have any name', () => {
    expect(guess({ ...WEB, ...sized('sites/oslo/values.yaml', 'sites/lima/values.yaml') })).toEqual([
      'lima web: sites/lima/values.yaml',
      'oslo web: sites/oslo/values.yaml',
    ]);
    expect(guess({ ...WEB, 'sites/oslo.yaml': SIZED, 'sites/lima.yaml': 'resources: { limits: { cpu: 1 } }' })).toEqual(
      ['lima web: sites/lima.yaml', 'oslo web: sites/oslo.yaml'],
    );
  });

  test.each(['envs/common.yaml', 'envs/values.yaml', 'envs/base/values.yaml', 'charts/web/values-common.yaml'])(
    '%s is below each environment',
    (shared) => {
      expect(guess({ ...WEB, ...sized(shared, 'envs/dev/values.yaml', 'envs/prod/values.yaml') })).toEqual([
        `dev web: ${shared} envs/dev/values.yaml`,
        `prod web: ${shared} envs/prod/values.yaml`,
      ]);
    },
  );

  test.each([
    ['name: base\nreplicas: 1\n', ['base web: charts/web/values-base.yaml', 'prod web: charts/web/values-prod.yaml']],
    ['name: base\nimage: {}\n', ['prod web: charts/web/values-base.yaml charts/web/values-prod.yaml']],
    ['name: web\nreplicas: 1\n', ['prod web: charts/web/values-base.yaml charts/web/values-prod.yaml']],
  ])('values-base.yaml is an environment only if it is written like the others: %j', (base, expected) => {
    const prod = 'name: "prod"\nreplicas: 3\n';
    expect(guess({ ...WEB, 'charts/web/values-base.yaml': base, 'charts/web/values-prod.yaml': prod })).toEqual(
      expected,
    );
  });

  test('a file that is named after a topic is a layer, and no environment', () => {
    const files = {
      ...sized('deploy/dev.yaml', 'deploy/prod.yaml'),
      'deploy/prod-resources.yaml': 'resources: { requests: { cpu: 2 } }',
      'deploy/versions.yaml': 'image: { tag: v2 }',
    };
    expect(guess({ ...WEB, ...files })).toEqual([
      'dev web: deploy/versions.yaml deploy/dev.yaml',
      'prod web: deploy/versions.yaml deploy/prod.yaml deploy/prod-resources.yaml',
    ]);
  });

  test('a region is below its environment', () => {
    const files = sized(
      'envs/dev/values.yaml',
      'envs/prod/values.yaml',
      'envs/prod/eu/values.yaml',
      'envs/prod/us.yaml',
    );
    expect(guess({ ...WEB, ...files })).toEqual([
      'dev web: envs/dev/values.yaml',
      'prod/eu web: envs/prod/values.yaml envs/prod/eu/values.yaml',
      'prod/us web: envs/prod/values.yaml envs/prod/us.yaml',
    ]);
  });

  test('files with different keys in one folder are one release, with plain secrets last and no encrypted ones', () => {
    const files = {
      'envs/prod/values.yaml': SIZED,
      'envs/prod/resources.yaml': 'resources: { limits: { cpu: 1 } }',
      'envs/prod/version.yaml': 'image: { tag: v2 }',
      'envs/prod/secrets.yaml': 'image: { repository: example.com/private }',
      'envs/prod/secrets.enc.yaml': 'image:\n  tag: ENC[AES256_GCM,data:AA==]\n',
    };
    expect(guess({ ...WEB, ...files })).toEqual([
      'prod web: envs/prod/values.yaml envs/prod/resources.yaml envs/prod/version.yaml envs/prod/secrets.yaml',
    ]);
  });

  test.each(['envs/ENV/APP.yaml', 'apps/APP/values-ENV.yaml', 'apps/APP/ENV/values.yaml', 'values/APP-ENV.yaml'])(
    'a shared chart has a release for each application in %s',
    (pattern) => {
      const releases = ['dev', 'prod'].flatMap((name) =>
        ['api', 'app2'].map((app) => [name, app, pattern.replace('ENV', name).replace('APP', app)]),
      );
      expect(guess({ ...WEB, ...sized(...releases.map(([, , path]) => path)) })).toEqual(
        releases.map(([name, app, path]) => `${name} ${app}: ${path}`),
      );
    },
  );

  test("an application's own values are below those of its environments", () => {
    expect(guess({ ...WEB, ...sized('apps/api/values.yaml', 'apps/api/prod.yaml', 'apps/jobs/prod.yaml') })).toEqual([
      'prod api: apps/api/values.yaml apps/api/prod.yaml',
      'prod jobs: apps/jobs/prod.yaml',
    ]);
  });

  test("a folder that is one chart's environment is that of the other charts too", () => {
    const proxy = 'proxy: { replicas: 2 }';
    const files = { 'sites/oslo/proxy.yaml': proxy, 'sites/lima/proxy.yaml': proxy };
    const stages = sized('sites/oslo/prod.yaml', 'sites/oslo/staging.yaml', 'sites/lima/prod.yaml');
    expect(guess({ ...WEB, ...chart('charts/proxy', proxy), ...files, ...stages })).toEqual([
      'lima prod: sites/lima/prod.yaml',
      'lima proxy: sites/lima/proxy.yaml',
      'oslo prod: sites/oslo/prod.yaml',
      'oslo proxy: sites/oslo/proxy.yaml',
      'oslo staging: sites/oslo/staging.yaml',
    ]);
  });

  test.each(['image: { tag: dev }\n', '# The defaults will do.\n'])(
    'a file with only %j is an environment beside one with sizes',
    (text) => {
      expect(guess({ ...WEB, 'envs/dev/app.yaml': text, 'envs/prod/app.yaml': SIZED })).toEqual([
        'dev web: envs/dev/app.yaml',
        'prod web: envs/prod/app.yaml',
      ]);
      expect(guess({ ...WEB, 'envs/dev/app.yaml': text })).toEqual([]);
    },
  );

  test('examples, copies and the values of chart-testing are neither environments nor layers', () => {
    const others = sized(
      'examples/values.yaml',
      'examples/prod.yaml',
      'deploy/values.example.yaml',
      'charts/web/ci/a-values.yaml',
    );
    expect(guess({ ...WEB, ...others, 'deploy/prod.yaml': SIZED })).toEqual(['prod web: deploy/prod.yaml']);
    const { environments } = createCheckout({
      ...WEB,
      ...others,
      'charts/web/templates/all.yaml': object('v1', 'Pod', 'web', 'spec: { containers: [{ name: a, image: a }] }'),
    })
      .render()
      .report();
    expect(environments.filter(({ deployed }) => deployed !== false)).toMatchObject([{ environment: 'charts/web' }]);
  });
});

describe('keys', () => {
  test.each([
    [
      'an alias',
      chart('shop', '', 'dependencies: [{ name: web, alias: front, repository: "file://../charts/web" }]'),
      'front: { replicas: 2 }',
    ],
    [
      'a dependency that is not fetched',
      chart('shop', '', 'dependencies: [{ name: cache, version: 1.0.0, repository: "https://charts.example.com" }]'),
      'global: { a: b }\ncache: { master: { count: 2 } }',
    ],
    [
      'what only a helper reads',
      { ...chart('shop', ''), 'shop/templates/_pod.tpl': '{{ .Values.worker.replicas }}' },
      'worker: { replicas: 2 }',
    ],
    ['a typo', chart('shop', 'replicaCount: 1\nlimits: {}'), 'replicaCont: 2\nlimits: { cpu: 1 }'],
    ['JSON after a byte order mark', chart('shop', 'replicaCount: 1'), '\uFEFF{ "replicaCount": 2 }\r\n'],
    ['an anchor', chart('shop', 'replicaCount: 1'), 'x-size: &size\r\n  replicaCount: 2\r\n<<: *size\r\n'],
  ])('a file is matched through %s', (_, shop, text) => {
    expect(guess({ ...WEB, ...shop, 'envs/prod.yaml': text })).toEqual(['prod shop: envs/prod.yaml']);
  });

  test.each([
    'replicas: 3\ndatabase: { host: db }\n',
    'service: { name: shop, timeout: 5 }\nreplicas: 3\n',
    'service: { port: 8080 }\n',
    'image: shop\nreplicas: 3\n',
  ])("an application's own settings are not matched: %j", (text) => {
    expect(guess({ ...WEB, 'config/settings-prod.yaml': text, 'deploy/k8s/prod.yaml': SIZED })).toEqual([
      'prod web: deploy/k8s/prod.yaml',
    ]);
  });
});

describe('charts with the same keys', () => {
  const BOTH = { ...WEB, ...chart('charts/web-admin') };

  test('the name of the file or of its folder decides', () => {
    expect(
      guess({ ...BOTH, ...sized('envs/prod/web.yaml', 'envs/prod/web-admin.yaml', 'envs/dev/web/values.yaml') }),
    ).toEqual([
      'dev web: envs/dev/web/values.yaml',
      'prod web-admin: envs/prod/web-admin.yaml',
      'prod web: envs/prod/web.yaml',
    ]);
  });

  test('the nearest chart is taken, and a neighbour without a chart gets none', () => {
    const charts = { ...chart('a/chart', DEFAULTS, '', 'cart'), ...chart('b/chart', DEFAULTS, '', 'till') };
    expect(guess({ ...charts, ...sized('a/values-prod.yaml', 'b/values-prod.yaml') })).toEqual([
      'prod cart: a/values-prod.yaml',
      'prod till: b/values-prod.yaml',
    ]);
    expect(guess({ ...chart('shop/web'), ...sized('shop/values-prod.yaml', 'cache/values-prod.yaml') })).toEqual([
      'prod web: shop/values-prod.yaml',
    ]);
  });

  test('otherwise the file is not counted, and the charts are named', () => {
    expect(listUnclaimed({ ...BOTH, 'envs/prod.yaml': SIZED })).toEqual([
      'envs/prod.yaml: no known workload uses its 1 resource setting, although its keys match the charts in charts/web and charts/web-admin',
    ]);
  });

  test('a file that is named after a chart from elsewhere is not counted', () => {
    const files = { ...WEB, ...sized('envs/prod/web.yaml', 'envs/prod/redis.yaml') };
    expect(guess(files)).toEqual(['prod web: envs/prod/web.yaml']);
    expect(listUnclaimed(files)).toEqual([expect.stringMatching(/^envs\/prod\/redis.yaml: .* chart in charts\/web$/)]);
  });

  test('a chart among the test fixtures is no rival', () => {
    expect(guess({ ...WEB, ...chart('testdata/copy'), 'envs/prod.yaml': SIZED })).toEqual(['prod web: envs/prod.yaml']);
  });

  test('each of many charts gets its own files', () => {
    const names = Array.from({ length: 60 }, (_, index) => `part${index}`);
    const files = names.map((name) => ({ ...chart(`charts/${name}`), [`envs/prod/${name}.yaml`]: SIZED }));
    expect(guess(Object.assign({}, ...files))).toEqual(
      names.map((name) => `prod ${name}: envs/prod/${name}.yaml`).sort(),
    );
  });
});

describe('files in use', () => {
  test('the values of a chart that is not fetched are not given to a local chart', () => {
    const sources = `[{ repoURL: "https://charts.example.com", chart: cache, targetRevision: 1.0.0, helm: { valueFiles: [$own/envs/prod.yaml] } }, { repoURL: "${REPOSITORY}", ref: own }]`;
    const application = object(
      'argoproj.io/v1alpha1',
      'Application',
      'cache',
      `spec: { destination: { name: prod }, sources: ${sources} }`,
    );
    expect(guess({ ...WEB, 'envs/prod.yaml': SIZED, 'cache.yaml': application })).toEqual([]);
  });

  test('a target takes the place of one guess, and an ignored file makes none', () => {
    const files = sized('envs/common.yaml', 'envs/dev.yaml', 'envs/qa.yaml', 'envs/prod.yaml');
    const config =
      'ignore: [envs/qa.yaml]\ntargets: [{ name: prod, chart: charts/web, values: [envs/common.yaml, envs/prod.yaml] }]';
    expect(guess({ ...WEB, ...files, '.kube-headroom.yaml': config })).toEqual([
      'dev web: envs/common.yaml envs/dev.yaml',
    ]);
  });
});

test('the guesses follow each edit as a fresh engine would, and a new value keeps the plan', () => {
  const fixture = new Fixture({ ...WEB, 'envs/dev.yaml': 'queue: { replicas: 2 }\n' });
  const edits = [
    ['type', 'envs/dev.yaml', SIZED, 1],
    ['save', 'envs/prod.yaml', 'queue: { replicas: 2 }\n', 1],
    ['save', 'charts/web/templates/_queue.tpl', '{{ .Values.queue.replicas }}', 2],
    ['save', 'charts/web/templates/_queue.tpl', '', 1],
    ['type', 'charts/web/values.yaml', `${DEFAULTS}queue: {}\n`, 2],
    ['type', 'envs/dev.yaml', object('v1', 'Service', 'web'), 1],
    ['type', 'envs/dev.yaml', 'replicas: 2\nresources: {', 2],
    ['save', 'envs/prod.yaml', undefined, 1],
  ];
  expect(listGuesses(fixture)).toEqual([]);
  for (const [action, name, text, count] of edits) {
    fixture[action](name, text);
    expect(listGuesses(fixture), `${name} ${text}`).toHaveLength(count);
    expect(listGuesses(fixture)).toEqual(listGuesses(new Fixture(fixture.files)));
  }
  const { plan } = fixture.analysis.workspace.layout;
  fixture.type('envs/dev.yaml', 'replicas: 7\nresources: {');
  expect(fixture.analysis.workspace.layout.plan).toBe(plan);
});
