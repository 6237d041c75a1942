// Reads a cluster's policy, nodes and namespaces with kubectl, as far as the user is allowed to.
import { NAMESPACE_NAME } from '../../config/schema';
import { collectInjectorKeys, INJECTORS } from '../../kubernetes/estimates/injectors';
import {
  NAMESPACES,
  POD_SUMS,
  SNAPSHOT_KINDS,
  type SnapshotKind,
  type SnapshotPart,
  type SnapshotScope,
} from '../../targets/snapshot';
import { sumPodRequests, toSnapshotObject, type SnapshotObject } from '../../targets/snapshot-objects';
import type { Snapshot } from '../../targets/snapshot-text';
import { toTimestamp } from '../today';
import { ClusterError, type Kubectl } from './kubectl';

const RUNNING_PODS = ['pods', '--all-namespaces', '--field-selector=status.phase!=Succeeded,status.phase!=Failed'];

interface ReadRequest {
  readonly context: string;
  readonly namespace: string | undefined;
  /** The namespaces in the saved snapshot. They are read again whenever namespaces are read one by one. */
  readonly earlierNamespaces: readonly string[];
  readonly onStep?: ((kind: string) => void) | undefined;
}

export type ListFailure = SnapshotScope & { readonly reason: string };

export interface ClusterReading extends Snapshot {
  /** The namespace that the user named, or the context's default if the user may not list all namespaces. */
  readonly namespace: string | undefined;
  readonly failures: readonly ListFailure[];
  /** The namespaces of the saved snapshot that no longer exist. */
  readonly deletedNamespaces: readonly string[];
  /** Whether `namespace` has no policy, and the user may not check that it exists. */
  readonly isUnconfirmed: boolean;
}

export async function readCluster(kubectl: Kubectl, request: ReadRequest): Promise<ClusterReading> {
  const { context, earlierNamespaces, onStep } = request;
  const date = toTimestamp(new Date());
  const parts: SnapshotPart[] = [];
  const objects: SnapshotObject[] = [];
  const failures: ListFailure[] = [];
  const list = async (scope: SnapshotScope, args: readonly string[]): Promise<readonly unknown[] | undefined> => {
    onStep?.(scope.kind);
    const listing = await kubectl.list(context, args);
    if ('items' in listing) parts.push({ ...scope, date });
    else failures.push({ ...scope, reason: listing.refusal });
    return 'items' in listing ? listing.items : undefined;
  };
  const importKind = async (row: SnapshotKind, namespace?: string): Promise<boolean> => {
    const where = namespace ? [`--namespace=${namespace}`] : row.namespaced ? ['--all-namespaces'] : [];
    const items = await list({ kind: row.kind, namespace }, [row.resource, ...where]);
    for (const item of items ?? []) objects.push(toSnapshotObject(row, item));
    return items !== undefined;
  };

  let { namespace } = request;
  let namespaces: string[] = [];
  const isNamed = namespace !== undefined;
  for (const row of SNAPSHOT_KINDS.filter(({ namespaced }) => namespaced)) {
    // Unless a namespace was named, all namespaces are tried first. The fallback reads them one by one.
    if (!isNamed && (await importKind(row))) continue;
    namespace ??= await kubectl.getDefaultNamespace(context);
    requireNamespaceName(namespace);
    namespaces = [...new Set([...earlierNamespaces, namespace])];
    for (const name of namespaces) await importKind(row, name);
  }
  const checks = await checkNamespaces(kubectl, { context, namespace, namespaces, objects, parts }, isNamed);
  for (const row of SNAPSHOT_KINDS.filter(({ namespaced }) => !namespaced)) await importKind(row);
  const hasNodes = objects.some(({ kind }) => kind === 'Node');
  const pods = hasNodes ? await list({ kind: POD_SUMS }, RUNNING_PODS) : undefined;
  if (parts.length === 0) {
    const advice = isNamed
      ? 'Ask your cluster administrator for permission to list LimitRanges and ResourceQuotas.'
      : 'Try again and specify a namespace.';
    throw new ClusterError(`No resources could be listed in context ${context}. ${advice}`);
  }
  // A tenant who may not list Namespaces can often get their own by name.
  const existing = namespaces.filter((name) => !checks.deletedNamespaces.includes(name));
  for (const name of existing.length > 0 ? existing.filter((text) => NAMESPACE_NAME.test(text)) : [undefined]) {
    const items = await list({ kind: NAMESPACES, namespace: name }, ['namespaces', ...(name ? [name] : [])]);
    objects.push(...((items ?? []) as readonly ListedNamespace[]).flatMap(keepInjectionMetadata));
  }
  const [kubernetesVersion, podSums] = [await kubectl.getServerVersion(context), sumPodRequests(pods ?? [])];
  return { context, kubernetesVersion, date, namespaces, parts, objects, podSums, namespace, failures, ...checks };
}

