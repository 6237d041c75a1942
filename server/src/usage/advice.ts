// The method: from a container's measured use to what it should ask for, before policy has a say.
import type { Subject } from '../capacity/predictions';
import type { KubernetesObject } from '../kubernetes/objects/objects';
import type { Container } from '../kubernetes/objects/pod';
import { COMPUTE, type ComputeResource } from '../kubernetes/objects/resource-names';
import { largest } from '../kubernetes/quantity';
import { autoscalersOn } from './autoscaled';
import { plusPercent, type Margins } from './margins';
import { isBatch, NOTICEABLE_THROTTLING, scarcityOf, type Measurement, type Use } from './measurement';
import { roundedUp } from './round-values';

/** A memory limit is too near once the peak is above this percentage of it. */
const NEAR_PERCENT = 90n;
/** How far, in percent, a limit that throttles is raised. */
const THROTTLING_MARGIN = 50;
const FEW_SAMPLES = 10;

export interface Advice {
  readonly resource: ComputeResource;
  readonly use: Use;
  /** The one figure that stands for its use. */
  readonly used: bigint | undefined;
  /** Its real need is at least, or at most, what was measured. */
  readonly bound: 'least' | 'most' | undefined;
  /** A round value. Undefined where none is advised, and `withheld` says why, in words that can follow a colon. */
  readonly request: bigint | undefined;
  readonly withheld: string | undefined;
  /** A round value that a limit must reach, if there is one. */
  readonly limit: bigint | undefined;
  /** A limit below this is doing harm, or is about to. */
  readonly safeLimit: bigint | undefined;
  /** Why the evidence cannot support a lower limit, in words that can follow "held by". */
  readonly limitHeldBy: string | undefined;
  /** A ConfigMap in its environment that sizes a heap, which is not read. */
  readonly heapSetter: string | undefined;
}

export interface MeasuredContainer extends Readonly<Partial<Record<ComputeResource, Advice>>> {
  readonly measurement: Measurement;
  /** The kubectl context that was measured. */
  readonly context: string;
  /** The Rollout that runs the pods, where this workload only holds the template that its `workloadRef` names. */
  readonly runBy: Subject | undefined;
  readonly margins: Margins;
  /** In whole days. */
  readonly age: number;
}

/** The measured containers of one pod, by name. */
export type Measured = ReadonlyMap<string, MeasuredContainer>;
export const NOT_MEASURED: Measured = new Map();

type Needs = Pick<Advice, 'bound' | 'request' | 'limit' | 'safeLimit'>;

export function adviceFor(
  measurement: Measurement,
  container: Container,
  { autoscalers, heapSetter }: { autoscalers: readonly KubernetesObject[]; heapSetter: string | undefined },
  margins: Margins,
): Partial<Record<ComputeResource, Advice>> {
  const scarcity = scarcityOf(measurement, container.role === 'init');
  const all = COMPUTE.flatMap((resource): [ComputeResource, Advice][] => {
    const use = measurement[resource];
    if (!use) return [];
    const written = autoscalersOn(autoscalers, container, resource);
    const [scaledBy, setBy] = [written.scaledBy ?? use.scaledBy, written.setBy ?? use.setBy];
    const observed = resource === 'cpu' ? use.p95 : use.peak;
    const used =
      observed === undefined
        ? (use.recommended ?? use.sample)
        : largest(observed, use.isFloor ? undefined : use.recommended);
    const limitHeldBy = findGapInEvidence(measurement, container, resource);
    const { bound, ...needs } = needsOf(resource, use, margins);
    const withheld =
      (setBy && `${setBy} sets it`) ??
      (scaledBy && `${scaledBy} scales on it`) ??
      (scarcity && `it rests on ${scarcity}`) ??
      (needs.request === undefined ? 'its source gave no figure' : undefined);
    // A horizontal autoscaler compares use with the request, so a limit that is too low is still worth raising.
    const { limit, safeLimit } = (setBy ?? scarcity) ? { limit: undefined, safeLimit: undefined } : needs;
    const request = withheld ? undefined : needs.request;
    return [[resource, { resource, use, used, bound, request, withheld, limit, safeLimit, limitHeldBy, heapSetter }]];
  });
  return Object.fromEntries(all);
}

