// The gate: `check --since`, and `--quiet`.
import { expect, test } from 'vitest';
import { commit, edit, git, repositoryWith } from '../support/git';
import {
  autoscaler,
  blockPod,
  deployment,
  documents,
  job,
  node,
  object,
  pod,
  quota,
  range,
} from '../support/manifests';
import { cli, folderWith, runCheck } from '../support/on-disk';

const web = (replicas, cpu = '1', name = 'web@shop') =>
  deployment(replicas, `requests: { cpu: ${cpu}, memory: 1Gi }, limits: { memory: 1Gi }`, {
    name,
    spec: 'strategy: { type: Recreate }',
  });
const team = (hard) => quota(hard, { name: 'team@shop' });

function since(before, after, args = []) {
  const { status, diagnostics } = runCheck(edit(repositoryWith(before), after), ['--since', 'HEAD', ...args]);
  return { status, found: diagnostics.map(({ file, severity, rule }) => `${file} ${severity} ${rule}`) };
}

test('old findings pass, wherever they have moved to, and a new one beside them does not', () => {
  const old = pod('limits: { cpu: 1x }');
  const root = repositoryWith({ 'web.yaml': old });
  git(root, 'switch', '--quiet', '--create', 'feature');
  commit(root, { 'web.yaml': `# moved down\n\n${old}` });
  expect(cli(root, ['check', '--since', 'main', '--fail-on', 'warning'])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(
      /^No findings in 1 file, counting only what is new or worse since main \(\w{7}\)\.\n$/,
    ),
  });
  commit(root, { 'web.yaml': documents(pod('limits: { cpu: 1x }', { name: 'api' }), old) });
  expect(runCheck(root, ['--since', 'main'])).toMatchObject({
    status: 1,
    findings: ['web.yaml:4 error invalid-quantity'],
  });
});

test('a lowered quota breaks a file that the change never touched', () => {
  const before = { 'web.yaml': web(4), 'quota.yaml': team('requests.cpu: 8') };
  const after = { 'quota.yaml': team('requests.cpu: 2') };
  expect(since(before, after)).toEqual({
    status: 1,
    found: ['quota.yaml error quota-exceeded', 'web.yaml error quota-exceeded'],
  });
  expect(since(before, after, ['web.yaml']).found).toEqual(['web.yaml error quota-exceeded']);
});

const scaled = (most) => documents(web(1, '1', 'web'), autoscaler(`maxReplicas: ${most}`), quota('requests.cpu: 2'));
const heap = (size) =>
  blockPod(`env: [{ name: JAVA_TOOL_OPTIONS, value: -Xmx${size} }]`, 'resources: { limits: { cpu: 1, memory: 1Gi } }');

test.each([
  ['quota-exceeded', (replicas) => documents(web(replicas), team('requests.cpu: 2')), 4, 5],
  ['quota-exceeded', (hard) => documents(web(9), team(`requests.cpu: ${hard}`)), 4, 3],
  ['quota-exceeded', (pods) => documents(web(9), team(`requests.cpu: 2, pods: ${pods}`)), 9, 8],
  [
    'request-exceeds-limit',
    (memory) => pod(`requests: { cpu: 1, memory: ${memory} }, limits: { memory: 1Gi }`),
    '2Gi',
    '3Gi',
  ],
  [
    'limit-range',
    (cpu) =>
      documents(
        pod(`requests: { cpu: 1 }, limits: { cpu: ${cpu}, memory: 1Gi }`),
        range('maxLimitRequestRatio: { cpu: 2 }'),
      ),
    3,
    4,
  ],
  ['hpa-exceeds-quota', scaled, 4, 5],
  ['unschedulable', (replicas) => documents(web(replicas), node('cpu: 2, memory: 64Gi')), 4, 5],
  ['limit-range', (cpu) => documents(pod(`limits: { cpu: ${cpu}, memory: 1Gi }`), range('max: { cpu: 1 }')), 2, 3],
  ['heap-exceeds-limit', heap, '2g', '3g'],
  ['missing-request', (rest) => pod(`requests: { ${rest} }`), 'cpu: 1', ''],
])('%s is reported when it gets worse, and not when it gets better (%#)', (rule, fileWith, bad, worse) => {
  const rulesAfter = (from, to) =>
    new Set(since({ 'a.yaml': fileWith(from) }, { 'a.yaml': fileWith(to) }).found.map((one) => one.split(' ')[2]));
  expect([...rulesAfter(bad, worse)]).toEqual([rule]);
  expect([...rulesAfter(worse, bad)]).toEqual([]);
});

test('an overrun is worse when a larger share of the pods is refused, and is not for a new name of the quota', () => {
  const before = { 'a.yaml': documents(web(5), team('requests.cpu: 3')) };
  expect(since(before, { 'a.yaml': documents(web(1, '4'), team('requests.cpu: 3')) }).status).toBe(1);
  const renamed = since(
    { 'web.yaml': web(5), 'quota.yaml': team('cpu: 3') },
    { 'quota.yaml': quota('cpu: 4', { name: 'other@shop' }) },
    ['web.yaml'],
  );
  expect(renamed.found).toEqual([]);
});

