// Which targets the objects of a file or a render belong to.
import { isDeepEqual } from '../base/collections';
import { folderOf, isInside, relativeTo } from '../base/paths';
import type { RenderId } from '../kubernetes/objects/origin';
import { versionOf } from '../kubernetes/version';
import type { SourceFile } from '../manifest/source-file';
import { applyEnvironmentEntry } from './environment-entries';
import { onlyNamespaceIn } from './folder-namespaces';
import { holdsFiles, type NamedTarget, type Project } from './project';
import { isSnapshotFile, readSnapshotHeader } from './snapshot';
import { isSameTarget, type ManagedMetadata, type Target, type TargetBinding } from './target-object';

/** A kustomization that lists a file. */
export interface Lister {
  readonly file: string;
  readonly folder: string;
  readonly namespace: string | undefined;
}

/** Where something is deployed. */
export interface Placement {
  readonly environment: string;
  /** The file in the workspace that it stems from. */
  readonly home: string;
  readonly namespace: string | undefined;
  /** The namespace replaces one that an object names. */
  readonly forcesNamespace?: boolean | undefined;
  readonly managedMetadata?: ManagedMetadata | undefined;
  /** Why it may not be deployed like this, as a sentence. */
  readonly doubt?: string | undefined;
  /** Its position among the sources of one Application. */
  readonly rank?: number | undefined;
  /** Argo CD applies it, and so skips some hooks. */
  readonly isByArgo?: boolean | undefined;
  /** It is rendered only to see what it deploys. */
  readonly isScout?: boolean;
  /** The context that `paths` gives it, directly or through a file that only its environment uses. */
  readonly pathContext?: string | undefined;
}

/** What the files around a file say about it. */
export interface Surroundings {
  listersOf(path: string): readonly Lister[];
  /** The namespace that a deployment tool gives the files of a folder. */
  deployedNamespaceOf(folder: string): string | undefined;
}

/** What binding needs to know of a render. */
export interface RenderedSource extends Pick<Placement, 'pathContext'> {
  readonly id: RenderId;
  readonly folder: string;
  /** The kustomization or Chart.yaml. */
  readonly file: string;
  readonly configured: NamedTarget | undefined;
  readonly deployment: Placement | undefined;
  /** The namespace is only a default, as a Helm release's is, and does not replace one that the output names. */
  readonly keepsNamespaces: boolean;
}

export function plainTargetIdOf({ root }: Project): string {
  return `${root}\0plain\0`;
}

export function bindingsOfFile(
  path: string,
  text: string,
  project: Project,
  around: Surroundings,
  guessedNamespace: string | undefined,
): TargetBinding[] {
  const folder = path === project.root ? path : folderOf(path);
  if (isSnapshotFile(path)) {
    const snapshot = readSnapshotHeader(path, text);
    const target = { ...targetOf(project, 'snapshot', path, folder), snapshot };
    return [{ target, source: path, folder, context: snapshot.context }];
  }
  const listers = around.listersOf(path);
  if (listers.length === 0) {
    const target = targetOf(project, 'plain', '', project.root);
    const forcedNamespace = around.deployedNamespaceOf(folder);
    return underConfig(path, { target, source: path, folder, forcedNamespace, guessedNamespace });
  }
  return listers.map(({ file, folder: listedIn, namespace }) =>
    applyEnvironmentEntry({
      ...destinationOf(file, project),
      target: targetOf(project, 'listed', listedIn, listedIn),
      source: path,
      folder: listedIn,
      forcedNamespace: around.deployedNamespaceOf(listedIn) ?? namespace,
    }),
  );
}

/** For a file that is applied as it is, or a render. `path` is the file, or the kustomization or Chart.yaml. */
export function bindingsOfDeployed(
  path: string,
  source: string,
  placement: Placement,
  project: Project,
): TargetBinding[] {
  const { environment, home, namespace, forcesNamespace, doubt, rank, managedMetadata, pathContext } = placement;
  const [own, inherited] = [destinationOf(path, project), destinationOf(home, project)];
  const label = relativeTo(project.root, isInside(path, project.root) ? folderOf(path) : folderOf(home));
  const usual = { target: environmentTarget(project, environment), source, folder: folderOf(home), label, doubt };
  const named = project.grouping.targets.filter(({ matches }) => matches(path));
  // One folder may go to several clusters, and then the config cannot say which.
  const [configured] = named.length === 1 ? named : named.filter((one) => one.environment === environment);
  const destination = destinationOf(path, project, configured);
  return [
    applyEnvironmentEntry({
      ...usual,
      ...(configured && configuredBinding(project, configured)),
      rank,
      managedMetadata,
      isByArgo: placement.isByArgo,
      pathRule: own.pathRule ?? inherited.pathRule,
      context:
        configured?.context ??
        ofEnvironment(project, environment, 'context') ??
        pathContext ??
        inherited.context ??
        own.context,
      kubernetesVersion:
        configured?.kubernetesVersion ??
        ofEnvironment(project, environment, 'kubernetesVersion') ??
        inherited.kubernetesVersion ??
        own.kubernetesVersion,
      defaultNamespace:
        configured?.namespace ?? namespace ?? destination.defaultNamespace ?? inherited.defaultNamespace,
      forcedNamespace: forcesNamespace && !configured?.namespace ? namespace : undefined,
    }),
  ];
}

