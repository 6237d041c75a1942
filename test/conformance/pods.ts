import { parse } from 'yaml';
import { toComparableQuantities } from '../support/by-value';

/** Creates a workload's pods as its controller would, until one is refused. */
export async function createPods(api, namespace, text) {
  const object = parse(text);
  const created = await api.create(namespace, object, text);
  if (object.kind === 'Pod' || !created.ok)
    return { pods: created.ok ? [created.body] : [], refusal: created.ok ? undefined : created.body.message };
  const pods = [];
  while (pods.length < object.spec.replicas) {
    const { ok, body } = await api.create(namespace, {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { ...created.body.spec.template.metadata, name: `web-${pods.length}` },
      spec: created.body.spec.template.spec,
    });
    if (!ok) return { pods, refusal: body.message };
    pods.push(body);
  }
  return { pods, refusal: undefined };
}

/** The class and the values of a workload in our report. */
export const predictedValues = ({ qosClass, containers }) => [
  qosClass,
  containers.map(({ name, requests, limits }) => [
    name,
    toComparableQuantities(requests),
    toComparableQuantities(limits),
  ]),
];

/** The same of a pod that the API server has stored. */
export function storedValues({ spec: { initContainers = [], containers }, status: { qosClass } }) {
  const all = [...initContainers, ...containers].map(({ name, resources }) => ({ name, ...resources }));
  return predictedValues({ qosClass, containers: all });
}
