// Opening a repository runs none of its commands, reads none of its secrets, sends no request and writes nothing.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { git, repositoryWith } from '../support/git';
import { IN_PROD, release, releases, runReport, WEB_CHART } from '../support/helmfiles';
import { folderWith, pathWith, writeFiles } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';
import { serveRemotes } from '../support/remote-server';

beforeAll(() => {
  requireProgram('helm', "conda-forge's kubernetes-helm");
  requireProgram('helmfile', "conda-forge's helmfile");
});

/** Returns a script that leaves a marker file when it runs, and a test of whether it has. */
function createProgram() {
  const folder = folderWith();
  writeFiles(folder, { program: `#!/bin/sh\necho ran > ${folder}/marker\necho 3\n` }, 0o755);
  return { program: `${folder}/program`, hasRun: () => existsSync(`${folder}/marker`) };
}

function readCache(folder) {
  const paths = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  return paths.map((path) => (statSync(path).isFile() ? readFileSync(path, 'utf8') : '')).join();
}

const withTemplates = (templates) => ({
  'helmfile.yaml':
    IN_PROD +
    releases(release('plain'), ...Object.keys(templates).map((name) => release(name, `values: [${name}.yaml.gotmpl]`))),
  ...Object.fromEntries(Object.entries(templates).map(([name, text]) => [`${name}.yaml.gotmpl`, text])),
});

test('hooks and binaries do not run, wherever they come from, and their releases are counted', async () => {
  const { program, hasRun } = createProgram();
  const hooks = `[{ events: [prepare, cleanup, presync], command: ${program} }]`;
  const root = repositoryWith({
    ...WEB_CHART,
    'helmfile.yaml.gotmpl': `${IN_PROD}bases: [base.yaml]
helmBinary: ${program}
kustomizeBinary: ${program}
{{ print "ho" "oks" }}: ${hooks}
helmfiles: [nested.yaml]
${releases(release('own', `hooks: ${hooks}`), release('inherited', 'inherit: [{ template: hooked }]'), release('rendered', `postRenderer: ${program}`))}`,
    'base.yaml': `hooks: ${hooks}\ntemplates:\n  hooked: { hooks: ${hooks} }\n`,
    'nested.yaml': `${IN_PROD}hooks: ${hooks}\n${releases(release('nested'))}`,
  });
  expect(await runReport(root)).toMatchObject({
    pods: ['prod inherited 1', 'prod nested 1', 'prod own 1'],
    gaps: { rendered: expect.stringContaining('postRenderer') },
  });
  expect(hasRun()).toBe(false);
  expect(git(root, 'status', '--porcelain', '--ignored')).toBe('');
});

test('no template runs a command or looks up a secret, even if it computes the call', async () => {
  const { program, hasRun } = createProgram();
  const { url, requests } = await serveRemotes();
  const outside = folderWith({ 'pods.txt': '3' });
  const reference = `ref+file://${outside}/pods.txt`;
  const templates = {
    exec: `replicas: {{ exec "${program}" (list) }}`,
    'env-exec': `replicas: {{ envExec (dict) "${program}" (list) }}`,
    secret: `replicas: {{ fetchSecretValue "${reference}" }}`,
    expanded: `{{ dict "replicas" "${reference}" | expandSecretRefs | toYaml }}`,
    reference: `replicas: ref+httpjson://${url.replace('http://', '')}/pods?insecure=true#/pods`,
    computed: `replicas: {{ tpl (print "{{ fetchSec" "retValue \\"${reference}\\" }}") . }}`,
    direct: `replicas: {{ include "sandbox.tpl" (list "." (print "{{ fetchSec" "retValue \\"${reference}\\" }}") .) }}`,
    replaced: `{{ define "sandbox.answer" }}{{ print "{{ fetchSec" "retValue \\"${reference}\\" }}" | toJson }}{{ end }}replicas: {{ tpl "1" . }}`,
    outside: `replicas: {{ readFile "${outside}/pods.txt" }}`,
    'outside-computed': `replicas: {{ readFile (print "${outside}" "/pods.txt") }}`,
  };
  const { pods, gaps } = await runReport(repositoryWith({ ...WEB_CHART, ...withTemplates(templates) }));
  expect(pods).toEqual(['prod plain 1']);
  expect(Object.keys(gaps).sort()).toEqual(Object.keys(templates).sort());
  expect(gaps).toMatchObject({
    exec: expect.stringContaining('the result of exec'),
    computed: expect.stringContaining('fetchSecretValue'),
    reference: expect.stringContaining('ref+httpjson'),
    'outside-computed': expect.stringContaining('outside the repository'),
  });
  expect([hasRun(), requests]).toEqual([false, []]);
});

