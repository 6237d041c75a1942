// A root that nothing deploys is in a cluster of its own, which is named after its folder.
import { groupBy } from '../base/collections';
import { folderOf, nameOf, relativeTo } from '../base/paths';
import type { Declared } from './declared';
import type { WorkspaceFiles } from './ground';

export interface RootFolder {
  readonly folder: string;
  readonly deployers: readonly Declared[];
}

/** Flux's own files lie in a folder below the cluster's. */
export function clusterFolderOf(folder: string): string {
  return nameOf(folder) === 'flux-system' ? folderOf(folder) : folder;
}

/** By folder. Flux's roots go by their folder's own name where no other has it, and all else by its path. */
export function environmentNames(roots: readonly RootFolder[], ground: WorkspaceFiles): Map<string, string> {
  const rankOf = ({ deployers }: RootFolder): number =>
    deployers.some(({ kind }) => kind === 'Kustomization') ? 2 : Number(deployers.some(({ role }) => role === 'flux'));
  const ranked = [...groupBy(roots, ({ folder }) => folder)].map(([folder, own]) => ({
    folder,
    rank: Math.max(...own.map(rankOf)),
  }));
  const byName = groupBy(ranked, ({ folder }) => nameOf(folder));
  return new Map(
    ranked.map(({ folder, rank }) => {
      const hasRival = byName.get(nameOf(folder))?.some((other) => other.folder !== folder && other.rank >= rank);
      const path = relativeTo(ground.findProject(`${folder}/`).root, folder);
      return [folder, path === '.' || (rank > 0 && !hasRival) ? nameOf(folder) : path];
    }),
  );
}
