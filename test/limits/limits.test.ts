// Each case runs under a cap on memory, beside a file that must still be checked.
import { readFileSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { deployment, documents, node, object, pod, quota } from '../support/manifests';
import { folderWith, isAlive, pathWith, runCheck } from '../support/on-disk';
import { holdTimers } from '../support/preload';

const NEIGHBOUR = 'other/web.yaml:4 error invalid-quantity';
const configMap = (body) => object('v1', 'ConfigMap', 'big', body);
const withNeighbour = (files) => folderWith({ ...files, 'other/web.yaml': pod('limits: { cpu: 1x }') });

function capped(root, args = [], env = {}, nodeFlags = []) {
  const result = runCheck(root, args, { env, nodeFlags: ['--max-old-space-size=384', ...nodeFlags] });
  expect(result.findings, result.stderr).toContain(NEIGHBOUR);
  expect(result.stdout.length).toBeLessThan(20_000);
  return result;
}

const laughs = Array.from(
  { length: 30 },
  (_, level) => `l${level + 1}: &l${level + 1} [*l${level}, *l${level}, *l${level}]`,
).join('\n');

test.each([
  ['a large document', configMap(`data: ${'x'.repeat(9 * 2 ** 20)}`), 'is larger than 8 MB'],
  ['deep flow nesting', configMap(`data: ${'['.repeat(50_000)}${']'.repeat(50_000)}`), 'nested more than 200 levels'],
  [
    'deep block nesting',
    configMap(Array.from({ length: 300 }, (_, depth) => `${' '.repeat(depth)}a:`).join('\n')),
    'nested more than 200 levels',
  ],
  ['deep list nesting', configMap(`data:\n${'- '.repeat(50_000)}x\nmore: 1`), 'nested more than 200 levels'],
  ['brackets that never close', pod(`limits: ${'['.repeat(2 ** 21)}`), 'nested more than 200 levels'],
  ['7 MB of short items', configMap(`data: [${'1,'.repeat(3_500_000)}]`), 'more than 500,000 YAML tokens'],
  ['a string of empty lines', configMap(`data: |\n  a${'\n'.repeat(1e6)}  b`), 'more than 500,000 YAML tokens'],
  ['alias expansion', configMap(`l0: &l0 x\n${laughs}`), 'more than 1,000,000 values'],
  ['100,000 digits', pod(`limits: { cpu: ${'9'.repeat(100_000)} }`), 'more than 1,000 digits'],
  ['a huge exponent', pod('limits: { cpu: 1e999999999 }'), 'more than 1,000 digits'],
  ['UTF-16', Buffer.from(`\uFEFF${pod('')}`, 'utf16le'), 'saved as UTF-16'],
])('%s is refused by name', (_, content, words) => {
  expect(capped(withNeighbour({ 'big.yaml': content }))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(words),
  });
});

test('a file above 64 MB is refused unread', () => {
  const root = withNeighbour({ 'big.yaml': configMap('data:') });
  truncateSync(join(root, 'big.yaml'), 65 * 2 ** 20);
  expect(capped(root)).toMatchObject({ status: 2, stderr: expect.stringContaining('larger than the limit of 64 MB') });
});

test('a million faults in one document are one error', () => {
  const root = withNeighbour({ 'big.yaml': configMap(`data: "${'\\q'.repeat(1e6)}"`) });
  expect(capped(root).findings).toEqual(['big.yaml:4 error yaml-syntax', NEIGHBOUR]);
});

test('large files that are no manifests are passed over', () => {
  const json = `{"apiVersion":"1.0","data":{"kind":"x","points":[${'1,'.repeat(2e6)}1]}}`;
  const yaml = `data:\n  apiVersion: v1\n  kind: x\n  points:\n${'  - 1\n'.repeat(1.5e6)}`;
  const root = withNeighbour({ 'fixture.json': json, 'values-test.yaml': yaml, 'huge.yaml': yaml });
  truncateSync(join(root, 'huge.yaml'), 65 * 2 ** 20);
  expect(capped(root)).toMatchObject({ status: 1, findings: [NEIGHBOUR] });
});

test('a List above the limits of a document is checked', () => {
  const podOf = (memory, index) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: `web-${index}` },
    spec: { containers: [{ name: 'app', resources: { requests: { cpu: '1' }, limits: { memory } } }] },
    status: { conditions: Array(20).fill({ type: 'Ready', status: 'True', message: 'word '.repeat(50) }) },
  });
  const items = [...Array(999).fill('1Gi'), '1GB'].map(podOf);
  const text = JSON.stringify({ apiVersion: 'v1', items, kind: 'List' }, undefined, 4);
  const line = text.slice(0, text.indexOf('1GB')).split('\n').length;
  expect(text.length).toBeGreaterThan(8 * 2 ** 20);
  expect(capped(withNeighbour({ 'all.json': text })).findings).toEqual([
    `all.json:${line} error invalid-quantity`,
    NEIGHBOUR,
  ]);
});

test.each([
  ['words', 'word '.repeat(200_000)],
  ['open braces', `"${'{{'.repeat(500_000)}"`],
  ['a value', 'x'.repeat(2 ** 20)],
])('a megabyte of %s on one line is checked', (_, text) => {
  expect(capped(withNeighbour({ 'big.yaml': pod(`limits: { memory: 1GB, cpu: ${text} }`) })).findings).toContain(
    'big.yaml:4 error invalid-quantity',
  );
});

test('two billion replicas are counted, not simulated', () => {
  const root = withNeighbour({
    'big.yaml': documents(deployment(2_000_000_000, 'requests: { cpu: 1 }'), quota('cpu: 1G'), node('cpu: 4')),
  });
  const messages = capped(root)
    .diagnostics.map(({ message }) => message)
    .join();
  expect(messages).toMatch(/Only 1000000000 of 2000000000 replicas/);
  expect(messages).toMatch(/Only 4 of 1000000000 pods fit/);
});

test('a symlink loop and a binary file are passed over', () => {
  const root = withNeighbour({
    'image.yaml': Buffer.from([0x89, 0x50, 0, 0xff, 0, 0, 1]),
    'kustomization.yaml': 'resources: [loop, self.yaml]',
  });
  symlinkSync(root, join(root, 'loop'));
  symlinkSync('self.yaml', join(root, 'self.yaml'));
  expect(capped(root, ['--no-render']).findings).toEqual([NEIGHBOUR]);
});

test.each([
  [
    'hangs',
    'sleep 600 &\necho $! > "$PID_FILE.$$"\nmv "$PID_FILE.$$" "$PID_FILE"\nwait',
    ['--timeout', '2'],
    'helm timed out after 2 s',
  ],
  ['floods its output', 'echo $$ > "$PID_FILE"\nexec yes', [], 'helm exceeded the output limit of 64 MB'],
])('a renderer that %s is stopped, with its children', async (_, helm, flags, words) => {
  const root = withNeighbour({ 'chart/Chart.yaml': 'name: chart\n' });
  const { nodeFlags } = holdTimers(2000, { releaseFile: join(root, 'pid') });
  const { diagnostics } = capped(root, flags, { ...pathWith({ helm }), PID_FILE: join(root, 'pid') }, nodeFlags);
  expect(diagnostics[0]).toMatchObject({
    rule: 'not-rendered',
    severity: 'information',
    message: expect.stringContaining(words),
  });
  await expect.poll(() => isAlive(Number(readFileSync(join(root, 'pid'), 'utf8')))).toBe(false);
});
