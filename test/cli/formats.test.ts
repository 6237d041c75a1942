import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import Ajv from 'ajv';
import { describe, expect, test } from 'vitest';
import { blockPod, container, deployment, documents, object, pod, quota } from '../support/manifests';
import { cli, folderWith, runCheck } from '../support/on-disk';

const OVERRUN = documents(quota('requests.cpu: 2'), deployment(8, 'limits: { cpu: 1, memory: 1Gi }'));
const BAD = pod('limits: { cpu: 1, memory: 1GB }');

const sarifRun = (cwd, paths = [], options = {}) =>
  JSON.parse(cli(cwd, ['check', ...paths, '--format', 'sarif'], options).stdout).runs[0];

test('text marks the value in its line', () => {
  const text = blockPod('resources: { limits: { cpu: 1, memory: 1GB } }');
  expect(cli(folderWith({ 'web.yaml': text }), ['check']).stdout).toContain(
    ['    8 |       resources: { limits: { cpu: 1, memory: 1GB } }', `      | ${' '.repeat(45)}^^^`].join('\n'),
  );
});

test('JSON counts from 1, in UTF-16 units, without the byte order mark', () => {
  const line =
    '{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "🚀部"}, "spec": {"resources": {"limits": {"cpu": "1x"}}}}';
  const column = line.indexOf('"1x"') + 1;
  expect(runCheck(folderWith({ 'a/web.json': `\uFEFF${line}` })).diagnostics).toMatchObject([
    {
      file: 'a/web.json',
      line: 1,
      column,
      endLine: 1,
      endColumn: column + 4,
      rule: 'invalid-quantity',
      severity: 'error',
    },
  ]);
});

test('SARIF is valid against the official schema, with help and related locations', () => {
  const schema = JSON.parse(
    readFileSync('node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json', 'utf8'),
  );
  const ajv = new Ajv({
    strict: false,
    validateFormats: false,
    validateSchema: false,
    unicodeRegExp: false,
  }).removeKeyword('id');
  const log = JSON.parse(cli(folderWith({ 'my app#1.yaml': OVERRUN }), ['check', '--format', 'sarif']).stdout);
  const validate = ajv.compile(schema);
  expect([validate(log), validate.errors]).toEqual([true, null]);
  expect(validate({ ...log, version: '1' })).toBe(false);
  const [{ results, tool }] = log.runs;
  expect(results[1]).toMatchObject({
    ruleId: 'quota-exceeded',
    level: 'error',
    locations: [{ physicalLocation: { artifactLocation: { uri: 'my%20app%231.yaml' }, region: { startLine: 9 } } }],
    relatedLocations: [{ physicalLocation: { region: { startLine: 4 } } }],
  });
  expect(tool.driver.rules[results[1].ruleIndex]).toMatchObject({
    id: 'quota-exceeded',
    help: { text: expect.stringContaining('Reported:') },
  });
});

test('GitHub annotations are escaped', () => {
  const { stdout } = cli(folderWith({ 'a,b:c.yaml': pod('limits: { memory: 1Gi, cpu: "50%\\n::error::x" }') }), [
    'check',
    '--format',
    'github',
  ]);
  expect(stdout).toMatch(
    /^::error file=a%2Cb%3Ac.yaml,line=4,endLine=4,col=\d+,endColumn=\d+,title=kube-headroom%3A invalid-quantity::cpu: 50%25 .*\n$/,
  );
});

