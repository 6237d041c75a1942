// If all objects of a folder that name a namespace name the same one, the others are assumed to go there too.
import { groupBy, isDeepEqual } from '../base/collections';
import { getFolder } from '../base/paths';
import { PersistentMap } from '../base/persistent-map';
import type { KubernetesObject } from '../kubernetes/objects/objects';
import { isDnsLabel } from '../kubernetes/objects/resource-names';
import { isClusterWide } from '../manifest/kinds';
import type { SourceFile } from '../manifest/source-file';

interface FileNamespaces {
  /** The namespaces that the file names. An empty string means a placeholder. */
  readonly named: readonly string[];
  /** False if only ConfigMaps and Secrets name a namespace, because those are often made for other namespaces. */
  readonly isEvidence: boolean;
  readonly hasUnnamed: boolean;
}

interface Folder {
  /** The namespaces of each file, by path. */
  readonly files: PersistentMap<FileNamespaces>;
  readonly onlyNamespace: string | undefined;
}

/** The namespaces that each folder names, by the folder's path. */
export type FolderNamespaces = PersistentMap<Folder>;

/** Returns the assumed namespace of the objects in a file that name none. */
export function guessFileNamespace(folders: FolderNamespaces, path: string): string | undefined {
  const folder = folders.get(getFolder(path));
  return folder?.files.get(path)?.hasUnnamed ? folder.onlyNamespace : undefined;
}

/** Updates the guesses. A change without a source is a deletion. `affected` lists the files whose guess may differ. */
export function updateFolderNamespaces(
  earlier: FolderNamespaces,
  changes: readonly (readonly [path: string, source: SourceFile | undefined])[],
): { folders: FolderNamespaces; affected: string[] } {
  let folders = earlier;
  const affected: string[][] = [];
  for (const [folder, inFolder] of groupBy(changes, ([path]) => getFolder(path))) {
    const { files: before = PersistentMap.empty<FileNamespaces>(), onlyNamespace: oldGuess } =
      earlier.get(folder) ?? {};
    const files = before.withAll(
      inFolder
        .map(([path, source]) => [path, source && collectNamespaces(source)] as const)
        .filter(([path, namespaces]) => !isDeepEqual(namespaces, before.get(path))),
    );
    if (files === before) continue;
    const onlyNamespace = findOnlyNamespace(files.values());
    folders = folders.with(folder, files.size > 0 ? { files, onlyNamespace } : undefined);
    if (onlyNamespace !== oldGuess) affected.push(files.keys());
  }
  return { folders, affected: affected.flat() };
}

/** Makes the same guess for the whole output of one kustomization. */
export function guessRenderNamespace(output: SourceFile): string | undefined {
  const namespaces = collectNamespaces(output);
  return namespaces?.hasUnnamed ? findOnlyNamespace([namespaces]) : undefined;
}

function findOnlyNamespace(files: readonly FileNamespaces[]): string | undefined {
  const [first, second] = new Set(files.flatMap(({ named }) => named));
  return first && second === undefined && files.some(({ isEvidence }) => isEvidence) ? first : undefined;
}

function collectNamespaces({ manifests }: SourceFile): FileNamespaces | undefined {
  const named = new Set<string>();
  let [isEvidence, hasUnnamed] = [false, false];
  for (const { manifest } of manifests) {
    for (const object of manifest.objects) {
      const { group, kind } = object;
      const name = getNamedNamespace(object);
      hasUnnamed ||= !object.namespace && !isClusterWide(group, kind);
      if (name === undefined) continue;
      named.add(name);
      isEvidence ||= kind !== 'ConfigMap' && kind !== 'Secret';
    }
  }
  return named.size > 0 || hasUnnamed ? { named: [...named], isEvidence, hasUnnamed } : undefined;
}

function getNamedNamespace({ type, group, kind, name, namespace }: KubernetesObject): string | undefined {
  if (kind === 'Namespace') return name !== undefined && isDnsLabel(name) ? name : '';
  // A RoleBinding, a ServiceMonitor or an Application is often stored beside an app but lives in another namespace.
  if (!namespace || (type === 'other' && group !== '')) return undefined;
  return namespace.unknown ? '' : namespace.value;
}
