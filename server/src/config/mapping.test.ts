import { expect, test } from 'vitest';
import { RULES } from '../rules/registry';
import { readConfig } from './config';
import { setEnvironmentContext, setPathMapping } from './mapping';

const FILE = '/repo/.kube-headroom.yaml';
const mapped = (text, match = 'apps', namespace?) =>
  setPathMapping(FILE, text, { match, context: 'new', namespace }, RULES);

test.each([
  ['**=a', 'apps', 'apps=new **=a'],
  ['apps=a', '**', 'apps=a **=new'],
  ['web=a apps/cart=b .=c', 'apps', 'web=a apps/cart=b apps=new .=c'],
  ['*/prod=a', 'apps', 'apps=new */prod=a'],
  ['**/*.yaml=a', 'apps', 'apps=new **/*.yaml=a'],
  ['**=a', '**', '**=new'],
  ['./apps/**=a **=b', 'apps/', './apps/**=new **=b'],
  ['**=a apps=b', 'apps', 'apps=new **=a'],
])('in %s, mapping %s gives %s', (before, match, after) => {
  const entries = before.split(' ').map((entry) => ({ match: entry.split('=')[0], context: entry.split('=')[1] }));
  const { paths } = readConfig(FILE, mapped(JSON.stringify({ paths: entries }), match).text, RULES).grouping;
  expect(paths.map(({ patterns, context }) => `${patterns[0]}=${context}`).join(' ')).toBe(after);
});

// «» marks what is added, and ‹› what is taken away.
test.each([
  '«paths:\n  - match: apps\n    context: new\n»',
  '# ours«\npaths:\n  - match: apps\n    context: new\n»',
  "ignore:\n- 'old'   # why\n«paths:\n- match: apps\n  context: new\n»",
  'paths:‹ ~› # none yet«\n  - match: apps\n    context: new»\nrules: {}\n',
  'paths:«\n  - match: apps\n    context: new»\nrules: {}\n',
  'paths: [«{ match: apps, context: new }»]\n',
  '{«paths: [{ match: apps, context: new }],» ignore: [old] }\n',
  "paths:\n«    - match: apps\n      context: new\n»    # the rest\n    - match: '**'\n      context: a  # ours\n",
  'paths:\n  - match: apps/a\n    context: a # ours\n«  - match: apps\n    context: new\n»\n# more\nrules: {}\n',
  'paths:\n  - {match: apps/a, context: a}«\n  - {match: apps, context: new}»',
  'paths: [«{ match: apps, context: new }, »{ match: ., context: a }]\n',
  'paths: [\n  «{ match: apps, context: new },\n  »{ match: ., context: a }, # the rest\n]\n',
  "paths:\n  - match: apps\n    context: '‹a›«new»' # ours\n    namespace: shop\n",
  'paths:\n  - match: apps\n    namespace: shop\n«    context: new\n»',
  'paths:\n«  # why\n  - match: apps # ours\n    context: new\n»  - match: .\n    context: a\n‹  # why\n  - match: apps # ours\n    context: b\n›rules: {}\n',
])('keeps the comments and the style of %j', (marked) => {
  const [before, after] = [/«[^»]*»|[‹›]/g, /‹[^›]*›|[«»]/g].map((pattern) => marked.replace(pattern, ''));
  expect(mapped(before).text).toBe(after);
  const onWindows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  if (before.includes('\n')) expect(mapped(onWindows(before)).text).toBe(onWindows(after));
});

test('tells which context was replaced, and sets the namespace too', () => {
  expect(mapped('paths: [{ match: apps, context: a }]', 'apps', 'shop')).toEqual({
    text: 'paths: [{ match: apps, context: new, namespace: shop }]',
    replacedContext: 'a',
  });
});

test.each([
  ['path: []', 'Did you mean paths?'],
  ['paths: [{ match: ., context: &c a }, { match: apps, namespace: *c }, { match: web, context: *c }]', 'manually'],
])('leaves %j alone', (text, words) => {
  expect(mapped(text)).toEqual({ obstacle: expect.stringContaining(words) });
});

test.each([
  ['', 'environments:\n  - name: prod\n    context: east\n'],
  [
    "environments: [{ name: ./prod/, kubernetesVersion: '1.33' }]",
    "environments: [{ name: ./prod/, kubernetesVersion: '1.33', context: east }]",
  ],
  [
    'environments: [{ name: dev, context: west }, { name: prod, context: west }]',
    'environments: [{ name: dev, context: west }, { name: prod, context: east }]',
  ],
])('an environment is mapped by a new entry, or in the entry that it has: %j', (before, after) => {
  expect(setEnvironmentContext(FILE, before, { environment: 'prod', context: 'east' }, RULES).text).toBe(after);
});

test('the context of another environment is not changed through an anchor', () => {
  const text = 'environments: [{ name: prod, context: &same west }, { name: dev, context: *same }]';
  const edit = setEnvironmentContext(FILE, text, { environment: 'prod', context: 'east' }, RULES);
  expect(readConfig(FILE, edit.text ?? text, RULES).grouping.environments.get('dev').context).toBe('west');
});
