import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { startApiServer } from '../support/api-server';
import { tryPod, waitForListPermission } from '../support/catch-up';
import { node, object, pod, quota, range } from '../support/manifests';
import { CLI, cli, folderWith, runCheck, writeFiles } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

const RBAC = 'rbac.authorization.k8s.io/v1';
const runnable = (...args) => pod(...args).replace('name: app,', 'name: app, image: app,');
const TOO_LARGE = runnable('requests: { cpu: 2 }');
const LIST_POLICY = '{ apiGroups: [""], resources: [limitranges, resourcequotas], verbs: [list] }';

const tenantMay = (namespace, rules) => [
  [namespace, object(RBAC, 'Role', 'reader', `rules: [${rules}]`)],
  [
    namespace,
    object(
      RBAC,
      'RoleBinding',
      'reader',
      'subjects: [{ kind: User, name: tenant }]\nroleRef: { kind: Role, name: reader }',
    ),
  ],
];

let api;

beforeAll(async () => {
  requireProgram('kubectl', "conda-forge's kubernetes-client");
  api = await startApiServer();
  for (const name of ['shop', 'other']) await api.createNamespace(name);
  const metadata = { name: 'mesh', labels: { 'istio-injection': 'enabled' } };
  await api.demand('POST', '/api/v1/namespaces', { metadata });
  const setUp = [
    ['shop', range('default: { cpu: 1 }')],
    ['shop', quota('requests.cpu: 4')],
    ['other', quota('pods: 7', { name: 'private' })],
    [undefined, node('cpu: 8, memory: 16Gi, pods: 110')],
    ...tenantMay('shop', LIST_POLICY),
    ...tenantMay('mesh', `${LIST_POLICY}, { apiGroups: [""], resources: [namespaces], verbs: [get] }`),
  ];
  for (const [namespace, text] of setUp)
    expect(await api.createPolicy(namespace, parse(text))).toMatchObject({ ok: true });
  await waitForListPermission(api, 'tenant', 'mesh', '', 'limitranges');
  const tooLarge = parse(runnable('limits: { cpu: 5 }'));
  await api.waitFor('admission to see the quota', async () =>
    (await tryPod(api, 'shop', tooLarge)).body.message?.includes('exceeded quota'),
  );
  expect(
    await api.create('shop', parse(runnable('limits: { cpu: 3500m }', { name: 'running', spec: 'nodeName: worker' }))),
  ).toMatchObject({ ok: true });
});
afterAll(() => api?.stop());

function imported(...flags) {
  const root = folderWith({ 'large.yaml': TOO_LARGE, 'late.yaml': runnable('limits: { cpu: 1 }', { name: 'late' }) });
  const { status, stderr } = cli(root, ['import', '--write-config', ...flags], {
    env: { KUBECONFIG: api.kubeconfig, KUBECACHEDIR: folderWith() },
  });
  expect(status, stderr).toBe(0);
  return { root, stderr, snapshot: readFileSync(join(root, `.kube-headroom/${flags[1]}.yaml`), 'utf8') };
}

async function expectConfirmedRefusals(root) {
  expect(runCheck(root).findings).toEqual(['large.yaml:4 error limit-range', 'late.yaml:3 warning cluster-headroom']);
  expect((await api.create('shop', parse(TOO_LARGE))).body.message).toContain(
    'must be less than or equal to cpu limit of 1',
  );
  expect((await api.create('shop', parse(readFileSync(join(root, 'late.yaml'), 'utf8')))).body.message).toContain(
    'exceeded quota',
  );
}

test('an administrator imports everything', async () => {
  const everything = imported('--context', 'admin');
  expect(everything.stderr).toBe('');
  expect(everything.snapshot).toMatch(
    /name: private[^]*kube-headroom\/requested: cpu=3500m,pods=1[^]*name: system-node-critical/,
  );
  expect(everything.snapshot).not.toMatch(/running|managedFields|resourceVersion/);
  await expectConfirmedRefusals(imported('--context', 'admin', '--namespace', 'shop').root);
});

test('a user of one namespace gets that, and is told what is missing', async () => {
  const { root, stderr, snapshot } = imported('--context', 'tenant');
  expect(stderr).toMatch(
    /Only namespace shop was read[^]*Node objects are unknown: you do not have permission to list them/,
  );
  expect(stderr).toContain('The labels for sidecar injection are unknown');
  expect(snapshot).toContain('# unknown: Node, RuntimeClass, PriorityClass\n');
  expect(snapshot).not.toContain('private');
  await expectConfirmedRefusals(root);
});

