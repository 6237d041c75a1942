import { expect, test } from 'vitest';
import { check, MAIN } from '../../../../test/support/fixture';
import { blockPod, documents, object, pod } from '../../../../test/support/manifests';

const GOOD = blockPod('resources:', '  limits:', '    memory: 1Gi # plenty');

test.each([
  ['Rename to resources', ['«error misspelt-key|resource»:', '  limits:', '    memory: 1Gi # plenty']],
  ['Rename to limits', ['resources:', '  «error misspelt-key|Limits»:', '    memory: 1Gi # plenty']],
  ['Rename to memory', ['resources:', '  limits:', '    «error invalid-resource-name|memroy»: 1Gi # plenty']],
  ['Move limits into resources', ['resources:', '«error misplaced-key|limits»:', '  memory: 1Gi # plenty']],
  ['Move memory into limits', ['resources:', '  limits:', '  «error misplaced-key|memory»: 1Gi # plenty']],
])('%s', (title, lines) => {
  expect(check(blockPod(...lines)).apply(title)[MAIN]).toBe(GOOD);
});

test('a misspelt key inside another is fixed too', () => {
  const fixture = check(
    blockPod('«error misspelt-key|resource»:', '  «error misspelt-key|limit»:', '    memory: 1Gi # plenty'),
  );
  expect(fixture.fixedAll((_, { safe }) => safe)).toBe(GOOD);
});

test('a block outside its container is moved in', () => {
  const stray = `${blockPod()}«error misplaced-key|resources»:\n  limits:\n    memory: 1Gi # plenty\n`;
  expect(check(stray).apply('Move resources into container app')[MAIN]).toBe(GOOD);
});

test('limits that slid under another key are moved back', () => {
  const fixture = check(blockPod('securityContext:', '  runAsUser: 1', '  «error misplaced-key|limits»: { cpu: 1 }'));
  expect(fixture.apply('Move limits')[MAIN]).toBe(
    blockPod('securityContext:', '  runAsUser: 1', 'resources:', '  limits: { cpu: 1 }'),
  );
});

test('what kubectl reads is no syntax error', () => {
  check(blockPod('command: [kubectl, apply, -f, -]', 'args: [a,', 'b]'));
});

test('braces in a comment hide nothing', () => {
  check(blockPod('# see {{', 'resources: {limits: {cpu: «error invalid-quantity|1x»}}'));
});

test('a missing space after the colon is named', () => {
  const fixture = check(blockPod('resources:', '  limits:', '    «error misplaced-key|memory:1Gi»'));
  expect(fixture.message('misplaced-key')).toContain('space after the colon');
});

test('a duplicate and a later merge override silently', () => {
  check(blockPod('resources:', '  limits:', '    «warning overridden-key|cpu»: 1', '    cpu: 2'));
  check(
    blockPod(
      'resources:',
      '  requests: &base { cpu: 1 }',
      '  limits:',
      '    «warning overridden-key|cpu»: 2',
      '    <<: *base',
    ),
  );
  check(blockPod('resources:', '  requests: &base { cpu: 1 }', '  limits:', '    <<: *base', '    cpu: 2'));
});

test('a value that two containers share is reported once, where it is written', () => {
  const shared =
    '{ name: a, resources: &r { limits: { memory: «error invalid-quantity|1GB» } } }, { name: b, resources: *r }';
  check(object('v1', 'Pod', 'web', `spec: { containers: [${shared}] }`));
});

test('a half-typed document does not silence the others', () => {
  check(
    documents(
      blockPod('image: x', ' «error yaml-syntax|resources»: 1'),
      pod('limits: { cpu: «error invalid-quantity|1x» }'),
    ),
  );
});

test('files that are not Kubernetes get nothing', () => {
  check({
    'ci.yaml': 'jobs: [\n  resources: { limits: { memory: 1GB } }',
    'data.json': '{"kind": ',
    'board.yaml': 'apiVersion: 1\nkind: a\nb: [',
  });
});

test('Lists and every kind with a pod template are read', () => {
  const spec = 'spec: { containers: [{ name: a, resources: { limits: { cpu: «error invalid-quantity|1x» } } }] }';
  for (const kind of ['StatefulSet', 'DaemonSet', 'ReplicaSet'])
    check(object('apps/v1', kind, 'web', `spec: { template: { ${spec} } }`));
  check(object('v1', 'ReplicationController', 'web', `spec: { template: { ${spec} } }`));
  check(object('v1', 'PodTemplate', 'web', `template: { ${spec} }`));
  check(object('batch/v1', 'CronJob', 'web', `spec: { jobTemplate: { spec: { template: { ${spec} } } } }`));
  check(`apiVersion: v1\nkind: List\nitems:\n  - { apiVersion: v1, kind: Pod, ${spec} }\n`);
});

test('an empty pod-level block is a warning only where it changes the class', () => {
  check(pod('limits: { cpu: 1 }', { spec: '«warning empty-pod-resources|resources»: {}' }));
  check(pod('', { spec: 'resources: {}' }));
});
