import { expect, test } from 'vitest';
import { Fixture, MAIN, ROOT } from '../../../test/support/fixture';
import { blockPod, deployment, documents, pod, quota, range } from '../../../test/support/manifests';
import { finish } from '../base/task';
import { listCompletions } from './completion';
import { findDefinitions } from './definition';
import { buildStatus } from './status';

const PATH = `${ROOT}/${MAIN}`;

function completed(marked) {
  const fixture = new Fixture(marked.replace('¦', ''));
  const position = fixture.analysis.fileAt(PATH).lines.positionAt(marked.indexOf('¦'));
  return listCompletions(fixture.analysis, PATH, position).items.map(({ text }) => text);
}

test('a hint gives the class and the totals', () => {
  expect(new Fixture(deployment(3, 'limits: { cpu: 500m, memory: 1Gi }')).hints()).toEqual([
    '2: Guaranteed · 3 pods: 1.5 CPU, 3Gi',
  ]);
});

test('injected defaults are shown, and lead to the line that supplies them', () => {
  const fixture = new Fixture({ [MAIN]: blockPod('image: nginx'), 'range.yaml': range('max: { memory: 1Gi }') });
  expect(fixture.hints()).toEqual(['2: Burstable · 1Gi', '7: default requests: 1Gi', '8: default limits: 1Gi']);
  expect(finish(findDefinitions(fixture.analysis, PATH, fixture.positionOf('app')))).toMatchObject([
    { file: `${ROOT}/range.yaml`, range: { start: fixture.positionOf('1Gi', 'range.yaml') } },
  ]);
});

test('completes resource names, in block and flow style', () => {
  expect(completed(blockPod('resources:', '  limits:', '    mem¦'))).toContain('memory: ');
  expect(completed(pod('limits: { ¦ }'))).toContain('cpu: ');
  expect(completed(quota('¦'))).toContain('requests.cpu: ');
});

test('leaves out the keys that are already there, and quotes them in JSON', () => {
  expect(completed(blockPod('resources:', '  ¦', '  limits: {}'))).toEqual(['requests:']);
  expect(completed(blockPod('resources: {}', 'res¦'))).toEqual([]);
  expect(completed('{"apiVersion": "v1", "kind": "Pod", "spec": {"resources": {"limits": {¦}}}}')).toContain('"cpu": ');
});

test('completes units for the number typed', () => {
  expect(completed(blockPod('resources:', '  limits:', '    memory: 64¦')).slice(0, 2)).toEqual(['64Mi', '64Gi']);
  expect(completed(blockPod('resources:', '  limits:', '    cpu: 250mc¦'))).toEqual(['250m']);
  expect(completed(blockPod('resources:', '  limits:', '    memory: 1g¦'))).toEqual(['1Gi']);
});

test.each(['cpu: 2¦', 'cpu: 0.5¦', 'cpu: 250m¦', 'cpu: 2¦50m', 'memory: 1G¦', 'memory: "1Gi¦"', 'memory: 536870912¦'])(
  'the finished value in %s opens no list',
  (entry) => expect(completed(blockPod('resources:', '  limits:', `    ${entry}`))).toEqual([]),
);

test("the snippet is indented by the file's own step", () => {
  const pod = 'apiVersion: v1\nkind: Pod\nspec:\n    containers:\n    - name: app\n      image: nginx\n      res¦';
  expect(completed(pod)[0]).toContain('resources:\n    requests:\n        cpu: ');
});

test('offers a resources snippet in a container, and nothing elsewhere', () => {
  expect(completed(blockPod('res¦'))).toEqual([expect.stringContaining('resources:\n  requests:\n    cpu: ${1:100m}')]);
  expect(completed(blockPod('env:', '  - na¦'))).toEqual([]);
  expect(completed('resources:\n  limits:\n    ¦')).toEqual([]);
});

test('leaves other words in a container to the editor, and no space after a key whose value is a map', () => {
  expect(completed(blockPod('ima¦'))).toEqual([]);
  expect(completed(blockPod('resources:', '  req¦'))).toContain('requests:');
  expect(completed(pod('req¦'))).toContain('requests: ');
});

test.each([
  ['limits: { cpu: 1, memory: 1Gi }', 'The pod is among the last to be evicted.'],
  ['requests: { memory: 1Gi }', 'The pod can use more than it requests, but then risks eviction.'],
  ['requests: { cpu: 1 }', 'With no memory request, the pod is evicted early.'],
  ['', 'Nothing is reserved for it, and it is evicted first.'],
])('the hover on a pod with "%s" says what its class means', (resources, effect) => {
  const hover = new Fixture(pod(resources)).hover('Pod');
  expect(hover).toContain(effect);
  expect(hover).toMatch(/CPU request +CPU limit +Memory request +Memory limit/);
});

test('the status names the class and the tightest quota line', () => {
  const fixture = new Fixture(documents(deployment(3, 'requests: { cpu: 1 }'), quota('pods: 10, requests.cpu: 4')));
  expect(finish(buildStatus(fixture.analysis, PATH, { line: 1, character: 0 }))).toMatchObject({
    text: 'Burstable · requests.cpu 75%',
    overQuota: false,
  });
});
