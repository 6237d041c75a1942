// Turns a container's measured use into recommended requests and limits. Quotas and LimitRanges are applied later.
import type { Subject } from '../capacity/predictions';
import { formatTitle, type KubernetesObject } from '../kubernetes/objects/objects';
import type { Container } from '../kubernetes/objects/pod';
import { COMPUTE, type ComputeResource } from '../kubernetes/objects/resource-names';
import { largest } from '../kubernetes/quantity';
import { findContainerPolicy } from '../kubernetes/vertical-scaling';
import { describeDataShortage, isBatch, NOTICEABLE_THROTTLING, type Measurement, type Use } from './measurement';
import { roundUp } from '../kubernetes/round-values';

/** A memory limit is too near once the peak is above this percentage of it. */
const NEAR_PERCENT = 90n;
/** The percentage by which a CPU limit that causes throttling is raised. */
const THROTTLING_MARGIN = 50;
const FEW_SAMPLES = 10;

export interface Recommendation {
  readonly resource: ComputeResource;
  readonly use: Use;
  /** The figure that summarizes the use: CPU's 95th percentile, memory's peak, or what the source has instead. */
  readonly used: bigint | undefined;
  /** Set if the real need is at least, or at most, what was measured. */
  readonly bound: 'least' | 'most' | undefined;
  /** The rounded request. If it is undefined, `withheld` gives the reason in words that can follow a colon. */
  readonly request: bigint | undefined;
  readonly withheld: string | undefined;
  /** The rounded value that a limit must reach, if the container has a limit. */
  readonly limit: bigint | undefined;
  /** A limit below this value causes throttling or OOM kills, or soon will. */
  readonly safeLimit: bigint | undefined;
  /** Why the evidence cannot support a lower limit, in words that can follow "held by". */
  readonly limitHeldBy: string | undefined;
  /** The title of a ConfigMap of the container that sets a heap size. Its value is not read. */
  readonly heapSetter: string | undefined;
}

export interface MeasuredContainer extends Readonly<Partial<Record<ComputeResource, Recommendation>>> {
  readonly measurement: Measurement;
  /** The kubectl context that was measured. */
  readonly context: string;
  /** The Rollout that runs the pods, where this workload only holds the template that its `workloadRef` names. */
  readonly runBy: Subject | undefined;
  readonly margins: Margins;
  /** The age of the measurement, in whole days. */
  readonly age: number;
}

/** The measured containers of one pod, by name. */
export type Measured = ReadonlyMap<string, MeasuredContainer>;
export const NOT_MEASURED: Measured = new Map();

type Needs = Pick<Recommendation, 'bound' | 'request' | 'limit' | 'safeLimit'>;

export function recommendResources(
  measurement: Measurement,
  container: Container,
  { autoscalers, heapSetter }: { autoscalers: readonly KubernetesObject[]; heapSetter: string | undefined },
  margins: Margins,
): Partial<Record<ComputeResource, Recommendation>> {
  const dataShortage = describeDataShortage(measurement, container.role === 'init');
  const recommendations = COMPUTE.flatMap((resource): [ComputeResource, Recommendation][] => {
    const use = measurement[resource];
    if (!use) return [];
    const fromManifests = findAutoscalersForResource(autoscalers, container, resource);
    const [scaledBy, setBy] = [fromManifests.scaledBy ?? use.scaledBy, fromManifests.setBy ?? use.setBy];
    const observed = resource === 'cpu' ? use.p95 : use.peak;
    const used =
      observed === undefined
        ? (use.recommended ?? use.sample)
        : largest(observed, use.isFloor ? undefined : use.recommended);
    const limitHeldBy = findEvidenceGap(measurement, container, resource);
    const { bound, ...needs } = computeNeeds(resource, use, margins);
    const withheld =
      (setBy && `${setBy} sets this request`) ??
      (scaledBy && `${scaledBy} scales on this request`) ??
      (dataShortage && `the measurement has ${dataShortage}`) ??
      (needs.request === undefined ? 'the source reported no value' : undefined);
    // A horizontal autoscaler compares use with the request, so a limit that is too low is still worth raising.
    const { limit, safeLimit } = (setBy ?? dataShortage) ? { limit: undefined, safeLimit: undefined } : needs;
    const request = withheld ? undefined : needs.request;
    return [[resource, { resource, use, used, bound, request, withheld, limit, safeLimit, limitHeldBy, heapSetter }]];
  });
  return Object.fromEntries(recommendations);
}

