// Names the environments for which no deployer gives a cluster's name, after the folders of their deployers.
import { getOrCreate, groupBy, groupByEach } from '../base/collections';
import { findCommonFolder, getBaseName, getFolder, listAncestors, relativeTo } from '../base/paths';
import type { Deployment } from '../render/deployment';
import { toCanonicalUrl } from '../render/remotes';
import { getSoleItem } from '../render/trace';
import { toCurrentRevision, toNextRevision } from '../targets/pins';
import type { Project } from '../targets/project';
import { isDeployer } from './declarations';
import type { DeployRoot } from './deploy-root';
import { SCOPE_SEPARATOR, type PlanInputs } from './expansion';
import { holdsApplications, holdsClusters, isClusterName, isGeneralName } from './folder-words';
import type { PassRecord } from './pass-record';
import { isNextRevision } from './pinned-deployments';
import { UNNAMED } from './roots';
import type { Declaration } from './tool';

/** Cluster API stores the kubeconfig of a cluster in a Secret with this suffix. */
const KUBECONFIG_SUFFIX = /(?<=.)[-.]kube-?config$/;

/** A folder of top-level deployers. */
interface RootFolder {
  readonly folder: string;
  readonly project: Project;
  /** The folder's path from the project's root. */
  readonly path: string;
  readonly deployers: readonly Declaration[];
  readonly priority: number;
  readonly isBootstrapped: boolean;
  readonly isDeployed: boolean;
}

export class EnvironmentNames {
  /** The folder of each environment that is named after the folders of its deployers. */
  readonly folders = new Map<string, string>();
  /** The name of each placeholder. */
  private readonly names = new Map<string, string>();
  /** The last segment of each placeholder's folder, if the config may use it for that folder. */
  private readonly shortNames = new Map<string, string>();
  private readonly configuredNames = new Map<Project, Set<string>>();
  private readonly deployedNames: ReadonlySet<string>;

  /** `deployments` are all that the roots lead to. */
  constructor(
    roots: readonly DeployRoot[],
    deployments: readonly Deployment[],
    ownClusters: PassRecord['ownClusters'],
    private readonly inputs: PlanInputs,
  ) {
    const rootFolders = listRootFolders(roots, inputs);
    for (const [name, sameName] of groupBy(rootFolders, ({ folder }) => getBaseName(folder))) {
      const [first, second] = sameName.toSorted((left, right) => right.priority - left.priority);
      if (first && (first.path === '.' || first.priority > (second?.priority ?? 0)))
        this.shortNames.set(UNNAMED + first.folder, name);
    }
    const clusters = new Set(deployments.flatMap(({ environment, notDeployed }) => (notDeployed ? [] : environment)));
    const unnamed = rootFolders.filter((rootFolder) => {
      const { folder, path, project, isDeployed } = rootFolder;
      // The config may name an environment by its folder, and then has the last word.
      const configured = [this.shortNames.get(UNNAMED + folder), path].find((name) => this.isConfigured(name, project));
      const name = isDeployed ? (configured ?? getSoleItem([...(ownClusters.get(UNNAMED + folder) ?? [])])) : path;
      if (name !== undefined) this.setName(rootFolder, name);
      return name === undefined;
    });
    for (const inProject of groupBy(unnamed, ({ project }) => project.root).values())
      this.nameClusters(inProject, clusters);
    this.deployedNames = new Set([...clusters].map((environment) => this.names.get(environment) ?? environment));
  }

  /** Gives a deployment its final environment. */
  apply(deployment: Deployment): Deployment {
    const { environment, notDeployed, home, guessedFrom } = deployment;
    if (isNextRevision(deployment)) {
      const current = this.apply({
        ...deployment,
        environment: toCurrentRevision(environment),
        notDeployed: undefined,
      });
      return { ...deployment, environment: toNextRevision(current.environment) };
    }
    const project = this.inputs.findProject(home);
    const [cluster = '', scope] = environment.split(SCOPE_SEPARATOR).reverse();
    const name = this.names.get(cluster) ?? cluster;
    if (notDeployed !== 'example' && notDeployed !== 'unreached' && notDeployed !== 'base') {
      const isKept = this.isConfigured(name, project);
      const fullName = scope === undefined ? name : `${relativeTo(project.root, scope)}/${name}`;
      return { ...deployment, environment: isKept ? fullName : fullName.replace(KUBECONFIG_SUFFIX, '') };
    }
    // If the config has an environment that nothing else deploys to, it means this one.
    const ownName = this.shortNames.get(cluster) ?? name;
    if (this.isConfigured(ownName, project) && !this.deployedNames.has(ownName))
      return { ...deployment, environment: ownName, notDeployed: undefined };
    if (scope !== undefined) return { ...deployment, environment: `${relativeTo(project.root, scope)}/${name}` };
    const path = this.names.get(cluster) ?? relativeTo(project.root, guessedFrom ?? home);
    return { ...deployment, environment: path };
  }

  private isConfigured(name: string | undefined, project: Project): boolean {
    const { environments, targets } = project.grouping;
    const list = (): Set<string> => new Set([...environments.keys(), ...targets.map(({ environment }) => environment)]);
    return name !== undefined && getOrCreate(this.configuredNames, project, list).has(name);
  }

