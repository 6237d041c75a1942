// Admission and the scheduler read caches that follow the store a moment later. Each cache takes changes in order,
// so once it acts on a marker, it has everything of that kind that was written before.
import { randomUUID } from 'node:crypto';
import { collectionPath } from './api-server';

const core = (kind, name, rest) => ({ apiVersion: 'v1', kind, metadata: { name }, ...rest });
export const markerPod = (spec?) =>
  core('Pod', 'marker', { spec: { containers: [{ name: 'app', image: 'app' }], ...spec } });
export const tryPod = (api, namespace, pod) => api.send('POST', `${collectionPath(namespace, pod)}?dryRun=All`, pod);

async function markerNamespace(api) {
  const name = `marker-${randomUUID()}`;
  await api.createNamespace(name);
  return name;
}

/** Waits until admission applies every LimitRange and ResourceQuota. */
export async function waitForPolicy(api) {
  await api.waitFor('every quota to have a status', async () =>
    (await api.list(undefined, 'ResourceQuota')).every(({ spec, status }) => !spec.hard || status.hard),
  );
  const namespace = await markerNamespace(api);
  // Admission asks the store once when its cache has nothing for a namespace, so only a change proves the cache.
  for (const cpu of [1, 2]) {
    const markers = [
      core('LimitRange', 'marker', { spec: { limits: [{ type: 'Container', default: { cpu: cpu + 1 } }] } }),
      core('ResourceQuota', 'marker', { spec: { hard: { cpu } } }),
    ];
    for (const marker of markers) {
      const path = collectionPath(namespace, marker);
      await (cpu === 1 ? api.demand('POST', path, marker) : api.demand('PUT', `${path}/marker`, marker));
    }
    if (!api.controllers.some((name) => name.startsWith('resourcequota'))) {
      const status = { hard: { cpu }, used: { cpu: 0 } };
      await api.demand('PUT', `${collectionPath(namespace, markers[1])}/marker/status`, { ...markers[1], status });
    }
    await api.waitFor('admission to see the policy', async () => {
      const { body } = await tryPod(api, namespace, markerPod());
      return body.message?.endsWith(`requested: cpu=${cpu + 1}, used: cpu=0, limited: cpu=${cpu}`);
    });
  }
}

/** Waits until admission knows a PriorityClass or a RuntimeClass. */
export async function waitForClass(api, { kind, metadata: { name } }) {
  const namespace = await markerNamespace(api);
  const pod = markerPod(kind === 'PriorityClass' ? { priorityClassName: name } : { runtimeClassName: name });
  await api.waitFor(`admission to see ${kind} ${name}`, async () => (await tryPod(api, namespace, pod)).ok);
}

/** Waits until the scheduler knows every Node. */
export async function waitForNodes(api) {
  const name = await markerNamespace(api);
  const metadata = { name, labels: { marker: name } };
  await api.demand('POST', '/api/v1/nodes', core('Node', name, { metadata, status: { capacity: { pods: 1 } } }));
  const pod = markerPod({ nodeSelector: metadata.labels });
  await api.demand('POST', collectionPath(name, pod), pod);
  await api.waitFor('the scheduler to see the Nodes', async () => (await api.list(name, 'Pod'))[0].spec.nodeName);
  await api.demand('DELETE', `/api/v1/nodes/${name}`);
}

/** Waits until RBAC lets a user list a resource in a namespace. */
export async function waitForListPermission(api, user, namespace, group, resource) {
  const spec = { user, resourceAttributes: { verb: 'list', namespace, group, resource } };
  await api.waitFor(`${user} to be allowed to list ${resource}`, async () => {
    const { status } = await api.demand('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec });
    return status.allowed;
  });
}
