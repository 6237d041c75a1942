import { compareText, uniqueBy } from '../../base/collections';
import { relativeTo } from '../../base/paths';
import { patternFor } from '../../config/patterns';
import { homeOf } from '../../render/renderer';
import type { Mappable } from '../results';
import type { Workspace } from '../workspace/workspace';
import { environmentOf } from './wanted';

/** A project's environments, and the overlays and charts that nothing deploys, as far as they are known. */
export function mappablesIn({ layout, projects }: Workspace, root: string): Mappable[] {
  const isInProject = (path: string): boolean => projects.projectOf(path).root === root;
  const rendered = [...layout.renderables.values()]
    .filter((one) => !one.mayFail && !one.deployment?.isScout && isInProject(homeOf(one)))
    .map((one): Mappable => {
      const environment = environmentOf(one);
      return environment === undefined ? { match: patternFor(relativeTo(root, one.folder)) } : { environment };
    });
  const placed = [...layout.plan.placements.values()].flat().filter(({ home }) => isInProject(home));
  const all = [...rendered, ...placed.map(({ environment }) => ({ environment }))];
  const keyOf = (one: Mappable): string => JSON.stringify(one);
  return uniqueBy(all, keyOf).sort((left, right) => compareText(keyOf(left), keyOf(right)));
}
