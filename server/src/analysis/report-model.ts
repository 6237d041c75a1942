// The capacity report as plain data, with exact quantities. Each printer reads this and nothing else.
import type { Prices } from '../config/prices';
import type { QosClass } from '../kubernetes/admission/qos';
import type { Total, Totals } from '../kubernetes/objects/amount';
import type { Container } from '../kubernetes/objects/pod';
import type { ComputeResource } from '../kubernetes/objects/resource-names';
import type { Provenance } from '../targets/snapshot';
import type { MeasuredContainer } from '../usage/advice';
import type { Location, NotCounted } from './results';

export interface ReportModel {
  /** By title. */
  readonly targets: readonly ReportTarget[];
  readonly workloads: readonly WorkloadEntry[];
  readonly quotas: readonly QuotaEntry[];
  readonly nodes: readonly NodesEntry[];
  readonly namespaces: readonly NamespaceEntry[];
  readonly environments: readonly EnvironmentEntry[];
  readonly total: Sum;
  readonly fitFindings: readonly FitFinding[];
  readonly notCounted: readonly (NotCounted & { readonly target: ReportTarget | undefined })[];
}

/** The rules whose findings say that a workload or a claim does not fit, the most serious first. */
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

export interface FitFinding {
  readonly target: ReportTarget;
  readonly namespace: string | undefined;
  readonly rule: (typeof FIT_RULES)[number];
  /** Of the workload or the claim, with its kind. */
  readonly name: string;
}

export interface ReportOptions {
  /** The folder that labels are relative to, where they can be. */
  readonly base?: string;
  /** Only the target with this title, or else those with this label. */
  readonly environment?: string | undefined;
}

export interface QuotaChoice extends ReportOptions {
  /** The id of one of the report's targets. */
  readonly target?: string | undefined;
  /** Empty for the objects that name none. */
  readonly namespace?: string | undefined;
}

/** A target, or for plain files a folder, under which entries are listed. */
export interface ReportTarget {
  readonly id: string;
  readonly label: string;
  /** The label as a heading. No two targets have the same. */
  readonly title: string;
  readonly beforeOverlays: boolean;
  /** Of its project. */
  readonly root: string;
  readonly prices: Prices;
}

export interface ObjectEntry {
  readonly target: ReportTarget;
  /** In an environment, the chart, the folder or the configured target that it comes from. */
  readonly part: string | undefined;
  readonly kind: string;
  readonly name: string | undefined;
  readonly namespace: string | undefined;
  readonly location: Location | undefined;
  /** The path of its file, or the id of its render. */
  readonly source: string;
}

export interface RequestsAndLimits {
  readonly requests: Totals;
  readonly limits: Totals;
}

/** One pod set of a workload. An undefined figure is unknown. */
export interface WorkloadEntry extends ObjectEntry {
  readonly podSet: string;
  readonly onEachNode: boolean;
  readonly replicas: number | undefined;
  /** Were it alone in its namespace. */
  readonly admitted: number | undefined;
  /** After the workloads that are listed before it. */
  readonly admittedTogether: number | undefined;
  readonly schedulable: number | undefined;
  /** Of those admitted together, beside the other workloads of its target. */
  readonly scheduledTogether: number | undefined;
  /** That it is deployed like this is a guess. */
  readonly isGuess: boolean;
  /** Its pods are what an operator or an injector makes by default. */
  readonly isEstimate: boolean;
  /** Another definition of the same object is counted in its place. */
  readonly isRepeat: boolean;
  /** For all its pods. */
  readonly sum: Sum;
  readonly qosClass: QosClass | undefined;
  readonly containers: readonly (RequestsAndLimits & Pick<Container, 'name' | 'addedBy'>)[];
  readonly pod: (RequestsAndLimits & { readonly uncapped: readonly string[] }) | undefined;
  readonly measured: MeasuredEntry | undefined;
  /** A warning, if its context was measured and none of the measured names matches a workload. */
  readonly nameMismatch: string | undefined;
}

/** How a workload's values compare with its measured use. */
export interface MeasuredEntry {
  readonly containers: readonly MeasuredContainer[];
  /** What all its pods would request less, were the requests that are far too high right-sized. */
  readonly waste: Totals;
  /** A Job is not, since it runs for only a part of the month. */
  readonly isPriced: boolean;
  /** The gravest first. */
  readonly risks: readonly Risk[];
}

