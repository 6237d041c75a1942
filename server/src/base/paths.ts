// A path here is absolute, with forward slashes on every system.

export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function isInside(path: string, folder: string): boolean {
  return path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/');
}

/** The folder itself, then each one above it. */
export function* ancestorsOf(folder: string): Generator<string> {
  for (let current = folder; ; current = folderOf(current)) {
    yield current;
    if (current === '') return;
  }
}

export function isBelowAny(path: string, folders: { has(folder: string): boolean }): boolean {
  return [...ancestorsOf(folderOf(path))].some((folder) => folders.has(folder));
}

export function sharedFolder(left: string, right: string): string {
  let folder = left;
  while (folder !== '' && !isInside(right, folder)) folder = folderOf(folder);
  return folder;
}

export function resolveFrom(folder: string, relative: string): string {
  let path = relative.startsWith('/') ? '' : folder;
  for (const part of relative.split('/')) {
    if (part === '..') path = folderOf(path);
    else if (part !== '' && part !== '.') path = `${path}/${part}`;
  }
  return path;
}

/** Short where it can be: relative inside the folder, and unchanged outside it. */
export function relativeTo(folder: string, path: string): string {
  if (path === folder) return '.';
  return isInside(path, folder) ? path.slice(folder.length + 1) : path;
}

/** The items whose folder shares the deepest folder with `folder`. */
export function nearestTo<T>(folder: string, items: readonly T[], folderOfItem: (item: T) => string): T[] {
  if (items.length < 2) return [...items];
  const depths = items.map((item) => sharedFolder(folder, folderOfItem(item)).length);
  const deepest = depths.reduce((most, depth) => Math.max(most, depth), 0);
  return items.filter((_, index) => depths[index] === deepest);
}

/** Converts an absolute path, as the operating system spells it, to the engine's spelling. */
export function toEnginePath(systemPath: string): string {
  const isWindowsPath = /^(?:[a-z]:|\\\\)/i.test(systemPath);
  const path = isWindowsPath
    ? systemPath.replaceAll('\\', '/').replace(/^[A-Z]:/, (drive) => drive.toLowerCase())
    : systemPath;
  return path.replace(/\/$/, '');
}

export function toSystemPath(path: string): string {
  return path === '' || path.endsWith(':') ? `${path}/` : path;
}
