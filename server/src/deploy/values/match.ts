// Finds the chart that each values file belongs to: by its keys, and then by names and by nearness.
import { getOrCreate, groupByEach } from '../../base/collections';
import { findCommonFolder, getFolder, isInside, listAncestors, relativeTo } from '../../base/paths';
import type { Task } from '../../base/task';
import { scoreKeys, type ChartKeys, type Outline } from './keys';
import { isNamedAsValues, listNamesInPath, readLabels, type PathLabels } from './labels';

interface InExamples {
  /** The folder of examples or test fixtures that this is in, if any. */
  readonly examples: string | undefined;
}

export interface Chart extends InExamples {
  readonly folder: string;
  /** The names of the chart and of its folder, longest first. */
  readonly names: readonly string[];
  readonly keys: ChartKeys;
}

export interface ValuesFile extends Outline, InExamples {
  readonly path: string;
}

export interface MatchedFile extends ValuesFile, PathLabels {
  /** The folder of the chart. */
  readonly chart: string;
}

export interface Matches {
  readonly matched: MatchedFile[];
  /** The folders of the charts that each of the other files fits equally well. */
  readonly undecided: Map<string, string[]>;
}

interface Fit extends MatchedFile {
  readonly score: number;
}

/** From this score on, the keys alone are enough. */
const GOOD_SCORE = 0.75;
/** Above this score, a file is matched if its name, its place or a neighbouring file points to the chart. */
const FAIR_SCORE = 0.5;
/** How many charts are scored for each reason to consider them. This keeps the cost linear. */
const MAX_CANDIDATES = 16;

/** Matches the files of one project. `known` are the files whose chart is known from their name. */
export function* matchFiles(
  files: readonly ValuesFile[],
  charts: readonly Chart[],
  known: readonly MatchedFile[],
  root: string,
): Task<Matches> {
  const index = new ChartIndex(charts, root);
  const fitsByPath = new Map<string, Fit[]>();
  const matched: MatchedFile[] = [];
  for (const file of files) {
    const fits = index
      .listCandidates(file)
      .filter(({ examples = file.examples }) => examples === file.examples)
      .map((chart) => ({
        ...file,
        ...readLabels(file.path, chart),
        chart: chart.folder,
        score: scoreKeys(file.keys, chart.keys),
      }));
    const [best, rival] = selectBest(fits.filter(fitsOnItsOwn), index);
    if (best && !rival && looksLikeValues(best)) matched.push(best);
    else fitsByPath.set(file.path, fits);
    yield;
  }

  const anchors = groupByEach([...known, ...matched], (file) =>
    listNeighbourhoods(file.path).map((place) => toAnchorKey(file, place)),
  );
  const listAnchors = (fit: Fit, place = ''): MatchedFile[] => anchors.get(toAnchorKey(fit, place)) ?? [];
  const hasNeighbour = (fit: Fit): boolean => {
    const [twinPlace, ...others] = listNeighbourhoods(fit.path);
    if (listAnchors(fit, twinPlace).length > 0) return fit.score >= FAIR_SCORE || fit.keys.length === 0;
    const isFair = fit.score > FAIR_SCORE || (fit.keys.length === 0 && isNamedAsValues(fit.path));
    return (isFair || isGlobalOnly(fit)) && others.some((place) => listAnchors(fit, place).length > 0);
  };
  const undecided = new Map<string, string[]>();
  for (const [path, fits] of fitsByPath) {
    const [possible, supported] = [selectBest(fits.filter(fitsOnItsOwn), index), fits.filter(hasNeighbour)];
    const chosen = possible.length > 0 ? possible.filter(hasNeighbour) : selectBest(supported, index);
    // A neighbour that has its chart's name says nothing about a file that lacks that name.
    const breaksTie = (fit: Fit): boolean =>
      listNeighbourhoods(path).some((place) => listAnchors(fit, place)[0]?.namesChart === false);
    const isDecided = chosen.length === 1 && (possible.length < 2 || chosen.every(breaksTie));
    // A file such as common.yaml applies to every chart that has files beside it.
    if (isDecided || (chosen.length > 0 && chosen.every(({ role }) => role === 'shared'))) matched.push(...chosen);
    else if (possible.length + chosen.length > 0)
      undecided.set(
        path,
        (possible.length > 0 ? possible : chosen).map(({ chart }) => chart),
      );
  }
  return { matched, undecided };
}

