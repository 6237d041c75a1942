import { expect, test } from 'vitest';
import { readConfig } from './config';
import { compileMatcher, toLiteralPattern } from './patterns';

const FILE = '/repo/.kube-headroom.yaml';

test('a chart, a values file and a source may be written with backslashes', () => {
  const text = String.raw`
targets:
  - { name: prod, chart: .\charts\web\, values: [envs\prod.yaml, ..\shared\\all.yaml] }
sources:
  - { url: https://example.com/web, path: vendor\web }
`;
  const { grouping, references } = readConfig(FILE, text, []);
  const paths = ['/repo/charts/web', '/repo/envs/prod.yaml', '/shared/all.yaml'];
  expect([grouping.targets[0].chart, ...grouping.targets[0].valuesFiles]).toEqual(paths);
  expect(references.filter(({ kind }) => kind !== 'name').map(({ value }) => value)).toEqual(paths);
  expect(grouping.sources[0].folder).toBe('/repo/vendor/web');
});

test.each([
  'envs\\prod',
  '.\\envs\\prod\\',
  'envs\\\\prod',
  'envs\\prod\\*.yaml',
  '**\\prod\\**',
  'envs\\{prod,test}',
  'envs/prod\\web.yaml',
])('the pattern %s matches prod and not dev', (pattern) => {
  const matches = compileMatcher('/repo', [pattern]);
  expect([matches('/repo/envs/prod/web.yaml'), matches('/repo/envs/dev/web.yaml')]).toEqual([true, false]);
});

test.each([toLiteralPattern('envs/apps (new)'), 'envs\\apps \\(new\\)'])('the escapes in %s still work', (pattern) => {
  const matches = compileMatcher('/repo', [pattern]);
  expect([matches('/repo/envs/apps (new)/a.yaml'), matches('/repo/envs/apps new/a.yaml')]).toEqual([true, false]);
});
