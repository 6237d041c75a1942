import { SIDES } from '../../kubernetes/objects/amount';
import { isWithin, parentOf } from '../../kubernetes/objects/origin';
import type { Overridden } from '../../manifest/manifest';
import { nodeAt } from '../../syntax/tree';
import { mended, podWith } from '../examples';
import { correction, unsafe, type Fix } from '../fix';
import type { Rule } from '../rule';

const HOLDS_RESOURCES: readonly unknown[] = ['resources', ...SIDES, 'hard', 'replicas'];

export const overriddenKey: Rule = {
  id: 'overridden-key',
  severity: 'warning',
  summary: 'A value is silently replaced by a duplicate key or a later <<.',
  reason: 'kubectl keeps the last of two equal keys, and applies << where it stands, over the keys above it.',
  example: mended(podWith('limits:', '  memory: 1Gi', '  memory: 2Gi'), 'memory: 1Gi', 'cpu: 1'),
  *document({ overridden, values, root }) {
    for (const lost of overridden) {
      const { origin, key, byMerge } = lost;
      const name = String(origin.path.at(-1));
      if (!HOLDS_RESOURCES.includes(name) && !values.some(({ amount }) => isWithin(amount.origin, origin))) continue;
      const cause = byMerge ? 'the << below it brings another. Move it below the <<' : 'the key is written again below';
      yield {
        origin,
        span: key,
        message: `This ${name} is ignored, because ${cause}.`,
        related: [{ origin, onKey: true, message: `The ${name} that counts.` }],
        fixes: () => fixesOf(lost, name, nodeAt(root, origin.path)?.kind === 'map'),
      };
    }
  },
};

/** Of what the user wrote, only a value that is written again is dropped. */
function fixesOf({ origin, key, byMerge }: Overridden, name: string, isMap: boolean): Fix[] {
  const ignored = { ...origin, overriddenAt: key.start };
  if (byMerge)
    return [correction(`Move ${name} below the <<`, false, { ...ignored, kind: 'move', into: parentOf(origin).path })];
  return isMap
    ? [correction(`Merge it into the ${name} below`, false, { ...ignored, kind: 'merge', into: origin.path })]
    : [unsafe(`Remove the ignored ${name}`, { ...ignored, kind: 'remove' })];
}
