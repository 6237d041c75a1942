// Values files that are matched to a chart by their keys, in `diff` and in fixes.
import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { chartFile, chartWith, inFolder } from '../support/deployers';
import { edit, repositoryWith, runDiff } from '../support/git';
import { cli, folderWith, runCheck } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => {
  requireProgram('helm', "conda-forge's kubernetes-helm");
});

const chart = (name) => inFolder(name, { 'Chart.yaml': chartFile(name), ...chartWith(1) });
const FILES = { ...chart('web'), 'envs/dev.yaml': 'replicas: 2\n', 'envs/prod.yaml': 'replicas: 3\n' };
const diff = (changes, files = FILES) => runDiff(edit(repositoryWith(files), changes));
const listBlocking = ({ notCounted }) => notCounted.flatMap(({ file, blocking }) => (blocking ? file : []));

test('a changed size is compared in its environment alone', () => {
  const result = diff({ 'envs/prod.yaml': 'replicas: 5\n' });
  expect(result).toMatchObject({ status: 0, notCounted: [], changes: ['prod web 3>5'] });
});

test.each([
  ['unknown keys', { 'envs/prod.yaml': 'replicas: 3\nowner: shop\nteam: cart\n' }, ['envs/prod.yaml']],
  ['unknown keys and a new size', { 'envs/prod.yaml': 'replicas: 30\nowner: shop\nteam: cart\n' }, ['envs/prod.yaml']],
  ['a second chart with the same keys', chart('api'), ['envs/dev.yaml', 'envs/prod.yaml']],
  ['a nearer chart', inFolder('envs', chart('api')), ['envs/dev.yaml', 'envs/prod.yaml']],
])('a match that ends with %s fails the gate', (_, changes, files) => {
  const result = diff(changes);
  expect([result.status, listBlocking(result)]).toEqual([2, files]);
});

test.each([
  ['deleting the file', { 'envs/prod.yaml': undefined }],
  ['moving the file', { 'envs/prod.yaml': undefined, 'envs/prod/values.yaml': FILES['envs/prod.yaml'] }],
  ['confirming it', { '.kube-headroom.yaml': 'targets: [{ name: prod, chart: web, values: [envs/prod.yaml] }]\n' }],
])('%s passes', (_, changes) => {
  expect(diff(changes)).toMatchObject({ status: 0, notCounted: [] });
});

test.each(['envs', 'web/values'])('a finding and its fix stay in the file of their environment in %s', (folder) => {
  const [dev, prod] = [`${folder}/dev.yaml`, `${folder}/prod.yaml`];
  const files = { ...chart('web'), [dev]: 'replicas: 2\n', [prod]: 'resources:\n  requests:\n    memory: 4Gi\n' };
  const root = folderWith(files);
  const isAboutLimit = (finding) => finding.includes('request-exceeds-limit');
  expect(runCheck(root).findings.filter(isAboutLimit)).toEqual([`${prod}:3 warning request-exceeds-limit`]);
  cli(root, ['check', '--fix', '--unsafe', '--rule', 'request-exceeds-limit']);
  expect(runCheck(root).findings.filter(isAboutLimit)).toEqual([]);
  expect(Object.keys(files).filter((name) => readFileSync(`${root}/${name}`, 'utf8') !== files[name])).toEqual([prod]);
});
