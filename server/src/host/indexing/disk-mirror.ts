import type { Engine } from '../../analysis/engine';
import { VERBATIM, type FileContent } from '../../analysis/inputs';
import { groupBy } from '../../base/collections';
import { hashOf } from '../../base/persistent-map';
import type { Task } from '../../base/task';
import { ifPossible, stampOf, type Disk, type FileStats } from '../files/disk';
import { isStructural, readContent, readSearchedText, type Reader } from '../files/workspace-files';

/** What the engine needs of a file: its text where it may be a manifest, its text in any case, or only to know when it changes. */
export type FileNeed = 'text' | 'any text' | 'digest';
export type Progress = (done: number, total: number) => void;

export interface Wanted {
  readonly need: FileNeed;
  /** A listing found it, so no folder on its way is a link. */
  readonly isListed: boolean;
}

const LEAST_BATCH = 100;
/** A larger file is taken to have changed whenever it is written. */
const MOST_HASHED_BYTES = 2 ** 20;

/** Keeps the engine's copy of some files equal to the disk. */
export class DiskMirror {
  /** The files that may change with no event of their own, and where they really are. */
  readonly unwatched = new Map<string, string>();
  private readonly held = new Map<string, { need: FileNeed; stamp: string | undefined; link: string | undefined }>();

  constructor(
    private readonly engine: Engine,
    private readonly disk: Disk,
    private readonly wantedAt: (path: string) => Wanted | undefined,
    private readonly isWatched: (path: string) => boolean,
    /** A real path as the workspace spells it, since its folder may itself be behind a link. */
    private readonly inWorkspace: (real: string) => string,
  ) {}

  /** For an engine that has the same files as the other's. */
  startFrom({ held, unwatched }: DiskMirror): void {
    for (const [path, own] of held) this.held.set(path, { ...own });
    for (const [path, real] of unwatched) this.unwatched.set(path, real);
  }

  paths(): string[] {
    return [...this.held.keys()];
  }

  hasChanged(path: string): boolean {
    return this.held.get(path)?.stamp !== stampOf(this.disk.stat(path));
  }

  /** Times can be too coarse to show a second write, so a file that is known to be written is read whatever they say. */
  distrust(path: string): void {
    const held = this.held.get(path);
    if (held) held.stamp = '';
  }

  /** Reads those of the files that have changed, and drops those that are no longer wanted. Returns whether there were any. */
  *sync(paths: Iterable<string>, onProgress?: Progress): Task<boolean> {
    // What decides how files are read comes first and all at once, so that each file is parsed once.
    const groups = groupBy(new Set(paths), (path) => isStructural(path));
    const first = groups.get(true) ?? [];
    const ordered = [...first, ...(groups.get(false) ?? [])];
    let batch: [string, Version][] = [];
    let isChanged = false;
    for (const [done, path] of ordered.entries()) {
      const version = this.read(path);
      if (version) batch.push([path, version]);
      // Batches grow, since some of the work on each is in proportion to all the files before it.
      const isFull = done >= first.length && batch.length >= Math.max(LEAST_BATCH, done / 8);
      if (batch.length > 0 && (isFull || done === ordered.length - 1)) {
        yield* this.engine.load({
          disk: batch.map(([own, { content }]) => [own, content]),
          digests: batch.map(([own, { digest }]) => [own, digest]),
          searched: batch.map(([own, { searched }]) => [own, searched]),
          links: batch.map(([own, { link }]) => [own, link]),
        });
        [batch, isChanged] = [[], true];
      }
      onProgress?.(done + 1, ordered.length);
      yield;
    }
    return isChanged;
  }

  /** Undefined when the engine has it as it is. */
  private read(path: string): Version | undefined {
    const [wanted, held] = [this.wantedAt(path), this.held.get(path)];
    this.unwatched.delete(path);
    if (!wanted) return this.held.delete(path) && (held?.stamp ?? held?.link) !== undefined ? {} : undefined;
    const { disk } = this;
    const own = disk.linkStat(path);
    const isLink = own?.isSymbolicLink() === true;
    const stats = isLink ? disk.stat(path) : own;
    const real = wanted.isListed && !isLink ? path : disk.realPath(path);
    if (real !== path || !this.isWatched(path)) this.unwatched.set(path, real ?? path);

    const stamp = stampOf(stats);
    const target = real === undefined || real === path ? path : this.inWorkspace(real);
    const link = target === path ? undefined : target;
    this.held.set(path, { need: wanted.need, stamp, link });
    if (stamp === held?.stamp && link === held?.link && (stamp === undefined || wanted.need === held?.need))
      return undefined;
    // A folder has no version, but Kustomize resolves `..` from where it really is.
    if (!stats || stamp === undefined) return { link };
    // A JSON file that turns out not to be a manifest is then searched for sizes, without being read again.
    let text: string | undefined;
    const reader: Reader = { readText: () => (text ??= disk.readText(path)), readBytes: disk.readBytes.bind(disk) };
    const version = versionOf(reader, path, stats, stamp, wanted.need);
    const searched = wanted.isListed && !version.content ? readSearchedText(reader, path, stats) : undefined;
    return { ...version, searched, link };
  }
}

interface Version {
  readonly content?: FileContent | undefined;
  readonly digest?: string | undefined;
  readonly searched?: string | undefined;
  readonly link?: string | undefined;
}

function versionOf(disk: Reader, path: string, stats: FileStats, stamp: string, need: FileNeed): Version {
  if (need !== 'digest') {
    const content = readContent(disk, path, stats, need === 'any text');
    // The text of a file that is no manifest is not kept, though a render may read it.
    return { content, digest: content === '' || typeof content === 'object' ? stamp : undefined };
  }
  const isTemplate = path.includes('/templates/');
  const bytes = stats.size <= MOST_HASHED_BYTES ? ifPossible(() => disk.readBytes(path)) : undefined;
  const text = bytes?.toString(isTemplate ? 'utf8' : 'latin1');
  if (text === undefined) return { digest: stamp };
  return { digest: isTemplate ? VERBATIM + text : `${text.length} ${hashOf(text)}` };
}
