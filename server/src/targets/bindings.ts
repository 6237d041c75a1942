// Decides which targets (sets of objects that are applied together) the objects of a file or a render belong to, and
// which namespace and kubectl context they get. A deployer is an object such as an Argo CD Application.
import { isDeepEqual } from '../base/collections';
import { getFolder, isInside, listAncestors, relativeTo } from '../base/paths';
import type { RenderId } from '../kubernetes/objects/origin';
import { parseKubernetesVersion } from '../kubernetes/version';
import type { SourceFile } from '../manifest/source-file';
import { guessRenderNamespace } from './folder-namespaces';
import { toCurrentRevision, toWorkingTree, type Pin } from './pins';
import { holdsFiles, type NamedTarget, type Project } from './project';
import { isSnapshotFile, readSnapshotHeader } from './snapshot';
import {
  isSameTarget,
  type ManagedMetadata,
  type NotDeployedReason,
  type Target,
  type TargetBinding,
} from './target-object';

type ClusterKey = 'context' | 'kubernetesVersion';

/** A kustomization that lists a file among its resources. */
export interface Includer {
  readonly file: string;
  readonly folder: string;
  readonly namespace: string | undefined;
}

/** Where and how a file or a render is deployed. */
export interface DeployDestination {
  readonly environment: string;
  /** The workspace file that the deployment originates from. */
  readonly home: string;
  readonly namespace: string | undefined;
  /** Whether `namespace` overrides the namespace that an object names. */
  readonly forcesNamespace?: boolean | undefined;
  readonly managedMetadata?: ManagedMetadata | undefined;
  /** A sentence that states the assumption, if this deployment is only a guess. */
  readonly assumption?: string | undefined;
  /** The position among the sources of one deployer. A later source replaces the objects of an earlier one. */
  readonly rank?: number | undefined;
  /** The deployment tool applies a hook only if it belongs to a phase of a sync. */
  readonly skipsNonSyncHooks?: boolean | undefined;
  /** Set if the objects are only checked. `environment` must then differ from the name of every real environment. */
  readonly notDeployed?: NotDeployedReason | undefined;
  /** The tags and commits that the files are deployed from. For an environment's next revision, those of today. */
  readonly pins?: readonly Pin[] | undefined;
  /** Whether the render runs only to discover further deployers, so that its objects are not counted. */
  readonly discoveryOnly?: boolean;
  /** The context that the config's `paths` gives, directly or through a file that only this environment uses. */
  readonly pathContext?: string | undefined;
}

/** What the other files of the workspace say about a file. */
export interface FileNeighborhood {
  findIncluders(path: string): readonly Includer[];
  /** Returns the namespace that a deployment tool gives the files of a folder. */
  findDeployedNamespace(folder: string): string | undefined;
  /** Says why the plain files of a folder, or the files that its kustomization lists, are no environment. */
  findNotDeployed(kind: 'plain' | 'listed', folder: string, project: Project): NotDeployedReason | undefined;
}

/** The facts about a render that decide its targets. */
export interface RenderedSource extends Pick<DeployDestination, 'pathContext'> {
  readonly id: RenderId;
  readonly folder: string;
  /** The kustomization or Chart.yaml. */
  readonly file: string;
  readonly configured: NamedTarget | undefined;
  readonly deployment: DeployDestination | undefined;
  /** Set if a render without a `deployment` is only checked. The config may overrule it. */
  readonly notDeployed?: NotDeployedReason | undefined;
  /** Whether the namespace is only a default, as a Helm release's is, and leaves the objects' own namespaces alone. */
  readonly keepsNamespaces: boolean;
}

/** The plain files among the examples are a target of their own, so that they never add to a real total. */
export function getPlainTargetId({ root }: Project, isExample = false): string {
  return `${root}\0plain\0${isExample ? 'example' : ''}`;
}

/** Binds a file that no deployer applies: a snapshot, a plain file, or a file that kustomizations list. */
export function bindFile(
  path: string,
  text: string,
  project: Project,
  neighborhood: FileNeighborhood,
  guessedNamespace: string | undefined,
): TargetBinding[] {
  const folder = path === project.root ? path : getFolder(path);
  if (isSnapshotFile(path)) {
    const snapshot = readSnapshotHeader(path, text);
    const target = { ...createTarget(project, 'snapshot', path, folder), snapshot };
    return [{ target, source: path, folder, context: snapshot.context }];
  }
  const kustomizations = neighborhood.findIncluders(path);
  if (kustomizations.length === 0) {
    const target = createPlainTarget(project, neighborhood.findNotDeployed('plain', folder, project));
    const forcedNamespace = neighborhood.findDeployedNamespace(folder);
    return applyConfig(path, { target, source: path, folder, forcedNamespace, guessedNamespace });
  }
  return kustomizations.map(({ file, folder: listedIn, namespace }) =>
    applyEnvironmentEntry({
      ...findDestination(file, project),
      target: {
        ...createTarget(project, 'listed', listedIn, listedIn),
        notDeployed: neighborhood.findNotDeployed('listed', listedIn, project),
      },
      source: path,
      folder: listedIn,
      forcedNamespace: neighborhood.findDeployedNamespace(listedIn) ?? namespace,
    }),
  );
}

