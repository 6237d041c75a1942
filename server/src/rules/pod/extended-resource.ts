import { mended, podWith } from '../examples';
import { problemsOfKind } from '../problems';
import { OBJECT_TRAITS, type Rule } from '../rule';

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
