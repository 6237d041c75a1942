import type { Amount, ResourceList, Totals } from './amount';
import { childOf, type Origin, type Text } from './origin';
import type { Container, Metadata, PodSpec, Toleration } from './pod';

export interface ObjectHeader {
  readonly origin: Origin;
  readonly group: string;
  readonly kind: string;
  readonly name: string | undefined;
  readonly namespace: Text | undefined;
  /** A Helm or Argo CD hook, which runs for a moment. */
  readonly hook: boolean;
  /** Argo CD never applies it, because of its hook annotations. */
  readonly isSkippedByArgo?: boolean;
  /** No quota or node counts it: it is finished, is in no namespace, or is covered by the charge of its controller. */
  readonly uncharged: boolean;
  /** The API server cannot even decode it. */
  readonly malformed: boolean;
  /** A `resources` block that belongs to none of the pods that it is known to make. */
  readonly uncountedBlock?: Origin;
}

export interface PodCount {
  /** Undefined for a placeholder. */
  readonly value: number | undefined;
  readonly origin: Origin;
  readonly written: boolean;
  /** Where the field counts groups of pods, their size. */
  readonly podsEach?: number | undefined;
}

/** A number of pods, or a percentage of the replicas. */
export type PodsOrPercent = number | { readonly percent: number };

export interface RollingUpdate {
  readonly surge: PodsOrPercent;
  readonly unavailable: PodsOrPercent;
  /** Where `maxUnavailable` is or would be written; undefined for a strategy without one. */
  readonly unavailableOrigin: Origin | undefined;
  /** No old pod goes until all the new ones run. */
  readonly keepsOldPods: boolean;
}

export interface ClaimSpec {
  readonly origin: Origin;
  readonly name: string | undefined;
  readonly requests: ResourceList;
  readonly open: boolean;
  readonly storageClass: Text | undefined;
  readonly attributesClass: Text | undefined;
  /** A generic ephemeral volume: its pod is created even if the claim is refused. */
  readonly ephemeral: boolean;
}

export interface ObjectReference {
  /** Undefined when the reference gives no apiVersion, and so matches any. */
  readonly group: string | undefined;
  readonly kind: string;
  readonly name: string;
}

/** Equal pods, made from one template. */
export interface PodSet {
  /** Empty where the workload's kind has only one. */
  readonly name: string;
  /** The template, which holds the pod's `metadata` and `spec`. */
  readonly origin: Origin;
  readonly count: PodCount;
  /** What its operator may scale it to. */
  readonly mostPods?: PodCount | undefined;
  /** Undefined when `templateFrom` names the workload that holds it. */
  readonly spec: PodSpec | undefined;
  readonly templateFrom: ObjectReference | undefined;
  /** Its controller scales that workload down to nothing. */
  readonly replacesLender: boolean;
  readonly rollingUpdate: RollingUpdate | undefined;
  /** Made once for each pod. */
  readonly claims: readonly ClaimSpec[];
}

export interface Workload extends ObjectHeader {
  readonly type: 'workload';
  readonly shape: 'pod' | 'template' | 'replicated' | 'daemon' | 'batch';
  /** The first is the one that an autoscaler scales. */
  readonly podSets: readonly PodSet[];
  /** If it is new, it makes no pods until it is resumed. */
  readonly paused: boolean;
  /** The quota key of the object that its controller makes on the way to the pods. */
  readonly creates: string | undefined;
  /** For a CronJob, the Jobs that it keeps once they have succeeded, and the pods of each. */
  readonly history?: PodCount | undefined;
  /** What makes its pods, where they are only an estimate. */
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
  /** After the range's own defaulting. */
  readonly items: readonly LimitRangeItem[];
  readonly open: boolean;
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
  /** Above 1 for a pool of equal nodes. */
  readonly count: number;
  /** Described by hand, so what every kubelet adds by itself may be left out. */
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
  /** The targets that are an amount for each pod, and no share of its request. */
  readonly averages: readonly UtilisationTarget[];
}

export const VERTICAL_BOUNDS = ['minAllowed', 'maxAllowed'] as const;
export type VerticalBound = (typeof VERTICAL_BOUNDS)[number];

export interface ContainerPolicy extends Readonly<Record<VerticalBound, ResourceList>> {
  /** `*` for those that no other policy names. */
  readonly container: string;
  /** Those that it changes. */
  readonly resources: readonly string[];
  readonly scalesLimits: boolean;
}

export interface VerticalAutoscaler extends ObjectHeader {
  readonly type: 'vertical-autoscaler';
  /** Undefined where it only advises. */
  readonly scales: ObjectReference | undefined;
  readonly policies: readonly ContainerPolicy[];
}

export interface OtherObject extends ObjectHeader {
  readonly type: 'other';
  /** What it costs beyond being counted: node ports, load balancers, devices. */
  readonly charges: Totals;
  /** Only for a Namespace. */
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

export function titleOf({ kind, name }: ObjectHeader): string {
  return name === undefined ? kind : `${kind} ${name}`;
}

export function nameOrigin({ origin, name }: ObjectHeader): Origin {
  return name === undefined ? childOf(origin, 'kind') : childOf(origin, 'metadata', 'name');
}

export function isNamespace({ group, kind }: Pick<ObjectHeader, 'group' | 'kind'>): boolean {
  return kind === 'Namespace' && group === '';
}

export function podSetsOf(object: KubernetesObject | undefined): readonly PodSet[] {
  return object?.type === 'workload' ? object.podSets : [];
}

/** As they are written, in every pod set. */
export function containersOf(object: KubernetesObject | undefined): readonly Container[] {
  const podSets = podSetsOf(object);
  return podSets.length > 1
    ? podSets.flatMap(({ spec }) => spec?.containers ?? [])
    : (podSets[0]?.spec?.containers ?? []);
}

export function operatorOf(object: KubernetesObject): Workload['operator'] {
  return object.type === 'workload' ? object.operator : undefined;
}

export function isDaemonSet(object: KubernetesObject): boolean {
  return object.type === 'workload' && object.shape === 'daemon';
}

/** Jobs and hooks may never run at the same time as anything else that comes and goes. */
export function isLasting(object: KubernetesObject): boolean {
  return !object.hook && !(object.type === 'workload' && object.shape === 'batch');
}
