import { getBaseName, isInside, relativeTo } from '../base/paths';
import type { Target } from './target-object';

/** Returns a folder's path relative to `base`, or to the project's root if the folder is outside `base`. */
export function describeFolder(folder: string, { project }: Target, base = project.root): string {
  return relativeTo(isInside(folder, base) ? base : project.root, folder);
}

/** Returns a target's name for messages. Plain files have no name that a user would recognize. */
export function describeTarget(target: Target): string | undefined {
  if (target.name !== undefined) return target.name;
  if (target.kind !== 'rendered') return undefined;
  const label = describeFolder(target.folder, target);
  return label === '.' ? getBaseName(target.folder) : label;
}
