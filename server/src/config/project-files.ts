// Finds the files of a project that the entries of its config apply to.
import { getFolder, isBelowAny, isInside } from '../base/paths';
import { findEnvironmentValue, listFolderNames } from '../targets/bindings';
import type { Destination, Grouping, PathRule, Project } from '../targets/project';
import { isSnapshotFile } from '../targets/snapshot';
import { isUsageFile } from '../usage/usage-file';
import { isConfigFile, type Config } from './config';

/** Whether the path is one of this product's own files: the config, a snapshot or a usage file. */
export function isHeadroomFile(path: string): boolean {
  return isConfigFile(path) || isSnapshotFile(path) || isUsageFile(path);
}

/** Selects the paths that the config in `root` governs. A folder with its own config is a separate project. */
export function selectProjectFiles(root: string, paths: readonly string[]): string[] {
  const inside = paths.filter((path) => isInside(path, root));
  const nestedProjects = new Set(inside.filter(isConfigFile).map(getFolder));
  nestedProjects.delete(root);
  return inside.filter((path) => !isHeadroomFile(path) && !isBelowAny(path, nestedProjects));
}

/**
 * Finds the config entries that set a file's context, namespace or version: one for each target that holds the file.
 */
export function findDecidingEntries({ paths, targets }: Grouping, file: string, field: keyof Destination): PathRule[] {
  const pathRule = paths.find((rule) => rule[field] && rule.matches(file));
  const fileTargets = targets.filter(({ matches }) => matches(file));
  return (
    fileTargets.length > 0 ? fileTargets.map((target) => (target[field] ? target : pathRule)) : [pathRule]
  ).filter((rule) => rule !== undefined);
}

/** Returns the context of a plain file that no deployer, such as an Argo CD Application, refers to. */
export function findContextOfFile(project: Project, file: string): string | undefined {
  return (
    findEnvironmentValue(project, listFolderNames(project, getFolder(file)), 'context') ??
    findDecidingEntries(project.grouping, file, 'context')[0]?.context
  );
}

export function namesContext(grouping: Grouping, context: string): boolean {
  return listMappedContexts(grouping).includes(context);
}

export function listContexts({ grouping, prometheus }: Config): string[] {
  return [...new Set([...listMappedContexts(grouping), ...prometheus.flatMap(({ context }) => context ?? [])])];
}

function listMappedContexts({ environments, paths, targets }: Grouping): string[] {
  return [...environments.values(), ...paths, ...targets].flatMap(({ context }) => context ?? []);
}
