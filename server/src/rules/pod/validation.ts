// Rules that each report one kind of problem that the API server's validation finds in a pod or a PVC.
import type { ProblemCode } from '../../kubernetes/validation/problem';
import { checkAboveLimit } from '../../kubernetes/validation/requirements';
import { contains, getNode } from '../../syntax/tree';
import { objectWith, pod, podWith, resources, toExample } from '../examples';
import { reportValidationErrors, toFinding } from '../problems';
import { OBJECT_TRAITS, type Rule } from '../rule';

function defineRule(code: ProblemCode, rule: Omit<Rule, 'severity'>): Rule {
  return { severity: 'error', ...OBJECT_TRAITS, checkWorkload: reportValidationErrors(code), ...rule };
}

export const requestExceedsLimit = defineRule('above-limit', {
  id: 'request-exceeds-limit',
  summary: 'A request is above its limit.',
  reason:
    'The request is the amount that is reserved for a container, and the limit is the most that the container may use. Kubernetes rejects a pod that would reserve more than it may use.',
  wrongUnitEffect: 'As written, the request is above the limit, so Kubernetes rejects the pod.',
  example: toExample(podWith('requests: { cpu: 100m, memory: 1Gi }', 'limits: { memory: «512Mi→1Gi» }')),
  *checkDocument({ blocks, root, directives }) {
    for (const { requirements, certainty } of blocks) {
      if (certainty === 'whole') continue;
      const node = getNode(root, requirements.origin.path);
      // The request and the limit may be in different branches of a template.
      if (node && directives.some(({ start }) => contains(node, start))) continue;
      for (const resource of requirements.requests.keys()) {
        const problem = resource === 'storage' ? undefined : checkAboveLimit(requirements, resource);
        if (problem) yield { ...toFinding(problem), uncertain: certainty === 'loose' };
      }
    }
  },
});

export const extendedResource = defineRule('extended', {
  id: 'extended-resource',
  summary: 'A GPU or other extended resource is fractional, or its request differs from its limit.',
  reason: 'Devices cannot be split or overcommitted. Set the limit alone, or an equal request and limit.',
  example: toExample(podWith('limits: { cpu: 1, memory: 1Gi, nvidia.com/gpu: «0.5→1» }')),
});

export const hugepages = defineRule('hugepages', {
  id: 'hugepages',
  summary: 'A request or limit for huge pages is not valid.',
  reason:
    'The amount must be a whole number of pages, a request must equal its limit, and the same block must also set cpu or memory.',
  example: toExample(podWith('limits: { cpu: 1, memory: 1Gi, hugepages-2Mi: «5Mi→6Mi» }')),
});

export const podLevelResources = defineRule('pod-level', {
  id: 'pod-level-resources',
  summary: "A pod-level resources block conflicts with the containers' values, or has an unsupported field.",
  wrongUnitEffect: "As written, the pod's and the containers' values conflict, so Kubernetes rejects the pod.",
  reason:
    "A pod's request must cover the sum of its containers' requests, and its limit must cover each container's limit. The block supports only cpu, memory and hugepages. It cannot have claims, and Windows pods cannot use it.",
  example: toExample(pod(resources('requests: { cpu: 2 }'), resources('limits: { cpu: «1→2», memory: 1Gi }'))),
});

const DECLARED = ['resourceClaims:', '  - { name: gpu, resourceClaimTemplateName: one-gpu }'];

export const resourceClaim = defineRule('claim', {
  id: 'resource-claim',
  summary: "A container's claims do not match the pod's resourceClaims.",
  reason: 'Each claim that a container uses must be declared by the pod, once, with exactly one source.',
  example: toExample(pod(resources('claims: [{ name: «card→gpu» }]'), DECLARED)),
});

export const resizePolicy = defineRule('resize', {
  id: 'resize-policy',
  summary: "A container's resizePolicy is invalid.",
  reason:
    'A resizePolicy may list cpu and memory once each, with NotRequired or RestartContainer. A pod that never restarts can only use NotRequired.',
  example: toExample(pod(['resizePolicy:', '  - { resourceName: memory, restartPolicy: «Always→RestartContainer» }'])),
});

export const podOverhead = defineRule('overhead', {
  id: 'pod-overhead',
  summary: 'A pod conflicts with its RuntimeClass, or sets overhead without a RuntimeClass.',
  reason:
    "Kubernetes copies overhead and a node selector from the pod's RuntimeClass, and rejects a pod that sets different values.",
  example: toExample(pod([], ['«overhead: { cpu: 250m }→»'])),
});

const SPEC = ['spec:', '  accessModes: [ReadWriteOnce]', '  resources:', '    «limits→requests»: { storage: 1Gi }'];

export const storageRequest = defineRule('storage', {
  id: 'storage-request',
  summary: 'A PersistentVolumeClaim requests no storage.',
  reason: 'A PersistentVolumeClaim or a volume claim template needs resources.requests.storage above zero.',
  example: toExample(objectWith('v1', 'PersistentVolumeClaim', 'data', ...SPEC)),
});
