import type { Admission } from '../../kubernetes/admission/admit';
import { NOTHING, plus, times, totalsOf, UNKNOWN_TOTAL, type Side, type Total } from '../../kubernetes/objects/amount';
import { isCapped } from '../../kubernetes/objects/pod';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import type { Prediction } from '../../kubernetes/predict';
import type { Sum, WorkloadEntry } from '../report-model';
import { addBilled, computeBilled } from './billed';

/** Whether an object uses quota. A PodTemplate, for example, describes a pod but runs none. */
export function isCharged({ object }: Prediction): boolean {
  return !object.uncharged && !(object.type === 'workload' && object.shape === 'template');
}

export function runsPods(prediction: Prediction): boolean {
  return isCharged(prediction) && prediction.object.type === 'workload' && prediction.replicas !== 0;
}

/** Returns the total of one pod set or claim. */
export function sumOfOne(prediction: Prediction): Sum {
  if (!isCharged(prediction)) return sumOf([]);
  const billed = computeBilled(prediction);
  if (!runsPods(prediction)) return { ...sumOf([]), billed };
  const { admission, replicas, leastReplicas } = prediction;
  const sumResource = (side: Side, resource: string): [string, Total] => {
    const perPod = admission ? (admission[side].get(resource) ?? NOTHING) : UNKNOWN_TOTAL;
    const total = times(perPod, replicas ?? leastReplicas);
    return [resource, replicas === undefined && perPod !== NOTHING ? { ...total, exact: false } : total];
  };
  const capped = COMPUTE.filter((resource) => !admission || isCapped(admission.pod, resource));
  return {
    pods: { count: replicas ?? leastReplicas, exact: replicas !== undefined },
    requests: new Map(COMPUTE.map((resource) => sumResource('requests', resource))),
    limits: new Map(capped.map((resource) => sumResource('limits', resource))),
    billed,
  };
}

export function podFiguresOf(admission: Admission | undefined): Pick<WorkloadEntry, 'containers' | 'pod'> {
  if (!admission) return { containers: [], pod: undefined };
  const { requests, limits, pod } = admission;
  return {
    containers: pod.containers.map(({ name, resources, addedBy }) => ({
      name,
      addedBy,
      requests: totalsOf(resources.requests),
      limits: totalsOf(resources.limits),
    })),
    pod: { requests, limits, uncapped: COMPUTE.filter((resource) => !isCapped(pod, resource)) },
  };
}

export function sumOf(parts: readonly Sum[]): Sum {
  const add = (side: Side): Map<string, Total> =>
    new Map(
      COMPUTE.filter((resource) => parts.every((part) => part[side].has(resource))).map((resource) => [
        resource,
        parts.reduce((sum, part) => plus(sum, part[side].get(resource) ?? NOTHING), NOTHING),
      ]),
    );
  return {
    pods: { count: parts.reduce((sum, { pods }) => sum + pods.count, 0), exact: parts.every(({ pods }) => pods.exact) },
    requests: add('requests'),
    limits: add('limits'),
    billed: addBilled(parts.map(({ billed }) => billed)),
  };
}
