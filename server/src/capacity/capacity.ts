import { compareText, getOrCreate } from '../base/collections';
import type { Memo } from '../base/memo';
import { SharedTask, type Task } from '../base/task';
import { isDaemonSet, type KubernetesObject, type ResourceQuota } from '../kubernetes/objects/objects';
import type { NodeSet } from '../kubernetes/scheduling/node-set';
import { resolveReference, updateGroup, type NamespaceGroup } from '../targets/namespace-group';
import { getGroup, isClusterObject, listGroupsInSameNamespace, type ObjectIndex } from '../targets/object-index';
import { getPolicyResolver } from '../targets/policy/policy-resolver';
import { isOfType, type Target, type TargetObject } from '../targets/target-object';
import { countTargetOnNodes, NO_NODE_TOTALS, NodeTotals, placeDaemonSets } from './node-totals';
import { listTemplateUsers, predictSubjects, type GovernedGroup, type Subject } from './predictions';
import { computeQuotaTotals, NO_QUOTA_TOTALS, type QuotaTotals } from './quota-totals';
import { UsageTotals, type Contribution } from './totals';

/** How much of one quota the objects of one target use. */
export interface QuotaUse {
  readonly quota: TargetObject<ResourceQuota>;
  readonly target: Target;
  /** The totals of every quota in the quota's namespace and this target. */
  readonly namespace: QuotaTotals;
  /** The totals of this quota alone. */
  readonly totals: UsageTotals;
}

/** Predicts the objects of one index and adds up what they request. Each result is computed on first use. */
export class Capacity {
  private readonly governedGroups = new Map<NamespaceGroup, GovernedGroup>();
  /** Callers go through objects file by file, so the next object is usually in the same group. */
  private lastGroup: GovernedGroup | undefined;
  private readonly quotaTotals = new Map<GovernedGroup, SharedTask<QuotaTotals>>();
  private readonly nodeTotals = new Map<string, SharedTask<NodeTotals>>();
  private readonly loadedNodes = new Map<string, NodeSet>();

  constructor(
    private readonly index: ObjectIndex,
    private readonly memo: Memo,
  ) {}

  /** Returns a subject (a prediction with its policy) for each pod set of a workload, or one for any other object. */
  getSubjects(targetObject: TargetObject): readonly Subject[] {
    const governed = this.findGroup(targetObject);
    return governed ? predictSubjects(this.memo, governed, targetObject) : [];
  }

  /** Predicts an object that no file or output holds, in a namespace that may have no other objects. */
  predictUnindexed(targetObject: TargetObject): readonly Subject[] {
    const { binding, namespaceKey } = targetObject;
    const group =
      getGroup(this.index, binding.target.id, namespaceKey) ??
      updateGroup(undefined, namespaceKey, { added: [targetObject], removed: [] });
    return group ? predictSubjects(this.memo, this.withPolicy(group), targetObject) : [];
  }

  findSubject({ targetObject, podSet }: Contribution): Subject | undefined {
    return this.getSubjects(targetObject).find(({ prediction }) => prediction.podSet === podSet);
  }

  /** Returns every definition of the workload that an autoscaler scales. */
  findScaledWorkloads({ targetObject }: Subject): Subject[] {
    const governed = this.findGroup(targetObject);
    const reference = 'scales' in targetObject.object ? targetObject.object.scales : undefined;
    if (!governed) return [];
    return resolveReference(this.memo, governed.group, targetObject, reference).flatMap((workload) =>
      this.getSubjects(workload).slice(0, 1),
    );
  }

  /** Returns the HPAs and VPAs that act on a workload, or on a Rollout that runs the workload's pod template. */
  findAutoscalers(subject: Subject): KubernetesObject[] {
    return [subject, ...this.findReferringRollouts(subject)].flatMap(({ targetObject }) => {
      const referrers = this.findGroup(targetObject)?.group.referrers.get(targetObject.nameKey) ?? [];
      const scalesWorkload = (autoscaler: Subject): boolean =>
        this.findScaledWorkloads(autoscaler).some((scaled) => scaled.targetObject === targetObject);
      return referrers
        .filter((referrer) => this.getSubjects(referrer).some(scalesWorkload))
        .map(({ object }) => object);
    });
  }

  /** Returns the Argo Rollouts whose `workloadRef` takes the pod template from this workload. */
  findReferringRollouts({ targetObject }: Subject): Subject[] {
    const group = this.findGroup(targetObject)?.group;
    return group ? listTemplateUsers(this.memo, group, targetObject).flatMap((user) => this.getSubjects(user)) : [];
  }

  /** Returns the ConfigMaps that a workload's containers refer to, as far as its target defines them. */
  findConfigMaps({ targetObject, prediction }: Subject): KubernetesObject[] {
    const group = this.findGroup(targetObject)?.group;
    const names = prediction.admission?.pod.containers.flatMap(({ configMaps = [] }) => configMaps) ?? [];
    const definitions = names.flatMap((name) =>
      group ? resolveReference(this.memo, group, targetObject, { group: '', kind: 'ConfigMap', name }) : [],
    );
    return definitions.map(({ object }) => object);
  }

