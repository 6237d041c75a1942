import { Data } from '../data';
import type { Renderer } from '../renderer';
import type { Build } from './build';
import { Builds } from './builds';
import { guessNamedPaths, isKustomizationFile, KUSTOMIZATION_NAMES, readKustomization } from './kustomization';
import { createPatcher } from './new-patch';
import { hasPointerThrough } from './patches';
import { createKustomizeRecipe } from './recipe';
import { mayConfigurePlugin, readPluginFile } from './references';
import { createKustomizeTracer } from './trace';
import { listUnfetchedCharts } from './unfetched-charts';
import { findUnusedPatches } from './unused-patches';

export const kustomize: Renderer<Build, Builds> = {
  name: 'kustomize',
  pluralName: 'Kustomizations',
  entryFileNames: KUSTOMIZATION_NAMES,
  requiresMarkers: false,
  summarizeFile: (file) => (isKustomizationFile(file.path) ? readKustomization(file) : readPluginFile(file)),
  mayNameInputs: mayConfigurePlugin,
  discover: (inputs) => new Builds(inputs),
  guessNamedPaths,
  listRemotes: ({ settings }) =>
    settings.closure.flatMap(({ imports }) => imports.flatMap(({ remote }) => remote ?? [])),
  listUnfetchedValues: listUnfetchedCharts,
  predictNamespace({ settings: { added, closure } }, deployedTo) {
    const namespace = new Data(added?.fields).get('namespace').string() ?? closure[0]?.namespace;
    const mayNameOthers = closure.some(({ namespace, imports }) => namespace !== undefined || imports.length > 0);
    return namespace ?? (mayNameOthers ? undefined : deployedTo);
  },
  mayAffectAnyObject: ({ settings: { closure } }, path) =>
    closure.some(({ copiesFields, targetedPatches }) => copiesFields || targetedPatches.includes(path)),
  createPatcher,
  refersTo: hasPointerThrough,
  createRecipe: createKustomizeRecipe,
  createTracer: createKustomizeTracer,
  findUnusedValues: findUnusedPatches,
};
