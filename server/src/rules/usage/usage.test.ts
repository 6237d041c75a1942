import { describe, expect, test } from 'vitest';
import { check, EVERYWHERE, Fixture } from '../../../../test/support/fixture';
import {
  autoscaler,
  container,
  deployment,
  documents,
  job,
  node,
  object,
  quota,
  range,
  RECREATE,
} from '../../../../test/support/manifests';
import { measuredWorkspace } from '../../../../test/support/usage';

const WEB = 'hours: 168, cpu: { p95: 200m, peak: 280m }, memory: { peak: 300Mi, kills: 0 }';
const KILLED = 'hours: 168, memory: { peak: 380Mi, kills: 1, limit: 512Mi }';
const THROTTLED = 'hours: 168, cpu: { p95: 500m, peak: 500m, throttled: 40, limit: 500m }';
const above = (text) => `«information request-above-use|${text}»`;
const below = (text) => `«warning request-below-use|${text}»`;
const near = (text) => `«warning limit-near-use|${text}»`;
const throttled = (text) => `«warning cpu-throttled|${text}»`;

const judged = (manifest, figures = WEB, options = {}) => check(measuredWorkspace(manifest, figures, options));

/** The title of the refactoring in the first container, which a quick fix with the same edits stands for. */
function rightSized(manifest, figures = WEB, options = {}) {
  const fixture = new Fixture(measuredWorkspace(manifest, figures, options));
  const start = fixture.positionOf('resources');
  const [action] = fixture.actions('app.yaml', { start, end: start }, ['refactor.rewrite.rightSize']);
  const after = action && new Fixture(fixture.after(action));
  // A second time, there is nothing left to do.
  expect(after?.actions('app.yaml', { start, end: start }, ['refactor.rewrite.rightSize']) ?? []).toEqual([]);
  return { title: action?.title.replace('Right-size app: ', ''), after, text: after?.files['app.yaml'] };
}

