import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';

// Each of these is slow or needs programs beyond Node, and has a script of its own.
const OUTSIDE = ['limits', 'cluster', 'runtimes', 'render', 'usage', 'neovim', 'terminal', 'packages'];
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
          exclude: OUTSIDE.map((name) => `test/${name}/**`),
          isolate: false,
          // Node reads these certificates at every start, and no test here goes on the network.
          env: { NODE_EXTRA_CA_CERTS: '' },
          // The build of the parser that is shipped.
          alias: { yaml: resolve('node_modules/yaml/browser/index.js') },
          ...patience,
        },
      },
      ...OUTSIDE.map((name) => ({
        test: { name, include: [`test/${name}/*.test.ts`], ...patience, testTimeout: 600_000 },
      })),
    ],
  },
});
