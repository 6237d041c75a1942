import { expect, test } from 'vitest';
import { Fixture, ROOT } from '../../../../test/support/fixture';
import {
  autoscaler,
  container,
  deployment,
  documents,
  node,
  object,
  pod,
  quota,
} from '../../../../test/support/manifests';
import { finish } from '../../base/task';
import { buildEditorReport } from './report';

const reportOf = ({ analysis }, chosen?, file?) => finish(buildEditorReport(analysis, { target: chosen, file }));

const fixture = new Fixture({
  'a/other.yaml': pod('', { name: 'other' }),
  'shop/apps.yaml': documents(
    deployment(4, 'requests: { cpu: 1, memory: 1Gi }, limits: { memory: 3Gi }'),
    autoscaler('maxReplicas: 10'),
    pod('limits: { cpu: 500m, memory: 1Gi }', { name: 'db' }),
    pod('requests: { cpu: 100m }', { name: 'vip', spec: 'priorityClassName: high' }),
    object('scheduling.k8s.io/v1', 'PriorityClass', 'high', 'value: 100'),
  ),
  'shop/policy.yaml': documents(quota('requests.cpu: 6'), node('cpu: 8, memory: 8Gi')),
});
const { view, targets } = reportOf(fixture, undefined, `${ROOT}/shop/apps.yaml`);

test('gives the page of the chosen target, or else of the one that holds a file', () => {
  expect(targets.map(({ label }) => label)).toEqual(['a', 'shop']);
  expect(view.workloads.map(({ name }) => name)).toEqual(['web', 'db', 'vip']);
  expect(reportOf(fixture, targets[0].id).view.workloads).toHaveLength(1);
});

test('splits each quota key by workload, in three phases', () => {
  expect(view.quotas[0].lines[0]).toMatchObject({
    steady: {
      figure: '4.6 (77%)',
      over: false,
      segments: [{ name: 'Deployment web', amount: '4' }, { name: 'Pod db' }, { name: 'Pod vip' }],
    },
    rollout: { figure: '5.6 (93%)', over: false },
    autoscaled: { figure: '10.6 (177%, over)', over: true },
  });
  expect(fixture.report().quotas[0]).toMatchObject({
    usedInRollout: { 'requests.cpu': '5600m' },
    usedAtAutoscalerMax: { 'requests.cpu': '10600m' },
  });
});

test('marks overcommitted nodes, and gives no total limit where a pod has none', () => {
  expect(view.nodes[0].lines[1]).toMatchObject({
    resource: 'memory',
    requests: { figure: '5Gi (63%)', over: false },
    limits: { figure: 'none', over: false },
  });
  const capped = new Fixture(
    documents(node('memory: 8Gi'), deployment(4, 'requests: { memory: 1Gi }, limits: { memory: 3Gi }')),
  );
  expect(reportOf(capped).view.nodes[0].lines[1].limits).toMatchObject({
    figure: '12Gi (150%, overcommitted)',
    over: true,
  });
  expect(fixture.report().nodes[1].limits).toEqual({ cpu: null, memory: null });
});

test('ranks evictions by use above the request and by priority, not by class', () => {
  expect(view.nodes[0].evictionOrder.map(({ name }) => name)).toEqual(['Deployment web', 'Pod vip', 'Pod db']);
});

test('gives no percentage of nothing, and no priority for a class that is not in view', () => {
  const bare = new Fixture(
    documents(
      node('cpu: 8'),
      pod('limits: { nvidia.com/gpu: 1 }'),
      pod('', { name: 'vip', spec: 'priorityClassName: high' }),
    ),
  );
  const [{ lines, evictionOrder }] = reportOf(bare).view.nodes;
  expect(lines.find(({ resource }) => resource === 'nvidia.com/gpu').requests.figure).toBe('1 (over)');
  expect(evictionOrder[0].reason).toContain('priority unknown');
});

const textsOf = (figures) => Object.values(figures).flatMap(({ text }) => text ?? []);

