import { display, joinWords } from '../../kubernetes/formatting';
import { findMemoryLimit } from '../../kubernetes/heaps/heap';
import { childOrigin } from '../../kubernetes/objects/origin';
import type { MemoryVolume, PodSpec } from '../../kubernetes/objects/pod';
import { MEBI } from '../../kubernetes/quantity';
import { roundUpForFix, roundDownForFix, toFixText } from '../../kubernetes/round-values';
import { computeVolumeCeiling } from '../../kubernetes/runtime';
import { pod, resources, toExample } from '../examples';
import { set, unsafeFix, type Fix } from '../fix';
import { OBJECT_TRAITS, type Rule } from '../rule';

export const memoryVolumeExceedsLimit: Rule = {
  id: 'memory-volume-exceeds-limit',
  severity: 'warning',
  ...OBJECT_TRAITS,
  summary: 'A memory-backed emptyDir is larger than the memory limit of the containers that write to it.',
  reason:
    'The files in an emptyDir with medium: Memory count against the limit of the container that wrote them. That container is OOMKilled before the volume is full. The files remain after a restart, so the container may be OOMKilled again.',
  example: toExample(
    pod(
      ['volumeMounts: [{ name: shm, mountPath: /dev/shm }]', ...resources('limits: { cpu: 1, memory: 1Gi }')],
      ['volumes:', '  - name: shm', '    emptyDir: { medium: Memory, sizeLimit: «8Gi→512Mi» }'],
    ),
  ),
  *checkWorkload({ prediction: { podSet, admission } }) {
    if (!podSet?.spec || !admission) return;
    for (const volume of admission.pod.memoryVolumes) {
      const { name, sizeLimit, writers } = volume;
      const ceiling = computeVolumeCeiling(admission.pod, volume);
      const size = sizeLimit.quantity?.nanos ?? 0n;
      if (ceiling === undefined || ceiling < MEBI || size <= ceiling) continue;
      const half = toFixText('memory', roundDownForFix('memory', ceiling / 2n));
      yield {
        key: name,
        origin: sizeLimit.origin,
        message: `Volume ${name} cannot reach ${sizeLimit.text}. Its files count against the memory limit, so ${joinWords(writers)} would be OOMKilled at ${display('memory', ceiling, size)}.`,
        excess: { bytes: size - ceiling },
        fixes: () => [
          unsafeFix(`Lower the size limit to ${half}, half of the memory limit`, set(sizeLimit.origin, half)),
          ...makeRoom(admission.pod, volume, size),
        ],
      };
    }
  },
};

/** Raises the writer's memory limit by the size of the volume, so that its process keeps the memory that it had. */
function makeRoom(admittedPod: PodSpec, { writers }: MemoryVolume, size: bigint): Fix[] {
  const writer = admittedPod.containers.find(({ name, role }) => writers.includes(name) && role !== 'init');
  const limit = writer && findMemoryLimit(admittedPod, writer);
  if (!limit) return [];
  const text = toFixText('memory', roundUpForFix('memory', limit.nanos + size));
  const origin = childOrigin(limit.block.origin, 'limits', 'memory');
  return [unsafeFix(`Raise the memory limit of ${writer.name} to ${text}`, set(origin, text))];
}
