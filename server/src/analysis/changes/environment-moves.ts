// An environment that is named after the folder of its deployers gets another name when they move.
import { isInside } from '../../base/paths';
import type { AnalysisContext } from '../context';
import type { Sides } from './moves';

/**
 * Whether two environment names are one environment whose folder of deployers has moved, and so changed its name. A
 * move to a sibling folder that already was an environment, such as from clusters/dev to clusters/prod, is a move to
 * another cluster.
 */
export function mayBeSameEnvironment(
  { before, after }: Sides,
  earlier: string | undefined,
  later: string | undefined,
): boolean {
  const [from, to] = [findEnvironmentFolder(before, earlier), findEnvironmentFolder(after, later)];
  if (from === undefined || to === undefined) return false;
  return findEnvironmentFolder(before, later) === undefined || isInside(from, to) || isInside(to, from);
}

function findEnvironmentFolder({ workspace }: AnalysisContext, name: string | undefined): string | undefined {
  const { environmentFolders } = workspace.layout.plan;
  return name !== undefined && Object.hasOwn(environmentFolders, name) ? environmentFolders[name] : undefined;
}
