// Adds up requests, limits and billed amounts, and breaks a total down by the objects that contribute to it.
import type { Contribution } from '../../capacity/totals';
import type { Admission } from '../../kubernetes/admission/admit';
import {
  addInto,
  plus,
  scaleTotals,
  times,
  toTotals,
  UNKNOWN_TOTAL,
  ZERO_TOTAL,
  type Side,
  type Total,
  type Totals,
} from '../../kubernetes/objects/amount';
import { formatTitle, isLongRunning, type KubernetesObject } from '../../kubernetes/objects/objects';
import { isCapped } from '../../kubernetes/objects/pod';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { computePodRange, type Prediction } from '../../kubernetes/predict';
import { sumStorage } from '../../kubernetes/quota/charges';
import { getNode } from '../../syntax/tree';
import type { AnalysisContext } from '../context';
import { findSourceLocation } from '../diagnostics/locations';
import type { Billed, Breakdown, Sum, WorkloadEntry } from '../report-model';
import type { Location } from '../results';

/** Whether an object uses quota. A PodTemplate, for example, describes a pod but runs none. */
export function isCharged({ object }: Prediction): boolean {
  return !object.uncharged && !(object.type === 'workload' && object.shape === 'template');
}

export function runsPods(prediction: Prediction): boolean {
  return isCharged(prediction) && prediction.object.type === 'workload' && prediction.replicas !== 0;
}

export function sumPrediction(prediction: Prediction): Sum {
  if (!isCharged(prediction)) return addSums([]);
  const billed = computeBilled(prediction);
  if (!runsPods(prediction)) return { ...addSums([]), billed };
  const { admission, replicas, minReplicas } = prediction;
  const sumResource = (side: Side, resource: string): [string, Total] => {
    const perPod = admission ? (admission[side].get(resource) ?? ZERO_TOTAL) : UNKNOWN_TOTAL;
    const total = times(perPod, replicas ?? minReplicas);
    return [resource, replicas === undefined && perPod !== ZERO_TOTAL ? { ...total, exact: false } : total];
  };
  const capped = COMPUTE.filter((resource) => !admission || isCapped(admission.pod, resource));
  return {
    pods: { count: replicas ?? minReplicas, exact: replicas !== undefined },
    requests: new Map(COMPUTE.map((resource) => sumResource('requests', resource))),
    limits: new Map(capped.map((resource) => sumResource('limits', resource))),
    billed,
  };
}

export function readPodFigures(admission: Admission | undefined): Pick<WorkloadEntry, 'containers' | 'pod'> {
  if (!admission) return { containers: [], pod: undefined };
  const { requests, limits, pod } = admission;
  return {
    containers: pod.containers.map(({ name, resources, addedBy }) => ({
      name,
      addedBy,
      requests: toTotals(resources.requests),
      limits: toTotals(resources.limits),
    })),
    pod: { requests, limits, uncapped: COMPUTE.filter((resource) => !isCapped(pod, resource)) },
  };
}

/** Adds up sums. A resource is left out of the result if any of the sums lacks it, as an unlimited resource is. */
export function addSums(parts: readonly Sum[]): Sum {
  const add = (side: Side): Map<string, Total> =>
    new Map(
      COMPUTE.filter((resource) => parts.every((part) => part[side].has(resource))).map((resource) => [
        resource,
        parts.reduce((sum, part) => plus(sum, part[side].get(resource) ?? ZERO_TOTAL), ZERO_TOTAL),
      ]),
    );
  return {
    pods: { count: parts.reduce((sum, { pods }) => sum + pods.count, 0), exact: parts.every(({ pods }) => pods.exact) },
    requests: add('requests'),
    limits: add('limits'),
    billed: addBilled(parts.map(({ billed }) => billed)),
  };
}

const NOT_BILLED: Billed = { least: new Map(), most: new Map() };

/** Jobs are not billed, because their run time is unknown. A StatefulSet is billed for the PVCs that it adopts. */
function computeBilled(prediction: Prediction): Billed {
  const { object, adopted } = prediction;
  if (!isLongRunning(object) || adopted) return NOT_BILLED;
  const perPod = computeBilledPerPod(prediction);
  const { least, most, exact } = computePodRange(prediction);
  const multiplyByPods = (pods: number): Totals =>
    new Map([...scaleTotals(perPod, pods)].map(([name, total]) => [name, { ...total, exact: total.exact && exact }]));
  return { least: multiplyByPods(least), most: multiplyByPods(most) };
}

function addBilled(parts: readonly Billed[]): Billed {
  const add = (end: keyof Billed): Totals =>
    parts.reduce((sum, part) => addInto(sum, part[end]), new Map<string, Total>());
  return { least: add('least'), most: add('most') };
}

function computeBilledPerPod({ object, podSet, admission }: Prediction): Totals {
  if (object.type === 'claim') return new Map([['storage', sumStorage([object.spec])]]);
  const gpus = [...(admission?.requests ?? [])].filter(([name]) => name.endsWith('/gpu'));
  const getRequest = (name: string): Total =>
    admission ? (admission.requests.get(name) ?? ZERO_TOTAL) : UNKNOWN_TOTAL;
  const amounts: [string, Total][] = [
    ...COMPUTE.map((name): [string, Total] => [name, getRequest(name)]),
    ['storage', sumStorage(podSet?.claims ?? [])],
    ['gpu', gpus.reduce((sum, [, total]) => plus(sum, total), ZERO_TOTAL)],
  ];
  return new Map(amounts.filter(([, { nanos, exact }]) => nanos > 0n || !exact));
}

/** Returns the location of an object's first line or, for a rendered object, that of its source. */
export function locateObject(context: AnalysisContext, object: KubernetesObject): Location | undefined {
  return context.once(locateStart, object).location;
}

/** Adds up what each item contributes, and lists the contributions with the largest first. */
export function buildBreakdown<T>(
  context: AnalysisContext,
  items: readonly T[],
  measure: (item: T) => readonly [Pick<Contribution, 'targetObject'>, Total],
): Breakdown {
  const parts = items.map((item) => {
    const [{ targetObject }, total] = measure(item);
    return { name: formatTitle(targetObject.object), location: locateObject(context, targetObject.object), total };
  });
  const total = parts.reduce((sum, part) => plus(sum, part.total), ZERO_TOTAL);
  return { total, parts: parts.sort((left, right) => Number(right.total.nanos - left.total.nanos)) };
}

function locateStart(context: AnalysisContext, { origin }: KubernetesObject): { location?: Location } {
  const found = findSourceLocation(context, { origin });
  if (!found) return {};
  const { source, manifest } = found;
  const start = (source.findManifest(manifest)?.offset ?? 0) + (getNode(manifest.root, found.origin.path)?.start ?? 0);
  return { location: { file: source.path, range: source.lines.toRange({ start, end: start }) } };
}
