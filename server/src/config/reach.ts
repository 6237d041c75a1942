// Which of a project's files the entries of its config take effect on.
import { folderOf, isBelowAny, isInside } from '../base/paths';
import { holdsFiles, type Destination, type Grouping, type PathRule } from '../targets/project';
import { isSnapshotFile } from '../targets/snapshot';
import { isUsageFile } from '../usage/usage-file';
import { isConfigFile, type Config } from './config';

/** The config, a snapshot or a usage file. */
export function isOwnFile(path: string): boolean {
  return isConfigFile(path) || isSnapshotFile(path) || isUsageFile(path);
}

/** Of these paths, the ones that the config in `root` governs. A folder with a config of its own is apart. */
export function filesOfProject(root: string, paths: readonly string[]): string[] {
  const inside = paths.filter((path) => isInside(path, root));
  const apart = new Set(inside.filter(isConfigFile).map(folderOf));
  apart.delete(root);
  return inside.filter((path) => !isOwnFile(path) && !isBelowAny(path, apart));
}

/** The entries that give a file its context, namespace or version: one for each target that holds it. */
export function entriesDeciding({ paths, targets }: Grouping, file: string, field: keyof Destination): PathRule[] {
  const first = paths.find((rule) => rule[field] && rule.matches(file));
  const named = targets.filter(({ matches }) => matches(file));
  return (named.length > 0 ? named.map((target) => (target[field] ? target : first)) : [first]).filter(
    (rule) => rule !== undefined,
  );
}

export function goesTo(grouping: Grouping, file: string, context: string): boolean {
  return entriesDeciding(grouping, file, 'context').some((rule) => rule.context === context);
}

export function namesContext({ paths, targets }: Grouping, context: string): boolean {
  return [...paths, ...targets].some((rule) => rule.context === context);
}

export function contextsIn({ grouping: { paths, targets }, prometheus }: Config): string[] {
  return [...new Set([...paths, ...targets, ...prometheus].flatMap(({ context }) => context ?? []))];
}

/** Whether a context's snapshot applies to any of a project's files. While it has none, to name the context is enough. */
export function isContextUsed({ grouping, ignores }: Config, files: readonly string[], context: string): boolean {
  if (!namesContext(grouping, context)) return false;
  return (
    files.length === 0 ||
    grouping.targets.some(
      (target) => (target.chart !== undefined || !holdsFiles(target)) && target.context === context,
    ) ||
    files.some((file) => !ignores(file) && goesTo(grouping, file, context))
  );
}
