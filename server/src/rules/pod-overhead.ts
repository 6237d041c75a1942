import { mended, pod } from './support/examples';
import { problemsOfKind } from './support/problems';
import type { Rule } from './support/rule';

export const podOverhead: Rule = {
  id: 'pod-overhead',
  severity: 'error',
  summary: 'A pod contradicts its RuntimeClass, or sets overhead without one.',
  reason:
    "Kubernetes copies overhead and a node selector from the pod's RuntimeClass, and refuses a pod that says otherwise.",
  example: mended(pod([], ['overhead: { cpu: 250m }']), '  overhead: { cpu: 250m }\n', ''),
  alone: problemsOfKind('overhead'),
};
