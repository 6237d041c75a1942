import { expect, test } from 'vitest';
import { EVERYWHERE, Fixture, MAIN, ROOT } from '../../../test/support/fixture';
import { blockPod, deployment, documents, quota } from '../../../test/support/manifests';
import { measuredWorkspace } from '../../../test/support/usage';
import { finish } from '../base/task';
import { runCommand } from './commands/commands';
import { listInlayHints } from './hints/hints';
import { toMarkdown, toPlainText, toSvg } from './markup';
import { buildEditorReport } from './report/report';

const WEEK =
  'hours: 168, cpu: { typical: 100m, p95: 200m, peak: 450m, throttled: 0, days: 200m - 1 }, memory: { typical: 210Mi, peak: 300Mi, kills: 0 }';
const SIZED = blockPod('resources:', '  requests:', '    cpu: 1', '    memory: 512Mi', '  limits:', '    cpu: 2');
const pod = (figures = WEEK, manifest = SIZED, reading = {}) =>
  new Fixture(measuredWorkspace(manifest, { 'Pod/web/app': figures }, reading));
const useHints = (fixture) => fixture.hints().filter((hint) => /uses|needs/.test(hint));
const run = (fixture, name, needle = 'cpu') =>
  finish(runCommand(fixture.analysis, name, `${ROOT}/${MAIN}`, fixture.positionOf(needle)));

test('a hint stands beside each request, the limit that stands for it, or the container that has none', () => {
  expect(useHints(pod())).toEqual(['10: uses 200m', '11: uses 300Mi']);
  expect(useHints(pod(WEEK, blockPod('resources:', '  limits:', '    cpu: 2')))).toEqual([
    '10: uses 200m',
    '7: uses 300Mi',
  ]);
  expect(useHints(pod('cpu: { p95: 2, throttled: 40 }, memory: { peak: 300Mi, kills: 1, limit: 320Mi }'))).toEqual([
    '10: uses ≥2',
    '11: uses 300Mi (OOMKilled)',
  ]);
  expect(useHints(pod('cpu: { recommended: 200m }', SIZED, { source: 'vpa' }))).toEqual(['10: needs 200m']);
});

test("the hint's hover, and the value's, give the figures, the days, the window and the source", () => {
  const fixture = pod();
  const described = [
    'app uses 200m CPU in namespace shop: typically 100m, peak 450m. Not throttled.',
    "▂·▅ each day's 95th percentile, against ▅ request 1 and █ limit 2",
    'Recommended request: 200m. 7 days from Prometheus, 2026-12-28, context prod.',
  ].join('\n\n');
  const { hover } = finish(listInlayHints(fixture.analysis, `${ROOT}/${MAIN}`, EVERYWHERE)).find((hint) => hint.hover);
  expect(toPlainText(hover)).toBe(described);
  expect(toMarkdown(hover, { drawsCharts: true })).toMatch(/^!\[▂·▅ .*\]\(data:image\/svg\+xml;base64,[\w+/=]+\)$/m);
  expect(fixture.hover('1\n          memory')).toBe(`1 is 1 core.\n\n${described}`);
  expect(fixture.hover('resources')).toContain('Uses 200m CPU and 300Mi.');
});

test('the advice in a hover is what a fix would write', () => {
  const java = `${SIZED}      env: [{ name: JAVA_TOOL_OPTIONS, value: -Xmx400m }]\n`;
  expect(pod(WEEK, java).hover('512Mi')).toContain('Recommended request: 416Mi, limited by the heap size.');
});

test('the picture has a bar for each day with data, and labels that do not overlap', () => {
  const levels = [100, 99].map((value) => ({ value, label: `level ${value}`, isCeiling: false }));
  const svg = toSvg({ bars: [50, undefined, 100], levels, caption: 'days' });
  expect([...svg.matchAll(/<rect.*?height="(\d+)"/g)].map(([, height]) => Number(height))).toEqual([27, 54]);
  expect([...svg.matchAll(/<text x="\d+" y="(\d+)"/g)].map(([, y]) => Number(y))).toEqual([10, 22, 60]);
});

