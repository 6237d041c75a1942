import { getOrCreate, groupByEach } from '../../base/collections';
import { ancestorsOf, folderOf, isInside, relativeTo, resolveFrom } from '../../base/paths';
import type { FileRole } from '../../manifest/manifest';
import type { Lister } from '../../targets/bindings';
import { FETCHED_FILE, FETCHED_MARK, type RemoteLocator } from '../remotes';
import {
  renderIdOf,
  type Discovery,
  type DiscoveryInputs,
  type Renderable,
  type Renderer,
  type RenderInputs,
} from '../renderer';
import type { Build, BuildOptions } from './build';
import { resolveFromRealFolder } from './imports';
import {
  isKustomizationFile,
  KUSTOMIZATION_NAMES,
  mayBeFolder,
  type Import,
  type Kustomization,
} from './kustomization';
import type { PluginConfig } from './plugin-configs';
import { isRemoteEntry, remoteOfEntry, resolveLocalEntries } from './references';

/** The kustomizations in view, and how they include each other. */
export class Builds implements Discovery {
  readonly renderables: readonly Renderable<Build>[];
  private readonly byFolder: ReadonlyMap<string, Kustomization>;
  private readonly byFile: ReadonlyMap<string, Kustomization>;
  private readonly listers: ReadonlyMap<string, readonly Kustomization[]>;
  private readonly bare = new Map<string, Renderable<Build>>();
  private readonly patches: ReadonlySet<string>;
  private readonly valuesFiles: ReadonlySet<string>;
  private foldersByInput: ReadonlyMap<string, readonly string[]> | undefined;

  constructor(
    private readonly renderer: Renderer<Build>,
    { summaries, links, locate }: DiscoveryInputs,
  ) {
    const written = [...summaries]
      .flatMap(([path, summary]) => (isKustomizationFile(path) ? (summary as Kustomization) : []))
      .map((one) => resolveFromRealFolder(one, links.get(one.folder)));
    const writtenByFolder = new Map(written.map((one) => [one.folder, one]));
    const folders = new Set(writtenByFolder.keys());
    // A plugin entry may be a folder, whose kustomization builds the configurations.
    const configsAt = (path: string): PluginConfig[] => {
      const included = writtenByFolder.get(path);
      const files = included ? inputsOf(closureOf(included, writtenByFolder)).sources.files : [path];
      return files.flatMap((file) =>
        isKustomizationFile(file) ? [] : ((summaries.get(file) as PluginConfig[] | undefined) ?? []),
      );
    };
    const all = written.map((one) => withImportsLocated(addPluginInputs(one, configsAt), folders, locate));
    this.byFolder = new Map(all.map((one) => [one.folder, one]));
    this.byFile = new Map(all.map((one) => [one.file, one]));
    this.listers = groupByEach(all, ({ resources }) => resources);
    this.patches = new Set(all.flatMap(({ patches }) => patches));
    this.valuesFiles = new Set(all.flatMap(({ valuesFiles }) => valuesFiles));
    this.renderables = [...this.rootsAmong(all)];
  }

  has(folder: string): boolean {
    return this.byFolder.has(folder);
  }

  build(folder: string, options: BuildOptions = {}): Renderable<Build> {
    const key = JSON.stringify([folder, options.generated, options.components ?? []]);
    const bare = getOrCreate(this.bare, key, () => this.bareBuild(folder, options));
    return { ...bare, settings: { ...options, closure: bare.settings.closure } };
  }

  private bareBuild(folder: string, { generated, components = [] }: BuildOptions): Renderable<Build> {
    const own = (generated ? undefined : this.byFolder.get(folder)) ?? emptyIn(folder);
    const root = { ...own, resources: [...own.resources, ...(generated ?? []), ...components] };
    const closure = closureOf(root, this.byFolder);
    const { sources, data } = inputsOf(closure);
    return {
      id: renderIdOf(folder),
      renderer: this.renderer,
      settings: { closure },
      folder,
      file: root.file,
      sources,
      ownFiles: sources.files.filter((path) => isInside(path, folder)),
      // A second kustomization in a folder, or one that cannot be read, decides how the build fails.
      data: {
        ...data,
        files: [...data.files, ...[folder, ...sources.files.filter(mayBeFolder)].flatMap(entryFilesIn)],
      },
      configured: undefined,
      deployment: undefined,
      keepsNamespaces: false,
    };
  }

