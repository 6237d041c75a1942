// The configurations of Kustomize's built-in generators and transformers, which name further files and charts.
import { Field, Notes, rootFieldOf } from '../../manifest/field';
import type { SourceFile } from '../../manifest/source-file';
import { parse } from '../../syntax/parse/parse';
import { documentsIn } from '../../syntax/scan/split';
import {
  getField,
  listGeneratorFiles,
  listPathsIn,
  readChartReference,
  removeKey,
  type ChartReference,
} from './references';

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
  const configs = manifests.flatMap(({ manifest }) => readConfigs(rootFieldOf(manifest)));
  return configs.length > 0 ? configs : undefined;
}

export function readInlinePlugins(file: string, text: string): PluginConfig[] {
  return [...documentsIn(text)].flatMap(({ start, end }) =>
    readConfigs(new Field(new Notes({ file }), parse(text.slice(start, end)).root)),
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
