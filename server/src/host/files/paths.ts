import { resolve, sep } from 'node:path';

/** The engine's spelling: forward slashes, a lower-case drive letter, and no slash at the end. */
export function toEnginePath(systemPath: string, separator = sep): string {
  const path =
    separator === '\\'
      ? systemPath.replaceAll('\\', '/').replace(/^[A-Z]:/, (drive) => drive.toLowerCase())
      : systemPath;
  return path.replace(/\/$/, '');
}

export function toSystemPath(path: string): string {
  return path === '' || path.endsWith(':') ? `${path}/` : path;
}

export function resolveArgument(argument: string): string {
  return toEnginePath(resolve(argument));
}
