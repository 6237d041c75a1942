import { expect, test } from 'vitest';
import { check, MAIN } from '../../../../test/support/fixture';
import { claim, deployment, documents, pod, range } from '../../../../test/support/manifests';

test('explains a request above an injected default limit', () => {
  const fixture = check(
    documents(range('max: { cpu: 2 }, default: { cpu: 500m }'), pod('requests: { cpu: «error limit-range|700m» }')),
  );
  expect(fixture.message('limit-range')).toBe(
    'The CPU request of 700m is above the default limit of 500m from LimitRange bounds, so the pod is rejected. Set a CPU limit too.',
  );
  expect(fixture.fixTitles()).toEqual(['Raise the CPU limit to 700m', 'Lower the CPU request to 500m']);
});

test.each([
  ['min: { cpu: 200m }', 'requests: { cpu: «error limit-range|100m» }', 'requests: { cpu: 200m }'],
  [
    'max: { memory: 1Gi }',
    'requests: { memory: 2Gi }, limits: { memory: «error limit-range|4Gi» }',
    'requests: { memory: 1Gi }, limits: { memory: 1Gi }',
  ],
  [
    'maxLimitRequestRatio: { cpu: 4 }',
    'requests: { cpu: 100m }, limits: { cpu: «error limit-range|1» }',
    'requests: { cpu: 250m }, limits: { cpu: 1 }',
  ],
])('moves a value within %s', (bounds, bad, good) => {
  expect(check(documents(range(bounds), pod(bad))).apply('Set the')[MAIN]).toBe(documents(range(bounds), pod(good)));
});

test('bounds on a pod count all its containers', () => {
  const sidecar = 'initContainers: [{ name: mesh, restartPolicy: Always, resources: { limits: { cpu: 500m } } }]';
  const fixture = check(
    documents(
      range('max: { cpu: 1 }', { type: 'Pod' }),
      pod('limits: { cpu: «error limit-range|800m» }', { spec: sidecar }),
    ),
  );
  expect(fixture.message('limit-range')).toContain("The pod's total CPU limit of 1.3");
  expect(fixture.fixTitles()).toEqual(['Set the CPU limit to 500m']);
});

test('does not trade one error for another', () => {
  const fixture = check(
    documents(range('max: { cpu: 1 }'), pod('requests: { cpu: «error limit-range|«error limit-range|2»» }')),
  );
  expect(fixture.fixTitles()).toEqual(['Lower the CPU request to 1']);
});

test('bounds a claim', () => {
  check(documents(range('max: { storage: 1Gi }', { type: 'PersistentVolumeClaim' }), claim('«error limit-range|5Gi»')));
});

test('is a warning for a workload with no pods', () => {
  check(documents(range('max: { cpu: 1 }'), deployment(0, 'limits: { cpu: «warning limit-range|2» }')));
});

test('validates the range after its own defaulting', () => {
  check(range('max: { cpu: 1 }, defaultRequest: { cpu: «error invalid-limit-range|2» }'));
});

test('with differing defaults, an error must hold under each', () => {
  const ranges = [
    range('default: { cpu: «warning conflicting-defaults|1» }'),
    range('default: { cpu: «warning conflicting-defaults|2» }', { name: 'other' }),
  ];
  check(documents(...ranges, pod('requests: { cpu: 1500m }')));
  check(documents(...ranges, pod('requests: { cpu: «error limit-range|3» }')));
});
