import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';

// These suites are slow or need programs beyond Node, so each has an npm script of its own. A test file is in a suite if
// it is called *.SUITE.test.ts or lies in test/SUITE. Every other test file is in the core suite.
const SUITES = [
  'limits',
  'cluster',
  'runtimes',
  'render',
  'usage',
  'terminal',
  'packages',
  'neovim',
  'helix',
  'windows',
];
const globSuite = (name) => [`test/**/*.${name}.test.ts`, `test/${name}/*.test.ts`];
const patience = { testTimeout: 120_000, hookTimeout: 120_000, expect: { poll: { timeout: 30_000, interval: 20 } } };

export default defineConfig({
  test: {
    // The default leaves one core to a main process that has next to nothing to do.
    maxWorkers: '100%',
    globalSetup: 'test/support/own-cache.mjs',
    projects: [
      {
        test: {
          name: 'core',
          include: ['{server,test}/**/*.test.ts'],
          exclude: SUITES.flatMap(globSuite),
          isolate: false,
          // Node reads these certificates at every start, and no test here goes on the network.
          env: { NODE_EXTRA_CA_CERTS: '' },
          // The build of the parser that is shipped.
          alias: { yaml: resolve('node_modules/yaml/browser/index.js') },
          ...patience,
        },
      },
      {
        test: {
          name: 'windows-fixture',
          include: ['server/src/{analysis,config,deploy,features,render}/**/*.test.ts'],
          isolate: false,
          env: { FIXTURE_ROOT: 'c:/repo' },
          ...patience,
        },
      },
      ...SUITES.map((name) => ({
        test: { name, include: globSuite(name), ...patience, testTimeout: 600_000 },
      })),
    ],
  },
});
