// Builds a tiny GitOps repository, and checks what it deploys and how it is fixed. Arguments are flow YAML.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { deployment, object, quota } from './manifests';
import { cli, folderWith, runCheck } from './on-disk';

export const REPO = 'https://git.example.com/shop/deploy.git';
export const OTHER_REPO = 'https://git.example.com/shop/other.git';
export const gitConfig = (url) => `[remote "origin"]\n\turl = ${url}\n`;

/** Marks a line on which a finding is expected: a request above the limit of 256Mi that all pods here have. */
export const HERE = ' #!\n';

export const cpu = (amount) => `resources: { requests: { cpu: ${amount} } }`;
export const memory = (amount) => `resources: { requests: { memory: ${amount} } }`;
const sized = (cpu, memory) => `requests: { cpu: ${cpu}, memory: ${memory} }, limits: { memory: 256Mi }`;

export const app = (name = 'web', { replicas = 1, cpu = '100m', memory = '128Mi' } = {}) =>
  deployment(replicas, sized(cpu, memory), { name, spec: 'strategy: { type: Recreate }' });

/** Returns a Deployment in block style, where a variable needs no quotes. */
export const appWith = (request) => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
        - name: app
          resources:
            limits:
              memory: 256Mi
            requests:
              ${request}
              ${request.startsWith('cpu') ? 'memory: 64Mi' : 'cpu: 100m'}
`;

export const chartIn = (folder, values, template) => ({
  [`${folder}/Chart.yaml`]: 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
  [`${folder}/values.yaml`]: values,
  [`${folder}/templates/all.yaml`]: template,
});

export const CHART = chartIn(
  'chart',
  `replicas: 1\nresources: { ${sized('100m', '128Mi')} }\n`,
  `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  strategy: { type: Recreate }
  template:
    spec:
      containers:
        - name: app
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
`,
);

export const BASE = { 'base/kustomization.yaml': 'resources: [web.yaml]\n', 'base/web.yaml': app() };

export const componentIn = (folder, body) => ({
  [`${folder}/kustomization.yaml`]: `apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n${body}\n`,
});

/** Each line becomes a field of the spec. */
export const withSpec = (apiVersion, kind, name, lines) =>
  object(apiVersion, kind, name, `spec:\n${lines.join('\n').replace(/^(?=.)/gm, '  ')}`);

export const replacing = (path, value, kind = 'Deployment') =>
  `patches:\n  - target: { kind: ${kind} }\n    patch: |\n      - op: replace\n        path: ${path}\n        value: ${value}`;

/** The patches of a deployer, as an operation and as a strategic merge. */
export const OVERSIZING = {
  operation: replacing('/spec/template/spec/containers/0/resources/requests/memory', `1Gi${HERE}`),
  merge: `patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: web }
      spec:
        template:
          spec:
            containers:
              - name: app
                ${memory('1Gi')}${HERE}`,
};

export const indented = (text, depth = 2) => text.replace(/^(?=.)/gm, ' '.repeat(depth));
export const withBomAndCrlf = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;

const MARK = / #!(?=\r?$)/gm;

function listMarks(files) {
  return Object.entries(files).flatMap(([file, text = '']) =>
    [...text.matchAll(MARK)].map(({ index }) => ({ file, line: text.slice(0, index).split('\n').length })),
  );
}

/** A file that is undefined is left out. */
function repositoryWith(files) {
  const entries = Object.entries({ '.git/config': gitConfig(REPO), ...files }).filter(([, text]) => text !== undefined);
  const texts = Object.fromEntries(entries.map(([name, text]) => [name, text.replace(MARK, '')]));
  return { root: folderWith(texts), texts };
}

/** Returns each workload as "environment namespace/name replicas×cpu", followed by everything that is not counted. */
export function listDeployed(files) {
  const { stdout, stderr } = cli(repositoryWith(files).root, ['report', '--format', 'json']);
  expect(stdout, stderr).not.toBe('');
  const { workloads, notCounted } = JSON.parse(stdout);
  return [
    ...workloads
      .map(
        ({ environment, namespace, name, replicas, pod }) =>
          `${environment} ${namespace}/${name} ${replicas}×${pod?.requests.cpu}`,
      )
      .sort(),
    ...notCounted.map(
      ({ environment, kind, name, cause, reason }) => `${environment} ${kind} ${name} ${cause}: ${reason}`,
    ),
  ];
}

export function expectDeployed(files, ...wanted) {
  expect(listDeployed(files)).toEqual(
    wanted.map((line) => (typeof line === 'string' ? line : expect.stringMatching(line))),
  );
}

export function checkAndFix(files, moreFlags = []) {
  const { root, texts } = repositoryWith(files);
  const [before, after] = [[], ['--fix', '--unsafe', ...moreFlags]].map((flags) => runCheck(root, flags).findings);
  const changed = Object.keys(texts).filter((name) => readFileSync(join(root, name), 'utf8') !== texts[name]);
  return { before, changed, after };
}

/** Expects findings on exactly the marked lines, and a fix that clears them by changing only those files. */
export function expectFoundAndFixed(files, { severity = 'error', fixedIn } = {}) {
  const marks = listMarks(files);
  expect(checkAndFix(files)).toEqual({
    before: marks.map(({ file, line }) => `${file}:${line} ${severity} request-exceeds-limit`),
    changed: marks.map(({ file }) => fixedIn ?? file),
    after: [],
  });
}

/** A quota with room for two of the pods here. */
export const QUOTA = quota('cpu: 200m', { name: 'team@shop' });

/** Expects a quota overrun on the marked line, and a fix that changes only that file. */
export function expectOverQuota(files) {
  const [{ file, line }] = listMarks(files);
  const { before, ...fixed } = checkAndFix(files, ['--rule=quota-exceeded']);
  expect(before.filter((finding) => !/quota\.yaml/.test(finding))).toEqual([`${file}:${line} error quota-exceeded`]);
  expect(fixed).toEqual({ changed: [file], after: [] });
}

/** Expects the rest of the repository to be checked, whatever is wrong with the given files. */
export function expectRestIsChecked(files) {
  const { root } = repositoryWith({ ...files, 'sound/pod.yaml': app('sound', { memory: '1Gi' }) });
  const { findings, stderr } = runCheck(root);
  expect(stderr).not.toMatch(/Error\b|\n +at /);
  expect(findings).toContain('sound/pod.yaml:4 error request-exceeds-limit');
}

/** Yields copies of an object, each with a value of the wrong type in one field. */
export function* generateMistyped(data) {
  for (const [key, member] of typeof data === 'object' ? Object.entries(data) : [])
    for (const wrong of [null, '', 7, '[{(', [null], { a: [] }, ...generateMistyped(member)])
      yield Object.assign(Array.isArray(data) ? [] : {}, data, { [key]: wrong });
}
