// Another tool's Go templates, evaluated by the real helm.
import { tmpdir } from 'node:os';
import { beforeAll, expect, test } from 'vitest';
import { readDialect } from '../../server/src/deploy/argo/dialect';
import { REAL_DISK } from '../../server/src/host/files/disk';
import { render } from '../../server/src/host/rendering/render';
import { Data } from '../../server/src/render/data';
import { createEvaluation, extractTemplateError, readResults } from '../../server/src/render/templates/renderer';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => requireProgram('helm', "conda-forge's kubernetes-helm"));

const DATA = { name: 'Web_EU', count: 0, sizes: { cpu: '1' }, list: ['a', 'b'], none: null };
const argo = (...goTemplateOptions) => readDialect(new Data({ goTemplateOptions }));

/** Returns the output of each template, or else the error. */
async function evaluate(templates, dialect = argo()) {
  const calls = templates.map((template) => ({ template, data: JSON.stringify(DATA) }));
  const evaluation = createEvaluation(`${tmpdir()}/set.yaml`, dialect, calls);
  const job = { ...evaluation.renderer.createRecipe(evaluation), folder: tmpdir(), inputs: new Map() };
  const options = { timeoutSeconds: 30, signal: new AbortController().signal, userFolder: tmpdir(), disk: REAL_DISK };
  const outcome = await render(job, options);
  return outcome.failure ? extractTemplateError(outcome.failure.message) : readResults(outcome.output);
}

async function expectOutputs(cases, dialect?) {
  expect(await evaluate(Object.keys(cases), dialect)).toEqual(Object.values(cases));
}

test("evaluates actions, Sprig's functions and Argo CD's own", () =>
  expectOutputs({
    '{{ if .count }}some{{ else if eq .name "Web_EU" }}none{{ end }}': 'none',
    '{{ range $i, $item := .list }}\n{{- $i }}={{ $item }}{{ $.sizes.cpu }} {{ end -}} .': '0=a1 1=b1 .',
    '{{ define "twice" }}{{ . }}{{ . }}{{ end }}{{ template "twice" .name }}': 'Web_EUWeb_EU',
    '{{ dig "sizes" "memory" "1Gi" . }} {{ .count | default 1.5 }}': '1Gi 1.5',
    'a:{{ toYaml .sizes | nindent 2 }}\n---\n': 'a:\n  cpu: "1"\n---\n',
    '{{ (fromYaml "a: {b: 1}").a.b }} {{ fromYamlArray "[1, 2]" | last }} {{ fromJson "[3]" | first }}': '1 2 3',
    '{{ normalize .name }} {{ .name | normalize | upper }} {{ printf "%s!" (normalize "_A.") -}} ': 'web-eu WEB-EU a!',
    '{{ $name := normalize .name }}{{ $name }} {{ "normalize .a.b }}" }}{{/* .a.b }} */}}': 'web-eu normalize .a.b }}',
    '{{ slugify "feat/A+b" }} {{ "feat/long-name" | slugify 11 }} {{ slugify 11 false "feat/long-name" }}':
      'feat-a-b feat-long feat-long-n',
    '{{ slugify 9 "feat/long-name" }} {{ slugify 3 true "feature" }}': 'feat-long fea',
    '{{ $old := semver "1.2.3" }}{{ $old.Minor }} {{ $old.LessThan (semver "2.0.0") }}': '2 true',
  }));

test('treats a missing key as the missingkey option says', async () => {
  await expectOutputs({ '{{ .a }} {{ .a.b.c }} {{ $.a.b | default "x" }}': '<no value> <no value> x' });
  await expectOutputs(
    { '{{ .sizes.cpu }} {{ .count }} {{ .none | default "x" }} {{ index . "a" | default "y" }}': '1 0 x y' },
    argo('missingkey=error'),
  );
  expect(await evaluate(['{{ .sizes.memory | default 1 }}'], argo('missingkey=error'))).toBe(
    'map has no entry for key memory',
  );
  expect(await evaluate(['{{ .a.b }}'], argo('missingkey=zero'))).toBe('nil pointer evaluating interface {}.b');
});

test("takes another tool's delimiters and names", () =>
  expectOutputs(
    {
      '{{ a }} {<< inputs.name | lower >>} <<- range inputs.list >> << . >><< inputs.count >><< end >>':
        '{{ a }} {web_eu} a0 b0',
    },
    { delimiters: ['<<', '>>'], aliases: { inputs: '$' }, functions: {}, missingKey: 'error' },
  ));

test('gives the reason why a template is not valid, and has no access to the environment', async () => {
  expect(await evaluate(['{{ env "HOME" }}'])).toBe('function "env" not defined');
  expect(await evaluate(['{{ if .name }}'])).toBe('unexpected EOF');
  expect(await evaluate(['{{ .name'])).toMatch(/unclosed/);
});
