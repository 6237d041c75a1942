// The capacity report as plain data, with exact quantities. Every output format is printed from this model alone.
import type { Prices } from '../config/prices';
import type { QosClass } from '../kubernetes/admission/qos';
import type { Total, Totals } from '../kubernetes/objects/amount';
import type { Container } from '../kubernetes/objects/pod';
import type { ComputeResource } from '../kubernetes/objects/resource-names';
import type { Pin } from '../targets/pins';
import type { Provenance } from '../targets/snapshot';
import type { NotDeployedReason } from '../targets/target-object';
import type { MeasuredContainer } from '../usage/recommendation';
import type { Location, NotCounted } from './results';

export interface ReportModel {
  readonly targets: readonly ReportTarget[];
  readonly workloads: readonly WorkloadEntry[];
  readonly quotas: readonly QuotaEntry[];
  readonly nodes: readonly NodesEntry[];
  readonly namespaces: readonly NamespaceTotals[];
  readonly environments: readonly EnvironmentTotals[];
  readonly fitFindings: readonly FitFinding[];
  readonly notCounted: readonly ReportedGap[];
}

interface ReportedGap extends NotCounted {
  readonly target: ReportTarget | undefined;
  /** Set for a release whose chart is not fetched. */
  readonly written?: WrittenRequests;
}

/** The number of `resources` blocks in a release's values, and the sum of their requests. */
export interface WrittenRequests {
  readonly blocks: number;
  readonly requests: Totals;
}

/** The rules whose findings say that a workload or a PVC does not fit, the most serious first. */
export const FIT_RULES = [
  'limit-range',
  'quota-requires',
  'quota-exceeded',
  'unschedulable',
  'cluster-capacity',
  'cluster-headroom',
  'rollout-blocked',
  'hpa-exceeds-quota',
  'vpa-bounds',
] as const;

/** A finding of one of the `FIT_RULES`, or an error for which an object is rejected. */
export interface FitFinding {
  readonly target: ReportTarget;
  readonly namespace: string | undefined;
  /** The path of the object's file, or the id of its render. */
  readonly source: string;
  readonly rule: string;
  /** The kind and name of the workload or PVC. */
  readonly name: string;
  /** Undefined if the finding is not shown, because another finding rejects the object first. */
  readonly message: string | undefined;
  readonly isCertain: boolean;
  readonly location: Location | undefined;
}

export interface ReportOptions {
  /** Labels are paths relative to this folder, where possible. */
  readonly base?: string;
  /** Restricts the report to the target with this title or, if there is none, to the targets with this label. */
  readonly environment?: string | undefined;
}

/** Selects the namespaces for which a quota is suggested. */
export interface QuotaSuggestionOptions extends ReportOptions {
  /** The id of one of the report's targets. */
  readonly target?: string | undefined;
  /** An empty string selects the objects that have no namespace. */
  readonly namespace?: string | undefined;
}

/** A heading of the report: a target or, for plain files, a folder. */
export interface ReportTarget {
  readonly id: string;
  readonly label: string;
  /** The label as it is printed in a heading. Titles are unique within a report. */
  readonly title: string;
  /** True for the sources of a kustomization that is not rendered, which are reported as they are written. */
  readonly beforeOverlays: boolean;
  /** Set if the target is only checked, and is no environment. */
  readonly notDeployed: NotDeployedReason | undefined;
  readonly root: string;
  readonly prices: Prices;
}

export interface ObjectEntry {
  readonly target: ReportTarget;
  /** The chart, folder or configured target that contributes the object to its environment. */
  readonly part: string | undefined;
  readonly kind: string;
  readonly name: string | undefined;
  readonly namespace: string | undefined;
  readonly location: Location | undefined;
  /** The tags and commits that the object is deployed from. There are none for the working tree. */
  readonly pins: readonly Pin[];
  /** The path of the object's file, or the id of its render. */
  readonly source: string;
}

export interface RequestsAndLimits {
  readonly requests: Totals;
  readonly limits: Totals;
}

/** One pod set of a workload. An undefined figure is unknown. */
export interface WorkloadEntry extends ObjectEntry {
  readonly podSet: string;
  /** True for a Job, a CronJob or a hook, which does not always run. */
  readonly isJob: boolean;
  readonly onEachNode: boolean;
  /** Finds where the requests or replicas are set. Tracing takes time, so this is done only for the rows on screen. */
  readonly locateSizes: () => Location | undefined;
  /** An init container that requests more than the running containers, and the pod's requests that it decides. */
  readonly decidingInitContainer: { readonly name: string; readonly values: string } | undefined;
  readonly replicas: number | undefined;
  /** The number of pods that would be admitted if the workload were alone in its namespace. */
  readonly admitted: number | undefined;
  /** The number of pods that are admitted after the workloads listed earlier have used their share of the quotas. */
  readonly admittedTogether: number | undefined;
  /** The number of pods that would fit on the nodes if no other workload ran there. */
  readonly schedulable: number | undefined;
  /** How many of the `admittedTogether` pods fit on the nodes beside the other workloads of the target. */
  readonly scheduledTogether: number | undefined;
  /** A sentence that states what is assumed about the deployment of this workload, such as its values file. */
  readonly assumption: string | undefined;
  /** True if the pods are estimated from the defaults of an operator or an injector. */
  readonly isEstimate: boolean;
  /** True if the object is defined twice, and the other definition is the one in the totals. */
  readonly isDuplicate: boolean;
  /** The total for all pods of the pod set. */
  readonly sum: Sum;
  readonly qosClass: QosClass | undefined;
  readonly containers: readonly (RequestsAndLimits & Pick<Container, 'name' | 'addedBy'>)[];
  readonly pod: (RequestsAndLimits & { readonly uncapped: readonly string[] }) | undefined;
  readonly measured: MeasuredEntry | undefined;
  /** A warning for when the context has a usage file in which no name matches any workload. */
  readonly nameMismatch: string | undefined;
}

