// What `diff` says of plain files. Git's part is in git-history.e2e.test.ts, and renders are in diff.render.test.ts.
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { edit, NO_CHANGE, repositoryWith, runDiff } from '../support/git';
import { withBomAndCrlf } from '../support/gitops';
import { autoscaler, claim, deployment, documents, job, node, object, quota, workload } from '../support/manifests';
import { cli } from '../support/on-disk';

const CONFIG = '.kube-headroom.yaml';
const sized = (cpu, memory) => `requests: { cpu: ${cpu}, memory: ${memory} }, limits: { memory: 64Gi }`;
const web = (replicas, cpu = '1', memory = '1Gi', name = 'web@shop') =>
  deployment(replicas, sized(cpu, memory), { name, spec: 'strategy: { type: Recreate }' });
const team = (hard) => quota(hard, { name: 'team@shop' });
const changed = (before, after) => edit(repositoryWith(before), after);
const diffOf = (before, after, args = []) => runDiff(changed(before, after), args);

test('opens with one sentence, and then gives totals, quota use, workloads and findings', () => {
  const root = changed(
    {
      [CONFIG]: 'targets: [{ name: prod, paths: [k8s] }]',
      'k8s/web.yaml': web(2),
      'k8s/quota.yaml': team('requests.cpu: 4'),
    },
    { 'k8s/web.yaml': web(10, '1', '4Gi') },
  );
  const { status, stdout } = cli(root, ['diff']);
  expect(status).toBe(1);
  expect(stdout.split('\n')[0]).toBe(
    'prod requests 38Gi more memory and 8 more CPU, about $300 more per month, and no longer fits its quota.',
  );
  expect(stdout).toMatch(/== prod, namespace shop ==[^]*Memory request +2Gi +40Gi +\+38Gi\n/);
  expect(stdout).toMatch(/Quota team: requests.cpu +2 of 4 \(50%\) +10 of 4 \(250%, over\) +\+8\n/);
  expect(stdout).toContain(
    'Deployment web at k8s/web.yaml:1: 2 → 10 pods, memory request 1Gi → 4Gi. In total: +8 CPU, +38Gi, +$302 per month.',
  );
  expect(stdout).toContain('New error at k8s/web.yaml:4: Only 4 of 10 replicas');
  expect(stdout).toContain("rough estimate at OpenCost's default");
  expect(runDiff(root)).toMatchObject({
    workloads: [
      {
        ...{ environment: 'prod', namespace: 'shop', kind: 'Deployment', name: 'web', file: 'k8s/web.yaml', line: 1 },
        before: { replicas: 2, qosClass: 'Burstable', pod: { requests: { cpu: '1', memory: '1Gi' } } },
        after: { replicas: 10, pod: { requests: { memory: '4Gi' } } },
      },
    ],
    namespaces: [
      {
        before: { pods: 2, requests: { cpu: '2', memory: '2Gi' } },
        after: { pods: 10, requests: { cpu: '10', memory: '40Gi' } },
        change: { requests: { cpu: '8', memory: '38Gi' }, cost: { min: 302.06, max: 302.06 } },
      },
    ],
    quotas: [{ name: 'team', key: 'requests.cpu', before: { hard: '4', used: '2' }, after: { hard: '4', used: '10' } }],
  });
});

const scaled = (most) => documents(web(2, '1', '1Gi', 'web'), autoscaler(`minReplicas: 2, maxReplicas: ${most}`));
const agent = (memory) => workload('DaemonSet', sized('100m', memory));
const NODE = node('cpu: 4, memory: 64Gi');

