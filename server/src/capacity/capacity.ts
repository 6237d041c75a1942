import { compareText, getOrCreate } from '../base/collections';
import type { Memo } from '../base/memo';
import { SharedTask, type Task } from '../base/task';
import { isDaemonSet, podSetsOf, type KubernetesObject, type ResourceQuota } from '../kubernetes/objects/objects';
import type { NodeSet } from '../kubernetes/scheduling/node-set';
import { definitionsOf, type NamespaceGroup } from '../targets/namespace-group';
import { groupAt, groupsLike, isClusterObject, type ObjectIndex } from '../targets/object-index';
import { resolverOf } from '../targets/policy/policy-resolver';
import { isOfType, type Target, type TargetObject } from '../targets/target-object';
import { loadedFor } from './daemon-load';
import { countTarget, NO_NODE_TOTALS, NodeTotals } from './node-totals';
import { subjectsIn, type GovernedGroup, type Subject } from './predictions';
import { NO_QUOTA_TOTALS, quotaTotalsOf, type QuotaTotals } from './quota-totals';
import { UsageTotals, type Contribution } from './totals';

/** One quota as one target uses it. */
export interface QuotaUse {
  readonly quota: TargetObject<ResourceQuota>;
  readonly target: Target;
  /** The totals of the quota's namespace in that target, and those under the quota itself. */
  readonly namespace: QuotaTotals;
  readonly totals: UsageTotals;
}

/** What the objects of one index ask for, alone and together. Each answer is worked out when it is first wanted. */
export class Capacity {
  private readonly governed = new Map<NamespaceGroup, GovernedGroup>();
  /** Objects are asked about file by file, so the next is most often in the same group. */
  private lastAsked: GovernedGroup | undefined;
  private readonly quotaTotals = new Map<GovernedGroup, SharedTask<QuotaTotals>>();
  private readonly nodeTotals = new Map<string, SharedTask<NodeTotals>>();
  private readonly loadedNodes = new Map<string, NodeSet>();

  constructor(
    private readonly index: ObjectIndex,
    private readonly memo: Memo,
  ) {}

  subjectsOf(targetObject: TargetObject): readonly Subject[] {
    const governed = this.groupOf(targetObject);
    return governed ? subjectsIn(this.memo, governed, targetObject) : [];
  }

  subjectOf({ targetObject, podSet }: Contribution): Subject | undefined {
    return this.subjectsOf(targetObject).find(({ prediction }) => prediction.podSet === podSet);
  }

  /** For an autoscaler, each definition of the workload that it scales. */
  scaledBy({ targetObject }: Subject): Subject[] {
    const governed = this.groupOf(targetObject);
    const reference = 'scales' in targetObject.object ? targetObject.object.scales : undefined;
    if (!governed || !reference) return [];
    return definitionsOf(this.memo, governed.group, targetObject, reference).flatMap((one) =>
      this.subjectsOf(one).slice(0, 1),
    );
  }

  /** The horizontal and vertical autoscalers that act on a workload, or on a Rollout that runs its template. */
  autoscalersOf(subject: Subject): KubernetesObject[] {
    return [subject, ...this.borrowersOf(subject)].flatMap(({ targetObject }) => {
      const referrers = this.groupOf(targetObject)?.group.referrers.get(targetObject.nameKey) ?? [];
      const scalesIt = (one: Subject): boolean =>
        this.scaledBy(one).some((scaled) => scaled.targetObject === targetObject);
      return referrers.filter((one) => this.subjectsOf(one).some(scalesIt)).map(({ object }) => object);
    });
  }

  /** The Rollouts that take their pod template from a workload. */
  borrowersOf({ targetObject }: Subject): Subject[] {
    const group = this.groupOf(targetObject)?.group;
    if (!group) return [];
    const borrowsTemplate = (one: TargetObject): boolean =>
      podSetsOf(one.object).some(
        ({ templateFrom }) => templateFrom && definitionsOf(this.memo, group, one, templateFrom).includes(targetObject),
      );
    return (group.referrers.get(targetObject.nameKey) ?? [])
      .filter(borrowsTemplate)
      .flatMap((one) => this.subjectsOf(one));
  }

  /** Those that a workload's containers name, as far as they are in view. */
  configMapsOf({ targetObject, prediction }: Subject): KubernetesObject[] {
    const group = this.groupOf(targetObject)?.group;
    const names = prediction.admission?.pod.containers.flatMap(({ configMaps = [] }) => configMaps) ?? [];
    const definitions = names.flatMap((name) =>
      group ? definitionsOf(this.memo, group, targetObject, { group: '', kind: 'ConfigMap', name }) : [],
    );
    return definitions.map(({ object }) => object);
  }

