// Arranges the values files of a chart into releases. A file whose labels are a subset of another's is a layer below
// it: envs/common.yaml is below envs/prod/values.yaml, which is below envs/prod/eu/values.yaml.
import { compareText, groupBy, groupByEach } from '../../base/collections';
import { findCommonFolder, getFolder } from '../../base/paths';
import { hasStage, ROLES, splitLabel, type Label } from './labels';
import { listNeighbourhoods, type MatchedFile } from './match';

export interface LayeredRelease {
  /** The file that the release is named after. */
  readonly main: MatchedFile;
  /** Later files override earlier files. */
  readonly files: readonly MatchedFile[];
  /** The files that have the same labels as `main`. */
  readonly ownFiles: readonly MatchedFile[];
}

/** Only this many labels are compared, because every subset of them is looked up. */
const MAX_LABELS = 6;
/** A pipeline often keeps the image tags in a file of their own. */
const IMAGE_TOPIC = /^(?:version|image|tag)s?$/i;

/** `conventional` are the files such as values-prod.yaml beside the chart, whose labels are final. */
export function arrangeReleases(
  conventional: readonly MatchedFile[],
  matched: readonly MatchedFile[],
): LayeredRelease[] {
  const own = selectOwnFiles(conventional, recogniseEnvironments(matched.map(removeTopic)));
  const files = [...conventional, ...mergeParts(removeCommonLabels(own))];
  const groups = groupBy(files, ({ labels }) => toKey(labels));
  const releases = [...groups].flatMap(([key, group]) => {
    const main = sortLayers(group).find(({ role }) => role !== 'shared' && role !== 'secret');
    return main ? { key, main, ownFiles: group, subsets: listSubsets(main.labels.slice(-MAX_LABELS)).map(toKey) } : [];
  });
  const layerKeys = new Set(releases.flatMap(({ key, subsets }) => subsets.filter((subset) => subset !== key)));
  return releases
    .filter(({ key }) => !layerKeys.has(key))
    .map(({ key, main, ownFiles, subsets }) => {
      const layers = [...new Set([...subsets, key])].flatMap((subset) => groups.get(subset) ?? []);
      return { main, ownFiles, files: sortLayers(layers) };
    });
}

/** A file that is named after one of its keys, as resources.yaml and prod-resources.yaml are, holds one part of a release. */
function removeTopic(file: MatchedFile): MatchedFile {
  const isTopic = ({ text, isEnvironment }: Label): boolean =>
    !isEnvironment && (IMAGE_TOPIC.test(text) || file.keys.some(([key]) => key.toLowerCase() === text.toLowerCase()));
  const name = file.labels.find(({ isInFileName }) => isInFileName);
  const [topic, ...environment] = name ? (splitLabel(name) ?? [name]) : [];
  if (!topic || !isTopic(topic)) return file;
  const part = toPart(file);
  return { ...part, labels: [...part.labels, ...environment] };
}

/**
 * Completes the labels from their siblings, which are the labels that follow the same labels. Names such as `api-prod`
 * are split if no sibling is a plain environment. Otherwise, if half of the siblings are environments, all are.
 */
function recogniseEnvironments(files: readonly MatchedFile[]): MatchedFile[] {
  const positions = files.flatMap(({ labels }) =>
    labels.map((label, index) => ({ label, after: `${toKey(labels.slice(0, index))}\0${label.isInFileName}` })),
  );
  const replacements = new Map<Label, Label[]>();
  for (const siblings of groupBy(positions, ({ after }) => after).values()) {
    const labels = siblings.map(({ label }) => label);
    const staged = labels.filter(({ text, isEnvironment }) => isEnvironment || hasStage(text));
    const isSplit = staged.length > 0 && staged.every(splitLabel) && 2 * staged.length >= labels.length;
    for (const label of labels) {
      const isEnvironment = label.isEnvironment || (!isSplit && 2 * staged.length >= labels.length);
      replacements.set(label, (isSplit ? splitLabel(label) : undefined) ?? [{ ...label, isEnvironment }]);
    }
  }
  return files.map((file) => ({ ...file, labels: file.labels.flatMap((label) => replacements.get(label) ?? []) }));
}

/**
 * Leaves out the files that probably belong to a chart from elsewhere with the same keys. Such a file names an
 * application, whereas its siblings have the chart's name, or other files are nearer to the chart and for the same environment.
 */
