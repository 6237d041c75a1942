import { SIDES } from '../../kubernetes/objects/amount';
import { isWithin, parentOrigin } from '../../kubernetes/objects/origin';
import type { Overridden } from '../../manifest/manifest';
import { getNode } from '../../syntax/tree';
import { podWith, toExample } from '../examples';
import { correctionFix, unsafeFix, type Fix } from '../fix';
import type { Rule } from '../rule';

const HOLDS_RESOURCES: readonly unknown[] = ['resources', ...SIDES, 'hard', 'replicas'];

export const overriddenKey: Rule = {
  id: 'overridden-key',
  severity: 'warning',
  summary: 'A value is silently replaced by a duplicate key or a later <<.',
  reason:
    'If a key appears twice, kubectl keeps the last one. A merge key (<<) also overrides the keys that are written above it.',
  example: toExample(podWith('limits:', '  «memory: 1Gi→cpu: 1»', '  memory: 2Gi')),
  *checkDocument({ overridden, values, root }) {
    for (const overriddenEntry of overridden) {
      const { origin, key, byMerge } = overriddenEntry;
      const name = String(origin.path.at(-1));
      if (!HOLDS_RESOURCES.includes(name) && !values.some(({ amount }) => isWithin(amount.origin, origin))) continue;
      const cause = byMerge
        ? 'the << below it overrides the key. Move the key below the <<'
        : 'the key is written again below';
      yield {
        origin,
        span: key,
        message: `This ${name} is ignored, because ${cause}.`,
        related: [{ origin, onKey: true, message: `This ${name} takes effect.` }],
        fixes: () => listFixes(overriddenEntry, name, getNode(root, origin.path)?.kind === 'map'),
      };
    }
  },
};

/** Returns a fix that keeps the ignored values where it can. Only a repeated scalar or list is removed. */
function listFixes({ origin, key, byMerge }: Overridden, name: string, isMap: boolean): Fix[] {
  const ignored = { ...origin, overriddenAt: key.start };
  if (byMerge)
    return [
      correctionFix(`Move ${name} below the <<`, false, { ...ignored, kind: 'move', into: parentOrigin(origin).path }),
    ];
  return isMap
    ? [correctionFix(`Merge into the ${name} below`, false, { ...ignored, kind: 'merge', into: origin.path })]
    : [unsafeFix(`Remove the ignored ${name}`, { ...ignored, kind: 'remove' })];
}