  /** Folders are one cluster unless their paths name different ones, or they define the same deployer. */
  private nameClusters(rootFolders: readonly RootFolder[], namedClusters: ReadonlySet<string>): void {
    const keys = new Map(rootFolders.map((rootFolder) => [rootFolder, listClusterSegments(rootFolder)]));
    const toKey = (rootFolder: RootFolder): string => keys.get(rootFolder)?.join('/') ?? '';
    // A key that is the start of another, as prod is of prod/management, may lack the name of a cluster.
    const byDeployer = groupByEach(rootFolders, (rootFolder) => {
      const identities = rootFolder.deployers.map(({ kind, namespace, name }) => [kind, namespace, name].join('\0'));
      return new Set(identities.map((identity) => `${keys.get(rootFolder)?.[0] ?? ''}\0${identity}`));
    });
    const rivals = [...byDeployer.values()].flatMap((sharing) => {
      const starts = groupByEach(sharing, (rootFolder) => listAncestors(toKey(rootFolder)));
      return sharing.filter((rootFolder) => starts.get(toKey(rootFolder))?.length !== 1);
    });
    for (const rival of rivals) keys.set(rival, listSpecificSegments(rival.path));
    const clusters = [...groupBy(rootFolders, toKey)];
    const byLastSegment = groupBy(clusters, ([key]) => getBaseName(key));
    const isShared = (key: string): boolean => byLastSegment.get(getBaseName(key))?.length !== 1;
    // If prod/eu needs its path, so does prod/us, or it would not say which stage it is.
    const parentsOfShared = new Set(
      clusters.flatMap(([key]) => (isShared(key) && key.includes('/') ? getFolder(key) : [])),
    );
    for (const [key, members] of clusters) {
      const [{ project, path, deployers }] = members;
      const lastSegment = getBaseName(key);
      // A deployer that names the cluster prod does not mean its own cluster, even if it lies in a folder called prod.
      const isAnotherCluster = namedClusters.has(lastSegment) && deployers.some(({ tool }) => tool.deploysToAnyCluster);
      const isAmbiguous = isAnotherCluster || isShared(key) || parentsOfShared.has(getFolder(key));
      const specificPath = path.slice(0, path.lastIndexOf(lastSegment) + lastSegment.length);
      const name = key === '' ? nameRepository(project, this.inputs) : isAmbiguous ? specificPath : lastSegment;
      for (const member of members) this.setName(member, name);
    }
  }

  private setName({ folder }: RootFolder, name: string): void {
    this.names.set(UNNAMED + folder, name);
    this.folders.set(name, findCommonFolder(this.folders.get(name) ?? folder, folder));
  }
}

function listRootFolders(roots: readonly DeployRoot[], inputs: PlanInputs): RootFolder[] {
  const unnamed = roots.filter(({ environment }) => environment.startsWith(UNNAMED));
  return [...groupBy(unnamed, ({ folder }) => folder)].map(([folder, inFolder]) => {
    const project = inputs.findProject(`${folder}/`);
    const deployers = inFolder.flatMap(({ declarations }) => declarations.filter(isDeployer));
    return {
      folder,
      project,
      path: relativeTo(project.root, folder),
      deployers,
      priority: deployers.reduce((highest, { namingPriority = 0 }) => Math.max(highest, namingPriority), 0),
      isBootstrapped: inFolder.some(({ path, renderable }) => (renderable ? path : getFolder(path)) !== folder),
      isDeployed: inFolder.some(({ notDeployed }) => !notDeployed),
    };
  });
}

function listSegments(path: string): string[] {
  return path === '.' ? [] : path.split('/');
}

function listSpecificSegments(path: string): string[] {
  return listSegments(path).filter((name, index, all) => !isGeneralName(name, all[index - 1]));
}

/** Returns the segments of a folder's path that name a cluster, and not a tool or an application. */
function listClusterSegments({ path, deployers, isBootstrapped }: RootFolder): string[] {
  if (isBootstrapped) return listSpecificSegments(path);
  // A tool that runs in each cluster is given that cluster's folder, so any specific name may be the cluster's.
  const isClusterFolder = deployers.some(({ deploysFolders, tool }) => deploysFolders && !tool.deploysToAnyCluster);
  return listSegments(path).filter((name, index, all) => {
    const [parent = '', above] = [all[index - 1], all.slice(0, index)];
    if (isGeneralName(name, parent)) return false;
    if (holdsClusters(parent) || isClusterName(name)) return true;
    return isClusterFolder && !above.some((segment) => holdsApplications(segment) || holdsClusters(segment));
  });
}

/** Returns the name of a project's only cluster: that of its repository, with the owner if it is a general one. */
function nameRepository({ root }: Project, inputs: PlanInputs): string {
  const repository = inputs.findRepository(`${root}/`);
  const inRepository = listSpecificSegments(relativeTo(repository.root, root)).at(-1);
  const [url] = repository.urls;
  const location = url === undefined ? repository.root : toCanonicalUrl(url);
  const name = getBaseName(location);
  return inRepository ?? (isGeneralName(name) ? location.split('/').filter(Boolean).slice(-2).join('/') : name);
}
