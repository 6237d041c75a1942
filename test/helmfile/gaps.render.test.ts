// What cannot be known of a Helmfile is named, hides only the releases that need it, and does not pass `diff`.
import { beforeAll, expect, test } from 'vitest';
import { edit, repositoryWith, runDiff } from '../support/git';
import { IN_PROD, release, releases, runReport, WEB_CHART } from '../support/helmfiles';
import { cli, cliAsync, folderWith, pathWith, runCheck } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';
import { serveRemotes } from '../support/remote-server';

beforeAll(() => {
  requireProgram('helm', "conda-forge's kubernetes-helm");
  requireProgram('helmfile', "conda-forge's helmfile");
});

const naming = (text) => expect.stringContaining(text);
const encrypted = (keys) =>
  `${keys.replaceAll('?', "'ENC[AES256_GCM,data:AA==,type:str]'")}\nsops: { version: 3.9.0 }\n`;

test('a variable, a file or a failure hides only the releases that need it', async () => {
  const root = repositoryWith({
    ...WEB_CHART,
    'helmfile.yaml.gotmpl': `${IN_PROD}{{ $tag := requiredEnv "IMAGE_TAG" }}
repositories: [{ name: far, url: 'https://charts.example.com', username: {{ requiredEnv "CHARTS_USER" }} }]
${releases(
  release('tagged', 'values: [{ tag: {{ $tag | quote }} }]'),
  release('sized', 'values: [{ replicas: {{ requiredEnv "PODS" }} }]'),
  release('enabled', 'values: [{ worker: { enabled: {{ requiredEnv "WORKER" }} } }]'),
  release('switched', 'installed: {{ eq (requiredEnv "SWITCH") "on" }}'),
  release('block', 'values:', '  - replicas: 2', '    {{- if eq $tag "1" }}', '    resources: {}', '    {{- end }}'),
  release('good', 'values: [good.yaml.gotmpl]'),
  '{{- if exec "more" (list) }}\n',
  release('optional'),
  '{{- end }}\n',
  release('typo', 'values: [typo.yaml.gotmpl]'),
  release('syntax', 'values: [syntax.yaml.gotmpl]'),
  release('missing', 'values: [missing.yaml]'),
  release('outside', 'values: [../outside.yaml]'),
  release('last', 'values: [good.yaml.gotmpl]'),
)}`,
    'good.yaml.gotmpl': 'replicas: {{ len .Release.Name }}',
    'typo.yaml.gotmpl': 'replicas: {{ .Values.pods }}',
    'syntax.yaml.gotmpl': 'replicas: {{ if }}',
  });
  const { pods, gaps } = await runReport(root);
  expect(pods).toEqual(['prod good 4', 'prod last 4', 'prod tagged 1']);
  expect(cli(root, ['report', '--details']).stdout.replace(/\s+/g, ' ')).toContain(
    'Assumes that requests, limits and replica counts do not depend on the environment variable IMAGE_TAG, which is not set.',
  );
  expect(gaps).toEqual({
    sized: 'it needs the environment variable PODS, which is not set',
    enabled: naming('WORKER'),
    switched: naming('SWITCH'),
    block: naming('IMAGE_TAG'),
    '(unnamed)': naming('exec "more"'),
    typo: 'helmfile failed to render the template typo.yaml.gotmpl: <.Values.pods>: map has no entry for key "pods"',
    syntax: 'helmfile failed to render the template syntax.yaml.gotmpl: missing value for if',
    missing: 'it needs the file missing.yaml, which does not exist',
    outside: 'it needs the file ../outside.yaml, which is outside the repository',
  });
});

