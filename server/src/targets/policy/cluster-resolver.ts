// Which nodes and classes an object sees.
import { groupBy } from '../../base/collections';
import type { Memo } from '../../base/memo';
import type { Cluster } from '../../kubernetes/admission/policy';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import { NodeSet } from '../../kubernetes/scheduling/node-set';
import { distinct, inContext } from '../definitions';
import { keyOfSelection, NearestIndex } from '../nearest-index';
import type { NodePool } from '../project';
import type { TargetBinding, TargetObject } from '../target-object';

export interface ClusterSources {
  /** Written in the project's files. The nearest count. */
  readonly written: readonly TargetObject[];
  /** What a rendered or configured target brings itself. It replaces what is written. */
  readonly own: readonly TargetObject[];
  /** From a snapshot. What is written overrides it, name by name. */
  readonly imported: readonly TargetObject[];
}

type Selection = readonly TargetObject[];

const NODES = 'Node';

export function clusterOf(
  memo: Memo,
  { target: { project }, folder, context }: TargetBinding,
  sources: ClusterSources,
): Cluster {
  const indexed = (objects: Selection): ReadonlyMap<string, NearestIndex> =>
    memo.get(memo.slot(objects, context ?? ''), indexByName, { objects, context });
  const [imported, own] = [indexed(sources.imported), indexed(sources.own)];
  const chosen = [
    ...[...imported].map(([name, { all }]) => ({ name, objects: all })),
    ...[...indexed(sources.written)].map(([name, index]) => ({
      name,
      objects: own.get(name)?.all ?? index.nearestTo(folder),
    })),
    ...[...own].map(([name, { all }]) => ({ name, objects: all })),
  ];
  const nodeLists = [...new Set(chosen.filter(({ name }) => name === NODES).map(({ objects }) => objects))];
  const classLists = chosen.filter(({ name }) => name !== NODES).map(({ objects }) => objects);
  const { nodePools } = project.grouping;
  const pools = nodePools.filter((pool) => pool.context === undefined || pool.context === context);

  const keyOf = (objects: Selection): string => keyOfSelection(memo, objects);
  const nodesKey = [...nodeLists.map(keyOf), ...pools.map((pool) => nodePools.indexOf(pool))].join('\0');
  const nodes = memo.get(memo.slot(project, nodesKey), nodeSetOf, { key: nodesKey, lists: nodeLists, pools });
  const key = [nodesKey, ...classLists.map(keyOf)].join('\n');
  return memo.get(memo.slot(project, key), assemble, { key, nodes, lists: classLists });
}

/** One index for the nodes, and one for each name of a class. */
function indexByName({
  objects,
  context,
}: {
  objects: Selection;
  context: string | undefined;
}): Map<string, NearestIndex> {
  const byName = groupBy(inContext(objects, context).filter(isUsable), ({ object: { type, kind, name = '' } }) =>
    type === 'node' ? NODES : `${kind}\0${name}`,
  );
  return new Map([...byName].map(([name, list]) => [name, new NearestIndex(list)]));
}

/** A Node that only sets labels says nothing about capacity. */
function isUsable({ object, broken }: TargetObject): boolean {
  return !broken && (object.type !== 'node' || object.allocatable.size > 0);
}

function nodeSetOf({
  key,
  lists,
  pools,
}: {
  key: string;
  lists: readonly Selection[];
  pools: readonly NodePool[];
}): NodeSet {
  // A node with differing definitions is still a node.
  const written = winnersOf(lists).flatMap(([{ object }]) => (object.type === 'node' ? [object] : []));
  return new NodeSet(key, [...written, ...pools.map(({ node }) => node)]);
}

function assemble({ key, nodes, lists }: { key: string; nodes: NodeSet; lists: readonly Selection[] }): Cluster {
  // A class with differing definitions is unknown.
  const classes = winnersOf(lists)
    .filter((definitions) => distinct(definitions).length === 1)
    .map(([{ object }]) => object);
  const named = <T extends KubernetesObject>(list: readonly T[]): Map<string, T> =>
    new Map(list.map((object) => [object.name ?? '', object]));
  return {
    key,
    nodes,
    runtimeClasses: named(classes.filter((object) => object.type === 'runtime-class')),
    priorityClasses: named(classes.filter((object) => object.type === 'priority-class')),
  };
}

/** The definitions of each name, from the last list that has any. */
function winnersOf(lists: readonly Selection[]): [TargetObject, ...TargetObject[]][] {
  const nameOf = ({ object: { kind, name }, identity }: TargetObject): string =>
    name === undefined ? identity : `${kind}\0${name}`;
  return [...new Map(lists.flatMap((list) => [...groupBy(list, nameOf)])).values()];
}
