// An environment that is named after the folder of its deployers gets another name when they move.
import { isInside } from '../../base/paths';
import type { AnalysisContext } from '../context';
import type { Sides } from './moves';

/**
 * Whether a deployer that goes from one environment to another has only moved to another folder. A move to a sibling
 * folder that already was an environment, as from clusters/dev to clusters/prod, is a move to another cluster.
 */
export function mayBeSameEnvironment(
  { before, after }: Sides,
  earlier: string | undefined,
  later: string | undefined,
): boolean {
  const [from, to] = [folderOfEnvironment(before, earlier), folderOfEnvironment(after, later)];
  if (from === undefined || to === undefined) return false;
  return folderOfEnvironment(before, later) === undefined || isInside(from, to) || isInside(to, from);
}

function folderOfEnvironment({ workspace }: AnalysisContext, name: string | undefined): string | undefined {
  const { environmentFolders } = workspace.layout.plan;
  return name !== undefined && Object.hasOwn(environmentFolders, name) ? environmentFolders[name] : undefined;
}