  roleOf(path: string): FileRole | undefined {
    const mayRewrite = ({ rewrites, component, folder }: Kustomization): boolean =>
      rewrites || component || this.listers.has(folder);
    const own = this.listers.get(path);
    if (own) return own.some(mayRewrite) ? 'base' : 'manifest';
    if (isKustomizationFile(path) || this.patches.has(path)) return 'fragment';
    return this.valuesFiles.has(path) ? 'values' : undefined;
  }

  likelyRoleOf(path: string): FileRole | undefined {
    return mayBePatch(path, this.byFolder) ? 'unlisted' : undefined;
  }

  isSource(path: string): boolean {
    return this.roleOf(path) !== undefined;
  }

  ownsFolder(folder: string): boolean {
    return this.has(folder);
  }

  listFoldersReading(path: string): readonly string[] {
    this.foldersByInput ??= groupByEach(this.byFolder.keys(), (folder) => {
      const { sources, data } = this.build(folder);
      return [...sources.files, ...sources.folders, ...data.files];
    });
    return this.foldersByInput.get(path) ?? [];
  }

  isRewrittenByListers(path: string): boolean {
    return this.listers.get(path)?.every(({ rewrites }) => rewrites) ?? false;
  }

  listersOf(path: string): readonly Lister[] {
    return this.listers.get(path) ?? [];
  }

  namedBy(file: string): RenderInputs | undefined {
    const kustomization = this.byFile.get(file);
    if (!kustomization) return undefined;
    const { sources, data } = inputsOf([kustomization]);
    // What is not plainly a file may be a folder, whose kustomization is yet to be read.
    const filesAt = (path: string): string[] => {
      const included = this.byFolder.get(path);
      // The folder is named too, so that the host reports whether it is a link.
      if (included) return [path, included.file];
      return mayBeFolder(path) ? [path, ...entryFilesIn(path)] : [path];
    };
    return { sources: { ...sources, files: sources.files.flatMap(filesAt) }, data };
  }

  /** Each kustomization that no other includes. */
  private *rootsAmong(all: readonly Kustomization[]): Generator<Renderable<Build>> {
    const isIncluded = ({ folder }: Kustomization): boolean => this.listers.has(folder);
    const steering = new Set(all.flatMap(({ inputs }) => inputs));
    const candidates = all
      .filter(({ component, folder }) => !component && !steering.has(folder))
      .sort((left, right) => Number(isIncluded(left)) - Number(isIncluded(right)));
    const reached = new Set<string>();
    for (const root of candidates) {
      if (reached.has(root.file) || this.byFolder.get(root.folder) !== root) continue;
      const build = this.build(root.folder);
      const { closure } = build.settings;
      // An included kustomization is a root only as the first of a cycle, so that the cycle gets reported.
      if (isIncluded(root) && !closure.some(({ resources }) => resources.includes(root.folder))) continue;
      for (const { file } of closure) reached.add(file);
      yield build;
    }
  }
}