export function requireNamespaceName(namespace: string): void {
  if (!NAMESPACE_NAME.test(namespace))
    throw new ClusterError(
      `${namespace} is not a valid namespace name. A name must contain only lowercase letters, digits and hyphens.`,
    );
}

/** Checks that the namespaces without policy exist, since a list in a missing one succeeds. Throws for a likely typo. */
async function checkNamespaces(
  kubectl: Kubectl,
  reading: Pick<ClusterReading, 'context' | 'namespace' | 'namespaces' | 'objects' | 'parts'>,
  isNamed: boolean,
): Promise<Pick<ClusterReading, 'deletedNamespaces' | 'isUnconfirmed'>> {
  const { context, namespace, namespaces, objects, parts } = reading;
  const existence = new Map<string | undefined, boolean | 'unknown'>();
  for (const name of namespaces) {
    const holdsPolicy = objects.some(({ metadata }) => metadata.namespace === name);
    // A saved snapshot may contain any name, and kubectl would mistake some names for flags.
    existence.set(name, holdsPolicy || (NAMESPACE_NAME.test(name) && (await kubectl.hasNamespace(context, name))));
  }
  const exists = existence.get(namespace);
  const wasRead = parts.some((part) => part.namespace === namespace);
  const place = `${namespace ?? ''} in context ${context}`;
  if (exists === false) {
    throw new ClusterError(
      isNamed
        ? `Namespace ${place} does not exist, so nothing was imported. Check the name for typos.`
        : `You do not have permission to list all namespaces, and the default namespace ${place} does not exist. Try again and specify a namespace.`,
    );
  }
  if (exists === 'unknown' && isNamed && !wasRead) {
    throw new ClusterError(
      `No resources could be listed in namespace ${place}, so nothing was imported. Check the name for typos, and check that you have permission to read the namespace.`,
    );
  }
  return {
    deletedNamespaces: namespaces.filter((name) => existence.get(name) === false),
    isUnconfirmed: exists === 'unknown' && wasRead,
  };
}

interface ListedNamespace {
  readonly metadata: { readonly name: string } & Partial<Record<'labels' | 'annotations', Record<string, string>>>;
}

/** Keeps what may enable sidecar injection: every label, but only known annotations, since the others may hold anything. */
function keepInjectionMetadata({ metadata }: ListedNamespace): SnapshotObject[] {
  const pick = (field: 'labels' | 'annotations', isKept: (key: string) => boolean): object => {
    const entries = Object.entries(metadata[field] ?? {}).filter(([key]) => isKept(key));
    return entries.length > 0 ? { [field]: Object.fromEntries(entries) } : {};
  };
  const kept = {
    ...pick('labels', (key) => key !== 'kubernetes.io/metadata.name'),
    ...pick('annotations', (key) => collectInjectorKeys(INJECTORS).all.has(key)),
  };
  const object = { apiVersion: 'v1', kind: NAMESPACES, metadata: { name: metadata.name, ...kept } };
  return Object.keys(kept).length > 0 ? [object] : [];
}
