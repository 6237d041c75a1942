import type { Amount, ResourceList, Totals } from './amount';
import { childOrigin, type Origin, type Text } from './origin';
import type { Container, Metadata, PodSpec, Toleration } from './pod';

export interface ObjectHeader {
  readonly origin: Origin;
  readonly group: string;
  readonly kind: string;
  readonly name: string | undefined;
  readonly namespace: Text | undefined;
  /** The object is a Helm or Argo CD hook, which exists only briefly. */
  readonly hook: boolean;
  /** The object is a hook that belongs to no phase of a sync, such as a Helm test. Some deployment tools skip it. */
  readonly isNonSyncHook?: boolean;
  /** No quota or node counts the object: it has finished, is cluster-scoped, or is counted through its controller. */
  readonly uncharged: boolean;
  /** The API server cannot even decode the object. */
  readonly malformed: boolean;
  /** A `resources` block that belongs to none of the pods that the object is known to create. */
  readonly uncountedBlock?: Origin;
}

export interface PodCount {
  /** Undefined for a placeholder. */
  readonly value: number | undefined;
  readonly origin: Origin;
  /** The manifest sets the count. Otherwise it is a default. */
  readonly written: boolean;
  /** The number of pods per group, if the field counts groups of pods. */
  readonly podsEach?: number | undefined;
}

/** A number of pods, or a percentage of the replicas. */
export type PodsOrPercent = number | { readonly percent: number };

export interface RollingUpdate {
  readonly surge: PodsOrPercent;
  readonly unavailable: PodsOrPercent;
  /** The place where `maxUnavailable` is or would be written. It is undefined for a strategy without that field. */
  readonly unavailableOrigin: Origin | undefined;
  /** No old pod is removed until all the new pods run, as in a blue-green rollout. */
  readonly keepsOldPods: boolean;
}

/** The spec of a PersistentVolumeClaim or of a claim template. */
export interface ClaimSpec {
  readonly origin: Origin;
  readonly name: string | undefined;
  readonly requests: ResourceList;
  /** Part of the `resources` block is a placeholder or malformed. */
  readonly partlyUnknown: boolean;
  readonly storageClass: Text | undefined;
  readonly attributesClass: Text | undefined;
  /** The PVC belongs to a generic ephemeral volume, whose pod is created even if the PVC is rejected. */
  readonly ephemeral: boolean;
}

export interface ObjectReference {
  /** Undefined if the reference has no apiVersion, in which case it matches any group. */
  readonly group: string | undefined;
  readonly kind: string;
  readonly name: string;
}

/** A group of identical pods that are created from one template. */
export interface PodSet {
  /** Empty if the workload's kind has only one pod set. */
  readonly name: string;
  /** The template, which holds the pod's `metadata` and `spec`. */
  readonly origin: Origin;
  readonly count: PodCount;
  /** The most pods that an operator may scale the set to. */
  readonly mostPods?: PodCount | undefined;
  /** Undefined if `templateFrom` names another workload that holds the template, as a Rollout's `workloadRef` does. */
  readonly spec: PodSpec | undefined;
  readonly templateFrom: ObjectReference | undefined;
  /** The controller scales the workload that `templateFrom` names down to zero. */
  readonly scalesDownReferenced: boolean;
  readonly rollingUpdate: RollingUpdate | undefined;
  /** The PVCs that are created once for each pod. */
  readonly claims: readonly ClaimSpec[];
}

export interface Workload extends ObjectHeader {
  readonly type: 'workload';
  readonly shape: 'pod' | 'template' | 'replicated' | 'daemon' | 'batch';
  /** An autoscaler scales the first pod set. */
  readonly podSets: readonly PodSet[];
  /** A paused workload that is new creates no pods until it is resumed. */
  readonly paused: boolean;
  /** The quota key of the intermediate object that the controller creates, such as `count/replicasets.apps`. */
  readonly creates: string | undefined;
  /** For a CronJob, the number of successful Jobs that it keeps, and the pods of each. */
  readonly history?: PodCount | undefined;
  /** The operator that creates the pods. When this is set, the pod sets are estimates. */
  readonly operator?: { readonly name: string; readonly version: string | undefined };
}

export interface VolumeClaim extends ObjectHeader {
  readonly type: 'claim';
  readonly spec: ClaimSpec;
}

export const BOUNDS = ['min', 'defaultRequest', 'default', 'max', 'maxLimitRequestRatio'] as const;
export type Bound = (typeof BOUNDS)[number];

export interface LimitRangeItem extends Readonly<Record<Bound, ResourceList>> {
  readonly origin: Origin;
  readonly appliesTo: Text | undefined;
}

export interface LimitRange extends ObjectHeader {
  readonly type: 'limit-range';
  /** The items after the API server has applied the LimitRange's own defaults. */
  readonly items: readonly LimitRangeItem[];
  /** Part of the spec is a placeholder. */
  readonly partlyUnknown: boolean;
}

