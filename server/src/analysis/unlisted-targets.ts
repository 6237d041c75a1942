// Lists the charts, overlays and folders of plain files for which neither a deployer nor the config names a cluster.
import { getBaseName, getFolder, listAncestors, relativeTo, resolveFrom } from '../base/paths';
import { toLiteralPattern } from '../config/patterns';
import { getHomeFile, type TargetFields } from '../render/renderer';
import { toConfigPath, type NewTarget } from './assumptions';
import type { AnalysisContext } from './context';
import { listEnvironments } from './environments';

export interface UnlistedTarget {
  /** The folder, relative to the config. */
  readonly path: string;
  /** What the target is, such as "chart". */
  readonly noun: string;
  readonly isDeployed: boolean;
  /** The entry for the config's `targets` that would list it. */
  readonly target: Omit<NewTarget, 'environment'>;
}

export function listUnlistedTargets(context: AnalysisContext, root: string): UnlistedTarget[] {
  const { layout, projects } = context.workspace;
  const environments = context.once(listEnvironments, root);
  const candidates = [
    ...layout.plan.renderables.flatMap((renderable) => {
      const { renderer, folder, file, deployment, configured } = renderable;
      if (deployment ?? configured ?? projects.getProject(getHomeFile(renderable)).root !== root) return [];
      const fields = renderer.toTargetFields?.(renderable, (path) => toConfigPath(root, path));
      const noun = renderer.pluralName.slice(0, -1).toLowerCase();
      return { folder, files: [file], fields, noun, isDeployed: !renderable.mayFail };
    }),
    ...environments.flatMap(({ name, kind, files, isOffered }) => {
      const folder = resolveFrom(root, name);
      const ownFiles = files.filter((file) => getFolder(file) === folder);
      return kind === 'plain' && isOffered
        ? { folder, files: ownFiles, fields: undefined, noun: 'plain files', isDeployed: true }
        : [];
    }),
  ];
  // A folder in `paths` matches everything below it, so a folder that holds other targets is listed by its files.
  const parents = new Set(
    environments.flatMap(({ files }) => files).flatMap((file) => [...listAncestors(getFolder(getFolder(file)))]),
  );
  return candidates.map(({ folder, files, fields, noun, isDeployed }) => {
    const paths = (parents.has(folder) ? files : [folder]).map((path) => toLiteralPattern(relativeTo(root, path)));
    const target = { name: getBaseName(folder), fields: fields ?? ({ paths } satisfies TargetFields) };
    return { path: relativeTo(root, folder), noun, isDeployed, target };
  });
}