export function bindingsOfRender(rendered: RenderedSource, project: Project, output?: SourceFile): TargetBinding[] {
  const { id, file, folder, configured, deployment, keepsNamespaces, pathContext } = rendered;
  if (deployment?.isScout) return [];
  let bindings: TargetBinding[];
  if (configured)
    bindings = [
      applyEnvironmentEntry({
        ...destinationOf(file, project, configured, pathContext),
        ...configuredBinding(project, configured),
        source: id,
        folder,
      }),
    ];
  else if (deployment) bindings = bindingsOfDeployed(file, id, { ...deployment, pathContext }, project);
  else
    bindings = underConfig(
      file,
      { target: targetOf(project, 'rendered', id, folder), source: id, folder },
      pathContext,
    );
  return bindings.map((binding) =>
    keepsNamespaces
      ? { ...binding, defaultIsNone: deployment?.namespace === undefined }
      : { ...binding, guessedNamespace: output && onlyNamespaceIn(output) },
  );
}

/** The environment that the config gives a file, if it gives one. */
export function configuredEnvironmentOf(path: string, { grouping }: Project, own?: NamedTarget): string | undefined {
  return (own ?? grouping.targets.find(({ matches }) => matches(path)))?.environment;
}

/** The config's word comes before that of the context's snapshot. Undefined where neither gives one. */
export function kubernetesVersionOf(
  { kubernetesVersion, context, target }: TargetBinding,
  snapshots: readonly Target[],
): string | undefined {
  const imported = snapshots.find(({ snapshot }) => snapshot?.context === context)?.snapshot;
  return kubernetesVersion ?? target.project.grouping.kubernetesVersion ?? versionOf(imported?.kubernetesVersion);
}

/** Whether a file's objects would be placed as before. */
export function areSameBindings(left: readonly TargetBinding[], right: readonly TargetBinding[]): boolean {
  const isSame = (one: TargetBinding, other: TargetBinding | undefined): boolean =>
    other !== undefined &&
    isSameTarget(one.target, other.target) &&
    one.forcedNamespace === other.forcedNamespace &&
    one.defaultNamespace === other.defaultNamespace &&
    one.guessedNamespace === other.guessedNamespace &&
    one.context === other.context &&
    one.kubernetesVersion === other.kubernetesVersion &&
    one.folder === other.folder &&
    one.label === other.label &&
    one.rank === other.rank &&
    one.isByArgo === other.isByArgo &&
    isDeepEqual(one.managedMetadata, other.managedMetadata) &&
    one.doubt === other.doubt;
  return left.length === right.length && left.every((binding, index) => isSame(binding, right[index]));
}

function targetOf(project: Project, kind: Target['kind'], key: string, folder: string, name?: string): Target {
  return { id: `${project.root}\0${kind}\0${key}`, kind, project, folder, name };
}

export function environmentTarget(project: Project, name: string): Target {
  const isConfigured = project.grouping.targets.some((target) => target.environment === name && holdsFiles(target));
  return targetOf(project, isConfigured ? 'configured' : 'deployed', name, project.root, name);
}

function configuredBinding(
  project: Project,
  { name, environment }: NamedTarget,
): Pick<TargetBinding, 'target' | 'label'> {
  return { target: environmentTarget(project, environment), label: name };
}

type ClusterKey = 'context' | 'kubernetesVersion';

/** An environment is one cluster, so what any of its targets says of that holds for all that goes there. */
function ofEnvironment({ grouping }: Project, name: string, key: ClusterKey): string | undefined {
  return grouping.targets.find((target) => target.environment === name && target[key])?.[key];
}

/** The targets of the config that take in a path, or else the binding that it would have anyway. */
function underConfig(path: string, usual: TargetBinding, pathContext?: string): TargetBinding[] {
  const { project } = usual.target;
  const named = project.grouping.targets.filter(({ matches }) => matches(path));
  if (named.length === 0)
    return [applyEnvironmentEntry({ ...usual, ...destinationOf(path, project, undefined, pathContext) })];
  return named.map((one) =>
    applyEnvironmentEntry({
      ...usual,
      ...destinationOf(path, project, one, pathContext),
      ...configuredBinding(project, one),
      forcedNamespace: one.namespace ? undefined : usual.forcedNamespace,
    }),
  );
}

function destinationOf(
  path: string,
  project: Project,
  named?: NamedTarget,
  pathContext?: string,
): Pick<TargetBinding, 'defaultNamespace' | ClusterKey | 'pathRule'> {
  const rules = project.grouping.paths.filter(({ matches }) => matches(path));
  const ofCluster = (key: ClusterKey, ofPaths?: string): string | undefined =>
    named?.[key] ??
    (named && ofEnvironment(project, named.environment, key)) ??
    ofPaths ??
    rules.find((rule) => rule[key])?.[key];
  return {
    defaultNamespace: named?.namespace ?? rules.find(({ namespace }) => namespace)?.namespace,
    context: ofCluster('context', pathContext),
    kubernetesVersion: ofCluster('kubernetesVersion'),
    pathRule: rules.find(({ namespace }) => namespace),
  };
}
