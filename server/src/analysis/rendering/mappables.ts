import { compareText, uniqueBy } from '../../base/collections';
import { isInside, relativeTo } from '../../base/paths';
import { patternFor } from '../../config/patterns';
import { homeOf } from '../../render/renderer';
import type { Mappable } from '../results';
import type { Workspace } from '../workspace/workspace';
import { environmentOf } from './wanted';

/** The environments of what is in a folder, and the overlays and charts that nothing deploys, as far as they are known. */
export function mappablesIn({ layout, projects }: Workspace, folder: string): Mappable[] {
  const { root } = projects.projectOf(`${folder}/`);
  const isHere = (path: string): boolean => isInside(path, folder) && projects.projectOf(path).root === root;
  const rendered = [...layout.renderables.values()]
    .filter((one) => !one.mayFail && !one.deployment?.isScout && [homeOf(one), one.file].some(isHere))
    .map((one): Mappable => {
      const environment = environmentOf(one);
      return environment === undefined ? { match: patternFor(relativeTo(root, one.folder)) } : { environment };
    });
  const placed = [...layout.plan.placements].flatMap(([path, own]) =>
    own.filter(({ home }) => isHere(home) || isHere(path)),
  );
  const all = [...rendered, ...placed.map(({ environment }) => ({ environment }))];
  const keyOf = (one: Mappable): string => JSON.stringify(one);
  return uniqueBy(all, keyOf).sort((left, right) => compareText(keyOf(left), keyOf(right)));
}