test.each([
  ['an administrator', ['--context', 'admin']],
  ['a user who may get only their own Namespace', ['--context', 'tenant', '--namespace', 'mesh']],
])("%s imports the server's version, and the label that asks for a sidecar", async (_, flags) => {
  const { root, stderr, snapshot } = imported(...flags);
  expect(stderr).not.toContain('sidecars');
  expect(snapshot).toContain(`# kubernetes: ${(await api.demand('GET', '/version')).gitVersion}\n`);
  writeFiles(root, { 'meshed.yaml': pod('', { name: 'meshed@mesh' }), 'plain.yaml': pod('', { name: 'plain@shop' }) });
  const { workloads } = JSON.parse(cli(root, ['report', '--format', 'json']).stdout);
  const injectedIn = (name) =>
    workloads.find((one) => one.name === name).containers.flatMap((one) => (one.injectedBy ? one.name : []));
  expect(injectedIn('meshed')).toContain('istio-proxy');
  expect(injectedIn('plain')).toEqual([]);
});

test('a later import loses nothing, with fewer rights or a mistyped namespace', () => {
  const { root, snapshot } = imported('--context', 'admin');
  const { contexts, ...config } = JSON.parse(readFileSync(api.kubeconfig, 'utf8'));
  const demoted = { ...config, contexts: [{ ...contexts[1], name: 'admin' }] };
  writeFiles(root, { demoted: JSON.stringify(demoted) });
  const again = (KUBECONFIG, ...flags) => ({
    ...cli(root, ['import', ...flags], { env: { KUBECONFIG, KUBECACHEDIR: folderWith() } }),
    text: readFileSync(join(root, '.kube-headroom/admin.yaml'), 'utf8'),
  });
  for (const [kubeconfig, words] of [
    [api.kubeconfig, 'Namespace shpo in context admin does not exist'],
    ['demoted', 'No resources could be listed in namespace shpo'],
  ]) {
    const stderr = expect.stringContaining(words);
    expect(again(kubeconfig, '--namespace', 'shpo')).toMatchObject({ status: 2, stderr, text: snapshot });
  }
  const { status, stdout, text } = again('demoted');
  expect([status, stdout]).toEqual([0, expect.stringMatching(/Kept from .* in namespace other, 1 Node/)]);
  expect(text.split('---').slice(1)).toEqual(snapshot.split('---').slice(1));
});

const CREDENTIAL = 'client.authentication.k8s.io/v1beta1';

/** A project with a kubeconfig of its own, whose one context logs in through a plugin. */
function withPlugin(script) {
  const { users, ...config } = JSON.parse(readFileSync(api.kubeconfig, 'utf8'));
  const exec = { apiVersion: CREDENTIAL, command: script ? './login' : 'no-such-login' };
  const root = folderWith({
    kubeconfig: JSON.stringify({ ...config, users: [{ name: 'admin', user: { exec } }] }),
    credential: JSON.stringify({ apiVersion: CREDENTIAL, kind: 'ExecCredential', status: users[0].user }),
  });
  writeFiles(root, { login: `#!/bin/sh\n${script}\n` }, 0o755);
  return { root, env: { KUBECONFIG: './kubeconfig', KUBECACHEDIR: folderWith() } };
}

test.each([
  ['is missing', '', /kubectl failed: Unable to connect[^|]*executable no-such-login not found.*not installed\.\n$/],
  ['fails', 'echo Token has expired >&2; exit 255', /kubectl failed: Token has expired \| Unable to .*code 255\.\n$/],
])('the cause is named when a credential plugin %s', (_, script, message) => {
  const { root, env } = withPlugin(script);
  expect(cli(root, ['import'], { env })).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});

test('a device code is shown while kubectl waits, and once', async () => {
  const { root, env } = withPlugin(`[ -f logged-in ] || echo "Open https://example.com/device and enter $$" >&2
until [ -f logged-in ]; do sleep 0.1; done
cat credential`);
  const child = spawn(process.execPath, [CLI, 'import'], { cwd: root, env: { ...process.env, ...env } });
  let stderr = '';
  child.stderr.on('data', (text) => {
    stderr += text;
    writeFiles(root, { 'logged-in': '' });
  });
  expect(await once(child, 'close')).toEqual([0, null]);
  expect(stderr).toMatch(/^kube-headroom: kubectl says: Open https:\/\/example.com\/device and enter \d+\n$/);
});
