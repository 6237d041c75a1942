import { listConfiguringDocuments, type Renderer } from '../renderer';
import { CHART_FILE_NAMES, Charts, readChartFile } from './charts';
import { createHelmRecipe, matchOtherValuesFiles } from './recipe';
import { appendsUnitSuffix } from './references';
import { locateViolations } from './rejected-values';
import { DEFAULTS_FILE, type Release } from './release';
import { createHelmTracer } from './trace';
import { findUnusedValues } from './unused-values';

/** Renders a chart with `helm template`. The `Renderer` interface describes each member. */
export const helm: Renderer<Release, Charts> = {
  name: 'helm',
  pluralName: 'Charts',
  entryFileNames: CHART_FILE_NAMES,
  targetConfigKey: 'chart',
  // Templates can compute any value, so sizes are traced by rendering again with a unique number in place of each.
  requiresMarkers: true,
  findTemplateName: (document) => /^# Source: (.*)/m.exec(document)?.[1],
  summarizeFile: readChartFile,
  discover: (inputs) => new Charts(inputs),
  // The parts of a release are its chart and that chart's dependencies.
  listRemotes: ({ settings }) => settings.parts.flatMap(({ remote }) => remote ?? []),
  toTargetFields: ({ folder, settings }, toConfigPath) => ({
    chart: toConfigPath(folder),
    releaseName: settings.name,
    values: settings.values.flatMap((source) => ('file' in source ? toConfigPath(source.file) : [])),
  }),
  listUnfetchedValues: ({ settings }) => [settings],
  findValuesSources(release) {
    const { files, folders } = release.sources;
    const defaults = folders.map((folder) => `${folder}/${DEFAULTS_FILE}`);
    // Inline values may also stand in an Application, a HelmRelease or a ConfigMap.
    return { files: [...files, ...defaults], documents: listConfiguringDocuments(release) };
  },
  isTemplate: ({ sources }, path) =>
    sources.folders.some((folder) => path.startsWith(folder) && path.includes('/templates/', folder.length)),
  // The values files of other environments lie in the chart's folder too, but do not feed this release.
  matchIgnoredFiles: matchOtherValuesFiles,
  createRecipe: createHelmRecipe,
  createTracer: createHelmTracer,
  findUnusedValues,
  locateViolations,
  appendsUnitSuffix,
};
