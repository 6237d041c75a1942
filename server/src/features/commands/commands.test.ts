import { expect, test } from 'vitest';
import { Fixture, MAIN, ROOT } from '../../../../test/support/fixture';
import { blockPod, deployment, documents, pod, quota, range } from '../../../../test/support/manifests';
import { finish } from '../../base/task';
import { runCommand } from './commands';

function run(fixture, name, file = MAIN) {
  const result = finish(runCommand(fixture.analysis, name, `${ROOT}/${file}`, { line: 1, character: 0 }));
  const texts = result.choices.map((choice) => choice.splices && fixture.after(choice)[file]);
  return { ...result, texts };
}

const BARE = pod('');
const annotated = (annotation) => BARE.replace('name: web', `name: web, annotations: { ${annotation} }`);

test.each([
  ['the rule is off', BARE, { 'missing-request': 'off', 'missing-memory-limit': 'off' }],
  ['a comment suppresses it', `# kube-headroom-ignore-file\n${BARE}`, {}],
  ['an annotation suppresses it', annotated('kube-headroom/ignore: "missing-request, missing-memory-limit"'), {}],
  ["kube-linter's annotation excuses it", annotated('kube-linter.io/ignore-all: yes'), {}],
])('missing values are added although %s', (_, text, rules) => {
  const fixture = new Fixture(text, rules);
  expect(fixture.findings()).toEqual([]);
  expect(run(fixture, 'addMissingRequests')).toMatchObject({
    texts: [expect.stringContaining('cpu: 100m, memory: 128Mi')],
    message: 'Added 2 starting values.',
    isBlocked: false,
  });
  expect(run(fixture, 'addMemoryLimits').texts).toEqual([expect.stringContaining('memory: 256Mi')]);
});

test('a document with a YAML error is named, and the others are mended', () => {
  const result = run(new Fixture(documents(blockPod('image: [nginx'), pod('', { name: 'api' }))), 'addMissingRequests');
  expect(result.texts).toEqual([expect.stringContaining('cpu: 100m')]);
  expect(result.message).toMatch(/^Added 2 starting values\. Could not change Pod web: line \d is not valid YAML\.$/);
  expect(result).toMatchObject({ isBlocked: true, location: { file: `${ROOT}/${MAIN}` } });
});

test.each([
  [pod('request: { cpu: 1 }'), 'Could not change Pod web: the resources of app contain a mistake or a placeholder.'],
  [documents(BARE, range('default: ${DEFAULTS}')), 'a LimitRange that may set its defaults cannot be read.'],
  [documents(BARE, quota('requests.cpu: 0')), 'Could not change Pod web: '],
  [pod('limits: { cpu: 1, memory: 1Gi }'), 'Every container here already has CPU and memory requests'],
  [quota('pods: 1'), 'This file does not define'],
  [
    { [MAIN]: BARE, '.kube-headroom.yaml': 'ignore: [app.yaml]' },
    'Could not change this file: it is listed under ignore in .kube-headroom.yaml.',
  ],
])('where no request is added, the reason is given (%#)', (files, phrase) => {
  expect(run(new Fixture(files), 'addMissingRequests')).toMatchObject({
    choices: [],
    message: expect.stringContaining(phrase),
  });
});

test('safe fixes are applied, or else it is said why there are none', () => {
  const both = (memory) => new Fixture(pod(`limits: { cpu: 1, memory: ${memory} }`));
  expect(run(both('1GiB'), 'fixAll').texts).toEqual([expect.stringContaining('memory: 1Gi ')]);
  expect(run(both('512m'), 'fixAll').message).toMatch(/^This file has 1 finding, but no safe fix/);
  expect(run(both('1Gi'), 'fixAll').message).toBe('This file has nothing to fix.');
});

const WIDE = 'requests: { cpu: 100m, memory: 128Mi }, limits: { cpu: 4, memory: 8Gi }';

test('Guaranteed is a choice, with the numbers, where raising and lowering differ', () => {
  expect(run(new Fixture(deployment(8, WIDE)), 'makeGuaranteed').choices).toMatchObject([
    {
      title: 'Make this pod Guaranteed by raising its requests to 4 CPU and 8Gi',
      detail: '8 pods will request 32 CPU, 64Gi instead of 800m CPU, 1Gi.',
    },
    {
      title: 'Make this pod Guaranteed by lowering its limits to 100m CPU and 128Mi',
      detail: '8 pods will still request 800m CPU, 1Gi, and can use no more than that.',
    },
  ]);
  expect(run(new Fixture(pod('requests: { cpu: 1, memory: 1Gi }')), 'makeGuaranteed').choices).toMatchObject([
    { title: 'Make this pod Guaranteed at 1 CPU and 1Gi' },
  ]);
});

test('a way that a quota refuses is still listed, with the reason, so that the other is not made unasked', () => {
  const { choices } = run(new Fixture(documents(deployment(8, WIDE), quota('requests.cpu: 4'))), 'makeGuaranteed');
  expect(choices.map(({ splices }) => splices !== undefined)).toEqual([false, true]);
  expect(choices[0].detail).toMatch(/^the change would cause an error\. Only 1 of 8 replicas/);
});

test.each([
  [pod('limits: { cpu: 1, memory: 1Gi }'), 'Pod web is already Guaranteed.'],
  [pod('limits: { cpu: lots }'), 'Could not change Pod web: one of its values is not a known quantity.'],
  [pod('limits: { memory: 1GB }'), 'Could not change Pod web: one of its values is not a known quantity.'],
  [quota('pods: 1'), 'Place the cursor in a workload, or in the values that set its resources.'],
])('where a pod is not made Guaranteed, the reason is given (%#)', (text, message) => {
  expect(run(new Fixture(text), 'makeGuaranteed')).toMatchObject({ choices: [], message });
});

test.each([
  'requests: { cpu: 1, memory: 512m }, limits: { memory: 512m }',
  'requests: { cpu: 1 }, limits: { memory: 512m }',
  'requests: { cpu: 1, memory: 512m }',
])('a pod with %s is not made Guaranteed at half a byte', (resources) => {
  const { choices, texts } = run(new Fixture(pod(resources)), 'makeGuaranteed');
  expect(choices).toMatchObject([{ title: 'Make this pod Guaranteed at 1 CPU and 512Mi (treating 512m as 512Mi)' }]);
  expect(new Fixture(texts[0]).findings()).toEqual([]);
  expect(new Fixture(texts[0]).report().workloads[0].qosClass).toBe('Guaranteed');
});

test("a pod-level block is not sized from a container's value that has the wrong unit", () => {
  const text = pod('requests: { memory: 512m }', { spec: 'resources: { limits: { cpu: 1 } }' });
  expect(run(new Fixture(text), 'makeGuaranteed')).toMatchObject({ choices: [], isBlocked: true });
});
