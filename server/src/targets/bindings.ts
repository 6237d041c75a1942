import { getOrCreate } from '../base/collections';
import { folderOf } from '../base/paths';
import type { Layout, Renderable } from '../render/layout';
import type { Destination, Project } from './project';
import { isSnapshotFile, readSnapshotHeader } from './snapshot';
import { idOf, type Membership, type Target } from './target-object';

const targetsByProject = new WeakMap<Project, Map<string, Target>>();

/** Targets are compared by identity, so each is made once for its project. */
function targetOf(project: Project, kind: Target['kind'], key: string, folder: string, name?: string): Target {
  const id = `${idOf(project)}\0${kind}\0${key}`;
  const known = getOrCreate(targetsByProject, project, () => new Map<string, Target>());
  return getOrCreate(known, id, () => ({ id, kind, project, folder, name }));
}

export function plainTargetOf(project: Project): Target {
  return targetOf(project, 'plain', '', project.root);
}

/** The targets that the whole objects of a file belong to. */
export function membershipsOf(path: string, text: string, project: Project, layout: Layout): Membership[] {
  const folder = path === project.root ? path : folderOf(path);
  if (isSnapshotFile(path)) {
    const snapshot = readSnapshotHeader(path, text);
    const target = { ...targetOf(project, 'snapshot', path + JSON.stringify(snapshot), folder), snapshot };
    return [{ target, folder, context: snapshot.context }];
  }
  const listers = layout.listersOf(path);
  if (listers.length === 0)
    return placeAt(path, folder, project, plainTargetOf(project), layout.fluxNamespaceOf(folder));
  return listers.map(({ file, folder: listedIn, namespace }) => ({
    ...destinationOf(file, project),
    target: targetOf(project, 'listed', listedIn, listedIn),
    folder: listedIn,
    forcedNamespace: layout.fluxNamespaceOf(listedIn) ?? namespace,
  }));
}

export function renderedMemberships(
  { id, tool, file, folder, configured, targetNamespace }: Renderable,
  project: Project,
): Membership[] {
  const own = configured
    ? targetOf(project, 'configured', configured.name, project.root, configured.name)
    : targetOf(project, 'rendered', id, folder);
  const memberships = configured
    ? [{ ...destinationOf(file, project, configured), target: own, folder }]
    : placeAt(file, folder, project, own, targetNamespace);
  if (tool === 'kustomize') return memberships;
  // A release's namespace applies only where the chart writes none.
  return memberships.map((membership) => {
    const defaultNamespace = targetNamespace ?? membership.defaultNamespace;
    return { ...membership, forcedNamespace: undefined, defaultNamespace, defaultIsNone: true };
  });
}

function placeAt(
  path: string,
  folder: string,
  project: Project,
  fallback: Target,
  forcedNamespace: string | undefined,
): Membership[] {
  const named = project.grouping.targets.filter(({ matches }) => matches(path));
  if (named.length === 0) return [{ target: fallback, folder, forcedNamespace, ...destinationOf(path, project) }];
  return named.map((one) => ({
    ...destinationOf(path, project, one),
    target: targetOf(project, 'configured', one.name, project.root, one.name),
    folder,
    forcedNamespace: one.namespace ? undefined : forcedNamespace,
  }));
}

function destinationOf(
  path: string,
  { grouping }: Project,
  named?: Destination,
): Pick<Membership, 'defaultNamespace' | 'context' | 'pathRule'> {
  const rules = grouping.paths.filter(({ matches }) => matches(path));
  return {
    defaultNamespace: named?.namespace ?? rules.find(({ namespace }) => namespace)?.namespace,
    context: named?.context ?? rules.find(({ context }) => context)?.context,
    pathRule: rules.find(({ namespace }) => namespace),
  };
}

/** Equal when a file's objects would be placed as before. */
export function signatureOf(memberships: readonly Membership[]): string {
  return memberships
    .map(({ target, forcedNamespace, defaultNamespace, context }) =>
      [target.id, forcedNamespace, defaultNamespace, context].join('\0'),
    )
    .join('\n');
}
