import picomatch from 'picomatch';
import { isInside, relativeTo } from '../base/paths';

/** A pattern that names a folder matches all that is inside it. */
export function matcherOf(folder: string, patterns: readonly string[]): (path: string) => boolean {
  const globs = patterns
    .map((pattern) => pattern.replace(/^\.?\/+|\/+$/g, '').replace(/^\.?$/, '**'))
    .flatMap((pattern) => [pattern, `${pattern}/**`]);
  if (globs.length === 0) return () => false;
  const matches = picomatch(globs, { dot: true, nonegate: true });
  return (path) => isInside(path, folder) && matches(relativeTo(folder, path));
}
