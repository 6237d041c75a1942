/** The configurable safety margins and reporting thresholds of right-sizing. */
export interface Margins {
  /** The percentages added to CPU's 95th percentile, to memory's peak, and to the limit of an OOM kill. */
  readonly cpuMargin: number;
  readonly memoryMargin: number;
  readonly killMargin: number;
  /** A CPU limit is reported from this percentage of throttled periods. */
  readonly throttledPercent: number;
  /** A request is reported if the unneeded part is at least this percentage of it, and also at least this amount. */
  readonly wastePercent: number;
  readonly wasteCpu: string;
  readonly wasteMemory: string;
}

export const DEFAULT_MARGINS: Margins = {
  cpuMargin: 0,
  memoryMargin: 15,
  killMargin: 25,
  throttledPercent: 25,
  wastePercent: 50,
  wasteCpu: '100m',
  wasteMemory: '128Mi',
};

export function addPercent(nanos: bigint, percent: number): bigint {
  return (nanos * BigInt(100 + percent)) / 100n;
}
