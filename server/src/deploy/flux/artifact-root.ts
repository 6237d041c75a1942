// An OCI artifact or a bucket is often made from one folder of a repository, by a command that is not in any manifest.
// That folder is assumed to be the only one from which the paths of the source's Kustomizations lead to manifests.
import { getOrCreate, groupBy } from '../../base/collections';
import { getBaseName, getFolder, isInside, listAncestors, relativeTo, resolveFrom } from '../../base/paths';
import type { Checkout } from '../checkout';
import { readData } from '../declared-object';
import type { WorkspaceFiles } from '../sources';
import type { DeclarationReference, DeployerObject } from '../tool';

interface ArtifactSource extends Pick<DeclarationReference, 'kind' | 'name'> {
  readonly url: string | undefined;
  /** Flux itself is synced from the source, so it is known to be made from this repository. */
  readonly isBootstrap: boolean;
}

interface RootIndex {
  /** The paths that the Kustomizations in the user's files name, by the kind and name of their source. */
  readonly paths: ReadonlyMap<string, ReadonlySet<string>>;
  /** For each repository, its folders that hold manifests at any depth, by their last segment. */
  readonly folders: Map<string, ReadonlyMap<string, readonly string[]>>;
}

/** Returns the folder at which an artifact is assumed to start, or undefined if the paths do not show one. */
export function findArtifactRoot(object: DeployerObject, source: ArtifactSource, path: string): Checkout | undefined {
  const { home, sources } = object;
  const { root } = sources.workspace.findRepository(home);
  const { starts, pathCount } = findStarts(sources.workspace, root, source, path);
  if (source.isBootstrap && starts.includes(root)) return { root };
  const [folder, second] = starts;
  if (folder === undefined || second !== undefined) return undefined;
  if (!source.isBootstrap && !mayBeOwnArtifact(object, source, { folder, path, pathCount })) return undefined;
  const description = `built from ${folder === root ? 'this repository' : `the folder ${relativeTo(root, folder)}`}`;
  return source.url === undefined
    ? { root: folder, assumption: `Assumes that ${source.kind} ${source.name} is ${description}.` }
    : sources.assume(source.url, folder, home, description);
}

/** Lists the folders from which `path` leads to manifests, narrowed by each other path of the source that agrees. */
function findStarts(
  workspace: WorkspaceFiles,
  root: string,
  { kind, name }: ArtifactSource,
  path: string,
): { starts: string[]; pathCount: number } {
  const { paths, folders } = workspace.memo.once(createIndex, workspace);
  const byLastSegment = getOrCreate(folders, root, () => indexFolders(workspace, root));
  const listStarts = (suffix: string): string[] =>
    (byLastSegment.get(getBaseName(suffix)) ?? [])
      .flatMap((folder) => (folder.endsWith(suffix) ? folder.slice(0, -suffix.length) : []))
      .filter((start) => isInside(start, root));
  const own = toSuffix(path);
  let starts = own === '' ? undefined : listStarts(own);
  let pathCount = own === '' ? 0 : 1;
  for (const suffix of paths.get(`${kind}/${name}`) ?? []) {
    const agreed = suffix === own ? [] : listStarts(suffix).filter((start) => starts?.includes(start) ?? true);
    if (agreed.length > 0) [starts, pathCount] = [agreed, pathCount + 1];
  }
  return { starts: starts ?? [], pathCount };
}

/** Another team's artifact may have a path such as `deploy` too, so one path needs a URL that resembles ours. */
function mayBeOwnArtifact(
  { home, sources: { workspace } }: DeployerObject,
  { url = '' }: ArtifactSource,
  { folder, path, pathCount }: { folder: string; path: string; pathCount: number },
): boolean {
  // A tenant's path such as `staging` also names the folder from which the cluster itself is synced.
  const target = resolveFrom(folder, `./${path}`);
  if (isInside(home, target) || workspace.listManifestFiles(`${target}/flux-system`).length > 0) return false;
  const { root, urls } = workspace.findRepository(home);
  const remoteNames = urls.flatMap((remote) =>
    remote
      .replace(/\.git\/?$/, '')
      .split(/[/:]/)
      .slice(-2),
  );
  const names = [...remoteNames, getBaseName(root), getBaseName(folder)].map((name) => name.toLowerCase());
  const segments = url.toLowerCase().split('/').slice(3);
  return pathCount > 1 || segments.some((segment) => names.includes(segment));
}

function createIndex(workspace: WorkspaceFiles): RootIndex {
  const paths = new Map<string, Set<string>>();
  for (const declaration of [...workspace.declarations.values()].flat()) {
    if (declaration.kind !== 'Kustomization' || !workspace.isUserFile(declaration.address.file)) continue;
    const spec = readData(declaration).get('spec');
    const suffix = toSuffix(spec.string('path') ?? '.');
    const source = spec.get('sourceRef').stringsAt('kind', 'name').join('/');
    if (suffix !== '') getOrCreate(paths, source, () => new Set()).add(suffix);
  }
  return { paths, folders: new Map() };
}

function indexFolders(workspace: WorkspaceFiles, root: string): Map<string, string[]> {
  const files = workspace.listManifestFiles(root).filter((file) => workspace.isUserFile(file));
  const holders = new Set(files.filter((file) => /\.ya?ml$/.test(file)).map(getFolder));
  return groupBy(new Set([...holders].flatMap((folder) => [...listAncestors(folder)])), getBaseName);
}

/** Returns a path with a leading slash, or the empty string for the root of the artifact. */
function toSuffix(path: string): string {
  return resolveFrom('', `./${path}`);
}
