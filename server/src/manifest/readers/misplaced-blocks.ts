import { SIDES } from '../../kubernetes/objects/amount';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import { childOrigin, isWithin, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import type { Container } from '../../kubernetes/objects/pod';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { getEntry, type Key, type TreeNode } from '../../syntax/tree';
import type { Field } from '../field';
import { readAmounts } from './amounts';
import { markPartlyUnknown } from './requirements';
import type { ObjectBody } from './workload';

/**
 * Notes each `resources` block in a built-in kind that no reader handled, since it must be indented wrongly. Returns
 * the body with the resources of the containers that it may belong to marked as unknown.
 */
export function noteMisplacedBlocks(object: Field, body: ObjectBody<KubernetesObject>): ObjectBody<KubernetesObject> {
  const allOwners = new Set<Origin>();
  for (const path of findUnhandledBlocks(object.node, [], object.notes.handled)) {
    const stray = object.at(path);
    stray.markHandled();
    const straySide = SIDES.find((side) => side === stray.key);
    for (const side of straySide ? [straySide] : SIDES) readAmounts(straySide ? stray : stray.get(side), side);
    const belongs = straySide
      ? 'under resources'
      : body.type === 'claim'
        ? 'under spec'
        : "in a container, at the same indentation as the container's name";
    const owners = findPossibleOwners(stray.origin, object.origin, body);
    for (const owner of owners) allOwners.add(owner);
    const destinations = owners.map((owner) => (straySide ? childOrigin(owner, 'resources') : owner));
    stray.noteError({ kind: 'misplaced', belongs, destinations });
  }
  if (allOwners.size === 0 || body.type !== 'workload') return body;
  // The misplaced block may hold every value that its container seems to lack.
  const markUnknown = (container: Container): Container =>
    allOwners.has(container.origin) ? { ...container, resources: markPartlyUnknown(container.resources) } : container;
  const podSets = body.podSets.map(({ spec, ...podSet }) => ({
    ...podSet,
    spec: spec && { ...spec, containers: spec.containers.map(markUnknown) },
  }));
  return { ...body, podSets };
}

function findUnhandledBlocks(
  node: TreeNode | undefined,
  path: Key[],
  handled: ReadonlySet<TreeNode>,
  blockPaths: FieldPath[] = [],
): FieldPath[] {
  if (!node || node.kind === 'scalar') return blockPaths;
  for (const { key, value } of node.entries.values()) {
    if (handled.has(value) || (path.length === 0 && key === 'status')) continue;
    // Labels, annotations and driver options may have any key, but only with a string as its value.
    const isSide = SIDES.some((side) => side === key) && COMPUTE.some((name) => getEntry(value, name));
    const isBlock = key === 'resources' && (path.length === 0 || SIDES.some((side) => getEntry(value, side)));
    if (isSide || isBlock) blockPaths.push([...path, key]);
    else if (value.kind !== 'scalar') {
      path.push(key);
      findUnhandledBlocks(value, path, handled, blockPaths);
      path.pop();
    }
  }
  return blockPaths;
}

/** Returns the places where a misplaced block may belong: the container around it, or else any regular container. */
function findPossibleOwners(blockOrigin: Origin, object: Origin, body: ObjectBody<KubernetesObject>): Origin[] {
  if (body.type !== 'workload') return [childOrigin(object, 'spec')];
  const containers = body.podSets.flatMap(({ spec }) => spec?.containers ?? []);
  const enclosing = containers.filter(({ origin }) => isWithin(blockOrigin, origin));
  return (enclosing.length > 0 ? enclosing : containers.filter(({ role }) => role === 'regular')).map(
    ({ origin }) => origin,
  );
}
