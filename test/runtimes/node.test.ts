import { test } from 'vitest';
import { expectLowered, expectMended, expectSameHeap, expectSameVerdict } from './agreement';
import { script, useImage } from './container';

const node = useImage({
  name: 'app',
  entrypoint: ['node'],
  defaultArgs: ['sizes.mjs'],
  build: () => ({ node: script(`exec '${process.execPath}' --max-semi-space-size=1 "$@"`), 'setup.cjs': '' }),
});

const flag = (size) => `--max-old-space-size=${size}`;
const options = (size, rest = {}) => ({ env: { NODE_OPTIONS: flag(size) }, ...rest });

test.each([
  ...['256', '0', '256Mi', '256m', '256MB', '1g', '256.5', '75%'].map((size) => options(size)),
  { env: { NODE_OPTIONS: '--max_old_space_size=256m' } },
  { command: `node ${flag('256Mi')} sizes.mjs` },
  { command: `node sizes.mjs ${flag('256Mi')}` },
  { command: 'node --max-old-space-size 256 sizes.mjs' },
  { command: ['node', `${flag(256)} --no-warnings`, 'sizes.mjs'] },
  options('256Mi', { command: `node ${flag(256)} sizes.mjs` }),
])('%j is reported exactly if Node stops', (launch) => expectSameVerdict(node, launch));

test.each([
  ['256Mi', '256Mi'],
  ['300MB', '300Mi'],
  ['0.25g', '256Mi'],
])('%s is mended to %s', (size, meant) => expectMended(node, options(size), meant));

test('a heap above the limit is lowered', () => expectLowered(node, options(4096), '384Mi'));

test.each([
  options(300),
  options(0),
  options(`400 ${flag(300)}`),
  { env: { NODE_OPTIONS: '--max_old_space_size=300' } },
  options(400, { command: `node ${flag(300)} sizes.mjs` }),
  options(400, { command: `node sizes.mjs ${flag(300)}` }),
  { command: `node sizes.mjs ${flag(300)}` },
  { command: `node --require ./setup.cjs ${flag(300)} sizes.mjs` },
  { command: ['sh', '-c', `exec node ${flag(300)} sizes.mjs`] },
  { args: `${flag(300)} sizes.mjs` },
])('%j gives the heap that is predicted', (launch) => expectSameHeap(node, launch));
