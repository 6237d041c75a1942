import { numbered, requestsOf } from './manifests.mjs';

const MEGABYTE = 2 ** 20;

/** As many items as it takes to reach a size. */
function filling(megabytes, makeItem, lengthOf = (item) => item.length) {
  const items = [];
  for (let length = 0; length < megabytes * MEGABYTE; length += lengthOf(items.at(-1)))
    items.push(makeItem(items.length));
  return items;
}

/** It has the words `apiVersion` and `kind`, but not both at the top. */
export function jsonFixture(megabytes) {
  const points = filling(megabytes, (index) => `[${index % 1000},${(index * 7) % 100}],`).join('');
  return `{"apiVersion":"1.0","data":{"kind":"x","points":[${points.slice(0, -1)}]}}`;
}

export const podOfBrackets = (megabytes) =>
  `apiVersion: v1\nkind: Pod\nmetadata:\n  name: nested\nspec:\n  containers: ${'['.repeat(megabytes * MEGABYTE)}\n`;

export function yamlFixture(megabytes) {
  const order = (index) =>
    `  - id: ${index}\n    kind: order\n    customer: customer-${index % 9973}\n    items: [${index % 97}, ${index % 89}]\n`;
  return `orders:\n${filling(megabytes, order).join('')}`;
}

/** The schema of an API like that of Kubernetes, so it is full of the words that manifests have. */
export function swagger(megabytes, service) {
  const text = (description) => ({ type: 'string', description });
  const quantities = (description) => ({ type: 'object', description, additionalProperties: { type: 'string' } });
  const definition = (index) => [
    `example.${service}.v1.Part${index}`,
    {
      type: 'object',
      properties: {
        apiVersion: text('The version of the schema that this object follows.'),
        kind: text(`Always Part${index}.`),
        metadata: { $ref: '#/definitions/example.meta.v1.ObjectMeta' },
        resources: {
          type: 'object',
          properties: { requests: quantities('The least that it needs.'), limits: quantities('The most it may use.') },
        },
      },
      'x-kubernetes-group-version-kind': [{ group: `${service}.example`, version: 'v1', kind: `Part${index}` }],
    },
  ];
  const definitions = Object.fromEntries(
    filling(megabytes, definition, (one) => JSON.stringify([one], null, 2).length),
  );
  return JSON.stringify({ swagger: '2.0', info: { title: service, version: 'v1' }, paths: {}, definitions }, null, 2);
}

/** The sidecar has no memory limit, so every pod gives one finding. */
function runningPod(index) {
  const app = `service-${Math.floor(index / 3)}`;
  const started = '2026-01-15T10:00:00Z';
  const uid = (salt) => `${String(index).padStart(8, '0')}-${salt}-4000-8000-000000000000`;
  const requests = requestsOf(Math.floor(index / 3));
  const container = (name, resources) => ({
    env: [{ name: 'UPSTREAM', value: `http://${app}:8080` }],
    image: `registry.example/${name}:1.2.3`,
    imagePullPolicy: 'IfNotPresent',
    name,
    readinessProbe: { failureThreshold: 3, httpGet: { path: '/ready', port: 8080 }, periodSeconds: 10 },
    resources,
    terminationMessagePath: '/dev/termination-log',
    volumeMounts: [{ mountPath: '/etc/settings', name: 'settings', readOnly: true }],
  });
  const containers = [
    container(app, { limits: { memory: requests.memory }, requests }),
    container('proxy', { requests: { cpu: '50m', memory: '32Mi' } }),
  ];
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      creationTimestamp: started,
      generateName: `${app}-7d9f8c-`,
      labels: { 'app.kubernetes.io/name': app, 'pod-template-hash': '7d9f8c' },
      name: `${app}-7d9f8c-${index}`,
      namespace: `team-${Math.floor(index / 150)}`,
      ownerReferences: [
        { apiVersion: 'apps/v1', controller: true, kind: 'ReplicaSet', name: `${app}-7d9f8c`, uid: uid('aaaa') },
      ],
      resourceVersion: String(100_000 + index),
      uid: uid('bbbb'),
    },
    spec: {
      containers,
      dnsPolicy: 'ClusterFirst',
      nodeName: `worker-${index % 100}`,
      restartPolicy: 'Always',
      serviceAccountName: 'default',
      tolerations: [{ effect: 'NoExecute', key: 'node.kubernetes.io/not-ready', operator: 'Exists' }],
      volumes: [{ configMap: { defaultMode: 420, name: app }, name: 'settings' }],
    },
    status: {
      conditions: ['Initialized', 'Ready', 'ContainersReady', 'PodScheduled'].map((type) => ({
        lastTransitionTime: started,
        status: 'True',
        type,
      })),
      containerStatuses: containers.map(({ image, name }) => ({
        image,
        name,
        ready: true,
        restartCount: 0,
        state: { running: { startedAt: started } },
      })),
      phase: 'Running',
      qosClass: 'Burstable',
      startTime: started,
    },
  };
}

/** As kubectl prints it: the keys are sorted, so `kind` comes after all the items. */
export function podList(count) {
  const list = {
    apiVersion: 'v1',
    items: numbered(count, runningPod),
    kind: 'List',
    metadata: { resourceVersion: '' },
  };
  return JSON.stringify(list, null, 4);
}
