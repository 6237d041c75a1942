import picomatch from 'picomatch';
import { isInside, relativeTo, toForwardSlashes } from '../base/paths';

/** An environment may be named by its folder, which can be written as `./envs/prod/` or with backslashes. */
export function normalizeEnvironmentName(name: string): string {
  return toForwardSlashes(name).replace(/^\.\/(?=.)|(?<=.)\/$/g, '');
}

/** A pattern that names a folder matches all that is inside it. */
export function matcherOf(folder: string, patterns: readonly string[]): (path: string) => boolean {
  const globs = patterns
    .flatMap(listReadings)
    .map(tidied)
    .flatMap((pattern) => [pattern, `${pattern}/**`]);
  if (globs.length === 0) return () => false;
  const matches = picomatch(globs, { dot: true, nonegate: true });
  return (path) => isInside(path, folder) && matches(relativeTo(folder, path));
}

/** The pattern for a relative path, whatever characters it has. */
export function patternFor(path: string): string {
  return path === '.' ? '**' : path.replace(/[\\*?[\]{}()|]/g, '\\$&');
}

/** Whether one pattern takes in all that another does, as far as their spelling shows. */
export function covers(outer: string, inner: string): boolean {
  const [wide, narrow] = [shortest(keepOnlyEscapes(outer)), shortest(keepOnlyEscapes(inner))];
  // Read as a path, a pattern stands for all that it matches.
  return wide === narrow || matcherOf('', [wide])(`/${narrow.replace(/\\(.)/g, '$1')}`);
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

function tidied(pattern: string): string {
  return pattern.replace(/^\.?\/+|\/+$/g, '').replace(/^\.?$/, '**');
}

/** `apps/*` and `apps/**` match the same files as `apps`. */
function shortest(pattern: string): string {
  return tidied(`/${tidied(pattern)}`.replace(/(?:\/\*\*)*(?:\/\*)?$/, ''));
}
