import { findCoveringPart, POD_SUMS, type SnapshotScope } from './snapshot';
import { getScope, type Snapshot } from './snapshot-text';

/** What an import has read replaces its saved version, even if it is now empty. The rest stays, with its date. */
export function mergeSnapshots(saved: Snapshot, imported: Snapshot, deletedNamespaces: readonly string[]): Snapshot {
  const stillExists = ({ namespace }: Pick<SnapshotScope, 'namespace'>): boolean =>
    namespace === undefined || !deletedNamespaces.includes(namespace);
  const isKept = (scope: SnapshotScope): boolean => !findCoveringPart(imported.parts, scope);
  const objects = [...saved.objects.filter((object) => isKept(getScope(object))), ...imported.objects];
  const podSums = isKept({ kind: POD_SUMS }) ? saved.podSums : imported.podSums;
  const hasSums = objects.some(({ kind, metadata }) => kind === 'Node' && podSums.has(metadata.name));
  return {
    ...imported,
    kubernetesVersion: imported.kubernetesVersion ?? saved.kubernetesVersion,
    namespaces: [...new Set([...saved.namespaces, ...imported.namespaces])],
    parts: [...saved.parts.filter(isKept), ...imported.parts]
      .filter(stillExists)
      .filter(({ kind }) => kind !== POD_SUMS || hasSums),
    objects: objects.filter((object) => stillExists(getScope(object))),
    podSums,
  };
}