/** Returns the binding of a deployed file or render. `path` is the file, or the kustomization or Chart.yaml. */
export function bindDeployed(
  deployedPath: string,
  source: string,
  deployment: DeployDestination,
  project: Project,
): TargetBinding[] {
  const { environment, home, namespace, forcesNamespace, assumption, rank, managedMetadata, pathContext } = deployment;
  // The config describes a file of a pinned commit by its path in the working tree.
  const path = toWorkingTree(deployedPath);
  const [fromPath, fromHome] = [findDestination(path, project), findDestination(home, project)];
  const label = relativeTo(project.root, isInside(path, project.root) ? getFolder(path) : getFolder(home));
  const { notDeployed } = deployment;
  const matching = notDeployed ? [] : project.grouping.targets.filter(({ matches }) => matches(path));
  // If the path matches several targets of the config, the deployment's environment picks one.
  const [configured] =
    matching.length === 1 ? matching : matching.filter((target) => target.environment === environment);
  // The config's `targets` take precedence over its `paths`.
  const findSetting = (key: ClusterKey, fromPaths?: string): string | undefined =>
    configured?.[key] ??
    findClusterSetting(project, toCurrentRevision(environment), key) ??
    fromPaths ??
    fromHome[key] ??
    fromPath[key];
  return [
    applyEnvironmentEntry({
      target: { ...createEnvironmentTarget(project, configured?.environment ?? environment), notDeployed },
      label: configured?.name ?? label,
      source,
      folder: getFolder(home),
      assumption,
      rank,
      managedMetadata,
      pins: notDeployed === 'pinned' ? undefined : deployment.pins,
      skipsNonSyncHooks: deployment.skipsNonSyncHooks,
      pathRule: fromPath.pathRule ?? fromHome.pathRule,
      context: findSetting('context', pathContext),
      kubernetesVersion: findSetting('kubernetesVersion'),
      defaultNamespace: configured?.namespace ?? namespace ?? fromPath.defaultNamespace ?? fromHome.defaultNamespace,
      forcedNamespace: forcesNamespace && !configured?.namespace ? namespace : undefined,
    }),
  ];
}

export function bindRender(rendered: RenderedSource, project: Project, output?: SourceFile): TargetBinding[] {
  const { id, file, folder, configured, deployment, keepsNamespaces, pathContext } = rendered;
  if (deployment?.discoveryOnly) return [];
  const target = { ...createTarget(project, 'rendered', id, folder), notDeployed: rendered.notDeployed };
  const baseBinding = { target, source: id, folder };
  const bindings =
    deployment && !configured
      ? bindDeployed(file, id, { ...deployment, pathContext }, project)
      : applyConfig(file, baseBinding, pathContext, configured);
  return bindings.map((binding) =>
    keepsNamespaces
      ? { ...binding, defaultIsNone: deployment?.namespace === undefined }
      : { ...binding, guessedNamespace: output && guessRenderNamespace(output) },
  );
}

/** Returns the environment that the config gives a file, if any. */
export function findConfiguredEnvironment(
  path: string,
  { grouping }: Project,
  entry?: NamedTarget,
): string | undefined {
  return (entry ?? grouping.targets.find(({ matches }) => matches(path)))?.environment;
}

/** Returns the Kubernetes version from the config, or else from the snapshot of the binding's context. */
export function findKubernetesVersion(
  { kubernetesVersion, context, target }: TargetBinding,
  snapshots: readonly Target[],
): string | undefined {
  const imported = snapshots.find(({ snapshot }) => snapshot?.context === context)?.snapshot;
  return (
    kubernetesVersion ??
    target.project.grouping.kubernetesVersion ??
    parseKubernetesVersion(imported?.kubernetesVersion)
  );
}

/** Whether two lists of bindings place a file's objects in the same way. */
export function areSameBindings(left: readonly TargetBinding[], right: readonly TargetBinding[]): boolean {
  const isSame = (binding: TargetBinding, counterpart: TargetBinding | undefined): boolean =>
    counterpart !== undefined &&
    isSameTarget(binding.target, counterpart.target) &&
    binding.forcedNamespace === counterpart.forcedNamespace &&
    binding.defaultNamespace === counterpart.defaultNamespace &&
    binding.guessedNamespace === counterpart.guessedNamespace &&
    binding.context === counterpart.context &&
    binding.kubernetesVersion === counterpart.kubernetesVersion &&
    binding.folder === counterpart.folder &&
    binding.label === counterpart.label &&
    binding.rank === counterpart.rank &&
    isDeepEqual(binding.pins, counterpart.pins) &&
    binding.skipsNonSyncHooks === counterpart.skipsNonSyncHooks &&
    isDeepEqual(binding.managedMetadata, counterpart.managedMetadata) &&
    binding.assumption === counterpart.assumption;
  return left.length === right.length && left.every((binding, index) => isSame(binding, right[index]));
}

