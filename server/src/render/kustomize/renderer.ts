import { groupByEach } from '../../base/collections';
import { ancestorsOf, folderOf, isInside, relativeTo, resolveFrom } from '../../base/paths';
import { renderIdOf, type Discovery, type Renderable, type Renderer, type RenderInputs } from '../renderer';
import {
  isKustomizationFile,
  KUSTOMIZATION_NAMES,
  mayBeFolder,
  readKustomization,
  type Kustomization,
} from './kustomization';
import { hasPointerThrough } from './operations';
import { kustomizeTracer } from './trace';

export const kustomize: Renderer<Kustomization> = {
  name: 'kustomize',
  pluralName: 'Kustomizations',
  entryNames: KUSTOMIZATION_NAMES,
  summarise: readKustomization,
  discover: (summaries) => discover([...summaries.values()]),
  refersTo: hasPointerThrough,
  commandsFor: ({ folder }) => [
    { program: 'kustomize', args: ['build', folder] },
    { program: 'kubectl', args: ['kustomize', folder] },
  ],
  tracerOf: ({ sources, file }, fileAt) =>
    kustomizeTracer(
      sources.files.flatMap((path) => fileAt(path) ?? []),
      fileAt(file),
    ),
};

function discover(all: readonly Kustomization[]): Discovery {
  const byFolder = new Map(all.map((one) => [one.folder, one]));
  const byFile = new Map(all.map((one) => [one.file, one]));
  const listers = groupByEach(all, ({ resources }) => resources);
  const patches = new Set(all.flatMap((one) => one.patches));
  const mayRewrite = ({ rewrites, component, folder }: Kustomization): boolean =>
    rewrites || component || listers.has(folder);
  return {
    renderables: [...rootsOf(all, byFolder, listers)],
    roleOf(path) {
      const own = listers.get(path);
      if (own) return own.some(mayRewrite) ? 'base' : 'manifest';
      return isKustomizationFile(path) || patches.has(path) ? 'fragment' : undefined;
    },
    likelyRoleOf: (path) => (mayBePatch(path, byFolder) ? 'unlisted' : undefined),
    listersOf: (path) => listers.get(path) ?? [],
    namedBy(file) {
      const kustomization = byFile.get(file);
      if (!kustomization) return undefined;
      const { sources, data } = inputsOf([kustomization]);
      // What is not plainly a file may be a folder, whose kustomization is yet to be read.
      const filesAt = (path: string): string[] => {
        const included = byFolder.get(path);
        if (included) return [included.file];
        return mayBeFolder(path) ? [path, ...entryFilesIn(path)] : [path];
      };
      return { sources: { ...sources, files: sources.files.flatMap(filesAt) }, data };
    },
  };
}

/** Patches lie beside their kustomization, or under a name such as `patches`. */
function mayBePatch(path: string, byFolder: ReadonlyMap<string, Kustomization>): boolean {
  if (byFolder.size === 0) return false;
  const folder = [...ancestorsOf(folderOf(path))].find((one) => byFolder.has(one)) ?? folderOf(folderOf(path));
  return /^[^/]*$|(?<![a-z])patch/i.test(relativeTo(folder, path));
}

/** Each kustomization that no other includes. */
function* rootsOf(
  all: readonly Kustomization[],
  byFolder: ReadonlyMap<string, Kustomization>,
  listers: ReadonlyMap<string, unknown>,
): Generator<Renderable> {
  const isIncluded = ({ folder }: Kustomization): boolean => listers.has(folder);
  const steering = new Set(all.flatMap(({ inputs }) => inputs));
  const candidates = all
    .filter(({ component, folder }) => !component && !steering.has(folder))
    .sort((left, right) => Number(isIncluded(left)) - Number(isIncluded(right)));
  const reached = new Set<Kustomization>();
  for (const root of candidates) {
    if (reached.has(root)) continue;
    const closure = closureOf(root, byFolder);
    // An included kustomization is a root only as the first of a cycle, so that the cycle gets reported.
    if (isIncluded(root) && !closure.some(({ resources }) => resources.includes(root.folder))) continue;
    for (const one of closure) reached.add(one);
    const { sources, data } = inputsOf(closure);
    yield {
      id: renderIdOf(root.folder),
      renderer: kustomize,
      folder: root.folder,
      file: root.file,
      sources,
      ownFiles: sources.files.filter((path) => isInside(path, root.folder)),
      // A second kustomization in a folder, or one that cannot be read, decides how the build fails.
      data: {
        ...data,
        files: [...data.files, ...[root.folder, ...sources.files.filter(mayBeFolder)].flatMap(entryFilesIn)],
      },
      mayReadMore: closure.slice(1).some((base) => mayBeBehindLink(base, byFolder)),
      configured: undefined,
      targetNamespace: undefined,
      keepsNamespaces: false,
      obstacle: closure.map((one) => obstacleIn(one, byFolder)).find(Boolean),
    };
  }
}

/** Why it cannot be built without the network or a plugin. */
function obstacleIn(
  { folder, remotes, inflatesCharts }: Kustomization,
  byFolder: ReadonlyMap<string, Kustomization>,
): string | undefined {
  const remote = remotes.find((entry) => !byFolder.has(resolveFrom(folder, entry)));
  if (remote) return `it needs the remote ${remote}, which is never fetched`;
  return inflatesCharts ? 'it inflates Helm charts, which needs a plugin' : undefined;
}

function entryFilesIn(folder: string): string[] {
  return KUSTOMIZATION_NAMES.map((name) => `${folder}/${name}`);
}

/** Where a base is reached through a link, kustomize takes `..` from its real folder, and finds there what we do not. */
function mayBeBehindLink({ folder, resources }: Kustomization, byFolder: ReadonlyMap<string, Kustomization>): boolean {
  return resources.some((path) => !isInside(path, folder) && mayBeFolder(path) && !byFolder.has(path));
}

function closureOf(root: Kustomization, byFolder: ReadonlyMap<string, Kustomization>): Kustomization[] {
  const closure = new Set([root]);
  for (const { resources, inputs } of closure) {
    for (const path of [...resources, ...inputs]) {
      const included = byFolder.get(path);
      if (included) closure.add(included);
    }
  }
  return [...closure];
}

function inputsOf(closure: readonly Kustomization[]): RenderInputs {
  const sources = closure.flatMap(({ file, resources, patches, inputs }) => [
    file,
    ...resources,
    ...patches,
    ...inputs,
  ]);
  return {
    sources: { files: [...new Set(sources)], folders: [] },
    data: {
      files: closure.flatMap(({ dataFiles }) => dataFiles),
      folders: closure.filter(({ hasPlugins }) => hasPlugins).map(({ folder }) => folder),
    },
  };
}