function toAnchorKey({ chart, examples = '' }: MatchedFile, place: string): string {
  return [chart, examples, place].join('\0');
}

function fitsOnItsOwn({ score, namesChart, path, chart }: Fit): boolean {
  return (
    score >= GOOD_SCORE || (score > FAIR_SCORE && (namesChart || (isInside(path, chart) && isNamedAsValues(path))))
  );
}

/** A few common keys and no size, as in `service: { port: 80 }`, may as well be an application's own settings. */
function looksLikeValues({ hasSizes, path, keys, score }: Fit): boolean {
  return hasSizes || isNamedAsValues(path) || (keys.length > 1 && score === 1);
}

function isGlobalOnly({ keys }: Fit): boolean {
  return keys.length === 1 && keys[0]?.[0] === 'global';
}

/** Keeps the charts that the path names, then the nearest of those, and then those that know most of the keys. */
function selectBest(fits: readonly Fit[], index: ChartIndex): Fit[] {
  const measures: ((fit: Fit) => number)[] = [
    (fit) => (fit.namesChart ? index.measureName(fit) : 0),
    ({ path, chart }) => findCommonFolder(getFolder(path), chart).length,
    ({ score }) => score,
  ];
  return measures.reduce(
    (remaining, measure) => {
      const highest = Math.max(...remaining.map(measure));
      return remaining.filter((fit) => measure(fit) === highest);
    },
    [...fits],
  );
}

/** Two files are neighbours if they share one of these. The first is shared by files of one name in sibling folders. */
export function listNeighbourhoods(path: string): string[] {
  const folder = getFolder(path);
  return [`${getFolder(folder)}/*${path.slice(folder.length)}`, folder, getFolder(folder)];
}

class ChartIndex {
  private readonly byFolder: Map<string, Chart>;
  private readonly byName: Map<string, Chart[]>;
  private readonly byKey: Map<string, Chart[]>;
  private readonly byAncestor: Map<string, Chart[]>;
  private readonly nearby = new Map<string, Chart[]>();

  constructor(
    charts: readonly Chart[],
    private readonly root: string,
  ) {
    this.byFolder = new Map(charts.map((chart) => [chart.folder, chart]));
    this.byName = groupByEach(charts, ({ names }) => names);
    this.byKey = groupByEach(charts, ({ keys }) => keys.below.keys());
    this.byAncestor = groupByEach(charts, ({ folder }) => listAncestors(folder));
  }

  /** Returns the charts that a file's path names, those near it, and those that have its rarest keys. */
  listCandidates({ path, keys }: ValuesFile): Chart[] {
    const named = listNamesInPath(relativeTo(this.root, path)).map((name) => this.byName.get(name) ?? []);
    const withKey = keys.map(([key]) => this.byKey.get(key) ?? []).filter(({ length }) => length > 0);
    const rarest = withKey.sort((left, right) => left.length - right.length).slice(0, 2);
    const groups = [...named, this.listNearby(getFolder(path)), ...rarest];
    return [...new Set(groups.flatMap((charts) => charts.slice(0, MAX_CANDIDATES)))];
  }

  /** Returns the length of the longest of a chart's names in a path, so that `web-admin` is preferred to `web`. */
  measureName({ path, chart }: MatchedFile): number {
    const inPath = listNamesInPath(relativeTo(this.root, path));
    return this.byFolder.get(chart)?.names.find((name) => inPath.includes(name))?.length ?? 0;
  }

  /** Returns the charts in the largest folder around this one that has few enough of them. */
  private listNearby(folder: string): Chart[] {
    return getOrCreate(this.nearby, folder, () => {
      const groups = [...listAncestors(folder)].map((ancestor) => this.byAncestor.get(ancestor) ?? []);
      return groups.findLast(({ length }) => length <= MAX_CANDIDATES) ?? [];
    });
  }
}
