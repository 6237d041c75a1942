// Guesses the releases of the charts in a workspace from the values files that nothing else uses.
import { groupBy, isDeepEqual } from '../../base/collections';
import { getBaseName, getFolder, isInside, listAncestors, relativeTo, toRelativePath } from '../../base/paths';
import type { Task } from '../../base/task';
import { isForeignPath } from '../../manifest/sizes/formats';
import { CHART_FILE, DEFAULTS_FILE } from '../../render/helm/release';
import { helm } from '../../render/helm/renderer';
import { createRenderId, type Renderable } from '../../render/renderer';
import type { Catalog } from '../../render/renderers';
import { scanTopLevel } from '../../syntax/scan/top-level';
import type { PlanInputs } from '../expansion';
import type { TextDeriver } from '../sources';
import { MAX_RELEASE_NAME, toSlug } from '../releases';
import {
  isOpenedByChart,
  listOpenedPaths,
  listTemplatePaths,
  readChartKeys,
  readOutline,
  scanValuesKeys,
} from './keys';
import { isCopyOrTemplate, normalizeChartName, readConventionalName } from './labels';
import { arrangeReleases } from './layers';
import { matchFiles, type Chart, type MatchedFile, type Matches, type ValuesFile } from './match';
import { nameReleases, type NamedRelease } from './names';
import { readSelfName, separateSelfNamed } from './self-named';

const YAML_FILE = /\.ya?ml$/;

export interface Guesses {
  readonly releases: readonly Renderable[];
  /** The folders of the charts whose keys fit each file, whether or not the file is in a release. */
  readonly fittingCharts: ReadonlyMap<string, readonly string[]>;
  /** The keys of the charts were read, so the guesses may change with a template. */
  readonly readsCharts: boolean;
}

/** Without `isUnused`, no file is matched by its keys, which leaves those like values-prod.yaml beside a chart. */
export function* guessReleases(inputs: PlanInputs, isUnused?: (path: string) => boolean): Task<Guesses> {
  const charts = inputs.catalog.get(helm).renderables.filter(({ file }) => inputs.isUserFile(file));
  const releases: Renderable[] = [];
  const fittingCharts = new Map<string, readonly string[]>();
  let readsCharts = false;
  for (const [root, inProject] of groupBy(charts, ({ file }) => inputs.findProject(file).root)) {
    const folders = new Set(inProject.map(({ folder }) => folder));
    const { conventional, others } = listValuesFiles(root, folders, inputs, isUnused);
    const { matched, undecided } = yield* matchByKeys(others, folders, conventional, root, inputs);
    readsCharts ||= others.length > 0;
    for (const [path, fitting] of undecided) fittingCharts.set(path, fitting);
    for (const { path, chart } of matched) fittingCharts.set(path, [...(fittingCharts.get(path) ?? []), chart]);
    // An example is never a layer of a real release, nor the other way round.
    const toKey = ({ chart, examples = '' }: MatchedFile): string => `${chart}\0${examples}`;
    const [besideChart, awayFromChart] = [groupBy(conventional, toKey), groupBy(matched, toKey)];
    const layered = [...new Set([...besideChart.keys(), ...awayFromChart.keys()])].flatMap((key) =>
      arrangeReleases(besideChart.get(key) ?? [], awayFromChart.get(key) ?? []),
    );
    // A release that the config lists still takes part above, so that confirming it does not rename the others.
    const listed = new Set(inProject.flatMap(({ sources }) => sources.files));
    const named = nameReleases(layered, root).filter(({ main }) => !listed.has(main.path));
    const nameRelease = createReleaseNamer(layered, inputs);
    for (const release of named) releases.push(toRenderable(release, nameRelease(release), root, inputs));
  }
  return { releases, fittingCharts, readsCharts };
}

/** Whether an edit changes what `guessReleases` reads of a file. Most edits change only values, and not keys. */
export function changesGuesses(
  path: string,
  [before, after]: readonly [TextDeriver, TextDeriver],
  { catalog, readsCharts }: { catalog: Catalog; readsCharts: boolean },
): boolean {
  const differs = (derive: (file: { text: string }) => unknown): boolean =>
    !isDeepEqual(before(derive, path), after(derive, path));
  const charts = catalog.get(helm);
  if (charts.isSource(path))
    return getBaseName(path) === DEFAULTS_FILE
      ? readsCharts && differs(readOutline)
      : differs(listOpenedPaths) || (readsCharts && differs(listTemplatePaths));
  if (!YAML_FILE.test(path)) return false;
  if (charts.has(getFolder(path)) && readConventionalName(path))
    return !isDeepEqual(readSelfName(path, before), readSelfName(path, after));
  return differs(scanValuesKeys) || (after(scanValuesKeys, path) !== undefined && differs(readOutline));
}

