import { getOrCreate, groupBy } from '../../base/collections';
import { Memo } from '../../base/memo';
import { ancestorsOf, folderOf, isInside, nameOf, relativeTo, resolveFrom } from '../../base/paths';
import { isSameOrigin } from '../../kubernetes/objects/origin';
import type { FileRole, Manifest } from '../../manifest/manifest';
import { contains } from '../../syntax/tree';
import type { NamedTarget } from '../../targets/project';
import { Data } from '../data';
import { FETCHED_MARK, type Remote, type RemoteLocator } from '../remotes';
import {
  renderIdOf,
  type Discovery,
  type DiscoveryInputs,
  type Renderable,
  type Renderer,
  type RenderInputs,
  type ResolvedReference,
} from '../renderer';
import type { FileLookup } from '../trace';
import {
  CHART_FILE,
  DEFAULTS_FILE,
  LOCK_FILES,
  REQUIREMENTS_FILE,
  type ChartFile,
  type ChartPart,
  type Dependency,
} from './chart';
import { referencesIn } from './references';
import { escapedKey, type Parameter, type Release, type ReleaseOptions } from './release';
import { valuesOf } from './values';

const VALUES_NAME = /^(?:values.*|.*[-._]values)\.ya?ml$/;
/** Dependencies may form a circle. */
const DEEPEST_SUBCHART = 6;
const NO_OPTIONS: ReleaseOptions = { values: [], parameters: [] };

/** The charts in view, and what each is made of. */
export class Charts implements Discovery {
  readonly renderables: readonly Renderable<Release>[];
  readonly defaultValuesFiles: readonly string[];
  private readonly files: ReadonlyMap<string, ChartFile>;
  private readonly locate: RemoteLocator;
  private readonly folders: ReadonlySet<string>;
  private readonly subcharts: ReadonlyMap<string, readonly string[]>;
  private readonly byFolder: ReadonlyMap<string, readonly Renderable<Release>[]>;
  private readonly valuesFiles: ReadonlySet<string>;
  private readonly parts = new Map<string, ChartPart[]>();

  constructor(
    private readonly renderer: Renderer<Release>,
    { summaries, projects, locate }: DiscoveryInputs,
  ) {
    this.files = summaries as ReadonlyMap<string, ChartFile>;
    this.locate = locate;
    this.folders = new Set([...summaries.keys()].filter((file) => nameOf(file) === CHART_FILE).map(folderOf));
    this.subcharts = groupBy(this.folders, folderOf);
    const configured = groupBy(
      projects.flatMap(({ grouping }) => grouping.targets),
      ({ chart }) => chart,
    );
    this.renderables = [...this.folders].flatMap((folder) => {
      const parent = this.around(folderOf(folder));
      const isSubchart = parent !== undefined && isInside(folder, `${parent}/charts`);
      if (this.chartIn(folder)?.isLibrary) return [];
      const named = configured.get(folder)?.map((target) => this.configuredRelease(folder, target));
      return named ?? (isSubchart ? [] : [this.release(folder, NO_OPTIONS)]);
    });
    this.defaultValuesFiles = this.renderables.map(({ folder }) => `${folder}/${DEFAULTS_FILE}`);
    this.byFolder = groupBy(this.renderables, ({ folder }) => folder);
    this.valuesFiles = new Set(this.renderables.flatMap(({ sources }) => sources.files));
  }

  has(folder: string): boolean {
    return this.folders.has(folder);
  }

  release(folder: string, options: ReleaseOptions): Renderable<Release> {
    const top = { name: '', keys: [], folder, within: '.', isMounted: false, isInView: true, switches: [] };
    const parts = getOrCreate(this.parts, folder, () => [...this.partsFrom(top)]);
    const files = [...new Set(options.values.flatMap((source) => ('file' in source ? source.file : [])))];
    const elsewhere = parts.flatMap((part) => (part.isMounted && part.folder) || []);
    return {
      id: renderIdOf(folder, 'helm '),
      renderer: this.renderer,
      settings: { ...options, parts },
      folder,
      file: `${folder}/${CHART_FILE}`,
      sources: { files, folders: [...new Set([folder, ...elsewhere])] },
      data: {
        files: [
          ...parts.flatMap((part) => (part.remote ? `${part.folder ?? ''}/${FETCHED_MARK}` : [])),
          ...options.parameters.filter(({ flag }) => flag === 'set-file').map(({ value }) => value),
        ],
        folders: [],
      },
      ownFiles: files.filter((path) => path !== `${folder}/${DEFAULTS_FILE}`),
      configured: undefined,
      deployment: undefined,
      keepsNamespaces: true,
    };
  }

  roleOf(path: string): FileRole | undefined {
    if (this.valuesFiles.has(path)) return 'fragment';
    const [chart, isValues] = [this.around(folderOf(path)), VALUES_NAME.test(nameOf(path))];
    if (chart === undefined) return isValues ? 'values' : undefined;
    const inChart = relativeTo(chart, path);
    if (inChart.startsWith('templates/') || this.files.has(path) || (isValues && !inChart.includes('/')))
      return 'fragment';
    return isValues || /^(?:ci\/)?[^/]+\.ya?ml$/.test(inChart) ? 'values' : 'manifest';
  }

  isSource(path: string): boolean {
    const chart = this.around(folderOf(path));
    return chart !== undefined && isChartSource(chart, path);
  }

  ownsFolder(folder: string): boolean {
    return this.around(folder) !== undefined;
  }

