// ApplicationSets whose Go templates need helm, and whose clusters come from Secrets.
import { readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { edit, repositoryWith, runDiff } from '../support/git';
import {
  BASE,
  CHART,
  chartIn,
  expectDeployed,
  expectFoundAndFixed,
  HERE,
  indented,
  REPO,
  withBomAndCrlf,
  withSpec,
} from '../support/gitops';
import { cli, folderWith, runCheck, startLanguageServer, writeFiles } from '../support/on-disk';
import { findProgram, requireProgram } from '../support/programs.mjs';

beforeAll(() => {
  requireProgram('kustomize', "conda-forge's kustomize");
  requireProgram('helm', "conda-forge's kubernetes-helm");
});

const set = (
  generators,
  { helm = 'releaseName: web', source = `path: chart\nhelm:\n${indented(helm)}`, more = '' } = {},
) => ({
  ...CHART,
  'argo/set.yaml': withSpec('argoproj.io/v1alpha1', 'ApplicationSet', 'all@argocd', [
    `goTemplate: true\ngenerators:\n${indented(generators)}\n${more}`,
    "template:\n  metadata: { name: web }\n  spec:\n    destination: { name: '{{ .name | lower }}', namespace: shop }",
    `    source:\n      repoURL: ${REPO}\n${indented(source, 6)}`,
  ]),
});
const secret = (name, annotations = '', more = '') => `apiVersion: v1
kind: Secret
metadata:
  name: ${name}
  labels: { argocd.argoproj.io/secret-type: cluster, env: prod }
  annotations:
    zone: a
    ${annotations}
stringData: { name: ${name}, server: 'https://${name}.example.com', ${more} }
`;
const PROD = '- clusters: { selector: { matchLabels: { env: prod } } }';
const replicas = (template) => ({ helm: `parameters: [{ name: replicas, value: '${template}' }]` });
const patch = (text) => ({ more: `templatePatch: |\n  spec:\n    source:\n      helm:\n${indented(text, 8)}` });

test('a templatePatch with a condition and a loop chooses the values files', () => {
  const files = set(
    '- list: { elements: [{ name: A, files: [two, three] }, { name: B }]}',
    patch(
      '{{- if .files }}\nvalueFiles:\n{{- range $file := .files }}\n  - /{{ $file }}.yaml\n{{- end }}\n{{- else }}\nreleaseName: other\n{{- end }}',
    ),
  );
  expectDeployed(
    { ...files, 'two.yaml': 'replicas: 2', 'three.yaml': 'replicas: 3' },
    'a shop/web 3×100m',
    'b shop/other 1×100m',
  );
});

const ELEMENTS_FROM_FILE = `- matrix:
    generators:
      - git: { repoURL: '${REPO}', files: [{ path: fleet.yaml }] }
      - list: { elements: [], elementsYaml: '{{ .fleet | toJson }}' }`;

test('elementsYaml takes its elements from the other generator of a matrix', () => {
  const files = {
    ...set(ELEMENTS_FROM_FILE, replicas('{{ mul .pods 2 }}')),
    'fleet.yaml': 'fleet: [{ name: a, pods: 1 }, { name: b, pods: 2 }]',
  };
  expectDeployed(files, 'a shop/web 2×100m', 'b shop/web 4×100m');
});

test("a generator's values are templates, and a label that a cluster lacks is an empty string", () => {
  const values = `values: { pods: '{{ if eq (index .metadata.annotations "example.com/size") "" }}2{{ else }}5{{ end }}' }`;
  const files = set(PROD.replace(/ \}$/, `, ${values} }`), replicas('{{ .values.pods }}'));
  const secrets = { 'a.yaml': secret('a'), 'b.yaml': withBomAndCrlf(secret('b', 'example.com/size: big')) };
  expectDeployed({ ...files, ...secrets }, 'a shop/web 2×100m', 'b shop/web 5×100m');
});

test('flatList gives all clusters to one Application', () => {
  const generator = `- matrix: { generators: [{ list: { elements: [{ name: hub }] } }, { ${PROD.slice(2).replace(/ \}$/, ', flatList: true }')} }] }`;
  const files = set(generator, replicas('{{ range .clusters }}{{ len .name }}{{ end }}'));
  expectDeployed({ ...files, 'a.yaml': secret('a'), 'b.yaml': secret('bb') }, 'hub shop/web 12×100m');
});

