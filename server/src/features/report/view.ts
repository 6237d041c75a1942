// The report as it is shown: figures are already words, so that a client needs no Kubernetes logic.
import type { Location } from '../../analysis/results';

export interface Cell {
  readonly text: string;
  /** What to sort by. */
  readonly order: number;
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
  readonly workloads: readonly WorkloadRow[];
  readonly quotas: readonly QuotaView[];
  readonly nodes: readonly NodesView[];
  readonly notCounted: readonly { name: string; namespace: string; reason: string; location: Location }[];
}

export interface Report {
  readonly targets: readonly { id: string; label: string }[];
  readonly selected: string | undefined;
  readonly view: TargetView | undefined;
  /** One line on all that is left out, in any target. */
  readonly notCounted?: string | undefined;
}
