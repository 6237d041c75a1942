// Objects that a deployment tool has already made from templates and one set of inputs. No program runs: this renderer
// only lets them be counted, and traced to the template or the input that sets each field.
import { createRenderId, NO_DISCOVERY, NO_PATHS, type Renderable, type Renderer } from '../renderer';
import type { Generation } from './generation';
import { createGeneratedTracer } from './trace';

/** This renderer finds nothing in a workspace, so it has no row in `RENDERERS`. */
const generated: Renderer<Generation> = {
  name: 'generated',
  pluralName: 'Templates',
  entryFileNames: [],
  requiresMarkers: false,
  summarizeFile: () => undefined,
  discover: () => NO_DISCOVERY,
  listRemotes: () => [],
  createRecipe: ({ settings }) => ({
    output: settings.objects.map(({ text }) => `---\n${text}`).join(''),
    steps: [],
    stage: [],
    gaps: [],
    secrets: 'needed',
  }),
  createTracer: createGeneratedTracer,
  findUnusedValues: () => ({ unused: [], inUse: [], needsMarkers: false }),
};

/** `home` is the workspace file that leads to the templates. */
export function createGeneration(home: string, settings: Generation): Renderable<Generation> {
  // No such path exists, so the render claims no file or folder.
  const path = `${home}#objects`;
  return {
    id: createRenderId(path),
    renderer: generated,
    settings,
    folder: path,
    file: path,
    sources: NO_PATHS,
    data: NO_PATHS,
    ownFiles: [],
    configured: undefined,
    deployment: undefined,
    keepsNamespaces: true,
  };
}
