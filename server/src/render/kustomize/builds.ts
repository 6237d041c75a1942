import { getOrCreate, groupByEach } from '../../base/collections';
import { getFolder, isInside, listAncestors, relativeTo, resolveFrom } from '../../base/paths';
import type { FileRole } from '../../manifest/manifest';
import type { Includer } from '../../targets/bindings';
import { FETCHED_FILE, FETCHED_MARK, type RemoteLocator } from '../remotes';
import { createRenderId, type Discovery, type DiscoveryInputs, type Renderable, type RenderInputs } from '../renderer';
import type { Build, BuildOptions } from './build';
import {
  isKustomizationFile,
  KUSTOMIZATION_NAMES,
  mayBeFolder,
  toKustomization,
  type Import,
  type Kustomization,
} from './kustomization';
import { isRemoteEntry, parseRemoteEntry, resolveLocalEntries, type PluginConfig } from './references';
import { resolveFromRealFolder } from './rewrite';

/** The kustomizations in a workspace, and how they include each other. */
export class Builds implements Discovery {
  readonly renderables: readonly Renderable<Build>[];
  private readonly byFolder: ReadonlyMap<string, Kustomization>;
  private readonly byFile: ReadonlyMap<string, Kustomization>;
  /** The kustomizations that have a file or a folder among their `resources`, by its path. */
  private readonly includersByPath: ReadonlyMap<string, readonly Kustomization[]>;
  private readonly baseBuilds = new Map<string, Renderable<Build>>();
  private readonly patches: ReadonlySet<string>;
  private readonly valuesFiles: ReadonlySet<string>;
  private foldersByInput: ReadonlyMap<string, readonly string[]> | undefined;

  constructor(private readonly inputs: DiscoveryInputs) {
    const { summaries, links, locate } = inputs;
    const written = [...summaries]
      .flatMap(([path, summary]) => (isKustomizationFile(path) ? (summary as Kustomization) : []))
      .map((kustomization) => resolveFromRealFolder(kustomization, links.get(kustomization.folder)));
    const writtenByFolder = new Map(written.map((kustomization) => [kustomization.folder, kustomization]));
    const folders = new Set(writtenByFolder.keys());
    // A plugin entry may be a folder, whose kustomization builds the plugin configurations.
    const findConfigs = (path: string): PluginConfig[] => {
      const included = writtenByFolder.get(path);
      const files = included ? listInputs(listClosure(included, writtenByFolder)).sources.files : [path];
      return files.flatMap((file) =>
        isKustomizationFile(file) ? [] : ((summaries.get(file) as PluginConfig[] | undefined) ?? []),
      );
    };
    const kustomizations = written.map((kustomization) =>
      locateImports(addPluginInputs(kustomization, findConfigs), folders, locate),
    );
    this.byFolder = new Map(kustomizations.map((kustomization) => [kustomization.folder, kustomization]));
    this.byFile = new Map(kustomizations.map((kustomization) => [kustomization.file, kustomization]));
    this.includersByPath = groupByEach(kustomizations, ({ resources }) => resources);
    this.patches = new Set(kustomizations.flatMap(({ patches }) => patches));
    this.valuesFiles = new Set(kustomizations.flatMap(({ valuesFiles }) => valuesFiles));
    this.renderables = [...this.listRoots(kustomizations)];
  }

  has(folder: string): boolean {
    return this.byFolder.has(folder);
  }

  /** Returns the build of a folder. Builds that list the same resources share their closure. */
  build(folder: string, options: BuildOptions = {}): Renderable<Build> {
    const key = JSON.stringify([folder, options.generated, options.components ?? []]);
    const base = getOrCreate(this.baseBuilds, key, () => this.createBaseBuild(folder, options));
    return { ...base, settings: { ...options, closure: base.settings.closure } };
  }

  private createBaseBuild(folder: string, { generated, components = [] }: BuildOptions): Renderable<Build> {
    const written =
      (generated ? undefined : this.byFolder.get(folder)) ?? toKustomization(`${folder}/kustomization.yaml`);
    const root = { ...written, resources: [...written.resources, ...(generated ?? []), ...components] };
    const closure = listClosure(root, this.byFolder);
    const { sources, data } = listInputs(closure);
    // A second kustomization file in a folder, or an unreadable one, makes the build fail, so all names are inputs.
    const entryFiles = [folder, ...sources.files.filter(mayBeFolder)].flatMap(listEntryFiles);
    return {
      id: createRenderId(folder),
      renderer: this.inputs.renderer,
      settings: { closure },
      folder,
      file: root.file,
      sources,
      ownFiles: sources.files.filter((path) => isInside(path, folder)),
      data: { ...data, files: [...data.files, ...entryFiles] },
      configured: undefined,
      deployment: undefined,
      keepsNamespaces: false,
    };
  }

  getRole(path: string): FileRole | undefined {
    const mayRewrite = ({ rewrites, component, folder }: Kustomization): boolean =>
      rewrites || component || this.includersByPath.has(folder);
    const includers = this.includersByPath.get(path);
    if (includers) return includers.some(mayRewrite) ? 'base' : 'manifest';
    if (isKustomizationFile(path) || this.patches.has(path)) return 'fragment';
    return this.valuesFiles.has(path) ? 'values' : undefined;
  }

  /** Guesses that a file is a patch if it is beside a kustomization, or has "patch" in its path below one. */
  guessRole(path: string): FileRole | undefined {
    if (this.byFolder.size === 0) return undefined;
    const folder =
      [...listAncestors(getFolder(path))].find((ancestor) => this.has(ancestor)) ?? getFolder(getFolder(path));
    return /^[^/]*$|(?<![a-z])patch/i.test(relativeTo(folder, path)) ? 'unlisted' : undefined;
  }

