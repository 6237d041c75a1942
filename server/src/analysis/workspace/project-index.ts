import { getOrCreate } from '../../base/collections';
import { ancestorsOf, folderOf, isInside, nameOf, resolveFrom } from '../../base/paths';
import { NO_CONFIG, readConfig, type Config } from '../../config/config';
import { CONFIG_FILE } from '../../config/schema';
import type { DecodeOptions, FileRole, FluxLink } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import { isKustomizationFile, readKustomization, type Kustomization } from '../../render/kustomize/kustomization';
import { CHART_FILE, Layout } from '../../render/layout';
import type { Project } from '../../targets/project';

export interface ConfiguredProject extends Project {
  readonly config: Config;
}

export function isConfigFile(path: string): boolean {
  return nameOf(path) === CONFIG_FILE;
}

/** Whether a file decides how other files are read. */
export function isStructural(path: string): boolean {
  return isConfigFile(path) || isKustomizationFile(path) || nameOf(path) === CHART_FILE;
}

/** The projects of a workspace and the layout of their files. */
export class Structure {
  /** Grows when any file may have to be read or placed differently. */
  version = 0;
  private roots: readonly string[] = [];
  private readonly configs = new Map<string, { text: string; project: ConfiguredProject }>();
  private readonly bare = new Map<string, ConfiguredProject>();
  private readonly kustomizations = new Map<string, Kustomization>();
  private readonly charts = new Map<string, boolean>();
  private readonly fluxLinks = new Map<string, FluxLink[]>();
  private fluxChanged = false;
  private readonly readings = new Map<string, DecodeOptions>();
  private built: { version: number; layout: Layout } | undefined;

  get layout(): Layout {
    if (this.built?.version !== this.version) {
      const layout = new Layout({
        kustomizations: [...this.kustomizations.keys()].sort().flatMap((path) => this.kustomizations.get(path) ?? []),
        charts: new Map(this.charts),
        fluxLinks: [...this.fluxLinks.values()].flat(),
        projects: [...this.configs.values()].map(({ project }) => project),
      });
      this.built = { version: this.version, layout };
    }
    return this.built.layout;
  }

  setRoots(roots: readonly string[]): void {
    this.roots = roots.toSorted((left, right) => right.length - left.length);
    this.version++;
  }

  /** A file outside every workspace folder is a project of its own. */
  projectOf(path: string): ConfiguredProject {
    const root = this.roots.find((folder) => isInside(path, folder));
    for (const folder of this.configs.size > 0 ? ancestorsOf(folderOf(path)) : []) {
      const configured = this.configs.get(folder);
      if (configured) return configured.project;
    }
    return getOrCreate(this.bare, root ?? path, () => ({
      root: root ?? path,
      grouping: NO_CONFIG.grouping,
      config: NO_CONFIG,
    }));
  }

  /** Readings are compared by identity, so that an edit to the config reparses nothing unless it changes the kinds. */
  optionsOf(path: string, role: FileRole): DecodeOptions {
    const { customKinds } = this.projectOf(path).config;
    const key = customKinds.length > 0 ? role + JSON.stringify(customKinds) : role;
    return getOrCreate(this.readings, key, () => ({ role, customKinds }));
  }

  noteConfig(path: string, text: string | undefined): void {
    const root = folderOf(path);
    if (this.configs.get(root)?.text === text) return;
    if (text === undefined) this.configs.delete(root);
    else {
      const config = readConfig(path, text);
      this.configs.set(root, { text, project: { root, grouping: config.grouping, config } });
    }
    this.version++;
  }

  noteKustomization(path: string, source: SourceFile | undefined): void {
    if (update(this.kustomizations, path, source && readKustomization(source))) this.version++;
  }

  noteChart(path: string, text: string | undefined): void {
    const installable = text === undefined ? undefined : !/^type: *["']?library/m.test(text);
    if (update(this.charts, folderOf(path), installable)) this.version++;
  }

  /** Flux's links are found while files are read, so they take effect together, in `adoptFluxLinks`. */
  noteFluxLinks(file: string, source: SourceFile | undefined): void {
    if (!source) this.bare.delete(file);
    const links = (source?.manifests ?? [])
      .flatMap(({ manifest }) => manifest.fluxLinks)
      .map((link) => ({ ...link, path: resolveFrom(this.repositoryOf(file), `./${link.path}`) }));
    if (update(this.fluxLinks, file, links.length > 0 ? links : undefined)) this.fluxChanged = true;
  }

  adoptFluxLinks(): void {
    if (this.fluxChanged) this.version++;
    this.fluxChanged = false;
  }

  private repositoryOf(file: string): string {
    return this.roots.find((folder) => isInside(file, folder)) ?? this.projectOf(file).root;
  }
}

/** Whether the value differs from the one that it replaces. */
function update<V>(map: Map<string, V>, key: string, value: V | undefined): boolean {
  const before = map.get(key);
  if (before === value || JSON.stringify(before) === JSON.stringify(value)) return false;
  if (value === undefined) map.delete(key);
  else map.set(key, value);
  return true;
}
