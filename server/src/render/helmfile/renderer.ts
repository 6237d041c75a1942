// Evaluates the Go templates of a Helmfile with the helmfile program, in a folder that exists only while it runs.
import { getFolder } from '../../base/paths';
import { STAGE, type Recipe } from '../job';
import { createRenderId, NO_PATHS, type Renderable, type Renderer } from '../renderer';
import { TEMPLATE_EVALUATOR } from '../templates/renderer';
import { writeDefinitions, writeHelmfile, type Evaluation } from './sandbox';

const HELMFILE = `${STAGE}/helmfile.yaml.gotmpl`;

const helmfile: Renderer<Evaluation> = {
  ...TEMPLATE_EVALUATOR,
  name: 'helmfile',
  // The text of each input is in the settings, so an input need not be valid YAML.
  matchIgnoredFiles: () => () => true,
  createRecipe,
};

/** `name` tells the evaluations of the Helmfile `file` apart. `inputs` are the files that the settings come from. */
export function createHelmfileEvaluation(
  file: string,
  name: string,
  settings: Evaluation,
  inputs: readonly string[],
): Renderable<Evaluation> {
  return {
    id: createRenderId(file, name),
    renderer: helmfile,
    settings,
    folder: getFolder(file),
    file,
    sources: NO_PATHS,
    data: { files: inputs, folders: [] },
    ownFiles: [],
    configured: undefined,
    deployment: undefined,
    keepsNamespaces: true,
  };
}

function createRecipe({ settings }: Renderable<Evaluation>): Recipe {
  const command = {
    program: 'helmfile',
    args: [`--file=${HELMFILE}`, '--environment=default', '--allow-no-matching-release', 'build'],
    // A second guard against `exec`. It does not stop hooks or secret look-ups, which is why there is a sandbox.
    variables: { HELMFILE_DISABLE_INSECURE_FEATURES: 'true', HELMFILE_LOG_LEVEL: 'info', HELMFILE_DEBUG: 'false' },
    keepsWholeError: true,
  };
  return {
    steps: [{ commands: [command] }],
    stage: [
      { path: HELMFILE, text: writeHelmfile(settings) },
      { path: `${STAGE}/_sandbox.tpl`, text: writeDefinitions(settings) },
    ],
    gaps: [],
    isRawOutput: true,
    takesSecrets: settings.takesSecrets,
  };
}
