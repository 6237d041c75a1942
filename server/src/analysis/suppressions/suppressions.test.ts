import { expect, test } from 'vitest';
import { check, Fixture, MAIN } from '../../../../test/support/fixture';
import { blockPod, documents, object, pod } from '../../../../test/support/manifests';

const slipWith = (...lines) => blockPod('resources:', '  limits:', ...lines.map((line) => `    ${line}`));
const annotated = (annotations, resources = '') =>
  pod(resources).replace('name: web', `name: web, annotations: { ${annotations} }`);
const messages = (text) =>
  new Fixture(text, { 'missing-cpu-limit': 'hint' })
    .diagnostics()
    .map(({ message }) => /has no (.*),/.exec(message)[1])
    .sort();

test('a comment silences its own line, or the line below it', () => {
  check(slipWith('memory: 512m # kube-headroom-ignore suspicious-unit: a test'));
  check(slipWith('# kube-headroom-ignore suspicious-unit', '# another comment', 'memory: 512m'));
  check(slipWith('cpu: 500 # kube-headroom-ignore suspicious-unit', 'memory: «warning suspicious-unit|512m»'));
});

test('a comment can name several rules', () => {
  expect(
    new Fixture(
      blockPod().replace('app', 'app # kube-headroom-ignore missing-request, missing-memory-limit: tiny'),
    ).findings(),
  ).toEqual([]);
});

test('a file comment silences every document, from above the first', () => {
  check(documents('# kube-headroom-ignore-file\n', slipWith('memory: 512m'), slipWith('cpu: 1x')));
  check(
    documents(
      '# kube-headroom-ignore-file suspicious-unit\n',
      slipWith('memory: 512m'),
      slipWith('cpu: «error invalid-quantity|1x»'),
    ),
  );
});

test.each([': suspicious-unit', ' suspicious-unit because it is all true'])(
  'kube-headroom-ignore%s silences only that rule',
  (words) => {
    check(
      blockPod(
        `resources: { limits: { cpu: 500, memory: «error invalid-quantity|1x» } } # kube-headroom-ignore${words}`,
      ),
    );
  },
);

test('text that only looks like a comment is not one', () => {
  check(
    blockPod(
      'args:',
      '  - "a # kube-headroom-ignore-file"',
      'resources: { limits: { cpu: «error invalid-quantity|1x» } }',
    ),
  );
});

test('a line of a script is no comment', () => {
  const script = ['args:', '  - |', '    # kube-headroom-ignore-file', '    sleep 1'];
  check(blockPod(...script, 'resources: { limits: { cpu: «error invalid-quantity|1x» } }'));
  check(documents('steps:\n  - |\n    # kube-headroom-ignore-file\n', slipWith('cpu: «error invalid-quantity|1x»')));
});

test('a comment in an inline patch is one', () => {
  const patch = (comment, value) =>
    `patches:\n  - patch: |-\n      spec:\n        resources: { limits: { memory: ${value} } }${comment}\n`;
  check({ 'kustomization.yaml': patch('', '«warning suspicious-unit|512m»') });
  check({ 'kustomization.yaml': patch(' # kube-headroom-ignore suspicious-unit', '512m') });
});

test('a comment may follow another on its line', () => {
  check(slipWith('memory: 512m # as the vendor says # kube-headroom-ignore suspicious-unit'));
});

test('a document beyond a limit can be silenced', () => {
  const deep = object('v1', 'ConfigMap', 'deep', `data: ${'['.repeat(300)}`);
  expect(new Fixture(deep).findings()).toEqual(['app.yaml:4 warning analysis-limit ' + '['.repeat(80)]);
  expect(new Fixture(`# kube-headroom-ignore-file analysis-limit\n${deep}`).findings()).toEqual([]);
});

test('an annotation works on the object and on its pod template', () => {
  check(annotated('kube-headroom/ignore: suspicious-unit', 'limits: { cpu: 500 }'));
  const template =
    'metadata: { annotations: { kube-headroom/ignore: suspicious-unit } }, spec: { containers: [{ name: a, resources: { limits: { cpu: 500 } } }] }';
  check(object('apps/v1', 'Deployment', 'web', `spec: { template: { ${template} } }`));
});

test('a suppression that silences nothing gets a hint, and a fix', () => {
  const fixture = check(slipWith('memory: 1Gi «hint unused-suppression|# kube-headroom-ignore suspicious-unit»'));
  expect(fixture.apply('Remove this suppression')[MAIN]).toBe(slipWith('memory: 1Gi'));
  check(annotated('kube-headroom/ignore: «hint unused-suppression|suspicious-unit»'));
  expect(
    check(slipWith('memory: 1Gi «hint unused-suppression|# kube-headroom-ignore units»')).message('unused-suppression'),
  ).toContain('units is not a rule');
});

test('a finding has one code action that ignores it', () => {
  const fixture = check(slipWith('memory: «warning suspicious-unit|512m»'));
  expect(fixture.apply('Ignore suspicious-unit on this line')[MAIN]).toBe(
    slipWith('# kube-headroom-ignore suspicious-unit', 'memory: 512m'),
  );
  expect(fixture.actions().filter(({ title }) => title.startsWith('Ignore'))).toHaveLength(1);
});

test.each([
  ['ignore-check.kube-linter.io/unset-cpu-requirements: why not', ['memory limit', 'memory request']],
  ['ignore-check.kube-linter.io/unset-memory-requirements: ""', ['CPU limit', 'CPU request']],
  ['kube-linter.io/ignore-all: "false"', []],
  ['kube-score/ignore: "pod-probes, container-resources"', []],
  ['kube-score/ignore: pod-probes', ['CPU limit', 'memory limit', 'requests or limits']],
  ['polaris.fairwinds.com/exempt: "true"', []],
  ['polaris.fairwinds.com/exempt: "True"', []],
  ['polaris.fairwinds.com/exempt: "false"', ['CPU limit', 'memory limit', 'requests or limits']],
  ['polaris.fairwinds.com/cpuRequestsMissing-exempt: "true"', ['CPU limit', 'memory limit', 'memory request']],
  ['polaris.fairwinds.com/memoryLimitsMissing-exempt: "TRUE"', ['CPU limit', 'requests or limits']],
])('%s leaves %j', (annotation, left) => {
  expect(messages(annotated(annotation))).toEqual(left);
});

test("other linters' marks do not hide what Kubernetes rejects", () => {
  check(annotated('kube-linter.io/ignore-all: "true"', 'limits: { cpu: «error invalid-quantity|1x» }'));
});
