import type { ComputeResource } from '../kubernetes/objects/resource-names';

export const SOURCES = ['prometheus', 'vpa', 'krr', 'metrics-api', 'made-up'] as const;
export type Source = (typeof SOURCES)[number];

/** What is known of one container's use of CPU or of memory. Amounts are in billionths, as quantities are. */
export interface Use {
  readonly typical?: bigint | undefined;
  /** Of CPU, in the busiest pod. */
  readonly p95?: bigint | undefined;
  readonly peak?: bigint | undefined;
  /** The oldest first: CPU's 95th percentile, or memory's peak. Undefined for a day on which it did not run. */
  readonly days?: readonly (bigint | undefined)[] | undefined;
  /** The percentage of CPU periods in which it had to wait. */
  readonly throttled?: number | undefined;
  /** How many of its pods were OOMKilled. Undefined where the source cannot tell. */
  readonly kills?: number | undefined;
  /** The limit at which it was throttled or killed. */
  readonly limit?: bigint | undefined;
  /** Its use at one moment. */
  readonly sample?: bigint | undefined;
  /** Another tool's advice, which has that tool's margins in it. */
  readonly recommended?: bigint | undefined;
  /** That advice is the least that the tool ever gives, so the need may be smaller. */
  readonly isFloor?: boolean | undefined;
  /** The horizontal autoscaler in the cluster that scales on it. */
  readonly scaledBy?: string | undefined;
  /** The vertical autoscaler in the cluster that sets it. */
  readonly setBy?: string | undefined;
  /** What the latest reading did not show, such as `latest-hour` or `latest-kills`. No limit is lowered while it is set. */
  readonly lacks?: string | undefined;
  /** The date of the earlier reading whose kills, throttling, peak or recommendation are still included. */
  readonly keptFrom?: string | undefined;
}

/** The keys in a usage file that this release does not know, by where they stand. They are written back unchanged. */
export type UnknownKeys = Readonly<Record<'document' | 'container' | ComputeResource, object>>;

export interface WorkloadName {
  readonly namespace: string;
  readonly kind: string;
  readonly name: string;
}

export interface ContainerName extends WorkloadName {
  readonly container: string;
}

/** One container of one workload, over all its pods. */
export interface Measurement extends ContainerName, Readonly<Partial<Record<ComputeResource, Use | undefined>>> {
  readonly source: Source;
  readonly date: string;
  /** The whole hours in which some pod ran. Undefined where the source does not say. */
  readonly hours?: number | undefined;
  readonly pods?: number | undefined;
  /** The most that any pod has, of its memory. */
  readonly samples?: number | undefined;
  /** Only for a Job or a CronJob. */
  readonly runs?: number | undefined;
  /** The labels that selected the cluster in a shared store. */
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
export const MOST_DAYS = 90;
export const FEWEST_RUNS = 3;
/** From this many days, a measurement says how old it is. */
export const OLD_DAYS = 30;
/** From this percentage of throttled periods, the measured CPU is less than was wanted. */
export const NOTICEABLE_THROTTLING = 5;

export function keyOfWorkload({ namespace, kind, name }: WorkloadName): string {
  return `${namespace}/${kind}/${name}`;
}

export function keyOfContainer(name: ContainerName): string {
  return `${keyOfWorkload(name)}/${name.container}`;
}

export function daysBetween(earlier: string, later: string): number {
  return (Date.parse(later) - Date.parse(earlier)) / (DAY_HOURS * HOUR_MS);
}

export function isBatch({ kind }: WorkloadName): boolean {
  return kind === 'Job' || kind === 'CronJob';
}

/** Why there is too little data for advice, as a phrase. Each pod is one run of an init container. */
export function scarcityOf({ source, hours, pods = 0, runs }: Measurement, isInit: boolean): string | undefined {
  if (source === 'metrics-api') return 'a single sample';
  if (runs !== undefined) return runs < FEWEST_RUNS ? 'fewer than three runs' : undefined;
  if (hours === undefined || hours >= DAY_HOURS) return undefined;
  if (!isInit) return 'under a day of data';
  return pods < FEWEST_RUNS ? 'fewer than three runs' : undefined;
}

/** 2 where there is enough data for any container, 1 where there is enough only for an init container, and otherwise 0. */
export function rateSufficiency(measurement: Measurement): number {
  return [false, true].filter((isInit) => !scarcityOf(measurement, isInit)).length;
}
