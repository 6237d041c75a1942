import { startsWith } from '../../base/collections';
import { SIDES } from '../../kubernetes/objects/amount';
import { parentOf, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { nearMiss } from '../../manifest/near-miss';
import { nodeAt, type CollectionNode } from '../../syntax/tree';
import { correction, type Edit, type Fix } from '../fix';
import type { Rule } from '../rule';

export const unusedValues: Rule = {
  id: 'unused-values',
  severity: 'warning',
  summary: "A resources block or a size in a chart's values reaches no object.",
  reason:
    "Helm accepts any key, and a chart reads only its own. The pods keep the chart's defaults, or have none. A block for a part that is switched off is not reported. A null that fails to remove a subchart's value is.",
  awaitsIndex: true,
  isPerEnvironment: true,
  idle(idle, manifest) {
    if (idle.kind === 'null') {
      return {
        origin: idle.origin,
        message: `This null does not remove ${idle.text}: Helm takes it from the subchart's defaults all the same. Set the value that you want instead.`,
        related: [{ origin: idle.survivor, message: 'This value stays in force.' }],
      };
    }
    if (idle.kind !== 'unread') return undefined;
    const { origin, written, meant } = idle;
    const advice = meant ? ` Did you mean ${meant.join('.')}?` : '';
    return {
      origin,
      onKey: true,
      message: `${written.join('.')} reaches no object, because the chart does not read it.${advice}`,
      fixes: () => (meant ? moveTo(manifest, origin, written, meant) : []),
    };
  },
};

/** Renames the one key that differs, or else moves the entry. What is in the new place already is never replaced. */
export function moveTo({ root }: Manifest, origin: Origin, written: FieldPath, meant: FieldPath): Fix[] {
  const base = origin.path.slice(0, origin.path.length - written.length);
  if (written.some((key, index) => origin.path[base.length + index] !== key)) return [];
  const isFree = (path: FieldPath): boolean => !nodeAt(root, [...base, ...path]);
  const differing =
    written.length === meant.length ? [...written.keys()].filter((index) => written[index] !== meant[index]) : [];
  const [depth = 0] = differing;
  const to = String(meant[depth]);
  const node = nodeAt(root, [...base, ...written.slice(0, depth + 1)]);
  const from = String(written[depth]);
  const holdsNothingElse = depth === written.length - 1 || (node?.kind === 'map' && node.entries.size === 1);
  const isMisspeltSide = nearMiss(from, SIDES) === to;
  if (differing.length === 1 && (holdsNothingElse || isMisspeltSide) && isFree(meant.slice(0, depth + 1))) {
    const isSlip = nearMiss(from, [to]) !== undefined || [from, to].every((key) => /^replica/i.test(key));
    const edit = { ...origin, path: [...base, ...written.slice(0, depth + 1)], kind: 'rename', to } as const;
    return [{ ...correction(`Rename ${from} to ${to}`, false, edit), onRequest: !isSlip }];
  }
  if (written.at(-1) !== meant.at(-1) || !isFree(meant)) return [];
  const into = [...base, ...meant.slice(0, -1)];
  const isAlone = (path: FieldPath): boolean =>
    path.length > base.length + 1 && (nodeAt(root, path.slice(0, -1)) as Partial<CollectionNode>).entries?.size === 1;
  // A key that is left with nothing below it is null, which would remove the chart's defaults there.
  const emptiesParent = isAlone(origin.path) && !startsWith(into, origin.path.slice(0, -1));
  if (emptiesParent && isAlone(parentOf(origin).path)) return [];
  const edit: Edit = emptiesParent ? { ...parentOf(origin), kind: 'merge', into } : { ...origin, kind: 'move', into };
  // Only one step down, into the block beside it, is sure to be what was meant.
  return [
    {
      ...correction(`Move to ${meant.join('.')}`, false, edit),
      onRequest:
        !startsWith(meant.slice(0, -2), written.slice(0, -1)) || !SIDES.some((side) => side === written.at(-1)),
    },
  ];
}