test('a syntax error that is mended excuses no other', () => {
  const broken = (name) => `${web(1, '1', name)}  oops: [\n`;
  expect(
    since(
      { 'a.yaml': documents(broken('a'), web(1, '1', 'b')) },
      { 'a.yaml': documents(web(1, '1', 'a'), broken('b')) },
    ).found,
  ).toEqual(['a.yaml error yaml-syntax']);
  expect(
    since(
      { 'a.yaml': broken('a') },
      { 'a.yaml': undefined, 'b.yaml': broken('a').replace('replicas: 1', 'replicas: 2') },
    ).status,
  ).toBe(1);
  expect(since({ 'a.yaml': broken('a') }, { 'a.yaml': undefined, 'b.yaml': broken('a') }).status).toBe(0);
});

test('Jobs with generated names are told apart by the start of those', () => {
  const generated = (start, cpu) =>
    job(`limits: { cpu: ${cpu}, memory: 1Gi }`).replace('name: web', `generateName: ${start}`);
  const old = generated('old-', '1x');
  for (const start of ['new-', 'old-'])
    expect(since({ 'a.yaml': old }, { 'a.yaml': documents(generated(start, 2), old) }).found).toEqual([]);
});

test('--require-complete asks only for what the change touches', () => {
  const broker = (name) => object('example.com/v1', 'Broker', name, 'spec: { resources: { limits: { cpu: 1 } } }');
  const statusAfter = (after) => since({ 'old.yaml': broker('old') }, after, ['--require-complete']).status;
  expect([statusAfter({ 'web.yaml': web(1) }), statusAfter({ 'new.yaml': broker('new') })]).toEqual([0, 2]);
});

test('a warning that becomes an error is worse', () => {
  const [api, rest] = [web(2, '1', 'api@shop'), documents(web(2), team('requests.cpu: 3'))];
  expect(
    since({ 'api.yaml': api, 'web.yaml': rest }, { 'api.yaml': undefined, 'web.yaml': documents(api, rest) }),
  ).toMatchObject({ status: 1 });
});

test('the same fault is new in another container, and old in one that has only moved down its list', () => {
  const podWith = (...names) =>
    `apiVersion: v1\nkind: Pod\nmetadata: { name: web }\nspec:\n  containers:\n${names.map((name) => `    - { name: ${name}, resources: { limits: { memory: 1Gi } } }\n`).join('')}`;
  const { diagnostics } = runCheck(
    edit(repositoryWith({ 'a.yaml': podWith('app') }), { 'a.yaml': podWith('proxy', 'app') }),
    ['--since', 'HEAD'],
  );
  expect(diagnostics.map(({ message }) => message)).toEqual([expect.stringContaining('Container proxy')]);
});

test('a fault that is cured in one folder excuses none in another', () => {
  const [good, bad] = [pod('limits: { cpu: 1, memory: 1Gi }'), pod('limits: { cpu: 1x, memory: 1Gi }')];
  expect(since({ 'dev/a.yaml': bad, 'prod/a.yaml': good }, { 'dev/a.yaml': good, 'prod/a.yaml': bad }).found).toEqual([
    'prod/a.yaml error invalid-quantity',
  ]);
});

test('a file that moves into the named folder keeps its old findings', () => {
  const bad = pod('limits: { cpu: 1x }');
  expect(since({ 'old/a.yaml': bad }, { old: undefined, 'new/a.yaml': bad }, ['new'])).toEqual({
    status: 0,
    found: [],
  });
});

test('so does an object that moves there from a file that stays', () => {
  const bad = pod('limits: { cpu: 1x }');
  const after = { 'old/a.yaml': web(1), 'new/a.yaml': bad };
  expect(since({ 'old/a.yaml': documents(bad, web(1)) }, after, ['new']).found).toEqual([]);
});

test('a finding that was silenced is new when it no longer is', () => {
  const bad = pod('limits: { cpu: 1x, memory: 1Gi }');
  expect(since({ 'a.yaml': `# kube-headroom-ignore-file\n${bad}` }, { 'a.yaml': bad }).found).toEqual([
    'a.yaml error invalid-quantity',
  ]);
});

test('every format has only what is new', () => {
  const root = edit(repositoryWith({ 'old.yaml': pod('limits: { cpu: 1x }') }), {
    'new.yaml': pod('limits: { cpu: 2x }', { name: 'api' }),
  });
  for (const format of ['text', 'github', 'sarif']) {
    const { stdout } = cli(root, ['check', '--since', 'HEAD', '--format', format]);
    expect([stdout.includes('new.yaml'), stdout.includes('old.yaml')]).toEqual([true, false]);
  }
});

test.each([['--fix'], ['--diff'], ['-']])('--since refuses %s', (flag) => {
  expect(cli(repositoryWith({}), ['check', '--since', 'HEAD', flag])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^kube-headroom: --since .*\n$/),
  });
});

test('--quiet shows errors alone, and says when a hidden warning fails the run', () => {
  const root = folderWith({ 'bad.yaml': pod('limits: { cpu: 1x }'), 'poor.yaml': pod('', { name: 'api' }) });
  expect(runCheck(root, ['--quiet']).diagnostics.map(({ rule }) => rule)).toEqual(['invalid-quantity']);
  expect(cli(root, ['check', 'poor.yaml', '--quiet'])).toMatchObject({
    status: 0,
    stdout: 'No errors in 1 file.\n',
    stderr: '',
  });
  expect(cli(root, ['check', 'poor.yaml', '--quiet', '--fail-on', 'warning'])).toMatchObject({
    status: 1,
    stderr: 'kube-headroom: --fail-on counts 1 warning that --quiet hides.\n',
  });
});
