// Reads the entries with which a kustomization or a plugin's configuration refers to files, charts and remotes.
import { resolveFrom } from '../../base/paths';
import { DecodeNotes, Field, getRootField } from '../../manifest/field';
import type { SourceFile } from '../../manifest/source-file';
import { parse } from '../../syntax/parse/parse';
import { splitDocuments } from '../../syntax/scan/split';
import type { Remote } from '../remotes';

const REMOTE = /^(?:[\w+.-]+:\/\/|git::)|\?(?:ref|version)=/i;

/** A chart that Kustomize inflates. The paths are as written, relative to the kustomization's folder. */
export interface ChartReference {
  readonly home: string;
  readonly remote: Remote | undefined;
  readonly valuesFiles: readonly string[];
}

/** Kustomize decodes its files as Go decodes JSON, so the case of a key does not matter. */
export function getField(parent: Field, ...path: string[]): Field {
  return path.reduce(
    (field, key) => field.get(field.keys().find((written) => written.toLowerCase() === key.toLowerCase()) ?? key),
    parent,
  );
}

export function listPathsIn(items: readonly Field[]): string[] {
  return items.flatMap((item) => getField(item, 'path').string() ?? []);
}

/** Lists the files of a ConfigMap or Secret generator. A file may be written `key=path`. */
export function listGeneratorFiles(generator: Field): string[] {
  const lists = ['files', 'envs'].flatMap((key) => getField(generator, key).strings());
  return [...lists, getField(generator, 'env').string() ?? []].flat();
}

export function removeKey(entry: string): string {
  return entry.replace(/^[\w.-]+=/, '');
}

/** The keys of `helmCharts` and of HelmChartInflationGenerator. */
const CHART_KEYS = { name: 'name', repo: 'repo', version: 'version', valuesFile: 'valuesFile' };
/** The keys of the deprecated `helmChartInflationGenerator` field. */
export const OLD_CHART_KEYS = {
  name: 'chartName',
  repo: 'chartRepoUrl',
  version: 'chartVersion',
  valuesFile: 'values',
};

export function readChartReference(chart: Field, chartHome = 'charts', keys = CHART_KEYS): ChartReference {
  const [name = '', url, version = '', valuesFile] = [keys.name, keys.repo, keys.version, keys.valuesFile].map((key) =>
    getField(chart, key).string(),
  );
  return {
    home: `${chartHome}/${url && version ? `${name}-${version}/${name}` : name}`,
    remote: url === undefined ? undefined : { type: 'chart', url, name, version },
    valuesFiles: [valuesFile ?? [], getField(chart, 'additionalValuesFiles').strings()].flat(),
  };
}

/** Whether an entry is inline YAML, which the lists of paths also accept. */
export function isInline(entry: string): boolean {
  return entry.includes('\n') || entry.startsWith('{');
}

export function isRemoteEntry(entry: string): boolean {
  return !isInline(entry) && REMOTE.test(entry);
}

export function resolveLocalEntries(folder: string, entries: readonly string[]): string[] {
  return entries.filter((entry) => !isInline(entry) && !REMOTE.test(entry)).map((entry) => resolveFrom(folder, entry));
}

/** Splits a remote entry into the remote and the path inside it, as Kustomize does. */
export function parseRemoteEntry(entry: string, mustBeFile = false): { remote: Remote; path: string } {
  const [address = '', query = ''] = entry.replace(/^git::/i, '').split('?');
  const looksLikeFile =
    /^https?:\/\/(?!.*\/\/).*\.(?:ya?ml|json)$/i.test(address) && !/[?&](?:ref|version)=/.test(entry);
  if (looksLikeFile || (mustBeFile && /^https?:/i.test(entry)))
    return { remote: { type: 'file', url: entry, version: '' }, path: '' };
  const [, host = '', rest = ''] = /^([\w+.-]+:\/\/[^/]*\/|[^/:]+[:/])(.*)$/.exec(address) ?? [];
  // The repository ends at a double slash or at .git, and otherwise after its owner and its name.
  const [, repository = rest, path = ''] =
    [/^(.*?_git\/[^/]+)\/*(.*)$/, /^(.*?)\/\/(.*)$/, /^(.*?\.git)(?:\/(.*))?$/, /^([^/]+\/[^/]+)\/(.*)$/]
      .map((pattern) => pattern.exec(rest))
      .find(Boolean) ?? [];
  const url = /:\/\/|@/.test(host) ? host + repository : `https://${host.slice(0, -1)}/${repository}`;
  const version = /(?:^|&)(?:ref|version)=([^&]*)/.exec(query)?.[1]?.replace(/%2f/gi, '/') ?? '';
  return { remote: { type: 'git', url, version }, path };
}

/** The `apiVersion` of every built-in plugin. Kustomize runs no other plugin without a flag that is never passed. */
const BUILTIN = 'builtin';

/** The inputs of one plugin. Paths are relative to the kustomization that uses the plugin, not to the plugin's file. */
export interface PluginConfig {
  readonly files: readonly string[];
  readonly chart: ChartReference | undefined;
}

/** An entry of `generators`, `transformers` or `validators`: a file, a folder or inline YAML. */
export interface PluginEntry {
  readonly entry: string;
  readonly inline: readonly PluginConfig[];
}

/** Cheaply rules out the files that cannot have that `apiVersion`, so that they are not parsed twice. */
export function mayConfigurePlugin(text: string): boolean {
  return text.includes(BUILTIN) && text.includes('apiVersion');
}

/** Returns undefined for a file that configures no plugin. */
export function readPluginFile({ manifests }: SourceFile): PluginConfig[] | undefined {
  const configs = manifests.flatMap(({ manifest }) => readConfigs(getRootField(manifest)));
  return configs.length > 0 ? configs : undefined;
}

export function readInlinePlugins(file: string, text: string): PluginConfig[] {
  return [...splitDocuments(text)].flatMap(({ start, end }) =>
    readConfigs(new Field(new DecodeNotes({ file }), parse(text.slice(start, end)).root)),
  );
}

function readConfigs(config: Field): PluginConfig[] {
  if (config.get('apiVersion').string() !== BUILTIN) return config.get('items').items().flatMap(readConfigs);
  const isChart = config.get('kind').string() === 'HelmChartInflationGenerator';
  const files = [
    ...listPathsIn([config, ...getField(config, 'replacements').items()]),
    ...getField(config, 'paths').strings(),
    ...listGeneratorFiles(config).map(removeKey),
    getField(config, 'targetFilePath').string() ?? [],
  ].flat();
  return [{ files, chart: isChart ? readChartReference(config, getField(config, 'chartHome').string()) : undefined }];
}
