// A pin is a tag or a commit of the user's own repository that a deployer, such as an Argo CD Application, names.
// The files of a commit have paths beside the checkout, such as /src/shop@pinned-1a2b…/values.yaml, which are not on disk.

export interface Pin {
  /** The tag, or the abbreviated commit. */
  readonly name: string;
  /** Undefined if the clone lacks the revision. */
  readonly commit: string | undefined;
  /** The folder that stands for the root of the repository at that revision, if its files are available. */
  readonly folder: string | undefined;
}

const NEXT_REVISION = "'s next revision";
const MARK = '@pinned-';
const COMMIT_SUFFIX = /@pinned-([\da-f]{40,64})(?![\da-f])/;

export function getCommitFolder(root: string, commit: string): string {
  return root + MARK + commit;
}

/** Returns the checkout, the commit and the commit's folder for a path, or undefined if the path is not in a commit. */
export function splitPinnedPath(path: string): { root: string; commit: string; folder: string } | undefined {
  const match = path.includes(MARK) ? COMMIT_SUFFIX.exec(path) : null;
  if (!match) return undefined;
  const [root, commit] = [path.slice(0, match.index), match[1] ?? ''];
  return { root, commit, folder: getCommitFolder(root, commit) };
}

export function isPinnedPath(path: string): boolean {
  return splitPinnedPath(path) !== undefined;
}

/** Replaces each path in a commit with the same path in the working tree. The text may be a path or a message. */
export function toWorkingTree(text: string): string {
  return text.includes(MARK) ? text.replace(new RegExp(COMMIT_SUFFIX, 'g'), '') : text;
}

/** Returns the names of some pins for a message. */
export function formatPins(pins: readonly Pin[]): string {
  return [...new Set(pins.map(({ name }) => name))].join(' + ');
}

/** Returns a text such as "prod at v1.2.0", or the name alone if there are no pins. */
export function appendPins(name: string, pins: readonly Pin[] = []): string {
  return pins.length > 0 ? `${name} at ${formatPins(pins)}` : name;
}

/** Names the target that checks the working tree's version of what an environment deploys from a pin. */
export function toNextRevision(environment: string): string {
  return toCurrentRevision(environment) + NEXT_REVISION;
}

/** Reverses `toNextRevision`. Any other name stays as it is. */
export function toCurrentRevision(environment: string): string {
  return environment.endsWith(NEXT_REVISION) ? environment.slice(0, -NEXT_REVISION.length) : environment;
}
