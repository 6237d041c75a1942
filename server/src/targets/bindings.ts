// Which targets the objects of a file or a render belong to.
import { folderOf } from '../base/paths';
import type { RenderId } from '../kubernetes/objects/origin';
import type { SourceFile } from '../manifest/source-file';
import { onlyNamespaceIn } from './folder-namespaces';
import type { Destination, NamedTarget, Project } from './project';
import { isSnapshotFile, readSnapshotHeader } from './snapshot';
import { isSameTarget, type Target, type TargetBinding } from './target-object';

/** A kustomization that lists a file. */
export interface Lister {
  readonly file: string;
  readonly folder: string;
  readonly namespace: string | undefined;
}

/** What the files around a file say about it. */
export interface Surroundings {
  listersOf(path: string): readonly Lister[];
  /** The namespace that a deployment tool gives the files of a folder. */
  deployedNamespaceOf(folder: string): string | undefined;
}

/** What binding needs to know of a render. */
export interface RenderedSource {
  readonly id: RenderId;
  readonly folder: string;
  /** The kustomization or Chart.yaml. */
  readonly file: string;
  readonly configured: NamedTarget | undefined;
  /** From Flux. */
  readonly targetNamespace: string | undefined;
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
  return listers.map(({ file, folder: listedIn, namespace }) => ({
    ...destinationOf(file, project),
    target: targetOf(project, 'listed', listedIn, listedIn),
    source: path,
    folder: listedIn,
    forcedNamespace: around.deployedNamespaceOf(listedIn) ?? namespace,
  }));
}

export function bindingsOfRender(rendered: RenderedSource, project: Project, output?: SourceFile): TargetBinding[] {
  const { id, file, folder, configured, targetNamespace, keepsNamespaces } = rendered;
  const own = {
    target: targetOf(project, 'rendered', id, folder),
    source: id,
    folder,
    forcedNamespace: targetNamespace,
  };
  const bindings = configured
    ? [
        {
          ...destinationOf(file, project, configured),
          target: configuredTarget(project, configured),
          source: id,
          folder,
        },
      ]
    : underConfig(file, own);
  if (!keepsNamespaces)
    return bindings.map((binding) => ({ ...binding, guessedNamespace: output && onlyNamespaceIn(output) }));
  return bindings.map((binding) => {
    const defaultNamespace = targetNamespace ?? binding.defaultNamespace;
    return { ...binding, forcedNamespace: undefined, defaultNamespace, defaultIsNone: true };
  });
}

/** Whether a file's objects would be placed as before. */
export function areSameBindings(left: readonly TargetBinding[], right: readonly TargetBinding[]): boolean {
  const isSame = (one: TargetBinding, other: TargetBinding | undefined): boolean =>
    other !== undefined &&
    isSameTarget(one.target, other.target) &&
    one.forcedNamespace === other.forcedNamespace &&
    one.defaultNamespace === other.defaultNamespace &&
    one.guessedNamespace === other.guessedNamespace &&
    one.context === other.context;
  return left.length === right.length && left.every((binding, index) => isSame(binding, right[index]));
}

function targetOf(project: Project, kind: Target['kind'], key: string, folder: string, name?: string): Target {
  return { id: `${project.root}\0${kind}\0${key}`, kind, project, folder, name };
}

function configuredTarget(project: Project, { name }: NamedTarget): Target {
  return targetOf(project, 'configured', name, project.root, name);
}

/** The targets of the config that take in a path, or else the binding that it would have anyway. */
function underConfig(path: string, usual: TargetBinding): TargetBinding[] {
  const { project } = usual.target;
  const named = project.grouping.targets.filter(({ matches }) => matches(path));
  if (named.length === 0) return [{ ...usual, ...destinationOf(path, project) }];
  return named.map((one) => ({
    ...usual,
    ...destinationOf(path, project, one),
    target: configuredTarget(project, one),
    forcedNamespace: one.namespace ? undefined : usual.forcedNamespace,
  }));
}

function destinationOf(
  path: string,
  { grouping }: Project,
  named?: Destination,
): Pick<TargetBinding, 'defaultNamespace' | 'context' | 'pathRule'> {
  const rules = grouping.paths.filter(({ matches }) => matches(path));
  return {
    defaultNamespace: named?.namespace ?? rules.find(({ namespace }) => namespace)?.namespace,
    context: named?.context ?? rules.find(({ context }) => context)?.context,
    pathRule: rules.find(({ namespace }) => namespace),
  };
}
