// Lists the environments of a project, under the names by which the config can map them to contexts.
import { compareText, groupBy } from '../base/collections';
import { UNKNOWN_ENVIRONMENT } from '../deploy/expansion';
import type { Deployment } from '../render/deployment';
import { getHomeFile, type Renderable } from '../render/renderer';
import { bindDeployed, bindRender, getEnvironmentName, listFolderNames } from '../targets/bindings';
import { preferDeployed, type NotDeployedReason, type TargetBinding } from '../targets/target-object';
import type { AnalysisContext } from './context';
import { listUserPaths, type Workspace } from './workspace/workspace';

export interface Environment {
  readonly name: string;
  /** A `named` environment is named by a deployer (an Argo CD Application, say), a target or a values file. */
  readonly kind: (typeof KINDS)[number];
  /** The distinct kubectl contexts of the environment's parts. */
  readonly contexts: readonly string[];
  /** Every part of the environment has a context. */
  readonly isFullyMapped: boolean;
  /** The files that the environment is made from. For a plain folder, these include the files in its subfolders. */
  readonly files: readonly string[];
  /** Whether to offer it for mapping: false if it is not deployed, and for a folder of only policy or one subfolder. */
  readonly isOffered: boolean;
  /** Set if it is only checked. An entry with its name under `environments` in the config makes it deployed. */
  readonly notDeployed: NotDeployedReason | undefined;
  /** The charts, overlays and Templates that it consists of, without those that a deployer deploys. */
  readonly renders: readonly Renderable[];
}

/** The kinds in order of precedence. A `group` is a folder whose plain files are all in subfolders. */
const KINDS = ['named', 'rendered', 'plain', 'group'] as const;
const WORKLOAD_TYPES = new Set(['workload', 'claim', 'autoscaler']);
const POLICY_TYPES = new Set(['quota', 'limit-range', 'node']);

/** What one render, deployer or plain file contributes to an environment. */
interface Part extends Pick<Environment, 'name' | 'kind' | 'files' | 'isOffered' | 'notDeployed'> {
  readonly render?: Renderable | undefined;
  readonly context: string | undefined;
  /** For a group, the subfolder that holds the files. */
  readonly subfolder?: string | undefined;
}

/** Returns the environments, sorted by name. Any that only a render reveals are missing until it is done. */
export function listEnvironments({ workspace }: AnalysisContext, root: string): Environment[] {
  const parts = [...listPlannedParts(workspace, root), ...listWrittenParts(workspace, root)];
  // In a project without any environment, such as a folder of examples, the rest is offered.
  const hasEnvironment = parts.some(({ isOffered, notDeployed }) => isOffered && !notDeployed);
  const toOffered = (part: Part): Part => (hasEnvironment && part.notDeployed ? { ...part, isOffered: false } : part);
  return [...groupBy(parts.map(toOffered), ({ name }) => name)]
    .map(([name, sameNameParts]) => combineParts(name, sameNameParts))
    .sort((left, right) => compareText(left.name, right.name));
}

function combineParts(name: string, allParts: readonly Part[]): Environment {
  const offeredParts = allParts.filter(({ isOffered }) => isOffered);
  const parts = offeredParts.length > 0 ? offeredParts : preferDeployed(allParts, (part) => part);
  const kind = KINDS.find((candidate) => parts.some((part) => part.kind === candidate)) ?? 'group';
  return {
    name,
    kind,
    contexts: [...new Set(parts.flatMap(({ context }) => context ?? []))].sort(compareText),
    isFullyMapped: parts.every(({ context }) => context !== undefined),
    files: [...new Set(parts.flatMap(({ files }) => files))],
    notDeployed: parts.every(({ notDeployed }) => notDeployed) ? parts[0]?.notDeployed : undefined,
    renders: parts.flatMap(({ render }) => render ?? []),
    // A group needs offered parts in two subfolders. Any other environment needs one offered part.
    isOffered: new Set(offeredParts.map(({ subfolder }) => subfolder)).size > (kind === 'group' ? 1 : 0),
  };
}

function* listPlannedParts({ layout: { plan }, projects }: Workspace, root: string): Generator<Part> {
  const project = projects.getProject(`${root}/`);
  const isInProject = (path: string): boolean => projects.getProject(path).root === root;
  for (const renderable of plan.renderables.filter((candidate) => isInProject(getHomeFile(candidate)))) {
    const files = [getHomeFile(renderable), renderable.file, ...renderable.ownFiles, ...renderable.sources.files];
    const render = renderable.deployment?.by ? undefined : renderable;
    for (const binding of bindRender(renderable, project))
      yield { ...describePart(binding, files, !renderable.mayFail), render };
  }
  const describeDeployed = (path: string, deployment: Deployment, files: readonly string[]): Part[] =>
    isInProject(deployment.home)
      ? bindDeployed(path, path, deployment, project).map((binding) => describePart(binding, [path, ...files], true))
      : [];
  for (const { deployment } of plan.gaps)
    if (deployment.environment !== UNKNOWN_ENVIRONMENT)
      yield* describeDeployed(deployment.home, deployment, deployment.ownFiles);
  for (const [file, deployments] of plan.placements)
    for (const deployment of deployments) yield* describeDeployed(file, deployment, [deployment.home]);
}

function listWrittenParts({ inputs, files }: Workspace, root: string): Part[] {
  return listUserPaths(inputs).flatMap((path) => {
    const file = files.get(path);
    const hasAny = (types: ReadonlySet<string>): boolean =>
      file?.objects.some((objects) => objects.some(({ object }) => types.has(object.type))) === true;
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
  const { notDeployed } = binding.target;
  return { name: getEnvironmentName(binding), kind, context: binding.context, files, isOffered, notDeployed };
}
