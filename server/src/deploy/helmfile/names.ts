// Names the environment of a Helmfile that defines none, and of a release that goes to another cluster than the rest.
import { getBaseName, getFolder, relativeTo } from '../../base/paths';
import { holdsClusters, isClusterName, isGeneralName } from '../folder-words';
import type { WorkspaceFiles } from '../sources';
import { hasDefaultName, removeExtension } from './recognition';
import type { Release } from './releases';

/**
 * Returns `prod` for clusters/prod.yaml or helmfile-prod.yaml, or the whole path if one of the `roots` for another
 * cluster has that name too. Returns undefined if the name says nothing about the cluster.
 */
export function nameAfterFile(file: string, roots: readonly string[], workspace: WorkspaceFiles): string | undefined {
  const name = getShortName(file);
  if (hasDefaultName(file) || name === '' || isGeneralName(name, getBaseName(getFolder(file)))) return undefined;
  const { root } = workspace.findProject(file);
  const listClusterFolders = (path: string): string =>
    relativeTo(root, getFolder(path))
      .split('/')
      .filter((folder, index, all) => isClusterName(folder) || holdsClusters(all[index - 1] ?? ''))
      .join();
  const isOtherCluster = (other: string): boolean =>
    !isClusterName(name) || listClusterFolders(other) !== listClusterFolders(file);
  const isTaken = roots.some(
    (other) => other !== file && !hasDefaultName(other) && getShortName(other) === name && isOtherCluster(other),
  );
  return isTaken ? removeExtension(relativeTo(root, file)) : name;
}

/**
 * An environment is one cluster, so a release with another kubeContext than the rest is in an environment of that name.
 * Without a `name`, the rest take that of their own context, or else are named after the Helmfile's folder.
 */
export function createClusterNamer(
  releases: readonly Release[],
  name: string | undefined,
): (release: Release) => string | undefined {
  const getInherited = ({ state: { fields, values } }: Release): string =>
    fields.text('kubeContext') ?? fields.get('helmDefaults').text('kubeContext') ?? values.kubeContext;
  const getContext = (release: Release): string => {
    const context = release.data.KubeContext || getInherited(release);
    return release.evaluator.unknowns.find(context) || context.includes('{{') ? '' : context;
  };
  const deployed = releases.filter(({ status }) => status !== false);
  const [first, ...others] = new Set(deployed.map(getContext).filter(Boolean));
  const inheriting = deployed.find(
    (release) => getContext(release) !== '' && getContext(release) === getInherited(release),
  );
  const main = inheriting ? getContext(inheriting) : others.length === 0 ? first : undefined;
  return (release) => {
    const context = getContext(release);
    return context === '' || context === main ? (name ?? main) : context;
  };
}

function getShortName(file: string): string {
  return removeExtension(getBaseName(file)).replace(/^helmfile[._-]?|[._-]helmfile$/i, '');
}
