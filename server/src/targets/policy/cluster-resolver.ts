import { getOrCreate, groupBy } from '../../base/collections';
import type { Cluster } from '../../kubernetes/admission/policy';
import type { ClusterNode, KubernetesObject } from '../../kubernetes/objects/objects';
import { distinct, inStableOrder, sharesContext } from '../definitions';
import { Interner } from '../interner';
import { NearestIndex } from '../nearest-index';
import type { Catalog } from '../object-index';
import { idOf, isOfType, type Member, type Target } from '../target-object';

/** The cluster-wide objects of one project and context, one index for the nodes and one for each class name. */
interface Sources {
  readonly workspace: ReadonlyMap<string, NearestIndex>;
  /** What a rendered or configured target, or a snapshot, brings itself. */
  readonly byTarget: ReadonlyMap<string, ReadonlyMap<string, readonly Member[]>>;
}

const NODES = 'Node';

/** Works out the nodes and classes that each member sees. */
export class Clusters {
  private readonly sources = new Map<string, Sources>();
  private readonly byChoice = new Map<string, Cluster>();
  private readonly clusters = new Interner<Cluster>();
  private readonly nodeLists = new Interner<ClusterNode[]>();

  constructor(private readonly catalog: Catalog) {}

  reset(): void {
    this.sources.clear();
    this.byChoice.clear();
    this.clusters.rotate();
    this.nodeLists.rotate();
  }

  of(member: Member, snapshot: Target | undefined): Cluster {
    const { target, context, folder } = member;
    const sourcesKey = `${idOf(target.project)}\0${context ?? ''}`;
    const { workspace, byTarget } = getOrCreate(this.sources, sourcesKey, () => this.index(member));
    const own = byTarget.get(target.id);
    const imported = snapshot && byTarget.get(snapshot.id);
    const nearest = [...workspace].map(([key, index]) => own?.get(key) ?? index.at(folder));
    const chosen = [...(imported?.values() ?? []), ...nearest, ...(own?.values() ?? [])];
    return getOrCreate(this.byChoice, `${sourcesKey}\0${chosen.map(idOf).join()}`, () => this.assemble(member, chosen));
  }

  private index({ target, context }: Member): Sources {
    const members = inStableOrder(this.catalog.clusterObjects.get(target.project)).filter(
      (member) => sharesContext(member.context, context) && isUsable(member),
    );
    const byKey = (list: readonly Member[]): Map<string, Member[]> => groupBy(list, ({ object }) => keyOf(object));
    const written = members.filter((member) => member.target.kind === 'plain' || member.target.kind === 'listed');
    const brought = members.filter((member) => member.target.kind !== 'plain' && member.target.kind !== 'listed');
    return {
      workspace: new Map([...byKey(written)].map(([key, list]) => [key, new NearestIndex(list)])),
      byTarget: new Map([...groupBy(brought, (member) => member.target.id)].map(([id, list]) => [id, byKey(list)])),
    };
  }

  /** Of two lists that define one name, the later wins. */
  private assemble({ target, context }: Member, lists: readonly (readonly Member[])[]): Cluster {
    const winners = new Map<string, Member | undefined>();
    for (const list of lists) {
      for (const [name, definitions] of groupBy(
        list,
        ({ object }) => `${object.kind}\0${object.name ?? idOf(object)}`,
      )) {
        const [first, ...rivals] = distinct(definitions);
        // A class with differing definitions is unknown; a node is still a node.
        winners.set(name, rivals.length === 0 || first?.object.type === 'node' ? first : undefined);
      }
    }
    const members = [...winners.values()].filter((member) => member !== undefined);
    const pools = target.project.grouping.nodePools.filter(
      (pool) => pool.context === undefined || pool.context === context,
    );
    const nodes = [
      ...members.filter((member) => isOfType(member, 'node')).map(({ object }) => object),
      ...pools.map(({ node }) => node),
    ];
    const nodesKey = nodes.map(idOf).join();
    const named = <T extends KubernetesObject>(list: readonly Member<T>[]): Map<string, T> =>
      new Map(list.map(({ object }) => [object.name ?? '', object]));
    return this.clusters.get(`${members.map(({ object }) => idOf(object)).join()}\0${nodesKey}`, () => ({
      nodes: this.nodeLists.get(nodesKey, () => nodes),
      runtimeClasses: named(members.filter((member) => isOfType(member, 'runtime-class'))),
      priorityClasses: named(members.filter((member) => isOfType(member, 'priority-class'))),
    }));
  }
}

function keyOf({ type, kind, name }: KubernetesObject): string {
  return type === 'node' ? NODES : `${kind}\0${name ?? ''}`;
}

/** A Node that only sets labels says nothing about capacity. */
function isUsable({ object, broken }: Member): boolean {
  return !broken && (object.type !== 'node' || object.allocatable.size > 0);
}
