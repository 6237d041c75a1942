/** The choices that the method leaves open. */
export interface Margins {
  /** In percent, above CPU's 95th percentile, memory's peak, and the limit at which a container was killed. */
  readonly cpuMargin: number;
  readonly memoryMargin: number;
  readonly killMargin: number;
  /** From this percentage of throttled periods, a CPU limit is reported. */
  readonly throttledPercent: number;
  /** A request is reported where this share of it, and also this amount, is more than is needed. */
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

export function plusPercent(nanos: bigint, percent: number): bigint {
  return (nanos * BigInt(100 + percent)) / 100n;
}
