// The output of earlier runs, on disk. Whatever goes wrong here costs only a run.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { version } from '../../../../package.json';
import type { RenderJob } from '../../render/job';
import { cacheFolder, ifPossible, REAL_DISK, stampOf, type Disk } from '../files/disk';

export const MOST_CACHED_MEGABYTES = 256;
const MAX_BYTES = MOST_CACHED_MEGABYTES * 2 ** 20;

/** An entry without this extension is from a release that cached whole outputs, and is deleted. */
const EXTENSION = '.filtered';

export interface CachedRun {
  /** Of the programs that made it. */
  readonly versions: string;
  readonly output: string;
}

const fileHashes = new Map<string, { stamp: string; hash: string }>();
/** Starts full, so that each process that writes at all looks at the size. */
let writtenSincePruning = Infinity;

function sha256(data: string | Buffer): string {
  return createHash('sha256').update(data).digest('hex');
}

function folder(): string {
  return `${cacheFolder()}/renders`;
}

/** From the command and the bytes of all that it reads, as they are now. Undefined for a run that must not be kept. */
export function cacheKeyOf(job: RenderJob, disk: Disk): string | undefined {
  const { steps, stage, inputs, secrets, takesSecrets, decoding } = job;
  if (takesSecrets) return undefined;
  const hashes = [...inputs.keys()].map((path) => [path, hashOfFile(disk, path)]);
  // What is kept of an output depends on the decoder, and so on the version of the product and on the config.
  return sha256(JSON.stringify([version, decoding, steps, stage, secrets, hashes])) + EXTENSION;
}

export function readCached(key: string): CachedRun | undefined {
  return ifPossible(() => {
    const file = `${folder()}/${key}`;
    const text = readFileSync(file, 'utf8');
    const body = text.slice(text.indexOf('\n') + 1);
    if (!text.startsWith(`${sha256(key + body)}\n`)) return undefined;
    // What was used last is dropped last.
    ifPossible(() => {
      utimesSync(file, new Date(), new Date());
    });
    return JSON.parse(body) as CachedRun;
  });
}

export function writeCached(key: string, run: CachedRun): void {
  ifPossible(() => {
    const body = JSON.stringify(run);
    mkdirSync(folder(), { recursive: true, mode: 0o700 });
    // Whatever was there is of no use, and may not be writable.
    rmSync(`${folder()}/${key}`, { force: true, recursive: true });
    writeFileSync(`${folder()}/${key}`, `${sha256(key + body)}\n${body}`, { mode: 0o600 });
    writtenSincePruning += body.length;
    if (writtenSincePruning > MAX_BYTES / 16) prune();
  });
}

/** Leaves room for what is written until the next time. */
function prune(): void {
  writtenSincePruning = 0;
  const entries = readdirSync(folder()).flatMap((name) => {
    const stats = REAL_DISK.stat(`${folder()}/${name}`);
    return stats ? [{ name, size: Math.max(stats.size, stats.blksize), used: stats.mtimeMs }] : [];
  });
  let room = MAX_BYTES * (15 / 16);
  for (const { name, size } of entries.sort((left, right) => right.used - left.used))
    if (!name.endsWith(EXTENSION) || (room -= size) < 0)
      rmSync(`${folder()}/${name}`, { force: true, recursive: true });
}

function hashOfFile(disk: Disk, path: string): string | undefined {
  const stats = disk.stat(path);
  const stamp = stampOf(stats);
  if (!stats || stamp === undefined) return undefined;
  const known = fileHashes.get(path);
  if (known?.stamp === stamp) return known.hash;
  const hash = ifPossible(() => sha256(disk.readBytes(path))) ?? stamp;
  // A second write within the same tick of the clock would not change the stamp.
  if (Date.now() - stats.ctimeMs > 2000) fileHashes.set(path, { stamp, hash });
  return hash;
}
