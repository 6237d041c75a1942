import { SIDES } from '../kubernetes/amount';
import type { KubernetesObject } from '../kubernetes/objects';
import { childOf, isWithin, type FieldPath, type Origin } from '../kubernetes/origin';
import { COMPUTE } from '../kubernetes/resource-names';
import { entryOf, type Key, type TreeNode } from '../syntax/tree';
import type { Field } from './field';
import { readAmounts } from './read-amounts';
import type { Body } from './read-workload';

/** In a built-in kind, a `resources` block that no reader claimed is indented wrongly. */
export function noteStrayBlocks(object: Field, body: Body<KubernetesObject>): void {
  const { notes } = object;
  for (const path of unclaimedBlocks(object.node, [], notes.claimed)) {
    const stray = object.at(path);
    const { origin } = stray;
    if (stray.node) notes.claimed.add(stray.node);
    const own = SIDES.find((side) => side === stray.key);
    for (const side of own ? [own] : SIDES) readAmounts(own ? stray : stray.get(side), side);
    const belongs = own
      ? 'under resources'
      : body.type === 'claim'
        ? 'under spec'
        : "in a container, level with the container's name";
    notes.slips.push({
      kind: 'misplaced',
      origin,
      standing: notes.standing,
      belongs,
      destinations: homesOf(origin, object.origin, body).map((home) => (own ? childOf(home, 'resources') : home)),
    });
  }
}

function unclaimedBlocks(
  node: TreeNode | undefined,
  path: Key[],
  claimed: ReadonlySet<TreeNode>,
  found: FieldPath[] = [],
): FieldPath[] {
  if (!node || node.kind === 'scalar') return found;
  for (const { key, value } of node.entries.values()) {
    if (claimed.has(value) || (path.length === 0 && key === 'status')) continue;
    // Labels, annotations and driver options may have any key, but only with a string as its value.
    const isSide = SIDES.some((side) => side === key) && COMPUTE.some((name) => entryOf(value, name));
    if (isSide || (key === 'resources' && (path.length === 0 || SIDES.some((side) => entryOf(value, side)))))
      found.push([...path, key]);
    else if (value.kind !== 'scalar') {
      path.push(key);
      unclaimedBlocks(value, path, claimed, found);
      path.pop();
    }
  }
  return found;
}

function homesOf(stray: Origin, object: Origin, body: Body<KubernetesObject>): Origin[] {
  if (body.type !== 'workload') return [childOf(object, 'spec')];
  const containers = body.pod?.containers ?? [];
  const around = containers.filter(({ origin }) => isWithin(stray, origin));
  return (around.length > 0 ? around : containers.filter(({ role }) => role === 'regular')).map(({ origin }) => origin);
}
