import { isInside, listAncestors, relativeTo } from '../base/paths';
import type { ConfiguredEnvironment, Project } from './project';
import type { TargetBinding } from './target-object';

/** An overlay, a lone chart or a folder of plain files is named by its path from the config. The root is ".". */
export function getEnvironmentName({ target, folder }: TargetBinding): string {
  return target.name ?? relativeTo(target.project.root, folder);
}

/** Returns the environment names of a folder of plain files and of its ancestors, the nearest first. */
export function listFolderNames({ root }: Project, folder: string): string[] {
  return [...listAncestors(folder)]
    .filter((ancestor) => isInside(ancestor, root))
    .map((ancestor) => relativeTo(root, ancestor));
}

/** Returns a setting from the first of the named environments that has it. */
export function findEnvironmentValue(
  { grouping }: Project,
  names: readonly string[],
  key: Exclude<keyof ConfiguredEnvironment, 'name'>,
): string | undefined {
  return names.map((name) => grouping.environments.get(name)?.[key]).find((value) => value !== undefined);
}

/** Applies the config's `environments`, which takes precedence over `targets` and `paths`. */
export function applyEnvironmentEntry(binding: TargetBinding): TargetBinding {
  const { project, kind } = binding.target;
  if (project.grouping.environments.size === 0) return binding;
  const names = kind === 'plain' ? listFolderNames(project, binding.folder) : [getEnvironmentName(binding)];
  return {
    ...binding,
    context: findEnvironmentValue(project, names, 'context') ?? binding.context,
    kubernetesVersion: findEnvironmentValue(project, names, 'kubernetesVersion') ?? binding.kubernetesVersion,
  };
}
