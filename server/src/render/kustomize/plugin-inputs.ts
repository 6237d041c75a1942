import { resolveFrom } from '../../base/paths';
import type { Import, Kustomization } from './kustomization';
import type { PluginConfig } from './plugin-configs';
import { isRemoteEntry, resolveLocalEntries } from './references';

/** Adds what a kustomization's plugins read to what it names itself. `configsAt` gives those in a file or a folder. */
export function addPluginInputs(
  written: Kustomization,
  configsAt: (path: string) => readonly PluginConfig[],
): Kustomization {
  const { folder, plugins } = written;
  if (plugins.length === 0) return written;
  const used = plugins.flatMap(({ entry, inline }) =>
    [...inline, ...resolveLocalEntries(folder, [entry]).flatMap(configsAt)].map((config) => ({ entry, ...config })),
  );
  const files = used.flatMap((one) => one.files);
  const valuesFiles = used.flatMap(({ chart }) => chart?.valuesFiles ?? []);
  const charts = used.flatMap(({ entry, chart }): Import[] =>
    chart ? [{ entry, home: resolveFrom(folder, chart.home), remote: chart.remote }] : [],
  );
  return {
    ...written,
    dataFiles: [...written.dataFiles, ...resolveLocalEntries(folder, files)],
    valuesFiles: [...written.valuesFiles, ...resolveLocalEntries(folder, valuesFiles)],
    imports: [...written.imports, ...charts],
    pluginUrls: [...files, ...valuesFiles].filter(isRemoteEntry),
  };
}
