import { mended, pod, resources } from '../examples';
import { problemsOfKind } from '../problems';
import { OBJECT_TRAITS, type Rule } from '../rule';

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
