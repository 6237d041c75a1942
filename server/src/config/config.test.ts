import { readFileSync } from 'node:fs';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { check, Fixture, MAIN } from '../../../test/support/fixture';
import { pod, quota } from '../../../test/support/manifests';

const CONFIG = '.kube-headroom.yaml';
const isValidBySchema = new Ajv({ strict: false }).compile(JSON.parse(readFileSync('docs/config.schema.json', 'utf8')));

test('sets severities, over those of the editor', () => {
  const fixture = new Fixture(
    { [CONFIG]: 'rules:\n  missing-request: error\n  missing-memory-limit: off\n', [MAIN]: pod('') },
    { 'missing-request': 'hint' },
  );
  expect(fixture.findings()).toEqual(['app.yaml:4 error missing-request app']);
});

test('ignored paths are neither checked nor counted', () => {
  check({
    [CONFIG]: 'ignore: [vendor/, "*.old.yaml"]',
    'vendor/a/b.yaml': pod('limits: { cpu: 1x }'),
    'quota.old.yaml': quota('pods: 0'),
    [MAIN]: pod(''),
  });
});

test('a config in a subfolder governs only that folder', () => {
  check({
    [`a/${CONFIG}`]: 'rules: { invalid-quantity: off }',
    'a/web.yaml': pod('limits: { cpu: 1x }'),
    [MAIN]: pod('limits: { cpu: «error invalid-quantity|1x» }'),
  });
});

test.each([
  ['«|rule»: {}', 'Did you mean rules?'],
  ['rules:\n  «|missing-requests»: error', 'Did you mean missing-request?'],
  ['rules:\n  missing-request: «|loud»', 'must be error, warning, information, hint or off'],
  ['ignore: «|vendor»', 'must be a list'],
  ['startingValues: { memoryLimit: «|1GB» }', 'must be a quantity'],
  ['paths:\n  - «|namespace»: shop', 'have match'],
  ['nodePools: [{ name: a, count: «|0», allocatable: { cpu: 1 } }]', 'whole number, 1 or more'],
])('marks the mistake in %j, as the schema does', (marked, words) => {
  const fixture = check({ [CONFIG]: marked.replace('«|', '«error invalid-config|') });
  expect(fixture.message('invalid-config', CONFIG)).toContain(words);
  expect(isValidBySchema(parse(fixture.files[CONFIG]))).toBe(false);
});

test('marks what no schema can', () => {
  check({
    [CONFIG]:
      'targets: [{ name: a, chart: «information not-rendered|nope», context: «warning missing-snapshot|typo» }]',
  });
  check({ [CONFIG]: 'targets:\n  - { name: «error invalid-config|prod», values: [a.yaml] }' });
  check({ [CONFIG]: '«error invalid-config|ignore»: [a]\nignore: [b]' });
});

test.each([
  ['charts/web', 'This folder has no Chart.yaml'],
  ['../web', 'This folder is outside the workspace'],
])("says why the target's chart %s is not rendered", (folder, cause) => {
  const fixture = check({ [CONFIG]: `targets: [{ name: a, chart: «information not-rendered|${folder}» }]` });
  expect(fixture.message('not-rendered', CONFIG)).toContain(cause);
});

test.each(['', '# nothing yet\n', '\uFEFFrules:\r\n  missing-request: off\r\n'])('accepts %j', (text) => {
  check({ [CONFIG]: text });
});

test('warns of unit slips, but believes a large machine', () => {
  check({
    [CONFIG]: `nodePools:
  - { name: slip, allocatable: { cpu: «warning suspicious-unit|3920», memory: «warning suspicious-unit|16» } }
  - { name: large, allocatable: { cpu: 448, memory: 6Ti, pods: 110 } }
`,
  });
});
