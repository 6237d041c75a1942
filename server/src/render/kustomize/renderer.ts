import type { Renderer } from '../renderer';
import type { Build } from './build';
import { KUSTOMIZATION_NAMES, readKustomization } from './kustomization';
import { hasPointerThrough } from './operations';
import { kustomizeRecipe } from './recipe';
import { kustomizeTracer } from './trace';
import { usageOfPatches } from './usage';

export const kustomize: Renderer<Build> = {
  name: 'kustomize',
  pluralName: 'Kustomizations',
  entryNames: KUSTOMIZATION_NAMES,
  guessesWithoutMarkers: false,
  sourcesAreValues: false,
  summarise: readKustomization,
  refersTo: hasPointerThrough,
  recipeFor: kustomizeRecipe,
  tracerOf: kustomizeTracer,
  usageOf: usageOfPatches,
};