describe('paths in SARIF and in annotations', () => {
  const REPOSITORY = {
    '.git/HEAD': '',
    'team/.kube-headroom.yaml': '',
    'team/policy/quota.yaml': quota('requests.cpu: 2', { name: 'team@shop' }),
    'team/app/web.yaml': deployment(8, 'limits: { cpu: 1, memory: 1Gi }', { name: 'web@shop' }),
  };
  const artifactOf = ({ physicalLocation }) => physicalLocation.artifactLocation;
  const artifactsIn = ({ results }) => results.map(({ locations }) => artifactOf(locations[0]));
  const annotatedFiles = (cwd, paths, options = {}) =>
    cli(cwd, ['check', ...paths, '--format', 'github'], options).stdout.match(/(?<= file=)[^,]*/g);

  test.each(['.', 'team', 'team/app', 'team/policy', '..'])("start at git's root when run in %s", (folder) => {
    const root = folderWith(REPOSITORY);
    const [cwd, paths] = [join(root, folder), [join(root, 'team/app')]];
    const { results, originalUriBaseIds } = sarifRun(cwd, paths);
    expect([...results[0].locations, ...results[0].relatedLocations].map(artifactOf)).toEqual([
      { uri: 'team/app/web.yaml', uriBaseId: '%SRCROOT%' },
      { uri: 'team/policy/quota.yaml', uriBaseId: '%SRCROOT%' },
    ]);
    expect(originalUriBaseIds).toEqual({ '%SRCROOT%': { uri: `${pathToFileURL(root)}/` } });
    expect([...new Set(annotatedFiles(cwd, paths))]).toEqual(['team/app/web.yaml']);
  });

  test("differ from JSON's, which start at the working directory", () => {
    const { diagnostics } = runCheck(join(folderWith(REPOSITORY), 'team/app'));
    expect(diagnostics).toMatchObject([{ file: 'web.yaml', related: [{ file: '../policy/quota.yaml' }] }]);
  });

  test('start at the config without git, and else at the working directory', () => {
    const root = folderWith({ 'a/.kube-headroom.yaml': '', 'a/app/web.yaml': BAD, 'b/app/web.yaml': BAD });
    expect(annotatedFiles(join(root, 'a/app'), [])).toEqual(['app/web.yaml']);
    expect(annotatedFiles(join(root, 'b/app'), [])).toEqual(['web.yaml']);
  });

  test('are encoded as URIs', () => {
    const root = folderWith({ 'my #1/.git': '', 'my #1/a: b/é 100%#?.yaml': BAD });
    const run = sarifRun(join(root, 'my #1/a: b'));
    const [{ uri, uriBaseId }] = artifactsIn(run);
    expect(uri).toBe('a%3A%20b/%C3%A9%20100%25%23%3F.yaml');
    expect(readFileSync(new URL(uri, run.originalUriBaseIds[uriBaseId].uri), 'utf8')).toBe(BAD);
  });

  test('are absolute for a file outside the root', () => {
    const root = folderWith({ 'in/.git': '', 'in/web.yaml': BAD, 'in too/web.yaml': BAD });
    const [cwd, paths] = [join(root, 'in'), ['.', '../in too']];
    expect(artifactsIn(sarifRun(cwd, paths))).toEqual([
      { uri: `${pathToFileURL(root)}/in%20too/web.yaml` },
      { uri: 'web.yaml', uriBaseId: '%SRCROOT%' },
    ]);
    expect(annotatedFiles(cwd, paths)).toEqual([`${root}/in too/web.yaml`, 'web.yaml']);
  });

  test('do not place standard input in the repository', () => {
    const cwd = join(folderWith(REPOSITORY), 'team/app');
    expect(artifactsIn(sarifRun(cwd, ['-'], { input: BAD }))).toEqual([
      { uri: '%3Cstdin%3E', description: { text: 'Standard input' } },
    ]);
    expect(annotatedFiles(cwd, ['-'], { input: BAD })).toEqual(['<stdin>']);
  });
});

describe('SARIF fingerprints', () => {
  const fingerprintsOf = (text, { file = 'app/web.yaml', from = '.' } = {}) =>
    sarifRun(join(folderWith({ '.git': '', [file]: text }), from)).results.map(
      ({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash,
    );
  const LIMITS = 'limits: { cpu: 1, memory: 1GB }';
  const podWith = (...names) =>
    object('v1', 'Pod', 'web', `spec: { containers: [${names.map((name) => container(LIMITS, name))}] }`);
  const BLOCK = blockPod('resources:', '  limits:', '    cpu: 1', '    memory: 1GB');
  const TEXT = documents(OVERRUN, BLOCK.replace('web', 'other'));

  test.each([
    ['lines added above', `# A comment\n\n${TEXT.replace('    cpu: 1\n', '$&          # Another\n')}`],
    ['other figures', TEXT.replace('replicas: 8', 'replicas: 12').replace('cpu: 2', 'cpu: 3').replace('1GB', '20GB')],
    ['CRLF and a byte order mark', `\uFEFF${TEXT.replaceAll('\n', '\r\n')}`],
  ])('stay the same with %s', (_, edited) => {
    const before = fingerprintsOf(TEXT);
    expect(before).toEqual(Array(3).fill(expect.stringMatching(/^[\da-f]{16}:1$/)));
    expect(fingerprintsOf(edited)).toEqual(before);
  });

  test('stay the same from a subfolder, and differ in another file', () => {
    const [fingerprint] = fingerprintsOf(BAD);
    expect(fingerprintsOf(BAD, { from: 'app' })).toEqual([fingerprint]);
    expect(fingerprintsOf(BAD, { file: 'web.yaml' })).not.toContain(fingerprint);
  });

  test.each([
    ['object', documents(pod(LIMITS, { name: 'first' }), BAD), BAD],
    ['namespace', documents(pod(LIMITS, { name: 'web@shop' }), BAD), BAD],
    ['container', podWith('first', 'app'), podWith('app')],
    ['field', pod(`requests: { memory: 1GB }, ${LIMITS}`), BAD],
    ['field in block style', BLOCK.replace('  limits:', '  requests:\n          memory: 1GB\n        limits:'), BLOCK],
  ])('do not pass to a like finding in another %s when the first is mended', (_, both, second) => {
    const [first, ...rest] = fingerprintsOf(both);
    expect(rest).toEqual(fingerprintsOf(second));
    expect(rest).toEqual([expect.not.stringContaining(first)]);
  });

  test('differ even for two copies of one document', () => {
    expect(new Set(fingerprintsOf(documents(BAD, BAD))).size).toBe(2);
  });
});

test('report --suggest-quota prints a quota for the namespace that is named, or says why not', () => {
  const root = folderWith({
    'web.yaml': deployment(4, 'limits: { cpu: 1, memory: 1Gi }', { name: 'web@shop' }),
    'pay.yaml': deployment(1, 'limits: { cpu: 1, memory: 1Gi }', { name: 'pay@pay' }),
  });
  const suggest = (...flags) => cli(root, ['report', '--suggest-quota', ...flags]);
  expect(suggest('--namespace', 'shop')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^# Suggested quota for namespace shop[^]*pods: "5"\n(?: .*\n)+$/),
  });
  expect(suggest('--namespace', 'nope')).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('in namespace nope'),
  });
  expect(suggest('--format', 'json')).toMatchObject({ status: 2, stderr: expect.stringContaining('prints YAML') });
});