function createTarget(project: Project, kind: Target['kind'], key: string, folder: string, name?: string): Target {
  return { id: `${project.root}\0${kind}\0${key}`, kind, project, folder, name };
}

function createPlainTarget(project: Project, notDeployed: NotDeployedReason | undefined): Target {
  const id = getPlainTargetId(project, notDeployed === 'example');
  return { id, kind: 'plain', project, folder: project.root, name: undefined, notDeployed };
}

export function createEnvironmentTarget(project: Project, name: string): Target {
  const isConfigured = project.grouping.targets.some(
    (target) => target.environment === name && holdsFiles(target) && !target.assumesPolicy,
  );
  return createTarget(project, isConfigured ? 'configured' : 'deployed', name, project.root, name);
}

/** An environment is one cluster, so a context or version on any of its targets holds for all of them. */
function findClusterSetting({ grouping }: Project, name: string, key: ClusterKey): string | undefined {
  return grouping.targets.find((target) => target.environment === name && target[key])?.[key];
}

/** Returns a binding for each target of the config that matches a path (or `only` for one), or else `base`. */
function applyConfig(path: string, base: TargetBinding, pathContext?: string, only?: NamedTarget): TargetBinding[] {
  const { project } = base.target;
  const matching = only ? [only] : project.grouping.targets.filter(({ matches }) => matches(path));
  if (matching.length === 0)
    return [applyEnvironmentEntry({ ...base, ...findDestination(path, project, undefined, pathContext) })];
  return matching.map((namedTarget) =>
    applyEnvironmentEntry({
      ...base,
      ...findDestination(path, project, namedTarget, pathContext),
      target: createEnvironmentTarget(project, namedTarget.environment),
      label: namedTarget.name,
      forcedNamespace: namedTarget.namespace ? undefined : base.forcedNamespace,
    }),
  );
}

/** Returns the namespace, context and Kubernetes version that the config gives a path. */
function findDestination(
  path: string,
  project: Project,
  namedTarget?: NamedTarget,
  pathContext?: string,
): Pick<TargetBinding, 'defaultNamespace' | ClusterKey | 'pathRule'> {
  const rules = project.grouping.paths.filter(({ matches }) => matches(path));
  const findSetting = (key: ClusterKey, fromPaths?: string): string | undefined =>
    namedTarget?.[key] ??
    (namedTarget && findClusterSetting(project, namedTarget.environment, key)) ??
    fromPaths ??
    rules.find((rule) => rule[key])?.[key];
  return {
    defaultNamespace: namedTarget?.namespace ?? rules.find(({ namespace }) => namespace)?.namespace,
    context: findSetting('context', pathContext),
    kubernetesVersion: findSetting('kubernetesVersion'),
    pathRule: rules.find(({ namespace }) => namespace),
  };
}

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
  key: ClusterKey,
): string | undefined {
  return names.map((name) => grouping.environments.get(name)?.[key]).find((value) => value !== undefined);
}

/** Returns why a target is not deployed, after the config has had its say. `names` has the nearest name first. */
function overruleReason({ target, context }: TargetBinding, names: readonly string[]): NotDeployedReason | undefined {
  const { project, notDeployed } = target;
  if (notDeployed === 'pinned') return notDeployed;
  const entry = names.map((name) => project.grouping.environments.get(name)).find(Boolean);
  if (entry?.deployed === false) return 'configured';
  // An entry for a folder further up, such as the project's root, does not mean the examples in it.
  if (entry && (entry.name === names[0] || entry.deployed)) return undefined;
  // A folder that has been given a kubectl context goes to that cluster. A catch-all pattern names no folder.
  const isMapped =
    context !== undefined &&
    project.grouping.paths.some((rule) => rule.context === context && !rule.patterns[0]?.startsWith('*'));
  return notDeployed === 'unreached' && (isMapped || (entry && entry.name !== '.')) ? undefined : notDeployed;
}

/** Applies the config's `environments`, which takes precedence over `targets` and `paths`. */
function applyEnvironmentEntry(binding: TargetBinding): TargetBinding {
  const { project, kind, notDeployed } = binding.target;
  if (project.grouping.environments.size === 0 && binding.context === undefined) return binding;
  const names =
    kind === 'plain' ? listFolderNames(project, binding.folder) : [toCurrentRevision(getEnvironmentName(binding))];
  const reason = overruleReason(binding, names);
  const target = kind === 'plain' ? createPlainTarget(project, reason) : { ...binding.target, notDeployed: reason };
  return {
    ...binding,
    target: reason === notDeployed ? binding.target : target,
    context: findEnvironmentValue(project, names, 'context') ?? binding.context,
    kubernetesVersion: findEnvironmentValue(project, names, 'kubernetesVersion') ?? binding.kubernetesVersion,
  };
}
