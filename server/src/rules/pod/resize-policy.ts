import { mended, pod } from '../examples';
import { problemsOfKind } from '../problems';
import { OBJECT_TRAITS, type Rule } from '../rule';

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
