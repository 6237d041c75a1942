// Works out how the source files of a build relate to its output: their precedence, and the names that they give.
import { getOrCreate, groupByEach } from '../../base/collections';
import { getBaseName, getFolder, resolveFrom } from '../../base/paths';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import { isSameOrigin, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import type { Field } from '../../manifest/field';
import type { Manifest } from '../../manifest/manifest';
import type { AddressLookup } from '../address';
import type { Renderable, RunView } from '../renderer';
import { getSoleItem, type FileLookup } from '../trace';
import type { Build } from './build';
import type { Kustomization } from './kustomization';
import { listHolders, listPatchEntries, type PatchEntry } from './patches';

export interface BuildSources {
  readonly manifests: readonly Manifest[];
  /** The maps that may have patches: each kustomization, and then `added`. */
  readonly holders: Field[];
  readonly entries: readonly PatchEntry[];
  /** The map with which a deployer adds fields to the root kustomization. */
  readonly added: ReturnType<AddressLookup>;
  readonly root: Origin | undefined;
  readonly listEarlierNames: (renderedName: string) => string[];
}

export function readBuildSources(
  { file, sources, settings }: Renderable<Build>,
  { getFile, resolveAddress }: RunView,
): BuildSources {
  const manifests = sources.files.flatMap((path) => getFile(path)?.manifests.map(({ manifest }) => manifest) ?? []);
  const added = settings.added && resolveAddress(settings.added.address);
  const holders = listHolders(manifests, added ? [added] : []);
  const document = getFile(file)?.manifests[0]?.manifest;
  const root = document && { document, path: [] };
  const entries = holders.flatMap((holder) => listPatchEntries(holder, manifests));
  return { manifests, added, holders, entries, root, listEarlierNames: createAffixStripper(holders, added ?? root) };
}

/** Lists the names that an object may have had before `namePrefix` and `nameSuffix`. Those of `root` always apply. */
export function createAffixStripper(holders: readonly Field[], root: Origin | undefined): (name: string) => string[] {
  const affixes = holders.flatMap((holder) => {
    const [prefix = '', suffix = ''] = ['namePrefix', 'nameSuffix'].map((key) => holder.get(key).string());
    const strip = (name: string): string =>
      name.startsWith(prefix) && name.endsWith(suffix) ? name.slice(prefix.length, name.length - suffix.length) : name;
    return prefix + suffix === '' ? [] : { strip, isRoot: root !== undefined && isSameOrigin(holder.origin, root) };
  });
  return (name) => {
    const names = new Set([affixes.find(({ isRoot }) => isRoot)?.strip(name) ?? name]);
    for (const earlier of names) for (const { strip, isRoot } of affixes) if (!isRoot) names.add(strip(earlier));
    return [...names];
  };
}

/** Numbers the files of a build by precedence. A file that is applied later, and so wins, has a lower number. */
export function numberLayers(closure: readonly Kustomization[]): Map<string, number> {
  const byFolder = new Map(closure.map((included) => [included.folder, included]));
  const layers = new Map<string, number>();
  let next = 0;
  const add = (paths: readonly string[]): void => {
    for (const path of paths) if (!layers.has(path)) layers.set(path, next);
    next++;
  };
  const visit = (kustomization: Kustomization | undefined): void => {
    if (!kustomization || layers.has(kustomization.file)) return;
    const { file, patches, inputs, valuesFiles, resources } = kustomization;
    add([file, ...patches, ...inputs, ...valuesFiles]);
    add(resources);
    // Components are listed last, and change everything that is listed before them.
    for (const path of resources.toReversed()) visit(byFolder.get(path));
  };
  visit(closure[0]);
  return layers;
}

/** One chain of kustomizations from the root of a build to a file. */
interface Route {
  /** The accumulated `namePrefix` and `nameSuffix`, without those of the root. */
  readonly prefix: string;
  readonly suffix: string;
  readonly namespace: string | undefined;
  readonly via: readonly Kustomization[];
}

interface Ancestry {
  readonly bases: readonly KubernetesObject[];
  /** False for a file whose patches belong to a kustomization that does not include the object. */
  readonly isInScope: (file: string) => boolean;
}

/** `name` is the rendered name without the prefix and the suffix of the root. */
type AncestryFinder = (rendered: KubernetesObject, name: string, namesakes: readonly KubernetesObject[]) => Ancestry;

/** Bounds the search, because bases that are included several times multiply the routes. */
const MAX_VISITS = 10_000;

/** Tells apart source objects of the same name by the prefix, suffix and namespace that each gets on its route. */
export function createAncestryFinder(closure: readonly Kustomization[], holders: readonly Field[]): AncestryFinder {
  const routes = listRoutes(closure, holders);
  const owners = groupByEach(closure, ({ file, patches }) => [file, ...patches]);
  return (rendered, name, namesakes) => {
    const candidates = namesakes.flatMap(
      (base) => routes?.get(base.origin.document.file)?.map((route) => ({ base, ...route })) ?? [],
    );
    const matching = candidates.filter(
      ({ base, prefix, suffix, namespace = base.namespace?.value }) =>
        prefix + (base.name ?? '') + suffix === name &&
        (namespace === undefined || namespace === (rendered.namespace?.value ?? namespace)),
    );
    // A component, a transformer or a patch may rename an object too.
    if (candidates.length < 2 || matching.length === 0) return { bases: namesakes, isInScope: () => true };
    const isOnRoute = (owner: Kustomization): boolean =>
      owner.component || matching.some(({ via }) => via.includes(owner));
    return {
      bases: [...new Set(matching.map(({ base }) => base))],
      isInScope: (file) => owners.get(file)?.some(isOnRoute) ?? true,
    };
  };
}

/** Lists the routes to each file, or returns undefined if there are too many. */
function listRoutes(closure: readonly Kustomization[], holders: readonly Field[]): Map<string, Route[]> | undefined {
  const byFolder = new Map(closure.map((included) => [included.folder, included]));
  const byFile = new Map(holders.toReversed().map((holder) => [holder.origin.document.file, holder]));
  const routes = new Map<string, Route[]>();
  let visits = 0;
  const visit = (kustomization: Kustomization, above: Route): void => {
    if (above.via.includes(kustomization) || ++visits > MAX_VISITS) return;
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
  return visits > MAX_VISITS ? undefined : routes;
}

/** Traces a field inside a key of a generated ConfigMap to the file that the key was generated from. */
export function traceToGeneratorFile(
  holders: readonly Field[],
  { kind, name = '' }: KubernetesObject,
  [data, key, ...rest]: FieldPath,
  getFile: FileLookup,
): Origin | undefined {
  if (kind !== 'ConfigMap' || data !== 'data') return undefined;
  const getName = (generator: Field): string => generator.get('name').string() ?? '\0';
  const generators = holders
    .flatMap((holder) => holder.get('configMapGenerator').items())
    .filter((generator) => name.includes(getName(generator)));
  const [longest] = generators.map(getName).sort((left, right) => right.length - left.length);
  const files = generators.flatMap((generator) => {
    const entries = getName(generator) === longest ? generator.get('files').strings() : [];
    const matching = entries.map((entry) => entry.split('=')).filter(([first = '']) => getBaseName(first) === key);
    return matching.map((parts) => resolveFrom(getFolder(generator.origin.document.file), parts.at(-1) ?? ''));
  });
  // An overlay's generator replaces the keys of a base's generator, and overlays come first.
  const document = getSoleItem(getFile(files[0] ?? '')?.manifests ?? [])?.manifest;
  return document && { document, path: rest };
}
