// What the kubelet and the kernel do with a pod.
import type { Subject } from '../../capacity/predictions';
import type { Admission } from '../../kubernetes/admission/admit';
import type { Amount } from '../../kubernetes/objects/amount';
import type { Container } from '../../kubernetes/objects/pod';
import { divideUp, UNIT, ZERO, type Quantity } from '../../kubernetes/quantity';
import {
  CPU_PERIOD_MICROS,
  cpuQuotaMicros,
  cpuShares,
  exclusiveCoreContainers,
  oomScoreAdjustment,
  quadraticCpuWeight,
} from '../../kubernetes/runtime';
import { listed } from '../../kubernetes/units';
import { code, type Line } from '../markup';

export const CGROUP_HEADER: readonly Line[] = ['cpu.weight', 'cpu.max', 'memory.max', 'oom_score_adj'].map((name) => [
  code(name),
]);

export function buildCgroupCells(subject: Subject, admission: Admission, container: Container): Line[] {
  const { requests, limits } = container.resources;
  const findLimit = (resource: string): Amount | undefined =>
    limits.get(resource) ?? admission.pod.resources?.limits.get(resource);
  const formatLimit = (limit: Amount | undefined, spell: (quantity: Quantity) => string): string => {
    if (!limit || limit.quantity?.nanos === 0n) return 'unlimited';
    return limit.quantity ? spell(limit.quantity) : 'unknown';
  };
  const request = requests.has('cpu') ? requests.get('cpu')?.quantity : ZERO;
  return [
    [request ? String(quadraticCpuWeight(cpuShares(request))) : 'unknown'],
    [formatLimit(findLimit('cpu'), (limit) => `${cpuQuotaMicros(limit)} ${CPU_PERIOD_MICROS}`)],
    [formatLimit(findLimit('memory'), ({ nanos }) => String(divideUp(nanos, UNIT)))],
    [admission.qos.class ? formatOomScore(subject, admission, container) : 'unknown'],
  ];
}

/** Describes how early the pod is evicted, and which of its containers can get exclusive cores. */
export function describeRunTime(admission: Admission): string {
  if (!admission.qos.class) return '';
  const cores = exclusiveCoreContainers(admission).map(({ name }) => name);
  const exclusive = cores.length > 0 ? ` Under the static CPU policy, ${listed(cores)} can get exclusive cores.` : '';
  return describeEviction(admission) + exclusive;
}

/**
 * Returns the `oom_score_adj`, which depends on the node's memory, and so is a range if the nodes differ or are
 * unknown.
 */
function formatOomScore({ effectivePolicy }: Subject, admission: Admission, container: Container): string {
  const sizes = new Set(
    effectivePolicy.cluster.nodes.all.map(
      (node) => (node.memoryCapacity ?? node.allocatable.get('memory'))?.quantity?.nanos,
    ),
  );
  const scores = [...(sizes.size > 0 ? sizes : [undefined])].map((size) =>
    oomScoreAdjustment(admission, container, size),
  );
  const knownScores = scores.filter((score) => score !== undefined).sort((left, right) => left - right);
  if (knownScores.length === 0 || knownScores.length < scores.length) return '3 to 999';
  return [...new Set([knownScores[0], knownScores.at(-1)])].join(' to ');
}

function describeEviction({ requests, qos, priorityClass }: Admission): string {
  if (priorityClass?.startsWith('system-')) return 'The kubelet does not evict a system-critical pod.';
  if (qos.class === 'Guaranteed') return 'It cannot pass its memory request, so it is among the last evicted.';
  return requests.get('memory')?.nanos
    ? 'Under memory pressure it is evicted early only while it uses more than it requests.'
    : 'With no memory request, it is among the first evicted under memory pressure.';
}
