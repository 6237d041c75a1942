// Reads, merges and writes a whole snapshot: the file in which `import` saves a cluster's policy and nodes.
import { compareText } from '../base/collections';
import { REQUESTED_ANNOTATION } from '../manifest/readers/cluster';
import { carryComments } from '../syntax/edit/carry-comments';
import { parsePlainDocuments, toYaml } from '../syntax/plain-data';
import {
  findCoveringPart,
  formatSnapshotHeader,
  NAMESPACES,
  POD_SUMS,
  readSnapshotHeader,
  SNAPSHOT_KINDS,
  SNAPSHOT_VERSION,
  splitAtHeader,
  type SnapshotHeader,
  type SnapshotScope,
} from './snapshot';
import type { SnapshotObject } from './snapshot-objects';

export interface Snapshot extends Omit<SnapshotHeader, 'version'> {
  readonly objects: readonly SnapshotObject[];
  /** The summed pod requests of each node, by node name. */
  readonly podSums: ReadonlyMap<string, string>;
}

export function getScope({ kind, metadata: { name, namespace } }: SnapshotObject): SnapshotScope {
  return { kind, namespace: kind === NAMESPACES ? name : namespace };
}

/** Writes Kubernetes YAML in a stable order, so that diffs stay small. The comments of `previousText` are kept. */
export function formatSnapshot({ objects, podSums, ...header }: Snapshot, previousText: string): string {
  const getKindOrder = ({ kind }: SnapshotObject): number =>
    SNAPSHOT_KINDS.findIndex((snapshotKind) => snapshotKind.kind === kind);
  const documents = objects
    .toSorted(
      (left, right) =>
        getKindOrder(left) - getKindOrder(right) ||
        compareText(getScope(left).namespace ?? '', getScope(right).namespace ?? ''),
    )
    .map((object) => {
      const sums = object.kind === 'Node' ? podSums.get(object.metadata.name) : undefined;
      const annotations = { ...object.metadata.annotations, [REQUESTED_ANNOTATION]: sums };
      return toYaml(sums ? { ...object, metadata: { ...object.metadata, annotations } } : object);
    });
  const { ownComments, body } = splitAtHeader(previousText);
  const text = documents.length > 0 ? `---\n${carryComments(body, documents.join('---\n'), getObjectKey)}` : '';
  return formatSnapshotHeader({ ...header, version: SNAPSHOT_VERSION }) + ownComments + text;
}

function getObjectKey(value: unknown): string {
  return value && isObject(value) ? [value.kind, value.metadata.namespace, value.metadata.name].join('/') : '';
}

/** Parses a context's snapshot, or says why an import would lose data by rewriting it. An absent file has no text. */
export function readSnapshot(path: string, text: string, context: string): Snapshot | { readonly obstacle: string } {
  const { version, ...header } = readSnapshotHeader(path, text);
  if (version !== undefined && version !== SNAPSHOT_VERSION)
    return { obstacle: `is in format ${version}, which needs a newer Kube Headroom` };
  const objects = parsePlainDocuments(text);
  if (!objects?.every(isObject)) return { obstacle: 'is damaged: it is not a series of Kubernetes objects in YAML' };
  if (version === undefined) {
    return objects.length > 0
      ? { obstacle: 'does not have the header of a snapshot' }
      : { context, date: undefined, namespaces: [], parts: [], objects, podSums: new Map() };
  }
  if (header.context !== context) return { obstacle: `is the snapshot of context ${header.context}` };

  // An object outside every part (a kind imported completely) keeps the header's date, which the next import changes.
  const parts = [...header.parts];
  for (const scope of objects.map(getScope))
    if (!findCoveringPart(parts, scope)) parts.push({ ...scope, date: header.date });
  const podSums = objects.flatMap(({ metadata: { name, annotations } }) => {
    const sums = annotations?.[REQUESTED_ANNOTATION];
    return sums === undefined ? [] : [[name, sums] as const];
  });
  return { ...header, parts, objects, podSums: new Map(podSums) };
}

function isObject(value: unknown): value is SnapshotObject {
  const { kind, metadata } = value as { kind?: unknown; metadata?: { name?: unknown } | null };
  return typeof kind === 'string' && typeof metadata?.name === 'string';
}

/** Merges an import into a saved snapshot. Each imported scope replaces its saved version, even if it is now empty. */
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