  /** The totals of the subject's namespace, in its target. */
  *quotaTotalsOf({ targetObject, effectivePolicy }: Subject): Task<QuotaTotals> {
    const governed = effectivePolicy.byTerms.size > 0 ? this.groupOf(targetObject) : undefined;
    return governed ? yield* this.quotaTotalsIn(governed) : NO_QUOTA_TOTALS;
  }

  /** For a quota, its use in each target that it governs, its own first. */
  *usesOf(quota: TargetObject): Task<QuotaUse[]> {
    const own = this.groupOf(quota)?.group;
    if (!own || !isOfType(quota, 'quota')) return [];
    const isLent = own.target.kind === 'plain' || own.target.kind === 'snapshot';
    const nameOf = ({ target }: NamespaceGroup): string => `${target.folder} ${target.name ?? ''} ${target.id}`;
    const others = (isLent ? groupsLike(this.index, own) : [])
      .filter((group) => group !== own && group.target.kind !== 'listed')
      .sort((left, right) => compareText(nameOf(left), nameOf(right)));
    const uses: QuotaUse[] = [];
    for (const group of [own, ...others]) {
      const namespace = yield* this.quotaTotalsIn(this.withPolicy(group));
      if (namespace.isGovernedBy(quota.object))
        uses.push({ quota, target: group.target, namespace, totals: namespace.under(quota.object) });
    }
    return uses;
  }

  /** The nodes that a workload sees, with the pods of DaemonSets already on them. */
  nodesOf({ targetObject, effectivePolicy }: Subject): NodeSet {
    const { nodes } = effectivePolicy.cluster;
    const {
      object,
      identity,
      binding: { target, folder },
    } = targetObject;
    const daemonSets = this.index.daemonSets.get(target.id);
    if (nodes.isEmpty || !daemonSets) return nodes;
    return getOrCreate(
      this.loadedNodes,
      [target.id, nodes.key, folder, isDaemonSet(object) ? identity : ''].join('\n'),
      () => {
        const subjects = daemonSets
          .flatMap((one) => this.subjectsOf(one))
          .filter((one) => one.effectivePolicy.cluster.nodes.key === nodes.key);
        return loadedFor(this.memo, targetObject, nodes, subjects);
      },
    );
  }

  /** The requests on the subject's nodes, from all namespaces of its target. */
  *nodeTotalsOf({ targetObject, effectivePolicy }: Subject): Task<NodeTotals> {
    const { nodes } = effectivePolicy.cluster;
    const { id } = targetObject.binding.target;
    if (nodes.isEmpty) return NO_NODE_TOTALS;
    return yield* getOrCreate(
      this.nodeTotals,
      `${id}\n${nodes.key}`,
      () => new SharedTask(this.countOnNodes(id, nodes)),
    ).result();
  }

  private *countOnNodes(targetId: string, nodes: NodeSet): Task<NodeTotals> {
    const target = this.index.targets.get(targetId);
    if (!target) return NO_NODE_TOTALS;
    const groups = target.groups.values();
    const resolvers = groups.map((group) => this.withPolicy(group).resolver);
    const { index } = yield* this.memo.update(target.slot, countTarget, { groups, resolvers });
    return new NodeTotals(index.totals.get(nodes.key)?.totals ?? UsageTotals.NONE);
  }

  private quotaTotalsIn(governed: GovernedGroup): Task<QuotaTotals> {
    return getOrCreate(this.quotaTotals, governed, () => new SharedTask(quotaTotalsOf(this.memo, governed))).result();
  }

  /** Nodes and classes are in no group. */
  private groupOf({ object, binding, namespaceKey }: TargetObject): GovernedGroup | undefined {
    if (isClusterObject(object)) return undefined;
    const last = this.lastAsked?.group;
    if (last?.key === namespaceKey && last.target.id === binding.target.id) return this.lastAsked;
    const group = groupAt(this.index, binding.target.id, namespaceKey);
    return (this.lastAsked = group && this.withPolicy(group));
  }

  private withPolicy(group: NamespaceGroup): GovernedGroup {
    return getOrCreate(this.governed, group, () => ({ group, resolver: resolverOf(this.memo, this.index, group) }));
  }
}
