import { getOrCreate, groupBy } from '../../base/collections';
import { Memo } from '../../base/memo';
import { getBaseName, getFolder, isInside, listAncestors, relativeTo, resolveFrom } from '../../base/paths';
import { isSameOrigin } from '../../kubernetes/objects/origin';
import { getRootField } from '../../manifest/field';
import type { FileRole, Manifest } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import { contains } from '../../syntax/tree';
import type { NamedTarget } from '../../targets/project';
import { Data } from '../data';
import type { ChartPart, Parameter } from '../release-values';
import { FETCHED_MARK } from '../remotes';
import {
  createRenderId,
  type Discovery,
  type DiscoveryInputs,
  type Renderable,
  type RenderInputs,
  type ResolvedReference,
} from '../renderer';
import type { FileLookup } from '../trace';
import { listReferences } from './references';
import { CHART_FILE, DEFAULTS_FILE, type Release, type ReleaseOptions } from './release';
import { readValues } from './values';

/** Charts of API version v1 list their dependencies in requirements.yaml. */
const DEPENDENCY_FILES = [CHART_FILE, 'requirements.yaml'];
const LOCK_FILES = ['Chart.lock', 'requirements.lock'];
export const CHART_FILE_NAMES = [...DEPENDENCY_FILES, ...LOCK_FILES];
const DEPENDENCY_KEYS = ['name', 'alias', 'version', 'repository', 'condition'];
const VALUES_NAME = /^(?:values.*|.*[-._]values)\.ya?ml$/;
/** Bounds the depth of subcharts, because dependencies may form a cycle. */
const MAX_SUBCHART_DEPTH = 6;
const NO_OPTIONS: ReleaseOptions = { values: [], parameters: [] };

interface Dependency {
  readonly name: string;
  readonly alias: string | undefined;
  readonly version: string;
  readonly repository: string;
  /** The dotted paths of the values that can disable the dependency: its `condition` and its `tags`. */
  readonly conditions: readonly string[];
}

/** The content of a Chart.yaml, or of a requirements or lock file beside it. */
interface ChartFile {
  readonly name: string | undefined;
  /** A library chart only provides templates to other charts, and cannot be rendered. */
  readonly isLibrary: boolean;
  readonly dependencies: readonly Dependency[];
}

/** The charts in a workspace, with their subcharts and their releases. */
export class Charts implements Discovery {
  readonly renderables: readonly Renderable<Release>[];
  readonly defaultValuesFiles: readonly string[];
  private readonly folders: ReadonlySet<string>;
  private readonly subcharts: ReadonlyMap<string, readonly string[]>;
  private readonly byFolder: ReadonlyMap<string, readonly Renderable<Release>[]>;
  private readonly valuesFiles: ReadonlySet<string>;
  private readonly parts = new Map<string, ChartPart[]>();

  constructor(private readonly inputs: DiscoveryInputs) {
    this.folders = new Set(
      [...inputs.summaries.keys()].filter((file) => getBaseName(file) === CHART_FILE).map(getFolder),
    );
    this.subcharts = groupBy(this.folders, getFolder);
    const targets = inputs.projects.flatMap(({ grouping }) => grouping.targets);
    const configured = groupBy(targets, ({ chart }) => chart);
    this.renderables = [...this.folders].flatMap((folder) => {
      const parent = this.findEnclosingChart(getFolder(folder));
      const isSubchart = parent !== undefined && isInside(folder, `${parent}/charts`);
      if (this.getChartFile(folder)?.isLibrary) return [];
      const named = configured.get(folder)?.map((target) => this.createConfiguredRelease(folder, target));
      return named ?? (isSubchart ? [] : [this.release(folder, NO_OPTIONS)]);
    });
    this.defaultValuesFiles = this.renderables.map(({ folder }) => `${folder}/${DEFAULTS_FILE}`);
    this.byFolder = groupBy(this.renderables, ({ folder }) => folder);
    this.valuesFiles = new Set(this.renderables.flatMap(({ sources }) => sources.files));
  }

  has(folder: string): boolean {
    return this.folders.has(folder);
  }