test.each([
  [web(4), web(1), 'requests 3Gi less memory and 3 less CPU, about $79 less per month.'],
  [web(1, '1', '1Gi'), web(1, '500m', '9Gi'), 'requests 8Gi more memory and 500m less CPU, about $13 more per month.'],
  [scaled(4), scaled(14), 'may scale to 10 more pods, up to about $260 more per month.'],
  [scaled(4), scaled(4).replace('1Gi', '11Gi'), 'requests 20Gi more memory, about $62 to $120 more per month.'],
  [claim('10Gi'), claim('110Gi'), 'requests 100Gi more storage, about $4.00 more per month.'],
  [
    web(1),
    documents(web(2), job(sized('9', '9Gi'))),
    'requests 10Gi more memory and 10 more CPU, about $26 more per month excluding Jobs.',
  ],
  [agent('100Mi'), agent('300Mi'), 'requests 200Mi more memory on each node.'],
  [web(1), web(1).replace('64Gi', '2Gi'), 'changes 1 workload with the same total requests.'],
  [web(1), web(1, '1', '2GB'), 'changes 1 workload by an unknown amount, and has 1 new error.'],
  [documents(web(2), team('pods: 9')), documents(web(2), team('pods: 1')), 'no longer fits its quota.'],
  [documents(web(2), team('pods: 1')), documents(web(2), team('pods: 9')), 'fits its quota again.'],
  [documents(web(2), team('pods: 1')), web(2), 'fixes 2 findings.'],
  [
    documents(web(2), team('pods: 1')),
    documents(web('"${N}"'), team('pods: 1')),
    'changes 1 workload by an unknown amount; 1 changed resource setting could not be checked; prod/all.yaml could not be compared.',
  ],
  [documents(web(2), team('pods: 8')), documents(web(2), team('pods: 9')), 'changes its quota.'],
  [documents(web(3), team('pods: 1')), documents(web(3), team('pods: 2')), 'still does not fit its quota.'],
  [
    documents(web(1), NODE),
    documents(web(1, '8'), NODE),
    'requests 7 more CPU, about $160 more per month, and no longer fits on its nodes.',
  ],
])('sentence %#', (before, after, words) => {
  expect(diffOf({ 'prod/all.yaml': before }, { 'prod/all.yaml': after }).summary).toBe(`prod ${words}`);
});

test('the sentence starts with trouble, and counts the other environments', () => {
  const filesWith = (replicas) => ({
    'dev/web.yaml': web(replicas * 9, '1', '1Gi', 'web@dev'),
    'qa/web.yaml': web(replicas * 5, '1', '1Gi', 'web@qa'),
    'prod/web.yaml': documents(web(replicas), team('pods: 1')),
  });
  expect(diffOf(filesWith(1), filesWith(2)).summary).toMatch(
    /^prod .*no longer fits its quota; 2 other environments also change\.$/,
  );
});

test('names a change of class, and the container whose value changed', () => {
  const podWith = (limit) =>
    object(
      'v1',
      'Pod',
      'web',
      `spec: { containers: [{ name: app, resources: { limits: { cpu: 1, memory: 1Gi } } }, { name: proxy, resources: { requests: { cpu: 1, memory: 1Gi }, limits: { cpu: ${limit}, memory: 1Gi } } }] }`,
    );
  expect(cli(changed({ 'a.yaml': podWith(1) }, { 'a.yaml': podWith(2) }), ['diff']).stdout).toContain(
    "proxy's CPU limit 1 → 2, Guaranteed → Burstable.",
  );
});

test('what is new or gone has null for its other side', () => {
  const diff = diffOf(
    { 'a/web.yaml': web(2) },
    { 'a/web.yaml': undefined, 'a/api.yaml': web(3, '1', '1Gi', 'api@pay') },
  );
  expect(diff.changes).toEqual(['a api ->3', 'a web 2>-']);
  expect(diff.namespaces).toMatchObject([
    { namespace: 'pay', before: null },
    { namespace: 'shop', after: null },
  ]);
});

const FAULTY = documents(
  deployment(9, 'requests: { cpu: 1, memory: 512m }', { name: 'web@shop' }),
  team('requests.cpu: 2'),
);
const [FAULTY_WEB, FAULTY_QUOTA] = FAULTY.split('---\n');
const inBlockStyle = (text) =>
  text
    .split('---\n')
    .map((one) => stringify(parse(one)))
    .join('---\n');

