// Where on disk a repository or a chart is that a deployer names.
import { isInside, resolveFrom } from '../base/paths';
import { broken, unfetched, type Gap } from '../render/gap';
import { FETCHED_MARK, type Remote } from '../render/remotes';
import { compareGitUrls } from '../render/repository-identity';
import type { WorkspaceFiles } from './ground';

export interface Checkout {
  readonly root: string;
  /** Where the path that was asked for really is, if it is a copy. */
  readonly path?: string;
  /** Why it may be another repository after all. */
  readonly assumption?: string | undefined;
  /** Whether Flux leaves a file out of the source's artifact. */
  readonly isExcluded?: (file: string) => boolean;
  /** The folders that Flux fills from other repositories. */
  readonly includedFolders?: readonly string[];
}

const NO_REMOTE = 'That this repository is its source is a guess, since it has no git remote.';
const SIMILAR_REMOTE =
  'Assumes that its source is this repository, whose git remote has the same path on another host.';

/** Finds sources for one plan, and keeps count of what the host must read for it. */
export class SourceResolver {
  readonly files = new Set<string>();
  /** The remotes that are looked for in the cache, by the path of their mark. */
  readonly remotes = new Map<string, Remote>();
  readonly folders = new Set<string>();

  constructor(readonly workspace: WorkspaceFiles) {}

  getOwnRepository(home: string): Checkout {
    return { root: this.workspace.findRepository(home).root };
  }

  /** `path` is one that the repository is expected to have. */
  findGitRepository(url: string, version: string, home: string, path = ''): Checkout | Gap {
    const remote: Remote = { type: 'git', url, version: version === 'HEAD' ? '' : version };
    const { root, urls } = this.workspace.findRepository(home);
    const mapped = this.findMapped(remote, home);
    if (mapped) return mapped;
    const matches = urls.map((one) => compareGitUrls(one, url));
    if (matches.includes('same')) return { root };
    if (matches.includes('likely')) return { root, assumption: SIMILAR_REMOTE };
    const here = resolveFrom(root, `./${path}`);
    if (urls.length === 0 && (this.workspace.exists(here) || this.workspace.listManifestFiles(here).length > 0))
      return { root, assumption: NO_REMOTE };
    return this.findFetchedCopy(remote, home);
  }

  findChart(remote: Remote, home: string): Checkout | Gap {
    return this.findMapped(remote, home) ?? this.findFetchedCopy(remote, home);
  }

  findMapped(remote: Remote, home: string): Checkout | undefined {
    const { folder, isMapped } = this.workspace.locate(remote, home);
    return isMapped ? { root: folder } : undefined;
  }

  /** A folder of a checkout, whose files are wanted from now on. */
  resolveFolder({ root, path: original }: Checkout, path: string): string | Gap {
    const folder = resolveFrom(root, `./${original ?? path}`);
    return isInside(folder, root) ? this.requestFolder(folder) : broken(`its path ${path} leaves the repository`);
  }

  /** Has the host read a folder that it would not otherwise. */
  requestFolder(folder: string): string {
    if (!this.workspace.isInWorkspace(folder)) this.folders.add(folder);
    return folder;
  }

  /** Neither Argo CD nor Flux reads values from outside the repository. `path` starts at `folder`. */
  resolveFile({ root }: Checkout, path: string, folder = root): string | Gap {
    const file = resolveFrom(path.startsWith('/') ? root : folder, `./${path}`);
    return isInside(file, root) ? file : broken(`its file ${path} leaves the repository`);
  }

  /** The text of a file that steers the plan. */
  readFile(path: string): string | undefined {
    this.files.add(path);
    return this.workspace.readText(path);
  }

  private findFetchedCopy(remote: Remote, home: string): Checkout | Gap {
    const { folder } = this.workspace.locate(remote, home);
    const mark = `${folder}/${FETCHED_MARK}`;
    this.remotes.set(mark, remote);
    return this.workspace.exists(mark) ? { root: folder } : unfetched(remote);
  }
}
