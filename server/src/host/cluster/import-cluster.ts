import { relativeTo } from '../../base/paths';
import { readSnapshotHeader, SNAPSHOT_FOLDER, snapshotFileName } from '../../targets/snapshot';
import { merged } from '../../targets/snapshot-merge';
import { readSnapshot, snapshotText } from '../../targets/snapshot-text';
import { textIn } from '../files/text-in';
import { updateFile } from '../files/update-file';
import { gapsOf, summaryOf } from './import-words';
import { ClusterError, Kubectl, type KubectlOptions } from './kubectl';
import { readCluster } from './read-cluster';

export interface ImportRequest extends KubectlOptions {
  readonly root: string;
  readonly context?: string | undefined;
  readonly namespace?: string | undefined;
  readonly onStep?: (kind: string) => void;
}

export interface Imported {
  readonly file: string;
  readonly context: string;
  readonly namespace: string | undefined;
  readonly summary: string;
  /** What could not be read, a sentence each. */
  readonly missing: string[];
}

/** Reads policy and nodes with the user's kubectl, and merges them into the snapshot. That is written only when all has gone well. */
export async function importCluster(request: ImportRequest): Promise<Imported> {
  const { root, onStep } = request;
  const kubectl = new Kubectl(request);
  const context = request.context ?? (await kubectl.currentContext());
  const file = `${root}/${SNAPSHOT_FOLDER}/${snapshotFileName(context)}`;
  const earlierNamespaces = readSnapshotHeader(file, await textIn(file)).namespaces;
  const namespace = request.namespace === '' ? undefined : request.namespace;
  const reading = await readCluster(kubectl, { context, namespace, earlierNamespaces, onStep });

  // The file may have changed while kubectl ran.
  const { result } = await updateFile(file, (text) => {
    const saved = readSnapshot(file, text, context);
    if ('obstacle' in saved) {
      throw new ClusterError(
        `${relativeTo(root, file)} ${saved.obstacle}. It was left as it is: to start afresh, delete it and import again.`,
      );
    }
    const snapshot = merged(saved, reading, reading.deletedNamespaces);
    return { text: snapshotText(snapshot, text), result: snapshot };
  });
  return {
    file,
    context,
    namespace: reading.parts.some((part) => part.namespace) ? reading.namespace : namespace,
    summary: summaryOf(reading, result),
    missing: gapsOf(reading, result),
  };
}