test('a single sample is shown, and advises nothing', () => {
  const fixture = pod('cpu: { sample: 5m }', SIZED, { source: 'metrics-api' });
  expect(useHints(fixture)).toEqual(['10: uses 5m (one sample)']);
  expect(fixture.hover('2\n')).toContain(
    'because the measurement has only one sample. One sample from the metrics API',
  );
  expect(fixture.message('request-above-use')).toBeUndefined();
  expect(run(fixture, 'rightSizeContainer').message).toBe(
    'There is nothing to change. There is no CPU recommendation for app: the measurement has only one sample.',
  );
});

test('the commands say what they did, or what stops them', () => {
  expect(run(pod(), 'rightSizeFile').message).toBe(
    'Right-size Pod web: saves 800m CPU, about $18 less per month (CPU 1 → 200m).',
  );
  expect(run(pod(), 'rightSizeEnvironment').choices.map(({ title }) => title)).toEqual([
    'Right-size Pod web: saves 800m CPU, about $18 less per month (CPU 1 → 200m).',
  ]);
  expect(run(new Fixture(SIZED), 'rightSizeFile').message).toContain('Run Measure Usage first');
  expect(run(pod(WEEK, SIZED.replace('web', 'api')), 'rightSizeContainer').message).toContain(
    'Nothing at the cursor has been measured',
  );
  expect(run(pod(WEEK, `${SIZED}  - [`), 'rightSizeContainer').message).toContain('is not valid YAML');
  expect(
    run(pod(WEEK, SIZED.replace('cpu: 1', 'cpu: 1 # kube-headroom-ignore request-above-use')), 'rightSizeFile').choices,
  ).toEqual([]);
  const full = pod('cpu: { p95: 1500m }', documents(SIZED, quota('requests.cpu: 1')));
  expect(run(full, 'rightSizeFile')).toMatchObject({
    isBlocked: true,
    message:
      'Could not change Pod web: a LimitRange, a quota, the nodes or an autoscaler does not allow the recommended values.',
  });
  expect(run(full, 'rightSizeContainer').choices).toMatchObject([
    { detail: 'the value is limited by ResourceQuota team', splices: undefined },
  ]);
  expect(run(pod('cpu: { p95: 200m }', blockPod()), 'addMissingRequests', 'app').message).toBe(
    'Added 1 value from measured usage and 1 starting value.',
  );
});

test('the lightbulb offers the file only where that does more than the container', () => {
  const scopesIn = (manifest) => {
    const fixture = new Fixture(
      measuredWorkspace(manifest, { 'Deployment/web/app': WEEK, 'Deployment/api/app': WEEK }),
    );
    const start = fixture.positionOf('2Gi');
    return fixture
      .actions(MAIN, { start, end: start })
      .flatMap(({ title }) => /^Right-size .*?: \w+/.exec(title) ?? []);
  };
  const [web, api] = ['web', 'api'].map((name) => deployment(1, 'requests: { cpu: 2, memory: 2Gi }', { name }));
  expect(scopesIn(web)).toEqual(['Right-size app: memory', 'Right-size app: CPU']);
  expect(scopesIn(documents(web, api))).toContainEqual(expect.stringMatching(/web and .*api: saves/));
});

