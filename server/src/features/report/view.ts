// The report as it is sent to the editor. Figures are already formatted, so a client needs no Kubernetes logic.
import type { Location } from '../../analysis/results';

export interface Cell {
  readonly text: string;
  /** The value by which the column is sorted. */
  readonly order: number;
}

/** The totals for all pods of a row. */
export interface Figures {
  readonly pods: Cell;
  readonly cpuRequest: Cell;
  readonly cpuLimit: Cell;
  readonly memoryRequest: Cell;
  readonly memoryLimit: Cell;
  /** The cost per month. */
  readonly cost: Cell;
  /** The storage and its part of the cost, such as "$20 for 500Gi". Empty if no storage is requested. */
  readonly storage: string;
  /** True if every figure is unknown. */
  readonly isBlank: boolean;
}

/** A finding that explains why pods are rejected, stay Pending or cannot be updated. */
export interface ReportedProblem {
  /** The kind and name of the workload. */
  readonly name: string;
  /** The text that follows the name, starting with a space or a colon. */
  readonly text: string;
  readonly location: Location | undefined;
}

/** Selects a detail page of the report: a target, or one of its namespaces. */
export interface ReportScope {
  readonly target: string;
  /** An empty string selects the objects that have no namespace. */
  readonly namespace?: string | undefined;
}

export interface FitVerdict {
  /** A sentence on what is requested. */
  readonly summary: string;
  /** A sentence on whether that fits the quotas and the nodes. */
  readonly answer: string;
  readonly isTrouble: boolean;
}

/** One bar in the chart of who requests what. Percentages are of all requests. */
export interface Share {
  readonly name: string;
  readonly note: string;
  readonly cpu: { readonly text: string; readonly percent: number };
  readonly memory: { readonly text: string; readonly percent: number };
  /** A click opens `scope` or `location`. Neither is set for the bar that combines the smallest requesters. */
  readonly scope?: ReportScope | undefined;
  readonly location?: Location | undefined;
}

export interface OverviewRow {
  readonly name: string;
  readonly scope: ReportScope;
  /** The total of what always runs. */
  readonly total: Figures;
  /** The total of the Jobs, CronJobs and hooks, if there are any. */
  readonly jobs: Figures | undefined;
  /** The fullest quota line, such as "requests.cpu 213%". */
  readonly quota: (Cell & { readonly over: boolean }) | undefined;
  /** Short descriptions of problems, such as "4 pods rejected". */
  readonly troubles: readonly string[];
  /** A text such as "at v1.2.0", if anything is deployed from a tag or a commit. */
  readonly revisions?: string | undefined;
  /** A text such as "2 not counted", or empty. */
  readonly notCounted: string;
  /** A remark on what the values of unfetched releases request, or empty. */
  readonly unfetched: string;
  /** The row has no workload and no quota, only releases that are not fetched. */
  readonly isOnlyUnfetched: boolean;
  /** Why the row is no environment, such as "base". Undefined for an environment. */
  readonly notDeployed?: string | undefined;
}

export interface RankedWorkload {
  readonly name: string;
  /** The workload's kind, and where it runs. */
  readonly note: string;
  readonly location: Location | undefined;
  readonly text: string;
}

export interface MeasuredView {
  /** Sentences on how much is wasted, and how many workloads are at risk. */
  readonly summary: string;
  /** Sentences on how many workloads were measured, from which source and when. */
  readonly note: string;
  /** Both rankings have the worst workload first. */
  readonly risks: readonly RankedWorkload[];
  readonly waste: readonly RankedWorkload[];
}

export interface Overview {
  /** Undefined if nothing was measured. */
  readonly measured?: MeasuredView | undefined;
  readonly verdict: FitVerdict;
  readonly environments: readonly (OverviewRow & { readonly namespaces: readonly OverviewRow[] })[];
  /** The total of the only environment. Several environments may be alternatives, and so have no total. */
  readonly total?: Figures | undefined;
  /** A line on what is checked but is in no environment. */
  readonly notDeployed?: string | undefined;
  readonly shares: readonly Share[];
  readonly costNote: string;
  /** The gaps that belong to no known environment. */
  readonly notCounted: TargetView['notCounted'];
}

/** The cells of `Figures` that a row repeats here are for one pod. */
export interface WorkloadRow extends Pick<Figures, 'cpuRequest' | 'cpuLimit' | 'memoryRequest' | 'memoryLimit'> {
  readonly kind: string;
  readonly name: string;
  readonly namespace: string;
  readonly location: Location | undefined;
  readonly qosClass: string;
  readonly replicas: Cell;
  /** True if some of the workload's pods are rejected or stay Pending. */
  readonly short: boolean;
  /** True for a Job, a CronJob or a hook. */
  readonly isJob: boolean;
  /** Short notes, such as "4 pods rejected". */
  readonly remarks: readonly string[];
  readonly total: Figures;
  /** The requests of one pod in a few words. Empty if the workload has exactly one pod. */
  readonly eachPod: string;
}

export interface Segment {
  readonly name: string;
  readonly amount: string;
  readonly percent: number;
  readonly location: Location | undefined;
}

export interface Bar {
  /** A text such as "6 (150%, over)". */
  readonly figure: string;
  /** The total as a percentage of what is allowed. */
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
  readonly verdict: FitVerdict;
  readonly problems: readonly ReportedProblem[];
  /** The total of what always runs. */
  readonly total: Figures;
  /** The total of the Jobs, CronJobs and hooks, if there are any. */
  readonly jobs: Figures | undefined;
  readonly shares: readonly Share[];
  /** States the order of admission and scheduling that the workloads' figures assume, if the order matters. */
  readonly note: string;
  readonly costNote: string;
  readonly workloads: readonly WorkloadRow[];
  readonly quotas: readonly QuotaView[];
  readonly nodes: readonly NodesView[];
  readonly notCounted: readonly { name: string; namespace: string; reason: string; location: Location }[];
}

export interface Report {
  readonly overview: Overview;
  /** Set while renders are running. The total is 0 until it is known, and may grow. */
  readonly progress?: { readonly done: number; readonly total: number } | undefined;
  readonly targets: readonly { id: string; label: string }[];
  readonly selected: string | undefined;
  readonly view: TargetView | undefined;
  /** One line that summarises everything that is not counted, in any target. */
  readonly notCounted?: string | undefined;
  /** True if fetching remote charts and bases would get more counted. */
  readonly canFetch: boolean;
}