  isSource(path: string): boolean {
    return this.getRole(path) !== undefined;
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

  isRewrittenByIncluders(path: string): boolean {
    return this.includersByPath.get(path)?.every(({ rewrites }) => rewrites) ?? false;
  }

  findIncluders(path: string): readonly Includer[] {
    return this.includersByPath.get(path) ?? [];
  }

  listNamedInputs(file: string): RenderInputs | undefined {
    const kustomization = this.byFile.get(file);
    if (!kustomization) return undefined;
    const { sources, data } = listInputs([kustomization]);
    // A path without a YAML or JSON extension may be a folder whose kustomization has not been read yet.
    const expandFolder = (path: string): string[] => {
      const included = this.byFolder.get(path);
      // The folder is named too, so that the host reports whether it is a link.
      if (included) return [path, included.file];
      return mayBeFolder(path) ? [path, ...listEntryFiles(path)] : [path];
    };
    return { sources: { ...sources, files: sources.files.flatMap(expandFolder) }, data };
  }

  /** Lists the builds of the kustomizations that no other kustomization includes. */
  private *listRoots(kustomizations: readonly Kustomization[]): Generator<Renderable<Build>> {
    const isIncluded = ({ folder }: Kustomization): boolean => this.includersByPath.has(folder);
    const pluginFolders = new Set(kustomizations.flatMap(({ inputs }) => inputs));
    const candidates = kustomizations
      .filter(({ component, folder }) => !component && !pluginFolders.has(folder))
      .sort((left, right) => Number(isIncluded(left)) - Number(isIncluded(right)));
    const reached = new Set<string>();
    for (const root of candidates) {
      if (reached.has(root.file) || this.byFolder.get(root.folder) !== root) continue;
      const build = this.build(root.folder);
      const { closure } = build.settings;
      // An included kustomization is a root only if it is the first of a cycle, so that the cycle gets reported.
      if (isIncluded(root) && !closure.some(({ resources }) => resources.includes(root.folder))) continue;
      for (const { file } of closure) reached.add(file);
      yield build;
    }
  }
}

/** Adds to each import the path where its copy is or will be. The copy of a remote base becomes a resource. */
function locateImports(written: Kustomization, folders: ReadonlySet<string>, locate: RemoteLocator): Kustomization {
  if (written.remotes.length + written.imports.length === 0) return written;
  const { folder, file } = written;
  const entries = written.remotes.filter((entry) => !folders.has(resolveFrom(folder, entry)));
  const bases = entries.map((entry): Import => {
    const { remote, path } = parseRemoteEntry(entry, written.remoteFiles.includes(entry));
    const { folder: copy, isMapped } = locate(remote, file);
    const inCopy = remote.type === 'file' && !isMapped ? FETCHED_FILE : `./${path}`;
    return { entry, remote, path: resolveFrom(copy, inCopy), copy: isMapped ? undefined : copy };
  });
  const charts = written.imports.map((chart): Import => {
    const found = chart.remote && locate(chart.remote, file);
    return { ...chart, path: found?.folder, copy: found?.isMapped ? undefined : found?.folder };
  });
  const remotePaths = new Set(entries.map((entry) => resolveFrom(folder, entry)));
  const local = written.resources.filter((path) => !remotePaths.has(path));
  const resources = [...local, ...bases.flatMap(({ path }) => path ?? [])];
  return { ...written, resources, imports: [...bases, ...charts] };
}

function listEntryFiles(folder: string): string[] {
  return KUSTOMIZATION_NAMES.map((name) => `${folder}/${name}`);
}

/** Lists a kustomization, followed by every kustomization that it includes directly or indirectly. */
function listClosure(root: Kustomization, byFolder: ReadonlyMap<string, Kustomization>): Kustomization[] {
  const closure = new Set([root]);
  for (const { resources, inputs } of closure) {
    for (const path of [...resources, ...inputs]) {
      const included = byFolder.get(path);
      if (included) closure.add(included);
    }
  }
  return [...closure];
}

function listInputs(closure: readonly Kustomization[]): RenderInputs {
  const imports = closure.flatMap((kustomization) => kustomization.imports);
  const sources = closure.flatMap(({ file, resources, patches, inputs, valuesFiles }) =>
    [file].concat(resources, patches, inputs, valuesFiles),
  );
  const charts = imports.flatMap(({ home, path }) => (home === undefined ? [] : [home, path ?? []].flat()));
  const fetchMarks = imports.flatMap(({ copy }) => (copy === undefined ? [] : `${copy}/${FETCHED_MARK}`));
  // A patch may change the paths in a plugin's configuration, so a plugin may read anything in the folder.
  const withPlugins = closure.filter(({ plugins }) => plugins.length > 0).map(({ folder }) => folder);
  return {
    sources: { files: [...new Set(sources)], folders: charts },
    data: { files: [...closure.flatMap(({ dataFiles }) => dataFiles), ...fetchMarks], folders: withPlugins },
  };
}

/** Adds the files and charts that a kustomization's plugins read. */
function addPluginInputs(written: Kustomization, findConfigs: (path: string) => PluginConfig[]): Kustomization {
  const { folder, plugins } = written;
  if (plugins.length === 0) return written;
  const usedConfigs = plugins.flatMap(({ entry, inline }) =>
    [...inline, ...resolveLocalEntries(folder, [entry]).flatMap(findConfigs)].map((config) => ({ entry, ...config })),
  );
  const files = usedConfigs.flatMap((config) => config.files);
  const valuesFiles = usedConfigs.flatMap(({ chart }) => chart?.valuesFiles ?? []);
  const charts = usedConfigs.flatMap(({ entry, chart }): Import[] =>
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
