import { expect, test } from 'vitest';
import { Fixture } from '../../../../test/support/fixture';
import {
  autoscaler,
  claim,
  deployment,
  documents,
  node,
  quota,
  range,
  RECREATE,
  workload,
} from '../../../../test/support/manifests';
import { finish } from '../../base/task';
import { buildEditorReport } from './report';

const ONE_CPU = 'requests: { cpu: 1 }';
const IMPORTED = {
  '.kube-headroom.yaml': 'environments: [{ name: ., context: prod }]\n',
  '.kube-headroom/prod.yaml': `# kube-headroom-snapshot: 1
# context: prod
---
apiVersion: v1
kind: Node
metadata: { name: worker, annotations: { kube-headroom/requested: cpu=13 } }
status: { allocatable: { cpu: '16', memory: 8Gi } }
`,
  'app.yaml': deployment(12, ONE_CPU),
};

test.each([
  ['cluster-headroom', 'at the last import, the cluster had no room for Deployment web', IMPORTED],
  [
    'rollout-blocked',
    'blocks the rolling update of Deployment web',
    documents(deployment(2, ONE_CPU), quota('requests.cpu: 2')),
  ],
  [
    'hpa-exceeds-quota',
    'limits the autoscaling of Deployment web',
    documents(deployment(1, ONE_CPU, RECREATE), autoscaler('maxReplicas: 9'), quota('requests.cpu: 4')),
  ],
  [
    'unschedulable',
    '1 pod Pending',
    documents(workload('DaemonSet', 'requests: { cpu: 8 }'), node('cpu: 4', { name: 'small' }), node('cpu: 64')),
  ],
  [
    'unschedulable',
    'Deployment web',
    documents(
      deployment(3, 'requests: { cpu: 3, memory: "${MEMORY}" }'),
      node('cpu: 5'),
      node('cpu: 5', { name: 'second' }),
    ),
  ],
  [
    'limit-range',
    'rejects PersistentVolumeClaim data',
    documents(
      deployment(1, ONE_CPU),
      node('cpu: 4'),
      claim('9Gi'),
      range('max: { storage: 1Gi }', { type: 'PersistentVolumeClaim' }),
    ),
  ],
])('beside a finding of %s, the verdict says "%s"', (rule, words, files) => {
  const fixture = new Fixture(files);
  expect(fixture.findings().join()).toContain(rule);
  const { overview, view } = finish(buildEditorReport(fixture.analysis));
  for (const verdict of [overview.verdict, view.verdict])
    expect(verdict).toMatchObject({
      isTrouble: true,
      answer: expect.stringMatching(/^Some pods (?:may|will) not run/),
    });
  expect(view.verdict.answer).toContain(words);
});

test('a rule that is turned off does not change the verdict', () => {
  const config = `${IMPORTED['.kube-headroom.yaml']}rules: { cluster-headroom: off }\n`;
  const { analysis } = new Fixture({ ...IMPORTED, '.kube-headroom.yaml': config });
  expect(finish(buildEditorReport(analysis)).overview.verdict.answer).toBe(
    'All workloads fit the nodes that were found.',
  );
});

test.each([
  [2, '2 pods request 2 CPU. All workloads fit the quotas that were found.'],
  [9, 'At least 2 pods request at least 2 CPU. The counted workloads fit the quotas that were found.'],
])('with a second definition of %d replicas, the verdict is "%s"', (replicas, expected) => {
  const { analysis } = new Fixture({
    'east.yaml': deployment(2, ONE_CPU, RECREATE),
    'west.yaml': deployment(replicas, ONE_CPU, RECREATE),
    'quota.yaml': quota('requests.cpu: 20'),
  });
  const { summary, answer } = finish(buildEditorReport(analysis)).overview.verdict;
  expect(`${summary} ${answer}`).toBe(expected);
});
