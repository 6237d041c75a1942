import { mkdir, readFile } from 'node:fs/promises';
import writeFileAtomic from 'write-file-atomic';
import { readConfig } from '../analysis/config';
import { CONFIG_FILE } from '../analysis/config-schema';
import { SNAPSHOT_KINDS, snapshotText } from '../analysis/snapshot-text';
import { listed } from '../kubernetes/units';
import { withListItem } from '../syntax/emit';
import { SNAPSHOT_FOLDER, snapshotFileName } from '../targets/snapshot';
import { ClusterError, currentContext, list, namespaceOfContext, type KubectlOptions, type Listing } from './kubectl';

const RUNNING = '--field-selector=status.phase!=Succeeded,status.phase!=Failed';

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
  readonly counts: Record<string, number>;
  /** What could not be read, a sentence each. */
  readonly missing: string[];
  /** Whether the config already sends some files to this context. */
  readonly isMapped: boolean;
}

/** Reads policy and nodes with the user's kubectl. The old snapshot is replaced only when all has gone well. */
export async function importCluster(request: ImportRequest): Promise<Imported> {
  const context = request.context ?? (await currentContext(request));
  let { namespace } = request;
  const missing: string[] = [];
  const byKind = new Map<string, readonly unknown[]>();
  const listNamespaced = async (resource: string): Promise<Listing> => {
    const listing = await list(
      context,
      [resource, namespace ? `--namespace=${namespace}` : '--all-namespaces'],
      request,
    );
    if ('items' in listing || namespace) return listing;
    const own = await namespaceOfContext(context, request);
    const retry = await list(context, [resource, `--namespace=${own}`], request);
    if ('refusal' in retry) return retry;
    namespace = own;
    missing.push(`Only namespace ${own} was read: you may not list the others.`);
    return retry;
  };
  for (const { kind, resource, namespaced } of SNAPSHOT_KINDS) {
    request.onStep?.(kind);
    const listing = await (namespaced ? listNamespaced(resource) : list(context, [resource], request));
    if ('items' in listing) byKind.set(kind, listing.items);
    else missing.push(`${kind} objects are unknown: ${listing.refusal}.`);
  }
  if (byKind.size === 0)
    throw new ClusterError(`Nothing can be listed in context ${context}. Try again with a namespace.`);
  request.onStep?.('Pod');
  const pods = byKind.get('Node')?.length
    ? await list(context, ['pods', '--all-namespaces', RUNNING], request)
    : { items: [] };
  if ('refusal' in pods) missing.push(`What other pods request on each node is unknown: ${pods.refusal}.`);

  const unknownKinds = SNAPSHOT_KINDS.map(({ kind }) => kind).filter((kind) => !byKind.has(kind));
  const header = { context, namespace, unknownKinds, date: new Date().toISOString().replace(/\.\d+/, '') };
  const folder = `${request.root}/${SNAPSHOT_FOLDER}`;
  const file = `${folder}/${snapshotFileName(context)}`;
  await mkdir(folder, { recursive: true });
  await writeFileAtomic(file, snapshotText(header, byKind, 'items' in pods ? pods.items : undefined));
  const { paths, targets } = readConfig(`${request.root}/${CONFIG_FILE}`, await configTextIn(request.root)).grouping;
  const counts = Object.fromEntries([...byKind].map(([kind, items]) => [kind, items.length]));
  return {
    file,
    context,
    namespace,
    counts,
    missing,
    isMapped: [...paths, ...targets].some((rule) => rule.context === context),
  };
}

export function summaryOf({ counts, context }: Imported): string {
  const parts = Object.entries(counts).map(
    ([kind, count]) => `${count} ${kind}${count === 1 ? '' : kind.endsWith('s') ? 'es' : 's'}`,
  );
  return `Imported ${listed(parts)} from context ${context}.`;
}

/** Adds an entry to the config's `paths`, and returns the config's path. */
export async function mapToContext(
  root: string,
  match: string,
  context: string,
  namespace: string | undefined,
): Promise<string> {
  const file = `${root}/${CONFIG_FILE}`;
  const text = await configTextIn(root);
  const mistakesIn = (candidate: string): string | undefined => readConfig(file, candidate).mistakes[0]?.message;
  const changed = mistakesIn(text) ? text : withListItem(text, 'paths', { match, context, namespace });
  const mistake = mistakesIn(changed);
  if (mistake) throw new ClusterError(`${CONFIG_FILE} was left as it is: ${mistake}`);
  await writeFileAtomic(file, changed);
  return file;
}

async function configTextIn(root: string): Promise<string> {
  try {
    return await readFile(`${root}/${CONFIG_FILE}`, 'utf8');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return '';
    throw error;
  }
}
