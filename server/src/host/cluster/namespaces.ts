// Kubernetes answers a list in a namespace that does not exist with an empty list, and not with an error.
import { NAMESPACE_NAME } from '../../config/schema';
import { keysOf } from '../../kubernetes/estimates/injector';
import { INJECTORS } from '../../kubernetes/estimates/injectors';
import { NAMESPACES, type Scope } from '../../targets/snapshot';
import type { SnapshotObject } from '../../targets/snapshot-objects';
import type { Snapshot } from '../../targets/snapshot-text';
import { ClusterError, type Kubectl } from './kubectl';

export interface NamespaceChecks {
  /** Of those that the snapshot named, the ones that are gone. */
  readonly deletedNamespaces: readonly string[];
  /** The chosen one holds no policy, and the user may not ask whether it exists. */
  readonly isUnconfirmed: boolean;
}

interface Chosen {
  readonly namespace: string | undefined;
  /** By the user, and not by the context. */
  readonly isNamed: boolean;
}

export function requireNamespaceName(namespace: string): void {
  if (!NAMESPACE_NAME.test(namespace))
    throw new ClusterError(
      `${namespace} is not a namespace's name, which has only lower-case letters, digits and hyphens.`,
    );
}

/** Asks about the namespaces in which nothing was found. Throws if the chosen one is likely a mistake. */
export async function checkNamespaces(
  kubectl: Kubectl,
  { context, namespaces, objects, parts }: Pick<Snapshot, 'context' | 'namespaces' | 'objects' | 'parts'>,
  { namespace, isNamed }: Chosen,
): Promise<NamespaceChecks> {
  const existence = new Map<string | undefined, boolean | 'unknown'>();
  for (const name of namespaces) {
    const holdsPolicy = objects.some(({ metadata }) => metadata.namespace === name);
    // A snapshot may name anything, and kubectl would take some names for flags.
    existence.set(name, holdsPolicy || (NAMESPACE_NAME.test(name) && (await kubectl.hasNamespace(context, name))));
  }
  const exists = existence.get(namespace);
  const wasRead = parts.some((part) => part.namespace === namespace);
  const place = `${namespace ?? ''} in context ${context}`;
  if (exists === false) {
    throw new ClusterError(
      isNamed
        ? `There is no namespace ${place}, so nothing was imported. Check its spelling.`
        : `You may not list all namespaces, and there is no namespace ${place}, which names it as its own. Try again with a namespace.`,
    );
  }
  if (exists === 'unknown' && isNamed && !wasRead) {
    throw new ClusterError(
      `Nothing can be listed in namespace ${place}, so nothing was imported. Check its spelling, and that you may read it.`,
    );
  }
  return {
    deletedNamespaces: namespaces.filter((name) => existence.get(name) === false),
    isUnconfirmed: exists === 'unknown' && wasRead,
  };
}

type Texts = Readonly<Record<string, string>>;

interface Listed {
  readonly metadata: { readonly name: string; readonly labels?: Texts; readonly annotations?: Texts };
}

interface NamespaceReading {
  readonly read: readonly Scope[];
  readonly refused: readonly (Scope & { readonly reason: string })[];
  readonly objects: readonly SnapshotObject[];
}

/** All of them, or else those named one by one: a tenant who may not list them may often get their own. */
export async function readNamespaces(
  kubectl: Kubectl,
  context: string,
  names: readonly string[],
): Promise<NamespaceReading> {
  const [read, refused, objects]: [Scope[], NamespaceReading['refused'][number][], SnapshotObject[]] = [[], [], []];
  // A snapshot may name anything, and kubectl would take some names for flags.
  for (const namespace of names.length > 0 ? names.filter((name) => NAMESPACE_NAME.test(name)) : [undefined]) {
    const listing = await kubectl.list(context, ['namespaces', ...(namespace ? [namespace] : [])]);
    if ('refusal' in listing) {
      refused.push({ kind: NAMESPACES, namespace, reason: listing.refusal });
      continue;
    }
    read.push({ kind: NAMESPACES, namespace });
    objects.push(...(listing.items as readonly Listed[]).flatMap(keptOf));
  }
  return { read, refused, objects };
}

/** Every label, since the config may declare an injector of its own. Annotations can hold anything, so only the known ones. */
function keptOf({ metadata: { name, labels = {}, annotations = {} } }: Listed): SnapshotObject[] {
  const some = (key: string, texts: Texts, isKept: (key: string) => boolean): object => {
    const kept = Object.entries(texts).filter(([one]) => isKept(one));
    return kept.length > 0 ? { [key]: Object.fromEntries(kept) } : {};
  };
  const kept = {
    ...some('labels', labels, (key) => key !== 'kubernetes.io/metadata.name'),
    ...some('annotations', annotations, (key) => keysOf(INJECTORS).all.has(key)),
  };
  const object = { apiVersion: 'v1', kind: NAMESPACES, metadata: { name, ...kept } };
  return Object.keys(kept).length > 0 ? [object] : [];
}
