import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { options } from './options.mjs';

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'kh-bench-')));

process.on('exit', () => {
  if (options.keepsInputs) console.error(`\nThe inputs are kept in ${scratch}`);
  else rmSync(scratch, { recursive: true, force: true });
});

export const inScratch = (name) => join(scratch, name);

export const emptyFolder = (prefix) => mkdtempSync(inScratch(`${prefix}-`));

export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** `files` maps relative paths to texts. */
export function writeFolder(name, files) {
  for (const [path, text] of Object.entries(files)) write(join(inScratch(name), path), text);
  return inScratch(name);
}
