// Every path in the program is an engine path: absolute, with forward slashes on every system, and with no slash at the end.
// Its root is '' on POSIX. On Windows the root is a drive or a network share, in lower case: `c:` or `//server/share`.

const WINDOWS_ROOT = /^(?:[a-z]:|\/\/[^/]+\/[^/]+)(?=\/|$)/i;

export function getRoot(path: string): string {
  return WINDOWS_ROOT.exec(path)?.[0] ?? '';
}

export function getFolder(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

export function getBaseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function isAbsolute(path: string): boolean {
  return path.startsWith('/') || getRoot(path) !== '';
}

/** A folder counts as inside itself. */
export function isInside(path: string, folder: string): boolean {
  return path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/');
}

export function isInsideAny(path: string, folders: readonly string[]): boolean {
  return folders.some((folder) => isInside(path, folder));
}

/** Yields the folder and then each one above it. The last is always '', which on Windows lies above all roots. */
export function* listAncestors(folder: string): Generator<string> {
  for (let current = folder; ; current = getFolder(current)) {
    yield current;
    if (current === '') return;
  }
}

/** Returns the nearest folder, from this one up to its root, that passes the test. */
export function findAncestor(folder: string, isWanted: (ancestor: string) => boolean): string | undefined {
  const root = getRoot(folder);
  return [...listAncestors(folder)].find((ancestor) => ancestor.length >= root.length && isWanted(ancestor));
}

export function isBelowAny(path: string, folders: { has(folder: string): boolean }): boolean {
  return [...listAncestors(getFolder(path))].some((folder) => folders.has(folder));
}

/** Returns the deepest folder that contains both paths. */
export function findCommonFolder(left: string, right: string): string {
  let folder = left;
  while (folder !== '' && !isInside(right, folder)) folder = getFolder(folder);
  return folder;
}

/** Returns the items whose folders have the longest common prefix with `folder`. */
export function selectNearest<T>(folder: string, items: readonly T[], getItemFolder: (item: T) => string): T[] {
  if (items.length < 2) return [...items];
  const depths = items.map((item) => findCommonFolder(folder, getItemFolder(item)).length);
  const deepest = depths.reduce((most, depth) => Math.max(most, depth), 0);
  return items.filter((_, index) => depths[index] === deepest);
}

/** Resolves a path that is written in a file, by the rules of the system that `folder` is on. */
export function resolveFrom(folder: string, writtenPath: string): string {
  const folderRoot = getRoot(folder);
  const text = folderRoot === '' ? writtenPath : toForwardSlashes(writtenPath);
  const writtenRoot = folderRoot && getRoot(text).toLowerCase();
  // A network share counts only on the folder's server, as Windows would log in to any server that a repository names.
  const hasRoot = /^.:$/.test(writtenRoot) || (writtenRoot !== '' && getFolder(writtenRoot) === getFolder(folderRoot));
  const [root, rest] = hasRoot ? [writtenRoot, text.slice(writtenRoot.length)] : [folderRoot, text];
  let path = hasRoot || text.startsWith('/') ? root : folder;
  for (const part of rest.split('/')) {
    if (part === '..') path = path === root ? root : getFolder(path);
    else if (part !== '' && part !== '.') path = `${path}/${part}`;
  }
  return path;
}

/** Returns a relative path for what is inside the folder, and the path unchanged for what is outside. */
export function relativeTo(folder: string, path: string): string {
  if (path === folder) return '.';
  return isInside(path, folder) ? path.slice(folder.length + 1) : path;
}

/** Returns a relative path that may start with `..`. A path on another drive stays absolute, and the folder itself is ''. */
export function toRelativePath(folder: string, path: string): string {
  if (getRoot(folder) !== getRoot(path)) return path;
  const commonFolder = findCommonFolder(folder, path);
  const listPartsBelow = (inner: string): string[] => inner.slice(commonFolder.length).split('/').slice(1);
  return [...listPartsBelow(folder).map(() => '..'), ...listPartsBelow(path)].join('/');
}

/** Replaces each run of backslashes with one slash, except the pair that starts a network share. */
export function toForwardSlashes(path: string): string {
  return path.replace(/^\\\\/, '//').replace(/\\+/g, '/');
}

/** Converts an absolute path from the operating system's spelling. On POSIX a backslash is part of a name, and stays. */
export function toEnginePath(systemPath: string): string {
  if (!/^(?:[a-z]:|\\\\)/i.test(systemPath)) return systemPath.replace(/\/$/, '');
  // The prefixes \\?\ and \\?\UNC\ only lift the limit on a path's length.
  const path = toForwardSlashes(systemPath).replace(/^\/\/\?\/(unc\/)?/i, (_, share?: string) => (share ? '//' : ''));
  return path.replace(WINDOWS_ROOT, (root) => root.toLowerCase()).replace(/\/$/, '');
}

/** Adds the slash that the operating system needs after a root: `c:` alone means the drive's current folder. */
export function toSystemPath(path: string): string {
  return path === getRoot(path) ? `${path}/` : path;
}

/** Converts the Windows paths in a program's error message. Each is taken to end at a quote, a colon or the line's end. */
export function toEnginePathsInText(text: string): string {
  return text.replace(/(?:\b[a-z]:|(?<=^|[\s'"])\\)\\[^'":\r\n]+/gi, toEnginePath);
}
