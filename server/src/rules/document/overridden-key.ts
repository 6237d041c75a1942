import { SIDES } from '../../kubernetes/objects/amount';
import { isWithin } from '../../kubernetes/objects/origin';
import { mended, podWith } from '../examples';
import { unsafe } from '../fix';
import type { Rule } from '../rule';

const HOLDS_RESOURCES: readonly unknown[] = ['resources', ...SIDES, 'hard', 'replicas'];

export const overriddenKey: Rule = {
  id: 'overridden-key',
  severity: 'warning',
  summary: 'A value is silently replaced by a duplicate key or a later <<.',
  reason: 'kubectl keeps the last of two equal keys, and applies << where it stands, over the keys above it.',
  example: mended(podWith('limits:', '  memory: 1Gi', '  memory: 2Gi'), 'memory: 1Gi', 'cpu: 1'),
  *document({ overridden, values }) {
    for (const { origin, key, byMerge } of overridden) {
      const name = String(origin.path.at(-1));
      if (!HOLDS_RESOURCES.includes(name) && !values.some(({ amount }) => isWithin(amount.origin, origin))) continue;
      const cause = byMerge ? 'the << below it brings another. Move the << above it' : 'the key is written again below';
      yield {
        origin,
        span: key,
        message: `This ${name} is ignored, because ${cause}.`,
        related: [{ origin, onKey: true, message: `The ${name} that counts.` }],
        fixes: () => [unsafe(`Remove the ignored ${name}`, { ...origin, kind: 'remove', overriddenAt: key.start })],
      };
    }
  },
};