/** From the gravest down. */
export const RISKS = ['killed', 'near-limit', 'throttled', 'under-requested'] as const;

export interface Risk {
  readonly type: (typeof RISKS)[number];
  readonly container: string;
  readonly resource: ComputeResource;
  /** The request, or the limit, that is too low. The limit of a kill may be unknown. */
  readonly value: bigint | undefined;
  /** Use as a percentage of that, or the percentage of throttled periods. */
  readonly percent: number;
}

export function compareRisks(left: Risk, right: Risk): number {
  return RISKS.indexOf(left.type) - RISKS.indexOf(right.type) || right.percent - left.percent;
}

/** What some workloads ask for, admitted or not. */
export interface Sum {
  /** Not exact where the count of some workload is not known. */
  readonly pods: { readonly count: number; readonly exact: boolean };
  readonly requests: Totals;
  /** Without a resource for which some container has no limit. */
  readonly limits: Totals;
  readonly billed: Billed;
}

/** What has a price, under that price's name: with every autoscaler at its minimum, and at its maximum. */
export interface Billed {
  readonly least: Totals;
  readonly most: Totals;
}

export interface EnvironmentEntry extends Sum {
  readonly target: ReportTarget;
  /** Nothing that is deployed to it is left out. */
  readonly isComplete: boolean;
}

export interface NamespaceEntry extends EnvironmentEntry {
  readonly namespace: string | undefined;
}

export interface Consumer {
  readonly name: string;
  readonly location: Location | undefined;
}

/** A sum, and who it is made of. */
export interface Usage {
  readonly total: Total;
  readonly parts: readonly (Consumer & { readonly total: Total })[];
}

/** As written, with every rollout surging at once, or with every autoscaler at its maximum. */
export type Phase = 'steady' | 'rollout' | 'autoscaled';

export interface QuotaEntry extends ObjectEntry {
  /** Nothing that is deployed to its namespace is left out. */
  readonly isComplete: boolean;
  readonly imported: Provenance | undefined;
  readonly hard: Totals;
  /** The keys to which something can be charged. */
  readonly lines: readonly ({
    readonly key: string;
    readonly written: string;
    readonly allowed: bigint | undefined;
  } & Readonly<Record<Phase, Usage>>)[];
}

/** What a quota would have to allow in one namespace. */
export interface QuotaNeeds {
  readonly targets: readonly ReportTarget[];
  readonly namespace: string | undefined;
  readonly workloadCount: number;
  /** Each phase includes the one before it: `rollout` is with every autoscaler at its maximum. */
  readonly lines: readonly ({ readonly key: string } & Readonly<Record<Phase, bigint>>)[];
  /** The keys that would refuse some pods, with the containers that lack their value. */
  readonly withheld: readonly { readonly key: string; readonly containers: readonly string[] }[];
  /** The LimitRanges whose defaults are counted. */
  readonly ranges: readonly string[];
  /** The quotas that it has already. */
  readonly quotas: readonly string[];
  readonly hasEstimates: boolean;
  /** The workloads that may need more than is counted. Each reason can follow a colon. */
  readonly doubts: readonly { readonly name: string; readonly reason: string }[];
  readonly notCounted: readonly NotCounted[];
}

/** How exposed a pod is to eviction under memory pressure. */
export interface Exposure extends Consumer {
  readonly qosClass: QosClass | undefined;
  readonly memoryRequest: bigint;
  /** Undefined when nothing caps it. */
  readonly memoryLimit: bigint | undefined;
  readonly priority: number | undefined;
}

/** One set of nodes, and what a target asks of it. */
export interface NodesEntry {
  readonly target: ReportTarget;
  readonly count: number;
  readonly isComplete: boolean;
  readonly imported: Provenance | undefined;
  readonly lines: readonly {
    readonly resource: string;
    readonly allocatable: bigint | undefined;
    readonly requests: Usage;
    /** `none` where some pod has no limit. */
    readonly limits: Usage | 'none' | undefined;
    /** What plain files in other folders request of the same nodes. */
    readonly elsewhere: bigint;
  }[];
  /** The first to go comes first. */
  readonly evictionOrder: readonly Exposure[];
}
