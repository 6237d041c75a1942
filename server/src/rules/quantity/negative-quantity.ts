import type { ValueRole } from '../../manifest/manifest';
import { mended, podWith } from '../examples';
import { set, unsafe } from '../fix';
import type { Rule } from '../rule';

// The API server checks no sign in a LimitRange, and a claim has a rule of its own.
const SIGN_CHECKED: readonly ValueRole[] = ['requests', 'limits', 'overhead', 'size-limit', 'hard', 'node'];

export const negativeQuantity: Rule = {
  id: 'negative-quantity',
  severity: 'error',
  summary: 'A quantity is below zero.',
  reason: 'Kubernetes refuses it. -1 does not mean unlimited: for no limit, leave the key out.',
  example: mended(podWith('limits: { cpu: -1, memory: 1Gi }'), '-1', '1'),
  value({ amount: { origin, quantity, text }, key, role, certainty }) {
    if (!quantity || quantity.nanos >= 0n || !SIGN_CHECKED.includes(role)) return undefined;
    return {
      origin,
      message: `${key}: ${text} is negative, which Kubernetes refuses. For no bound, leave the key out.`,
      uncertain: certainty === 'loose',
      fixes: () => {
        const size = text.trim().slice(1);
        // Elsewhere, -1 often stands for "no bound".
        const unsigned = size === '1' ? [] : [unsafe(`Change to ${size}`, set(origin, size))];
        return [...unsigned, unsafe(`Remove ${key}`, { ...origin, kind: 'remove' })];
      },
    };
  },
};
