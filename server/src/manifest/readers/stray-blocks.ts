import { SIDES } from '../../kubernetes/objects/amount';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import { childOf, isWithin, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import type { Container } from '../../kubernetes/objects/pod';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { entryOf, type Key, type TreeNode } from '../../syntax/tree';
import type { Field } from '../field';
import { readAmounts } from './amounts';
import { opened } from './requirements';
import type { Body } from './workload';

/** In a built-in kind, a `resources` block that no reader claimed is indented wrongly. */
export function withStrayBlocks(object: Field, body: Body<KubernetesObject>): Body<KubernetesObject> {
  const { notes } = object;
  const allHomes = new Set<Origin>();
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
    const homes = homesOf(origin, object.origin, body);
    for (const home of homes) allHomes.add(home);
    notes.fieldErrors.push({
      kind: 'misplaced',
      origin,
      certainty: notes.certainty,
      belongs,
      destinations: homes.map((home) => (own ? childOf(home, 'resources') : home)),
    });
  }
  if (allHomes.size === 0 || body.type !== 'workload') return body;
  // The block may hold all that its container seems to lack.
  const inDoubt = (one: Container): Container =>
    allHomes.has(one.origin) ? { ...one, resources: opened(one.resources) } : one;
  const podSets = body.podSets.map(({ spec, ...podSet }) => ({
    ...podSet,
    spec: spec && { ...spec, containers: spec.containers.map(inDoubt) },
  }));
  return { ...body, podSets };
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
  const containers = body.podSets.flatMap(({ spec }) => spec?.containers ?? []);
  const around = containers.filter(({ origin }) => isWithin(stray, origin));
  return (around.length > 0 ? around : containers.filter(({ role }) => role === 'regular')).map(({ origin }) => origin);
}