  /** Returns a release of the chart in a folder. */
  release(folder: string, options: ReleaseOptions): Renderable<Release> {
    const top = { name: '', keys: [], folder, expectedPath: '.', isExternal: false, isPresent: true, conditions: [] };
    const parts = getOrCreate(this.parts, folder, () => [...this.listParts(top)]);
    const files = [...new Set(options.values.flatMap((source) => ('file' in source ? source.file : [])))];
    const elsewhere = parts.flatMap((part) => (part.isExternal && part.folder) || []);
    const fetchMarks = parts.flatMap((part) => (part.remote ? `${part.folder ?? ''}/${FETCHED_MARK}` : []));
    const setFiles = options.parameters.filter(({ flag }) => flag === 'set-file').map(({ value }) => value);
    return {
      id: createRenderId(folder, 'helm '),
      renderer: this.inputs.renderer,
      settings: { ...options, parts },
      folder,
      file: `${folder}/${CHART_FILE}`,
      sources: { files, folders: [...new Set([folder, ...elsewhere])] },
      data: { files: [...fetchMarks, ...setFiles], folders: [] },
      ownFiles: files.filter((path) => path !== `${folder}/${DEFAULTS_FILE}`),
      configured: undefined,
      deployment: undefined,
      keepsNamespaces: true,
    };
  }

  getRole(path: string): FileRole | undefined {
    if (this.valuesFiles.has(path)) return 'fragment';
    const [chart, isValues] = [this.findEnclosingChart(getFolder(path)), VALUES_NAME.test(getBaseName(path))];
    if (chart === undefined) return isValues ? 'values' : undefined;
    const inChart = relativeTo(chart, path);
    if (inChart.startsWith('templates/') || this.inputs.summaries.has(path) || (isValues && !inChart.includes('/')))
      return 'fragment';
    return isValues || /^(?:ci\/)?[^/]+\.ya?ml$/.test(inChart) ? 'values' : 'manifest';
  }

  isSource(path: string): boolean {
    const chart = this.findEnclosingChart(getFolder(path));
    return chart !== undefined && isChartSource(chart, path);
  }

  ownsFolder(folder: string): boolean {
    return this.findEnclosingChart(folder) !== undefined;
  }

  listFoldersReading(path: string): string[] {
    return [...listAncestors(getFolder(path))].filter(
      (chart) => this.has(chart) && (isChartSource(chart, path) || isInside(path, `${chart}/charts`)),
    );
  }

  listNamedInputs(file: string): RenderInputs | undefined {
    const releases = this.byFolder.get(getFolder(file));
    const [first] = releases ?? [];
    if (!releases || first?.file !== file) return undefined;
    const entries = first.sources.folders.map((folder) => `${folder}/${CHART_FILE}`);
    const files = [...releases.flatMap(({ sources }) => sources.files), ...entries.slice(1)];
    return { sources: { files, folders: first.sources.folders }, data: first.data };
  }

  findReference({ file, text }: Manifest, offset: number, getFile: FileLookup): ResolvedReference | undefined {
    const folder = this.findEnclosingChart(getFolder(file));
    if (folder === undefined) return undefined;
    const reference = listReferences(text).find((candidate) => contains(candidate, offset));
    if (!reference) return undefined;
    const memo = new Memo();
    const releases = [...listAncestors(folder)].flatMap((ancestor) => this.byFolder.get(ancestor) ?? []);
    const written = (releases.length > 0 ? releases : [this.release(folder, NO_OPTIONS)]).flatMap(({ settings }) => {
      const values = readValues(settings, { getFile, memo });
      return settings.parts
        .filter((part) => part.folder === folder)
        .flatMap(({ keys }) => values.listWritten([...keys, ...reference.path]))
        .flatMap(({ origin, node }) => (origin ? [{ origin, node }] : []));
    });
    const definitions = written.filter(
      ({ origin }, index) => written.findIndex((earlier) => isSameOrigin(earlier.origin, origin)) === index,
    );
    return { ...reference, folder, definitions };
  }

