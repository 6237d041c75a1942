import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { autoscaler, deployment, documents, object, quota, range, RECREATE } from '../support/manifests';
import { cli, folderWith } from '../support/on-disk';

const SIZE = 'requests: { cpu: 1, memory: 1Gi }, limits: { memory: 1Gi }';
const vertical = (spec) =>
  object(
    'autoscaling.k8s.io/v1',
    'VerticalPodAutoscaler',
    'web',
    `spec: { targetRef: { kind: Deployment, name: web }, ${spec} }`,
  );
const bounded = (bound) => vertical(`resourcePolicy: { containerPolicies: [{ containerName: app, ${bound} }] }`);

test.each([
  ['raise a quota', 'quota-exceeded', [quota('requests.cpu: 500m'), deployment(1, SIZE)]],
  ['lower replicas', 'quota-exceeded', [quota('requests.cpu: 2'), deployment(4, SIZE, RECREATE)]],
  ['allow downtime', 'rollout-blocked', [quota('requests.cpu: 1'), deployment(1, SIZE)]],
  [
    "lower an autoscaler's maximum",
    'hpa-exceeds-quota',
    [quota('cpu: 4'), deployment(2, SIZE), autoscaler('maxReplicas: 10')],
  ],
  [
    'switch a VPA off',
    'autoscaler-conflict',
    [deployment(2, SIZE), autoscaler('maxReplicas: 10'), vertical('updatePolicy: { updateMode: Recreate }')],
  ],
  ["lower a VPA's bound", 'vpa-bounds', [quota('cpu: 4'), deployment(2, SIZE), bounded('maxAllowed: { cpu: 8 }')]],
  ['remove a line of a quota', 'empty-quantity', [quota('pods: 4, requests.cpu: null')]],
  ['put a line of a quota into force', 'uncharged-quota-key', [quota('limits.nvidia.com/gpu: 1')]],
  ['change a LimitRange', 'fractional-bytes', [range('max: { memory: 1.1Gi }')]],
])('a bulk fix does not %s unless --rule names %s', (_, rule, objects) => {
  const text = documents(...objects);
  const root = folderWith({ 'all.yaml': text });
  const fixWith = (...flags) => {
    const { stdout } = cli(root, ['check', '--fix', '--unsafe', ...flags]);
    return { isFound: stdout.includes(`[${rule}]`), isSame: readFileSync(join(root, 'all.yaml'), 'utf8') === text };
  };
  expect(fixWith()).toEqual({ isFound: true, isSame: true });
  expect(fixWith('--rule', rule)).toEqual({ isFound: false, isSame: false });
});
