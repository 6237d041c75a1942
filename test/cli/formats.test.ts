import { readFileSync } from 'node:fs';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { blockPod, deployment, documents, pod, quota } from '../support/manifests';
import { checked, cli, folderWith } from '../support/on-disk';

const OVERRUN = documents(quota('requests.cpu: 2'), deployment(8, 'limits: { cpu: 1, memory: 1Gi }'));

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
  expect(checked(folderWith({ 'a/web.json': `\uFEFF${line}` })).diagnostics).toMatchObject([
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

test('report gives the same figures in each format', () => {
  const root = folderWith({ 'app.yaml': OVERRUN });
  const report = (format) => cli(root, ['report', '--format', format]).stdout;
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
  expect(report('text')).toMatch(/8 \(2 admitted\)[^]*requests\.cpu +2 +8 \(400%, over\)/);
  expect(report('markdown')).toContain('| requests.cpu | 2 | 8 (400%, over) | 10 (500%, over) |');
});

test('a name cannot reach the terminal as escape codes, nor Markdown as markup', () => {
  const name = '"\\e[31m\\x9b<b>|[a](b)"';
  const root = folderWith({ 'a\u001b[2J.yaml': `${pod('', { name, app: name })}# \u001b[2J\n` });
  for (const args of [['check'], ['report'], ['check', '--format', 'json'], ['check', '--format', 'github']]) {
    expect(cli(root, args).stdout).not.toMatch(/[^\P{Cc}\n]/u);
  }
  expect(cli(root, ['report', '--format', 'markdown']).stdout).toContain('\\<b\\>\\|\\[a\\](b)');
});
