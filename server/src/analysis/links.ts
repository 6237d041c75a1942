import { groupBy } from '../base/collections';
import type { AnalysisContext } from './context';
import type { Inputs } from './inputs';

// Symbolic links give one file several paths. Each path is analysed in its own folder, but findings are reported once.

/** Lists all paths of a file: the real path first, and then the links in sorted order. */
export function listFileAliases({ workspace, services }: AnalysisContext, path: string): readonly string[] {
  const { links } = workspace.inputs;
  if (links.size === 0) return [path];
  const realPath = links.get(path) ?? path;
  return [realPath, ...(services.memo.get(links, groupLinksByTarget, { links }).get(realPath) ?? [])];
}

/** Lists the paths that come before `path` in `listFileAliases`, and for which `isShown` is true. */
export function listEarlierAliases(
  context: AnalysisContext,
  path: string,
  isShown: (path: string) => boolean,
): string[] {
  const aliases = listFileAliases(context, path);
  return aliases.slice(0, aliases.indexOf(path)).filter(isShown);
}

function groupLinksByTarget({ links }: Pick<Inputs, 'links'>): Map<string | undefined, string[]> {
  return groupBy(links.keys().sort(), (path) => links.get(path));
}