test('a template that fails is named with the reason', () => {
  const files = set('- list: { elements: [{ name: a }] }', {
    ...replicas('{{ .pods | default 2 }}'),
    more: 'goTemplateOptions: [missingkey=error]',
  });
  expectDeployed(
    files,
    /chart/,
    /ApplicationSet all failed: its template failed to render: map has no entry for key pods$/,
  );
});

const LIST = `- list:\n    elements:\n      - { name: dev, resources: { requests: { memory: 64Mi } } }\n      - { name: prod, resources: { requests: { memory: 1Gi } } }${HERE}`;
const memory = (template) => ({ helm: `valuesObject: { resources: { requests: { memory: '${template}' } } }` });

test.each([
  ['an element, through a default', set(LIST, memory('{{ .resources.requests.memory | default "32Mi" }}'))],
  ['an element, through dig', set(LIST, memory('{{ dig "resources" "requests" "memory" "32Mi" . }}'))],
  [
    'an element, through toYaml',
    set(LIST, { helm: 'values: |\n  resources:\n    {{- toYaml .resources | nindent 2 }}' }),
  ],
  ['an element, through a patch', set(LIST, patch('valuesObject:\n  resources: {{ toJson .resources }}'))],
  [
    'an element, through a patch that overrides the template',
    set(LIST, { ...memory('32Mi'), ...patch('valuesObject:\n  resources: {{ toJson .resources }}') }),
  ],
  [
    'a git file, through elementsYaml',
    {
      ...set(ELEMENTS_FROM_FILE, memory('{{ .size }}')),
      'fleet.yaml': `fleet:\n  - { name: a, size: 64Mi }\n  - { name: b, size: 1Gi }${HERE}`,
    },
  ],
  [
    'one branch of its values',
    set(LIST.replace(HERE, ''), {
      helm: `values: |\n  {{- if eq .name "prod" }}\n  resources: { requests: { memory: 2Gi } }${HERE}\n  {{- else }}\n  resources: { requests: { memory: 32Mi } }\n  {{- end }}`,
    }),
  ],
  [
    'a templatePatch for one element',
    set(LIST.replace(HERE, ''), {
      more: `templatePatch: |\n  {{- if eq .name "prod" }}\n  spec: { source: { helm: { valuesObject: { resources: { requests: { memory: 2Gi } } } } } }${HERE}\n  {{- end }}`,
    }),
  ],
  [
    'an annotation that index names',
    {
      ...set(PROD, memory('{{ index .metadata.annotations "mem" | default "32Mi" }}')),
      'a.yaml': secret('a'),
      'b.yaml': secret('b', `mem: 1Gi${HERE}`),
    },
  ],
  [
    "a cluster's annotation",
    {
      ...set(PROD, memory('{{ index .metadata.annotations "example.com/memory" }}')),
      'a.yaml': secret('a', 'example.com/memory: 64Mi'),
      'b.yaml': secret('b', `example.com/memory: 1Gi${HERE}`),
    },
  ],
])('a finding and its fix are in %s', (_, files) => expectFoundAndFixed(files));

test('a size that a templatePatch writes itself is fixed there, and not in an element that has the same value', () => {
  const values = `valuesObject: { resources: { requests: { memory: 1Gi } } }${HERE}`;
  expectFoundAndFixed(set(LIST.replace(HERE, ''), patch(values)));
});

test('the editor evaluates a template again for an unsaved element', async () => {
  const files = set(LIST.replace('1Gi', '128Mi'), memory('{{ .resources.requests.memory | default "32Mi" }}'));
  const server = await startLanguageServer(repositoryWith(files, REPO));
  const [uri, text] = [server.uri('argo/set.yaml'), files['argo/set.yaml']];
  const listErrors = async (edited) => {
    const findErrors = (diagnostics) => diagnostics.filter(({ code }) => code === 'request-exceeds-limit');
    const published = server.nextDiagnostics(uri, (diagnostics) =>
      findErrors(diagnostics).some(({ message }) => message.includes(edited)),
    );
    await server[edited === '1Gi' ? 'open' : 'change'](uri, text.replace('128Mi', edited));
    return findErrors(await published).map(({ range }) => range.start.line);
  };
  const line = text.split('\n').findIndex((content) => content.includes('128Mi'));
  expect(await listErrors('1Gi')).toEqual([line]);
  expect(await listErrors('2Gi')).toEqual([line]);
});