/** How a workload's values compare with its measured use. */
export interface MeasuredEntry {
  readonly containers: readonly MeasuredContainer[];
  /** How much less all pods together would request if the greatly oversized requests were right-sized. */
  readonly waste: Totals;
  /** False for a Job, which runs for only part of the month. */
  readonly isPriced: boolean;
  readonly risks: readonly Risk[];
}

/** The most serious type comes first, here and in every list of risks. */
const RISKS = ['killed', 'near-limit', 'throttled', 'under-requested'] as const;

export interface Risk {
  readonly type: (typeof RISKS)[number];
  readonly container: string;
  readonly resource: ComputeResource;
  /** The request or limit that is too low. The limit at the time of an OOM kill may be unknown. */
  readonly value: bigint | undefined;
  /** The measured use as a percentage of `value`, or the percentage of throttled periods. */
  readonly percent: number;
}

export function compareRisks(left: Risk, right: Risk): number {
  return RISKS.indexOf(left.type) - RISKS.indexOf(right.type) || right.percent - left.percent;
}

/** The total that some workloads ask for, whether or not their pods are admitted. */
export interface Sum {
  /** `exact` is false if the replica count of some workload is unknown. */
  readonly pods: { readonly count: number; readonly exact: boolean };
  readonly requests: Totals;
  /** A resource is absent if some container has no limit for it. */
  readonly limits: Totals;
  readonly billed: Billed;
}

/** The amounts that cost money, by the name of their price, with every autoscaler at its minimum and at its maximum. */
export interface Billed {
  readonly least: Totals;
  readonly most: Totals;
}

export interface EnvironmentTotals extends Sum {
  readonly target: ReportTarget;
  /** The part of the total that always runs. */
  readonly lasting: Sum;
  /** The part of the total that is Jobs, CronJobs and hooks. */
  readonly jobs: Sum;
  /** True if everything that is deployed to the target is counted. */
  readonly isComplete: boolean;
}

export interface NamespaceTotals extends EnvironmentTotals {
  readonly namespace: string | undefined;
}

export interface Consumer {
  readonly name: string;
  readonly location: Location | undefined;
}

/** A total, with the contribution of each object. */
export interface Breakdown {
  readonly total: Total;
  readonly parts: readonly (Consumer & { readonly total: Total })[];
}

/** The replica counts to assume: as written, with all rollouts surging, or with all autoscalers at their maximum. */
export type Phase = 'steady' | 'rollout' | 'autoscaled';

export interface QuotaEntry extends ObjectEntry {
  /** True if everything that is deployed to the quota's namespace is counted. */
  readonly isComplete: boolean;
  readonly imported: Provenance | undefined;
  readonly hard: Totals;
  /** One line for each key of `spec.hard` that workloads or PVCs can be charged to. */
  readonly lines: readonly ({
    readonly key: string;
    readonly written: string;
    readonly allowed: bigint | undefined;
  } & Readonly<Record<Phase, Breakdown>>)[];
}

/** What a quota would have to allow in one namespace. */
export interface QuotaNeeds {
  readonly targets: readonly ReportTarget[];
  readonly namespace: string | undefined;
  readonly workloadCount: number;
  /** Here each phase includes the previous one, so `rollout` assumes that every autoscaler is at its maximum. */
  readonly lines: readonly ({ readonly key: string } & Readonly<Record<Phase, bigint>>)[];
  /** The keys that are left out because a quota on them would reject pods, with the containers that lack the value. */
  readonly omittedKeys: readonly { readonly key: string; readonly containers: readonly string[] }[];
  /** The LimitRanges whose defaults are counted. */
  readonly limitRanges: readonly string[];
  readonly quotas: readonly string[];
  readonly hasEstimates: boolean;
  /** The workloads that may need more than is counted. Each reason is a clause in lower case. */
  readonly uncertainties: readonly { readonly name: string; readonly reason: string }[];
  readonly notCounted: readonly NotCounted[];
}

/** The properties of a pod that decide how early it is evicted under memory pressure. */
export interface EvictionCandidate extends Pick<WorkloadEntry, 'source' | 'locateSizes'> {
  readonly name: string;
  readonly qosClass: QosClass | undefined;
  readonly memoryRequest: bigint;
  /** Undefined if the pod's memory is unlimited. */
  readonly memoryLimit: bigint | undefined;
  readonly priority: number | undefined;
}

/** One set of nodes, and what a target requests of it. */
export interface NodesEntry {
  readonly target: ReportTarget;
  readonly count: number;
  readonly isComplete: boolean;
  readonly imported: Provenance | undefined;
  readonly lines: readonly {
    readonly resource: string;
    readonly allocatable: bigint | undefined;
    readonly requests: Breakdown;
    /** `none` means that some pod has no limit. */
    readonly limits: Breakdown | 'none' | undefined;
    /** The amount that plain files in other folders request of the same nodes. */
    readonly elsewhere: bigint;
  }[];
  /** The workloads in the order in which the kubelet would evict their pods. */
  readonly evictionOrder: readonly EvictionCandidate[];
}