  listFoldersReading(path: string): string[] {
    return [...ancestorsOf(folderOf(path))].filter(
      (chart) => this.has(chart) && (isChartSource(chart, path) || isInside(path, `${chart}/charts`)),
    );
  }

  namedBy(file: string): RenderInputs | undefined {
    const releases = this.byFolder.get(folderOf(file));
    const [first] = releases ?? [];
    if (!releases || first?.file !== file) return undefined;
    const entries = first.sources.folders.map((folder) => `${folder}/${CHART_FILE}`);
    const files = [...releases.flatMap(({ sources }) => sources.files), ...entries.slice(1)];
    return { sources: { files, folders: first.sources.folders }, data: first.data };
  }

  referenceAt({ file, text }: Manifest, offset: number, fileAt: FileLookup): ResolvedReference | undefined {
    const folder = this.around(folderOf(file));
    const reference = folder === undefined ? undefined : referencesIn(text).find((one) => contains(one, offset));
    if (folder === undefined || !reference) return undefined;
    const memo = new Memo();
    const releases = [...ancestorsOf(folder)].flatMap((one) => this.byFolder.get(one) ?? []);
    const all = (releases.length > 0 ? releases : [this.release(folder, NO_OPTIONS)]).flatMap(({ settings }) => {
      const values = valuesOf(settings, { fileAt, originAt: () => undefined, memo });
      return settings.parts
        .filter((part) => part.folder === folder)
        .flatMap(({ keys }) => values.writtenAt([...keys, ...reference.path]))
        .flatMap(({ origin, node }) => (origin ? [{ origin, node }] : []));
    });
    const definitions = all.filter(
      ({ origin }, index) => all.findIndex((other) => isSameOrigin(other.origin, origin)) === index,
    );
    return { ...reference, folder, definitions };
  }

  private configuredRelease(folder: string, configured: NamedTarget): Renderable<Release> {
    const { name, releaseName, valuesFiles, set, file, position } = configured;
    const parameters = new Data(set ?? {}).leaves().map(([[first = '', ...rest], leaf]): Parameter => ({
      flag: 'set-json',
      name: [first, ...rest.map(escapedKey)].join('.'),
      value: JSON.stringify(leaf.value),
      address: { file, index: 0, path: ['targets', position, 'set', ...leaf.path] },
    }));
    const release = this.release(folder, {
      name: releaseName,
      values: valuesFiles.map((one) => ({ file: one })),
      parameters,
    });
    const ownFiles = [...release.ownFiles, ...(parameters.length > 0 ? [file] : [])];
    return { ...release, id: renderIdOf(folder, `helm ${name}`), configured, ownFiles };
  }

  private chartIn(folder: string | undefined, name = CHART_FILE): ChartFile | undefined {
    return folder === undefined ? undefined : this.files.get(`${folder}/${name}`);
  }

  private around(folder: string): string | undefined {
    return this.folders.size > 0 ? [...ancestorsOf(folder)].find((one) => this.folders.has(one)) : undefined;
  }

  private *partsFrom(parent: ChartPart): Generator<ChartPart> {
    yield parent;
    const { folder, keys } = parent;
    if (folder === undefined || keys.length >= DEEPEST_SUBCHART) return;
    const declared = [CHART_FILE, REQUIREMENTS_FILE].flatMap((name) => this.chartIn(folder, name)?.dependencies ?? []);
    const vendored = new Map(
      this.subcharts.get(`${folder}/charts`)?.map((one) => [this.chartIn(one)?.name ?? nameOf(one), one]),
    );
    const undeclared = [...vendored.keys()]
      .filter((name) => !declared.some((one) => one.name === name))
      .map((name): Dependency => ({ name, alias: undefined, version: '', repository: '', switches: [] }));
    for (const dependency of [...declared, ...undeclared]) {
      const { name, alias = name, version, switches } = dependency;
      const inPlace = vendored.get(name);
      const source = inPlace === undefined ? this.sourceOf(dependency, folder) : { folder: inPlace };
      const folderName = inPlace === undefined ? `${name}@${version}`.replace(/[^\w.@-]/g, '_') : nameOf(inPlace);
      yield* this.partsFrom({
        name,
        keys: [...keys, alias],
        folder: source.folder,
        within: `${parent.within}/charts/${folderName}`,
        isMounted: inPlace === undefined,
        isInView: this.chartIn(source.folder) !== undefined,
        remote: source.remote,
        switches: switches.map((path) => (path.startsWith('tags.') ? path : [...keys, path].join('.'))),
      });
    }
  }

  private sourceOf({ name, version, repository }: Dependency, parent: string): { folder?: string; remote?: Remote } {
    if (repository.startsWith('file://')) return { folder: resolveFrom(parent, repository.slice('file://'.length)) };
    if (repository === '') return {};
    const locked = LOCK_FILES.flatMap((file) => this.chartIn(parent, file)?.dependencies ?? []).filter(
      (one) => one.name === name && one.repository === repository,
    );
    const isRange = !/^v?\d+\.\d+\.\d+\S*$/.test(version);
    const pinned = (isRange ? locked[0]?.version : undefined) ?? version;
    const remote = { type: 'chart', url: repository, name, version: pinned } as const;
    const { folder, isMapped } = this.locate(remote, `${parent}/${CHART_FILE}`);
    return { folder, remote: isMapped ? undefined : remote };
  }
}

/** Whether a file is the Chart.yaml, the default values or a template of the chart in a folder. */
function isChartSource(chart: string, path: string): boolean {
  return path === `${chart}/${DEFAULTS_FILE}` || /^(?:templates\/|Chart\.)/.test(relativeTo(chart, path));
}
