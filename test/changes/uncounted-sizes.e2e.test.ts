// Sizes that no known tool deploys are listed as not counted, and a change to one fails the gate.
import { expect, test } from 'vitest';
import { edit, NO_CHANGE, repositoryWith, runDiff } from '../support/git';
import { deployment, documents, object } from '../support/manifests';
import { cli, folderWith } from '../support/on-disk';

const WEB = { 'k8s/web.yaml': deployment(1, 'limits: { cpu: 1, memory: 1Gi }') };
const values = (memory, tag = 'v1') => `tag: ${tag}\nresources:\n  requests:\n    memory: ${memory}\n`;
const scaled = (name, replicas) => object('example.com/v1', 'Cache', name, `spec: { replicas: ${replicas} }`);
const changed = (before, after) => edit(repositoryWith({ ...WEB, ...before }), after);
const notCountedIn = (root) => JSON.parse(cli(root, ['check', '--format', 'json']).stdout).notCounted;
const sizesOf = ({ notCounted }) =>
  notCounted.flatMap(({ sizes }) => sizes.map(({ file, line, before, after }) => `${file}:${line} ${before}>${after}`));

const FILES = [
  ['ops/live.yaml', 4, values],
  ['ops/live.yaml', 4, (memory) => `\uFEFF${values(memory).replaceAll('\n', '\r\n')}`],
  ['ops/anchors.yaml', 1, (memory) => `x: &large ${memory}\nlimits: { memory: *large }\n`],
  ['ops/live.json', 2, (memory) => `{ "limits":\n  { "memory": "${memory}" } }`],
  ['helmfile/web.yaml.gotmpl', 5, (memory) => `{{ if .Values.on }}\n${values(memory)}{{ end }}\n`],
  ['roles/web/templates/web.yaml.j2', 5, (memory) => `{% if on %}\n${values(memory)}{% endif %}\n`],
  ['terraform/web.tpl', 4, values],
  ['lib/web.libsonnet', 2, (memory) => `{\n  resources+: { limits: { memory: '${memory}' } },\n}\n`],
  ['web.cue', 1, (memory) => `resources: limits: memory: "${memory}"\n`],
  [
    'template.yaml',
    4,
    (memory) =>
      object('template.openshift.io/v1', 'Template', 'web', `parameters: [{ name: MEMORY_LIMIT, value: ${memory} }]`),
  ],
  [
    'k8s/monitoring.yaml',
    7,
    (memory) =>
      object('v1', 'ConfigMap', 'monitoring', `data:\n  config.yaml: |\n    limits:\n      memory: ${memory}`),
  ],
];

test.each(FILES)('a size in %s is not counted, and its change is named with its line', (name, line, text) => {
  const root = changed({ [name]: text('1Gi') }, { [name]: text('8Gi') });
  expect(notCountedIn(root)).toMatchObject([{ file: name, line, cause: 'unclaimed' }]);
  const diff = runDiff(root);
  expect([diff.status, sizesOf(diff)]).toEqual([2, [`${name}:${line} 1Gi>8Gi`]]);
  expect(diff.summary).toMatch(/^1 changed resource setting could not be checked/);
});

test('every command and format of the gate names the size, and --allow-incomplete makes it a note', () => {
  const root = changed({ 'ops/live.yaml': values('1Gi') }, { 'ops/live.yaml': values('8Gi') });
  for (const args of [['diff'], ['diff', '--format', 'markdown'], ['check', '--since', 'HEAD']])
    for (const [flags, status] of [
      [[], 2],
      [['--require-complete'], 2],
      [['--allow-incomplete'], 0],
    ]) {
      const result = cli(root, [...args, ...flags]);
      expect([result.status, result.stdout + result.stderr]).toEqual([
        status,
        expect.stringContaining('ops/live.yaml:4'),
      ]);
    }
  expect(cli(root, ['diff', '--require-complete', '--allow-incomplete']).stderr).toContain('cannot be combined');
  expect(cli(root, ['check', 'k8s', '--since', 'HEAD']).status).toBe(0);
  expect([cli(root, ['check']).status, cli(root, ['check', '--require-complete']).status]).toEqual([0, 2]);
});

