import { mended, pod } from '../examples';
import { problemsOfKind } from '../problems';
import { OBJECT_TRAITS, type Rule } from '../rule';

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