function selectOwnFiles(conventional: readonly MatchedFile[], files: readonly MatchedFile[]): MatchedFile[] {
  const named = files.filter(({ namesChart, role }) => namesChart && role === 'main');
  // Either the file's name or its folder's has the name of the chart, and the same part of a sibling's path differs.
  const listPlaces = ({ path }: MatchedFile): string[] => listNeighbourhoods(path).slice(0, 2);
  const placesOfNamed = new Set(named.flatMap(listPlaces));
  const labelsOfNamed = new Set(named.flatMap(({ labels }) => labels.map(({ text }) => text)));
  const measureNearness = ({ path, chart }: MatchedFile): number => findCommonFolder(getFolder(path), chart).length;
  const toEnvironmentKey = ({ labels }: MatchedFile): string => toKey(labels.filter((label) => label.isEnvironment));
  const nearest = new Map<string, number>();
  for (const file of [...conventional, ...files].filter(({ role }) => role === 'main'))
    nearest.set(toEnvironmentKey(file), Math.max(nearest.get(toEnvironmentKey(file)) ?? 0, measureNearness(file)));
  return files.filter((file) => {
    const applications = file.labels.filter(({ text, isEnvironment }) => !isEnvironment && !labelsOfNamed.has(text));
    if (file.namesChart || applications.length === 0) return true;
    const isBesideNamed = listPlaces(file).some((place) => placesOfNamed.has(place));
    return !isBesideNamed && measureNearness(file) >= (nearest.get(toEnvironmentKey(file)) ?? 0);
  });
}

/** A label that all the files have does not tell them apart. The last one stays if they have no other. */
function removeCommonLabels(files: readonly MatchedFile[]): MatchedFile[] {
  const labelled = files.filter(({ labels }) => labels.length > 0);
  const byLabel = groupByEach(labelled, ({ labels }) => new Set(labels.map(({ text }) => text)));
  const isKept = ({ text, isEnvironment }: Label): boolean =>
    isEnvironment || byLabel.get(text)?.length !== labelled.length;
  const keepsAny = labelled.some(({ labels }) => labels.some(isKept));
  return files.map((file) => ({ ...file, labels: keepsAny ? file.labels.filter(isKept) : file.labels.slice(-1) }));
}

/** In an environment's folder, files that set the same values are separate releases, and the others are parts of one. */
function mergeParts(files: readonly MatchedFile[]): MatchedFile[] {
  const findName = ({ labels }: MatchedFile): Label | undefined => labels.find(({ isInFileName }) => isInFileName);
  const named = files.filter((file) => file.role === 'main' && findName(file));
  const setters = groupByEach(named, ({ path, keys }) =>
    keys.flatMap(([key, below]) =>
      (below?.length ? below : [['']]).map(([inner]) => `${getFolder(path)}\0${key}\0${inner}`),
    ),
  );
  const rivals = [...setters.values()].filter(({ length }) => length > 1).flat();
  const releaseNames = new Set(rivals.map((file) => findName(file)?.text));
  return files.map((file) => {
    const isInLabelledFolder = file.labels.some(({ isInFileName }) => !isInFileName);
    const isReleaseName = ({ text, isInFileName, isEnvironment }: Label): boolean =>
      isInFileName && (isEnvironment || releaseNames.has(text));
    const isPart = isInLabelledFolder && file.role !== 'shared' && findName(file) && !file.labels.some(isReleaseName);
    return isPart ? toPart(file) : file;
  });
}

function toPart(file: MatchedFile): MatchedFile {
  const labels = file.labels.filter(({ isInFileName }) => !isInFileName);
  return { ...file, labels, role: file.role === 'main' ? 'part' : file.role };
}

/** Sorts from the most general file to the most specific. The sort is stable, so a file beside the chart stays first. */
function sortLayers(files: readonly MatchedFile[]): MatchedFile[] {
  const countEnvironments = ({ labels }: MatchedFile): number => labels.filter((label) => label.isEnvironment).length;
  return files.toSorted(
    (left, right) =>
      left.labels.length - right.labels.length ||
      countEnvironments(left) - countEnvironments(right) ||
      ROLES.indexOf(left.role) - ROLES.indexOf(right.role),
  );
}

function listSubsets(labels: readonly Label[]): Label[][] {
  return labels.reduce<Label[][]>((subsets, label) => [...subsets, ...subsets.map((rest) => [...rest, label])], [[]]);
}

function toKey(labels: readonly Label[]): string {
  return labels
    .map(({ text }) => text)
    .sort(compareText)
    .join('/');
}