test.each([
  ['a renamed file', { 'a/all.yaml': undefined, 'a/rest.yaml': FAULTY }],
  ['a file in another folder', { 'a/all.yaml': undefined, 'b/c/all.yaml': FAULTY }],
  ['documents in another order', { 'a/all.yaml': documents(FAULTY_QUOTA, FAULTY_WEB) }],
  ['another style, with comments', { 'a/all.yaml': `# Hello\n\n${inBlockStyle(FAULTY)}` }],
  ['other line ends', { 'a/all.yaml': withBomAndCrlf(FAULTY) }],
  [
    'another spelling',
    { 'a/all.yaml': FAULTY.replace('cpu: 1,', 'cpu: 1000m,').replace('requests.cpu: 2', 'requests.cpu: "2.0"') },
  ],
  ['a new price', { [CONFIG]: 'prices: { cpu: 99 }' }],
  ['a name for the environment', { [CONFIG]: 'targets: [{ name: prod, paths: [a] }]' }],
  ['a file that is not Kubernetes', { 'README.md': 'Hello', 'ci.yaml': 'resources: { cpu: 1x }' }],
])('%s is no change', (_, after) => {
  expect(diffOf({ 'a/all.yaml': FAULTY }, after, ['--fail-on', 'warning'])).toMatchObject(NO_CHANGE);
});

test('YAML that becomes JSON is no change, and a moved file that is edited is one', () => {
  const before = { 'a/web.yaml': FAULTY_WEB };
  expect(diffOf(before, { 'a/web.yaml': undefined, 'a/web.json': JSON.stringify(parse(FAULTY_WEB)) })).toMatchObject(
    NO_CHANGE,
  );
  expect(diffOf({ 'a/web.yaml': web(1) }, { 'a/web.yaml': undefined, 'b/web.yaml': web(2) })).toMatchObject({
    changes: ['b web 1>2'],
    namespaces: [{ environment: 'b', before: { pods: 1 }, after: { pods: 2 } }],
  });
});

test('workloads of one name stay apart when all their folders move', () => {
  const before = { 'dev/web.yaml': web(1), 'prod/web.yaml': web(5) };
  const after = { dev: undefined, prod: undefined, 'z/dev/web.yaml': web(1), 'a/prod/web.yaml': web(6) };
  expect(diffOf(before, after).changes).toEqual(['a/prod web 5>6']);
});

test('a workload that goes to another environment is gone from the one, and new in the other', () => {
  const config = 'targets: [{ name: dev, paths: [dev] }, { name: prod, paths: [prod] }]';
  const diff = diffOf({ [CONFIG]: config, 'dev/web.yaml': web(2) }, { dev: undefined, 'prod/web.yaml': web(2) });
  expect(diff.changes).toEqual(['dev web 2>-', 'prod web ->2']);
});

test.each([
  ['define the same workload', (folder) => ({ [`${folder}/api.yaml`]: web(1, '1', '1Gi', 'api@shop') })],
  ['have each their own policy', (folder) => ({ [`${folder}/quota.yaml`]: team('pods: 99') })],
])('a workload that goes between plain folders which %s is gone from the one, and new in the other', (_, restOf) => {
  const before = { ...restOf('dev'), ...restOf('prod'), 'dev/web.yaml': web(5) };
  expect(diffOf(before, { 'dev/web.yaml': undefined, 'prod/web.yaml': web(5) }).changes).toEqual([
    'dev web 5>-',
    'prod web ->5',
  ]);
});

test('a file that moves between two folders of one namespace is no change', () => {
  const before = {
    'quota.yaml': team('pods: 9'),
    'a/one.yaml': web(1, '1', '1Gi', 'one@shop'),
    'b/two.yaml': web(1, '1', '1Gi', 'two@shop'),
  };
  expect(diffOf({ ...before, 'a/web.yaml': web(5) }, { 'a/web.yaml': undefined, 'b/web.yaml': web(5) })).toMatchObject(
    NO_CHANGE,
  );
});

test('what does not parse on one side is unknown, and neither gone nor cured', () => {
  const broken = `${FAULTY_WEB}  oops: [\n`;
  const breaking = diffOf({ 'a/web.yaml': FAULTY_WEB }, { 'a/web.yaml': broken });
  expect(breaking).toMatchObject({
    changes: [],
    gaps: ['web after syntax'],
    findings: ['new error yaml-syntax a/web.yaml'],
  });
  expect(breaking.summary).toContain('Deployment web could not be compared.');
  expect(diffOf({ 'a/web.yaml': broken }, { 'a/web.yaml': FAULTY_WEB })).toMatchObject({
    changes: [],
    gaps: ['web before syntax'],
  });
});

