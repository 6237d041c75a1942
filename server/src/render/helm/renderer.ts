import { addressesOf, type Renderer } from '../renderer';
import { CHART_FILE, DEFAULTS_FILE, LOCK_FILES, readChartFile, REQUIREMENTS_FILE } from './chart';
import { Charts } from './charts';
import { createHelmRecipe, matchOtherValuesFiles } from './recipe';
import { addsUnitTo } from './references';
import type { Release } from './release';
import { createHelmTracer } from './trace';
import { findUnusedValues } from './unused-values';

export const helm: Renderer<Release, Charts> = {
  name: 'helm',
  pluralName: 'Charts',
  entryNames: [CHART_FILE, REQUIREMENTS_FILE, ...LOCK_FILES],
  targetKey: 'chart',
  requiresMarkers: true,
  findTemplateName: (document) => /^# Source: (.*)/m.exec(document)?.[1],
  summarise: readChartFile,
  discover: (inputs) => new Charts(helm, inputs),
  listRemotes: ({ settings }) => settings.parts.flatMap(({ remote }) => remote ?? []),
  findValuesSources(release) {
    const { files, folders } = release.sources;
    return {
      files: [...files, ...folders.map((folder) => `${folder}/${DEFAULTS_FILE}`)],
      documents: addressesOf(release),
    };
  },
  isTemplate: ({ sources }, path) =>
    sources.folders.some((folder) => path.startsWith(folder) && path.includes('/templates/', folder.length)),
  ignores: matchOtherValuesFiles,
  recipeFor: createHelmRecipe,
  createTracer: createHelmTracer,
  findUnusedValues,
  addsUnit: addsUnitTo,
};
