// Bundles the command, the GitHub action, the extension and the report's page into dist/.
import { chmodSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { writeNotices } from './notices.mjs';

const isDebug = process.argv.includes('--debug');
const common = {
  bundle: true,
  minify: !isDebug,
  sourcemap: isDebug,
  metafile: true,
  legalComments: 'none',
  logLevel: 'warning',
};
// VS Code 1.91 runs Node 20.
const forNode = { ...common, platform: 'node', target: 'node20', format: 'cjs' };
// The parser's build for Node looks up a debugging switch in process.env for every token, which is slow.
const alias = { yaml: './node_modules/yaml/browser/index.js' };

rmSync('dist', { recursive: true, force: true });
const results = await Promise.all([
  build({
    ...forNode,
    entryPoints: { cli: 'server/src/cli/main.ts' },
    outdir: 'dist',
    alias,
    banner: { js: '#!/usr/bin/env node' },
  }),
  build({ ...forNode, entryPoints: ['server/src/cli/github/action.ts'], outdir: 'dist', alias }),
  build({ ...forNode, entryPoints: { extension: 'client/src/extension.ts' }, outdir: 'dist', external: ['vscode'] }),
  build({
    ...common,
    entryPoints: ['client/src/page/report.ts', 'client/src/page/report.css'],
    outdir: 'dist',
    target: 'es2022',
  }),
]);
chmodSync('dist/cli.js', 0o755);
writeNotices(
  results.flatMap(({ metafile }) => Object.keys(metafile.inputs)),
  'dist/third-party-notices.txt',
);
