import { resolve } from 'node:path';
import { options } from '../options.mjs';
import { inScratch } from '../scratch.mjs';

/** For every measured process. */
export const NODE_FLAGS = [
  '--require',
  resolve('test/benchmark/measure/probe.cjs'),
  ...(options.profiles ? ['--cpu-prof', `--cpu-prof-dir=${inScratch('profiles')}`] : []),
];
