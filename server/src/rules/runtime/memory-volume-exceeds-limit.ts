import { display, joinWords, toQuantityText } from '../../kubernetes/formatting';
import { findMemoryLimit } from '../../kubernetes/heaps/heap';
import { childOrigin } from '../../kubernetes/objects/origin';
import type { MemoryVolume, PodSpec } from '../../kubernetes/objects/pod';
import { MEBI, roundUp } from '../../kubernetes/quantity';
import { computeVolumeCeiling } from '../../kubernetes/runtime';
import { pod, resources, toExample } from '../examples';
import { set, unsafeFix, type Fix } from '../fix';
import { roundDownToStep } from '../pod/policy-bounds';
import { OBJECT_TRAITS, type Rule } from '../rule';

export const memoryVolumeExceedsLimit: Rule = {
  id: 'memory-volume-exceeds-limit',
  severity: 'warning',
  ...OBJECT_TRAITS,
  summary: 'A volume in memory is larger than the memory limit that its files count against.',
  reason:
    'The files in an emptyDir with medium: Memory count against the limit of the container that wrote them. It is killed before the volume is full, and the files outlive it, so it may be killed again at each restart.',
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
      const half = toQuantityText('memory', roundDownToStep('memory', ceiling / 2n) ?? ceiling);
      yield {
        key: name,
        origin: sizeLimit.origin,
        message: `Volume ${name} cannot reach ${sizeLimit.text}. Its files count as memory, and ${joinWords(writers)} ${writers.length > 1 ? 'are' : 'is'} killed at ${display('memory', ceiling, size)}.`,
        excess: { bytes: size - ceiling },
        fixes: () => [
          unsafeFix(`Lower the size limit to ${half}, half of the memory`, set(sizeLimit.origin, half)),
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
  const text = toQuantityText('memory', roundUp({ nanos: limit.nanos + size, binary: true }, MEBI).nanos);
  const origin = childOrigin(limit.block.origin, 'limits', 'memory');
  return [unsafeFix(`Raise the memory limit of ${writer.name} to ${text}`, set(origin, text))];
}
