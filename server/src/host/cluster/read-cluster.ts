import { NAMESPACES, POD_SUMS, type Scope, type SnapshotPart } from '../../targets/snapshot';
import { SNAPSHOT_KINDS, type SnapshotKind } from '../../targets/snapshot-kinds';
import { podSumsOf, snapshotObjectOf, type SnapshotObject } from '../../targets/snapshot-objects';
import type { Snapshot } from '../../targets/snapshot-text';
import { timestampOf } from '../today';
import { ClusterError, type Kubectl } from './kubectl';
import { checkNamespaces, readNamespaces, requireNamespaceName, type NamespaceChecks } from './namespaces';

const RUNNING = '--field-selector=status.phase!=Succeeded,status.phase!=Failed';

export interface ReadRequest {
  readonly context: string;
  readonly namespace: string | undefined;
  /** Those that the snapshot names. They are read again whenever namespaces are read one by one. */
  readonly earlierNamespaces: readonly string[];
  readonly onStep?: ((kind: string) => void) | undefined;
}

export interface Refusal extends Scope {
  readonly reason: string;
}

export interface Reading extends Snapshot, NamespaceChecks {
  /** The one that was asked for, or the context's own where the user may not list all. */
  readonly namespace: string | undefined;
  readonly refusals: readonly Refusal[];
}

/** Reads all that the user may list. */
export async function readCluster(kubectl: Kubectl, request: ReadRequest): Promise<Reading> {
  const { context, earlierNamespaces, onStep } = request;
  const date = timestampOf(new Date());
  const parts: SnapshotPart[] = [];
  const objects: SnapshotObject[] = [];
  const refusals: Refusal[] = [];
  const list = async (scope: Scope, args: readonly string[]): Promise<readonly unknown[] | undefined> => {
    onStep?.(scope.kind);
    const listing = await kubectl.list(context, args);
    if ('items' in listing) parts.push({ ...scope, date });
    else refusals.push({ ...scope, reason: listing.refusal });
    return 'items' in listing ? listing.items : undefined;
  };
  const read = async (row: SnapshotKind, namespace?: string): Promise<boolean> => {
    const where = namespace ? [`--namespace=${namespace}`] : row.namespaced ? ['--all-namespaces'] : [];
    const items = await list({ kind: row.kind, namespace }, [row.resource, ...where]);
    for (const item of items ?? []) objects.push(snapshotObjectOf(row, item));
    return items !== undefined;
  };

  let { namespace } = request;
  let namespaces: string[] = [];
  const isNamed = namespace !== undefined;
  for (const row of SNAPSHOT_KINDS.filter(({ namespaced }) => namespaced)) {
    if (!isNamed && (await read(row))) continue;
    namespace ??= await kubectl.namespaceOfContext(context);
    requireNamespaceName(namespace);
    namespaces = [...new Set([...earlierNamespaces, namespace])];
    for (const one of namespaces) await read(row, one);
  }
  const checks = await checkNamespaces(kubectl, { context, namespaces, objects, parts }, { namespace, isNamed });
  for (const row of SNAPSHOT_KINDS.filter(({ namespaced }) => !namespaced)) await read(row);
  const hasNodes = objects.some(({ kind }) => kind === 'Node');
  const pods = hasNodes ? await list({ kind: POD_SUMS }, ['pods', '--all-namespaces', RUNNING]) : undefined;
  if (parts.length === 0) {
    const advice = isNamed
      ? 'Ask for the right to list LimitRanges and ResourceQuotas.'
      : 'Try again with a namespace.';
    throw new ClusterError(`Nothing can be listed in context ${context}. ${advice}`);
  }
  onStep?.(NAMESPACES);
  const existing = namespaces.filter((name) => !checks.deletedNamespaces.includes(name));
  const labelled = await readNamespaces(kubectl, context, existing);
  return {
    context,
    kubernetesVersion: await kubectl.serverVersion(context),
    date,
    namespaces,
    parts: [...parts, ...labelled.read.map((scope) => ({ ...scope, date }))],
    objects: [...objects, ...labelled.objects],
    podSums: podSumsOf(pods ?? []),
    namespace,
    refusals: [...refusals, ...labelled.refused],
    ...checks,
  };
}
