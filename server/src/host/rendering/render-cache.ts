// Keeps the output of earlier jobs on disk. Errors are ignored, because the worst result is that a job runs again.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { version } from '../../../../package.json';
import { FILTER_VERSION } from '../../deploy/output-filter';
import type { RenderJob, RenderOutcome } from '../../render/job';
import { getCacheFolder, getStamp, REAL_DISK, tryOrUndefined, type Disk } from '../files/disk';

export const MOST_CACHED_MEGABYTES = 256;
const MAX_BYTES = MOST_CACHED_MEGABYTES * 2 ** 20;

/** An entry without this extension is from a release that cached whole outputs, and is deleted. */
const EXTENSION = '.filtered';

export interface CachedRun {
  /** The versions of the programs that produced the output. */
  readonly versions: string;
  readonly output: string;
  readonly violations?: RenderOutcome['violations'];
}

const fileHashes = new Map<string, { stamp: string; hash: string }>();
/** The count starts above the limit, so that the first write of each process prunes the cache. */
let writtenSincePruning = Infinity;

function sha256(data: string | Buffer): string {
  return createHash('sha256').update(data).digest('hex');
}

function getRendersFolder(): string {
  return `${getCacheFolder()}/renders`;
}

/** Hashes a job's commands and the current content of its inputs. Returns undefined if the job must not be cached. */
export function computeCacheKey(job: RenderJob, disk: Disk): string | undefined {
  const { steps, stage, inputs, secrets, takesSecrets, decoding } = job;
  if (takesSecrets) return undefined;
  const hashes = [...inputs.keys()].map((path) => [path, hashFile(disk, path)]);
  // The output is filtered by what the decoder reads, which depends on the product's version and on the config.
  return sha256(JSON.stringify([version, FILTER_VERSION, decoding, steps, stage, secrets, hashes])) + EXTENSION;
}

export function readCached(key: string): CachedRun | undefined {
  return tryOrUndefined(() => {
    const file = `${getRendersFolder()}/${key}`;
    const text = readFileSync(file, 'utf8');
    // The first line is a checksum of the key and the body, which detects a damaged entry.
    const body = text.slice(text.indexOf('\n') + 1);
    if (!text.startsWith(`${sha256(key + body)}\n`)) return undefined;
    // Pruning deletes the least recently used entries, going by this timestamp.
    tryOrUndefined(() => {
      utimesSync(file, new Date(), new Date());
    });
    return JSON.parse(body) as CachedRun;
  });
}

export function writeCached(key: string, run: CachedRun): void {
  tryOrUndefined(() => {
    const body = JSON.stringify(run);
    mkdirSync(getRendersFolder(), { recursive: true, mode: 0o700 });
    // An existing entry is outdated or damaged, and may not be writable.
    rmSync(`${getRendersFolder()}/${key}`, { force: true, recursive: true });
    writeFileSync(`${getRendersFolder()}/${key}`, `${sha256(key + body)}\n${body}`, { mode: 0o600 });
    writtenSincePruning += body.length;
    if (writtenSincePruning > MAX_BYTES / 16) prune();
  });
}

/** Deletes the least recently used entries, until there is room for what may be written before the next pruning. */
function prune(): void {
  writtenSincePruning = 0;
  const entries = readdirSync(getRendersFolder()).flatMap((name) => {
    const stats = REAL_DISK.stat(`${getRendersFolder()}/${name}`);
    return stats ? [{ name, size: Math.max(stats.size, stats.blksize), used: stats.mtimeMs }] : [];
  });
  let room = MAX_BYTES * (15 / 16);
  for (const { name, size } of entries.sort((left, right) => right.used - left.used))
    if (!name.endsWith(EXTENSION) || (room -= size) < 0)
      rmSync(`${getRendersFolder()}/${name}`, { force: true, recursive: true });
}

function hashFile(disk: Disk, path: string): string | undefined {
  const stats = disk.stat(path);
  const stamp = getStamp(stats);
  if (!stats || stamp === undefined) return undefined;
  const cached = fileHashes.get(path);
  if (cached?.stamp === stamp) return cached.hash;
  const hash = tryOrUndefined(() => sha256(disk.readBytes(path))) ?? stamp;
  // A second write within the same tick of the clock would not change the stamp.
  if (Date.now() - stats.ctimeMs > 2000) fileHashes.set(path, { stamp, hash });
  return hash;
}
