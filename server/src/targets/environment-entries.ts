// Applies the `environments` key of the config, which takes precedence over `targets` and `paths`.
import { ancestorsOf, isInside, relativeTo } from '../base/paths';
import type { EnvironmentEntry, Project } from './project';
import type { TargetBinding } from './target-object';

/** An overlay, a lone chart or a folder of plain files is named by its path from the config, and the root by a dot. */
export function getEnvironmentName({ target, folder }: TargetBinding): string {
  return target.name ?? relativeTo(target.project.root, folder);
}

/** The names of a folder of plain files and of the folders above it, the nearest first. */
export function listFolderNames({ root }: Project, folder: string): string[] {
  return [...ancestorsOf(folder)].filter((one) => isInside(one, root)).map((one) => relativeTo(root, one));
}

/** The value from the first of the named environments that has one. */
export function findEnvironmentValue(
  { grouping }: Project,
  names: readonly string[],
  key: Exclude<keyof EnvironmentEntry, 'name'>,
): string | undefined {
  return names.map((name) => grouping.environments.get(name)?.[key]).find((value) => value !== undefined);
}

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