test('the overview has a row for each environment and namespace, and no total across environments', () => {
  const { overview } = reportOf(
    new Fixture({
      'prod/kustomization.yaml': 'resources: [all.yaml]',
      'prod/all.yaml': documents(
        deployment(3, 'limits: { cpu: 1, memory: 1Gi }', { name: 'web@shop' }),
        deployment(2, 'requests: { cpu: 250m }, limits: { memory: 256Mi }', { name: 'api@pay' }),
        quota('pods: 10, requests.cpu: 2', { name: 'team@shop' }),
      ),
      'tools/pod.yaml': pod('limits: { cpu: 100m, memory: 512Mi }'),
    }).render(),
  );
  const [prod] = overview.environments;
  expect(
    [prod, ...prod.namespaces].map((row) => [row.name, ...textsOf(row.total), row.quota?.text, ...row.troubles]),
  ).toEqual([
    ['prod', '5', '3.5', 'none', '3.5Gi', '3.5Gi', '$92', 'requests.cpu 150%', '1 pod rejected'],
    ['pay', '2', '500m', 'none', '512Mi', '512Mi', '$13', undefined],
    ['shop', '3', '3', '3', '3Gi', '3Gi', '$79', 'requests.cpu 150%', '1 pod rejected'],
  ]);
  expect(overview.total).toBeUndefined();
  expect(overview.verdict).toMatchObject({
    summary: 'Found 3 workloads in 2 environments.',
    answer: 'Some pods will not run in prod.',
  });
});

test('what is not rendered is named, and is not taken for nothing', () => {
  const { overview } = reportOf(new Fixture({ 'web/Chart.yaml': 'name: web', 'web/templates/web.yaml': pod('') }));
  expect(overview.environments).toMatchObject([
    { name: 'web', notCounted: '1 not counted', total: { pods: { text: 'unknown' } } },
  ]);
  expect(overview.verdict).toMatchObject({ summary: 'No workloads were counted.', answer: '' });
});

test('the picture of 200 workloads has twelve bars, which add up to the whole', () => {
  const many = Array.from({ length: 200 }, (_, index) =>
    pod(`requests: { cpu: ${index + 1}m }`, { name: `app-${index}` }),
  );
  const { shares } = reportOf(new Fixture(documents(...many))).overview;
  expect([shares.length, shares[0].name, shares[11].name]).toEqual([12, 'app-199', '189 others']);
  expect(shares.reduce((sum, { cpu }) => sum + cpu.percent, 0)).toBeCloseTo(100);
});

test('the nodes hold no more than the quota admits of all workloads together', () => {
  const shop = new Fixture(
    documents(
      deployment(3, 'requests: { cpu: 1 }'),
      deployment(3, 'requests: { cpu: 500m }', { name: 'api' }),
      quota('requests.cpu: 4'),
      node('cpu: 8'),
    ),
  );
  const { workloads, nodes } = shop.report();
  expect(workloads.map(({ admitted, admittedTogether }) => [admitted, admittedTogether])).toEqual([
    [3, 3],
    [3, 2],
  ]);
  expect(nodes[0].requests).toMatchObject({ cpu: '4', pods: '5' });
  expect(reportOf(shop).view.workloads[1].remarks).toEqual(['1 pod rejected']);
});

test("an init container's limit is no ceiling", () => {
  const withInit = (resources) =>
    reportOf(
      new Fixture(
        documents(
          node('memory: 16Gi'),
          pod(resources, {
            spec: `initContainers: [${container('requests: { memory: 64Mi }, limits: { memory: 4Gi }', 'setup')}]`,
          }),
        ),
      ),
    ).view;
  const uncapped = withInit('requests: { memory: 1Gi }');
  expect([uncapped.workloads[0].memoryLimit.text, uncapped.total.memoryLimit.text]).toEqual(['none', 'none']);
  expect(withInit('requests: { memory: 1Gi }, limits: { memory: 2Gi }').nodes[0].evictionOrder[0].reason).toContain(
    'up to 1Gi above its request',
  );
});

test("the node bars hold the table's workloads, and say what other folders add", () => {
  const { view: own } = reportOf(
    new Fixture({
      'a/web.yaml': pod('requests: { cpu: 3 }'),
      'b/api.yaml': pod('requests: { cpu: 2 }', { name: 'api' }),
      'node.yaml': node('cpu: 4'),
    }),
  );
  expect(own.nodes[0].lines[0].requests).toMatchObject({ figure: '3 (75%)', segments: [{ name: 'Pod web' }] });
  expect(own.nodes[0].note).toContain('other folders request another 2 CPU');
  expect(own.verdict.answer).toContain('too little CPU when other folders');
});

