import { mkdir, readFile } from 'node:fs/promises';
import writeFileAtomic from 'write-file-atomic';
import { readConfig } from '../config/config';
import { CONFIG_FILE } from '../config/schema';
import { listed } from '../kubernetes/units';
import { withListItem } from '../syntax/edit/emit';
import { readSnapshotHeader, SNAPSHOT_FOLDER, snapshotFileName } from '../targets/snapshot';
import { SNAPSHOT_KINDS } from '../targets/snapshot-kinds';
import { snapshotText } from '../targets/snapshot-text';
import { ClusterError, Kubectl, type KubectlOptions, type Listing } from './kubectl';

const RUNNING = '--field-selector=status.phase!=Succeeded,status.phase!=Failed';

export interface ImportRequest extends KubectlOptions {
  readonly root: string;
  /** The folder that the user has in mind, if not the root. */
  readonly from?: string;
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
  const kubectl = new Kubectl(request);
  const context = request.context ?? (await kubectl.currentContext());
  const folder = `${request.root}/${SNAPSHOT_FOLDER}`;
  const file = `${folder}/${snapshotFileName(context)}`;
  let { namespace } = request;
  // One context has one snapshot, so the namespaces that it already holds are read again.
  const earlier = readSnapshotHeader(file, await textIn(file)).namespaces;
  const namespacesWith = (own: string): string[] => [...new Set([...earlier, own])];
  const missing: string[] = [];
  const byKind = new Map<string, readonly unknown[]>();
  const listNamespaced = async (resource: string): Promise<Listing> => {
    const listIn = async (own: string): Promise<Listing> => {
      const each: Listing[] = [];
      for (const one of namespacesWith(own)) each.push(await kubectl.list(context, [resource, `--namespace=${one}`]));
      return (
        each.find((one) => 'refusal' in one) ?? { items: each.flatMap((one) => ('items' in one ? one.items : [])) }
      );
    };
    const listing = await (namespace ? listIn(namespace) : kubectl.list(context, [resource, '--all-namespaces']));
    if ('items' in listing || namespace) return listing;
    const own = await kubectl.namespaceOfContext(context);
    const retry = await listIn(own);
    if ('refusal' in retry) return retry;
    namespace = own;
    missing.push(`Only namespace ${own} was read: you may not list the others.`);
    return retry;
  };
  for (const { kind, resource, namespaced } of SNAPSHOT_KINDS) {
    request.onStep?.(kind);
    const listing = await (namespaced ? listNamespaced(resource) : kubectl.list(context, [resource]));
    if ('items' in listing) byKind.set(kind, listing.items);
    else missing.push(`${kind} objects are unknown: ${listing.refusal}.`);
  }
  if (byKind.size === 0)
    throw new ClusterError(`Nothing can be listed in context ${context}. Try again with a namespace.`);
  request.onStep?.('Pod');
  const pods = byKind.get('Node')?.length
    ? await kubectl.list(context, ['pods', '--all-namespaces', RUNNING])
    : { items: [] };
  if ('refusal' in pods) missing.push(`What other pods request on each node is unknown: ${pods.refusal}.`);

  const unknownKinds = SNAPSHOT_KINDS.map(({ kind }) => kind).filter((kind) => !byKind.has(kind));
  const header = {
    context,
    namespaces: namespace ? namespacesWith(namespace) : [],
    unknownKinds,
    date: new Date().toISOString().replace(/\.\d+/, ''),
  };
  await mkdir(folder, { recursive: true });
  await writeFileAtomic(file, snapshotText(header, byKind, 'items' in pods ? pods.items : undefined));
  const config = `${request.root}/${CONFIG_FILE}`;
  const { paths, targets } = readConfig(config, await textIn(config)).grouping;
  const { from = request.root } = request;
  const counts = Object.fromEntries([...byKind].map(([kind, items]) => [kind, items.length]));
  return {
    file,
    context,
    namespace,
    counts,
    missing,
    isMapped: [...paths, ...targets].some(
      (rule) => rule.context === context && (from === request.root || rule.matches(from)),
    ),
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
  const text = await textIn(file);
  const mistakesIn = (candidate: string): string | undefined => readConfig(file, candidate).mistakes[0]?.message;
  const changed = mistakesIn(text) ? text : withListItem(text, 'paths', { match, context, namespace });
  const mistake = mistakesIn(changed);
  if (mistake) throw new ClusterError(`${CONFIG_FILE} was left as it is: ${mistake}`);
  await writeFileAtomic(file, changed);
  return file;
}

async function textIn(file: string): Promise<string> {
  try {
    return await readFile(file, 'utf8');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return '';
    throw error;
  }
}
