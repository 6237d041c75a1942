import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { pod } from '../support/manifests';
import { cli, folderWith, pathWith, runCheck } from '../support/on-disk';

const SNAPSHOT = '.kube-headroom/staging.yaml';
const kubectl = (FAKE_KUBECTL = '') => ({
  env: { ...pathWith({ kubectl: `exec node '${resolve('test/support/fake-kubectl.cjs')}' "$@"` }), FAKE_KUBECTL },
});
const read = (root, name) => readFileSync(join(root, name), 'utf8');

test('keeps only the fields that are used, and no pod', () => {
  const root = folderWith();
  const { status, stdout } = cli(root, ['import'], kubectl());
  expect([status, stdout]).toEqual([0, expect.stringContaining('not apply to any file yet')]);
  expect(read(root, SNAPSHOT)).toMatch(/^# kube-headroom-snapshot: 1\n# context: staging\n# date: \d{4}-/);
  expect(read(root, SNAPSHOT)).toContain('kube-headroom/requested: cpu=3500m,pods=2');
  expect(read(root, SNAPSHOT)).toContain('spot: "yes"');
  expect(read(root, SNAPSHOT)).not.toMatch(/tenant-pod|do not keep|uid|images/);
  expect(existsSync(join(root, '.kube-headroom.yaml'))).toBe(false);
});

test('--write-config keeps the comments, and then other tenants count', () => {
  const root = folderWith({
    '.kube-headroom.yaml': '# ours\nignore: [old]\n',
    'web.yaml': pod('limits: { cpu: 1 }', { name: 'web@shop' }),
  });
  cli(root, ['import', '--write-config'], kubectl());
  expect(read(root, '.kube-headroom.yaml')).toMatch(/^# ours\n[^]*context: staging/);
  expect(runCheck(root).diagnostics.find(({ rule }) => rule === 'cluster-headroom').message).toMatch(
    /The nodes \(context staging.*free capacity for 0 of 1 pod.*may still fit/,
  );
});

test('a folder that is mapped after ** goes to its own context', () => {
  const root = folderWith({
    '.kube-headroom.yaml': 'paths:\n  - { match: "**", context: prod }\n  - { match: gone, context: staging }\n',
    'apps (new)/web.yaml': pod('limits: { cpu: 1 }', { name: 'web@shop' }),
  });
  const { stdout, stderr } = cli(join(root, 'apps (new)'), ['import', '--write-config'], kubectl());
  expect([stdout, stderr]).toEqual([expect.stringContaining('to context staging, replacing context prod.'), '']);
  expect(runCheck(root).findings).toContain('apps (new)/web.yaml:3 warning cluster-headroom');
});

test('a second namespace is added to the snapshot, not put in its place', () => {
  const root = folderWith();
  for (const namespace of ['a', 'b']) cli(root, ['import', '--namespace', namespace], kubectl());
  expect(read(root, SNAPSHOT)).toContain('# namespace: a, b\n');
});

test('a context may have any name', () => {
  const root = folderWith();
  cli(root, ['import', '--context', '../arn:aws:eks/prod'], kubectl());
  expect(read(root, '.kube-headroom/%2E.%2Farn%3Aaws%3Aeks%2Fprod.yaml')).toContain('# context: ../arn:aws:eks/prod\n');
});

test('a limited user gets what they may list, and is told the rest', () => {
  const root = folderWith();
  const { status, stderr } = cli(root, ['import'], kubectl('tenant'));
  expect([status, stderr]).toEqual([
    0,
    expect.stringMatching(/LimitRange objects are unknown[^]*Only namespace shop was read[^]*Node objects are unknown/),
  ]);
  expect(read(root, SNAPSHOT)).toContain(
    '# namespace: shop\n# unknown: LimitRange, Node, RuntimeClass, PriorityClass\n',
  );
});

test.each([
  ['unreachable', 'kubectl failed: Unable to connect to the server: no route to host.'],
  ['hangs', 'kubectl timed out after 3 s.'],
  ['garbled', 'kubectl get limitranges did not return a list.'],
  ['absent', 'kubectl was not found on PATH.'],
])('when kubectl is %s, the old snapshot stays whole', (mode, message) => {
  const root = folderWith({ [SNAPSHOT]: '# old\n' });
  const options = mode === 'absent' ? { env: pathWith() } : kubectl(mode);
  const timeout = mode === 'hangs' ? ['--timeout', '3'] : [];
  expect(cli(root, ['import', '--context', 'staging', ...timeout], options)).toMatchObject({
    status: 2,
    stderr: `kube-headroom: ${message}\n`,
  });
  expect(read(root, SNAPSHOT)).toBe('# old\n');
});
