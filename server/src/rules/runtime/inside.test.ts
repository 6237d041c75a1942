import { expect, test } from 'vitest';
import { check, MAIN } from '../../../../test/support/fixture';
import { blockPod, documents, object, pod, range } from '../../../../test/support/manifests';

const LIMIT = 'resources: { limits: { cpu: 1, memory: 512Mi } }';
const told = (reference, resources = LIMIT) =>
  blockPod(`env: [{ name: SIZE, valueFrom: { resourceFieldRef: { ${reference} } } }]`, resources);
const refused = (text) => `«error resource-field-ref|${text}»`;

test.each([
  'cpu, divisor: 1m',
  'cpu, divisor: "0"',
  'cpu, divisor: 1000m',
  'memory, divisor: 1',
  'memory, divisor: 1M',
])('limits.%s is accepted, and is no typo of a unit', (rest) => {
  check(told(`resource: limits.${rest}`));
});

test('a rejected reference admits no pod, and is fixed', () => {
  const fixture = check(told(`resource: limits.memory, divisor: ${refused('1048576')}`));
  expect([fixture.report().workloads[0].admitted, fixture.fixTitles()]).toEqual([0, ['Change to 1Mi']]);
  expect(check(told(`resource: ${refused('limit.cpu')}`)).fixTitles()).toEqual(['Change to limits.cpu']);
  check(told('resource: limits.memory, divisor: «error invalid-quantity|1MB»'));
});

test("a missing limit gives the node's size, unless a default or the pod supplies one", () => {
  const unlimited = (resource) => told(`resource: ${resource}`, 'resources: { requests: { cpu: 1 } }');
  expect(check(unlimited('«information resource-field-ref|limits.cpu»')).message('resource-field-ref')).toBe(
    "Container app has no CPU limit, so this reference resolves to the node's allocatable CPU.",
  );
  check(documents(range('default: { cpu: 2 }'), unlimited('limits.cpu')));
  check(`${unlimited('limits.cpu')}  resources: { limits: { cpu: 2 } }\n`);
  check(unlimited('requests.memory'));
});

test('a container that is not there is a warning', () => {
  check(told('resource: limits.cpu, containerName: «warning resource-field-ref|web»'));
});

function withVolume(emptyDir, ...containers) {
  const specs = containers.map(
    ([limit, mount = ''], index) =>
      `{ name: c${index}, volumeMounts: [{ name: shm, ${mount} }], resources: { limits: { ${limit && `memory: ${limit}`} } } }`,
  );
  return object(
    'v1',
    'Pod',
    'web',
    `spec: { containers: [${specs}], volumes: [{ name: shm, emptyDir: { ${emptyDir} } }] }`,
  );
}
const TOO_LARGE = 'medium: Memory, sizeLimit: «warning memory-volume-exceeds-limit|2Gi»';

test('a volume in memory is held against the limits of those that write to it', () => {
  const fixture = check(withVolume(TOO_LARGE, ['1Gi'], ['4Gi', 'readOnly: true']));
  expect(fixture.fixTitles()).toEqual([
    'Lower the size limit to 512Mi, half of the memory limit',
    'Raise the memory limit of c0 to 3Gi',
  ]);
  check(withVolume('medium: Memory, sizeLimit: 2Gi', ['1Gi'], ['1Gi']));
  check(withVolume('medium: Memory, sizeLimit: 2Gi', ['1Gi'], ['']));
  check(withVolume('sizeLimit: 2Gi', ['1Gi']));
});

test("a volume's hover promises eviction only on disk", () => {
  const hoverOf = (emptyDir, limit) => check(withVolume(emptyDir, [limit])).hover('sizeLimit');
  expect(hoverOf('sizeLimit: 2Gi', '1Gi')).toContain('evicted');
  expect(hoverOf('medium: Memory, sizeLimit: 2Gi', '4Gi')).toContain('Writes beyond this size fail.');
  expect(hoverOf(TOO_LARGE, '1Gi')).toMatch(/bytes\.\n\nThe volume cannot reach this size: .* OOMKilled at 1Gi\.$/);
});

test("the limit's hover, and the flag's, give the heap's share", () => {
  const fixture = check(blockPod('args: [-Dx=y, -Xmx384m]', LIMIT));
  const share = '-Xmx384m sets a heap of 384Mi, which is 75% of the memory limit.';
  expect(fixture.hover('512Mi')).toContain(share);
  expect(fixture.hover('Xmx')).toBe(share);
  expect(fixture.hover('cpu: 1')).not.toContain('heap');
  expect(fixture.hover('Dx')).toBeUndefined();
});

test('a limit is tiny under 6Mi, and its request is changed along with it', () => {
  const fixture = check(pod('requests: { memory: 2Mi }, limits: { memory: «warning tiny-memory-limit|2Mi» }'));
  expect(fixture.apply('Change to 2Gi, and')[MAIN]).not.toContain('Mi');
  check(range('default: { memory: «warning tiny-memory-limit|512Ki» }'));
  check(pod('requests: { memory: 1Mi }, limits: { memory: 6Mi }'));
  check(pod('limits: { memory: 0 }'));
  check(pod('limits: { memory: «warning suspicious-unit|512» }'));
});
