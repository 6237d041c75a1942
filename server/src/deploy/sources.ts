// Finds the folder on disk for a repository or a chart that a deployer, such as an Argo CD Application, names.
import { getOrCreate } from '../base/collections';
import type { Memo } from '../base/memo';
import { isInside, resolveFrom } from '../base/paths';
import { removeLogin } from '../base/redact';
import { failedGap, unfetchedGap, type Gap } from '../render/gap';
import { compareGitUrls, FETCHED_MARK, toCanonicalUrl, type Remote, type RemoteLocator } from '../render/remotes';
import type { Catalog } from '../render/renderers';
import type { Project } from '../targets/project';
import type { Checkout } from './checkout';
import type { ParsedDeclaration } from './declared-object';
import { PinResolver } from './pin-resolver';
import type { Revision, Revisions } from './revisions';

/** A git checkout, or a workspace folder that is not in a checkout. */
export interface Repository {
  readonly root: string;
  /** The URLs of its git remotes. */
  readonly urls: readonly string[];
}

/** Returns what a function makes of a file's text, which may be a template's. The result is kept until the text changes. */
export type TextDeriver = <T>(derive: (file: { text: string }) => T, path: string) => T | undefined;

/** The files of the workspace and of fetched copies, as deployment tools see them. */
export interface WorkspaceFiles {
  readonly catalog: Catalog;
  readonly locate: RemoteLocator;
  readonly revisions: Revisions;
  /** The declarations in each file, sorted by path. */
  readonly declarations: ReadonlyMap<string, readonly ParsedDeclaration[]>;
  /** The environment variables of the host's process, which may hold credentials. */
  readonly variables: Readonly<Record<string, string | undefined>>;
  /** Keeps what a tool parses from one plan to the next. */
  readonly memo: Memo;
  /** Returns the YAML and JSON files in a folder and its subfolders, sorted by path. */
  listManifestFiles(folder: string): readonly string[];
  /** Returns the other files there that the host has reported, whose text is not available. */
  listOtherFiles(folder: string): readonly string[];
  exists(path: string): boolean;
  readText(path: string): string | undefined;
  readonly deriveFromText: TextDeriver;
  /** Whether a file is neither ignored by the config nor part of a fetched copy. */
  isUserFile(path: string): boolean;
  isInWorkspace(path: string): boolean;
  findProject(path: string): Project;
  findRepository(path: string): Repository;
}

/** A URL that is assumed to be a local folder. An entry in the config's `sources` confirms it. */
export interface AssumedSource {
  readonly url: string;
  readonly folder: string;
  /** The file of a deployer that names the URL. */
  readonly home: string;
  /** The sentence that states the assumption in a finding. */
  readonly sentence: string;
}

/**
 * Resolves the sources of one plan, and records the files and folders that the host must read for it.
 * A `home` parameter is the deployer's file, which decides the repository and the config that apply.
 */
export class SourceResolver {
  readonly files = new Set<string>();
  /** The members of `files` that hold values, to which findings may be traced. */
  readonly valuesFiles = new Set<string>();
  /** The files of which only the existence matters. */
  readonly probedFiles = new Set<string>();
  readonly folders = new Set<string>();
  /** The remotes that were looked up in the cache, by the path of the file that marks a complete copy. */
  readonly remotes = new Map<string, Remote>();
  /** The assumed sources, by project, folder and URL. */
  readonly assumed = new Map<string, AssumedSource>();

  readonly pins: PinResolver;

  constructor(readonly workspace: WorkspaceFiles) {
    this.pins = new PinResolver(workspace.revisions);
  }

  /** Finds a repository at a revision. `path` is the folder in it that the deployer is going to read. */
  findGitRepository(url: string, revision: Revision, home: string, path = ''): Checkout | Gap {
    const remote = toGitRemote(url, revision);
    const local = this.findMapped(remote, home) ?? this.findOwnRepository(url, home, path);
    if (!local) return this.findFetchedCopy(remote, home);
    // The config may map a URL to a copy of another repository, which stands for every revision.
    return local.root === this.workspace.findRepository(home).root
      ? this.checkOut(local, url, revision, home, path)
      : local;
  }