/** Says why no limit may be lowered. Unlike a request, a limit needs the true peak, and for memory every OOM kill. */
function findEvidenceGap(measurement: Measurement, { role }: Container, resource: ComputeResource): string | undefined {
  const { source, samples = Infinity } = measurement;
  const { peak, kills, lacks, days } = measurement[resource] ?? {};
  // KRR adds up the samples of all pods, so many brief runs pass its threshold.
  const mayBeBrief = source === 'krr' && isBatch(measurement);
  if (role === 'init' || samples < FEW_SAMPLES || mayBeBrief) return 'runs that are too short to show a peak';
  if (resource === 'cpu' && (peak === undefined || source === 'krr' || source === 'vpa'))
    return 'the lack of a measured CPU peak';
  if (resource === 'memory' && (kills === undefined || lacks === 'latest-kills'))
    return 'the lack of data on OOM kills';
  const missesLatestDay = days !== undefined && days.at(-1) === undefined && !isBatch(measurement);
  return lacks !== undefined || missesLatestDay ? 'missing data for the latest hour' : undefined;
}

/** If observed use and another tool's recommendation were merged, the higher need counts. */
function computeNeeds(resource: ComputeResource, use: Use, margins: Margins): Needs {
  const recommended = computeRecommendedNeeds(resource, use);
  const observed =
    resource === 'cpu'
      ? use.p95 !== undefined && computeCpuNeeds(use, use.p95, margins)
      : use.peak && computeMemoryNeeds(use, use.peak, margins);
  if (!observed) return recommended;
  if (use.isFloor) return observed;
  const [request, limit, safeLimit] = (['request', 'limit', 'safeLimit'] as const).map(
    (key) => largest(0n, observed[key], recommended[key]) || undefined,
  );
  return { bound: observed.bound, request, limit, safeLimit };
}

function computeRecommendedNeeds(resource: ComputeResource, use: Use): Needs {
  const request = use.recommended === undefined ? undefined : roundUp(resource, use.recommended);
  if (use.isFloor) return { bound: 'most', request, limit: undefined, safeLimit: undefined };
  const safeLimit = use.kills ? use.recommended : undefined;
  return { bound: undefined, request, limit: request, safeLimit };
}

function computeCpuNeeds({ peak, throttled = 0, limit }: Use, p95: bigint, margins: Margins): Needs {
  const request = roundUp('cpu', addPercent(p95, margins.cpuMargin));
  const bound = throttled >= NOTICEABLE_THROTTLING ? 'least' : undefined;
  if (throttled === 0 || throttled < margins.throttledPercent)
    return { bound, request, limit: roundUp('cpu', largest(request, peak)), safeLimit: undefined };
  // A throttled period uses the whole limit, which gives an upper bound for a limit that was not recorded.
  const throttledAt = limit ?? (p95 * 100n) / BigInt(Math.ceil(throttled));
  const raisedLimit = limit === undefined ? throttledAt + 1n : addPercent(limit, THROTTLING_MARGIN);
  return { bound, request, limit: roundUp('cpu', largest(request, peak, raisedLimit)), safeLimit: throttledAt + 1n };
}

function computeMemoryNeeds({ kills, limit }: Use, peak: bigint, { memoryMargin, killMargin }: Margins): Needs {
  const neededAfterKill = kills ? addPercent(limit ?? peak, killMargin) : undefined;
  const withMargin = addPercent(peak, memoryMargin);
  const limitAtNearPercent = (peak * 100n) / NEAR_PERCENT;
  const request = roundUp('memory', largest(withMargin, neededAfterKill));
  return {
    bound: kills && limit === undefined ? 'least' : undefined,
    request,
    limit: request,
    // A limit is unsafe if the peak comes near it and it lacks the margin, or if it is too low after an OOM kill.
    safeLimit: largest(limitAtNearPercent < withMargin ? limitAtNearPercent : withMargin, neededAfterKill),
  };
}

/** Returns the titles of the HPA that scales on a container's resource, and of the VPA that sets the resource. */
export function findAutoscalersForResource(
  autoscalers: readonly KubernetesObject[],
  container: Pick<Container, 'name' | 'role' | 'addedBy'>,
  resource: string,
): Pick<Use, 'scaledBy' | 'setBy'> {
  const horizontal = autoscalers.find(
    (autoscaler) =>
      autoscaler.type === 'autoscaler' &&
      container.role !== 'init' &&
      [...autoscaler.utilisation, ...autoscaler.averages].some(
        (target) => target.resource === resource && (target.container ?? container.name) === container.name,
      ),
  );
  const vertical = autoscalers.find(
    (autoscaler) => autoscaler.type === 'vertical-autoscaler' && findContainerPolicy(autoscaler, container, resource),
  );
  return { scaledBy: horizontal && formatTitle(horizontal), setBy: vertical && formatTitle(vertical) };
}

/** The configurable safety margins and reporting thresholds of right-sizing. */
export interface Margins {
  /** The percentage added to CPU's 95th percentile. */
  readonly cpuMargin: number;
  /** The percentage added to memory's peak. */
  readonly memoryMargin: number;
  /** The percentage added to the limit at which a container was OOMKilled. */
  readonly killMargin: number;
  /** A CPU limit is reported from this percentage of throttled periods. */
  readonly throttledPercent: number;
  /** A request is reported if its unneeded part is at least this percentage of it, and at least the amount below. */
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