test('a secret hides a release only if it is a size, and a secrets file turns errors into warnings', async () => {
  const large = 'values: [{ resources: { requests: { memory: 1Gi } } }]';
  const root = repositoryWith({
    ...WEB_CHART,
    'helmfile.yaml': `environments:\n  prod: { secrets: [state.enc.yaml] }\n---\n${releases(
      release('file', large, 'secrets: [../secrets/web.yaml]'),
      release('key', large, 'set: [{ name: password, value: "ref+vault://web#/password" }]'),
      release('state', 'values: [password.yaml.gotmpl]'),
      release('state-size', 'values: [pods.yaml.gotmpl]'),
      release('file-size', 'secrets: [size.enc.yaml]'),
    )}`,
    'state.enc.yaml': encrypted('db: { password: ? }\npods: ?'),
    'size.enc.yaml': encrypted('replicas: ?'),
    'password.yaml.gotmpl': 'password: {{ .Values.db.password | b64enc }}',
    'pods.yaml.gotmpl': 'replicas: {{ .Values.pods | int }}',
  });
  const { pods, gaps } = await runReport(root);
  expect(pods).toEqual(['prod file 1', 'prod key 1', 'prod state 1']);
  expect(gaps).toEqual({ 'state-size': naming('state.enc.yaml'), 'file-size': naming('size.enc.yaml') });
  const { findings, diagnostics } = runCheck(root);
  expect(findings.filter((finding) => finding.endsWith('request-exceeds-limit'))).toEqual([
    'helmfile.yaml:7 warning request-exceeds-limit',
    'helmfile.yaml:11 error request-exceeds-limit',
  ]);
  expect(diagnostics.find(({ line }) => line === 7).assumptions.join()).toContain('../secrets/web.yaml');
});

test('without helmfile, only the releases with templates are not counted, and the check fails', async () => {
  const root = repositoryWith({
    ...WEB_CHART,
    'helmfile.yaml': IN_PROD + releases(release('plain'), release('templated', 'values: [web.yaml.gotmpl]')),
    'web.yaml.gotmpl': 'replicas: {{ add 1 2 }}',
  });
  const env = { ...pathWith({ helm: 'exec helm "$@"' }), KUBE_HEADROOM_CACHE: folderWith() };
  expect(await runReport(root, env)).toMatchObject({
    pods: ['prod plain 1'],
    gaps: { templated: 'helmfile was not found on PATH' },
  });
  expect(cli(root, ['check'], { env }).status).toBe(2);
});

test('a Helmfile that fails leaves its chart uncounted, and a change to what it may deploy does not pass', async () => {
  const files = {
    ...WEB_CHART,
    'helmfile.yaml.gotmpl': `environments:\n  prod: { values: [prod.yaml] }\n---\n{{ .Values.absent }}\n${releases(release('web', 'values: [web.yaml]'))}`,
    'prod.yaml': 'pods: 2\nhost: a.example.com\n',
    'web.yaml': 'replicas: 2\n',
  };
  const root = repositoryWith(files);
  expect(await runReport(root)).toMatchObject({ pods: [], gaps: { 'helmfile.yaml.gotmpl': naming('absent') } });
  const change = (name, from, to) => runDiff(edit(root, { ...files, [name]: files[name].replace(from, to) })).status;
  expect([
    change('web.yaml', '2', '3'),
    change('prod.yaml', '2', '3'),
    change('charts/web/values.yaml', '100m', '200m'),
    change('prod.yaml', 'a.example', 'b.example'),
  ]).toEqual([2, 2, 2, 0]);
});

async function serveCacheChart() {
  const remotes = await serveRemotes();
  const chart = Object.entries(WEB_CHART)
    .slice(1)
    .map(([name, text]) => [name.replace('charts/web/', ''), text]);
  remotes.addChart('cache', '1.10.0', Object.fromEntries(chart));
  return remotes;
}

test('a remote chart blocks only the changes that reach it, until it is fetched', async () => {
  const remotes = await serveCacheChart();
  const files = {
    ...WEB_CHART,
    'helmfile.yaml.gotmpl': `environments:\n  prod: { values: [prod.yaml] }\n---
repositories: [{ name: far, url: '${remotes.url}/charts' }]
${releases(release('web', 'values: [{ replicas: {{ .Values.web.replicas }} }]'))}  - { name: cache, chart: far/cache, version: 1.10, values: [cache.yaml.gotmpl] }
`,
    'prod.yaml': 'web: { replicas: 2 }\npods: 5\n',
    'cache.yaml.gotmpl': 'replicas: {{ .Values.pods }}\n',
  };
  const root = repositoryWith(files);
  const env = { KUBE_HEADROOM_CACHE: folderWith() };
  const change = (name, from, to) =>
    runDiff(edit(root, { ...files, [name]: files[name].replace(from, to) }), [], { env });
  expect(change('prod.yaml', '2', '3')).toMatchObject({ status: 0, changes: ['prod web 2>3'] });
  expect(change('prod.yaml', '5', '6')).toMatchObject({
    status: 2,
    notCounted: [{ name: 'cache', sizes: [{ file: 'prod.yaml', before: '5', after: '6' }] }],
  });
  expect(change('helmfile.yaml.gotmpl', 'version: 1.10', 'version: 2').status).toBe(2);
  expect(remotes.requests).toEqual([]);
  expect(await cliAsync(edit(root, files), ['fetch'], env)).toMatchObject({ status: 0 });
  expect(await runReport(root, env)).toMatchObject({ pods: ['prod cache 5', 'prod web 2'] });
});

