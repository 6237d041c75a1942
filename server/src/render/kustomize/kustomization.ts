import { getBaseName, getFolder, resolveFrom } from '../../base/paths';
import { DecodeNotes, Field, getRootField } from '../../manifest/field';
import type { SourceFile } from '../../manifest/source-file';
import { parsePlainData } from '../../syntax/plain-data';
import { Data } from '../data';
import type { Remote } from '../remotes';
import {
  getField,
  isInline,
  isRemoteEntry,
  listGeneratorFiles,
  listPathsIn,
  OLD_CHART_KEYS,
  readChartReference,
  readInlinePlugins,
  removeKey,
  resolveLocalEntries,
  type PluginEntry,
} from './references';

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** Matches a repository without a scheme, which could also be the name of a local folder. */
const LIKE_REPOSITORY = /^(?:[\w.-]+@[\w.-]+|github\.com|gitlab\.com|bitbucket\.org)[:/]/i;
const PLUGIN_FIELDS = ['transformers', 'generators', 'validators'];
const CHART_FIELDS = ['helmCharts', 'helmChartInflationGenerator'] as const;
const REWRITING_FIELDS = [
  'patches',
  'patchesStrategicMerge',
  'patchesJson6902',
  'components',
  'replacements',
  'replicas',
  'transformers',
  'vars',
];

/** A base, a file or a chart that a kustomization takes from elsewhere. */
export interface Import {
  /** The entry as written. For an item of a list of charts, this is the result of `formatChartEntry`. */
  readonly entry: string;
  readonly remote: Remote | undefined;
  /** The folder in which Kustomize looks for a chart. Undefined for a base or a file. */
  readonly home?: string;
  /** `path` is the import on disk, and `copy` is the fetched folder that contains it. `Builds` fills in both. */
  readonly path?: string;
  readonly copy?: string;
}

/** What a kustomization file lists. Local paths are absolute. */
export interface Kustomization {
  readonly file: string;
  readonly folder: string;
  /** The real path of `folder`, if that is reached through a symbolic link. */
  readonly realFolder?: string;
  readonly component: boolean;
  readonly namespace: string | undefined;
  /** The listed files, and the listed folders that have a kustomization of their own. */
  readonly resources: readonly string[];
  readonly patches: readonly string[];
  /** The patches that have a `target`, and so apply to objects that they do not name. */
  readonly targetedPatches: readonly string[];
  /** Replacements, vars or transformers may copy a field from any object to any other. */
  readonly copiesFields: boolean;
  /** Other YAML that configures the build: plugins, configurations, CRDs and replacements. */
  readonly inputs: readonly string[];
  /** The files that are read but are not manifests: the inputs of generators, and schemas. */
  readonly dataFiles: readonly string[];
  readonly plugins: readonly PluginEntry[];
  /** The URLs that the plugins would download. */
  readonly pluginUrls: readonly string[];
  /** The kustomization may change values in the objects that it lists. */
  readonly rewrites: boolean;
  /** The entries that are remote, unless they turn out to name a local kustomization. */
  readonly remotes: readonly string[];
  /** The remote entries that can only be files, whatever their names. */
  readonly remoteFiles: readonly string[];
  readonly imports: readonly Import[];
  /** The Helm values files of inflated charts, and those that go into a generated ConfigMap or Secret. */
  readonly valuesFiles: readonly string[];
}

export function isKustomizationFile(path: string): boolean {
  return KUSTOMIZATION_NAMES.includes(getBaseName(path));
}

export function readKustomization({ path, manifests }: SourceFile): Kustomization | undefined {
  const manifest = manifests.find((placed) => placed.manifest.root?.kind === 'map')?.manifest;
  if (!manifest) return undefined;
  const root = getRootField(manifest);
  // Flux has a kind of the same name, which people save under the same file name.
  return root.get('apiVersion').string()?.includes('fluxcd.io')
    ? undefined
    : toKustomization(path, root, manifest.text);
}

