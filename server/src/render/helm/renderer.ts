import type { Renderer } from '../renderer';
import { CHART_FILE, LOCK_FILES, readChartFile, REQUIREMENTS_FILE } from './chart';
import { helmRecipe, matchOtherValuesFiles } from './recipe';
import { addsUnitTo } from './references';
import type { Release } from './release';
import { helmTracer } from './trace';
import { usageOfValues } from './usage';

export const helm: Renderer<Release> = {
  name: 'helm',
  pluralName: 'Charts',
  entryNames: [CHART_FILE, REQUIREMENTS_FILE, ...LOCK_FILES],
  guessesWithoutMarkers: true,
  sourcesAreValues: true,
  summarise: readChartFile,
  ignores: matchOtherValuesFiles,
  recipeFor: helmRecipe,
  tracerOf: helmTracer,
  usageOf: usageOfValues,
  addsUnit: addsUnitTo,
};
