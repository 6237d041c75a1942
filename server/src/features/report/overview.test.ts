import { expect, test } from 'vitest';
import { Fixture, MAIN, ROOT } from '../../../../test/support/fixture';
import { autoscaler, claim, deployment, documents, job, object, pod, quota } from '../../../../test/support/manifests';
import { finish } from '../../base/task';
import { toPlainText } from '../markup';
import { buildEditorReport } from './report';
import { reportToBlocks } from './to-blocks';

const SIZE = 'limits: { cpu: 1, memory: 1Gi }';

const print = ({ analysis }, layout = {}) =>
  toPlainText(reportToBlocks(finish(analysis.report(analysis.paths(), { base: ROOT })), layout), 120);
const viewOf = ({ analysis }, options = {}) => finish(buildEditorReport(analysis, options)).view;

test('the overview of many environments with long names fits 120 columns, keeps the names whole, and omits the rest', () => {
  const files = Array.from({ length: 60 }, (_, index) => [
    `${'cluster-'.repeat(4)}${index}/all.yaml`,
    documents(deployment(index === 59 ? 3 : 1, SIZE), job(SIZE, { name: 'backup' }), claim('1Ti'), quota('cpu: 3')),
  ]);
  const fixture = new Fixture(Object.fromEntries(files));
  const lines = print(fixture).split('\n');
  expect(Math.max(...lines.map(({ length }) => length))).toBeLessThanOrEqual(120);
  expect(lines.filter((line) => /^(?:cluster-){4}\d+ +\d/.test(line))).toHaveLength(25);
  expect(lines.join('\n')).toContain('--details lists 35 more environments.');
  expect(print(fixture, { showsDetails: true }).match(/^== /gm)).toHaveLength(60);
});

test('Jobs are apart from what always runs, and storage is labelled', () => {
  const fixture = new Fixture(
    documents(deployment(2, SIZE), job('limits: { cpu: 4 }', { name: 'backup' }), claim('100Gi')),
  );
  expect(print(fixture)).toMatch(
    /^2 pods request 2 CPU and 2Gi\. Jobs and CronJobs add 4 CPU if they all run at once\./,
  );
  expect(viewOf(fixture)).toMatchObject({
    total: { cpuRequest: { text: '2' }, storage: '$4.00 for 100Gi' },
    jobs: { cpuRequest: { text: '4' } },
  });
  expect(fixture.report().environments).toMatchObject([
    { requests: { cpu: '6' }, jobs: { pods: 1, requests: { cpu: '4' } }, cost: { storage: 4 } },
  ]);
});

test('Jobs that exceed a quota only together may not run', () => {
  const fixture = new Fixture(documents(job(SIZE), job(SIZE, { name: 'backup' }), quota('cpu: 1')));
  expect(viewOf(fixture).verdict.answer).toMatch(/^Some pods may not run/);
});

test('a cost is a range or a lower bound, and never both', () => {
  const scaled = documents(deployment(1, SIZE), autoscaler('maxReplicas: 10'));
  expect(viewOf(new Fixture(scaled)).total.cost.text).toBe('$26–$262');
  expect(viewOf(new Fixture(documents(scaled, deployment('"${N}"', SIZE, { name: 'api' })))).total.cost.text).toBe(
    '≥$26',
  );
});

test('namespaces without any figure share one line', () => {
  const unknown = (namespace) =>
    object('example.com/v1', 'Widget', `db@${namespace}`, `spec: { resources: { ${SIZE} } }`);
  const text = print(new Fixture(documents(pod(SIZE, { name: 'web@shop' }), unknown('red'), unknown('blue'))));
  expect(text).toContain('Nothing could be counted in 2 namespaces: blue and red.');
  expect(text).not.toMatch(/unknown +unknown/);
});

test.each([
  [documents(deployment(3, SIZE), quota('cpu: 2')), 'Only 2 of 3 replicas can be created', '3'],
  [deployment(3, 'limits: { memory: 1GB }'), 'memory: 1GB is not a valid quantity', '1GB'],
])('rejected pods lead to their reason: %#', (text, reason, value) => {
  const fixture = new Fixture(text);
  expect(viewOf(fixture).problems).toMatchObject([
    {
      name: 'Deployment web',
      text: expect.stringContaining(reason),
      location: { range: { start: fixture.positionOf(value) } },
    },
  ]);
  expect(print(fixture, { nameOfFile: () => MAIN })).toMatch(/Problems:\n\n- app\.yaml:\d+: Deployment web: /);
});

test('a workload links to the most specific file that sets its resources', () => {
  const fixture = new Fixture({
    'base/kustomization.yaml': 'resources: [web.yaml]',
    'base/web.yaml': deployment(2, SIZE),
    'prod/kustomization.yaml': 'resources: [../base]\npatches: [{ path: patch.yaml }]',
    'prod/patch.yaml': deployment(2, 'limits: { memory: 2Gi }'),
  }).render();
  expect(viewOf(fixture).workloads).toMatchObject([
    { location: { file: `${ROOT}/prod/patch.yaml`, range: { start: fixture.positionOf('2Gi', 'prod/patch.yaml') } } },
  ]);
});

test('while renders are running, the report does not say that nothing was counted', () => {
  const fixture = new Fixture({ 'web/Chart.yaml': 'name: web', 'web/templates/web.yaml': '{{ include "web" . }}' });
  const report = finish(buildEditorReport(fixture.analysis, { renderProgress: { done: 0, total: 1 } }));
  expect(report.overview.verdict.summary).toBe('Counting the workloads…');
  expect(JSON.stringify(report)).not.toMatch(/No workloads|not counted|not rendered/i);
});
