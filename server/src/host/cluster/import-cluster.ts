import { groupBy } from '../../base/collections';
import { relativeTo } from '../../base/paths';
import { joinWords } from '../../kubernetes/formatting';
import {
  findCoveringPart,
  NAMESPACES,
  POD_SUMS,
  readSnapshotHeader,
  SNAPSHOT_FOLDER,
  SNAPSHOT_KINDS,
  snapshotFileName,
} from '../../targets/snapshot';
import { formatSnapshot, getScope, mergeSnapshots, readSnapshot, type Snapshot } from '../../targets/snapshot-text';
import { readTextOrEmpty, updateFile } from '../files/write-files';
import { ClusterError, Kubectl, type KubectlOptions } from './kubectl';
import { readCluster, type ClusterReading, type ListFailure } from './read-cluster';

const MAX_LISTED_NAMESPACES = 3;

interface ImportRequest extends KubectlOptions {
  readonly root: string;
  readonly context?: string | undefined;
  readonly namespace?: string | undefined;
  readonly onStep?: (kind: string) => void;
}

interface ImportResult {
  readonly file: string;
  readonly context: string;
  readonly namespace: string | undefined;
  readonly summary: string;
  /** One sentence for each thing that could not be read. */
  readonly missing: string[];
}

/** Reads policy and nodes with the user's kubectl, and merges them into the snapshot file. On an error the file is unchanged. */
export async function importCluster(request: ImportRequest): Promise<ImportResult> {
  const { root, onStep } = request;
  const kubectl = new Kubectl(request);
  const context = request.context ?? (await kubectl.getCurrentContext());
  const file = `${root}/${SNAPSHOT_FOLDER}/${snapshotFileName(context)}`;
  const earlierNamespaces = readSnapshotHeader(file, await readTextOrEmpty(file)).namespaces;
  const namespace = request.namespace === '' ? undefined : request.namespace;
  const reading = await readCluster(kubectl, { context, namespace, earlierNamespaces, onStep });

  // The file may have changed while kubectl ran.
  const { result } = await updateFile(file, (text) => {
    const saved = readSnapshot(file, text, context);
    if ('obstacle' in saved) {
      throw new ClusterError(
        `${relativeTo(root, file)} ${saved.obstacle}. The file was not changed. To start over, delete it and import again.`,
      );
    }
    const snapshot = mergeSnapshots(saved, reading, reading.deletedNamespaces);
    return { text: formatSnapshot(snapshot, text), result: snapshot };
  });
  return {
    file,
    context,
    namespace: reading.parts.some((part) => part.namespace) ? reading.namespace : namespace,
    summary: summarizeImport(reading, result),
    missing: describeUnread(reading, result),
  };
}

function summarizeImport(reading: ClusterReading, result: Snapshot): string {
  const counts = SNAPSHOT_KINDS.filter(({ kind }) => reading.parts.some((part) => part.kind === kind)).map(({ kind }) =>
    countKind(reading.objects.filter((object) => object.kind === kind).length, kind),
  );
  const dropped = reading.deletedNamespaces.map(
    (name) => `Namespace ${name} no longer exists, and was removed from the snapshot.`,
  );
  const imported = `Imported ${joinWords(counts)} from context ${reading.context}.`;
  return [imported, ...dropped, ...describeKept(result, reading)].join(' ');
}

function describeUnread(reading: ClusterReading, result: Snapshot): string[] {
  const relevant = reading.failures.filter(({ namespace = '' }) => !reading.deletedNamespaces.includes(namespace));
  const sentences = [...groupBy(relevant, ({ kind }) => kind)].flatMap(([kind, failures]) => {
    const readNamespaces = reading.parts.flatMap((part) => (part.kind === kind ? (part.namespace ?? []) : []));
    if (readNamespaces.length === 0) return [describeFailure(failures[0], '', result)];
    return failures.map((failure) =>
      failure.namespace === undefined
        ? `Only ${describeNamespaces(readNamespaces)} ${readNamespaces.length > 1 ? 'were' : 'was'} read, because you do not have permission to list the others.`
        : describeFailure(failure, ` in namespace ${failure.namespace}`, result),
    );
  });
  if (reading.isUnconfirmed) {
    sentences.push(
      `Namespace ${reading.namespace ?? ''} has no LimitRange or quota, or does not exist. Check the name for typos. It could not be verified, because you do not have permission to get Namespaces.`,
    );
  }
  return [...new Set(sentences)];
}

function describeFailure({ reason, ...scope }: ListFailure, where: string, { parts }: Snapshot): string {
  // The snapshot may still have this kind, in this namespace, from an earlier import.
  const isKept =
    parts.some(({ kind }) => kind === scope.kind) && (!where || findCoveringPart(parts, scope) !== undefined);
  if (scope.kind === NAMESPACES)
    return `The labels for sidecar injection${where} ${isKept ? 'were not read' : 'are unknown'}: ${reason}.`;
  return scope.kind === POD_SUMS
    ? `The requests of the running pods on each node ${isKept ? 'were not read' : 'are unknown'}: ${reason}.`
    : `${scope.kind} objects${where} ${isKept ? 'were not read' : 'are unknown'}: ${reason}.`;
}

/** Describes what the snapshot keeps from earlier imports, with one sentence for each day, the oldest first. */
function describeKept({ parts, objects }: Snapshot, reading: ClusterReading): string[] {
  const scopes = [...objects.map(getScope), ...parts.filter(({ kind }) => kind === POD_SUMS)];
  const kept = scopes.filter((scope) => !findCoveringPart(reading.parts, scope));
  const byDay = groupBy(kept, (scope) => findCoveringPart(parts, scope)?.date?.slice(0, 10) ?? 'an earlier import');
  const sentences = [...byDay].map(([day, scopesOfDay]) => {
    const items = [...groupBy(scopesOfDay, ({ kind }) => kind)].map(([kind, scopesOfKind]) => {
      if (kind === POD_SUMS) return 'the requests of the running pods';
      const namespaces = [...new Set(scopesOfKind.flatMap(({ namespace }) => namespace ?? []))];
      if (kind === NAMESPACES) return `the labels of ${describeNamespaces(namespaces)}`;
      return (
        countKind(scopesOfKind.length, kind) + (namespaces.length > 0 ? ` in ${describeNamespaces(namespaces)}` : '')
      );
    });
    return `Kept from ${day}: ${joinWords(items)}.`;
  });
  return sentences.sort();
}

function describeNamespaces(names: readonly string[]): string {
  if (names.length > MAX_LISTED_NAMESPACES) return `${names.length} namespaces`;
  return `namespace${names.length > 1 ? 's' : ''} ${joinWords(names)}`;
}

function countKind(count: number, kind: string): string {
  return `${count} ${kind}${count === 1 ? '' : kind.endsWith('s') ? 'es' : 's'}`;
}
