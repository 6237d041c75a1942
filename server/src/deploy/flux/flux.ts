// What is known of a folder while the Flux objects that deploy it are not rendered.
import { getOrCreate } from '../../base/collections';
import { ancestorsOf, resolveFrom } from '../../base/paths';
import { dataOf, type Declared } from '../declared';
import type { WorkspaceFiles } from '../ground';

const SIZE_WORDS = /replica|resources|parallelism|\b(?:hard|limits|delete|remove)\b/i;

export interface FluxFolder {
  readonly namespaces: readonly string[];
  /** Flux may change replicas, resources or quotas on the way. */
  readonly rewrites: boolean;
}

/** From every Kustomization that is written in a file and takes its files from this repository. */
export function fluxFoldersOf(kustomizations: readonly Declared[], ground: WorkspaceFiles): Map<string, FluxFolder> {
  const folders = new Map<string, { namespaces: string[]; rewrites: boolean }>();
  for (const declared of kustomizations) {
    const spec = dataOf(declared).get('spec');
    const [path, namespace] = [spec.get('path').string(), spec.get('targetNamespace').string()];
    if (path === undefined || (spec.get('sourceRef', 'name').string() ?? 'flux-system') !== 'flux-system') continue;
    const folder = resolveFrom(ground.findRepository(declared.address.file).root, `./${path}`);
    const known = getOrCreate(folders, folder, () => ({ namespaces: [], rewrites: false }));
    if (namespace && !namespace.includes('$') && !known.namespaces.includes(namespace))
      known.namespaces.push(namespace);
    known.rewrites ||=
      spec.get('components').present ||
      spec.entries().some(([key, { value }]) => key.startsWith('patches') && SIZE_WORDS.test(JSON.stringify(value)));
  }
  return folders;
}

/** The nearest first. */
export function fluxFoldersAround(folders: ReadonlyMap<string, FluxFolder>, folder: string): FluxFolder[] {
  return folders.size === 0 ? [] : [...ancestorsOf(folder)].flatMap((one) => folders.get(one) ?? []);
}
