// A mutating webhook on loopback adds a sidecar, and the product is told of it under `injectors`.
import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { startApiServer } from '../support/api-server';
import { markerPod, tryPod, waitForPolicy } from '../support/catch-up';
import { Fixture, MAIN } from '../support/fixture';
import { documents, object, quota, range } from '../support/manifests';
import { createPods, predictedValues, storedValues } from './pods';

const SIDECARS = [
  '{}',
  '{ limits: { cpu: 500m, memory: 128Mi } }',
  '{ requests: { cpu: 100m } }',
  '{ requests: { cpu: 100m, memory: 64Mi }, limits: { cpu: 2 } }',
];
const POLICIES = [
  [quota('requests.cpu: 4')],
  [quota('requests.cpu: 4, limits.memory: 3Gi'), range('default: { cpu: 250m, memory: 256Mi }')],
  [quota('limits.cpu: 6'), range('defaultRequest: { cpu: 50m }, max: { cpu: 1 }')],
  [range('default: { cpu: 50m }')],
];
const CASES = ['regular', 'sidecar', 'init']
  .flatMap((role) => SIDECARS.flatMap((resources) => POLICIES.map((policy) => ({ role, resources, policy }))))
  .map((one, index) => ({ ...one, namespace: `case-${index}` }));

const LABELS = { mesh: 'yes' };
const DEPLOYMENT = object(
  'apps/v1',
  'Deployment',
  'web',
  `spec:
  replicas: 5
  selector: { matchLabels: { mesh: "yes" } }
  template:
    metadata: { labels: { mesh: "yes" } }
    spec: { containers: [{ name: app, image: app, resources: { limits: { cpu: 1, memory: 512Mi } } }] }`,
);

function patchFor(namespace) {
  const { role, resources } = CASES.find((one) => one.namespace === namespace);
  const proxy = { name: 'proxy', image: 'proxy', resources: parse(resources) };
  if (role === 'regular') return { op: 'add', path: '/spec/containers/-', value: proxy };
  const restartPolicy = role === 'sidecar' ? 'Always' : undefined;
  return { op: 'add', path: '/spec/initContainers', value: [{ ...proxy, restartPolicy }] };
}

let isCalled = false;
async function review(incoming, outgoing) {
  isCalled = true;
  const { apiVersion, kind, request } = await json(incoming);
  const patch = btoa(JSON.stringify([patchFor(request.namespace)]));
  const response = { uid: request.uid, allowed: true, patchType: 'JSONPatch', patch };
  outgoing.setHeader('content-type', 'application/json').end(JSON.stringify({ apiVersion, kind, response }));
}

let api;
let webhook;
beforeAll(async () => {
  api = await startApiServer();
  webhook = createServer(api.tls, review).listen(0, '127.0.0.1');
  await once(webhook, 'listening');
  await api.demand('POST', '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations', {
    metadata: { name: 'mesh' },
    webhooks: [
      {
        name: 'mesh.example.test',
        clientConfig: { url: `https://127.0.0.1:${webhook.address().port}`, caBundle: api.tls.cert.toString('base64') },
        rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['pods'], operations: ['CREATE'] }],
        objectSelector: { matchLabels: LABELS },
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
      },
    ],
  });
  for (const { namespace, policy } of CASES) {
    await api.createNamespace(namespace);
    for (const text of policy) expect(await api.createPolicy(namespace, parse(text))).toMatchObject({ ok: true });
  }
  await waitForPolicy(api);
  const probe = { ...markerPod(), metadata: { name: 'probe', labels: LABELS } };
  await api.waitFor('the webhook to be called', async () => (await tryPod(api, CASES[0].namespace, probe), isCalled));
});
afterAll(async () => {
  await api?.stop();
  webhook?.close();
});

test.each(CASES)('$namespace: an injected $role container with $resources', async (one) => {
  const { namespace, role, resources, policy } = one;
  const injector = {
    name: 'mesh',
    when: [{ podLabels: LABELS }],
    containers: [{ name: 'proxy', role }],
    resources: parse(resources),
  };
  const text = documents(...policy, DEPLOYMENT);
  const fixture = new Fixture({ [MAIN]: text, '.kube-headroom.yaml': stringify({ injectors: [injector] }) });
  const [ours] = fixture.report().workloads;
  const { pods, refusal } = await createPods(api, namespace, DEPLOYMENT);
  const context = `${text}Kubernetes: ${refusal ?? 'accepted'}\n${fixture.findings().join('\n')}`;
  expect(ours.admitted, context).toBe(pods.length);
  for (const pod of pods.slice(0, 1)) expect(predictedValues(ours), context).toEqual(storedValues(pod));
});
