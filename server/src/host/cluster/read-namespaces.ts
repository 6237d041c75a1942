// Of the Namespaces, a snapshot keeps what may ask for a sidecar.
import { NAMESPACE_NAME } from '../../config/schema';
import { keysOf } from '../../kubernetes/estimates/injector';
import { INJECTORS } from '../../kubernetes/estimates/injectors';
import { NAMESPACES, type Scope } from '../../targets/snapshot';
import type { SnapshotObject } from '../../targets/snapshot-objects';
import type { Kubectl } from './kubectl';

type Texts = Readonly<Record<string, string>>;

interface Listed {
  readonly metadata: { readonly name: string; readonly labels?: Texts; readonly annotations?: Texts };
}

export interface NamespaceReading {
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