  private createConfiguredRelease(folder: string, configured: NamedTarget): Renderable<Release> {
    const { name, releaseName, valuesFiles, set, file, position } = configured;
    const parameters = new Data(set ?? {}).leaves().map(([[first = '', ...rest], leaf]): Parameter => ({
      flag: 'set-json',
      name: [first, ...rest.map((key) => key.replace(/[\\.,=[]/g, '\\$&'))].join('.'),
      value: JSON.stringify(leaf.value),
      address: { file, index: 0, path: ['targets', position, 'set', ...leaf.path] },
    }));
    const values = valuesFiles.map((path) => ({ file: path }));
    const release = this.release(folder, { name: releaseName, values, parameters });
    const ownFiles = [...release.ownFiles, ...(parameters.length > 0 ? [file] : [])];
    return { ...release, id: createRenderId(folder, `helm ${name}`), configured, ownFiles };
  }

  private getChartFile(folder: string, name = CHART_FILE): ChartFile | undefined {
    return this.inputs.summaries.get(`${folder}/${name}`) as ChartFile | undefined;
  }

  private findEnclosingChart(folder: string): string | undefined {
    return this.folders.size > 0
      ? [...listAncestors(folder)].find((ancestor) => this.folders.has(ancestor))
      : undefined;
  }

  private *listParts(parent: ChartPart): Generator<ChartPart> {
    yield parent;
    const { folder, keys } = parent;
    if (folder === undefined || keys.length >= MAX_SUBCHART_DEPTH) return;
    const declared = DEPENDENCY_FILES.flatMap((name) => this.getChartFile(folder, name)?.dependencies ?? []);
    const subcharts = this.subcharts.get(`${folder}/charts`);
    const vendored = new Map(subcharts?.map((path) => [this.getChartFile(path)?.name ?? getBaseName(path), path]));
    const undeclared = [...vendored.keys()]
      .filter((name) => !declared.some((dependency) => dependency.name === name))
      .map((name): Dependency => ({ name, alias: undefined, version: '', repository: '', conditions: [] }));
    for (const dependency of [...declared, ...undeclared]) {
      const { name, alias = name, version, conditions } = dependency;
      const inPlace = vendored.get(name);
      const source = inPlace === undefined ? this.locateDependency(dependency, folder) : { folder: inPlace };
      const folderName = inPlace === undefined ? `${name}@${version}`.replace(/[^\w.@-]/g, '_') : getBaseName(inPlace);
      yield* this.listParts({
        name,
        keys: [...keys, alias],
        folder: source.folder,
        expectedPath: `${parent.expectedPath}/charts/${folderName}`,
        isExternal: inPlace === undefined,
        isPresent: source.folder !== undefined && this.has(source.folder),
        remote: source.remote,
        conditions: conditions.map((path) => (path.startsWith('tags.') ? path : [...keys, path].join('.'))),
      });
    }
  }

  private locateDependency({ name, version, repository }: Dependency, parent: string): Partial<ChartPart> {
    if (repository.startsWith('file://')) return { folder: resolveFrom(parent, repository.slice('file://'.length)) };
    if (repository === '') return {};
    const locked = LOCK_FILES.flatMap((file) => this.getChartFile(parent, file)?.dependencies ?? []).filter(
      (dependency) => dependency.name === name && dependency.repository === repository,
    );
    const isRange = !/^v?\d+\.\d+\.\d+\S*$/.test(version);
    const pinned = (isRange ? locked[0]?.version : undefined) ?? version;
    const remote = { type: 'chart', url: repository, name, version: pinned } as const;
    const { folder, isMapped } = this.inputs.locate(remote, `${parent}/${CHART_FILE}`);
    return { folder, remote: isMapped ? undefined : remote };
  }
}

/** Whether a file is the Chart.yaml, the default values or a template of the chart in a folder. */
function isChartSource(chart: string, path: string): boolean {
  return path === `${chart}/${DEFAULTS_FILE}` || /^(?:templates\/|Chart\.)/.test(relativeTo(chart, path));
}

export function readChartFile({ path, manifests: [first] }: SourceFile): ChartFile | undefined {
  const root = first && getRootField(first.manifest);
  const dependencies = (root?.get('dependencies').items() ?? []).map((item) => {
    const read = (key: string): string | undefined => item.get(key).string();
    const [name = '', alias, version = '', repository = '', condition] = DEPENDENCY_KEYS.map(read);
    const tags = item.get('tags').strings();
    const conditions = [...(condition?.split(/\s*,\s*/) ?? []), ...tags.map((tag) => `tags.${tag}`)];
    return { name, alias, version, repository, conditions };
  });
  if (getBaseName(path) !== CHART_FILE && dependencies.length === 0) return undefined;
  return { name: root?.get('name').string(), isLibrary: root?.get('type').string() === 'library', dependencies };
}
