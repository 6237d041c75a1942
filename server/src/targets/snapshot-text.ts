// A whole snapshot, to and from its file.
import { compareText } from '../base/collections';
import { REQUESTED_ANNOTATION } from '../manifest/readers/cluster';
import { carryComments } from '../syntax/edit/carry-comments';
import { toYaml } from '../syntax/edit/emit';
import { plainValuesIn } from '../syntax/parse/plain-values';
import {
  formatSnapshotHeader,
  NAMESPACES,
  partCovering,
  readSnapshotHeader,
  SNAPSHOT_VERSION,
  splitAtHeader,
  type Scope,
  type SnapshotHeader,
} from './snapshot';
import { SNAPSHOT_KINDS } from './snapshot-kinds';
import type { SnapshotObject } from './snapshot-objects';

export interface Snapshot extends Omit<SnapshotHeader, 'version'> {
  readonly objects: readonly SnapshotObject[];
  /** By the name of the node. */
  readonly podSums: ReadonlyMap<string, string>;
}

export function scopeOf({ kind, metadata: { name, namespace } }: SnapshotObject): Scope {
  return { kind, namespace: kind === NAMESPACES ? name : namespace };
}

/**
 * Plain Kubernetes YAML. The order does not depend on which import an object is from, so diffs stay small. The user's
 * comments in `previousText` are kept.
 */
export function snapshotText({ objects, podSums, ...header }: Snapshot, previousText: string): string {
  const rankOf = ({ kind }: SnapshotObject): number => SNAPSHOT_KINDS.findIndex((one) => one.kind === kind);
  const documents = objects
    .toSorted(
      (left, right) =>
        rankOf(left) - rankOf(right) || compareText(scopeOf(left).namespace ?? '', scopeOf(right).namespace ?? ''),
    )
    .map((object) => {
      const sums = object.kind === 'Node' ? podSums.get(object.metadata.name) : undefined;
      const annotations = { ...object.metadata.annotations, [REQUESTED_ANNOTATION]: sums };
      return toYaml(sums ? { ...object, metadata: { ...object.metadata, annotations } } : object);
    });
  const { ownComments, body } = splitAtHeader(previousText);
  const text = documents.length > 0 ? `---\n${carryComments(body, documents.join('---\n'), keyOfObject)}` : '';
  return formatSnapshotHeader({ ...header, version: SNAPSHOT_VERSION }) + ownComments + text;
}

function keyOfObject(value: unknown): string {
  return value && isObject(value) ? [value.kind, value.metadata.namespace, value.metadata.name].join('/') : '';
}

/** What a context's file holds, or why an import could not carry all of that over. The text of an absent file is empty. */
export function readSnapshot(path: string, text: string, context: string): Snapshot | { readonly obstacle: string } {
  const { version, ...header } = readSnapshotHeader(path, text);
  if (version !== undefined && version !== SNAPSHOT_VERSION)
    return { obstacle: `is in format ${version}, which needs a newer Kube Headroom` };
  const objects = plainValuesIn(text);
  if (!objects?.every(isObject)) return { obstacle: 'is damaged: it is not a series of Kubernetes objects in YAML' };
  if (version === undefined) {
    return objects.length > 0
      ? { obstacle: "lacks a snapshot's header" }
      : { context, date: undefined, namespaces: [], parts: [], objects, podSums: new Map() };
  }
  if (header.context !== context) return { obstacle: `is the snapshot of context ${header.context}` };

  // An object that the header does not account for needs its date written down, before the header's moves on.
  const parts = [...header.parts];
  for (const scope of objects.map(scopeOf))
    if (!partCovering(parts, scope)) parts.push({ ...scope, date: header.date });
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
