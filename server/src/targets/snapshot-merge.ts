import { partCovering, POD_SUMS, type Scope } from './snapshot';
import { scopeOf, type Snapshot } from './snapshot-text';

/** What an import has read replaces what was saved of it, even when it is now empty. All else stays, with its date. */
export function merged(saved: Snapshot, read: Snapshot, deletedNamespaces: readonly string[]): Snapshot {
  const isLeft = ({ namespace }: Pick<Scope, 'namespace'>): boolean =>
    namespace === undefined || !deletedNamespaces.includes(namespace);
  const isKept = (scope: Scope): boolean => !partCovering(read.parts, scope);
  const objects = [...saved.objects.filter((object) => isKept(scopeOf(object))), ...read.objects];
  const podSums = isKept({ kind: POD_SUMS }) ? saved.podSums : read.podSums;
  const hasSums = objects.some(({ kind, metadata }) => kind === 'Node' && podSums.has(metadata.name));
  return {
    ...read,
    kubernetesVersion: read.kubernetesVersion ?? saved.kubernetesVersion,
    namespaces: [...new Set([...saved.namespaces, ...read.namespaces])],
    parts: [...saved.parts.filter(isKept), ...read.parts]
      .filter(isLeft)
      .filter(({ kind }) => kind !== POD_SUMS || hasSums),
    objects: objects.filter((object) => isLeft(scopeOf(object))),
    podSums,
  };
}