  /** Returns the quota totals of the subject's namespace in the subject's target. */
  *getQuotaTotals({ targetObject, effectivePolicy }: Subject): Task<QuotaTotals> {
    const governed = effectivePolicy.byTerms.size > 0 ? this.findGroup(targetObject) : undefined;
    return governed ? yield* this.getGroupQuotaTotals(governed) : NO_QUOTA_TOTALS;
  }

  /** Returns a quota's use in each target that the quota governs, starting with the target that defines it. */
  *listQuotaUses(quota: TargetObject): Task<QuotaUse[]> {
    const quotaGroup = this.findGroup(quota)?.group;
    if (!quotaGroup || !isOfType(quota, 'quota')) return [];
    const governsOtherTargets = quotaGroup.target.kind === 'plain' || quotaGroup.target.kind === 'snapshot';
    const toSortKey = ({ target }: NamespaceGroup): string => `${target.folder} ${target.name ?? ''} ${target.id}`;
    const otherGroups = (governsOtherTargets ? listGroupsInSameNamespace(this.index, quotaGroup) : [])
      .filter((group) => group !== quotaGroup && group.target.kind !== 'listed')
      .sort((left, right) => compareText(toSortKey(left), toSortKey(right)));
    const uses: QuotaUse[] = [];
    for (const group of [quotaGroup, ...otherGroups]) {
      const namespace = yield* this.getGroupQuotaTotals(this.withPolicy(group));
      if (namespace.isGovernedBy(quota.object))
        uses.push({
          quota,
          target: group === quotaGroup ? quota.binding.target : group.target,
          namespace,
          totals: namespace.under(quota.object),
        });
    }
    return uses;
  }

  /** Returns the nodes available to a workload, with the DaemonSet pods already placed on them. */
  getNodes({ targetObject, effectivePolicy }: Subject): NodeSet {
    const { nodes } = effectivePolicy.cluster;
    const { target, folder } = targetObject.binding;
    const daemonSets = this.index.daemonSets.get(target.id);
    if (nodes.isEmpty || !daemonSets) return nodes;
    const key = [target.id, nodes.key, folder, isDaemonSet(targetObject.object) ? targetObject.identity : ''];
    return getOrCreate(this.loadedNodes, key.join('\n'), () => {
      const subjects = daemonSets
        .flatMap((daemonSet) => this.getSubjects(daemonSet))
        .filter((daemonSet) => daemonSet.effectivePolicy.cluster.nodes.key === nodes.key);
      return placeDaemonSets(this.memo, targetObject, nodes, subjects);
    });
  }

  /** Returns the total requests on the subject's nodes, from all namespaces of its target. */
  *getNodeTotals({ targetObject, effectivePolicy }: Subject): Task<NodeTotals> {
    const { nodes } = effectivePolicy.cluster;
    const { id } = targetObject.binding.target;
    if (nodes.isEmpty) return NO_NODE_TOTALS;
    const startTask = (): SharedTask<NodeTotals> => new SharedTask(this.countOnNodes(id, nodes));
    return yield* getOrCreate(this.nodeTotals, `${id}\n${nodes.key}`, startTask).result();
  }

  private *countOnNodes(targetId: string, nodes: NodeSet): Task<NodeTotals> {
    const target = this.index.targets.get(targetId);
    if (!target) return NO_NODE_TOTALS;
    const groups = target.groups.values();
    const resolvers = groups.map((group) => this.withPolicy(group).resolver);
    const { index } = yield* this.memo.update(target.slot, countTargetOnNodes, { groups, resolvers });
    return new NodeTotals(index.totals.get(nodes.key)?.totals ?? UsageTotals.NONE);
  }

  private getGroupQuotaTotals(governed: GovernedGroup): Task<QuotaTotals> {
    const startTask = (): SharedTask<QuotaTotals> => new SharedTask(computeQuotaTotals(this.memo, governed));
    return getOrCreate(this.quotaTotals, governed, startTask).result();
  }

  /** Returns an object's namespace group and its policy. Nodes and classes are cluster-scoped, and have no group. */
  private findGroup({ object, binding, namespaceKey }: TargetObject): GovernedGroup | undefined {
    if (isClusterObject(object)) return undefined;
    const last = this.lastGroup?.group;
    if (last?.key === namespaceKey && last.target.id === binding.target.id) return this.lastGroup;
    const group = getGroup(this.index, binding.target.id, namespaceKey);
    return (this.lastGroup = group && this.withPolicy(group));
  }

  private withPolicy(group: NamespaceGroup): GovernedGroup {
    return getOrCreate(this.governedGroups, group, () => ({
      group,
      resolver: getPolicyResolver(this.memo, this.index, group),
    }));
  }
}
