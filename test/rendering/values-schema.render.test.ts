// What a chart's values.schema.json makes of a release's values, with the real helm.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { application, chartFile, chartWith, helmRelease, inFolder } from '../support/deployers';
import { edit, repositoryWith, runDiff } from '../support/git';
import { REPO } from '../support/gitops';
import { cli, cliAsync, folderWith, pathWith, runCheck, startLanguageServer } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';
import { serveRemotes } from '../support/remote-server';

beforeAll(() => requireProgram('helm', "conda-forge's kubernetes-helm"));

const AT_MOST_TEN = { properties: { replicas: { type: 'integer', maximum: 10 } } };
const chart = (schema = AT_MOST_TEN, folder = 'web', name = 'web') =>
  inFolder(folder, { 'Chart.yaml': chartFile(name), ...chartWith(1), 'values.schema.json': JSON.stringify(schema) });
const argo = (helm) => ({ 'app.yaml': application(`repoURL: '${REPO}', path: web, helm: { ${helm} }`) });
const prod = (values) => ({ ...argo('valueFiles: [prod.yaml]'), 'web/prod.yaml': values });
const flux = (more) => ({
  'clusters/prod/web.yaml': helmRelease('chart: web', { source: 'kind: GitRepository, name: flux-system', more }),
});
const listFindings = (files) => runCheck(repositoryWith(files, REPO)).findings;

test('a rejected value is an error on its line, cold and cached, and the release is still counted', () => {
  const root = repositoryWith({ ...chart(), ...prod('tag: v1\nreplicas: 12\n') }, REPO);
  const message =
    'Helm rejects replicas: 12, because values.schema.json of chart web requires it to be at most 10. (in prod)';
  for (let run = 0; run < 2; run++)
    expect(runCheck(root).diagnostics).toMatchObject([{ file: 'web/prod.yaml', line: 2, severity: 'error', message }]);
  expect(JSON.parse(cli(root, ['report', '--format=json']).stdout).workloads).toMatchObject([{ replicas: 12 }]);
});

test.each([
  ['a parameter', argo('parameters: [{ name: replicas, value: "12" }]'), ['app.yaml:7 error']],
  ['inline values', flux('values:\n    replicas: 12'), ['clusters/prod/web.yaml:7 error']],
  ['an assumed values file', { 'web/values-prod.yaml': 'replicas: 12\n' }, ['web/values-prod.yaml:1 warning']],
  ['the defaults alone', { 'web/values.yaml': 'replicas: 12\n' }, ['web/values.yaml:1 warning']],
  [
    'a default that is overridden',
    { 'web/values.yaml': 'replicas: 12\n', 'web/values-prod.yaml': 'replicas: 2\n' },
    [],
  ],
  ['a variable', flux('values:\n    replicas: ${COUNT}'), []],
  ["Argo CD's switch", argo('skipSchemaValidation: true, valuesObject: { replicas: 12 }'), []],
  ["Flux's switch", flux('upgrade: { disableSchemaValidation: true }\n  values: { replicas: 12 }'), []],
])('%s', (_, files, expected) => {
  const findings = listFindings({ ...chart(), ...files }).filter((finding) => !finding.includes(' hint '));
  expect(findings).toEqual(expected.map((place) => `${place} schema-violation`));
});

test('a missing key is reported only if all values are known', () => {
  const files = chart({ properties: { db: { required: ['host'] } }, required: ['db'] });
  expect(listFindings({ ...files, ...prod('tag: v1\ndb: { port: 1 }\n') })).toEqual([
    'web/prod.yaml:2 error schema-violation',
  ]);
  expect(listFindings(files)).toEqual([]);
  expect(listFindings({ ...files, ...flux('valuesFrom: [{ kind: Secret, name: elsewhere }]') })).toEqual([]);
});

