// Reads what the path of a values file says about its environment and its application. The words here only name and
// order the files. Which chart a file belongs to is decided by its keys.
import { findCommonFolder, getBaseName, getFolder, relativeTo } from '../../base/paths';
import { holdsClusters, isClusterName, listStages } from '../folder-words';

/** A folder name, or a part of a file name, that may tell one values file from another. */
export interface Label {
  readonly text: string;
  /** The label is recognised as the name of a stage, a region or a cloud. */
  readonly isEnvironment: boolean;
  readonly isInFileName: boolean;
}

/** The roles in the order in which Helm is given the files of one release. */
export const ROLES = ['shared', 'main', 'part', 'override', 'secret'] as const;

export interface PathLabels {
  readonly labels: readonly Label[];
  readonly role: (typeof ROLES)[number];
  /** The path has the name of the chart, which is not among the labels. */
  readonly namesChart: boolean;
}

const matchWords = (words: string): RegExp => new RegExp(`^(?:${words.trim().split(/\s+/).join('|')})$`, 'i');

/** Values files are also named after clouds, and after stages that seldom have a cluster of their own. */
const OTHER_ENVIRONMENT = matchWords(String.raw`
  (?:aws|gcp|azure|eks|gke|aks|onprem|develop|tst|sit|int|acc|acceptance|demo|review|perf)\d*`);
/** These words continue the name of an environment, as in `pre-prod` and `prod-2`. */
const QUALIFIER = matchWords(String.raw`pre non \d+ [a-z]`);
/** A folder with such a name says what it holds, and not for which environment or application. */
const GENERIC = matchWords(`
  values? helm charts? k8s kube kubernetes deploy deployments? configs? configuration conf settings infra infrastructure
  ops gitops manifests overlays? apps? applications? services releases? envs? environments? clusters? stages regions?`);
const GENERIC_IN_FILE_NAME = matchWords('values? helm chart config settings k8s deploy env');
const SHARED = matchWords('common shared globals? defaults? base');
const OVERRIDE = matchWords('overrides?');
const SECRET = matchWords('secrets? enc sops');
const COPY_OR_TEMPLATE = matchWords('schema examples? samples? template tpl tmpl orig bak');
const CONVENTIONAL_NAME = /^values[-.](.+)\.ya?ml$/;

/** Returns the labels of a file such as values-prod.yaml, which needs no matching if it is beside a Chart.yaml. */
export function readConventionalName(path: string): PathLabels | undefined {
  const text = readSuffix(path);
  if (text === undefined || SECRET.test(splitFileName(path).at(-1) ?? '')) return undefined;
  return SHARED.test(text) ? { labels: [], role: 'shared', namesChart: false } : labelEnvironment(text);
}

/** Returns `prod` for values-prod.yaml. */
export function readSuffix(path: string): string | undefined {
  return CONVENTIONAL_NAME.exec(getBaseName(path))?.[1];
}

export function labelEnvironment(text: string): PathLabels {
  return { labels: [{ text, isEnvironment: true, isInFileName: true }], role: 'main', namesChart: false };
}

/** Whether a file is named like values.example.yaml, and so is not given to Helm as it is. */
export function isCopyOrTemplate(path: string): boolean {
  return COPY_OR_TEMPLATE.test(splitFileName(path).at(-1) ?? '');
}

/** Whether the name of a file or of its folder says that it holds values. */
export function isNamedAsValues(path: string): boolean {
  return [...splitFileName(path), ...splitWords(getBaseName(getFolder(path)))].some((word) => /^values$/i.test(word));
}

/** Returns a chart's name in the form that `listNamesInPath` gives, unless it is a word such as `chart`. */
export function normalizeChartName(name: string): string[] {
  return GENERIC.test(name) ? [] : [splitWords(name).join('-').toLowerCase()];
}

