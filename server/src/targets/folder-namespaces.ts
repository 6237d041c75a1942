import { groupBy, isDeepEqual } from '../base/collections';
import { folderOf } from '../base/paths';
import { PersistentMap } from '../base/persistent-map';
import type { KubernetesObject } from '../kubernetes/objects/objects';
import { isDnsLabel } from '../kubernetes/objects/resource-names';
import { isClusterWide } from '../manifest/kinds';
import type { SourceFile } from '../manifest/source-file';

// Where all that names a namespace in a folder names the same one, the rest is taken to be applied there too.

interface FileNamespaces {
  /** An empty name stands for a placeholder. */
  readonly named: readonly string[];
  /** More than a ConfigMap or a Secret names one, since those are often made for another team's namespace. */
  readonly isTelling: boolean;
  readonly hasUnnamed: boolean;
}

interface Folder {
  /** By path. */
  readonly files: PersistentMap<FileNamespaces>;
  readonly only: string | undefined;
}

/** By folder. */
export type FolderNamespaces = PersistentMap<Folder>;

/** The namespace of the objects in a file that name none, as a guess. */
export function guessedNamespaceOf(folders: FolderNamespaces, path: string): string | undefined {
  const folder = folders.get(folderOf(path));
  return folder?.files.get(path)?.hasUnnamed ? folder.only : undefined;
}

/** A file without a source has gone. `affected` are the files in the folders whose guess has changed. */
export function folderNamespacesWith(
  earlier: FolderNamespaces,
  changes: readonly (readonly [path: string, source: SourceFile | undefined])[],
): { folders: FolderNamespaces; affected: string[] } {
  let folders = earlier;
  const affected: string[][] = [];
  for (const [name, inFolder] of groupBy(changes, ([path]) => folderOf(path))) {
    const { files: before = PersistentMap.empty<FileNamespaces>(), only: guessed } = earlier.get(name) ?? {};
    const files = before.withAll(
      inFolder
        .map(([path, source]) => [path, source && namespacesIn(source)] as const)
        .filter(([path, namespaces]) => !isDeepEqual(namespaces, before.get(path))),
    );
    if (files === before) continue;
    const only = onlyNamespaceAmong(files.values());
    folders = folders.with(name, files.size > 0 ? { files, only } : undefined);
    if (only !== guessed) affected.push(files.keys());
  }
  return { folders, affected: affected.flat() };
}

/** The same guess for all that one kustomization builds. */
export function onlyNamespaceIn(output: SourceFile): string | undefined {
  const namespaces = namespacesIn(output);
  return namespaces?.hasUnnamed ? onlyNamespaceAmong([namespaces]) : undefined;
}

function onlyNamespaceAmong(files: readonly FileNamespaces[]): string | undefined {
  const [first, second] = new Set(files.flatMap(({ named }) => named));
  return first && second === undefined && files.some(({ isTelling }) => isTelling) ? first : undefined;
}

function namespacesIn({ manifests }: SourceFile): FileNamespaces | undefined {
  const named = new Set<string>();
  let [isTelling, hasUnnamed] = [false, false];
  for (const { manifest } of manifests) {
    for (const object of manifest.objects) {
      const { group, kind } = object;
      const name = namespaceNamedBy(object);
      hasUnnamed ||= !object.namespace && !isClusterWide(group, kind);
      if (name === undefined) continue;
      named.add(name);
      isTelling ||= kind !== 'ConfigMap' && kind !== 'Secret';
    }
  }
  return named.size > 0 || hasUnnamed ? { named: [...named], isTelling, hasUnnamed } : undefined;
}

function namespaceNamedBy({ type, group, kind, name, namespace }: KubernetesObject): string | undefined {
  if (kind === 'Namespace') return name !== undefined && isDnsLabel(name) ? name : '';
  // A role binding, a monitor or an Application often lies with an app, and lives in another namespace.
  if (!namespace || (type === 'other' && group !== '')) return undefined;
  return namespace.unknown ? '' : namespace.value;
}
