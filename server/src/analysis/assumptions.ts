// Lists the assumptions about how a project is deployed that an entry in its config can confirm.
import { getBaseName, toRelativePath } from '../base/paths';
import type { ConfigEntry, TargetEntry } from '../config/add-entries';
import { toLiteralPattern } from '../config/patterns';
import type { RenderId } from '../kubernetes/objects/origin';
import { getHomeFile, type Renderable, type TargetFields } from '../render/renderer';
import { bindRender } from '../targets/bindings';
import type { NotDeployedReason } from '../targets/target-object';
import type { AnalysisContext } from './context';
import { listUserPaths } from './workspace/workspace';

export interface Assumption {
  /** Identifies the assumption within its project, and stays the same while files are edited. */
  readonly id: string;
  /** The assumed values file, parameter file, URL or cluster, as a message names it. */
  readonly subject: string;
  /** The values file or the parameter file that the assumption is about. */
  readonly file?: string;
  readonly render?: RenderId;
  /** The sentence that states the assumption in a finding. */
  readonly sentence: string | undefined;
  /** The entry that confirms the assumption. */
  readonly entry: ConfigEntry;
  /** The target that `entry` lists, if it lists one. */
  readonly target?: NewTarget;
}

export function listAssumptions(context: AnalysisContext, root: string): Assumption[] {
  const { layout, projects } = context.workspace;
  const isInProject = (path: string): boolean => projects.getProject(path).root === root;
  const sources = layout.plan.assumedSources
    .filter(({ home }) => isInProject(home))
    .map(({ url, folder, sentence }): Assumption => {
      const path = toConfigPath(root, folder);
      return { id: JSON.stringify([url, path]), subject: url, sentence, entry: { list: 'sources', url, path } };
    });
  const clusters = layout.plan.assumedRoots
    .filter(({ home }) => isInProject(home))
    .map(({ cluster: name, paths, sentence }): Assumption => {
      const deployedBy = paths.map((path) => toLiteralPattern(toConfigPath(root, path)));
      const entry = { list: 'environments', name, fields: { deployedBy } } as const;
      return { id: JSON.stringify(entry), subject: `cluster ${name}`, sentence, entry };
    });
  const renders = layout.plan.renderables.flatMap((renderable): Assumption[] => {
    const { id, deployment, renderer, folder } = renderable;
    const file = deployment?.guessedFrom;
    if (!deployment || file === undefined || !isInProject(getHomeFile(renderable))) return [];
    if (findNotDeployedReason(context, renderable)) return [];
    const fields = renderer.toTargetFields?.(renderable, (path) => toConfigPath(root, path));
    if (!fields) return [];
    const target = { name: getBaseName(folder), environment: deployment.environment, fields };
    const entry = createTargetEntry(context, root, target);
    const subject = toConfigPath(root, file);
    return [{ id: JSON.stringify(target), subject, file, render: id, sentence: deployment.assumption, entry, target }];
  });
  return [...sources, ...clusters, ...renders];
}

/** Returns why a render is no environment, after the config has had its say. */
export function findNotDeployedReason(
  { workspace }: AnalysisContext,
  renderable: Renderable,
): NotDeployedReason | undefined {
  const [binding] = bindRender(renderable, workspace.projects.getProject(getHomeFile(renderable)));
  return binding ? binding.target.notDeployed : renderable.deployment?.notDeployed;
}

/** Returns a path as the config in `root` would write it. */
export function toConfigPath(root: string, path: string): string {
  return toRelativePath(root, path) || '.';
}

/** Describes a target that the config does not have yet. `name` is the name of the application or of its folder. */
export interface NewTarget {
  readonly name: string;
  readonly environment: string;
  readonly fields: TargetFields;
}

/** The entry keeps the policy of plain files in force, which listing a target would otherwise shut out. */
export function createTargetEntry(context: AnalysisContext, root: string, target: NewTarget): TargetEntry {
  const { environment, fields } = target;
  const name = typeof fields.releaseName === 'string' ? fields.releaseName : target.name;
  const assumesPolicy = context.once(hasPlainPolicy, root);
  return {
    list: 'targets',
    name: name === environment ? name : `${name}-${environment}`,
    environment,
    fields,
    assumesPolicy,
  };
}

function hasPlainPolicy({ workspace: { inputs, files } }: AnalysisContext, root: string): boolean {
  return listUserPaths(inputs).some((path) =>
    files
      .get(path)
      ?.objects.flat()
      .some(
        ({ binding: { target }, object: { type, kind } }) =>
          target.kind === 'plain' &&
          target.project.root === root &&
          (type === 'quota' || type === 'limit-range' || kind === 'Namespace'),
      ),
  );
}
