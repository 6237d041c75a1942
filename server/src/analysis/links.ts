import { groupBy } from '../base/collections';
import type { AnalysisContext } from './context';
import type { Inputs } from './inputs';

// Through symbolic links, one file has several paths. Each is analysed in its own folder, and the user is told once.

/** All the paths of a file: the real one, and then the links in order. */
export function namesOfFile(
  { workspace: { inputs }, services: { memo } }: AnalysisContext,
  path: string,
): readonly string[] {
  const { links } = inputs;
  if (links.size === 0) return [path];
  const real = links.get(path) ?? path;
  return [real, ...(memo.get(links, linksByTarget, { links }).get(real) ?? [])];
}

/** The other paths of a file that come before this one, of those that the user is told about. */
export function earlierNamesOf(context: AnalysisContext, path: string, isShown: (path: string) => boolean): string[] {
  const names = namesOfFile(context, path);
  return names.slice(0, names.indexOf(path)).filter(isShown);
}

function linksByTarget({ links }: Pick<Inputs, 'links'>): Map<string | undefined, string[]> {
  return groupBy(links.keys().sort(), (path) => links.get(path));
}
