import { titleOf } from '../../kubernetes/objects/objects';
import { isCapped } from '../../kubernetes/objects/pod';
import { overheadOf } from '../../kubernetes/admission/admit';
import { effectiveTotals } from '../../kubernetes/admission/aggregate';
import type { Prediction } from '../../kubernetes/predict';
import type { AnalysisContext } from '../context';
import type { Consumer, Exposure } from '../report-model';
import type { Member } from './census';
import { startOf } from './consumers';

const SYSTEM_PRIORITY = 2_000_000_000;

/** Of the workloads that get a pod onto a node. The first to go comes first. */
export function evictionOrderOf(context: AnalysisContext, members: readonly Member[]): Exposure[] {
  return members
    .filter(({ scheduled }) => scheduled > 0)
    .map(({ subject: { prediction } }) => ({
      name: titleOf(prediction.object),
      location: startOf(context, prediction.object),
      ...exposureOf(prediction),
    }))
    .filter(({ priority = 0 }) => priority < SYSTEM_PRIORITY)
    .sort(byEviction);
}

function exposureOf({ admission, policy }: Prediction): Omit<Exposure, keyof Consumer> {
  const className = admission?.priorityClass ?? '';
  const declared = className === '' ? 0 : policy.cluster.priorityClasses.get(className)?.value;
  // An init container has ended by then, so its limit is no ceiling. Its request stays reserved.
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

/** The kubelet ranks by use above the request, and then by priority. Every pod is taken to use all that it may. */
function byEviction(left: Exposure, right: Exposure): number {
  const excessOf = ({ memoryRequest, memoryLimit }: Exposure): number =>
    memoryLimit === undefined ? Number.MAX_VALUE : Math.max(0, Number(memoryLimit - memoryRequest));
  return (
    Number(excessOf(right) > 0) - Number(excessOf(left) > 0) ||
    (left.priority ?? 0) - (right.priority ?? 0) ||
    excessOf(right) - excessOf(left) ||
    Number(left.memoryRequest - right.memoryRequest)
  );
}
