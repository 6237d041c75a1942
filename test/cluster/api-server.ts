// A real etcd and kube-apiserver on loopback. There are no controllers, so the suite plays their part.
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { requireProgram } from '../support/programs.mjs';
import { programGroup } from './program-group';

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

export async function startApiServer() {
  const programs = {
    etcd: requireProgram('etcd', "conda-forge's etcd"),
    api: requireProgram('kube-apiserver', "conda-forge's kubernetes-server"),
  };
  const { folder, launch, waitFor, stop } = programGroup();
  const [port, store, peer] = await freePorts(3);
  const [storeUrl, peerUrl] = [store, peer].map((one) => `http://127.0.0.1:${one}`);
  const tokens = { admin: randomUUID(), tenant: randomUUID() };
  const certificate = join(folder, 'apiserver.crt');
  writeFileSync(join(folder, 'tokens.csv'), `${tokens.admin},admin,1,system:masters\n${tokens.tenant},tenant,2\n`);
  writeFileSync(
    join(folder, 'accounts.key'),
    generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs1', format: 'pem' }),
  );

  launch(programs.etcd, {
    'data-dir': 'etcd',
    'unsafe-no-fsync': true,
    'listen-client-urls': storeUrl,
    'advertise-client-urls': storeUrl,
    'listen-peer-urls': peerUrl,
  });
  launch(programs.api, {
    'etcd-servers': storeUrl,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'secure-port': port,
    'cert-dir': folder,
    'endpoint-reconciler-type': 'none',
    'token-auth-file': 'tokens.csv',
    'authorization-mode': 'RBAC',
    'service-account-key-file': 'accounts.key',
    'service-account-signing-key-file': 'accounts.key',
    'service-account-issuer': 'test',
    'service-cluster-ip-range': '10.0.0.0/24',
    'disable-admission-plugins': 'ServiceAccount,TaintNodesByCondition',
  });

  /** The body is YAML text, or an object. */
  async function send(method, path, body?) {
    const headers = { authorization: `Bearer ${tokens.admin}`, ...(body && { 'content-type': 'application/yaml' }) };
    const call = request({ host: '127.0.0.1', port, method, path, headers, ca: readFileSync(certificate) });
    call.end(typeof body === 'object' ? JSON.stringify(body) : body);
    const [response] = await once(call, 'response');
    const answer = await text(response);
    return { ok: response.statusCode < 300, body: answer.startsWith('{') ? JSON.parse(answer) : answer };
  }

  const isReady = async () => existsSync(certificate) && (await send('GET', '/readyz').catch(() => ({}))).ok;
  await waitFor('the API server to start', isReady).catch(async (error) => {
    await stop();
    throw error;
  });

  const kubeconfig = join(folder, 'kubeconfig');
  const users = Object.entries(tokens).map(([name, token]) => ({ name, user: { token } }));
  const contexts = users.map(({ name }) => ({ name, context: { cluster: 'local', user: name, namespace: 'shop' } }));
  const clusters = [
    { name: 'local', cluster: { server: `https://127.0.0.1:${port}`, 'certificate-authority': certificate } },
  ];
  writeFileSync(
    kubeconfig,
    JSON.stringify({ apiVersion: 'v1', kind: 'Config', clusters, users, contexts, 'current-context': 'admin' }),
  );

  function create(namespace, object, yaml?) {
    const base = object.apiVersion === 'v1' ? '/api/v1' : `/apis/${object.apiVersion}`;
    const scope = namespace ? `/namespaces/${namespace}` : '';
    const plural = object.kind.toLowerCase().replace(/s?$/, (s) => (s ? 'ses' : 's'));
    return send('POST', `${base}${scope}/${plural}?fieldValidation=Strict`, yaml ?? object);
  }

  /** Creates a LimitRange, or a quota with the status that its controller would give it. */
  async function createPolicy(namespace, object, yaml?) {
    const created = await create(namespace, object, yaml);
    if (!created.ok || object.kind !== 'ResourceQuota') return created;
    const { hard } = created.body.spec;
    const status = { hard, used: Object.fromEntries(Object.keys(hard).map((key) => [key, '0'])) };
    return send('PUT', `/api/v1/namespaces/${namespace}/resourcequotas/${object.metadata.name}/status`, {
      ...created.body,
      status,
    });
  }

  const createNamespace = (name) => create(undefined, { apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
  // Admission reads policy from a cache that follows the store a moment later.
  const letCachesSettle = () => setTimeout(3000);
  return { send, create, createPolicy, createNamespace, letCachesSettle, kubeconfig, stop };
}
