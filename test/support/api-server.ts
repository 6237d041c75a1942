// A real etcd and kube-apiserver on loopback. Controllers and the scheduler are optional. No kubelet runs any pod.
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { createProgramGroup } from './program-group';
import { requireProgram } from './programs.mjs';

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

const serverProgram = (name, version) =>
  requireProgram(version ? `${name}-${version}` : name, "conda-forge's kubernetes-server");

/** The path of an object's collection. */
export function collectionPath(namespace, { apiVersion, kind }) {
  const base = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  const scope = namespace ? `/namespaces/${namespace}` : '';
  return `${base}${scope}/${kind.toLowerCase().replace(/s?$/, (s) => (s ? 'ses' : 's'))}`;
}

/**
 * `controllers` are names for kube-controller-manager's --controllers. They and the scheduler may still be starting
 * when this returns, so `waitFor` what they do. `plugins` are admission plugins beyond the default ones, and `flags` are the API server's.
 * The servers of an older `version` are on PATH under names such as kube-apiserver-1.33.
 */
export async function startApiServer({
  controllers = [],
  scheduler = false,
  plugins = [],
  version = undefined,
  flags = {},
} = {}) {
  const programs = {
    etcd: requireProgram('etcd', "conda-forge's etcd"),
    api: serverProgram('kube-apiserver', version),
    controllers: controllers.length > 0 && serverProgram('kube-controller-manager', version),
    scheduler: scheduler && serverProgram('kube-scheduler', version),
  };
  const { folder, launch, waitFor, stop } = createProgramGroup();
  const [port, store, peer] = await freePorts(3);
  const [storeUrl, peerUrl] = [store, peer].map((port) => `http://127.0.0.1:${port}`);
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
    ...(plugins.length > 0 && { 'enable-admission-plugins': plugins.join() }),
    'disable-admission-plugins': 'ServiceAccount,TaintNodesByCondition',
    ...flags,
  });

  /** The body is YAML text, or an object. */
  async function send(method, path, body?) {
    const headers = { authorization: `Bearer ${tokens.admin}`, ...(body && { 'content-type': 'application/yaml' }) };
    const call = request({ host: '127.0.0.1', port, method, path, headers, ca: readFileSync(certificate) });
    call.end(typeof body === 'object' ? JSON.stringify(body) : body);
    const [response] = await once(call, 'response');
    const answer = await text(response);
    return {
      ok: response.statusCode < 300,
      body: answer.startsWith('{') ? JSON.parse(answer) : answer,
      // Each Warning header has a code, an agent and a quoted text.
      warnings: (response.headersDistinct.warning ?? []).map((line) => JSON.parse(line.slice(line.indexOf('"')))),
    };
  }

  /** Sends a request that must succeed, and returns the body of the response. */
  async function demand(method, path, body?) {
    const answer = await send(method, path, body);
    if (!answer.ok) throw new Error(`${method} ${path}: ${answer.body.message ?? answer.body}`);
    return answer.body;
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

  const asClient = { kubeconfig, 'secure-port': 0, 'leader-elect': false, 'kube-api-qps': 500, 'kube-api-burst': 1000 };
  if (programs.scheduler) launch(programs.scheduler, asClient);
  if (programs.controllers) {
    launch(programs.controllers, {
      ...asClient,
      controllers: controllers.join(),
      // A periodic recount forgets pods that are admitted but not yet stored, and so lets too many in.
      'resource-quota-sync-period': '24h',
      'horizontal-pod-autoscaler-sync-period': '1s',
    });
  }

  const create = (namespace, object, yaml?) =>
    send('POST', `${collectionPath(namespace, object)}?fieldValidation=Strict`, yaml ?? object);
  const list = async (namespace, kind, apiVersion = 'v1') =>
    (await demand('GET', collectionPath(namespace, { apiVersion, kind }))).items;

  /** Creates a LimitRange, or a quota with the status that its controller, when none runs, would give it. */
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
  // The certificate is issued for 127.0.0.1, so a test's own webhook can serve with it too.
  const tls = { cert: readFileSync(certificate), key: readFileSync(join(folder, 'apiserver.key')) };
  return { send, demand, create, list, createPolicy, createNamespace, controllers, waitFor, kubeconfig, tls, stop };
}
