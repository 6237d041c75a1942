import { checkAboveLimit } from '../../kubernetes/validation/requirements';
import { contains, nodeAt } from '../../syntax/tree';
import { mended, objectWith, pod, podWith, resources } from '../examples';
import { findingOf, problemsOfKind } from '../problems';
import { OBJECT_TRAITS, type Rule } from '../rule';

export const requestExceedsLimit: Rule = {
  id: 'request-exceeds-limit',
  severity: 'error',
  ...OBJECT_TRAITS,
  summary: 'A request is above its limit.',
  reason:
    'The request is what the container is promised, and the limit is the most that it may use. Kubernetes refuses a promise above the most.',
  example: mended(podWith('requests: { cpu: 100m, memory: 1Gi }', 'limits: { memory: 512Mi }'), '512Mi', '1Gi'),
  alone: problemsOfKind('above-limit'),
  *document({ blocks, root, directives }) {
    for (const { requirements, certainty } of blocks) {
      if (certainty === 'whole') continue;
      const node = nodeAt(root, requirements.origin.path);
      // The two values may stand in different branches of a template.
      if (node && directives.some(({ start }) => contains(node, start))) continue;
      for (const resource of requirements.requests.keys()) {
        const problem = resource === 'storage' ? undefined : checkAboveLimit(requirements, resource);
        if (problem) yield { ...findingOf(problem), uncertain: certainty === 'loose' };
      }
    }
  },
};

export const extendedResource: Rule = {
  id: 'extended-resource',
  severity: 'error',
  ...OBJECT_TRAITS,
  summary: 'A GPU or other extended resource is fractional, or its request differs from its limit.',
  reason:
    'Devices are handed out whole and cannot be overcommitted. Set the limit alone, or an equal request and limit.',
  example: mended(podWith('limits: { cpu: 1, memory: 1Gi, nvidia.com/gpu: 0.5 }'), '0.5', '1'),
  alone: problemsOfKind('extended'),
};

export const hugepages: Rule = {
  id: 'hugepages',
  severity: 'error',
  ...OBJECT_TRAITS,
  summary: 'Huge pages are asked for in a way that Kubernetes refuses.',
  reason:
    'The amount must be a whole number of pages, a request must equal its limit, and the same block must name cpu or memory.',
  example: mended(podWith('limits: { cpu: 1, memory: 1Gi, hugepages-2Mi: 5Mi }'), '5Mi', '6Mi'),
  alone: problemsOfKind('hugepages'),
};

export const podLevelResources: Rule = {
  id: 'pod-level-resources',
  severity: 'error',
  ...OBJECT_TRAITS,
  summary: "A pod's own resources block contradicts its containers, or holds what it may not.",
  reason:
    "A pod's request must cover its containers' requests together, and its limit must cover each container's limit. It takes only cpu, memory and hugepages, has no claims, and is not for Windows.",
  example: mended(
    pod(resources('requests: { cpu: 2 }'), resources('limits: { cpu: 1, memory: 1Gi }')),
    'cpu: 1',
    'cpu: 2',
  ),
  alone: problemsOfKind('pod-level'),
};

const DECLARED = ['resourceClaims:', '  - { name: gpu, resourceClaimTemplateName: one-gpu }'];

export const resourceClaim: Rule = {
  id: 'resource-claim',
  severity: 'error',
  ...OBJECT_TRAITS,
  summary: "A container's claims do not match the pod's resourceClaims.",
  reason: 'Each claim that a container uses must be declared by the pod, once, with exactly one source.',
  example: mended(pod(resources('claims: [{ name: card }]'), DECLARED), 'card', 'gpu'),
  alone: problemsOfKind('claim'),
};

export const resizePolicy: Rule = {
  id: 'resize-policy',
  severity: 'error',
  ...OBJECT_TRAITS,
  summary: "A container's resizePolicy is invalid.",
  reason:
    'It takes cpu and memory, once each, with NotRequired or RestartContainer. A pod that never restarts can only use NotRequired.',
  example: mended(
    pod(['resizePolicy:', '  - { resourceName: memory, restartPolicy: Always }']),
    'Always',
    'RestartContainer',
  ),
  alone: problemsOfKind('resize'),
};

export const podOverhead: Rule = {
  id: 'pod-overhead',
  severity: 'error',
  ...OBJECT_TRAITS,
  summary: 'A pod contradicts its RuntimeClass, or sets overhead without one.',
  reason:
    "Kubernetes copies overhead and a node selector from the pod's RuntimeClass, and refuses a pod that says otherwise.",
  example: mended(pod([], ['overhead: { cpu: 250m }']), '  overhead: { cpu: 250m }\n', ''),
  alone: problemsOfKind('overhead'),
};

const SPEC = ['spec:', '  accessModes: [ReadWriteOnce]', '  resources:', '    limits: { storage: 1Gi }'];

export const storageRequest: Rule = {
  id: 'storage-request',
  severity: 'error',
  ...OBJECT_TRAITS,
  summary: 'A volume claim requests no storage.',
  reason: 'A PersistentVolumeClaim, and a template for one, needs resources.requests.storage above zero.',
  example: mended(objectWith('v1', 'PersistentVolumeClaim', 'data', ...SPEC), 'limits', 'requests'),
  alone: problemsOfKind('storage'),
};
