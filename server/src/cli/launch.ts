// Runs the bundled command from V8's code cache, which saves a third of the time to the first diagnostics.

// This loads faster before a flag of V8 is changed.
import 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { ifPossible } from '../host/files/if-possible';
import { runInterruptibly } from './supervisor';

/** Filled in by the build: main.ts with all that it imports, and a hash of that text. */
declare const BUNDLE: string;
declare const BUNDLE_HASH: string;

/** By then the server has compiled what a start needs, and V8 has dropped none of it yet. */
const WARM_AFTER_MS = 3000;
const CHECKSUM_BYTES = 32;
const CACHE_FILE = `${__filename}.${BUNDLE_HASH}-${process.version}-${process.arch}.cache`;

function checksumOf(data: Buffer): Buffer {
  return createHash('sha256').update(data).digest();
}

/** V8 crashes on damaged code, so the file starts with a checksum. */
function readCache(): Buffer | undefined {
  const file = readFileSync(CACHE_FILE);
  const data = file.subarray(CHECKSUM_BYTES);
  return checksumOf(data).equals(file.subarray(0, CHECKSUM_BYTES)) ? data : undefined;
}

function writeCacheWhenWarm(script: Script): void {
  const write = (): void => {
    process.off('exit', write);
    ifPossible(() => {
      const data = script.createCachedData();
      writeFileSync(CACHE_FILE, Buffer.concat([checksumOf(data), data]));
    });
  };
  setTimeout(write, WARM_AFTER_MS).unref();
  process.on('exit', write);
}

function runBundle(): void {
  // V8 would guess that the parser's short-lived objects last as long as ours, which costs a third of a large run.
  // A cache holds only for the flags that it was made with, so this comes first.
  setFlagsFromString('--no-allocation-site-pretenuring');
  const script = new Script(BUNDLE, { filename: __filename, cachedData: ifPossible(readCache) });
  if (script.cachedDataRejected !== false && process.argv[2] === 'lsp') writeCacheWhenWarm(script);
  (script.runInThisContext() as (require: NodeJS.Require, filename: string) => void)(require, __filename);
}

// The language server works in short slices, and the others print a text at once. None needs a second thread.
if (['lsp', 'explain', '--help', '--version'].includes(process.argv[2] ?? '')) runBundle();
else runInterruptibly(__filename, runBundle);
