// Lists the charts, overlays and folders of plain files for which neither a deployer nor the config names a cluster.
import { groupBy } from '../base/collections';
import { getBaseName, getFolder, listAncestors } from '../base/paths';
import { toLiteralPattern } from '../config/patterns';
import { getHomeFile, type TargetFields } from '../render/renderer';
import type { NotDeployedReason } from '../targets/target-object';
import { findNotDeployedReason, toConfigPath, type NewTarget } from './assumptions';
import type { AnalysisContext } from './context';
import { listUserPaths } from './workspace/workspace';

export interface UnlistedTarget {
  /** The folder, or the values file or parameter file, relative to the config. */
  readonly path: string;
  /** What the target is, such as "chart". */
  readonly noun: string;
  readonly notDeployed: NotDeployedReason | undefined;
  /** The entry for the config's `targets` that would list it. */
  readonly target: Omit<NewTarget, 'environment'>;
}

interface Candidate extends Pick<UnlistedTarget, 'path' | 'noun' | 'notDeployed'> {
  readonly folder: string;
  /** The entry file of a render, or the plain files. */
  readonly files: readonly string[];
  /** Absent if a target names the candidate under `paths`. */
  readonly fields?: TargetFields | undefined;
}

export function listUnlistedTargets(context: AnalysisContext, root: string): UnlistedTarget[] {
  const paths = listUserPaths(context.workspace.inputs);
  // A folder in `paths` matches everything below it, so a folder with subfolders is listed by its files.
  const parents = new Set(paths.flatMap((path) => [...listAncestors(getFolder(getFolder(path)))]));
  return [...listRenders(context, root), ...listPlainFolders(context, root, paths)].map(
    ({ path, noun, notDeployed, folder, files, fields }) => {
      const patterns = (parents.has(folder) ? files : [folder]).map((listed) =>
        toLiteralPattern(toConfigPath(root, listed)),
      );
      const target = { name: getBaseName(folder), fields: fields ?? { paths: patterns } };
      return { path: toConfigPath(root, path), noun, notDeployed, target };
    },
  );
}

function listRenders(context: AnalysisContext, root: string): Candidate[] {
  const { layout, projects } = context.workspace;
  return layout.plan.renderables.flatMap((renderable) => {
    const { renderer, folder, file, deployment, configured, feedsPlan } = renderable;
    if (configured ?? deployment?.by ?? feedsPlan) return [];
    if (projects.getProject(getHomeFile(renderable)).root !== root) return [];
    const notDeployed = findNotDeployedReason(context, renderable);
    // A render that has an environment is listed with that environment, or as an assumption.
    if (deployment && !notDeployed) return [];
    const fields = renderer.toTargetFields?.(renderable, (path) => toConfigPath(root, path));
    const noun = renderer.pluralName.slice(0, -1).toLowerCase();
    return { path: deployment?.guessedFrom ?? folder, noun, notDeployed, folder, files: [file], fields };
  });
}

function listPlainFolders({ workspace }: AnalysisContext, root: string, paths: readonly string[]): Candidate[] {
  const plainFiles = paths.flatMap((path) => {
    const objects = workspace.files.get(path)?.objects.flat() ?? [];
    const target = objects[0]?.binding.target;
    if (target?.kind !== 'plain' || target.project.root !== root) return [];
    return {
      path,
      notDeployed: target.notDeployed,
      hasWorkload: objects.some(({ object }) => object.type === 'workload'),
    };
  });
  return [...groupBy(plainFiles, ({ path }) => getFolder(path))].flatMap(([folder, inFolder]) => {
    const [{ notDeployed }] = inFolder;
    const files = inFolder.map(({ path }) => path);
    return inFolder.some(({ hasWorkload }) => hasWorkload)
      ? { path: folder, noun: 'plain files', notDeployed, folder, files }
      : [];
  });
}
