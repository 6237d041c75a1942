import { expect, test } from 'vitest';
import { RULES } from '../rules/registry';
import { parsePlainData } from '../syntax/plain-data';
import { addEntries } from './add-entries';

const FILE = '/repo/.kube-headroom.yaml';
const TARGET = {
  list: 'targets',
  name: 'web-prod',
  environment: 'prod',
  fields: { chart: 'web', releaseName: undefined, values: ['common.yaml', 'my envs/prod.yaml'] },
  assumesPolicy: true,
};
const ENTRIES = [
  TARGET,
  { list: 'ignore', path: 'old/[draft].yaml' },
  { list: 'sources', url: 'git@example.com:shop/deploy.git', path: '.' },
  { list: 'environments', name: '2024', fields: { labels: { 'example.com/tier': 'true' } } },
];
const add = (text, entries = ENTRIES) => addEntries(FILE, text, entries, RULES);

test('writes a new config in block style', () => {
  expect(add('').text).toBe(`targets:
  - name: web-prod
    environment: prod
    chart: web
    values: [common.yaml, "my envs/prod.yaml"]
    assumePolicy: true
ignore:
  - "old/\\\\[draft\\\\].yaml"
sources:
  - url: "git@example.com:shop/deploy.git"
    path: .
environments:
  - name: 2024
    labels: {example.com/tier: "true"}
`);
});

test.each([
  ['block style', '# Ours\nignore:\n- vendor # theirs\n\ntargets:\n- name: web-prod\n  paths: [a]\n'],
  ['flow style', '# Ours\nignore: [vendor] # theirs\ntargets:\n  - { name: web-prod, paths: [a] }'],
  [
    'a BOM and CRLF',
    '\uFEFF# Ours\r\nignore:\r\n  - vendor # theirs\r\ntargets:\r\n  - name: web-prod\r\n    paths: [a]\r\n',
  ],
  ['JSON', '{\n  "ignore": ["vendor"],\n  "targets": [{ "name": "web-prod", "paths": ["a"] }]\n}\n'],
])('keeps all that a config in %s has, and gives a target a free name', (style, before) => {
  const { text } = add(before);
  const { ignore, targets } = parsePlainData(text);
  expect(ignore).toEqual(['vendor', 'old/\\[draft\\].yaml']);
  expect(targets.map(({ name }) => name)).toEqual(['web-prod', 'web-prod-2']);
  expect(text.match(/# \w+/g)).toEqual(before.match(/# \w+/g));
  expect(/[^\r]\n/.test(text)).toBe(!before.includes('\r'));
  if (style === 'JSON') expect(JSON.parse(text).sources).toHaveLength(1);
});

test.each([
  ['has a mistake', 'target: []\n', /target is not a valid key here/],
  ['shares the list through an anchor', 'ignore: &all [a]\ntargets: [{ name: a, paths: *all }]\n', /manually/],
  ['gives the environment other labels', 'environments: [{ name: "2024", labels: { a: b } }]\n', /manually/],
])('leaves a config alone that %s', (_, text, reason) => {
  expect(add(text)).toEqual({ obstacle: expect.stringMatching(reason) });
});

test.each([
  ['block', 'environments:\n  - name: east\n    context: a # ours\n'],
  ['flow', 'environments:\n  - { name: east, context: a } # ours\n'],
])("adds fields to an environment's entry in %s style", (_, before) => {
  const fields = [{ labels: { env: 'prod' } }, { deployedBy: ['argo/prod', 'argo/extra'] }];
  const { text } = add(
    before,
    fields.map((added) => ({ list: 'environments', name: 'east', fields: added })),
  );
  expect(parsePlainData(text).environments).toEqual([{ name: 'east', context: 'a', ...fields[0], ...fields[1] }]);
  expect(text).toContain('# ours');
});
