// Decides which deployers and renders are only checked, and so are no environments.
import { getBaseName, getFolder, isInside, listAncestors, relativeTo } from '../base/paths';
import { getHomeFile, type Renderable } from '../render/renderer';
import type { NotDeployedReason } from '../targets/target-object';
import { isDeployer } from './declarations';
import type { DeployRoot } from './deploy-root';
import type { Expansion, PlanInputs } from './expansion';
import { holdsClusters, isClusterName, isInBaseFolder } from './folder-words';

/** Returns the roots of the projects in which deployers say what is deployed, because they deploy local files. */
export function listDescribedProjects({ deployedPaths }: Expansion, inputs: PlanInputs): string[] {
  const localPaths = [...deployedPaths].filter((path) => inputs.isInWorkspace(path));
  return [...new Set(localPaths.map((path) => inputs.findProject(path).root))].sort();
}

/**
 * Returns the roots that are left over beside the real ones: a HelmRelease that no Kustomization reaches, or a deployer
 * that the kustomization above it no longer lists.
 */
export function findStrayRoots(roots: readonly DeployRoot[], expansion: Expansion, inputs: PlanInputs): DeployRoot[] {
  const { deployedPaths, claims } = expansion;
  const deployed = roots.filter(({ notDeployed }) => !notDeployed);
  const described = new Set(listDescribedProjects(expansion, inputs));
  const toKey = ({ folder }: DeployRoot): string => inputs.findProject(`${folder}/`).root;
  const entryPoints = deployed.filter(({ declarations }) => declarations.some(({ deploysFolders }) => deploysFolders));
  const entryFolders = new Set(entryPoints.map(({ folder }) => folder));
  const isStray = (root: DeployRoot): boolean => {
    const { folder, path, declarations } = root;
    const deployers = declarations.filter(isDeployer);
    const projectRoot = toKey(root);
    const isClusterFolder = getBaseName(getFolder(folder)) === 'clusters';
    if (isClusterFolder || deployedPaths.has(path) || deployers.some(({ manifest }) => !manifest)) return false;
    const ancestors = [...listAncestors(getFolder(folder))].filter((above) => isInside(getFolder(above), projectRoot));
    const enclosing = ancestors.find(
      (above) => deployedPaths.has(above) && [...(claims.get(above) ?? [])].some((from) => from !== folder),
    );
    if (enclosing !== undefined) return !relativeTo(enclosing, folder).split('/').some(mayNameCluster);
    if (deployers.some(({ deploysFolders }) => deploysFolders)) return false;
    if ([folder, ...ancestors].some((above) => entryFolders.has(above))) return false;
    const hasEntryPoint = (entry: DeployRoot): boolean =>
      toKey(entry) === projectRoot && entry.declarations.some(({ tool }) => tool === deployers[0]?.tool);
    const isBase = (candidate: DeployRoot): boolean => isInBaseFolder(relativeTo(projectRoot, candidate.folder));
    return (described.has(projectRoot) && entryPoints.some(hasEntryPoint)) || (isBase(root) && !deployed.every(isBase));
  };
  const strays = deployed.filter((root) => !root.isConfigured && isStray(root));
  return strays.length < deployed.length ? strays : [];
}

function mayNameCluster(segment: string): boolean {
  return holdsClusters(segment) || isClusterName(segment);
}

/** Returns a function that says why a render that no real deployer deploys is no environment, if it is none. */
export function classifyStandalone(
  standalone: readonly Renderable[],
  describedProjects: readonly string[],
  inputs: PlanInputs,
): (renderable: Renderable) => NotDeployedReason | undefined {
  const findRoot = (renderable: Renderable): string => inputs.findProject(getHomeFile(renderable)).root;
  const isExample = ({ file, deployment }: Renderable): boolean =>
    inputs.findExampleFolder(deployment?.guessedFrom ?? file) !== undefined;
  const real = standalone.filter((renderable) => !isExample(renderable));
  const dependencies = new Set(
    real.flatMap(({ folder, sources }) => sources.folders.filter((source) => source !== folder)),
  );
  const isBase = (renderable: Renderable): boolean =>
    isInBaseFolder(relativeTo(findRoot(renderable), renderable.folder));
  const projectsWithOverlays = new Set(real.filter((renderable) => !isBase(renderable)).map(findRoot));
  return (renderable) => {
    const { configured, notDeployed, mayFail, deployment, folder } = renderable;
    if (configured) return undefined;
    if (notDeployed ?? deployment?.notDeployed) return notDeployed ?? deployment?.notDeployed;
    if (isExample(renderable)) return 'example';
    if (mayFail && !deployment) return 'defaults';
    const root = findRoot(renderable);
    if (!deployment && (dependencies.has(folder) || (isBase(renderable) && projectsWithOverlays.has(root))))
      return 'base';
    return describedProjects.includes(root) ? 'unreached' : undefined;
  };
}

export function markNotDeployed(renderable: Renderable, notDeployed: NotDeployedReason | undefined): Renderable {
  const { deployment } = renderable;
  if (!notDeployed) return renderable;
  return deployment ? { ...renderable, deployment: { ...deployment, notDeployed } } : { ...renderable, notDeployed };
}
