import type { ComputeResource } from '../kubernetes/objects/resource-names';

export const SOURCES = ['prometheus', 'vpa', 'krr', 'metrics-api', 'made-up'] as const;
export type Source = (typeof SOURCES)[number];

/** What is known of one container's use of CPU or of memory. Amounts are in billionths, as quantities are. */
export interface Use {
  readonly typical?: bigint | undefined;
  /** The 95th percentile of CPU use in the busiest pod. */
  readonly p95?: bigint | undefined;
  readonly peak?: bigint | undefined;
  /** CPU's 95th percentile or memory's peak for each day, the oldest first. Undefined for a day without a pod. */
  readonly days?: readonly (bigint | undefined)[] | undefined;
  /** The percentage of CPU periods in which the container was throttled. */
  readonly throttled?: number | undefined;
  /** The number of pods in which the container was OOMKilled. Undefined if the source cannot tell. */
  readonly kills?: number | undefined;
  /** The limit at which the container was throttled or OOMKilled. */
  readonly limit?: bigint | undefined;
  /** The use at a single moment. */
  readonly sample?: bigint | undefined;
  /** Another tool's recommendation, which includes that tool's margins. */
  readonly recommended?: bigint | undefined;
  /** Whether `recommended` is the minimum that the tool ever recommends, so that the need may be smaller. */
  readonly isFloor?: boolean | undefined;
  /** The HPA in the cluster that scales on this resource. */
  readonly scaledBy?: string | undefined;
  /** The VPA in the cluster that sets this resource. */
  readonly setBy?: string | undefined;
  /** What the latest reading did not show, such as `latest-hour` or `latest-kills`. No limit is lowered while it is set. */
  readonly lacks?: string | undefined;
  /** The date of the earlier reading whose kills, throttling, peak or recommendation are still included. */
  readonly keptFrom?: string | undefined;
}

/** The keys in a usage file that this release does not know, by their level. They are written back unchanged. */
export type UnknownKeys = Readonly<Record<'document' | 'container' | ComputeResource, object>>;

export interface WorkloadName {
  readonly namespace: string;
  readonly kind: string;
  readonly name: string;
}

export interface ContainerName extends WorkloadName {
  readonly container: string;
}

/** The measured use of one container of one workload, over all its pods. */
export interface Measurement extends ContainerName, Readonly<Partial<Record<ComputeResource, Use | undefined>>> {
  readonly source: Source;
  readonly date: string;
  /** The whole hours in which some pod ran. Undefined where the source does not say. */
  readonly hours?: number | undefined;
  readonly pods?: number | undefined;
  /** The highest number of memory samples of any one pod. */
  readonly samples?: number | undefined;
  /** The number of runs of a Job or a CronJob. */
  readonly runs?: number | undefined;
  /** The labels that selected the cluster in a Prometheus that several clusters share. */
  readonly labels?: Readonly<Record<string, string>> | undefined;
  /** What a new reading saw completely, and may therefore replace. It is not saved. */
  readonly coverage?: Coverage | undefined;
  readonly unknownKeys?: UnknownKeys | undefined;
}

export interface Coverage {
  /** The hours up to the reading's date that have samples, without a gap. */
  readonly hours?: number;
  /** Whether the cluster's VerticalPodAutoscalers were listed. */
  readonly hasVerticalAutoscalers?: boolean;
}

export const DAY_HOURS = 24;
export const HOUR_MS = 3_600_000;
/** The longest window that can be measured, and the age up to which earlier readings are kept. */
export const MAX_DAYS = 90;
const MIN_RUNS = 3;
/** A measurement of at least this many days is shown with its age. */
export const OLD_DAYS = 30;
/** From this percentage of throttled periods, the measured CPU use understates the need. */
export const NOTICEABLE_THROTTLING = 5;

export function getWorkloadKey({ namespace, kind, name }: WorkloadName): string {
  return `${namespace}/${kind}/${name}`;
}

export function getContainerKey(name: ContainerName): string {
  return `${getWorkloadKey(name)}/${name.container}`;
}

export function daysBetween(earlier: string, later: string): number {
  return (Date.parse(later) - Date.parse(earlier)) / (DAY_HOURS * HOUR_MS);
}

export function isBatch({ kind }: WorkloadName): boolean {
  return kind === 'Job' || kind === 'CronJob';
}

/** Returns a phrase if there is too little data to recommend from. Each pod is one run of an init container. */
export function describeDataShortage(
  { source, hours, pods = 0, runs }: Measurement,
  isInit: boolean,
): string | undefined {
  if (source === 'metrics-api') return 'only one sample';
  if (runs !== undefined) return runs < MIN_RUNS ? 'fewer than three runs' : undefined;
  if (hours === undefined || hours >= DAY_HOURS) return undefined;
  if (!isInit) return 'less than a day of data';
  return pods < MIN_RUNS ? 'fewer than three runs' : undefined;
}

/** Returns 2 if the data suffices for any container, 1 if it suffices only for an init container, and otherwise 0. */
export function rateSufficiency(measurement: Measurement): number {
  return [false, true].filter((isInit) => !describeDataShortage(measurement, isInit)).length;
}