/** Without `root`, the result is an empty kustomization. */
export function toKustomization(
  path: string,
  root = new Field(new DecodeNotes({ file: path }), undefined),
  text = '',
): Kustomization {
  const listItems = (...keys: string[]): Field[] => keys.flatMap((key) => getField(root, key).items());
  const listStrings = (...keys: string[]): string[] => keys.flatMap((key) => getField(root, key).strings());
  const resources = listStrings('resources', 'bases', 'components');
  const patchEntries = listItems('patches', 'patchesJson6902');
  const patches = [...listStrings('patchesStrategicMerge', 'patches'), ...listPathsIn(patchEntries)];
  const inputs = [
    ...listStrings(...PLUGIN_FIELDS, 'configurations', 'crds'),
    ...listPathsIn(listItems('replacements')),
  ];
  const generatorFiles = listItems('configMapGenerator', 'secretGenerator').flatMap(listGeneratorFiles);
  const dataFiles = [...generatorFiles.map(removeKey), ...listPathsIn([getField(root, 'openapi')])];

  const oldChartHomes = listItems(CHART_FIELDS[1]).flatMap((chart) => getField(chart, 'chartHome').string() ?? []);
  const chartHome = getField(root, 'helmGlobals', 'chartHome').string() ?? oldChartHomes.at(-1);
  const charts = CHART_FIELDS.flatMap((key) =>
    listItems(key).map((chart, index) => ({
      entry: formatChartEntry(key, index),
      ...readChartReference(chart, chartHome, key === 'helmCharts' ? undefined : OLD_CHART_KEYS),
    })),
  );
  const chartValues = charts.flatMap((chart) => chart.valuesFiles);
  const generatedValues = generatorFiles.filter((entry) =>
    /^[\w.-]*values[\w.-]*\.ya?ml=|values[^/=]*\.ya?ml$/.test(entry),
  );
  const remoteFiles = [...patches, ...dataFiles, ...chartValues].filter(isRemoteEntry);
  // Only a folder can be a repository.
  const isRepository = (entry: string): boolean =>
    !isInline(entry) && LIKE_REPOSITORY.test(entry) && mayBeFolder(entry);
  const remotes = [...resources, ...inputs].filter((entry) => isRemoteEntry(entry) || isRepository(entry));

  const folder = getFolder(path);
  const resolveLocal = (entries: string[]): string[] => resolveLocalEntries(folder, entries);
  return {
    file: path,
    folder,
    component: root.get('kind').string() === 'Component',
    namespace: getField(root, 'namespace').string(),
    resources: resolveLocal(resources),
    patches: resolveLocal(patches),
    targetedPatches: resolveLocal(listPathsIn(patchEntries.filter((item) => getField(item, 'target').present))),
    copiesFields: listItems('replacements', 'vars', 'transformers').length > 0,
    inputs: resolveLocal(inputs),
    dataFiles: resolveLocal(dataFiles),
    plugins: listItems(...PLUGIN_FIELDS).length > 0 ? readPluginEntries(path, text) : [],
    pluginUrls: [],
    rewrites: listItems(...REWRITING_FIELDS).length > 0,
    remotes: [...remotes, ...remoteFiles],
    remoteFiles,
    imports: charts.map(({ entry, home, remote }) => ({ entry, home: resolveFrom(folder, home), remote })),
    valuesFiles: resolveLocal([...generatedValues.map(removeKey), ...chartValues]),
  };
}

/** Reads from the text, because the tree has inline YAML already parsed, and an entry must be compared as written. */
function readPluginEntries(file: string, text: string): PluginEntry[] {
  return new Data(parsePlainData(text))
    .entries()
    .flatMap(([key, list]) => (PLUGIN_FIELDS.includes(key.toLowerCase()) ? list.strings() : []))
    .map((entry) => ({ entry, inline: isInline(entry) ? readInlinePlugins(file, entry) : [] }));
}

/** A syntax error may hide entries from the parser, so any word of a kustomization may be the path of a file or a base. */
export function guessNamedPaths(file: string, text: string): string[] {
  const words = isKustomizationFile(file) ? text.replace(/(?:^|\s)#.*/g, '').match(/[^\s"',:*[\]{}]+/g) : undefined;
  return words?.map((word) => resolveFrom(getFolder(file), word)) ?? [];
}

export function isChartField(key: string): boolean {
  return CHART_FIELDS.some((field) => field.toLowerCase() === key.toLowerCase());
}

export function formatChartEntry(key: string, index: number): string {
  return `${key.toLowerCase()}\0${index}`;
}

export function mayBeFolder(path: string): boolean {
  return !/\.(?:ya?ml|json)$/i.test(path) && !isKustomizationFile(path);
}
