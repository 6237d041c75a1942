// The editor renders what is on screen first. These tests block every other render, so they need no clock.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { chartFile, chartWith, fluxKustomization, fluxSource, helmRelease, inFolder } from '../support/deployers';
import { range } from '../support/manifests';
import { folderWith, pathWith, startLanguageServer, writeFiles } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => {
  requireProgram('helm', "conda-forge's kubernetes-helm");
  requireProgram('kustomize', "conda-forge's kustomize");
});

/** More releases than the server runs at once, so that blocked renders would keep the last release waiting. */
const NAMES = [...'abcdefghijklmn'].map((letter) => `app-${letter}`);
const VALUES = `replicas: 2\napps:\n${NAMES.map(
  (name, index) => `  - name: ${name}\n    resources:\n      requests: { cpu: ${index + 1} }\n`,
).join('')}`;
const LAST_BLOCK = VALUES.split('\n').lastIndexOf('    resources:');

const APP_OF_APPS = {
  ...inFolder('web', { 'Chart.yaml': chartFile('web'), ...chartWith(1) }),
  'root/Chart.yaml': chartFile('root'),
  'root/values-prod.yaml': VALUES,
  'root/templates/apps.yaml': `{{ range .Values.apps }}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: {{ .name }} }
spec:
  destination: { server: 'https://kubernetes.default.svc', namespace: shop }
  source:
    path: {{ .chart | default "web" }}
    helm:
      values: |
        replicas: {{ $.Values.replicas }}
        resources: {{- toYaml .resources | nindent 10 }}
{{ end }}
`,
};

/** Opens a file. A render whose arguments match `blocked` but not `allowed` (shell patterns) waits for `unblock`. */
async function openWithBlockedRenders(files, name, { allowed = 'none', blocked = '*' }) {
  const signals = folderWith({ finished: '' });
  const wrap = (program) => `case "$1" in template | build) ;; *) exec ${program} "$@" ;; esac
case "$*" in ${allowed}) ;; ${blocked}) until [ -f '${signals}/unblocked' ]; do sleep 0.1; done ;; esac
${program} "$@" && echo >> '${signals}/finished'`;
  const server = await startLanguageServer(folderWith(files), {
    env: { ...pathWith({ helm: wrap('helm'), kustomize: wrap('kustomize') }), XDG_CACHE_HOME: folderWith() },
    settings: { kubeHeadroom: { timeoutSeconds: 600 } },
  });
  const uri = server.uri(name);
  await server.open(uri, files[name]);
  const listHints = async (first, last = first) => {
    const range = { start: { line: first, character: 0 }, end: { line: last + 1, character: 0 } };
    return (await server.request('textDocument/inlayHint', { textDocument: { uri }, range })).map(({ label }) => label);
  };
  return {
    server,
    uri,
    listHints,
    countRenders: () => readFileSync(join(signals, 'finished'), 'utf8').length,
    unblock: () => writeFiles(signals, { unblocked: '' }),
  };
}

const ROOT_AND_LAST = { allowed: '*values-prod* | *=app-n*' };

test('the hints on screen need only the app of apps and their own release, each with its marked run', async () => {
  const { listHints, countRenders } = await openWithBlockedRenders(APP_OF_APPS, 'root/values-prod.yaml', ROOT_AND_LAST);
  await expect.poll(() => listHints(LAST_BLOCK)).toEqual([expect.stringContaining('2 pods: 28 CPU')]);
  expect(countRenders()).toBe(4);
});

test("a workload's link in the report leads to its own values in the app of apps, and not to the shared chart", async () => {
  const server = await startLanguageServer(folderWith(APP_OF_APPS));
  const getReport = () => server.request('kubeHeadroom/report', {});
  await expect.poll(async () => (await getReport()).view?.workloads.length).toBe(NAMES.length);
  const { subject } = (await getReport()).view.workloads.at(-1).location;
  await expect
    .poll(async () => (await server.request('kubeHeadroom/followLink', subject)).location)
    .toMatchObject({ uri: server.uri('root/values-prod.yaml'), range: { start: { line: LAST_BLOCK + 1 } } });
});