/** A request may rest on a percentile or an estimate. A limit is a hard bound, so it needs the peak, and for memory every kill. */
function findGapInEvidence(
  measurement: Measurement,
  container: Container,
  resource: ComputeResource,
): string | undefined {
  const { source, samples = Infinity } = measurement;
  const { peak, kills, lacks, days } = measurement[resource] ?? {};
  // KRR adds up the samples of all pods, so many brief runs pass its threshold.
  const mayBeBrief = source === 'krr' && isBatch(measurement);
  if (container.role === 'init' || samples < FEW_SAMPLES || mayBeBrief) return 'runs that are too short to show a peak';
  if (resource === 'cpu' && (peak === undefined || source === 'krr' || source === 'vpa')) return 'an unknown CPU peak';
  if (resource === 'memory' && (kills === undefined || lacks === 'latest-kills')) return 'unknown OOM kills';
  const missesLatestDay = days !== undefined && days.at(-1) === undefined && !isBatch(measurement);
  return lacks !== undefined || missesLatestDay ? 'missing data for the latest hour' : undefined;
}

/** Where readings from two sources were merged, the higher need counts. */
function needsOf(resource: ComputeResource, use: Use, margins: Margins): Needs {
  const recommended = recommendedNeeds(resource, use);
  const observed =
    resource === 'cpu'
      ? use.p95 !== undefined && cpuNeeds(use, use.p95, margins)
      : use.peak && memoryNeeds(use, use.peak, margins);
  if (!observed) return recommended;
  if (use.isFloor) return observed;
  const [request, limit, safeLimit] = (['request', 'limit', 'safeLimit'] as const).map(
    (key) => largest(0n, observed[key], recommended[key]) || undefined,
  );
  return { bound: observed.bound, request, limit, safeLimit };
}

function recommendedNeeds(resource: ComputeResource, use: Use): Needs {
  const request = use.recommended === undefined ? undefined : roundedUp(resource, use.recommended);
  if (use.isFloor) return { bound: 'most', request, limit: undefined, safeLimit: undefined };
  const safeLimit = use.kills ? use.recommended : undefined;
  return { bound: undefined, request, limit: request, safeLimit };
}

function cpuNeeds({ peak, throttled = 0, limit }: Use, p95: bigint, margins: Margins): Needs {
  const request = roundedUp('cpu', plusPercent(p95, margins.cpuMargin));
  const bound = throttled >= NOTICEABLE_THROTTLING ? 'least' : undefined;
  if (throttled === 0 || throttled < margins.throttledPercent)
    return { bound, request, limit: roundedUp('cpu', largest(request, peak)), safeLimit: undefined };
  // A throttled period uses the whole limit, so one that was not recorded can have been no higher than this.
  const throttledAt = limit ?? (p95 * 100n) / BigInt(Math.ceil(throttled));
  const relieved = limit === undefined ? throttledAt + 1n : plusPercent(limit, THROTTLING_MARGIN);
  return { bound, request, limit: roundedUp('cpu', largest(request, peak, relieved)), safeLimit: throttledAt + 1n };
}

function memoryNeeds({ kills, limit }: Use, peak: bigint, { memoryMargin, killMargin }: Margins): Needs {
  const afterKill = kills ? plusPercent(limit ?? peak, killMargin) : undefined;
  const withMargin = plusPercent(peak, memoryMargin);
  const near = (peak * 100n) / NEAR_PERCENT;
  const request = roundedUp('memory', largest(withMargin, afterKill));
  return {
    bound: kills && limit === undefined ? 'least' : undefined,
    request,
    limit: request,
    safeLimit: largest(near < withMargin ? near : withMargin, afterKill),
  };
}
