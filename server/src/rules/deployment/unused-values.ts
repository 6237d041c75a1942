import type { FieldPath, Origin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { nodeAt } from '../../syntax/tree';
import { correction, type Fix } from '../fix';
import type { Rule } from '../rule';

export const unusedValues: Rule = {
  id: 'unused-values',
  severity: 'warning',
  summary: "A resources block or a size in a chart's values reaches no object.",
  reason:
    "Helm accepts any key, and a chart reads only its own. The pods keep the chart's defaults, or have none. A block for a part that is switched off is not reported. A null that fails to remove a subchart's value is.",
  awaitsIndex: true,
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
  const holdsNothingElse = depth === written.length - 1 || (node?.kind === 'map' && node.entries.size === 1);
  if (differing.length === 1 && holdsNothingElse && isFree(meant.slice(0, depth + 1)))
    return [
      correction(`Rename ${written[depth] ?? ''} to ${to}`, false, {
        ...origin,
        path: [...base, ...written.slice(0, depth + 1)],
        kind: 'rename',
        to,
      }),
    ];
  if (written.at(-1) !== meant.at(-1) || !isFree(meant)) return [];
  return [
    correction(`Move to ${meant.join('.')}`, false, {
      ...origin,
      kind: 'move',
      into: [...base, ...meant.slice(0, -1)],
    }),
  ];
}
