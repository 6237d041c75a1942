// Where on disk a repository or a chart is that a deployer names.
import { isInside, resolveFrom } from '../base/paths';
import { broken, unfetched, type Gap } from '../render/gap';
import { FETCHED_MARK, type Remote } from '../render/remotes';
import { compareGitUrls } from '../render/repository-identity';
import type { Ground } from './ground';

export interface Checkout {
  readonly root: string;
  /** Where the path that was asked for really is, if it is a copy. */
  readonly path?: string;
  /** Why it may be another repository after all. */
  readonly doubt?: string | undefined;
  /** Whether Flux leaves a file out of the source's artifact. */
  readonly isExcluded?: (file: string) => boolean;
  /** The folders that Flux fills from other repositories. */
  readonly includedFolders?: readonly string[];
}

const NO_REMOTE = 'That this repository is its source is a guess, since it has no git remote.';
const SIMILAR_REMOTE =
  'Assumes that its source is this repository, whose git remote has the same path on another host.';

/** Finds sources for one plan, and keeps count of what the host must read for it. */
export class Sources {
  readonly files = new Set<string>();
  /** The remotes that are looked for in the cache, by the path of their mark. */
  readonly marks = new Map<string, Remote>();
  readonly folders = new Set<string>();

  constructor(readonly ground: Ground) {}

  own(home: string): Checkout {
    return { root: this.ground.repositoryOf(home).root };
  }

  /** `path` is one that the repository is expected to have. */
  git(url: string, version: string, home: string, path = ''): Checkout | Gap {
    const remote: Remote = { type: 'git', url, version: version === 'HEAD' ? '' : version };
    const { root, urls } = this.ground.repositoryOf(home);
    const mapped = this.mapped(remote, home);
    if (mapped) return mapped;
    const matches = urls.map((one) => compareGitUrls(one, url));
    if (matches.includes('same')) return { root };
    if (matches.includes('likely')) return { root, doubt: SIMILAR_REMOTE };
    const here = resolveFrom(root, `./${path}`);
    if (urls.length === 0 && (this.ground.exists(here) || this.ground.filesBelow(here).length > 0))
      return { root, doubt: NO_REMOTE };
    return this.copyOf(remote, home);
  }

  chart(remote: Remote, home: string): Checkout | Gap {
    return this.mapped(remote, home) ?? this.copyOf(remote, home);
  }

  mapped(remote: Remote, home: string): Checkout | undefined {
    const { folder, isMapped } = this.ground.locate(remote, home);
    return isMapped ? { root: folder } : undefined;
  }

  /** A folder of a checkout, whose files are wanted from now on. */
  folderIn({ root, path: original }: Checkout, path: string): string | Gap {
    const folder = resolveFrom(root, `./${original ?? path}`);
    return isInside(folder, root) ? this.wanted(folder) : broken(`its path ${path} leaves the repository`);
  }

  /** Has the host read a folder that it would not otherwise. */
  wanted(folder: string): string {
    if (!this.ground.isInWorkspace(folder)) this.folders.add(folder);
    return folder;
  }

  /** Neither Argo CD nor Flux reads values from outside the repository. `path` starts at `folder`. */
  fileIn({ root }: Checkout, path: string, folder = root): string | Gap {
    const file = resolveFrom(path.startsWith('/') ? root : folder, `./${path}`);
    return isInside(file, root) ? file : broken(`its file ${path} leaves the repository`);
  }

  /** The text of a file that steers the plan. */
  read(path: string): string | undefined {
    this.files.add(path);
    return this.ground.textOf(path);
  }

  private copyOf(remote: Remote, home: string): Checkout | Gap {
    const { folder } = this.ground.locate(remote, home);
    const mark = `${folder}/${FETCHED_MARK}`;
    this.marks.set(mark, remote);
    return this.ground.exists(mark) ? { root: folder } : unfetched(remote);
  }
}
