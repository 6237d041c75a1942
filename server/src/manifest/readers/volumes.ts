import type { ClaimSpec } from '../../kubernetes/objects/objects';
import type { MemoryVolume } from '../../kubernetes/objects/pod';
import { entryOf } from '../../syntax/tree';
import type { Field } from '../field';
import { readAmount } from './amounts';
import { readClaimSpec } from './requirements';

/** Reads the claims that a pod's generic ephemeral volumes create. */
export function readEphemeralClaims(spec: Field): ClaimSpec[] {
  return spec
    .get('volumes')
    .items()
    .map((volume) => volume.at(['ephemeral', 'volumeClaimTemplate']))
    .filter(({ isMap }) => isMap)
    .map((template) => readClaimSpec(template, true));
}

/**
 * Reads the memory-backed `emptyDir` volumes that have a size limit. The size limits of those on disk are only noted.
 */
export function readMemoryVolumes(spec: Field, containers: readonly Field[]): MemoryVolume[] {
  return spec
    .get('volumes')
    .items()
    .flatMap((volume) => {
      const field = volume.at(['emptyDir', 'sizeLimit']);
      if (!field.present) return [];
      if (volume.at(['emptyDir', 'medium']).string() !== 'Memory') {
        readAmount(field, 'size-limit', 'ephemeral-storage');
        return [];
      }
      const name = volume.get('name').string() ?? '';
      const isWritable = (mount: Field): boolean =>
        mount.get('name').string() === name && !mount.get('readOnly').boolean();
      const writers = containers
        .filter((container) => container.get('volumeMounts').items().some(isWritable))
        .map((container) => container.get('name').string() ?? '');
      return [{ name, sizeLimit: readAmount(field, 'memory-volume', 'sizeLimit', 'memory'), writers }];
    });
}

/** Returns the names of the ConfigMaps whose files a container mounts. */
export function readMountedConfigMaps(spec: Field, container: Field): string[] {
  const volumes = spec.filterItems('volumes', (volume) =>
    ['configMap', 'projected'].some((key) => entryOf(volume, key)),
  );
  if (volumes.length === 0) return [];
  const mounted = container
    .get('volumeMounts')
    .items()
    .map((mount) => mount.get('name').string());
  return volumes
    .filter((volume) => mounted.includes(volume.get('name').string()))
    .flatMap((volume) => [volume, ...volume.at(['projected', 'sources']).items()])
    .flatMap((source) => source.at(['configMap', 'name']).string() ?? []);
}