test('a pod that finds no node cannot be evicted', () => {
  const tight = new Fixture(
    documents(node('memory: 4Gi'), pod('requests: { memory: 16Gi }'), pod('', { name: 'small' })),
  );
  expect(tight.report().nodes[0].evictionOrder).toEqual(['Pod small']);
  expect(reportOf(tight).overview.environments[0].troubles).toContain('1 pod Pending');
});

test('two targets of one name are told apart', () => {
  const both = new Fixture({
    '.kube-headroom.yaml': 'targets: [{ name: apps, paths: [deploy] }]',
    'deploy/web.yaml': pod(''),
    'apps/extra.yaml': pod('', { name: 'extra' }),
  }).render();
  expect(reportOf(both).targets.map(({ label }) => label)).toEqual(['apps (environment)', 'apps (plain files)']);
});

test('an object that is defined twice counts once, as it does in the quota', () => {
  const twice = new Fixture({
    'a.yaml': deployment(3, 'requests: { cpu: 1 }'),
    'b.yaml': deployment(2, 'requests: { cpu: 1 }'),
    'quota.yaml': quota('requests.cpu: 8'),
  }).report();
  expect([twice.environments[0].requests.cpu, twice.quotas[0].used['requests.cpu']]).toEqual(['2', '2']);
});

test('a folder keeps its page while its only file is half typed', () => {
  const folders = new Fixture({ 'a/web.yaml': pod(''), 'b/api.yaml': pod('', { name: 'api' }) });
  const { id } = reportOf(folders).targets[1];
  folders.type('b/api.yaml', `${pod('', { name: 'api' })}stat`);
  expect(reportOf(folders, id)).toMatchObject({
    selected: id,
    view: { notCounted: [{ reason: 'the document is not valid YAML' }] },
  });
});

test('workloads that each fit the nodes are also placed together', () => {
  const nodes = documents(node('cpu: 4'), node('cpu: 4', { name: 'second' }));
  const on = (cpu) =>
    new Fixture(
      documents(nodes, deployment(2, 'requests: { cpu: 2.5 }'), pod(`requests: { cpu: ${cpu} }`, { name: 'db' })),
    );
  const crowded = on(2);
  expect(crowded.report().workloads[1]).toMatchObject({ schedulable: 1, scheduledTogether: 0 });
  expect(crowded.report().nodes[0].evictionOrder).toEqual(['Deployment web']);
  expect(reportOf(crowded).overview.verdict.answer).toBe('Some pods may not run: 1 pod Pending.');
  expect(reportOf(on(1.5)).overview.verdict.answer).toBe('All workloads fit the nodes that were found.');
});

test('a pod that needs a certain node gets it before larger ones do', () => {
  const both = new Fixture(
    documents(
      node('cpu: 4'),
      node('cpu: 4', { name: 'second' }),
      pod('requests: { cpu: 4 }'),
      pod('requests: { cpu: 1 }', { name: 'db', spec: 'nodeName: worker' }),
    ),
  );
  expect(both.report().workloads.map(({ scheduledTogether }) => scheduledTogether)).toEqual([1, 1]);
});

test('the verdict claims no more than is known', () => {
  const answerOn = (files) => reportOf(new Fixture(files)).overview.verdict.answer;
  const capped = (cpu) => documents(pod(`requests: { cpu: ${cpu} }`), quota('requests.cpu: 4'));
  expect(answerOn(capped('"${CPU}"'))).toBe('The counted workloads fit the quotas that were found.');
  expect(answerOn({ 'a/all.yaml': capped(1), 'b/web.yaml': pod('requests: { cpu: 9 }') })).toBe(
    'The workloads in a fit their quotas. No quotas or nodes were found for the other environments.',
  );
});

test('the overview tells a refusal that is sure from one that is estimated', () => {
  const database = object(
    'postgresql.cnpg.io/v1',
    'Cluster',
    'db',
    'spec: { instances: 3, resources: { requests: { cpu: 1 } } }',
  );
  const { overview } = reportOf(
    new Fixture({
      'db/all.yaml': documents(quota('requests.cpu: 2'), database),
      'web/all.yaml': documents(quota('requests.cpu: 2'), deployment(3, 'requests: { cpu: 1 }')),
    }),
  );
  expect(overview.verdict.answer).toBe('Some pods will not run in web. Some pods may not run in db.');
  expect(overview.environments.map(({ troubles }) => troubles)).toEqual([
    ['1 pod rejected (estimated)'],
    ['1 pod rejected'],
  ]);
});
