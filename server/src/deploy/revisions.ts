// Decides whether a revision that a deployer names means the working tree or a commit. The host asks git.
import type { Address } from '../render/address';
import { unsupportedGap, type Gap } from '../render/gap';

/** A revision as a deployer writes it. */
export interface Revision {
  readonly name: string;
  /** `any` is for a field that takes a branch, a tag, a commit or a range of tags. */
  readonly kind: 'any' | 'branch' | 'tag' | 'commit' | 'range';
  /** The field that holds the name. */
  readonly address: Address;
}

export interface RevisionQuery extends Pick<Revision, 'name' | 'kind'> {
  /** The top of the checkout. */
  readonly root: string;
}

export type RevisionAnswer =
  | { readonly type: 'branch' | 'absent' | 'no-checkout' }
  /** `mayBeOutdated` is set for a range in a shallow clone, which may lack a newer tag. */
  | { readonly type: 'commit'; readonly name: string; readonly commit: string; readonly mayBeOutdated?: boolean }
  /** Git could not be run. `isTag` is from git's own files. */
  | { readonly type: 'unknown'; readonly gap: Gap; readonly isTag: boolean };

/** What git has said about the revisions that deployers name. */
export interface Revisions {
  /** The answers by `toQueryKey`. */
  readonly answers: ReadonlyMap<string, RevisionAnswer>;
  /** The commits and submodules whose files could not be read, each with the reason as a clause. */
  readonly unreadable: ReadonlyMap<string, string>;
}

export const NO_REVISIONS: Revisions = { answers: new Map(), unreadable: new Map() };

export const COMMIT_ID = /^[\da-f]{7,64}$/i;
/** Matches a range of versions. Only the form `1.x` is also a valid name for a branch. */
const RANGE = /^(?!.*[{$])(?:.*[\s*^~<>|]|!?=|v?\d+(?:\.\d+)?\.[xX])/;
/** Matches a variable or a template action whose value is not known. */
const PLACEHOLDER = /\$\{|\{\{/;
/** Git need not be asked about these names, so most repositories never start it. */
const KNOWN_BRANCH = /^(?:|HEAD|main|master|refs\/(?!tags\/).*)$/;
const VERSION = /^v?\d+(?:\.\d+)*$|(?:^|[/@_-])v?\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/;
/** These branches are often named after a version. */
const VERSION_BRANCH = /^(?:releases?|hotfix|fix|feat(?:ure)?|support|stable|renovate|dependabot)[/-]/;
const PENDING: Gap = { cause: 'pending', reason: 'its revision has not been read yet' };

export function toQueryKey({ root, kind, name }: RevisionQuery): string {
  return [root, kind, name].join('\0');
}

export function isDefaultBranch({ name }: Revision): boolean {
  return /^(?:|HEAD|(?:refs\/heads\/)?(?:main|master))$/.test(name);
}

export function isKnownBranch({ name, kind }: Revision): boolean {
  return kind === 'branch' || (kind === 'any' && KNOWN_BRANCH.test(name));
}

/** Whether a name that git does not know is a pin, by its field or its form. Any other name may well be a branch. */
export function looksLikePin({ name, kind }: Revision): boolean {
  if (kind !== 'any' || name.startsWith('refs/tags/') || COMMIT_ID.test(name)) return true;
  return RANGE.test(name) || (VERSION.test(name) && !VERSION_BRANCH.test(name));
}

/** Whether a name stands for one revision, which a fetch could bring. */
export function isFetchable(revision: Revision): boolean {
  return !isRange(revision) && !PLACEHOLDER.test(revision.name);
}

export function isRange({ name, kind }: Pick<Revision, 'name' | 'kind'>): boolean {
  return kind === 'range' || (kind === 'any' && RANGE.test(name));
}

/** Says why a pin was not resolved, and what the user can do. The answer is undefined until git has been asked. */
export function describeUnresolved(revision: Revision, answer: RevisionAnswer | undefined): Gap {
  if (!answer || answer.type === 'unknown') return answer?.gap ?? PENDING;
  if (PLACEHOLDER.test(revision.name))
    return unsupportedGap(`it is pinned to ${revision.name}, whose value is not known`);
  const problem = isRange(revision) ? 'which matches no tag in this clone' : 'which was not found in this clone';
  const remedy = COMMIT_ID.test(revision.name) ? 'git fetch (with --unshallow in a shallow clone)' : 'git fetch --tags';
  return unsupportedGap(
    `it is pinned to ${revision.name}, ${problem}. Run ${remedy}, or check out the full history in CI (fetch-depth: 0)`,
  );
}
