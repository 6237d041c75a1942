// OpenShift Templates, against the real oc, and through the command and the language server.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { Fixture } from '../support/fixture';
import { edit, repositoryWith, runDiff } from '../support/git';
import { cli, folderWith, runCheck, startLanguageServer } from '../support/on-disk';
import { template } from '../support/openshift';
import { requireProgram } from '../support/programs.mjs';

const EVERY_FORM = `apiVersion: template.openshift.io/v1
kind: Template
metadata: { name: web }
labels: { team: "\${TEAM}", app: shop }
objects:
  - apiVersion: v1
    kind: Pod
    metadata:
      name: \${NAME}-\${NAME}\${SUFFIX}
      namespace: hard-coded
      labels: { app: web, "\${TEAM}": "yes" }
    spec:
      hostNetwork: \${{FLAG}}
      priority: \${{COUNT}}
      containers:
        - name: app
          image: \${{TEAM}}
          args: ["\${COUNT}", "a\${{COUNT}}", "\${UNDECLARED}", "\${{UNDECLARED}}", "\${QUOTED}", "\${HASH}", "\${COLON}"]
          resources: &resources \${{RESOURCES}}
        - { name: other, image: other, resources: *resources }
  - { apiVersion: v1, kind: Service, metadata: { name: web, namespace: "shop-\${TEAM}" } }
parameters:
  - { name: NAME, value: web }
  - { name: SUFFIX }
  - { name: TEAM, required: true }
  - { name: FLAG, generate: expression, from: "[a-z]{8}" }
  - { name: COUNT, value: "2" }
  - { name: RESOURCES, value: '{"limits": {"cpu": 0.5}}' }
  - { name: QUOTED }
  - { name: HASH }
  - { name: COLON }
`;
const PARAMETERS = String.raw`# NAME=old
SUFFIX=
export TEAM = a # comment
FLAG='true'
COUNT=3
COUNT=4#five
QUOTED="one\ntwo \"three\""
HASH="a#b" # comment
COLON: c=d
`;
const toJson = (text) => JSON.stringify(parse(text), undefined, '\t');

test.each([
  ['YAML', 'web.yaml', EVERY_FORM, PARAMETERS],
  ['CRLF', 'web.yaml', EVERY_FORM.replaceAll('\n', '\r\n'), PARAMETERS.replaceAll('\n', '\r\n')],
  ['JSON', 'web.json', toJson(EVERY_FORM), PARAMETERS],
])('the objects are those of oc process: %s', (_, name, text, parameters) => {
  const files = { [name]: text, 'prod.env': parameters };
  const args = ['process', '--local', `--filename=${name}`, '--param-file=prod.env', '--output=json'];
  const options = { cwd: folderWith(files), env: { ...process.env, KUBECONFIG: devNull }, encoding: 'utf8' };
  const { items } = JSON.parse(execFileSync(requireProgram('oc', "conda-forge's openshift-cli"), args, options));
  const { outcome } = new Fixture(files).dueResults().find(({ job }) => job.inputs.size === 2);
  expect(parseAllDocuments(outcome.output, { version: '1.1' }).map((document) => document.toJS())).toEqual(items);
});

const FILES = { 'openshift/web.yaml': template(), 'openshift/dev.env': 'COUNT=1\n', 'openshift/prod.env': 'COUNT=5\n' };

test('diff compares one environment, and fails on a changed size that no Template takes', () => {
  const root = repositoryWith({
    ...FILES,
    'other/far/away/db.prod.param': 'MEMORY_LIMIT=1Gi\n',
    '.env': 'CPU_LIMIT=500m\n',
  });
  edit(root, { 'openshift/prod.env': 'COUNT=7\n', '.env': 'CPU_LIMIT=900m\n' });
  expect(runDiff(root)).toMatchObject({ status: 0, changes: ['prod web 5>7'], notCounted: [] });
  edit(root, { 'other/far/away/db.prod.param': 'MEMORY_LIMIT=9Gi\n' });
  expect(runDiff(root)).toMatchObject({ status: 2, notCounted: [{ cause: 'unclaimed' }] });
});

test('init confirms the parameter files, which makes their findings errors', () => {
  const root = folderWith({ ...FILES, 'openshift/prod.env': 'MEMORY_REQUEST=4Gi\n' });
  expect(runCheck(root).findings).toEqual(['openshift/prod.env:1 warning request-exceeds-limit']);
  expect(cli(root, ['init', '--yes']).status).toBe(0);
  expect(runCheck(root).findings).toEqual(['openshift/prod.env:1 error request-exceeds-limit']);
});

test('no password reaches an output or the cache', () => {
  const withPassword = template('web', { DB_PASSWORD: undefined }).replace('example.com/web:1', '${DB_PASSWORD}');
  const root = repositoryWith({ 'web.yaml': withPassword, 'prod.env': 'DB_PASSWORD=hunter2\nMEMORY_REQUEST=1Gi\n' });
  edit(root, { 'prod.env': 'DB_PASSWORD=hunter3\nMEMORY_REQUEST=512m\n' });
  const env = { KUBE_HEADROOM_CACHE: folderWith() };
  const commands = ['check', 'check --format=sarif', 'check --diff --unsafe', 'report --format=json', 'diff'];
  const outputs = commands
    .map((command) => cli(root, command.split(' '), { env }))
    .map(({ stdout, stderr }) => stdout + stderr);
  const cached = readdirSync(env.KUBE_HEADROOM_CACHE, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));
  expect(outputs[2]).toContain('+MEMORY_REQUEST=512Mi');
  expect([...outputs, ...cached].join()).not.toContain('hunter');
});

test('the editor follows an unsaved parameter file, and a new one on disk', async () => {
  const root = folderWith(FILES);
  const server = await startLanguageServer(root);
  await server.open(server.uri('openshift/prod.env'), 'COUNT=5\n', 'properties');
  await server.change(server.uri('openshift/prod.env'), 'COUNT=5\nMEMORY_REQUEST=4Gi\n');
  await expect.poll(() => server.rules('openshift/prod.env')).toEqual(['assumption', 'request-exceeds-limit']);
  edit(root, { 'openshift/common.env': 'MEMORY_LIMIT=8Gi\n' });
  await server.changedOnDisk(1, 'openshift/common.env');
  await expect.poll(() => server.rules('openshift/prod.env')).toEqual([]);
});