/** Lists the folder names in a relative path, and every run of words in its file name. */
export function listNamesInPath(path: string): string[] {
  const words = splitFileName(path);
  const runs = words.flatMap((_, start) => words.slice(start).map((__, last) => words.slice(start, start + last + 1)));
  return [...getFolder(path).split('/').map(splitWords), ...runs].map((run) => run.join('-').toLowerCase());
}

/** Returns the labels in the part of a file's path that it does not share with its chart. */
export function readLabels(path: string, chart: { folder: string; names: readonly string[] }): PathLabels {
  const common = findCommonFolder(getFolder(path), chart.folder);
  const folders = relativeTo(common, path).split('/').slice(0, -1);
  const isChartName = (folder: string): boolean => chart.names.includes(normalizeChartName(folder)[0] ?? '');
  const allWords = splitFileName(path);
  const words = chart.names.reduce(removeName, allWords);
  const ownWords = words.filter((word) => !isNeutral(word, GENERIC_IN_FILE_NAME));
  // A leading number, as in 10-sizes.yaml, only gives the order.
  const isNumbered = ownWords.length > 1 && /^\d+$/.test(ownWords[0] ?? '');
  const inFolders = folders.flatMap((text, index): Label[] => {
    const isListed = holdsClusters(folders[index - 1] ?? getBaseName(common));
    const isEnvironment = isListed || namesEnvironment(splitWords(text));
    const generic = isListed ? GENERIC_IN_FILE_NAME : GENERIC;
    return isChartName(text) || splitWords(text).every((word) => isNeutral(word, generic))
      ? []
      : [{ text, isEnvironment, isInFileName: false }];
  });
  const name = (isNumbered ? ownWords.slice(1) : ownWords).join('-');
  const isEnvironment = holdsClusters(getBaseName(getFolder(path))) || namesEnvironment(splitWords(name));
  const has = (pattern: RegExp): boolean => [...folders, ...words].some((word) => pattern.test(word));
  const roles = { secret: has(SECRET), shared: has(SHARED), override: has(OVERRIDE), part: isNumbered };
  return {
    labels: [...inFolders, ...(name === '' ? [] : [{ text: name, isEnvironment, isInFileName: true }])],
    role: ROLES.findLast((role) => role !== 'main' && roles[role]) ?? 'main',
    namesChart: words.length < allWords.length || folders.some(isChartName),
  };
}

/** Splits a label such as `api-prod` into an application and an environment. Returns undefined if it lacks either. */
export function splitLabel(label: Label): Label[] | undefined {
  const words = splitWords(label.text);
  const application = words.filter((word) => !isEnvironmentWord(word));
  if (application.length === 0 || !hasStage(label.text)) return undefined;
  return [
    { ...label, text: application.join('-'), isEnvironment: false },
    { ...label, text: words.filter(isEnvironmentWord).join('-'), isEnvironment: true },
  ];
}

/** Whether a name has the word for a stage, such as `prod`. */
export function hasStage(name: string): boolean {
  return listStages(name).length > 0;
}

function namesEnvironment(words: readonly string[]): boolean {
  return words.every(isEnvironmentWord) && words.some((word) => !QUALIFIER.test(word));
}

function isEnvironmentWord(word: string): boolean {
  return isClusterName(word) || OTHER_ENVIRONMENT.test(word) || QUALIFIER.test(word);
}

function isNeutral(word: string, generic: RegExp): boolean {
  return [generic, SHARED, OVERRIDE, SECRET].some((pattern) => pattern.test(word));
}

function removeName(words: readonly string[], name: string): string[] {
  const { length } = name.split('-');
  const start = words.findIndex(
    (_, at) =>
      words
        .slice(at, at + length)
        .join('-')
        .toLowerCase() === name,
  );
  return words.filter((_, index) => start < 0 || index < start || index >= start + length);
}

function splitFileName(path: string): string[] {
  return splitWords(getBaseName(path).replace(/\.ya?ml$/i, ''));
}

function splitWords(name: string): string[] {
  return name.split(/[-._ ]+/).filter(Boolean);
}