/** Returns the files of a project that may be values. Those like values-prod.yaml beside a chart need no matching. */
function listValuesFiles(
  root: string,
  charts: ReadonlySet<string>,
  inputs: PlanInputs,
  isUnused: ((path: string) => boolean) | undefined,
): { conventional: MatchedFile[]; others: string[] } {
  const { catalog } = inputs;
  const readByOtherRenderers = new Set(
    catalog.renderables.flatMap(({ renderer, sources, data }) =>
      renderer === helm ? [] : [...sources.files, ...data.files],
    ),
  );
  const conventional: MatchedFile[] = [];
  const others: string[] = [];
  for (const path of inputs.listManifestFiles(root)) {
    if (!YAML_FILE.test(path) || inputs.declarations.has(path) || catalog.isSource(path)) continue;
    const chart = getFolder(path);
    const labels = charts.has(chart) ? readConventionalName(path) : undefined;
    const mayBeValues = (): boolean =>
      isUnused?.(path) === true &&
      !readByOtherRenderers.has(path) &&
      !isForeignPath(path) &&
      !inputs.isHeadroomFile(path) &&
      inputs.deriveFromText(scanValuesKeys, path) !== undefined &&
      ![...listAncestors(chart)].some((folder) => charts.has(folder) && isOpenedByChart(path, folder, inputs));
    if (!(labels ?? mayBeValues()) || isCopyOrTemplate(path)) continue;
    if (!inputs.isUserFile(path) || inputs.findProject(path).root !== root) continue;
    if (labels)
      conventional.push({ ...labels, path, chart, examples: inputs.findExampleFolder(path), keys: [], hasSizes: true });
    else others.push(path);
  }
  return {
    conventional: separateSelfNamed(conventional, (derive, path) => inputs.deriveFromText(derive, path)),
    others,
  };
}

function* matchByKeys(
  paths: readonly string[],
  folders: ReadonlySet<string>,
  conventional: readonly MatchedFile[],
  root: string,
  inputs: PlanInputs,
): Task<Matches> {
  const charts: Chart[] = [];
  for (const folder of paths.length > 0 ? folders : []) {
    const { parts } = inputs.catalog.get(helm).release(folder, { values: [], parameters: [] }).settings;
    const names = [getBaseName(folder), readChartName(folder, inputs)].flatMap(normalizeChartName);
    const longestFirst = [...new Set(names)].filter(Boolean).sort((left, right) => right.length - left.length);
    charts.push({
      folder,
      examples: inputs.findExampleFolder(`${folder}/${CHART_FILE}`),
      names: longestFirst,
      keys: readChartKeys(parts, inputs),
    });
    yield;
  }
  const knownKeys = new Set(['global', ...charts.flatMap(({ keys }) => [...keys.below.keys()])]);
  const files: ValuesFile[] = [];
  for (const path of paths) {
    // Parsing is slow, and a file without sizes is spared it if fewer than half of its keys are any chart's.
    const { keys = [], mentionsSizes = false } = inputs.deriveFromText(scanValuesKeys, path) ?? {};
    const mayFit = mentionsSizes || 2 * keys.filter((key) => knownKeys.has(key)).length >= keys.length;
    const outline = mayFit ? inputs.deriveFromText(readOutline, path) : undefined;
    if (outline) files.push({ ...outline, path, examples: inputs.findExampleFolder(path) });
    yield;
  }
  return yield* matchFiles(files, charts, conventional, root);
}

/** The releases of one environment need different names, or their objects would have the same names. */
function createReleaseNamer(
  releases: readonly Pick<NamedRelease, 'main'>[],
  inputs: PlanInputs,
): (release: NamedRelease) => string | undefined {
  const byFolderName = groupBy(new Set(releases.map(({ main }) => main.chart)), getBaseName);
  return ({ application, main: { chart } }) => {
    const isFolderNameShared = byFolderName.get(getBaseName(chart))?.length !== 1;
    const name = application ?? (isFolderNameShared ? readChartName(chart, inputs) : getBaseName(chart));
    return toSlug(name, MAX_RELEASE_NAME) || undefined;
  };
}

function readChartName(folder: string, inputs: PlanInputs): string {
  const text = (inputs.readText(`${folder}/${CHART_FILE}`) ?? '').trimStart();
  return scanTopLevel(text, ['name']).values.get('name')?.word ?? '';
}

function toRenderable(release: NamedRelease, name: string | undefined, root: string, inputs: PlanInputs): Renderable {
  const { main, files, environment } = release;
  const { chart, path } = main;
  const values = files.map((file) => ({ file: file.path }));
  const renderable = inputs.catalog.get(helm).release(chart, { name, values, parameters: [] });
  const ownFiles = release.ownFiles.map((file) => file.path);
  const claim =
    getFolder(path) === chart
      ? `${getBaseName(path)} is deployed with chart ${getBaseName(chart)}`
      : `${relativeTo(root, path)} is deployed with ${isInside(root, chart) ? `chart ${getBaseName(chart)}` : `the chart in ${relativeTo(root, chart)}`}`;
  return {
    ...renderable,
    id: createRenderId(chart, 'guess', toRelativePath(chart, path)),
    ownFiles,
    deployment: {
      environment,
      home: renderable.file,
      namespace: undefined,
      ownFiles,
      guessedFrom: path,
      assumption: `Assumes that ${claim}. To confirm this, list the file under targets in .kube-headroom.yaml.`,
    },
  };
}