  /** Returns the files of this repository at a revision. */
  checkOut(
    workingTree: Checkout,
    url: string | undefined,
    revision: Revision,
    home: string,
    path: string,
  ): Checkout | Gap {
    const findFetchedCopy = url ? () => this.findFetchedCopy(toGitRemote(url, revision), home) : undefined;
    return this.pins.checkOut(workingTree, { revision, path, findFetchedCopy });
  }

  /** A workspace without a git remote is assumed to be the repository if it has `expectedPath`. */
  private findOwnRepository(url: string, home: string, expectedPath: string): Checkout | undefined {
    const { root, urls } = this.workspace.findRepository(home);
    const urlComparisons = urls.map((localUrl) => compareGitUrls(localUrl, url));
    if (urlComparisons.includes('same')) return { root };
    if (urlComparisons.includes('likely'))
      return this.assume(url, root, home, 'this repository, whose git remote has the same path on another host');
    const path = resolveFrom(root, `./${expectedPath}`);
    if (urls.length === 0 && (this.workspace.exists(path) || this.workspace.listManifestFiles(path).length > 0))
      return this.assume(url, root, home, 'this repository, which has no git remote');
    return undefined;
  }

  /** Records that a URL is assumed to be a folder. `description` completes the sentence "Assumes that URL is". */
  assume(writtenUrl: string, folder: string, home: string, description: string): Checkout {
    const url = removeLogin(writtenUrl);
    const key = [this.workspace.findProject(home).root, folder, toCanonicalUrl(url)].join('\0');
    const create = (): AssumedSource => ({
      url,
      folder,
      home,
      sentence: `Assumes that ${url} is ${description}.`,
    });
    return { root: folder, assumption: getOrCreate(this.assumed, key, create).sentence };
  }

  findChart(remote: Remote, home: string): Checkout | Gap {
    return this.findMapped(remote, home) ?? this.findFetchedCopy(remote, home);
  }

  /** Returns the local folder that `sources` in the config gives for a remote. */
  findMapped(remote: Remote, home: string): Checkout | undefined {
    const { folder, isMapped } = this.workspace.locate(remote, home);
    return isMapped ? { root: folder } : undefined;
  }

  /** Returns the absolute path of a folder in a checkout, and asks the host to read that folder. */
  resolveFolder(checkout: Checkout, path: string): string | Gap {
    const folder = resolveFrom(checkout.root, `./${checkout.path ?? path}`);
    return isInside(folder, checkout.root)
      ? this.requestFolder(folder)
      : failedGap(`its path ${path} is outside the repository`);
  }

  /** Asks the host to read a folder, unless it does so anyway, and returns the folder. */
  requestFolder(folder: string): string {
    if (!this.workspace.isInWorkspace(folder)) this.folders.add(folder);
    return folder;
  }

  /** Resolves `path` from `folder`, or from the root if it starts with a slash. It must stay in the repository. */
  resolveFile({ root }: Checkout, path: string, folder = root): string | Gap {
    const file = resolveFrom(path.startsWith('/') ? root : folder, `./${path}`);
    return isInside(file, root) ? file : failedGap(`its file ${path} is outside the repository`);
  }

  /** Returns the text of a file. The plan is made again whenever that file changes. */
  readFile(path: string): string | undefined {
    this.files.add(path);
    return this.workspace.readText(path);
  }

  /** Whether a file exists. The host keeps track of a file that git ignores only for as long as it is asked about it. */
  isFile(path: string): boolean {
    this.probedFiles.add(path);
    return this.workspace.exists(path);
  }

  readValuesFile(path: string): string | undefined {
    this.valuesFiles.add(path);
    return this.readFile(path);
  }

  private findFetchedCopy(remote: Remote, home: string): Checkout | Gap {
    const { folder } = this.workspace.locate(remote, home);
    const mark = `${folder}/${FETCHED_MARK}`;
    this.remotes.set(mark, remote);
    return this.workspace.exists(mark) ? { root: folder } : unfetchedGap(remote);
  }
}

function toGitRemote(url: string, { name }: Revision): Remote {
  return { type: 'git', url, version: name === 'HEAD' ? '' : name };
}
