import type { Engine } from '../../analysis/engine';
import { VERBATIM, type FileContent } from '../../analysis/inputs';
import { groupBy } from '../../base/collections';
import { hashString } from '../../base/persistent-map';
import type { Task } from '../../base/task';
import { getStamp, tryOrUndefined, type Disk, type FileStats } from '../files/disk';
import { isConfigOrEntryFile, readContent, readSearchedText, type ContentReader } from '../files/workspace-files';

/** What the engine needs of a file: the text if it may be a manifest, the text in any case, a digest, or its name. */
export type FileNeed = 'text' | 'any text' | 'digest' | 'name';
export type OnScanProgress = (done: number, total: number) => void;

export interface FileRequest {
  readonly need: FileNeed;
  /** Whether the file was found by listing a workspace folder, so that none of its parent folders is a link. */
  readonly isListed: boolean;
}

const MIN_BATCH_SIZE = 100;
/** A larger file is not hashed, and counts as changed whenever it is written. */
const MAX_HASHED_BYTES = 2 ** 20;

/** Keeps the engine's copy of some files equal to the disk. */
export class DiskMirror {
  /** The real path of each file that can change without a file event for its own path. */
  readonly unwatched = new Map<string, string>();
  private readonly entries = new Map<string, { need: FileNeed; stamp: string | undefined; link: string | undefined }>();

  constructor(
    private readonly engine: Engine,
    private readonly disk: Disk,
    private readonly findRequest: (path: string) => FileRequest | undefined,
    private readonly isWatched: (path: string) => boolean,
    /** Respells a real path from its workspace folder, which may itself be behind a link. */
    private readonly toWorkspacePath: (real: string) => string,
  ) {}

  /** Copies the state of another mirror, whose engine has the same files. */
  copyFrom({ entries, unwatched }: DiskMirror): void {
    for (const [path, entry] of entries) this.entries.set(path, { ...entry });
    for (const [path, real] of unwatched) this.unwatched.set(path, real);
  }

  paths(): string[] {
    return [...this.entries.keys()];
  }

  hasChanged(path: string): boolean {
    return this.entries.get(path)?.stamp !== getStamp(this.disk.stat(path));
  }

  /** Makes the next `sync` read a file again, because timestamps can be too coarse to show a second write. */
  invalidate(path: string): void {
    const entry = this.entries.get(path);
    if (entry) entry.stamp = '';
  }

  /** Reads the given files if they have changed, and drops those no longer needed. Returns whether anything changed. */
  *sync(paths: Iterable<string>, onProgress?: OnScanProgress): Task<boolean> {
    // Files such as Chart.yaml decide how others are parsed, so they come first, and in one batch.
    const groups = groupBy(new Set(paths), (path) => isConfigOrEntryFile(path));
    const firstBatch = groups.get(true) ?? [];
    const ordered = [...firstBatch, ...(groups.get(false) ?? [])];
    let batch: [string, FileVersion][] = [];
    let isChanged = false;
    for (const [done, path] of ordered.entries()) {
      const version = this.read(path);
      if (version) batch.push([path, version]);
      // Batches grow, because part of the cost of a batch is proportional to the number of files before it.
      const isFull = done >= firstBatch.length && batch.length >= Math.max(MIN_BATCH_SIZE, done / 8);
      if (batch.length > 0 && (isFull || done === ordered.length - 1)) {
        yield* this.engine.load({
          disk: batch.map(([file, { content }]) => [file, content]),
          digests: batch.map(([file, { digest }]) => [file, digest]),
          searchedTexts: batch.map(([file, { searched }]) => [file, searched]),
          links: batch.map(([file, { link }]) => [file, link]),
        });
        [batch, isChanged] = [[], true];
      }
      onProgress?.(done + 1, ordered.length);
      yield;
    }
    return isChanged;
  }

  /** Returns a file's new version, which is empty if the file is gone, or undefined if nothing has changed. */
  private read(path: string): FileVersion | undefined {
    const [request, entry] = [this.findRequest(path), this.entries.get(path)];
    this.unwatched.delete(path);
    // A file that is no longer needed gets an empty version, but only if the engine was given something for it.
    if (!request) return this.entries.delete(path) && (entry?.stamp ?? entry?.link) !== undefined ? {} : undefined;
    const { disk } = this;
    const linkStats = disk.linkStat(path);
    const isLink = linkStats?.isSymbolicLink() === true;
    const stats = isLink ? disk.stat(path) : linkStats;
    const real = request.isListed && !isLink ? path : disk.realPath(path);
    if (real !== path || !this.isWatched(path)) this.unwatched.set(path, real ?? path);

    const stamp = getStamp(stats);
    const target = real === undefined || real === path ? path : this.toWorkspacePath(real);
    const link = target === path ? undefined : target;
    this.entries.set(path, { need: request.need, stamp, link });
    if (stamp === entry?.stamp && link === entry?.link && (stamp === undefined || request.need === entry?.need))
      return undefined;
    // A folder has no content, but its link matters, because Kustomize resolves `..` from the real path.
    if (!stats || stamp === undefined) return { link };
    if (request.need === 'name') return { digest: stamp, link };
    // A JSON file that turns out not to be a manifest is then searched for sizes, without being read again.
    let text: string | undefined;
    const reader: ContentReader = {
      readText: () => (text ??= disk.readText(path)),
      readBytes: disk.readBytes.bind(disk),
    };
    const version = readVersion(reader, path, stats, stamp, request.need);
    const searched = request.isListed && !version.content ? readSearchedText(reader, path, stats) : undefined;
    return { ...version, searched, link };
  }
}

interface FileVersion {
  readonly content?: FileContent | undefined;
  readonly digest?: string | undefined;
  readonly searched?: string | undefined;
  readonly link?: string | undefined;
}

function readVersion(disk: ContentReader, path: string, stats: FileStats, stamp: string, need: FileNeed): FileVersion {
  if (need !== 'digest') {
    const content = readContent(disk, path, stats, need === 'any text');
    // The text of a file that is not a manifest is dropped, but a render may read the file, so it needs a digest.
    return { content, digest: content === '' || typeof content === 'object' ? stamp : undefined };
  }
  const isTemplate = path.includes('/templates/');
  const bytes = stats.size <= MAX_HASHED_BYTES ? tryOrUndefined(() => disk.readBytes(path)) : undefined;
  const text = bytes?.toString(isTemplate ? 'utf8' : 'latin1');
  if (text === undefined) return { digest: stamp };
  return { digest: isTemplate ? VERBATIM + text : `${text.length} ${hashString(text)}` };
}
