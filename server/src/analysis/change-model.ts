// The differences between a baseline and the workspace, as plain data. Every output format is printed from this model.
import type { QosClass } from '../kubernetes/admission/qos';
import type { Total } from '../kubernetes/objects/amount';
import type { Pin } from '../targets/pins';
import type { Billed, ReportTarget, Sum, WorkloadEntry } from './report-model';
import type { Diagnostic, Location, NotCounted } from './results';

export interface ChangeOptions {
  /** The files to compare. A file may exist on only one side. */
  readonly paths: readonly string[];
  /** The paths whose content differs between the two sides. */
  readonly changed: ReadonlySet<string>;
  /** The submodules whose commit has changed, and whose files are not available on both sides. */
  readonly unreadableSubmodules: readonly string[];
  /** Displayed paths are relative to this folder, where possible. */
  readonly base?: string | undefined;
}

export interface ChangeModel {
  /** The environments in which something differs, sorted by title. */
  readonly environments: readonly EnvironmentChange[];
  /** The new, worse and resolved findings that are not listed under a namespace in `environments`. */
  readonly findings: readonly FindingChange[];
  /** The parts of the change that could not be compared, and that are not listed under a namespace. */
  readonly notCompared: readonly NotCompared[];
  /** The workloads, charts and files that could not be counted on either side, and that the change does not touch. */
  readonly notCounted: readonly NotCounted[];
  readonly movedPins: readonly MovedPin[];
  /** The changed files that an environment deploys from a tag or a commit, so that the change does not reach it. */
  readonly heldByPins: readonly { environment: string; pins: readonly Pin[]; files: readonly string[] }[];
}

/** The tags and commits of one deployer on each side. A side without any deploys the working tree. */
export interface MovedPin extends Readonly<Record<'before' | 'after', readonly Pin[]>> {
  readonly environment: string;
}

/** An item in the baseline (`before`) and in the workspace (`after`). It is undefined where it does not exist. */
export interface Versions<T> {
  readonly before: T | undefined;
  readonly after: T | undefined;
}

/** Versions of which at least one exists. `latest` is `after`, or `before` if the item was removed. */
export type VersionPair<T> = Versions<T> & { readonly latest: T };

/** Returns a pair for each later item, and then one for each earlier item that no later item was matched with. */
export function pairVersions<T>(
  earlier: readonly T[],
  later: readonly T[],
  earlierByLater: Map<T, T>,
): VersionPair<T>[] {
  const matched = new Set(earlierByLater.values());
  return [
    ...later.map((item) => ({ before: earlierByLater.get(item), after: item, latest: item })),
    ...earlier.filter((item) => !matched.has(item)).map((item) => ({ before: item, after: undefined, latest: item })),
  ];
}

export interface EnvironmentChange {
  readonly target: ReportTarget;
  readonly growth: Growth;
  readonly namespaces: readonly NamespaceChange[];
}

export interface NamespaceChange {
  readonly target: ReportTarget;
  readonly namespace: string | undefined;
  // These two sums leave out the workloads that could be counted on only one side.
  readonly before: Sum;
  readonly after: Sum;
  /** For each side, whether anything is deployed to the namespace, even something that could not be counted. */
  readonly existed: Readonly<Record<'before' | 'after', boolean>>;
  readonly growth: Growth;
  /** True if everything that is deployed to the namespace is counted on both sides. */
  readonly isComplete: boolean;
  readonly hasEstimates: boolean;
  readonly workloads: readonly WorkloadChange[];
  /** Every line of the namespace's quotas, changed or not. */
  readonly quotaLines: readonly QuotaLineChange[];
  readonly findings: readonly FindingChange[];
  readonly notCompared: readonly NotCompared[];
}

/** The resources of a PVC, or of the pods of a workload that share a template. An undefined figure is unknown. */
export interface WorkloadSize extends Pick<
  WorkloadEntry,
  'replicas' | 'onEachNode' | 'containers' | 'pod' | 'sum' | 'isEstimate'
> {
  readonly isClaim: boolean;
  readonly isJob: boolean;
  readonly qosClass: QosClass | undefined;
  /** The minimum and maximum number of pods, if the workload may run more or fewer than `replicas`. */
  readonly autoscaled: { readonly least: number; readonly most: number } | undefined;
  /** The storage of one pod, or of the PVC. */
  readonly storage: Total;
}

export interface WorkloadChange extends Versions<WorkloadSize> {
  readonly kind: string;
  readonly name: string | undefined;
  readonly podSet: string;
  /** For a removed workload, this is its location in the baseline. */
  readonly location: Location | undefined;
  /** The line, in a changed file, that sets the value that differs. */
  readonly setAt: Location | undefined;
  readonly growth: Growth;
}

/** The later amounts minus the earlier ones, which may be negative. Only amounts known on both sides are included. */
export interface Growth {
  readonly pods: number;
  /** The change in pods with every autoscaler at its maximum. */
  readonly mostPods: number;
  /** The change in CPU, memory, GPUs and storage. */
  readonly requests: ReadonlyMap<string, bigint>;
  readonly limits: ReadonlyMap<string, bigint>;
  /** The change in requests per node, for DaemonSets whose nodes are unknown. */
  readonly onEachNode: ReadonlyMap<string, bigint>;
  /** The change in the amounts from which the cost is calculated. */
  readonly billed: Billed;
  /** True if Jobs, which are left out of the cost, account for some of the change in requests. */
  readonly hasJobs: boolean;
  /** The number of workloads that have changed by an unknown amount. */
  readonly unknownWorkloadCount: number;
}

export interface QuotaLineUse {
  /** The quota's `hard` value, or undefined if that is an unresolved variable. */
  readonly allowed: bigint | undefined;
  readonly used: Total;
  readonly isComplete: boolean;
}

export interface QuotaLineChange extends Versions<QuotaLineUse> {
  readonly quota: string | undefined;
  readonly key: string;
  /** For a removed line, this is its location in the baseline. */
  readonly location: Location | undefined;
}

export function isSameUse({ before, after }: QuotaLineChange): boolean {
  return !!before && !!after && before.allowed === after.allowed && before.used.nanos === after.used.nanos;
}

export const CHANGE_STATUSES = ['new', 'worse', 'cured'] as const;

/** A finding that the change adds, worsens or resolves. The JSON output calls a resolved finding `cured`. */
export interface FindingChange {
  readonly status: (typeof CHANGE_STATUSES)[number];
  /** For a resolved finding, this is the diagnostic in the baseline. */
  readonly diagnostic: Diagnostic;
}

/** A workload, chart or file that the change touches but that could not be counted, so the effect is unknown. */
export interface NotCompared extends NotCounted {
  readonly side: 'before' | 'after' | 'both';
  readonly sizes: readonly WrittenSizeChange[];
  /** True if the change may alter this item's requests, in which case `diff` and `check --since` cannot pass. */
  readonly isBlocking: boolean;
  /** True if a `render-failed` finding already reports the cause. */
  readonly hasFinding?: boolean;
}

/** A request, limit, replica count or quota whose text has changed, but that belongs to no compared workload. */
export interface WrittenSizeChange extends Versions<string> {
  /** The end of the field's path, such as `resources.requests.cpu`. */
  readonly key: string;
  /** For a removed size, this is its location in the baseline. */
  readonly location: Location;
}
