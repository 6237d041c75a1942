// Evaluates the Go templates of a deployment tool with `helm template`, in a chart that exists only while it runs.
import { getFolder } from '../../base/paths';
import { parsePlainData } from '../../syntax/plain-data';
import { mayHoldCredential } from '../confidential-text';
import { Data } from '../data';
import { STAGE, type Recipe } from '../job';
import { createRenderId, NO_DISCOVERY, NO_PATHS, type Renderable, type Renderer } from '../renderer';
import { toHelmTemplate, type TemplateDialect } from './dialect';

export interface TemplateCall {
  readonly template: string;
  /** The value of the dot, as JSON. */
  readonly data: string;
}

/** Many calls share a template or their data, so each of those is listed once. */
interface Evaluation {
  readonly dialect: TemplateDialect;
  readonly templates: readonly string[];
  readonly data: readonly string[];
  readonly calls: readonly (readonly [template: number, data: number])[];
  readonly takesSecrets?: boolean;
}

const CHART = `${STAGE}/evaluation`;

/** `include`, unlike `tpl`, parses a template only once, and keeps the `<no value>` that Go prints for a missing key. */
const MAIN_TEMPLATE = `{{- $input := mustFromJson .Values.input }}
results:
{{- range $input.calls }}
- {{ include (printf "evaluation/templates/_%d.tpl" (int (first .))) (index $input.data (int (last .))) | toJson }}
{{- end }}
`;

/** The `Make` function of github.com/gosimple/slug for ASCII text. It takes the text, a length and whether to keep words whole. */
const SLUG = `{{- $length := index . 1 | int }}{{ $keepsWords := index . 2 }}
{{- $slug := regexReplaceAll "[\\"']" (first . | trim) "" | replace "&" "and" | replace "@" "at" | lower }}
{{- if not $keepsWords }}{{ $slug = trunc $length $slug }}{{ end }}
{{- $slug = regexReplaceAll "[^a-z0-9_]+" $slug "-" | trimAll "-_" }}
{{- if and $length (gt (len $slug) $length) }}
{{- $slug = regexReplaceAll "-[^-]*$" (trunc (add1 $length | int) $slug) "" | trunc $length }}
{{- end }}
{{- $slug }}`;

/** A renderer that evaluates templates finds nothing in a workspace and outputs no objects. It has no row in `RENDERERS`. */
export const TEMPLATE_EVALUATOR = {
  pluralName: 'Templates',
  entryFileNames: [],
  requiresMarkers: false,
  summarizeFile: () => undefined,
  discover: () => NO_DISCOVERY,
  listRemotes: () => [],
  createTracer: () => () => undefined,
  findUnusedValues: () => ({ unused: [], inUse: [], needsMarkers: false }),
} satisfies Partial<Renderer>;

const goTemplates: Renderer<Evaluation> = { ...TEMPLATE_EVALUATOR, name: 'go-templates', createRecipe };

/** Returns the render that evaluates some calls. `file` is the workspace file that they come from. */
export function createEvaluation(
  file: string,
  dialect: TemplateDialect,
  calls: readonly TemplateCall[],
): Renderable<Evaluation> {
  const number = (texts: string[]): Map<string, number> =>
    new Map([...new Set(texts)].map((text, index) => [text, index]));
  const [templates, data] = [number(calls.map((call) => call.template)), number(calls.map((call) => call.data))];
  return {
    id: createRenderId(file),
    renderer: goTemplates,
    settings: {
      dialect,
      templates: [...templates.keys()],
      data: [...data.keys()],
      calls: calls.map((call) => [templates.get(call.template) ?? 0, data.get(call.data) ?? 0]),
    },
    folder: getFolder(file),
    file,
    sources: NO_PATHS,
    data: NO_PATHS,
    ownFiles: [],
    configured: undefined,
    deployment: undefined,
    keepsNamespaces: true,
  };
}

/** Returns the text of each call, from the output of an evaluation. */
export function readResults(output: string): string[] {
  return new Data(parsePlainData(output)).items('results').map((result) => result.string() ?? '');
}

/** Removes from Helm's error message the parts that describe the temporary chart. */
export function extractTemplateError(message: string): string {
  return message.replace(/^helm failed: /, '').replace(/^.*(?:evaluation\/templates\/\S+|at <.*?>:) /, '');
}

/** `helm template` has no cluster for `lookup` to ask, and resolves no host name without `--enable-dns`. */
function createRecipe({ settings }: Renderable<Evaluation>): Recipe {
  const { dialect, templates, data, calls } = settings;
  const definitions = Object.entries({ slug: SLUG, ...dialect.functions }).map(
    ([name, body]) => `{{ define "${name}" }}${body}{{ end }}`,
  );
  const input = `{"calls":${JSON.stringify(calls)},"data":[${data.join()}]}`;
  return {
    steps: [{ commands: [{ program: 'helm', args: ['template', CHART, `--values=${STAGE}/input.json`] }] }],
    stage: [
      { path: `${CHART}/Chart.yaml`, text: 'apiVersion: v2\nname: evaluation\nversion: 1.0.0\n' },
      { path: `${CHART}/templates/main.yaml`, text: MAIN_TEMPLATE },
      { path: `${CHART}/templates/_functions.tpl`, text: definitions.join('\n') },
      ...templates.map((template, index) => ({
        path: `${CHART}/templates/_${index}.tpl`,
        text: toHelmTemplate(template, dialect),
      })),
      { path: `${STAGE}/input.json`, text: JSON.stringify({ input }) },
    ],
    gaps: [],
    isRawOutput: true,
    // A result may be a credential alone, without the key that would give it away.
    takesSecrets: settings.takesSecrets === true || [...templates, ...data].some(mayHoldCredential),
  };
}