describe('findings', () => {
  test('waste is reported with its numbers, and its fix with the saving', () => {
    const fixture = judged(deployment(3, `requests: { cpu: ${above(2)}, memory: ${above('2Gi')} }`));
    expect(fixture.message('request-above-use')).toBe(
      'Container app uses 200m CPU and requests 2 (7 days from Prometheus, 2026-12-28, context prod). A request of 200m would save 5.4 CPU across 3 pods.',
    );
    expect(fixture.fixTitles()).toEqual([
      'Right-size app: CPU 2 → 200m (saves 5.4 CPU)',
      'Right-size app: memory 2Gi → 352Mi (saves 4.97Gi)',
      'Right-size Deployment web: saves 5.4 CPU and 4.97Gi, about $140 less per month (CPU 2 → 200m, memory 2Gi → 352Mi)',
    ]);
  });

  test.each([
    ['a small share', 'requests: { cpu: 350m, memory: 640Mi }', WEB],
    ['a small amount', 'requests: { cpu: 100m, memory: 128Mi }', 'cpu: { p95: 5m }, memory: { peak: 10Mi }'],
    ['use a little above the request', 'requests: { cpu: 190m, memory: 290Mi }', WEB],
    ['a crumb above the request', 'requests: { cpu: 10m, memory: 16Mi }', 'cpu: { p95: 30m }, memory: { peak: 28Mi }'],
    ['under a day of data', 'limits: { cpu: 4, memory: 301Mi }', WEB.replace('168', '23')],
    ['throttled CPU, which may want more', 'requests: { cpu: 4 }', THROTTLED.replace('40', '6')],
    ['a limit that has been raised since', 'requests: { cpu: 500m }, limits: { cpu: 600m }', THROTTLED],
    ['the least that a tool advises', 'requests: { memory: 64Mi }', 'memory: { recommended: 250Mi, isFloor: true }'],
  ])('%s is not reported', (_, resources, figures) => {
    expect(judged(deployment(2, resources), figures).diagnostics()).toEqual([]);
  });

  test('the margins are those of the config', () => {
    const config = 'rightSizing: { cpuMargin: 50, memoryMargin: 100, wastePercent: 10, wasteCpu: 10m }\n';
    const fixture = judged(deployment(1, `requests: { cpu: ${above('350m')}, memory: ${above('1Gi')} }`), WEB, {
      config,
    });
    expect(fixture.fixTitles().slice(0, 2).join()).toMatch(/350m → 300m.*1Gi → 640Mi/);
  });

  test('a request below use is raised, and takes the limit along', () => {
    const fixture = judged(
      deployment(
        1,
        `requests: { cpu: ${below('100m')}, memory: ${below('128Mi')} }, limits: { memory: ${near('320Mi')} }`,
      ),
    );
    expect(fixture.message('limit-near-use')).toContain('peaks at 300Mi, 93% of its limit of 320Mi');
    expect(fixture.fixTitles()).toContain(
      'Right-size app: memory 128Mi → 352Mi, memory limit 320Mi → 352Mi (adds 224Mi)',
    );
  });

  test('after a kill, a limit must be a quarter above the one at which it died', () => {
    const manifest = (limit) => deployment(1, `requests: { memory: 400Mi }, limits: { memory: ${limit} }`);
    expect(judged(manifest(near('512Mi')), KILLED).fixTitles()).toEqual(['Right-size app: memory limit 512Mi → 640Mi']);
    expect(judged(manifest(near('600Mi')), KILLED).message('limit-near-use')).toContain(
      'OOMKilled at a memory limit of 512Mi',
    );
    judged(manifest('640Mi'), KILLED);
  });

  test('a CPU limit that throttles is raised, and a request that followed it stays', () => {
    const fixture = judged(deployment(1, `limits: { cpu: ${throttled('500m')} }`), THROTTLED);
    expect(fixture.apply('Right-size')['app.yaml']).toContain('limits: { cpu: 750m }, requests: {cpu: 500m}');
    judged(
      deployment(1, `requests: { cpu: 500m }, limits: { cpu: ${throttled(1)} }`),
      THROTTLED.replace(', limit: 500m', ''),
    );
  });

  test('a Job needs three runs, however short', () => {
    const runs = (count) => ({ 'Job/web/app': `hours: 0, runs: ${count}, cpu: { p95: 200m }` });
    judged(job('requests: { cpu: 2 }'), runs(2));
    expect(judged(job(`requests: { cpu: ${above(2)} }`), runs(3)).message('request-above-use')).toContain(
      '(3 runs from',
    );
  });

  test('an old measurement says its age', () => {
    const fixture = judged(deployment(1, `requests: { cpu: ${above(2)} }`));
    fixture.engine.apply({ today: '2027-03-01' });
    expect(fixture.message('request-above-use')).toContain('(7 days from Prometheus, 63 days ago, context prod)');
    expect(fixture.hints()).toContain('4: uses 200m (63 days ago)');
  });

  test('what an autoscaler acts on is not advised, in the files or in the cluster', () => {
    const manifest = deployment(2, `requests: { cpu: 2, memory: ${above('2Gi')} }`);
    const vertical = (spec) =>
      object(
        'autoscaling.k8s.io/v1',
        'VerticalPodAutoscaler',
        'web',
        `spec: { targetRef: { kind: Deployment, name: web }, ${spec} }`,
      );
    const onCpu = 'resourcePolicy: { containerPolicies: [{ containerName: app, controlledResources: [cpu] }] }';
    expect(judged(documents(manifest, autoscaler('maxReplicas: 5'))).hover('2, memory')).toContain(
      'because HorizontalPodAutoscaler web scales on this request.',
    );
    expect(judged(documents(manifest, vertical(onCpu))).hover('2, memory')).toContain(
      'because VerticalPodAutoscaler web sets this request.',
    );
    judged(manifest, WEB.replace('p95', 'scaledBy: HorizontalPodAutoscaler web, p95'));
    judged(documents(manifest.replace('cpu: 2', `cpu: ${above(2)}`), vertical('updatePolicy: { updateMode: "Off" }')));
  });

  test('sidecars and init containers count, as far as they add to the pod', () => {
    const inits = `initContainers: [{ name: proxy, restartPolicy: Always, resources: { requests: { cpu: ${above(1)} } } }, ${container(`requests: { cpu: 150m, memory: ${above('4Gi')} }`, 'setup')}]`;
    const brief = 'hours: 0, pods: 3, cpu: { p95: 10m }, memory: { peak: 100Mi }';
    judged(deployment(1, 'requests: { cpu: 200m }', { podSpec: inits }), {
      'Deployment/web/proxy': WEB,
      'Deployment/web/setup': brief,
    });
  });
});