test('a chart that is named by the URL of its archive is fetched', async () => {
  const remotes = await serveCacheChart();
  const root = repositoryWith({
    'helmfile.yaml': `${IN_PROD}releases:
  - { name: cache, chart: '${remotes.url}/charts/cache-1.10.0.tgz', values: [{ replicas: 3 }] }
`,
  });
  const env = { KUBE_HEADROOM_CACHE: folderWith() };
  expect(await runReport(root, env)).toMatchObject({ pods: [], gaps: { cache: naming('cache-1.10.0.tgz') } });
  expect(await cliAsync(root, ['fetch'], env)).toMatchObject({ status: 0 });
  expect(await runReport(root, env)).toMatchObject({ pods: ['prod cache 3'] });
});

test('finds an environment that is defined only while it is selected', async () => {
  const root = repositoryWith({
    ...WEB_CHART,
    'helmfile.yaml.gotmpl': `environments:
  {{- if eq .Environment.Name "default" }}
  default: {}
  {{- else }}
  prod:
    values:
      - pods: 3
  {{- end }}
---
${releases(release('web', 'values: [{ replicas: {{ .Values.pods }} }]'))}`,
  });
  expect(await runReport(root)).toMatchObject({ pods: ['prod web 3'] });
});

test('a key is not called unused while a release that is not counted takes the same file', () => {
  const local = release('web', 'values: [shared.yaml]');
  const remote = '  - { name: far, chart: "oci://registry.example.com/far:1.0.0", values: [shared.yaml] }\n';
  const listRules = (...listed) => {
    const files = { 'helmfile.yaml': IN_PROD + releases(...listed), 'shared.yaml': 'worker: { replicaCount: 2 }\n' };
    return runCheck(repositoryWith({ ...WEB_CHART, ...files })).diagnostics.map(({ rule }) => rule);
  };
  expect(listRules(local)).toContain('unused-values');
  expect(listRules(local, remote)).not.toContain('unused-values');
});

test('an optional file outside the repository is an assumption, and an unlisted repository can be mapped', async () => {
  const root = repositoryWith({
    ...WEB_CHART,
    '.kube-headroom.yaml': 'sources: [{ url: "@team", path: charts }]',
    'helmfile.yaml': `environments:
  dev: {}
  prod: { values: [../state.yaml], missingFileHandler: Warn }
---
releases:
  - { name: web, chart: team/web, values: [../private.yaml, { replicas: 2 }], missingFileHandler: Warn }
  - { name: far, chart: other/web }
`,
  });
  const { workloads, gaps } = await runReport(root);
  expect(workloads.map(({ environment, replicas, assumption }) => [environment, replicas, assumption])).toEqual([
    ['dev', 2, naming('../private.yaml')],
    ['prod', 2, naming('../state.yaml')],
  ]);
  expect(gaps).toEqual({ far: 'it needs the remote chart @other/web, which has not been fetched' });
});

test('a change to a values file that no release takes, or a typo in a key, does not pass', () => {
  const helmfile = releases(release('web', 'values: [\'values/{{ env "STAGE" | default "dev" }}.yaml\']'));
  const files = {
    ...WEB_CHART,
    'helmfile.yaml.gotmpl': helmfile,
    'values/dev.yaml': 'replicas: 2\n',
    'values/prod.yaml': 'replicas: 9\n',
  };
  const root = repositoryWith(files);
  const change = (name, from, to) => runDiff(edit(root, { ...files, [name]: files[name].replace(from, to) })).status;
  expect([
    change('values/dev.yaml', '2', '3'),
    change('values/prod.yaml', '9', '90'),
    change('helmfile.yaml.gotmpl', 'values:', 'value:'),
  ]).toEqual([0, 2, 1]);
});