test.each([
  ['a new file', {}, { 'ops/live.yaml': values('1Gi') }, ['ops/live.yaml:4 null>1Gi']],
  ['a deleted file', { 'ops/live.yaml': values('1Gi') }, { ops: undefined }, ['ops/live.yaml:4 1Gi>null']],
  ['a count alone', { 'prod.yaml': 'replicaCount: 2' }, { 'prod.yaml': 'replicaCount: 9' }, ['prod.yaml:1 2>9']],
  [
    'replicas in values',
    { 'a/values.yaml': 'replicas: 2' },
    { 'a/values.yaml': 'replicas: 9' },
    ['a/values.yaml:1 2>9'],
  ],
  ['a quota', { 'team.yaml': 'quota: { cpu: 4 }' }, { 'team.yaml': 'quota: { cpu: 40 }' }, ['team.yaml:1 4>40']],
  [
    'a size that goes from one file to another',
    { 'dev.yaml': `replicas: 9\n${values('1Gi')}`, 'prod.yaml': values('1Gi') },
    { 'dev.yaml': values('1Gi'), 'prod.yaml': `replicas: 9\n${values('1Gi')}` },
    ['dev.yaml:1 9>null', 'prod.yaml:1 null>9'],
  ],
  [
    'a variable of a template',
    { 'web.j2': 'limits:\n  cpu: {{ web.cores }}\n', 'vars.yaml': 'web: { cores: 2, port: 80 }' },
    { 'vars.yaml': 'web: { cores: 9, port: 81 }' },
    ['vars.yaml:1 2>9'],
  ],
  [
    'a local of Jsonnet',
    { 'a.jsonnet': 'local cores = 2;\n{ limits: { cpu: cores } }' },
    { 'a.jsonnet': 'local cores = 9;\n{ limits: { cpu: cores } }' },
    ['a.jsonnet:1 2>9'],
  ],
  [
    'a count that is a size in a sibling',
    { 'dev.yaml': `replicas: 1\n${values('1Gi')}`, 'prod.yaml': 'replicas: 2' },
    { 'prod.yaml': 'replicas: 9' },
    ['prod.yaml:1 2>9'],
  ],
  ['the scale of an unknown kind', { 'a.yaml': scaled('a', 2) }, { 'a.yaml': scaled('a', 9) }, ['a.yaml:4 2>9']],
  [
    'a swap between two documents',
    { 'a.j2': documents(scaled('a', 2), scaled('b', 9)) },
    { 'a.j2': documents(scaled('a', 9), scaled('b', 2)) },
    [expect.stringMatching(/ 2>9$/), expect.stringMatching(/ 9>2$/)],
  ],
  [
    'the default of a placeholder',
    { 'k8s/web.yaml': deployment('${PODS:-2}', 'limits: { cpu: 1, memory: 1Gi }') },
    { 'k8s/web.yaml': deployment('${PODS:-9}', 'limits: { cpu: 1, memory: 1Gi }') },
    [expect.stringContaining('${PODS:-2}>${PODS:-9}')],
  ],
])('%s fails the gate', (_, before, after, sizes) => {
  const diff = runDiff(changed(before, after));
  expect([diff.status, sizesOf(diff).sort()]).toEqual([2, sizes]);
});

test('an autoscaler fails the gate only while its workload is not known', () => {
  const autoscaler = (name, most) => ({
    'k8s/hpa.yaml': object(
      'autoscaling/v2',
      'HorizontalPodAutoscaler',
      'any',
      `spec: { scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: ${name} }, maxReplicas: ${most} }`,
    ),
  });
  expect(runDiff(changed(autoscaler('web', 3), autoscaler('web', 30))).status).toBe(0);
  expect(sizesOf(runDiff(changed(autoscaler('other', 3), autoscaler('other', 30))))).toEqual(['k8s/hpa.yaml:4 3>30']);
});

test.each([
  ['another value', { 'ops/live.yaml': values('1Gi', 'v2') }],
  ['another spelling', { 'ops/live.yaml': `# Sizes\nresources: { requests: { memory: "1024Mi" } }\n` }],
  ['a move', { ops: undefined, 'deploy/prod.yaml': values('1Gi') }],
])('%s is only a note, which --require-complete fails', (_, after) => {
  const root = changed({ 'ops/live.yaml': values('1Gi') }, after);
  const diff = runDiff(root);
  expect([diff.status, sizesOf(diff), diff.notCounted[0].cause]).toEqual([0, [], 'unclaimed']);
  expect(runDiff(root, ['--require-complete']).status).toBe(2);
});

test.each([
  ['an environment variable', 'env: { MEMORY_LIMIT: 1Gi }\n', 'env: { MEMORY_LIMIT: 2Gi }\n'],
  ['the size of a request body', 'proxy-body-size: 1M\n', 'proxy-body-size: 2M\n'],
  ['a new list item', 'jobs: [{ replicas: 2 }]\n', 'jobs: [{ a: b }, { replicas: 2 }]\n'],
])('%s beside a size passes', (_, before, after) => {
  const root = changed({ 'live.yaml': before + values('1Gi') }, { 'live.yaml': after + values('1Gi') });
  expect(runDiff(root).status).toBe(0);
});

test('a document may be renamed, or get a file of its own', () => {
  const before = { 'all.j2': documents(scaled('a', 2), scaled('b', 9)) };
  expect(runDiff(changed(before, { 'all.j2': scaled('c', 2), 'b.j2': scaled('b', 9) })).status).toBe(0);
});

test.each([
  ['an ignored file', 'ops/live.yaml', values, { '.kube-headroom.yaml': 'ignore: [ops]' }],
  ['Compose', 'docker-compose.prod.yml', values],
  ['a workflow', '.github/workflows/test.yaml', values],
  ["another program's replicas", 'config/search.yaml', (size) => `index: { replicas: ${size[0]} }`],
  [
    'a Kafka topic',
    'k8s/topic.yaml',
    (size) => object('kafka.strimzi.io/v1', 'KafkaTopic', 'a', `spec: { replicas: ${size[0]} }`),
  ],
])('%s is left alone', (_, name, text, others = {}) => {
  const root = changed({ ...others, [name]: text('1Gi') }, { [name]: text('8Gi') });
  expect([runDiff(root, ['--require-complete']), notCountedIn(root)]).toMatchObject([NO_CHANGE, []]);
});

test('a finding decides the exit code before a size that is not counted', () => {
  const after = { 'ops/live.yaml': values('1Gi'), 'k8s/web.yaml': deployment(1, 'limits: { memory: 1GB }') };
  expect(runDiff(changed({}, after))).toMatchObject({ status: 1, notCounted: [{ blocking: true }] });
});

test('the documents of one file are accounted for one by one, and the report says that its total lacks something', () => {
  const root = folderWith({ 'all.yaml': documents(WEB['k8s/web.yaml'], values('1Gi')) });
  expect(notCountedIn(root)).toMatchObject([{ reason: expect.stringContaining('its 1 resource setting') }]);
  expect(cli(root, ['report']).stdout).toMatch(/^At least 1 pod/);
});