test('a hover moves its release to the front too', async () => {
  const { server, uri, countRenders } = await openWithBlockedRenders(
    APP_OF_APPS,
    'root/values-prod.yaml',
    ROOT_AND_LAST,
  );
  await expect.poll(async () => (await server.ask('hover', uri, LAST_BLOCK, 6))?.contents.value).toContain('app-n');
  expect(countRenders()).toBeLessThanOrEqual(4);
});

test('a size that feeds every release gets no hint until the last of them is rendered', async () => {
  const { listHints, unblock } = await openWithBlockedRenders(APP_OF_APPS, 'root/values-prod.yaml', {
    blocked: '*=app-n*',
  });
  await expect.poll(async () => (await listHints(1, LAST_BLOCK)).length).toBe(NAMES.length - 1);
  expect(await listHints(0)).toEqual([]);
  unblock();
  await expect.poll(() => listHints(0)).toEqual([expect.stringContaining('28 pods: 210 CPU')]);
});

test('a hint waits for a LimitRange in its environment, which may change the class', async () => {
  const files = {
    ...APP_OF_APPS,
    'root/values-prod.yaml':
      'replicas: 2\napps:\n  - name: web\n    resources:\n      requests: { cpu: 1 }\n  - { name: policy, chart: policy }\n',
    'policy/Chart.yaml': chartFile('policy'),
    'policy/templates/range.yaml': range('default: { cpu: 1 }'),
  };
  const { server, uri, listHints, unblock } = await openWithBlockedRenders(files, 'root/values-prod.yaml', {
    blocked: '*=policy*',
  });
  await expect.poll(async () => (await server.ask('hover', uri, 3, 6))?.contents.value).toContain('Burstable');
  expect(await listHints(3)).toEqual([]);
  unblock();
  await expect.poll(() => listHints(3)).toEqual([expect.stringContaining('Guaranteed')]);
});

test('a HelmRelease is told that its chart is not fetched before its neighbours are built', async () => {
  const files = Object.assign(
    {
      'clusters/prod/apps.yaml': fluxKustomization('./apps'),
      'apps/kustomization.yaml': `resources: [${NAMES.map((name) => `${name}.yaml`)}]\n`,
    },
    ...NAMES.map((name) => ({
      [`apps/${name}.yaml`]: fluxKustomization(`./apps/${name}`, { name }),
      ...inFolder(`apps/${name}`, {
        'kustomization.yaml': 'resources: [release.yaml, source.yaml]\n',
        'release.yaml': helmRelease('chart: web, version: 1.0.0', { name }),
        'source.yaml': fluxSource('HelmRepository', 'url: "https://charts.example.com"'),
      }),
    })),
  );
  const { server, uri, countRenders } = await openWithBlockedRenders(files, 'apps/app-n/release.yaml', {
    allowed: '*/app-n*',
    blocked: '*/app-?*',
  });
  await expect
    .poll(() => server.diagnostics.get(uri)?.map(({ message }) => message))
    .toContainEqual(expect.stringMatching(/not been fetched.*\(in prod\)/));
  expect(countRenders()).toBeLessThanOrEqual(3);
});

test('a hover on a size says that it is incomplete until the last of its releases is rendered', async () => {
  const { server, uri, listHints, unblock } = await openWithBlockedRenders(APP_OF_APPS, 'root/values-prod.yaml', {
    blocked: '*=app-n*',
  });
  const hoverAt = async (line, character) => (await server.ask('hover', uri, line, character)).contents.value;
  await expect.poll(async () => (await listHints(1, LAST_BLOCK)).length).toBe(NAMES.length - 1);
  expect(await hoverAt(0, 2)).toContain('Incomplete');
  expect(await hoverAt(3, 6)).not.toContain('Incomplete');
  unblock();
  await expect.poll(() => hoverAt(0, 2)).not.toContain('Incomplete');
});
