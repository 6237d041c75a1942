import picomatch from 'picomatch';
import { isInside, relativeTo, toForwardSlashes } from '../base/paths';

/** An environment may be named by its folder, which can be written as `./envs/prod/` or with backslashes. */
export function normalizeEnvironmentName(name: string): string {
  return toForwardSlashes(name).replace(/^\.\/(?=.)|(?<=.)\/$/g, '');
}

/** Compiles globs that are relative to `folder`. A pattern that names a folder matches everything inside it. */
export function compileMatcher(folder: string, patterns: readonly string[]): (path: string) => boolean {
  const globs = patterns
    .flatMap(listReadings)
    .map(normalizePattern)
    .flatMap((pattern) => [pattern, `${pattern}/**`]);
  if (globs.length === 0) return () => false;
  const matches = picomatch(globs, { dot: true, nonegate: true });
  return (path) => isInside(path, folder) && matches(relativeTo(folder, path));
}

/** Returns a glob that matches exactly this relative path, with any special characters escaped. */
export function toLiteralPattern(path: string): string {
  return path === '.' ? '**' : path.replace(/[\\*?[\]{}()|]/g, '\\$&');
}

/** Whether `outer` matches every file that `inner` matches, judged by the text of the patterns alone. */
export function covers(outer: string, inner: string): boolean {
  const [wide, narrow] = [simplifyPattern(keepOnlyEscapes(outer)), simplifyPattern(keepOnlyEscapes(inner))];
  // The inner pattern is tested as if it were a path.
  return wide === narrow || compileMatcher('', [wide])(`/${narrow.replace(/\\(.)/g, '$1')}`);
}

export function isNarrower(pattern: string, other: string): boolean {
  return covers(other, pattern) && !covers(pattern, other);
}

/**
 * A backslash before a glob character is ambiguous: it is a separator in `envs\*.yaml` and an escape in `apps \(new\)`.
 * The pattern matches in either reading.
 */
function listReadings(pattern: string): string[] {
  return [...new Set([keepOnlyEscapes(pattern), toForwardSlashes(pattern)])];
}

/** Turns each backslash that cannot be an escape into a slash. */
function keepOnlyEscapes(pattern: string): string {
  return pattern.replace(/\\([\\*?[\]{}()|!+@])?/g, (escape, escaped?: string) => (escaped ? escape : '/'));
}

/** Strips a leading `./` or `/` and trailing slashes. A pattern for the folder itself becomes `**`. */
function normalizePattern(pattern: string): string {
  return pattern.replace(/^\.?\/+|\/+$/g, '').replace(/^\.?$/, '**');
}

/** Removes trailing wildcards, because `apps/*` and `apps/**` match the same files as `apps`. */
function simplifyPattern(pattern: string): string {
  return normalizePattern(`/${normalizePattern(pattern)}`.replace(/(?:\/\*\*)*(?:\/\*)?$/, ''));
}