test('diff shows a change that goes through a template, and one to the labels of a cluster', () => {
  const files = {
    ...set(PROD, replicas('{{ add1 .metadata.annotations.pods }}')),
    'a.yaml': secret('a', "pods: '1'"),
    'b.yaml': secret('b', "pods: '1'"),
  };
  const root = repositoryWith(files, REPO);
  edit(root, { 'a.yaml': secret('a', "pods: '4'"), 'b.yaml': files['b.yaml'].replace('env: prod', 'env: dev') });
  expect(runDiff(root)).toMatchObject({ status: 0, changes: ['a web 2>5', 'b web 2>-'], notCounted: [] });
});

const OVERLAYS = {
  ...BASE,
  'argo/set.yaml': set('- list: { elements: [{ name: A }, { name: B }] }', { source: 'path: base' })['argo/set.yaml'],
};

/** Returns a folder for PATH with the given programs, each of which logs its first argument. */
function logPrograms(...names) {
  const folder = folderWith({ log: '' });
  for (const name of names)
    writeFiles(
      folder,
      { [name]: `#!/bin/sh\necho "${name} $1" >> ${folder}/log\nexec ${findProgram(name)} "$@"\n` },
      0o755,
    );
  return folder;
}

test('one helm process evaluates all templates of a set, and none does once they are cached', () => {
  const [root, programs] = [repositoryWith(OVERLAYS, REPO), logPrograms('helm')];
  const env = { PATH: programs + delimiter + process.env.PATH, KUBE_HEADROOM_CACHE: folderWith() };
  const [cold, cached] = [1, 2].map(() => cli(root, ['report', '--format', 'json'], { env }).stdout);
  expect(JSON.parse(cold).workloads.map(({ environment }) => environment)).toEqual(['a', 'b']);
  expect(cached).toBe(cold);
  expect(readFileSync(join(programs, 'log'), 'utf8').match(/helm template/g)).toHaveLength(1);
});

test('without helm, or without rendering, such a set is named as not counted', () => {
  const root = repositoryWith(OVERLAYS, REPO);
  const env = { PATH: logPrograms('kustomize', 'git'), KUBE_HEADROOM_CACHE: folderWith() };
  const { status, diagnostics } = runCheck(root, [], { env });
  expect(status).toBe(2);
  expect(diagnostics.map(({ message }) => message)).toContain(
    'ApplicationSet all is not counted: its Go templates require helm, but helm was not found on PATH.',
  );
  const { notCounted } = JSON.parse(cli(root, ['report', '--format', 'json', '--no-render']).stdout);
  expect(notCounted).toContainEqual(expect.objectContaining({ kind: 'ApplicationSet', cause: 'off' }));
});

test('a rendered cluster Secret is read, and its credentials reach neither an output nor the cache', () => {
  const marker = 'k7Qz0made0up';
  const applied = `kubectl.kubernetes.io/last-applied-configuration: '{"x":"${marker}"}'`;
  const files = {
    ...set(PROD, { helm: `valuesObject: { all: '{{ toJson . }}' }` }),
    ...chartIn(
      'fleet',
      '',
      secret('{{ "east" }}', applied, `config: '{"x":"${marker}"}'`).replace('https://', `https://me:${marker}@`),
    ),
  };
  const [root, cache] = [repositoryWith(files, REPO), folderWith()];
  const outputs = [1, 2].map(() => cli(root, ['report', '--format', 'json'], { env: { KUBE_HEADROOM_CACHE: cache } }));
  for (const { stdout } of outputs) expect(JSON.parse(stdout).workloads).toMatchObject([{ environment: 'east' }]);
  const entries = readdirSync(join(cache, 'renders')).map((name) => readFileSync(join(cache, 'renders', name), 'utf8'));
  expect(entries.join()).toContain('east.example.com');
  expect([...entries, ...outputs.flatMap(({ stdout, stderr }) => [stdout, stderr])].join()).not.toContain(marker);
});