test("a subchart's schema applies under its alias, whether or not it is packaged", () => {
  const dependency = 'dependencies: [{ name: part, alias: db, version: 1.0.0 }]\n';
  const files = {
    ...chart({}),
    'web/Chart.yaml': chartFile('web', dependency),
    ...prod('replicas: 12\ndb:\n  replicas: 12\n'),
  };
  const expected = ['web/prod.yaml:3 error schema-violation'];
  expect(listFindings({ ...files, ...chart(AT_MOST_TEN, 'web/charts/part', 'part') })).toEqual(expected);
  const root = repositoryWith({ ...files, 'web/charts/.keep': '' }, REPO);
  const source = folderWith(chart(AT_MOST_TEN, 'part', 'part'));
  execFileSync('tar', ['-czf', join(root, 'web/charts/part-1.0.0.tgz'), '-C', source, 'part']);
  expect(runCheck(root).findings).toEqual(expected);
});

test('a remote $ref is not requested, causes no finding, and leaves the rest of the schema in force', async () => {
  const { url, requests } = await serveRemotes();
  const remote = { $ref: `${url}/schema.json` };
  const local = { $ref: '#/definitions/remote' };
  const properties = { ...AT_MOST_TEN.properties, resources: remote, a: { not: local }, b: { oneOf: [remote, local] } };
  const root = repositoryWith(
    { ...chart({ properties, definitions: { remote } }), ...prod('a: 1\nb: 1\nreplicas: 12\n') },
    REPO,
  );
  const { diagnostics } = JSON.parse((await cliAsync(root, ['check', '--format=json'])).stdout);
  expect(diagnostics).toMatchObject([{ line: 3, rule: 'schema-violation' }]);
  expect(requests).toEqual([]);
});

test('a rejected password is not quoted', () => {
  const root = repositoryWith(
    { ...chart({ properties: { password: { pattern: '^x' } } }), ...prod('password: hunter2\n') },
    REPO,
  );
  const { stdout } = cli(root, ['check']);
  expect(stdout).toContain('Helm rejects password, because values.schema.json of chart web requires it to match ^x.');
  expect(stdout).not.toContain('hunter2');
});

test('valid values take one run of helm, and markers do not trip the schema', () => {
  const log = join(folderWith(), 'log');
  const env = { PATH: `${pathWith({ helm: `echo "$1" >>'${log}'\nexec helm "$@"` }).PATH}:${process.env.PATH}` };
  expect(runCheck(repositoryWith({ ...chart(), ...prod('replicas: 3\n') }, REPO), [], { env }).findings).toEqual([]);
  expect(readFileSync(log, 'utf8').match(/template/g)).toHaveLength(1);
  const oversized = prod('replicas: 3\nresources:\n  requests: { memory: 4Gi }\n');
  expect(listFindings({ ...chart(), ...oversized })).toEqual(['web/prod.yaml:3 error request-exceeds-limit']);
});

test('the gate fails a change to the values or the schema that newly breaks it, and passes an old fault', () => {
  const root = repositoryWith({ ...chart(), ...prod('replicas: 8\n') }, REPO);
  expect(runDiff(edit(root, { 'web/prod.yaml': 'replicas: 12\n' }))).toMatchObject({
    status: 1,
    changes: ['prod web 8>12'],
  });
  edit(root, { ...prod('replicas: 8\n'), ...chart({ properties: { replicas: { maximum: 5 } } }) });
  expect(runDiff(root).status).toBe(1);
  const broken = repositoryWith({ ...chart(), ...prod('replicas: 12\n') }, REPO);
  expect(runDiff(edit(broken, { 'web/prod.yaml': 'tag: v2\nreplicas: 12\n' })).status).toBe(0);
});

test('the editor checks unsaved values', async () => {
  const server = await startLanguageServer(repositoryWith({ ...chart(), ...prod('replicas: 3\n') }, REPO));
  await server.open(server.uri('web/prod.yaml'), 'replicas: 12\n');
  await expect.poll(() => server.rules('web/prod.yaml')).toEqual(['schema-violation']);
  await server.change(server.uri('web/prod.yaml'), 'replicas: 9\n');
  await expect.poll(() => server.rules('web/prod.yaml')).toEqual([]);
});
