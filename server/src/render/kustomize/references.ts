// Reads the entries with which a kustomization or a plugin's configuration refers to files, charts and remotes.
import { resolveFrom } from '../../base/paths';
import type { Field } from '../../manifest/field';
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
