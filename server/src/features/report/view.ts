// The report as it is shown: figures are already words, so that a client needs no Kubernetes logic.
import type { Location } from '../../analysis/results';

export interface Cell {
  readonly text: string;
  /** What to sort by. */
  readonly order: number;
}

/** What all the pods of a row ask for. */
export interface Figures {
  readonly pods: Cell;
  readonly cpuRequest: Cell;
  readonly cpuLimit: Cell;
  readonly memoryRequest: Cell;
  readonly memoryLimit: Cell;
  /** For a month. */
  readonly cost: Cell;
}

/** A page of the report below its overview. */
export interface Scope {
  readonly target: string;
  /** Empty for the objects that name none. */
  readonly namespace?: string | undefined;
}

export interface Verdict {
  /** What runs. */
  readonly summary: string;
  /** Whether it fits. */
  readonly answer: string;
  readonly isTrouble: boolean;
}

/** One bar of the picture of where the requests go. Percentages are of the whole. */
export interface Share {
  readonly name: string;
  readonly note: string;
  readonly cpu: { readonly text: string; readonly percent: number };
  readonly memory: { readonly text: string; readonly percent: number };
  /** Where a click leads. Neither is set for the bar of all the others. */
  readonly scope?: Scope | undefined;
  readonly location?: Location | undefined;
}

export interface OverviewRow {
  readonly name: string;
  readonly scope: Scope;
  readonly total: Figures;
  /** Its fullest line, such as "requests.cpu 213%". */
  readonly quota: (Cell & { readonly over: boolean }) | undefined;
  /** Such as "4 pods refused". */
  readonly troubles: readonly string[];
  /** Such as "2 not counted", or empty. */
  readonly notCounted: string;
}

/** A workload in a ranking. */
export interface Ranked {
  readonly name: string;
  /** Its kind, and where it runs. */
  readonly note: string;
  readonly location: Location | undefined;
  /** What it wastes, or what it risks. */
  readonly text: string;
}

export interface MeasuredView {
  /** How much is wasted, and how many are at risk. */
  readonly summary: string;
  /** How many were measured, from what and when. */
  readonly note: string;
  /** The worst first. */
  readonly risks: readonly Ranked[];
  readonly waste: readonly Ranked[];
}

export interface Overview {
  /** Undefined where nothing was measured. */
  readonly measured?: MeasuredView | undefined;
  readonly verdict: Verdict;
  readonly environments: readonly (OverviewRow & { readonly namespaces: readonly OverviewRow[] })[];
  readonly total: Figures;
  readonly shares: readonly Share[];
  /** How the costs were worked out. */
  readonly costNote: string;
  /** What is in no known environment. */
  readonly notCounted: TargetView['notCounted'];
}

export interface WorkloadRow {
  readonly kind: string;
  readonly name: string;
  readonly namespace: string;
  readonly location: Location | undefined;
  readonly qosClass: string;
  readonly replicas: Cell;
  /** Some of its pods are refused or stay Pending. */
  readonly short: boolean;
  /** Such as "4 admitted". */
  readonly remarks: readonly string[];
  readonly total: Figures;
  /** Its requests in a few words, where there are several pods. */
  readonly eachPod: string;
  /** For one pod. */
  readonly cpuRequest: Cell;
  readonly cpuLimit: Cell;
  readonly memoryRequest: Cell;
  readonly memoryLimit: Cell;
}

export interface Segment {
  readonly name: string;
  readonly amount: string;
  readonly percent: number;
  readonly location: Location | undefined;
}

export interface Bar {
  /** Such as "6 (150%, over)". */
  readonly figure: string;
  /** Of what is allowed. */
  readonly percent: number;
  readonly over: boolean;
  readonly segments: readonly Segment[];
}

export interface QuotaLine {
  readonly key: string;
  readonly hard: string;
  readonly steady: Bar;
  readonly rollout: Bar;
  readonly autoscaled: Bar;
}

export interface QuotaView {
  readonly name: string;
  readonly namespace: string;
  readonly location: Location | undefined;
  readonly lines: readonly QuotaLine[];
}

export interface NodesView {
  readonly title: string;
  readonly lines: readonly { resource: string; allocatable: string; requests: Bar; limits: Bar | undefined }[];
  readonly note: string;
  readonly evictionAssumption: string;
  readonly evictionOrder: readonly { name: string; reason: string; location: Location | undefined }[];
}

export interface TargetView {
  readonly measured?: MeasuredView | undefined;
  readonly verdict: Verdict;
  readonly total: Figures;
  readonly shares: readonly Share[];
  /** What it takes to read the workloads' figures. */
  readonly note: string;
  readonly costNote: string;
  readonly workloads: readonly WorkloadRow[];
  readonly quotas: readonly QuotaView[];
  readonly nodes: readonly NodesView[];
  readonly notCounted: readonly { name: string; namespace: string; reason: string; location: Location }[];
}

export interface Report {
  readonly overview: Overview;
  /** Set while programs still run. The total may grow, and is 0 until it is known. */
  readonly progress?: { readonly done: number; readonly total: number } | undefined;
  readonly targets: readonly { id: string; label: string }[];
  readonly selected: string | undefined;
  readonly view: TargetView | undefined;
  /** One line on all that is left out, in any target. */
  readonly notCounted?: string | undefined;
  /** To fetch remote charts and bases would count some of that. */
  readonly canFetch: boolean;
}
