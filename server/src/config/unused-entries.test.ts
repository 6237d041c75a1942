import { expect, test } from 'vitest';
import { check, Fixture, ROOT } from '../../../test/support/fixture';
import { pod } from '../../../test/support/manifests';
import { folderWith, runCheck, startLanguageServer } from '../../../test/support/on-disk';

const CONFIG = '.kube-headroom.yaml';
const WEB = pod('limits: { cpu: 1, memory: 1Gi }');
const FILES = { 'apps/web.yaml': WEB, 'jobs/web.yaml': WEB };
const snapshot = (context, marked = false) => ({
  [`.kube-headroom/${context}.yaml`]: `# kube-headroom-snapshot: 1\n${marked ? `«warning unused-snapshot|# context: ${context}»` : `# context: ${context}`}\n`,
});

test('flags every sort of path that matches nothing', () => {
  check({
    ...FILES,
    [CONFIG]: `ignore: [jobs, «hint unused-ignore|vendr»]
paths:
  - { match: apps, namespace: a }
  - { match: «warning unmatched-path|aps», namespace: a }
  - { match: «warning unmatched-path|jobs», namespace: a }
  - { match: «warning unmatched-path|apart», namespace: a }
targets:
  - name: all
    paths: [./apps/, «warning unmatched-path|../apps»]
    chart: chart
    values: [prod.yaml, «warning unmatched-path|prd.yaml»]
`,
    'chart/Chart.yaml': 'name: chart\n',
    'prod.yaml': 'replicas: 1\n',
    [`apart/${CONFIG}`]: '',
    'apart/web.yaml': WEB,
  });
});

test('flags an entry that can never win, and the snapshot that it strands', () => {
  const fixture = check({
    ...FILES,
    ...snapshot('a'),
    ...snapshot('b', true),
    ...snapshot('c', true),
    [CONFIG]:
      'paths: [{ match: "**", context: a }, { match: «warning shadowed-path|apps», context: b, namespace: shop }]',
  });
  expect(fixture.message('shadowed-path', CONFIG)).toBe(
    'This entry does not apply context b to any file in apps, because the entry for ** comes first. Move this entry above it, or remove it.',
  );
  check({ ...FILES, ...snapshot('a', true) });
});

test.each([
  'paths: [{ match: apps, namespace: a }, { match: «warning shadowed-path|apps/*», namespace: a }]',
  'paths: [{ match: "**/*.yaml", namespace: a }, { match: «warning shadowed-path|apps», namespace: b }]',
  'paths: [{ match: «warning shadowed-path|apps», namespace: a }]\ntargets: [{ name: t, paths: [apps], namespace: b }]',
  'paths: [{ match: apps, namespace: a }]\ntargets: [{ name: t, paths: [apps] }]',
  'paths: [{ match: apps, namespace: a }, { match: jobs, namespace: b }, { match: ., namespace: c }]',
  'paths: [{ match: ., namespace: a }, { match: apps, namespace: a, context: «warning missing-snapshot|b» }]',
])('tells who wins in %s', (config) => {
  check({ ...FILES, [CONFIG]: config });
});

test('says nothing while the config has a mistake, or only a part of its project is in view', () => {
  check({ ...FILES, ...snapshot('a'), [CONFIG]: 'paths: [{ «error invalid-config|context»: a }, { match: aps }]' });
  const fixture = new Fixture({
    'apps/web.yaml': WEB,
    ...snapshot('a'),
    [CONFIG]: 'paths: [{ match: jobs, context: a }]',
  });
  expect(fixture.findings()).toHaveLength(2);
  for (const roots of [[`${ROOT}/apps`], []]) {
    fixture.engine.apply({ roots });
    expect(fixture.findings()).toEqual([]);
  }
});

const ON_DISK = {
  ...FILES,
  ...snapshot('a'),
  'data/list.json': '[]',
  [CONFIG]: 'ignore: [data]\npaths:\n  - { match: jobs, context: a }\n  - { match: aps, context: a }\n',
};

test('check judges the config by the whole project, whatever is named, and still passes', () => {
  const root = folderWith(ON_DISK);
  expect(runCheck(root, ['-', 'apps', CONFIG, '.kube-headroom'], { input: WEB })).toMatchObject({
    status: 0,
    findings: [`${CONFIG}:4 warning unmatched-path`],
  });
  expect(runCheck(root, ['-'], { input: WEB }).diagnostics).toEqual([]);
});

test('the editor says nothing false while it indexes, and follows the files', async () => {
  const server = await startLanguageServer(folderWith(ON_DISK));
  await server.open(server.uri(CONFIG), ON_DISK[CONFIG]);
  await expect.poll(() => server.rules(CONFIG)).toEqual(['unmatched-path']);
  await server.open(server.uri('aps/web.yaml'), WEB);
  await expect.poll(() => server.rules(CONFIG)).toEqual([]);
  const sent = server.sent('textDocument/publishDiagnostics').flatMap(({ diagnostics }) => diagnostics);
  expect(sent.filter(({ range }) => range.start.line !== 3)).toEqual([]);
});