test('the title for several containers has their totals, and counts the files', () => {
  const titleFor = (web, api, figures) => {
    const usage = { 'Deployment/web/app': figures, 'Deployment/api/app': figures };
    const files = { ...measuredWorkspace(deployment(3, web), usage), 'api.yaml': deployment(2, api, { name: 'api' }) };
    return run(new Fixture(files), 'rightSizeEnvironment').choices[0].title.replace(/^.*?: /, '');
  };
  expect(titleFor('requests: { cpu: 2, memory: 352Mi }', 'requests: { cpu: 1, memory: 2Gi }', WEEK)).toBe(
    'saves 7 CPU and 3.31Gi, about $170 less per month (total CPU 8 → 1, memory 5.03Gi → 1.72Gi) in 2 files.',
  );
  const [high, low] = ['requests: { cpu: 1 }', 'requests: { cpu: 100m }'];
  expect(titleFor(high, low, 'cpu: { p95: 600m }')).toBe(
    'adds 1 CPU, about $23 more per month (CPU 100m → 600m) in api.yaml.',
  );
  const throttled = 'requests: { cpu: 500m }, limits: { cpu: 500m }';
  expect(titleFor(throttled, throttled, 'cpu: { p95: 500m, throttled: 40, limit: 500m }')).toBe(
    'total CPU limit 2.5 → 3.75 in 2 files.',
  );
});

test('the report ranks workloads by the cost of their waste, and by the gravest risk', () => {
  const workloads = {
    small: [1, 'requests: { cpu: 1 }', 'cpu: { p95: 100m }'],
    many: [10, 'requests: { memory: 2Gi }', 'memory: { peak: 100Mi }'],
    short: [1, 'requests: { cpu: 100m }', 'cpu: { p95: 900m }'],
    slow: [1, 'limits: { cpu: 1 }', 'cpu: { p95: 1, throttled: 30, limit: 1 }'],
    dying: [1, 'limits: { memory: 1Gi }', 'memory: { peak: 500Mi, kills: 1, limit: 1Gi }'],
  };
  const entries = Object.entries(workloads);
  const fixture = new Fixture(
    measuredWorkspace(
      documents(
        ...entries.map(([name, [replicas, resources]]) => deployment(replicas, resources, { name })),
        deployment(1, ''),
      ),
      Object.fromEntries(entries.map(([name, [, , figures]]) => [`Deployment/${name}/app`, figures])),
    ),
  );
  const { measured } = finish(buildEditorReport(fixture.analysis)).overview;
  const rowsOf = (rows) => rows.map(({ name, text }) => `${name}: ${text}`);
  expect(rowsOf(measured.waste)).toEqual([
    'many: 18.75Gi, about $58 per month',
    'small: 900m CPU, about $21 per month',
  ]);
  expect(rowsOf(measured.risks)).toEqual([
    'dying: app was OOMKilled at a limit of 1Gi',
    'slow: app is throttled in 30% of CPU periods',
    'short: app uses 900% of its CPU request of 100m',
  ]);
  expect(measured.note).toBe('5 of 6 workloads measured, from Prometheus, 2026-12-28, context prod.');
  const {
    waste,
    risks,
    workloads: [first],
  } = fixture.report();
  expect(waste[0]).toMatchObject({ name: 'many', cpu: '0', memory: '19200Mi' });
  expect(risks[0]).toMatchObject({ name: 'dying', risks: [{ type: 'killed', container: 'app', resource: 'memory' }] });
  expect(first.containers[0].usage).toMatchObject({
    source: 'prometheus',
    cpu: { used: '100m', advised: '100m' },
    memory: null,
  });
});

test.each([
  ['limits: { memory: 1Gi }', 'memory: { peak: 300Mi, kills: 4 }', ['app was OOMKilled']],
  [
    'limits: { memory: 1Gi }',
    'hours: 2, memory: { peak: 1Gi, kills: 1, limit: 1Gi }',
    ['app was OOMKilled at a limit of 1Gi'],
  ],
  ['limits: { memory: 1280Mi }', 'memory: { peak: 1Gi, kills: 1, limit: 1Gi }', []],
])('with %s and %s, the risks are %j', (resources, figures, texts) => {
  const { analysis } = new Fixture(measuredWorkspace(deployment(1, resources), figures));
  expect(finish(buildEditorReport(analysis)).overview.measured.risks.map(({ text }) => text)).toEqual(texts);
});
