import { isInside, nameOf, relativeTo } from '../base/paths';
import type { Target } from './target-object';

/** A folder as it is named from `base`, or from the project's root where `base` is elsewhere. */
export function folderLabel(folder: string, { project }: Target, base = project.root): string {
  return relativeTo(isInside(folder, base) ? base : project.root, folder);
}

/** For messages. Plain files are no target that people would know by a name. */
export function targetName(target: Target): string | undefined {
  if (target.name !== undefined) return target.name;
  if (target.kind !== 'rendered') return undefined;
  const label = folderLabel(target.folder, target);
  return label === '.' ? nameOf(target.folder) : label;
}
