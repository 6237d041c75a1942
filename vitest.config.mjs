import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';
import { precompileServer, YAML } from './test/support/precompile.mjs';

// These suites are slow or need programs beyond Node, so each has an npm script of its own. A test file is in a suite if
// it is called *.SUITE.test.ts or lies in test/SUITE. Every other test file is in the core suite.
const SUITES = [
  'e2e',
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
// These limits only end a test that is stuck.
const POLLING = { expect: { poll: { timeout: 30_000, interval: 20 } } };
const CORE_TIMEOUTS = { ...POLLING, testTimeout: 40_000, hookTimeout: 40_000 };
const SUITE_TIMEOUTS = { ...POLLING, testTimeout: 600_000, hookTimeout: 120_000 };

/** The property tests take longest, so they start first and no core idles at the end. */
class PropertiesFirst extends BaseSequencer {
  async sort(files) {
    const isProperty = ({ moduleId }) => Number(moduleId.includes('/test/properties/'));
    return (await super.sort(files)).sort((left, right) => isProperty(right) - isProperty(left));
  }
}

export default defineConfig({
  test: {
    // The default leaves one core to a main process that has next to nothing to do.
    maxWorkers: '100%',
    sequence: { sequencer: PropertiesFirst },
    globalSetup: 'test/support/own-cache.mjs',
    projects: [
      {
        plugins: [precompileServer()],
        test: {
          name: 'core',
          include: ['{server,test}/**/*.test.ts'],
          exclude: SUITES.flatMap(globSuite),
          isolate: false,
          unstubEnvs: true,
          // In runs as short as these, V8 spends more time on inlining than it gains from it.
          execArgv: ['--no-turbo-inlining'],
          env: {
            // Node reads these certificates at every start, and no test here goes on the network.
            NODE_EXTRA_CA_CERTS: '',
            COMMAND_IN_THREAD: process.env.COMMAND_IN_THREAD ?? '1',
          },
          alias: { yaml: YAML },
          ...CORE_TIMEOUTS,
        },
      },
      {
        test: {
          name: 'windows-fixture',
          include: ['server/src/{analysis,config,deploy,features,render}/**/*.test.ts'],
          isolate: false,
          env: { FIXTURE_ROOT: 'c:/repo' },
          ...CORE_TIMEOUTS,
        },
      },
      ...SUITES.map((name) => ({
        test: { name, include: globSuite(name), ...SUITE_TIMEOUTS },
      })),
    ],
  },
});
