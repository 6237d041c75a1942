// Decides which files the deployers use. No release is guessed from the keys of such a file.
import { groupBy } from '../../base/collections';
import { readData } from '../declared-object';
import type { Expansion, PlanInputs } from '../expansion';
import { matchesPattern } from '../path-patterns';

/** A deployer that is not followed, such as that of a chart that is not fetched, still uses the files that it names. */
export function matchFilesInUse(expansion: Expansion, inputs: PlanInputs): (path: string) => boolean {
  const { claims, sources, unfollowed, gaps } = expansion;
  // A deployer that is still being evaluated may name any file.
  if (gaps.some(({ gap }) => gap.cause === 'pending')) return () => true;
  const patterns = [...unfollowed].flatMap(([deployer, { deployment, gap }]) => {
    const { root } = inputs.findRepository(deployment.home);
    return deployer.tool.listPaths(readData(deployer), () => root, gap).filter(({ kind }) => kind === 'file');
  });
  const byText = groupBy(patterns, ({ text }) => text);
  const withWildcards = [...byText.values()].flatMap(([pattern]) => (pattern.text.includes('*') ? pattern : []));
  return (path) =>
    claims.has(path) ||
    sources.files.has(path) ||
    byText.has(path) ||
    withWildcards.some((pattern) => matchesPattern(pattern, path));
}
