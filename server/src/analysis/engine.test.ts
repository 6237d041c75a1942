import { expect, test } from 'vitest';
import { failOnError, Fixture, MAIN, ROOT, toDiskChange } from '../../../test/support/fixture';
import { deployment, documents, pod, quota, range } from '../../../test/support/manifests';
import { finish } from '../base/task';
import { RULES } from '../rules/registry';
import { Engine } from './engine';

const PATH = `${ROOT}/${MAIN}`;
const many = (count, options = {}) =>
  Array.from({ length: count }, (_, index) =>
    deployment(1, `requests: { cpu: ${index + 1}m }`, { name: `web-${index}`, ...options }),
  );

function stepsOf(task) {
  let steps = 0;
  while (!task.next().done) steps++;
  return steps;
}

/** Each new document and each new prediction is shown to a rule once, so a rule can count them. */
function countsDuring(files, edit) {
  const counts = { parsed: 0, predicted: 0 };
  const counter = {
    id: 'counter',
    severity: 'hint',
    checkDocument: () => (counts.parsed++, []),
    checkWorkload: () => (counts.predicted++, []),
  };
  const fixture = new Fixture({});
  fixture.engine = new Engine(failOnError, [counter, ...RULES]);
  fixture.engine.apply({ roots: [ROOT] });
  for (const [name, text] of Object.entries(files)) fixture.save(name, text);
  fixture.render().findings();
  const act = edit(fixture);
  Object.assign(counts, { parsed: 0, predicted: 0 });
  act();
  fixture.findings();
  return counts;
}

test('a rule that an engine is given is listed, and can be named in the config and in suppressions', () => {
  const houseRule = {
    id: 'house-limit',
    severity: 'hint',
    checkValue: ({ amount: { origin } }) => ({ origin, message: 'Not allowed.' }),
  };
  const files = {
    '.kube-headroom.yaml':
      'rules: { house-limit: error }\npaths: [{ match: old.yaml, rules: { house-limit: warning } }]\n',
    'new.yaml': `# kube-headroom-ignore-file decimal-memory-unit house-limit\n${pod('limits: { memory: 1G }')}`,
    'old.yaml': pod('limits: { memory: 2Gi }'),
    'web.yaml': pod('limits: { memory: 3Gi }'),
  };
  const open = (rules) => {
    const fixture = new Fixture({});
    fixture.engine = new Engine(failOnError, rules);
    fixture.engine.apply({ roots: [ROOT] });
    for (const [name, text] of Object.entries(files)) fixture.save(name, text);
    return fixture;
  };
  const listFindings = (fixture) => fixture.findings().map((finding) => finding.replace(/:\d+/, ''));
  const extended = open([...RULES, houseRule]);
  expect(extended.analysis.rules).toContain(houseRule);
  expect(listFindings(extended).filter((finding) => !finding.includes('missing-request'))).toEqual([
    'old.yaml warning house-limit 2Gi',
    'web.yaml error house-limit 3Gi',
  ]);
  expect(listFindings(open(RULES))).toContain('.kube-headroom.yaml error invalid-config house-limit');
});

const typing = (name, change) => (fixture) => () => fixture.type(name, change(fixture.files[name]));

test('a keystroke reparses one document and readmits one pod', () => {
  const files = {
    [MAIN]: documents(...many(200)),
    'quota.yaml': quota('cpu: 100'),
    'range.yaml': range('max: { cpu: 1 }'),
  };
  expect(
    countsDuring(
      files,
      typing(MAIN, (text) => text.replace('77m', '78m')),
    ),
  ).toEqual({ parsed: 1, predicted: 1 });
});

test.each([
  ['their own folders', ''],
  ['one namespace', '@shop'],
])('an edit to policy readmits only what it governs, in %s', (_, namespace) => {
  const apps = (count) =>
    documents(...many(count)).replace(/(name: web-\d+)/g, namespace ? '$1, namespace: shop' : '$1');
  const limit = (cpu) => quota(`cpu: ${cpu}`, { name: `team${namespace}` });
  const files = {
    'a/apps.yaml': apps(5),
    'a/quota.yaml': limit(9),
    'b/apps.yaml': apps(100),
    'b/quota.yaml': limit(9),
  };
  expect(
    countsDuring(
      files,
      typing('a/quota.yaml', () => limit(8)),
    ),
  ).toEqual({ parsed: 1, predicted: 6 });
});

test('a comment or a severity in the config costs no parse and no prediction', () => {
  const config = 'paths: [{ match: ., namespace: shop }]\nkinds: [{ kind: Fleet, template: spec }]\n';
  const files = { [MAIN]: documents(quota('cpu: 9'), ...many(5)), '.kube-headroom.yaml': config };
  const edit = typing('.kube-headroom.yaml', (text) => `# Ours\n${text}rules: { missing-request: off }`);
  expect(countsDuring(files, edit)).toEqual({ parsed: 0, predicted: 0 });
});

