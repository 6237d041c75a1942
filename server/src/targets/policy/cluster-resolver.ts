// Decides which nodes, RuntimeClasses and PriorityClasses apply to an object.
import { groupBy } from '../../base/collections';
import type { Memo } from '../../base/memo';
import type { Cluster } from '../../kubernetes/admission/policy';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import { NodeSet } from '../../kubernetes/scheduling/node-set';
import { getSelectionKey, NearestIndex } from '../nearest-index';
import type { NodePool } from '../project';
import { dropEqualDefinitions, filterByContext, type TargetBinding, type TargetObject } from '../target-object';

export interface ClusterSources {
  /** The objects in the project's plain files. Only those nearest to the workload count. */
  readonly written: readonly TargetObject[];
  /** The objects that a rendered or configured target deploys itself. They replace `written`. */
  readonly inTarget: readonly TargetObject[];
  /** The objects that were imported from a cluster. The other two sources override them, name by name. */
  readonly imported: readonly TargetObject[];
}

type ObjectList = readonly TargetObject[];

const NODES = 'Node';

export function resolveCluster(
  memo: Memo,
  { target: { project }, folder, context }: TargetBinding,
  sources: ClusterSources,
): Cluster {
  const getIndexes = (objects: ObjectList): ReadonlyMap<string, NearestIndex> =>
    memo.get(memo.slot(objects, context ?? ''), indexByName, { objects, context });
  const [imported, deployed] = [getIndexes(sources.imported), getIndexes(sources.inTarget)];
  // The lists are in rising order of precedence.
  const chosen = [
    ...[...imported].map(([name, { all }]) => ({ name, objects: all })),
    ...[...getIndexes(sources.written)].map(([name, index]) => ({
      name,
      objects: deployed.get(name)?.all ?? index.nearestTo(folder),
    })),
    ...[...deployed].map(([name, { all }]) => ({ name, objects: all })),
  ];
  const nodeLists = [...new Set(chosen.filter(({ name }) => name === NODES).map(({ objects }) => objects))];
  const classLists = chosen.filter(({ name }) => name !== NODES).map(({ objects }) => objects);
  const { nodePools } = project.grouping;
  const pools = nodePools.filter((pool) => pool.context === undefined || pool.context === context);

  const getKey = (objects: ObjectList): string => getSelectionKey(memo, objects);
  const nodesKey = [...nodeLists.map(getKey), ...pools.map((pool) => nodePools.indexOf(pool))].join('\0');
  const nodes = memo.get(memo.slot(project, nodesKey), buildNodeSet, { key: nodesKey, lists: nodeLists, pools });
  const key = [nodesKey, ...classLists.map(getKey)].join('\n');
  return memo.get(memo.slot(project, key), buildCluster, { key, nodes, lists: classLists });
}

/** Builds one index for all the nodes, and one for each class name. */
function indexByName(inputs: { objects: ObjectList; context: string | undefined }): Map<string, NearestIndex> {
  const usable = filterByContext(inputs.objects, inputs.context).filter(isUsable);
  const byName = groupBy(usable, ({ object: { type, kind, name = '' } }) =>
    type === 'node' ? NODES : `${kind}\0${name}`,
  );
  return new Map([...byName].map(([name, list]) => [name, new NearestIndex(list)]));
}

/** A Node that only sets labels says nothing about capacity. */
function isUsable({ object, broken }: TargetObject): boolean {
  return !broken && (object.type !== 'node' || object.allocatable.size > 0);
}

function buildNodeSet(inputs: { key: string; lists: readonly ObjectList[]; pools: readonly NodePool[] }): NodeSet {
  // Unlike a class, a node counts even if its definitions differ. The first definition is used.
  const written = pickLastDefinitions(inputs.lists).flatMap(([{ object }]) => (object.type === 'node' ? [object] : []));
  return new NodeSet(inputs.key, [...written, ...inputs.pools.map(({ node }) => node)]);
}

function buildCluster({ key, nodes, lists }: { key: string; nodes: NodeSet; lists: readonly ObjectList[] }): Cluster {
  // A class whose definitions differ is treated as unknown.
  const classes = pickLastDefinitions(lists)
    .filter((definitions) => dropEqualDefinitions(definitions).length === 1)
    .map(([{ object }]) => object);
  const mapByName = <T extends KubernetesObject>(list: readonly T[]): Map<string, T> =>
    new Map(list.map((object) => [object.name ?? '', object]));
  return {
    key,
    nodes,
    runtimeClasses: mapByName(classes.filter((object) => object.type === 'runtime-class')),
    priorityClasses: mapByName(classes.filter((object) => object.type === 'priority-class')),
  };
}

/** Returns the definitions of each name from the last list that has any. */
function pickLastDefinitions(lists: readonly ObjectList[]): [TargetObject, ...TargetObject[]][] {
  const getName = ({ object: { kind, name }, identity }: TargetObject): string =>
    name === undefined ? identity : `${kind}\0${name}`;
  return [...new Map(lists.flatMap((list) => [...groupBy(list, getName)])).values()];
}
