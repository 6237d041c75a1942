// What stands in the way of another size for a workload's pods. What is wrong already does not.
import type { Subject } from '../../capacity/predictions';
import type { Admission } from '../../kubernetes/admission/admit';
import type { Violation } from '../../kubernetes/admission/limit-range';
import { isLasting, titleOf } from '../../kubernetes/objects/objects';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { mostPodsOf, podsCreated, rolloutOf, type Prediction } from '../../kubernetes/predict';
import { totalAllocatable } from '../../kubernetes/scheduling/node-set';
import { placementOf } from '../../kubernetes/scheduling/placement';
import type { Room } from '../fix';
import { overrunsOf, type Overrun } from '../quota/overruns';

/** Such as "LimitRange limits". Without `room`, quotas and nodes are not asked. */
export function obstacleTo(subject: Subject, after: Prediction, room: Room | undefined): string | undefined {
  const [was, is] = [subject.prediction.admission, after.admission];
  if (!was || !is) return undefined;
  return inAdmission(was, is) ?? (room && (inQuotas(subject, after, room) ?? onNodes(subject.prediction, after, room)));
}

function inAdmission(before: Admission, after: Admission): string | undefined {
  const keyOf = (one: Violation): string =>
    [one.range.name, one.subject === 'Container' && one.container.name, one.bound, one.resource].join('\0');
  const isOld = (one: Violation): boolean =>
    before.violations.some((old) => keyOf(old) === keyOf(one) && old.distance >= one.distance);
  const violation = after.violations.find((one) => !isOld(one));
  const faultsOf = ({ problems, injectedProblems }: Admission): number => problems.length + injectedProblems.length;
  if (violation) return titleOf(violation.range);
  return faultsOf(after) > faultsOf(before) ? "the pod's own resources" : undefined;
}

/** A rollout that can finish, and an autoscaler that can reach its maximum, still can. */
function inQuotas(subject: Subject, after: Prediction, { quotaTotals }: Room): string | undefined {
  const { prediction } = subject;
  const resized = { ...subject, prediction: { ...after, podSet: prediction.podSet } };
  const replicas = Math.max(1, prediction.leastReplicas);
  for (const pods of [replicas, replicas + (rolloutOf(prediction)?.needed ?? 0), mostPodsOf(prediction) ?? replicas]) {
    const before = overrunsOf(subject, quotaTotals, pods, 'all');
    const isOld = ({ demand: { quota, key }, needed }: Overrun): boolean =>
      before.some(
        (old) => old.demand.quota === quota && old.demand.key === key && (pods > replicas || old.needed >= needed),
      );
    const overrun = overrunsOf(resized, quotaTotals, pods, 'all').find((one) => !isOld(one));
    if (overrun) return titleOf(overrun.demand.quota);
  }
  return undefined;
}

function onNodes(before: Prediction, after: Prediction, { nodes, nodeTotals }: Room): string | undefined {
  const [was, is] = [before, after].map((one) => placementOf(one, nodes));
  const overfills = (resource: string): boolean => {
    const [old = 0n, now = 0n] = [before, after].map(({ admission }) => admission?.requests.get(resource)?.nanos);
    const total = nodeTotals.all.total(resource).nanos + (now - old) * BigInt(podsCreated(after));
    return now > old && total > (totalAllocatable(nodes.groups, resource) ?? total);
  };
  const isBlocked = was && is && (is.fitting < was.fitting || (isLasting(after.object) && COMPUTE.some(overfills)));
  return isBlocked ? 'the nodes' : undefined;
}
