// A build may hold several objects of one name, which the kustomizations above them tell apart by name or namespace.
import { getOrCreate, groupByEach } from '../../base/collections';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import type { Field } from '../../manifest/field';
import type { SourceObject } from '../trace';
import type { Kustomization } from './kustomization';

/** One way from the root of a build to a file. */
interface Route {
  /** Without the prefix and the suffix of the root. */
  readonly prefix: string;
  readonly suffix: string;
  readonly namespace: string | undefined;
  readonly via: readonly Kustomization[];
}

export interface Ancestry {
  readonly bases: readonly SourceObject[];
  /** False for a file whose patches belong to a kustomization that does not include the object. */
  readonly isInScope: (file: string) => boolean;
}

/** `name` is the rendered name without the prefix and the suffix of the root. */
export type AncestryFinder = (rendered: KubernetesObject, name: string, named: readonly SourceObject[]) => Ancestry;

/** Bases that include each other several times multiply the routes. */
const MOST_VISITS = 10_000;

export function createAncestryFinder(closure: readonly Kustomization[], holders: readonly Field[]): AncestryFinder {
  const routes = listRoutes(closure, holders);
  const owners = groupByEach(closure, ({ file, patches }) => [file, ...patches]);
  return (rendered, name, named) => {
    const all = named.flatMap((base) => (routes?.get(base.manifest.file) ?? []).map((route) => ({ base, ...route })));
    const matching = all.filter(
      ({ base: { object }, prefix, suffix, namespace = object.namespace?.value }) =>
        prefix + (object.name ?? '') + suffix === name &&
        (namespace === undefined || namespace === (rendered.namespace?.value ?? namespace)),
    );
    // A component, a transformer or a patch may rename an object too.
    if (all.length < 2 || matching.length === 0) return { bases: named, isInScope: () => true };
    const isOnRoute = (owner: Kustomization): boolean =>
      owner.component || matching.some(({ via }) => via.includes(owner));
    return {
      bases: [...new Set(matching.map(({ base }) => base))],
      isInScope: (file) => owners.get(file)?.some(isOnRoute) ?? true,
    };
  };
}

/** By file. Undefined if there are too many. */
function listRoutes(closure: readonly Kustomization[], holders: readonly Field[]): Map<string, Route[]> | undefined {
  const byFolder = new Map(closure.map((one) => [one.folder, one]));
  const byFile = new Map(holders.toReversed().map((holder) => [holder.origin.document.file, holder]));
  const routes = new Map<string, Route[]>();
  let visits = 0;
  const visit = (kustomization: Kustomization, above: Route): void => {
    if (above.via.includes(kustomization) || ++visits > MOST_VISITS) return;
    const read = (key: string): string | undefined => byFile.get(kustomization.file)?.get(key).string();
    const [prefix = '', suffix = ''] = above.via.length > 0 ? [read('namePrefix'), read('nameSuffix')] : [];
    const route = {
      prefix: above.prefix + prefix,
      suffix: suffix + above.suffix,
      namespace: above.namespace ?? read('namespace'),
      via: [...above.via, kustomization],
    };
    for (const path of kustomization.resources) {
      const included = byFolder.get(path);
      if (included) visit(included, route);
      else getOrCreate(routes, path, () => []).push(route);
    }
  };
  if (closure[0]) visit(closure[0], { prefix: '', suffix: '', namespace: undefined, via: [] });
  return visits > MOST_VISITS ? undefined : routes;
}
