import { startsWith } from '../../base/collections';
import { SIDES } from '../../kubernetes/objects/amount';
import { parentOrigin, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { findClosestSpelling } from '../../manifest/spelling';
import { getNode, type CollectionNode, type TreeNode } from '../../syntax/tree';
import { correctionFix, type Edit, type Fix } from '../fix';
import type { Rule } from '../rule';

export const unusedValues: Rule = {
  id: 'unused-values',
  severity: 'warning',
  summary: "A request, limit or replica count in a chart's values, or in a Template's parameters, has no effect.",
  reason:
    "Helm accepts any key in a values file, but a chart reads only the keys that its templates use. The pods then get the chart's defaults, or no value at all. The rule also reports a null that fails to remove a subchart's value. It does not report the values of a component that is disabled.",
  awaitsIndex: true,
  isPerEnvironment: true,
  checkUnused(unused, manifest) {
    if (unused.kind === 'null') {
      return {
        origin: unused.origin,
        message: `This null does not remove ${unused.text}, because Helm still takes it from the subchart's defaults. Set an explicit value instead.`,
        related: [{ origin: unused.survivor, message: 'This default still applies.' }],
      };
    }
    if (unused.kind !== 'unread') return undefined;
    const { origin, written, meant, reader = 'chart' } = unused;
    const advice = meant ? ` Did you mean ${meant.join('.')}?` : '';
    return {
      origin,
      onKey: true,
      message: `${written.join('.')} has no effect, because the ${reader} does not read it.${advice}`,
      fixes: () => (meant ? proposeRelocation(manifest, origin, written, meant) : []),
    };
  },
};

/** Returns a fix that renames the one key that differs, or else moves the entry. No existing value is replaced. */
export function proposeRelocation({ root }: Manifest, origin: Origin, written: FieldPath, meant: FieldPath): Fix[] {
  // The values may start below the document's root, as they do in a HelmRelease.
  const base = origin.path.slice(0, origin.path.length - written.length);
  if (written.some((key, index) => origin.path[base.length + index] !== key)) return [];
  const value = { origin, base, written, meant, findNode: (path: FieldPath) => getNode(root, [...base, ...path]) };
  const fix = proposeRename(value) ?? proposeMove(value);
  return fix ? [fix] : [];
}

/** A value at the path `written` that the chart reads at the path `meant`. Both paths are relative to `base`. */
interface MisplacedValue extends Readonly<Record<'base' | 'written' | 'meant', FieldPath>> {
  readonly origin: Origin;
  readonly findNode: (path: FieldPath) => TreeNode | undefined;
}

function proposeRename({ origin, base, written, meant, findNode }: MisplacedValue): Fix | undefined {
  const [depth, secondDepth] = [...written.keys()].filter((index) => written[index] !== meant[index]);
  if (written.length !== meant.length || depth === undefined || secondDepth !== undefined) return undefined;
  const [from, to, path] = [String(written[depth]), String(meant[depth]), written.slice(0, depth + 1)];
  const node = findNode(path);
  const holdsNothingElse = depth === written.length - 1 || (node?.kind === 'map' && node.entries.size === 1);
  if (!(holdsNothingElse || findClosestSpelling(from, SIDES) === to) || findNode(meant.slice(0, depth + 1)))
    return undefined;
  const isTypo = findClosestSpelling(from, [to]) !== undefined || [from, to].every((key) => /^replica/i.test(key));
  const edit: Edit = { ...origin, path: [...base, ...path], kind: 'rename', to };
  return { ...correctionFix(`Rename ${from} to ${to}`, false, edit), explicitOnly: !isTypo };
}

function proposeMove({ origin, base, written, meant, findNode }: MisplacedValue): Fix | undefined {
  if (written.at(-1) !== meant.at(-1) || findNode(meant)) return undefined;
  const [parent, into] = [written.slice(0, -1), [...base, ...meant.slice(0, -1)]];
  const isOnlyEntry = (path: FieldPath): boolean =>
    path.length > 1 && (findNode(path.slice(0, -1)) as Partial<CollectionNode>).entries?.size === 1;
  // A key that is left with nothing below it is null, which would remove the chart's defaults there.
  const emptiesParent = isOnlyEntry(written) && !startsWith(meant.slice(0, -1), parent);
  if (emptiesParent && isOnlyEntry(parent)) return undefined;
  const edit: Edit = emptiesParent
    ? { ...parentOrigin(origin), kind: 'merge', into }
    : { ...origin, kind: 'move', into };
  // Only a move of requests or limits into a block beside them is sure to be what was meant.
  const isCertain = startsWith(meant.slice(0, -2), parent) && SIDES.some((side) => side === written.at(-1));
  return { ...correctionFix(`Move to ${meant.join('.')}`, false, edit), explicitOnly: !isCertain };
}
