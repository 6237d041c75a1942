// A Vite plugin that compiles the server's modules once with esbuild, so that Node loads them directly. Vitest would
// transform each of them, and make every use of an import call a getter. In watch mode the plugin does nothing.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';

const SOURCE = resolve('server/src');
/** The build of the parser that is shipped. */
export const YAML = resolve('node_modules/yaml/browser/index.js');

export function precompileServer() {
  const modules = readdirSync(SOURCE, { recursive: true })
    .filter((name) => /(?<!\.test)\.ts$/.test(name))
    .map((name) => join(SOURCE, name));
  let isWatching = false;
  let compiling;
  return {
    name: 'precompile-server',
    enforce: 'pre',
    config: () => ({ test: { server: { deps: { external: [/kh-precompiled-/] } } } }),
    configureVitest: ({ vitest }) => void (isWatching = vitest.config.watch),
    async resolveId(id, importer = '') {
      const path = resolve(importer, '..', `${id}.ts`);
      if (isWatching || !id.startsWith('.') || !modules.includes(path)) return undefined;
      return path.replace(SOURCE, await (compiling ??= compile(modules))).replace(/\.ts$/, '.mjs');
    },
  };
}

/** Returns the temporary folder that holds the compiled modules. */
async function compile(entryPoints) {
  const outdir = mkdtempSync(join(tmpdir(), 'kh-precompiled-'));
  process.on('exit', () => rmSync(outdir, { recursive: true, force: true }));
  await build({
    entryPoints,
    outdir,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    sourcemap: true,
    alias: { yaml: YAML },
    external: [YAML],
    // The bundled CommonJS libraries need `__filename`, and `require` for Node's own modules.
    define: { __filename: 'import.meta.url' },
    banner: {
      js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
    },
  });
  return outdir;
}
