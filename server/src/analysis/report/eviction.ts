import { overheadOf } from '../../kubernetes/admission/admit';
import { effectiveTotals } from '../../kubernetes/admission/aggregate';
import { titleOf } from '../../kubernetes/objects/objects';
import { isCapped } from '../../kubernetes/objects/pod';
import type { Prediction } from '../../kubernetes/predict';
import type { AnalysisContext } from '../context';
import type { Consumer, EvictionCandidate } from '../report-model';
import type { AdmittedWorkload } from './census';
import { locateObject } from './consumers';

const SYSTEM_PRIORITY = 2_000_000_000;

/** Lists the workloads that have a pod on a node, in the order of eviction. System-critical pods are left out. */
export function listEvictionOrder(
  context: AnalysisContext,
  workloads: readonly AdmittedWorkload[],
): EvictionCandidate[] {
  return workloads
    .filter(({ scheduled }) => scheduled > 0)
    .map(({ subject: { prediction } }) => ({
      name: titleOf(prediction.object),
      location: locateObject(context, prediction.object),
      ...readEvictionFactors(prediction),
    }))
    .filter(({ priority = 0 }) => priority < SYSTEM_PRIORITY)
    .sort(compareEvictionOrder);
}

function readEvictionFactors({ admission, policy }: Prediction): Omit<EvictionCandidate, keyof Consumer> {
  const className = admission?.priorityClass ?? '';
  const declared = className === '' ? 0 : policy.cluster.priorityClasses.get(className)?.value;
  // An init container has exited before any eviction, so its limit does not cap the pod. Its request stays reserved.
  const running = admission && {
    ...admission.pod,
    containers: admission.pod.containers.filter(({ role }) => role !== 'init'),
  };
  return {
    qosClass: admission?.qos.class,
    memoryRequest: admission?.requests.get('memory')?.nanos ?? 0n,
    memoryLimit:
      running && isCapped(running, 'memory')
        ? effectiveTotals(running, 'limits', overheadOf(running, admission.runtimeClass)).get('memory')?.nanos
        : undefined,
    priority: className.startsWith('system-') ? SYSTEM_PRIORITY : declared,
  };
}

/**
 * The kubelet ranks pods by whether they use more than they request, and then by priority. Every pod is assumed to use
 * its whole limit.
 */
function compareEvictionOrder(left: EvictionCandidate, right: EvictionCandidate): number {
  const computeExcess = ({ memoryRequest, memoryLimit }: EvictionCandidate): number =>
    memoryLimit === undefined ? Number.MAX_VALUE : Math.max(0, Number(memoryLimit - memoryRequest));
  return (
    Number(computeExcess(right) > 0) - Number(computeExcess(left) > 0) ||
    (left.priority ?? 0) - (right.priority ?? 0) ||
    computeExcess(right) - computeExcess(left) ||
    Number(left.memoryRequest - right.memoryRequest)
  );
}
