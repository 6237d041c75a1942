// Finds the files of a source that is this repository: the working tree, or the commit that the deployer is pinned to.
import { isInside, resolveFrom } from '../base/paths';
import type { WrittenPin } from '../render/deployment';
import { unsupportedGap, type Gap } from '../render/gap';
import { getCommitFolder } from '../targets/pins';
import type { Checkout } from './checkout';
import {
  describeUnresolved,
  isDefaultBranch,
  isFetchable,
  isKnownBranch,
  looksLikePin,
  toQueryKey,
  type Revision,
  type RevisionQuery,
  type Revisions,
} from './revisions';

export interface PinRequest {
  readonly revision: Revision;
  /** The folder of the repository that the deployer is going to read. */
  readonly path: string;
  /** Looks for a copy of the revision in the cache. It is absent if the repository's URL is not known. */
  readonly findFetchedCopy?: (() => Checkout | Gap) | undefined;
}

export class PinResolver {
  /** What the host must ask git for the plan, by `toQueryKey`. */
  readonly queries = new Map<string, RevisionQuery>();
  private found: WrittenPin[] = [];
  private readonly branches: Revision[] = [];
  private ignoresPins = false;

  constructor(private readonly revisions: Revisions) {}

  /** Returns the result of `plan`, and the pins that it met outside any nested call of this method. */
  collect<T>(plan: () => T, ignoresPins = this.ignoresPins): [result: T, pins: WrittenPin[]] {
    const outer = [this.found, this.ignoresPins] as const;
    [this.found, this.ignoresPins] = [[], ignoresPins];
    const collected: [T, WrittenPin[]] = [plan(), this.found];
    [this.found, this.ignoresPins] = outer;
    return collected;
  }

  /** Returns the files of a revision. HEAD, a branch and a name that may well be a branch mean the working tree. */
  checkOut(workingTree: Checkout, request: PinRequest): Checkout | Gap {
    const { revision, path } = request;
    if (this.ignoresPins) return workingTree;
    if (isKnownBranch(revision)) return this.followBranch(revision, workingTree);
    const query = { root: workingTree.root, kind: revision.kind, name: revision.name };
    this.queries.set(toQueryKey(query), query);
    const answer = this.revisions.answers.get(toQueryKey(query));
    if (answer?.type === 'commit') {
      const { name, commit, mayBeOutdated } = answer;
      const folder = getCommitFolder(workingTree.root, commit);
      this.found.push({ name, commit, folder, address: revision.address });
      const inShallowClone = `Assumes that ${name} is the newest tag that matches ${revision.name}, because the clone is shallow.`;
      const assumption = workingTree.assumption ?? (mayBeOutdated ? inShallowClone : undefined);
      return this.findUnreadable(name, resolveFrom(folder, `./${path}`)) ?? { root: folder, assumption };
    }
    const isPin = (answer?.type === 'unknown' && answer.isTag) || looksLikePin(revision);
    if (answer?.type === 'branch' || !isPin) return this.followBranch(revision, workingTree);
    if (answer?.type === 'no-checkout') {
      const assumption = `Assumes that the files match revision ${revision.name}, because the folder is not a git repository.`;
      return { ...workingTree, assumption };
    }
    return this.checkOutFetched(request, describeUnresolved(revision, answer));
  }

  /** Returns the branches that `checkOut` has met since the last call. */
  takeBranches(): Revision[] {
    return this.branches.splice(0);
  }

  private followBranch(revision: Revision, workingTree: Checkout): Checkout {
    if (!isDefaultBranch(revision)) this.branches.push(revision);
    return workingTree;
  }

  /** A revision that git cannot supply may have been fetched into the cache. */
  private checkOutFetched({ revision, findFetchedCopy }: PinRequest, gap: Gap): Checkout | Gap {
    const copy = gap.cause === 'unsupported' && isFetchable(revision) ? findFetchedCopy?.() : undefined;
    const folder = copy && 'root' in copy ? copy.root : undefined;
    this.found.push({ name: revision.name, commit: undefined, folder, address: revision.address });
    return copy && 'cause' in copy ? { ...copy, reason: gap.reason } : (copy ?? gap);
  }

  private findUnreadable(name: string, folder: string): Gap | undefined {
    for (const [unreadable, reason] of this.revisions.unreadable)
      if (isInside(folder, unreadable) || isInside(unreadable, folder))
        return unsupportedGap(`it is pinned to ${name}, but ${reason}`);
    return undefined;
  }
}