export interface QuotaScope {
  readonly name: Text;
  /** Undefined in the plain `scopes` list. */
  readonly operator: Text | undefined;
  readonly values: readonly Text[];
}

export interface ResourceQuota extends ObjectHeader {
  readonly type: 'quota';
  readonly hard: ResourceList;
  readonly scopes: readonly QuotaScope[];
  readonly used: ResourceList;
}

export interface RuntimeClass extends ObjectHeader {
  readonly type: 'runtime-class';
  readonly overhead: ResourceList;
  readonly selector: ReadonlyMap<string, string>;
  readonly tolerations: readonly Toleration[];
}

export interface PriorityClass extends ObjectHeader {
  readonly type: 'priority-class';
  readonly value: number | undefined;
  readonly globalDefault: boolean;
}

export interface Taint {
  readonly key: string;
  readonly value: string;
  readonly effect: string;
}

export interface ClusterNode extends ObjectHeader {
  readonly type: 'node';
  /** The number of nodes, which is above 1 for a pool of identical nodes. */
  readonly count: number;
  /** The node is a pool from the config, so it may lack the labels and resources that every kubelet reports. */
  readonly pool: boolean;
  readonly labels: ReadonlyMap<string, string>;
  readonly taints: readonly Taint[];
  readonly cordoned: boolean;
  readonly allocatable: ResourceList;
  readonly memoryCapacity: Amount | undefined;
  /** The requests of the pods that were on it when a snapshot was taken. */
  readonly requested: Totals | undefined;
}

export interface UtilisationTarget {
  readonly origin: Origin;
  readonly resource: string;
  readonly container: string | undefined;
}

export interface Autoscaler extends ObjectHeader {
  readonly type: 'autoscaler';
  readonly scales: ObjectReference | undefined;
  readonly min: PodCount;
  readonly max: PodCount;
  /** KEDA raises a workload of 0 replicas to the minimum. An HPA takes 0 as being switched off. */
  readonly scalesFromZero: boolean;
  readonly utilisation: readonly UtilisationTarget[];
  /** The targets that are an absolute amount per pod (`AverageValue`), not a percentage of the request. */
  readonly averages: readonly UtilisationTarget[];
}

export const VERTICAL_BOUNDS = ['minAllowed', 'maxAllowed'] as const;
export type VerticalBound = (typeof VERTICAL_BOUNDS)[number];

export interface ContainerPolicy extends Readonly<Record<VerticalBound, ResourceList>> {
  /** A container's name, or `*` for the containers that no other policy names. */
  readonly container: string;
  /** The resources that the autoscaler changes. */
  readonly resources: readonly string[];
  readonly scalesLimits: boolean;
}

export interface VerticalAutoscaler extends ObjectHeader {
  readonly type: 'vertical-autoscaler';
  /** Undefined if the autoscaler only makes recommendations. */
  readonly scales: ObjectReference | undefined;
  readonly policies: readonly ContainerPolicy[];
}

export interface OtherObject extends ObjectHeader {
  readonly type: 'other';
  /** What the object uses of a quota beyond its object count: node ports, load balancers and devices. */
  readonly charges: Totals;
  /** Set only for a Namespace. */
  readonly metadata?: Metadata;
}

export type KubernetesObject =
  | Workload
  | VolumeClaim
  | LimitRange
  | ResourceQuota
  | RuntimeClass
  | PriorityClass
  | ClusterNode
  | Autoscaler
  | VerticalAutoscaler
  | OtherObject;

export type PolicyObject = LimitRange | ResourceQuota;

export function formatTitle({ kind, name }: Pick<ObjectHeader, 'kind' | 'name'>): string {
  return name === undefined ? kind : `${kind} ${name}`;
}

export function getNameOrigin({ origin, name }: ObjectHeader): Origin {
  return name === undefined ? childOrigin(origin, 'kind') : childOrigin(origin, 'metadata', 'name');
}

export function isNamespace({ group, kind }: Pick<ObjectHeader, 'group' | 'kind'>): boolean {
  return kind === 'Namespace' && group === '';
}

export function getPodSets(object: KubernetesObject | undefined): readonly PodSet[] {
  return object?.type === 'workload' ? object.podSets : [];
}

/** Returns the containers of all pod sets as they are written, before injection and defaulting. */
export function getContainers(object: KubernetesObject | undefined): readonly Container[] {
  const podSets = getPodSets(object);
  return podSets.length > 1
    ? podSets.flatMap(({ spec }) => spec?.containers ?? [])
    : (podSets[0]?.spec?.containers ?? []);
}

export function getOperator(object: KubernetesObject): Workload['operator'] {
  return object.type === 'workload' ? object.operator : undefined;
}

export function isDaemonSet(object: KubernetesObject): boolean {
  return object.type === 'workload' && object.shape === 'daemon';
}

/** Whether an object is long-running. Jobs and hooks are not, and may never run at the same time as one another. */
export function isLongRunning(object: KubernetesObject): boolean {
  return !object.hook && !(object.type === 'workload' && object.shape === 'batch');
}