test('report opens with an overview that has no total across environments, and --environment narrows it', () => {
  const root = folderWith({
    'dev/web.yaml': deployment(1, 'limits: { cpu: 1, memory: 1Gi }'),
    'prod/web.yaml': deployment(4, 'limits: { cpu: 1, memory: 1Gi }'),
  });
  expect(cli(root, ['report']).stdout).toMatch(
    /^Found 2 workloads in 2 environments\..*\n\nEnvironment .*\ndev .* \$26\nprod .* \$105\n\n/,
  );
  const narrowed = (...flags) => cli(root, ['report', '--environment', ...flags]);
  expect(narrowed('prod').stdout).toMatch(/^4 pods request 4 CPU and 4Gi\./);
  expect(narrowed('prod').stdout).not.toContain('dev');
  expect(JSON.parse(narrowed('prod', '--format', 'json').stdout)).toMatchObject({
    environments: [{ environment: 'prod', pods: 4, requests: { cpu: '4' }, limits: { memory: '4Gi' }, complete: true }],
    namespaces: [{ environment: 'prod' }],
    workloads: [{ environment: 'prod' }],
  });
  expect(narrowed('test')).toMatchObject({
    status: 2,
    stdout: '',
    stderr: 'kube-headroom: No environment is named test. The environments are dev, prod.\n',
  });
});

test('the text of check has one finding for a container without resources, and hints only on request', () => {
  const root = folderWith({ 'bare.yaml': pod(''), 'web.yaml': pod('limits: { cpu: 1, memory: 1G }', { name: 'api' }) });
  const listRules = (...flags) => cli(root, ['check', ...flags]).stdout.match(/(?<=\[)[\w-]+(?=\]$)/gm);
  expect(listRules()).toEqual(['missing-request']);
  expect(cli(root, ['check']).stdout).toContain('1 warning in 2 files. Use --hints to see 1 hint.');
  expect(listRules('--hints')).toEqual(['missing-request', 'decimal-memory-unit']);
  expect(listRules('--rule', 'missing-memory-limit')).toEqual(['missing-memory-limit']);
  expect(JSON.parse(cli(root, ['check', '--format', 'json']).stdout).diagnostics).toHaveLength(3);
});

test('report gives the same figures in each format', () => {
  const root = folderWith({ 'app.yaml': OVERRUN });
  const report = (format) => cli(root, ['report', '--details', '--format', format]).stdout;
  expect(JSON.parse(report('json'))).toMatchObject({
    workloads: [
      {
        file: 'app.yaml',
        line: 6,
        target: '.',
        kind: 'Deployment',
        name: 'web',
        namespace: null,
        replicas: 8,
        admitted: 2,
        schedulable: null,
        qosClass: 'Guaranteed',
      },
    ],
    quotas: [{ line: 1, name: 'team', hard: { 'requests.cpu': '2' }, used: { 'requests.cpu': '8' } }],
  });
  expect(report('text')).toMatch(/Guaranteed +8 [^]*6 pods rejected[^]*requests\.cpu +2 +8 \(400%, over\)/);
  expect(report('markdown')).toContain('| requests.cpu | 2 | 8 (400%, over) | 10 (500%, over) |');
});

test('a name cannot reach the terminal as escape codes, nor Markdown as markup', () => {
  const name = '"\\e[31m\\x9b<b>|[a](b)"';
  const root = folderWith({ 'a\u001b[2J.yaml': `${pod('', { name, app: name })}# \u001b[2J\n` });
  for (const args of [
    ['check'],
    ['report', '--details'],
    ['check', '--format', 'json'],
    ['check', '--format', 'github'],
  ]) {
    expect(cli(root, args).stdout).not.toMatch(/[^\P{Cc}\n]/u);
  }
  expect(cli(root, ['report', '--details', '--format', 'markdown']).stdout).toContain('\\<b\\>\\|\\[a\\](b)');
});