/** A remote base counts among the resources, at the place where its copy is or will be. */
function withImportsLocated(
  written: Kustomization,
  folders: ReadonlySet<string>,
  locate: RemoteLocator,
): Kustomization {
  if (written.remotes.length + written.imports.length === 0) return written;
  const { folder, file } = written;
  const entries = written.remotes.filter((entry) => !folders.has(resolveFrom(folder, entry)));
  const bases = entries.map((entry): Import => {
    const { remote, path } = remoteOfEntry(entry, written.remoteFiles.includes(entry));
    const { folder: copy, isMapped } = locate(remote, file);
    const inCopy = remote.type === 'file' && !isMapped ? FETCHED_FILE : `./${path}`;
    return { entry, remote, path: resolveFrom(copy, inCopy), copy: isMapped ? undefined : copy };
  });
  const charts = written.imports.map((chart): Import => {
    const found = chart.remote && locate(chart.remote, file);
    return { ...chart, path: found?.folder, copy: found?.isMapped ? undefined : found?.folder };
  });
  const misread = new Set(entries.map((entry) => resolveFrom(folder, entry)));
  const resources = [
    ...written.resources.filter((path) => !misread.has(path)),
    ...bases.flatMap(({ path }) => path ?? []),
  ];
  return { ...written, resources, imports: [...bases, ...charts] };
}

function emptyIn(folder: string): Kustomization {
  const none = { resources: [], patches: [], inputs: [], dataFiles: [], remotes: [], imports: [], valuesFiles: [] };
  const file = `${folder}/kustomization.yaml`;
  const flags = { component: false, rewrites: false, copiesFields: false };
  const noPlugins = { plugins: [], pluginUrls: [] };
  return { ...none, ...flags, ...noPlugins, targetedPatches: [], remoteFiles: [], file, folder, namespace: undefined };
}

/** Patches lie beside their kustomization, or under a name such as `patches`. */
function mayBePatch(path: string, byFolder: ReadonlyMap<string, Kustomization>): boolean {
  if (byFolder.size === 0) return false;
  const folder = [...ancestorsOf(folderOf(path))].find((one) => byFolder.has(one)) ?? folderOf(folderOf(path));
  return /^[^/]*$|(?<![a-z])patch/i.test(relativeTo(folder, path));
}

function entryFilesIn(folder: string): string[] {
  return KUSTOMIZATION_NAMES.map((name) => `${folder}/${name}`);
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
  const imports = closure.flatMap((one) => one.imports);
  const sources = closure.flatMap(({ file, resources, patches, inputs, valuesFiles }) => [
    file,
    ...resources,
    ...patches,
    ...inputs,
    ...valuesFiles,
  ]);
  return {
    sources: {
      files: [...new Set(sources)],
      folders: imports.flatMap(({ home, path }) => (home === undefined ? [] : [home, path ?? []].flat())),
    },
    data: {
      files: [
        ...closure.flatMap(({ dataFiles }) => dataFiles),
        ...imports.flatMap(({ copy }) => (copy === undefined ? [] : `${copy}/${FETCHED_MARK}`)),
      ],
      // A patch may change the paths in a plugin's configuration.
      folders: closure.filter(({ plugins }) => plugins.length > 0).map(({ folder }) => folder),
    },
  };
}

/** Adds what a kustomization's plugins read to what it names itself. `configsAt` gives those in a file or a folder. */
function addPluginInputs(written: Kustomization, configsAt: (path: string) => readonly PluginConfig[]): Kustomization {
  const { folder, plugins } = written;
  if (plugins.length === 0) return written;
  const used = plugins.flatMap(({ entry, inline }) =>
    [...inline, ...resolveLocalEntries(folder, [entry]).flatMap(configsAt)].map((config) => ({ entry, ...config })),
  );
  const files = used.flatMap((one) => one.files);
  const valuesFiles = used.flatMap(({ chart }) => chart?.valuesFiles ?? []);
  const charts = used.flatMap(({ entry, chart }): Import[] =>
    chart ? [{ entry, home: resolveFrom(folder, chart.home), remote: chart.remote }] : [],
  );
  return {
    ...written,
    dataFiles: [...written.dataFiles, ...resolveLocalEntries(folder, files)],
    valuesFiles: [...written.valuesFiles, ...resolveLocalEntries(folder, valuesFiles)],
    imports: [...written.imports, ...charts],
    pluginUrls: [...files, ...valuesFiles].filter(isRemoteEntry),
  };
}
