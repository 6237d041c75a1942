import { mended, podWith } from '../examples';
import { OBJECT_TRAITS, type Rule } from '../rule';
import { missingLimitOf } from './missing-limit';

export const missingMemoryLimit: Rule = {
  id: 'missing-memory-limit',
  severity: 'information',
  ...OBJECT_TRAITS,
  summary: 'A container has no memory limit.',
  reason: 'A leak then grows until the node runs short and pods are evicted or killed, not always the one that leaks.',
  example: mended(podWith('requests: { cpu: 100m, memory: 128Mi }', 'limits: {}'), '{}', '{ memory: 256Mi }'),
  alone: missingLimitOf('memory', "it can use all of the node's memory"),
};
