import { mended, podWith } from '../examples';
import { problemsOfKind } from '../problems';
import { OBJECT_TRAITS, type Rule } from '../rule';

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
