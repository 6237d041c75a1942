import type { Subject } from '../../capacity/predictions';
import type { Admission } from '../../kubernetes/admission/admit';
import type { Container } from '../../kubernetes/objects/pod';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { exclusiveCoreContainers, oomScoreAdjustment } from '../../kubernetes/runtime';
import { listed } from '../../kubernetes/units';
import { code, joined, line, type Line } from '../markup';

/** What the kubelet and the kernel do with the pod, in a line or two. */
export function describeRunTime(subject: Subject, admission: Admission, containerName: string | undefined): Line {
  const { pod, qos } = admission;
  if (!qos.class) return [];
  const named = pod.containers.filter(({ name }) => name === containerName);
  const containers = named.length > 0 ? named : pod.containers.filter(({ role }) => role !== 'init');
  const unlimited = COMPUTE.filter(
    (resource) =>
      !pod.resources?.limits.has(resource) && containers.every(({ resources }) => !resources.limits.has(resource)),
  );
  const caps = unlimited.map((resource) => line`${code(`${resource}.max`)} max`);
  const cores = exclusiveCoreContainers(admission).map(({ name }) => name);
  const exclusive =
    cores.length > 0
      ? `Under the static CPU policy, ${listed(cores)} can get exclusive cores.`
      : 'Exclusive cores need Guaranteed and a whole number of CPUs on the container.';
  const scores = line`${code('oom_score_adj')} ${scoreOf(subject, admission, containers)}`;
  return line`${joined([scores, ...caps], '; ')}. ${evictionOf(admission)} ${exclusive}`;
}

function scoreOf({ effectivePolicy }: Subject, admission: Admission, containers: readonly Container[]): string {
  const sizes = new Set(
    effectivePolicy.cluster.nodes.all.map(
      (node) => (node.memoryCapacity ?? node.allocatable.get('memory'))?.quantity?.nanos,
    ),
  );
  const scores = [...(sizes.size > 0 ? sizes : [undefined])].flatMap((size) =>
    containers.map((one) => oomScoreAdjustment(admission, one, size)),
  );
  const known = scores.filter((score) => score !== undefined).sort((left, right) => left - right);
  if (known.length === 0 || known.length < scores.length)
    return "3 to 999, lower the more of the node's memory it requests";
  return [...new Set([known[0], known.at(-1)])].join(' to ');
}

function evictionOf({ requests, qos, priorityClass }: Admission): string {
  if (priorityClass?.startsWith('system-')) return 'The kubelet does not evict a system-critical pod.';
  if (qos.class === 'Guaranteed') return 'It cannot pass its memory request, so it is among the last evicted.';
  return requests.get('memory')?.nanos
    ? 'Under memory pressure it is evicted early only while it uses more than it requests.'
    : 'With no memory request, it is among the first evicted under memory pressure.';
}