describe('right-sizing a container', () => {
  test('sets its requests, and leaves limits that are high enough', () => {
    expect(
      rightSized(deployment(2, 'requests: { cpu: 250m, memory: 256Mi }, limits: { cpu: 1, memory: 1Gi }')).title,
    ).toBe('CPU 250m → 200m, memory 256Mi → 352Mi (saves 100m CPU, adds 192Mi)');
  });

  test.each(['limits: { cpu: 1500m, memory: 2Gi }', 'requests: &all { cpu: 1500m, memory: 2Gi }, limits: *all'])(
    'keeps a pod with %s Guaranteed, and above its peak',
    (resources) => {
      const { title, after } = rightSized(deployment(1, resources));
      expect(title).toMatch(/^CPU request and limit 1.5 → 300m, memory request and limit 2Gi → 352Mi/);
      expect(after.report().workloads[0]).toMatchObject({
        qosClass: 'Guaranteed',
        pod: { limits: { cpu: '300m', memory: '352Mi' } },
      });
    },
  );

  test("writes over a LimitRange's defaults without changing the class", () => {
    const { after } = rightSized(documents(deployment(1, ''), range('default: { cpu: 1500m, memory: 2Gi }')));
    expect(after.report().workloads[0]).toMatchObject({
      qosClass: 'Guaranteed',
      pod: { requests: { cpu: '300m', memory: '352Mi' } },
    });
  });

  test.each([
    [
      'a minimum',
      'requests: { cpu: 2 }',
      range('min: { cpu: 330m }'),
      'CPU 2 → 330m (saves 3.34 CPU; limited by LimitRange bounds)',
    ],
    ['a ratio', 'requests: { cpu: 2 }, limits: { cpu: 2 }', range('maxLimitRequestRatio: { cpu: 4 }'), 'CPU 2 → 500m'],
    ["a pod's minimum", 'requests: { cpu: 2 }', range('min: { cpu: 1 }', { type: 'Pod' }), 'CPU 2 → 1 '],
    [
      'a quota',
      'requests: { cpu: 100m }',
      quota('requests.cpu: 320m'),
      'CPU 100m → 150m (adds 100m CPU; limited by ResourceQuota team)',
    ],
    [
      'a node',
      'requests: { cpu: 100m }',
      node('cpu: 360m, memory: 8Gi'),
      'CPU 100m → 175m (adds 150m CPU; limited by the nodes)',
    ],
  ])('stays within %s', (_, resources, policy, title) => {
    expect(rightSized(documents(deployment(2, resources, RECREATE), policy), 'cpu: { p95: 200m }').title).toContain(
      title,
    );
  });

  test("leaves room in a quota for other workloads, and for a rollout's surge", () => {
    const others = documents(deployment(1, 'requests: { cpu: 500m }', { name: 'api' }), quota('requests.cpu: 950m'));
    expect(
      rightSized(documents(deployment(2, 'requests: { cpu: 100m }'), others), 'cpu: { p95: 200m }').title,
    ).toContain('100m → 150m');
  });

  test.each([
    ['-Xmx1g', 'requests: { memory: 4Gi }', 'memory 4Gi → 1Gi (saves 3Gi; limited by the heap size)'],
    [
      '-Xmx1g',
      'limits: { memory: 4Gi }',
      'memory request and limit 4Gi → 1.5Gi (saves 2.5Gi; limited by the heap size)',
    ],
    ['-XX:MaxRAMPercentage=50', 'limits: { memory: 4Gi }', undefined],
  ])('never goes below the heap of %s, with %s', (flag, resources, title) => {
    const manifest = deployment(1, resources).replace(
      'name: app',
      `name: app, env: [{ name: JAVA_TOOL_OPTIONS, value: "${flag}" }]`,
    );
    expect(rightSized(manifest, 'memory: { peak: 300Mi, kills: 0 }').title).toBe(title);
  });

  test.each([
    'envFrom: [{ configMapRef: { name: flags } }]',
    'volumeMounts: [{ name: plain }]',
    'volumeMounts: [{ name: projected }]',
    'env: [{ name: JAVA_OPTS, valueFrom: { configMapKeyRef: { name: flags, key: JAVA_OPTS } } }]',
  ])('lowers no memory where %s may set a heap', (from) => {
    const volumes =
      'volumes: [{ name: plain, configMap: { name: flags } }, { name: projected, projected: { sources: [{ configMap: { name: flags } }] } }]';
    const manifest = (flags) =>
      documents(
        deployment(1, 'limits: { memory: 4Gi }', { podSpec: volumes }).replace('name: app', `name: app, ${from}`),
        object('v1', 'ConfigMap', 'flags', `data: { JAVA_OPTS: ${flags} }`),
      );
    for (const flags of ['-Xmx3g', '-XX:MaxRAMFraction=2', 'maxmemory 3gb', 'REDIS_MAXMEMORY=3gb'])
      expect(rightSized(manifest(flags)).title).toBe(
        'CPU none → 200m (adds 200m CPU; limited by the heap size in ConfigMap flags)',
      );
    for (const flags of ['-server', 'maxmemory-policy noeviction', 'maxmemory_policy lru', 'maxmemory <bytes>'])
      expect(rightSized(manifest(flags)).title).toContain('4Gi → 352Mi');
  });

  test('lowers no limit of a container that was sampled only a few times in each run', () => {
    const figures = (samples) => ({ 'Job/web/app': `runs: 6, samples: ${samples}, memory: { peak: 3Mi, kills: 0 }` });
    expect(rightSized(job('limits: { memory: 1Gi }'), figures(2)).title).toBeUndefined();
    expect(rightSized(job('limits: { memory: 1Gi }'), figures(60)).title).toContain('1Gi → 16Mi');
    const advised = { 'Job/web/app': 'runs: 60, memory: { recommended: 128Mi, kills: 0 }' };
    expect(rightSized(job('limits: { memory: 1Gi }'), advised, { source: 'krr' }).title).toBeUndefined();
  });

  const GUARANTEED = 'limits: { cpu: 1500m, memory: 2Gi }';
  const [CPU_ONLY, MEMORY_ONLY] = [/^CPU request and limit 1.5 → 300m \(/, /^memory request and limit 2Gi → 352Mi \(/];
  test.each([
    ['prometheus', WEB.replace(', peak: 280m', ''), MEMORY_ONLY, 'the lack of a measured CPU peak'],
    ['prometheus', WEB.replace(', kills: 0', ''), CPU_ONLY, 'the lack of data on OOM kills'],
    [
      'prometheus',
      WEB.replace('kills: 0', 'kills: 1, limit: 128Mi, lacks: latest-kills'),
      CPU_ONLY,
      'the lack of data on OOM kills',
    ],
    [
      'prometheus',
      WEB.replace('kills: 0', 'kills: 0, lacks: latest-hour'),
      CPU_ONLY,
      'missing data for the latest hour',
    ],
    ['prometheus', WEB.replace('kills: 0', 'kills: 0, days: 300Mi -'), CPU_ONLY, 'missing data for the latest hour'],
    [
      'krr',
      'cpu: { recommended: 200m }, memory: { recommended: 345Mi, kills: 0 }',
      MEMORY_ONLY,
      'the lack of a measured CPU peak',
    ],
  ])('from %s with %s, lowers only the limit that the evidence supports', (source, figures, change, reason) => {
    const { title } = rightSized(deployment(1, GUARANTEED), figures, { source });
    expect(title).toMatch(change);
    expect(title).toContain(`limited by ${reason}`);
  });

  test.each([
    ['krr', 'cpu: { recommended: 200m }, memory: { recommended: 345Mi }'],
    ['vpa', 'cpu: { recommended: 200m }, memory: { recommended: 345Mi }'],
    ['vpa', 'cpu: { recommended: 25m, isFloor: true }, memory: { recommended: 250Mi, isFloor: true }'],
    ['metrics-api', 'cpu: { sample: 200m }, memory: { sample: 300Mi }'],
  ])('from %s with %s, lowers no limit', (source, figures) => {
    expect(judged(deployment(1, GUARANTEED), figures, { source }).diagnostics()).toEqual([]);
    expect(rightSized(deployment(1, GUARANTEED), figures, { source }).title).toBeUndefined();
  });

  test('a recommendation still lowers a request that is below its limit, and raises a limit', () => {
    const figures = 'cpu: { recommended: 200m }, memory: { recommended: 345Mi }';
    const titleFor = (resources) => rightSized(deployment(1, resources), figures, { source: 'vpa' }).title;
    expect(titleFor('requests: { cpu: 1, memory: 1Gi }, limits: { cpu: 2, memory: 2Gi }')).toMatch(
      /^CPU 1 → 200m, memory 1Gi → 352Mi \(/,
    );
    expect(titleFor('limits: { cpu: 100m, memory: 128Mi }')).toMatch(/100m → 200m, .*128Mi → 352Mi/);
  });

  test.each([
    ['limits: { cpu: 4, memory: 2Gi }', 'cpu: { p95: 200m, peak: 280m }', '', '4 → 1 '],
    ['limits: { cpu: 4000m, memory: 2Gi }', 'cpu: { p95: 1, peak: 1100m }', '', '4 → 2 '],
    ['limits: { cpu: 4, memory: 2Gi }', 'cpu: { p95: 200m, peak: 280m }', range('min: { cpu: 1500m }'), '4 → 2 '],
    ['limits: { cpu: 1, memory: 2Gi }', 'cpu: { p95: 1, peak: 1, throttled: 40, limit: 1 }', '', '1 → 2 '],
    ['requests: { cpu: 4, memory: 1Gi }, limits: { cpu: 4, memory: 2Gi }', 'cpu: { p95: 200m }', '', '4 → 200m '],
  ])('keeps whole cores whole only in a Guaranteed pod: %s with %s', (resources, figures, policy, change) => {
    expect(rightSized(documents(deployment(1, resources), policy), figures).title).toContain(change);
  });

  test('leaves a Guaranteed value that an autoscaler scales on', () => {
    const manifest = documents(deployment(2, 'limits: { cpu: 500m, memory: 1Gi }'), autoscaler('maxReplicas: 5'));
    expect(rightSized(manifest, THROTTLED).title).toBeUndefined();
  });

  test('is not offered in a file that another environment uses too', () => {
    const config = 'targets: [{ name: prod, paths: [app.yaml], context: prod }, { name: dev, paths: [app.yaml] }]\n';
    const fixture = new Fixture({
      ...measuredWorkspace(deployment(1, 'requests: { cpu: 2, memory: 400Mi }'), WEB),
      '.kube-headroom.yaml': config,
    });
    const start = fixture.positionOf('cpu');
    expect(fixture.message('request-above-use')).toContain('prod');
    expect(
      fixture.actions('app.yaml', { ...EVERYWHERE, start }).filter(({ title }) => title.includes('Right-size')),
    ).toEqual([]);
  });
});

describe('a Rollout with a workloadRef', () => {
  const rollout = object(
    'argoproj.io/v1alpha1',
    'Rollout',
    'canary',
    'spec: { replicas: 3, workloadRef: { apiVersion: apps/v1, kind: Deployment, name: web } }',
  );

  test('has its findings, hints and fixes in the template of the Deployment, and is reported once', () => {
    const template = deployment(
      0,
      `requests: { cpu: ${above(2)}, memory: 400Mi }, limits: { memory: ${near('512Mi')} }`,
    );
    const fixture = judged(documents(template, rollout), { 'Rollout/canary/app': `cpu: { p95: 200m }, ${KILLED}` });
    expect(fixture.message('request-above-use')).toContain('would save 5.4 CPU across 3 pods');
    expect(fixture.fixTitles()).toEqual(
      expect.arrayContaining([
        'Right-size app: CPU 2 → 200m (saves 5.4 CPU)',
        'Right-size app: memory limit 512Mi → 640Mi',
      ]),
    );
    expect(fixture.fixTitles().at(-1)).toContain('saves 5.4 CPU');
    expect(fixture.hints()).toContain('4: uses 200m');
    expect(fixture.report().waste.map(({ name }) => name)).toEqual(['canary']);
  });

  test("respects the Rollout's autoscaler, and what the Deployment's own pods used", () => {
    const template = deployment(0, 'requests: { cpu: 2 }');
    const scaler = autoscaler('maxReplicas: 5').replace(
      /(apiVersion: apps\/v1, )?kind: Deployment, name: web/,
      'kind: Rollout, name: canary',
    );
    expect(judged(documents(template, rollout, scaler), { 'Rollout/canary/app': WEB }).diagnostics()).toEqual([]);
    const both = { 'Rollout/canary/app': WEB, 'Deployment/web/app': 'hours: 168, cpu: { p95: 1500m }' };
    expect(judged(documents(template, rollout), both).diagnostics()).toEqual([]);
  });
});

test('missing values are measured ones where there are some, and say so', () => {
  const titles = (figures) => new Fixture(measuredWorkspace(deployment(1, ''), figures)).fixTitles();
  expect(titles(WEB)).toEqual([
    'Add missing requests to app: CPU 200m and memory 352Mi, from measured usage',
    'Add missing requests to app: CPU 100m and memory 128Mi',
    'Add a memory limit to app: memory 352Mi, from measured usage',
  ]);
  expect(titles('cpu: { p95: 200m }')[0]).toBe('Add missing requests to app: CPU 200m (measured) and memory 128Mi');
  expect(titles(WEB.replace('168', '2'))[0]).toBe('Add missing requests to app: CPU 100m and memory 128Mi');
});

test('no fix sets a memory limit below a peak that was seen', () => {
  const titles = (resources, figures) =>
    new Fixture(measuredWorkspace(deployment(1, resources), figures)).actions().map(({ title }) => title);
  expect(titles('', 'hours: 2, memory: { peak: 2Gi }')).toContain(
    'Add a memory limit to app: memory 2.5Gi, from measured usage',
  );
  const fixture = new Fixture(
    measuredWorkspace(
      deployment(1, 'requests: { cpu: 1, memory: 128Mi }, limits: { cpu: 1, memory: 4Gi }'),
      'memory: { peak: 2Gi }',
    ),
  );
  const start = fixture.positionOf('cpu');
  expect(
    fixture.actions('app.yaml', { start, end: start }, ['refactor.rewrite.guaranteed']).map(({ title }) => title),
  ).toEqual([expect.stringContaining('raising its requests')]);
});
