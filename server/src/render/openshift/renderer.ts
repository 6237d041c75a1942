import type { Renderer } from '../renderer';
import { createTemplateRecipe } from './process';
import type { Processing } from './template';
import { summarizeTemplates, TemplateFiles } from './template-files';
import { createTemplateTracer } from './trace';
import { findUnusedParameters } from './unused-parameters';

const TEMPLATE_KIND = /\bkind["']?\s*:\s*["']?Template(?:List)?\b/;

/** Processes an OpenShift Template, without running a program. The `Renderer` interface describes each member. */
export const openshift: Renderer<Processing, TemplateFiles> = {
  name: 'openshift',
  pluralName: 'Templates',
  entryFileNames: [],
  requiresMarkers: false,
  mayNameInputs: (text) => text.includes('Template') && TEMPLATE_KIND.test(text),
  summarizeFile: summarizeTemplates,
  discover: (inputs) => new TemplateFiles(inputs),
  listRemotes: () => [],
  toTargetFields: ({ file, settings }, toConfigPath) => ({
    template: toConfigPath(file),
    parameters: settings.parameterFiles.map(toConfigPath),
  }),
  createRecipe: createTemplateRecipe,
  createTracer: createTemplateTracer,
  findUnusedValues: findUnusedParameters,
};
