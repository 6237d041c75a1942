// Writes the only Helmfile that the helmfile program is ever given. It has no releases, hooks, bases or secrets. A
// repository's templates are string constants in it, and their output becomes quoted strings, which helmfile only prints.
import { Data } from '../data';
import { CHANGES_A_MAP, SAFE_NAMES } from './functions';

/** A function's question about something outside the template, such as `readFile`. `folder` is the template's own. */
export type Query = readonly [name: string, folder: string, argument: string];

export interface Evaluation {
  /** Many calls share a template or their data, so each of those is listed once. */
  readonly templates: readonly string[];
  /** The value of the dot without `.Release`, as JSON. */
  readonly data: readonly string[];
  readonly calls: readonly {
    readonly key: string;
    readonly folder: string;
    readonly template: number;
    readonly data: number;
    /** `.Release` as JSON. */
    readonly release: string | undefined;
  }[];
  /** The result of each query as JSON. A template that has another query fails, and names it. */
  readonly answers: readonly (readonly [Query, string])[];
  readonly takesSecrets?: boolean;
}

export interface EvaluationError {
  /** The position of the call that failed. Undefined if helmfile failed for another reason. */
  readonly position: number | undefined;
  readonly query: Query | undefined;
  readonly message: string;
}

/** The query for the text of the `_*.tpl` files, whose definitions every template of their folder can use. */
export const HELPERS_QUERY = 'helpers';

const quote = (text: string): string => JSON.stringify(text);

// These patterns divide a template as Go's lexer does. Where they would differ, Go rejects the template.
const COMMENT = String.raw`\{\{(?:-\s)?/\*(?s:.)*?\*/(?:\s-)?\}\}`;
const STRING = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|${'`[^`]*`'}`;
const ACTION = String.raw`${COMMENT}|\{\{(?:${STRING}|[^"'${'`'}])*?\}\}`;
const SAFE_TOKEN = String.raw`${COMMENT}|${STRING}|[.$]\w*|\d[\w.]*|\b(?:${[...SAFE_NAMES].join('|')})\b`;
const END_OF_OUTPUT = '⟦helpers⟧';

/**
 * "sandbox.tpl" holds the only call of Helmfile's `tpl`, and checks the final text just before it. A Go template must
 * spell out each function that it calls, so no text can call one beyond `SAFE_NAMES`, however that text was computed.
 */
const DEFINITIONS = `
{{- define "sandbox.missing" }}{{ fail (print "⟦query⟧" (toJson .) "⟦end⟧") }}{{ end }}

{{- define "sandbox.query" }}
{{- with include "sandbox.answer" (join "\\n" .) }}{{ . }}{{ else }}{{ include "sandbox.missing" . }}{{ end }}
{{- end }}

{{- define "sandbox.tpl" }}
{{- $folder := index . 0 }}
{{- $query := list "tpl" $folder (index . 1) }}
{{- $body := include "sandbox.answer" (join "\\n" $query) | default (toJson (index . 1)) | fromJson }}
{{- $helpers := include "sandbox.answer" (print "${HELPERS_QUERY}\\n" $folder "\\n") | default (toJson "") | fromJson }}
{{- $text := print $body "${END_OF_OUTPUT}" $helpers }}
{{- $actions := regexFindAll ${quote(ACTION)} $text -1 | join " " }}
{{- if regexMatch "[\\\\pL_]" (regexReplaceAll ${quote(SAFE_TOKEN)} $actions " ") }}
{{- include "sandbox.missing" $query }}
{{- else }}
{{- tpl $text (index . 2) | splitList "${END_OF_OUTPUT}" | first }}
{{- end }}
{{- end }}
`;

/** Returns what replaces a function's name, and what ends its command, so that the sandbox answers in its place. */
export function redirectCall(name: string, folder: string): { start: string; end: string } {
  return name === 'tpl'
    ? { start: `list ${quote(folder)}`, end: ' | include "sandbox.tpl" ' }
    : { start: `list ${quote(name)} ${quote(folder)}`, end: ' | include "sandbox.query" | fromJson ' };
}

/** Returns the text of `_sandbox.tpl`, which helmfile adds to every template. */
export function writeDefinitions({ answers }: Evaluation): string {
  const entries = answers.map(([query, answer]) => `${quote(query.join('\n'))} ${quote(answer)}`);
  return `${DEFINITIONS}{{ define "sandbox.answer" }}{{ index (dict ${entries.join(' ')}) . | default "" }}{{ end }}`;
}

export function writeHelmfile({ templates, data, calls }: Evaluation): string {
  const actions = [
    '$results := dict',
    ...templates.map((template, index) => `$template${index} := ${quote(template)}`),
    ...data.map((json, index) => `$data${index} := fromYaml ${quote(json)}`),
    ...calls.flatMap(({ key, folder, template, data: dataIndex, release }, position) => [
      `$dot := ${CHANGES_A_MAP.test(templates[template] ?? '') ? 'deepCopy' : 'omit'} $data${dataIndex}`,
      '$_ := set $dot "StateValues" $dot.Values',
      ...(release === undefined ? [] : [`$_ := set $dot "Release" (fromYaml ${quote(release)})`]),
      `$c${position} := list ${quote(folder)} $template${template} $dot`,
      `$_ := set $results ${quote(key)} (include "sandbox.tpl" $c${position})`,
    ]),
  ];
  return `${actions.map((action) => `{{- ${action} }}`).join('\n')}\ncommonLabels: {{ toJson $results }}\n`;
}

/** Returns the text of each call by its key, from what `helmfile build` printed. */
export function readResults({ output }: { output: string }): Map<string, string> {
  const results = Data.parse(output).entries('commonLabels');
  return new Map(results.map(([key, text]) => [key, text.string() ?? '']));
}

export function readError(errorText: string): EvaluationError {
  const position = /"sandbox\.tpl" \$c(\d+)>/.exec(errorText)?.[1];
  const [name, folder = '', argument = ''] = Data.parse(/⟦query⟧(\[.*\])⟦end⟧/.exec(errorText)?.[1])
    .items()
    .map((item) => item.string());
  const cause = errorText
    .replace(/^helmfile failed: /, '')
    // Some functions quote all the data that they were given.
    .replace(/(?:, offending yaml| in map\[)[^]*/, '')
    .replace(/^[^]*template: [\w.]+:[\d:]+ (?:executing ".*?" at )?/, '');
  return {
    position: position === undefined ? undefined : Number(position),
    query: name === undefined ? undefined : [name, folder, argument],
    message: cause.replace(/\s+/g, ' ').trim().slice(0, 300),
  };
}
