// What differs between a baseline and the workspace, as plain data. Each printer reads this and nothing else.
import type { QosClass } from '../kubernetes/admission/qos';
import type { Total } from '../kubernetes/objects/amount';
import type { Billed, ReportTarget, Sum, WorkloadEntry } from './report-model';
import type { Diagnostic, Location, NotCounted } from './results';

export interface ChangeOptions {
  /** The files to compare, of either side. */
  readonly paths: readonly string[];
  /** The files that differ. */
  readonly changed: ReadonlySet<string>;
  /** The submodules that have moved, and whose files are not at hand on both sides. */
  readonly unreadable: readonly string[];
  /** The folder that labels are relative to, where they can be. */
  readonly base?: string | undefined;
}

export interface ChangeModel {
  /** Those in which something differs, by title. */
  readonly environments: readonly EnvironmentChange[];
  /** Both lists have what belongs to no one of those namespaces. */
  readonly findings: readonly FindingChange[];
  readonly notCompared: readonly NotCompared[];
  /** What is counted on neither side, and shows no sign of a change. */
  readonly notCounted: readonly NotCounted[];
}

/** Undefined on the side where it does not exist. */
export interface Versions<T> {
  readonly before: T | undefined;
  readonly after: T | undefined;
}

export interface EnvironmentChange {
  readonly target: ReportTarget;
  readonly growth: Growth;
  readonly namespaces: readonly NamespaceChange[];
}

export interface NamespaceChange {
  readonly target: ReportTarget;
  readonly namespace: string | undefined;
  /** Both are without what is counted on one side only. */
  readonly before: Sum;
  readonly after: Sum;
  /** False for a side on which it has no workload, claim or quota, and nothing that is not counted. */
  readonly existed: Readonly<Record<'before' | 'after', boolean>>;
  readonly growth: Growth;
  /** Nothing that is deployed to it is left out, on either side. */
  readonly isComplete: boolean;
  readonly hasEstimates: boolean;
  /** And claims. */
  readonly workloads: readonly WorkloadChange[];
  /** All its quotas' lines, changed or not. */
  readonly quotaLines: readonly QuotaLineChange[];
  readonly findings: readonly FindingChange[];
  readonly notCompared: readonly NotCompared[];
}

/** What one pod set of a workload asks for, or one claim. An undefined figure is unknown. */
export interface Size extends Pick<
  WorkloadEntry,
  'replicas' | 'onEachNode' | 'containers' | 'pod' | 'sum' | 'isEstimate'
> {
  readonly isClaim: boolean;
  readonly isJob: boolean;
  readonly qosClass: QosClass | undefined;
  /** Where it may run more or fewer pods than `replicas`. */
  readonly autoscaled: { readonly least: number; readonly most: number } | undefined;
  /** For one pod, or the claim's own. */
  readonly storage: Total;
}

export interface WorkloadChange extends Versions<Size> {
  readonly kind: string;
  readonly name: string | undefined;
  readonly podSet: string;
  /** In the baseline, for one that is gone. */
  readonly location: Location | undefined;
  /** The line of a changed file that sets what differs. */
  readonly setAt: Location | undefined;
  readonly growth: Growth;
}

/** After less before, and so possibly negative. Only what is known on both sides is in it. */
export interface Growth {
  readonly pods: number;
  /** With every autoscaler at its maximum. */
  readonly mostPods: number;
  /** Of CPU, memory, GPUs and storage. */
  readonly requests: ReadonlyMap<string, bigint>;
  readonly limits: ReadonlyMap<string, bigint>;
  /** The requests of DaemonSets whose nodes are not known. */
  readonly onEachNode: ReadonlyMap<string, bigint>;
  readonly billed: Billed;
  /** Some of the requests are those of Jobs, which have no price. */
  readonly hasJobs: boolean;
  /** How many workloads have changed by an amount that is not known. */
  readonly unknown: number;
}

export interface QuotaLineUse {
  /** Undefined for a placeholder. */
  readonly allowed: bigint | undefined;
  readonly used: Total;
  readonly isComplete: boolean;
}

export interface QuotaLineChange extends Versions<QuotaLineUse> {
  readonly quota: string | undefined;
  readonly key: string;
  /** In the baseline, for one that is gone. */
  readonly location: Location | undefined;
}

export function isSameUse({ before, after }: QuotaLineChange): boolean {
  return !!before && !!after && before.allowed === after.allowed && before.used.nanos === after.used.nanos;
}

export interface FindingChange {
  readonly status: 'new' | 'worse' | 'cured';
  /** In the baseline, for one that is cured. */
  readonly diagnostic: Diagnostic;
}

export interface NotCompared extends NotCounted {
  /** Where it is not counted. */
  readonly side: 'before' | 'after' | 'both';
  readonly sizes: readonly WrittenSizeChange[];
  /** The change may alter what is requested there, so the gate cannot pass it. */
  readonly isBlocking: boolean;
  /** A `render-failed` finding reports it already. */
  readonly hasFinding?: boolean;
}

/** A request, a limit, a replica count or a quota that has changed in the text, and in no compared workload. */
export interface WrittenSizeChange extends Versions<string> {
  /** Such as `resources.requests.cpu`. */
  readonly key: string;
  /** In the baseline, for one that is removed. */
  readonly location: Location;
}