test('an object of an unknown kind is named only if it has changed', () => {
  const broker = (name, cpu) =>
    object('example.com/v1', 'Broker', name, `spec: { resources: { ${sized(cpu, '1Gi')} } }`);
  const before = { 'a.yaml': documents(broker('one', 1), broker('two', 1)) };
  const diff = diffOf(before, { 'a.yaml': documents(broker('one', 1), broker('two', 2)) });
  expect(diff).toMatchObject({ gaps: ['two both unknown-kind'], notCountedUnchanged: [{ name: 'one' }] });
  const described = { [CONFIG]: 'kinds: [{ kind: Broker, group: example.com, resources: spec.resources }]' };
  expect(diffOf(before, described)).toMatchObject({
    changes: [],
    gaps: ['one before unknown-kind', 'two before unknown-kind'],
  });
});

test('a change to a LimitRange changes the workloads that take its defaults', () => {
  const defaults = (cpu) =>
    object(
      'v1',
      'LimitRange',
      'bounds',
      `spec: { limits: [{ type: Container, default: { cpu: ${cpu}, memory: 1Gi } }] }`,
    );
  const diff = diffOf(
    { 'a/range.yaml': defaults(1), 'a/web.yaml': deployment(3, '') },
    { 'a/range.yaml': defaults(2) },
  );
  expect(diff.workloads).toMatchObject([
    { file: 'a/web.yaml', setAt: { file: 'a/range.yaml' }, change: { requests: { cpu: '3' } } },
  ]);
});

test('--fail-on decides whether a new warning fails it', () => {
  const root = changed({ 'a.yaml': web(1) }, { 'a.yaml': web(1, '1', '512m') });
  expect([runDiff(root).status, runDiff(root, ['--fail-on', 'warning']).status]).toEqual([0, 1]);
});

test('it covers the project from any of its folders, and costs at its prices', () => {
  const before = { [CONFIG]: 'prices: { currency: EUR, cpu: 10, memory: 1 }', 'a/web.yaml': web(1), 'b/README.md': '' };
  const root = changed(before, { 'a/web.yaml': web(3) });
  expect(runDiff(`${root}/b`)).toMatchObject({
    summary: expect.stringContaining('about €22 more per month'),
    workloads: [{ file: '../a/web.yaml' }],
  });
});

test('Markdown has a marker, folds its details, and keeps names as text', () => {
  const name = '"</details> @team #1 [a](b) <!-- :tada: `x` | *y*"';
  const root = changed(
    { 'README.md': '' },
    { '# 1. x/web.yaml': deployment(1, 'limits: { cpu: 1x }', { name: name.replace('@', '\\x40') }) },
  );
  const { stdout } = cli(root, ['diff', '--format', 'markdown']);
  const [above, folded] = stdout.split('<details>\n<summary>Details</summary>\n\n');
  expect(above).toMatch(/^<!-- kube-headroom diff -->\n\n\\# 1\. x [^]*New error/);
  expect(folded).toContain('\\</details\\> @\u200Bteam #\u200B1 \\[a\\](b) \\<!-- :\u200Btada: \\`x\\` \\| \\*y\\*');
  expect(stdout.match(/(?<!\\)<\/details>/g)).toHaveLength(1);
});

test('Markdown stays within the size of a comment, and says what it leaves out', () => {
  const many = (cpu) =>
    Object.fromEntries(
      Array.from({ length: 300 }, (_, index) => [`團隊-${index}/web.yaml`, web(1, cpu, '1Gi', `web@team-${index}`)]),
    );
  const { stdout } = cli(changed(many('1'), many('2x')), ['diff', '--format', 'markdown']);
  expect(Buffer.byteLength(stdout)).toBeGreaterThan(60_000);
  expect(Buffer.byteLength(stdout)).toBeLessThanOrEqual(65_536);
  expect(stdout).toMatch(/\d+ more sections did not fit here[^]*<\/details>/);
  expect(stdout.split('<details>')[0].split('\n').length).toBeLessThan(30);
});

test('Markdown lists 25 workloads of a namespace, and counts the rest', () => {
  const many = (cpu) => ({
    'apps.yaml': documents(...Array.from({ length: 30 }, (_, index) => web(1, cpu, '1Gi', `web-${index}@shop`))),
  });
  const { stdout } = cli(changed(many('1'), many('2')), ['diff', '--format', 'markdown']);
  expect(stdout.match(/^- \*\*Deployment web-/gm)).toHaveLength(25);
  expect(stdout).toContain('- 5 more.');
});
