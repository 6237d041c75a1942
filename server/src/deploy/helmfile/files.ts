// Resolves and reads the files that a Helmfile names. Nothing outside its repository is read.
import { getOrCreate } from '../../base/collections';
import { getBaseName, getFolder, isInside, relativeTo, resolveFrom } from '../../base/paths';
import { redact, removeLogin } from '../../base/redact';
import { compileGoPathPattern } from '../globs';
import type { SourceResolver } from '../sources';
import type { Unknown, Unknowns } from './unknowns';

const REMOTE = /^[\w+.-]{2,}:[:/]/;
const WILDCARD = /[*?[]/;

export class HelmfileFiles {
  /** The files whose text has gone into the state or into a template. */
  readonly used = new Set<string>();
  private readonly listings = new Map<string, string[]>();

  constructor(
    private readonly sources: SourceResolver,
    private readonly unknowns: Unknowns,
    readonly root: string,
  ) {}

  /** Returns the absolute form of a path that is written in a Helmfile, or why it cannot be read. */
  resolve(folder: string, written: string): string | Unknown {
    const unknown = this.unknowns.find(written);
    if (unknown) return { need: unknown.need };
    if (REMOTE.test(written))
      return { need: `the remote file ${redact(removeLogin(written))}, which is not downloaded` };
    const path = resolveFrom(folder, written);
    return isInside(path, this.root) && !/\/\.git(?:\/|$)/i.test(path.slice(this.root.length))
      ? path
      : { need: `the file ${written}, which is outside the repository`, isOutside: true };
  }

  /** Returns the existing files that a path or a glob names, in Helmfile's order. */
  expand(path: string): string[] {
    const start = path.slice(this.root.length).search(WILDCARD);
    if (start < 0) return this.isFile(path) ? [path] : [];
    const base = getFolder(path.slice(0, this.root.length + start));
    const matches = compileGoPathPattern(path.slice(base.length + 1));
    return this.listFilesBelow(base).filter((file) => matches(file.slice(base.length + 1)));
  }

  isFile(path: string): boolean {
    return this.sources.isFile(path);
  }

  isFolder(path: string): boolean {
    return this.listFilesBelow(path).length > 0;
  }

  /** Returns the files directly in a folder. */
  listFiles(folder: string): string[] {
    return this.listFilesBelow(folder).filter((path) => getFolder(path) === folder);
  }

  /** Returns the names in a folder, each with whether it is a folder. */
  listEntries(folder: string): Map<string, boolean> {
    const paths = this.listFilesBelow(folder).map((path) => relativeTo(folder, path).split('/'));
    return new Map(paths.map(([name = '', ...rest]) => [name, rest.length > 0]));
  }

  /** Returns the `_*.tpl` files, whose definitions the templates of a folder can use. */
  listHelpers(folder: string): string[] {
    return this.listFiles(folder).filter((path) => /^_.*\.tpl$/.test(getBaseName(path)));
  }

  /** Reads a Helmfile or values, to which findings may be traced. */
  readValues(path: string): string | undefined {
    this.used.add(path);
    // A Helmfile's text is known from its declaration before the host supplies it, which saves making one plan.
    const declared = this.sources.workspace.declarations.get(path)?.find(({ manifest }) => !manifest);
    return this.sources.readValuesFile(path) ?? declared?.text;
  }

  readText(path: string): string | undefined {
    this.used.add(path);
    return this.sources.readFile(path);
  }

  /** Reads a secrets file, of which only the keys are used. */
  readKeys(path: string): string | undefined {
    return this.sources.readFile(path);
  }

  describe(path: string): string {
    return relativeTo(this.root, path);
  }

  describeMissing(path: string): Unknown {
    return { need: `the file ${this.describe(path)}, which does not exist` };
  }

  private listFilesBelow(folder: string): string[] {
    const { workspace } = this.sources;
    return getOrCreate(this.listings, folder, () => {
      this.sources.requestFolder(folder);
      return [...new Set([...workspace.listManifestFiles(folder), ...workspace.listOtherFiles(folder)])].sort();
    });
  }
}
