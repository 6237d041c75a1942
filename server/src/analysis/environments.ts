// The environments of a project, as the config names them.
import { compareText, groupBy } from '../base/collections';
import { UNKNOWN_ENVIRONMENT } from '../deploy/expansion';
import { homeOf } from '../render/renderer';
import { bindingsOfDeployed, bindingsOfRender } from '../targets/bindings';
import { getEnvironmentName, listFolderNames } from '../targets/environment-entries';
import type { TargetBinding, TargetObject } from '../targets/target-object';
import type { AnalysisContext } from './context';
import { pathsIn, type Workspace } from './workspace/workspace';

export interface Environment {
  readonly name: string;
  /** A deployer, a target or a values file gives the name of a `named` one. The others are named by their folder. */
  readonly kind: (typeof KINDS)[number];
  /** One for each different context that its parts have. */
  readonly contexts: readonly string[];
  /** Every part of it has a context. */
  readonly isFullyMapped: boolean;
  /** The files that it is made from. Those of a plain folder include the files in its subfolders. */
  readonly files: readonly string[];
  /** False for a folder that only leads to one other folder, a folder of policy, and a chart's default values. */
  readonly isOffered: boolean;
}

/** `group` is a folder whose plain files are all in subfolders. */
const KINDS = ['named', 'rendered', 'plain', 'group'] as const;
const WORKLOAD_TYPES = new Set(['workload', 'claim', 'autoscaler']);
const POLICY_TYPES = new Set(['quota', 'limit-range', 'node']);

interface Part extends Pick<Environment, 'name' | 'kind' | 'files' | 'isOffered'> {
  readonly context: string | undefined;
  /** For a group, the subfolder that holds the files. */
  readonly subfolder?: string | undefined;
}

/** By name. Environments that only a render would reveal are missing until that render is done. */
export function listEnvironments({ workspace }: AnalysisContext, root: string): Environment[] {
  const parts = [...listPlannedParts(workspace, root), ...listWrittenParts(workspace, root)];
  return [...groupBy(parts, ({ name }) => name)]
    .map(([name, all]): Environment => {
      const offered = all.filter(({ isOffered }) => isOffered);
      const own = offered.length > 0 ? offered : all;
      const kind = KINDS.find((one) => own.some((part) => part.kind === one)) ?? 'group';
      const branches = new Set(offered.map(({ subfolder }) => subfolder));
      return {
        name,
        kind,
        contexts: [...new Set(own.flatMap(({ context }) => context ?? []))].sort(compareText),
        isFullyMapped: own.every(({ context }) => context !== undefined),
        files: [...new Set(own.flatMap(({ files }) => files))],
        isOffered: branches.size > (kind === 'group' ? 1 : 0),
      };
    })
    .sort((left, right) => compareText(left.name, right.name));
}

function listPlannedParts({ layout: { plan }, projects }: Workspace, root: string): Part[] {
  const project = projects.projectOf(`${root}/`);
  const isInProject = (path: string): boolean => projects.projectOf(path).root === root;
  const rendered = plan.renderables
    .filter((one) => isInProject(homeOf(one)))
    .flatMap((one) =>
      bindingsOfRender(one, project).map((binding) =>
        describePart(binding, [homeOf(one), one.file, ...one.ownFiles, ...one.sources.files], !one.mayFail),
      ),
    );
  const omitted = plan.omissions
    .filter(({ deployment }) => deployment.environment !== UNKNOWN_ENVIRONMENT && isInProject(deployment.home))
    .flatMap(({ deployment }) =>
      bindingsOfDeployed(deployment.home, '', deployment, project).map((binding) =>
        describePart(binding, [deployment.home, ...deployment.ownFiles], true),
      ),
    );
  const placed = [...plan.placements].flatMap(([file, all]) =>
    all
      .filter(({ home }) => isInProject(home))
      .flatMap((placement) =>
        bindingsOfDeployed(file, file, placement, project).map((binding) =>
          describePart(binding, [file, placement.home], true),
        ),
      ),
  );
  return [...rendered, ...omitted, ...placed];
}

function listWrittenParts({ inputs, files }: Workspace, root: string): Part[] {
  return pathsIn(inputs).flatMap((path) => {
    const file = files.get(path);
    const hasAny = (types: ReadonlySet<string>): boolean =>
      file?.objects.some((own) => own.some(({ object }: TargetObject) => types.has(object.type))) === true;
    return (file?.bindings ?? []).flatMap((binding): Part[] => {
      const { kind, project } = binding.target;
      if (project.root !== root) return [];
      if (kind === 'configured') return [describePart(binding, [path], true)];
      if (kind !== 'plain' || !(hasAny(WORKLOAD_TYPES) || hasAny(POLICY_TYPES))) return [];
      const part = describePart(binding, [path], hasAny(WORKLOAD_TYPES));
      return listFolderNames(project, binding.folder).map((name, depth, names) => ({
        ...part,
        name,
        kind: depth === 0 ? 'plain' : 'group',
        subfolder: names[depth - 1],
      }));
    });
  });
}

function describePart(binding: TargetBinding, files: readonly string[], isOffered: boolean): Part {
  const kind = binding.target.name === undefined ? 'rendered' : 'named';
  return { name: getEnvironmentName(binding), kind, context: binding.context, files, isOffered };
}
