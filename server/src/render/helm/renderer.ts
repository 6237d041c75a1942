import { listConfiguringDocuments, type Renderer } from '../renderer';
import { Charts, ENTRY_NAMES, readChartFile } from './charts';
import { createHelmRecipe, matchOtherValuesFiles } from './recipe';
import { addsUnitTo } from './references';
import { DEFAULTS_FILE, type Release } from './release';
import { createHelmTracer } from './trace';
import { findUnusedValues } from './unused-values';

export const helm: Renderer<Release, Charts> = {
  name: 'helm',
  pluralName: 'Charts',
  entryNames: ENTRY_NAMES,
  targetKey: 'chart',
  requiresMarkers: true,
  findTemplateName: (document) => /^# Source: (.*)/m.exec(document)?.[1],
  summarise: readChartFile,
  discover: (inputs) => new Charts(inputs),
  listRemotes: ({ settings }) => settings.parts.flatMap(({ remote }) => remote ?? []),
  findValuesSources(release) {
    const { files, folders } = release.sources;
    const defaults = folders.map((folder) => `${folder}/${DEFAULTS_FILE}`);
    return { files: [...files, ...defaults], documents: listConfiguringDocuments(release) };
  },
  isTemplate: ({ sources }, path) =>
    sources.folders.some((folder) => path.startsWith(folder) && path.includes('/templates/', folder.length)),
  matchIgnoredFiles: matchOtherValuesFiles,
  createRecipe: createHelmRecipe,
  createTracer: createHelmTracer,
  findUnusedValues,
  addsUnit: addsUnitTo,
};
