import { mended, podWith } from '../examples';
import { OBJECT_TRAITS, type Rule } from '../rule';
import { missingLimitOf } from './missing-limit';

export const missingCpuLimit: Rule = {
  id: 'missing-cpu-limit',
  severity: 'off',
  ...OBJECT_TRAITS,
  summary: 'A container has no CPU limit.',
  reason:
    'A limit makes performance predictable, but throttles the container even while the node is idle. Many teams leave it out on purpose.',
  example: mended(podWith('requests: { cpu: 100m }', 'limits: { memory: 256Mi }'), 'memory', 'cpu: 1, memory'),
  alone: missingLimitOf('cpu', 'it can use all idle CPU on the node'),
};
