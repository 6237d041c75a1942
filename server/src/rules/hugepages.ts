import { mended, podWith } from './support/examples';
import { problemsOfKind } from './support/problems';
import type { Rule } from './support/rule';

export const hugepages: Rule = {
  id: 'hugepages',
  severity: 'error',
  summary: 'Huge pages are asked for in a way that Kubernetes refuses.',
  reason:
    'The amount must be a whole number of pages, a request must equal its limit, and the same block must name cpu or memory.',
  example: mended(podWith('limits: { cpu: 1, memory: 1Gi, hugepages-2Mi: 5Mi }'), '5Mi', '6Mi'),
  alone: problemsOfKind('hugepages'),
};