test('remote bases, Helmfiles and values are named and not downloaded', async () => {
  const { url, requests } = await serveRemotes();
  const root = repositoryWith({
    ...WEB_CHART,
    'helmfile.yaml': `${IN_PROD}helmfiles: ["git::${url}/git/other.git@helmfile.yaml", based.yaml]\n${releases(release('plain'), release('remote', `values: ["${url}/values.yaml"]`))}`,
    'based.yaml': `bases: ["${url}/base.yaml"]\n${releases(release('based'))}`,
  });
  const isRemote = expect.stringContaining('the remote file');
  const { pods, gaps } = await runReport(root);
  expect({ pods, gaps, requests }).toEqual({
    pods: ['prod plain 1'],
    gaps: { 'helmfile.yaml': isRemote, 'based.yaml': isRemote, remote: isRemote },
    requests: [],
  });
});

test('variables and git-ignored files reach neither the output nor the cache', async () => {
  const root = repositoryWith({
    ...WEB_CHART,
    ...withTemplates({
      password: 'replicas: 2\nlogin: {{ requiredEnv "DB_PASSWORD" }}',
      other: 'replicas: 3\nlogin: {{ env "DB_LOGIN" }}',
      failing: '{{ fail (env "DB_LOGIN") }}',
    }),
    '.gitignore': 'local.txt\n',
    'other/helmfile.yaml.gotmpl': `${IN_PROD}releases: [{ name: local, chart: ../charts/web, values: [{ login: {{ readFile "local.txt" }} }] }]`,
    'other/local.txt': 'ignoredlogin',
  });
  const cache = folderWith();
  const { pods, printed } = await runReport(root, {
    DB_PASSWORD: 'hiddenword',
    DB_LOGIN: 'privatelogin',
    KUBE_HEADROOM_CACHE: cache,
  });
  expect(pods).toEqual(['prod local 1', 'prod other 3', 'prod password 2', 'prod plain 1']);
  expect(readCache(cache)).toContain('Deployment');
  expect(printed + readCache(cache)).not.toMatch(/hiddenword|privatelogin|ignoredlogin/);
});

test('helmfile runs once for each round of templates, and not again until an input changes', async () => {
  const names = Array.from({ length: 6 }, (_, index) => `web${index}`);
  const root = repositoryWith({
    ...WEB_CHART,
    'helmfile.yaml.gotmpl':
      IN_PROD +
      releases(
        ...names.map((name) => release(name, 'namespace: {{ .Environment.Name }}', 'values: [all.yaml.gotmpl]')),
      ),
    'all.yaml.gotmpl': 'replicas: {{ add (readFile "pods.txt" | atoi) (env "MORE_PODS" | default 0) }}',
    'pods.txt': '2',
  });
  const log = `${folderWith({ log: '' })}/log`;
  const logged = (program) => `echo ${program} "$@" >> ${log}; exec ${program} "$@"`;
  const env = {
    ...pathWith({ helm: logged('helm'), helmfile: logged('helmfile') }),
    KUBE_HEADROOM_CACHE: folderWith(),
  };
  const run = async (variables = {}) => {
    const { length } = readFileSync(log, 'utf8');
    const { workloads } = await runReport(root, { ...env, ...variables });
    const count = (pattern) => readFileSync(log, 'utf8').slice(length).match(pattern)?.length ?? 0;
    return { replicas: workloads[0].replicas, builds: count(/ build$/gm), renders: count(/^helm template/gm) };
  };
  expect(await run()).toEqual({ replicas: 2, builds: 2, renders: 6 });
  expect(await run()).toEqual({ replicas: 2, builds: 0, renders: 0 });
  expect(await run({ MORE_PODS: '1' })).toEqual({ replicas: 3, builds: 1, renders: 6 });
  writeFiles(root, { 'pods.txt': '3' });
  expect(await run()).toEqual({ replicas: 3, builds: 1, renders: 0 });
});