test('trying fixes leaves the live engine nothing to do again', () => {
  const files = { [MAIN]: documents(quota('cpu: 100m'), ...many(15)) };
  const afterTrying = (fixture) => {
    const { analysis } = fixture;
    expect(fixture.fixTitles()).toContain('Raise ResourceQuota team to cpu: 150m (with room for a rolling update)');
    expect(fixture.fixedAll(() => true)).not.toBe(fixture.files[MAIN]);
    expect(fixture.analysis).toBe(analysis);
    return () => fixture.save('other.yaml', '');
  };
  expect(countsDuring(files, afterTrying)).toEqual({ parsed: 0, predicted: 0 });
});

test('neither trying a fix nor raising a quota goes through the other workloads', () => {
  const stepsWith = (count) => {
    const fixture = new Fixture({
      [MAIN]: pod('limits: { cpu: 30, memory: 1Gi }'),
      'others.yaml': documents(...many(count)),
      'quota.yaml': quota('cpu: 30'),
    });
    const [overrun] = fixture.diagnostics();
    const trying = stepsOf(fixture.analysis.listFixes(overrun));
    expect(fixture.fixTitles()).toEqual([
      expect.stringMatching(/^Lower/),
      expect.stringMatching(/^Raise ResourceQuota/),
    ]);
    fixture.type('quota.yaml', quota('cpu: 30001m'));
    return [trying, stepsOf(fixture.analysis.diagnostics(PATH))];
  };
  expect(stepsWith(200)).toEqual(stepsWith(10));
});

test('an analysis keeps its answers while the engine moves on', () => {
  const fixture = new Fixture({
    [MAIN]: deployment(3, 'limits: { cpu: 1, memory: 1Gi }'),
    'quota.yaml': quota('cpu: 2'),
  });
  const paused = fixture.analysis.diagnostics(PATH);
  paused.next();
  fixture.save('quota.yaml', quota('cpu: 9'));
  expect(fixture.findings()).toEqual([]);
  expect(finish(paused)).toMatchObject([{ message: expect.stringContaining('Only 2 of 3') }]);
});

test('two callers who wait for one file share its parse', () => {
  const alone = stepsOf(new Fixture(documents(...many(20))).engine.analysis());
  const { engine } = new Fixture(documents(...many(20)));
  const callers = [engine.analysis(), engine.analysis()];
  let turns = 0;
  while (!callers.map((caller) => caller.next().done).includes(true)) turns++;
  expect(turns).toBe(Math.floor(alone / 2));
});

test('a question does not wait for a file that is being loaded, and an edit meanwhile is kept', () => {
  const fixture = new Fixture(pod(''));
  const loading = fixture.engine.load(toDiskChange('large.yaml', documents(...many(50))));
  for (let step = 0; step < 20; step++) loading.next();
  fixture.type(MAIN, pod('limits: { cpu: 1x }'));
  expect(stepsOf(fixture.engine.analysis())).toBeLessThan(10);
  expect(fixture.analysis.paths()).toEqual([PATH]);
  finish(loading);
  expect(fixture.analysis.fileAt(`${ROOT}/large.yaml`).manifests).toHaveLength(50);
  expect(fixture.message('invalid-quantity')).toContain('1x');
});

test('a quota keeps its totals when a nearer one takes over a workload', () => {
  const fixture = new Fixture({ 'dev/quota.yaml': quota('cpu: 1', { name: 'dev@shop' }) });
  const hints = () => fixture.hints('dev/quota.yaml');
  expect(hints()).toEqual(['4: · 0 of 1 used, 1 left']);
  fixture.save('prod/web.yaml', pod('requests: { cpu: 1 }', { name: 'web@shop' }));
  expect(hints()).toEqual(['4: · 1 of 1 used, 0 left']);
  fixture.save('prod/quota.yaml', quota('cpu: 1', { name: 'prod@shop' }));
  expect(hints()).toEqual(['4: · 0 of 1 used, 1 left']);
});

test('a rule that throws is reported and spares the others', () => {
  const failures = [];
  const faulty = {
    id: 'faulty',
    severity: 'error',
    checkWorkload: () => JSON.parse('{'),
    checkValue: () => JSON.parse('{'),
  };
  const engine = new Engine((where) => failures.push(where), [faulty, ...RULES]);
  engine.apply({ buffers: [['/a.yaml', { text: pod('limits: { cpu: 1x, memory: 1Gi }') }]] });
  expect(finish(finish(engine.analysis()).diagnostics('/a.yaml')).map(({ rule }) => rule.id)).toEqual([
    'invalid-quantity',
  ]);
  expect(failures).toEqual(['Rule faulty on /a.yaml', 'Rule faulty on /a.yaml']);
});

test('a fix that throws is reported and spares the others', () => {
  const failures = [];
  const value = ({ amount: { origin } }) => ({ origin, message: 'Faulty.', fixes: () => JSON.parse('{') });
  const engine = new Engine(
    (where) => failures.push(where),
    [{ id: 'faulty', severity: 'hint', checkValue: value }, ...RULES],
  );
  engine.apply({ buffers: [['/a.yaml', { text: pod('limits: { memory: 1GiB }') }]] });
  const { splices } = finish(finish(engine.analysis()).fixAll(['/a.yaml'], (_, { safe }) => safe));
  expect(splices.get('/a.yaml')[0].text).toContain('memory: 1Gi ');
  expect(failures).toContain('Fixes of rule faulty on /a.yaml');
});
