import { groupBy, isDeepEqual } from '../base/collections';
import { folderOf } from '../base/paths';
import { PersistentMap } from '../base/persistent-map';
import { isDnsLabel } from '../kubernetes/objects/resource-names';
import { isClusterWide } from '../manifest/kinds';
import type { SourceFile } from '../manifest/source-file';

// Where all that names a namespace in a folder names the same one, the rest is taken to be applied there too.

interface FileNamespaces {
  /** An empty name stands for a placeholder. */
  readonly named: readonly string[];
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
    const [first, second] = new Set(files.values().flatMap(({ named }) => named));
    const only = first && second === undefined ? first : undefined;
    folders = folders.with(name, files.size > 0 ? { files, only } : undefined);
    if (only !== guessed) affected.push(files.keys());
  }
  return { folders, affected: affected.flat() };
}

function namespacesIn({ manifests }: SourceFile): FileNamespaces | undefined {
  const named = new Set<string>();
  let hasUnnamed = false;
  for (const { manifest } of manifests) {
    for (const { type, group, kind, name, namespace } of manifest.objects) {
      if (kind === 'Namespace' && name) named.add(isDnsLabel(name) ? name : '');
      else if (!namespace) hasUnnamed ||= !isClusterWide(group, kind);
      // A role binding, a monitor or an Application often lies with an app, and lives in another namespace.
      else if (type !== 'other' || group === '') named.add(namespace.unknown ? '' : namespace.value);
    }
  }
  return named.size > 0 || hasUnnamed ? { named: [...named], hasUnnamed } : undefined;
}
