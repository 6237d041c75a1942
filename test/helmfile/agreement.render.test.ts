// The releases of a Helmfile are loaded as helmfile itself loads them. Each case is compared with `helmfile template`.
import { execFileSync } from 'node:child_process';
import { beforeAll, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { release, releases, runReport, WEB_CHART } from '../support/helmfiles';
import { folderWith } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => {
  requireProgram('helm', "conda-forge's kubernetes-helm");
  requireProgram('helmfile', "conda-forge's helmfile");
});

const VARIABLES = { WEB_PODS: '7' };
const fromState = (name) => `values: [{ replicas: {{ .Values.${name} }} }]`;

const CASES = {
  'bases, defaults, globs and templated state values': {
    'helmfile.yaml.gotmpl': `bases: [bases/environments.yaml.gotmpl, bases/more.yaml]
values:
  - { a: 2, b: 2, c: 2, d: 2, off: { enabled: false }, on: { enabled: true } }
---
${releases(
  ...['a', 'b', 'c', 'd'].map((name) => release(name, fromState(name))),
  release('without', 'condition: off.enabled'),
  release('with', 'condition: on.enabled'),
  release('removed', 'installed: no'),
)}`,
    'bases/environments.yaml.gotmpl': 'environments:\n  prod:\n    values: ["state/{{ .Environment.Name }}/*"]\n',
    'bases/more.yaml': 'environments:\n  prod:\n    values: [{ c: 5 }]\n',
    'state/prod/1.yaml': 'a: 3\nb: 3\nc: 3\nd: null\n',
    'state/prod/2.yaml.gotmpl': 'b: {{ len .Environment.Name }}\n',
  },
  'release templates and the order of values': {
    'helmfile.yaml': `environments:\r\n  prod: { values: [{ pods: 4 }] }\r\n---\r
templates:
  base: &base
    chart: ./charts/web
    namespace: '{{ .Release.Name | upper | lower }}-space'
    missingFileHandler: Warn
    values: ['values/{{ .Release.Name }}.yaml']
  large: { inherit: [{ template: base }], values: [{ replicas: 9 }], installed: true }
releases:
  - { name: merged, <<: *base }
  - { name: inherited, inherit: [{ template: large }] }
  - { name: excepted, inherit: [{ template: large, except: [values] }] }
  - { name: contradicted, inherit: [{ template: large }], installed: false }
${release('first', 'values: [{ replicas: 2 }]', "valuesTemplate: [{ replicas: 3, resources: { requests: { cpu: '{{ .Values.pods }}' } } }]")}
${release('set', 'values: [{ replicas: 2 }]', 'set: [{ name: replicas, value: 6 }]', 'setString: [{ name: resources.requests.cpu, value: 1.50 }]')}
${release('set-later', "setTemplate: [{ name: replicas, value: '{{ add .Values.pods 1 }}' }]")}
${release('only-dev', 'installedTemplate: \'{{ eq .Environment.Name "dev" }}\'')}`,
    'values/merged.yaml': 'replicas: 8\n',
  },
  'nested Helmfiles with selectors and values': {
    'helmfile.yaml.gotmpl': `environments:
  prod: { values: [{ pods: 3 }] }
---
helmfiles:
  - path: apps/*/helmfile.yaml.gotmpl
    selectors: [tier=front, 'tier=back,name!=skipped']
    values: [{{ toJson .Values }}, extra.yaml]
  - apps/elsewhere.yaml
`,
    'extra.yaml': 'extra: 5\n',
    'apps/shop/helmfile.yaml.gotmpl': `values: [{ pods: 1 }]\n---\nnamespace: shop\n${releases(
      release('front', 'labels: { tier: front }', fromState('pods')),
      release('back', 'labels: { tier: back }', fromState('extra')),
      release('skipped', 'labels: { tier: back }'),
      release('unlabelled'),
    ).replaceAll('./charts', '../../charts')}`,
    'apps/elsewhere.yaml': releases(release('never')).replace('./charts', '../charts'),
  },
  'helmfile.d, helpers, files and variables': {
    'helmfile.d/1.yaml.gotmpl': `environments:\n  prod: {}\n---\nreleases:
{{- range $name := list "a" "b" }}
  - { name: {{ $name }}, chart: ../charts/web, values: [../values/all.yaml.gotmpl] }
{{- end }}
{{ tpl (readFile "../values/more.txt") . }}`,
    'helmfile.d/2.yaml': 'environments:\n  prod: {}\n---\nreleases: [{ name: plain, chart: ../charts/web }]\n',
    'values/more.txt':
      '  - { name: {{ .Environment.Name }}, chart: ../charts/web, set: [{ name: replicas, value: {{ requiredEnv "WEB_PODS" }} }] }\n',
    'values/_helpers.tpl': '{{ define "cpu" }}{{ env "WEB_CPU" | default "250m" }}{{ end }}',
    'values/all.yaml.gotmpl': `{{- $file := printf "pods/%s.txt" .Release.Name -}}
replicas: {{ if isFile $file }}{{ readFile $file | trim }}{{ else }}2{{ end }}
resources: { requests: { cpu: {{ include "cpu" . }} } }
`,
    'values/pods/a.txt': '11\n',
  },
  'patches, a kustomization and a folder of manifests': {
    'helmfile.yaml': `environments:\n  prod: {}\n---\n${releases(
      release(
        'merged',
        'namespace: shop',
        'strategicMergePatches: [{ apiVersion: apps/v1, kind: Deployment, metadata: { name: merged, namespace: shop }, spec: { replicas: 4 } }]',
      ),
      release(
        'json',
        'jsonPatches: [{ target: { group: apps, version: v1, kind: Deployment, name: json }, patch: [{ op: replace, path: /spec/replicas, value: 5 }] }]',
      ),
    )}  - { name: plain, chart: ./plain }\n  - { name: built, chart: ./built }\n`,
    'plain/web.yaml': manifest('plain'),
    'built/web.yaml': manifest('built'),
    'built/kustomization.yaml': 'resources: [web.yaml]\nreplicas: [{ name: built, count: 6 }]\n',
  },
};

function manifest(name) {
  const values = [name, 'shop', 2, '{ requests: { cpu: 100m } }'];
  return WEB_CHART['charts/web/templates/deployment.yaml'].replace(/\{\{.*?\}\}/g, () => values.shift());
}

test.each(Object.entries(CASES))('%s', async (_, files) => {
  const root = folderWith({ ...WEB_CHART, ...files });
  const { workloads, gaps } = await runReport(root, VARIABLES);
  const options = { cwd: root, encoding: 'utf8', stdio: 'pipe', env: { ...process.env, ...VARIABLES } };
  const output = execFileSync('helmfile', ['--environment=prod', 'template', '--skip-deps'], options);
  const expected = parseAllDocuments(output)
    .flatMap((document) => document.toJS() ?? [])
    .map(({ metadata, spec }) => {
      const cpu = String(spec.template.spec.containers[0].resources.requests.cpu);
      return [metadata.name, metadata.namespace, spec.replicas, toCores(cpu)].join(' ');
    });
  const actual = workloads.map(({ name, namespace, replicas, pod }) =>
    [name, namespace ?? 'default', replicas, toCores(pod.requests.cpu)].join(' '),
  );
  expect(expected.length).toBeGreaterThan(1);
  expect({ gaps, workloads: actual.sort() }).toEqual({ gaps: {}, workloads: expected.sort() });
  expect(new Set(workloads.map(({ environment }) => environment))).toEqual(new Set(['prod']));
});

function toCores(quantity) {
  return parseFloat(quantity) / (quantity.endsWith('m') ? 1000 : 1);
}
