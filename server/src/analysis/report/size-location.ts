import type { Location } from '../results';
import { SIDES } from '../../kubernetes/objects/amount';
import { isWritten } from '../../kubernetes/objects/pod';
import type { Prediction } from '../../kubernetes/predict';
import { AnalysisContext } from '../context';
import { findSetter, findSourceLocation, toFileLocation } from '../diagnostics/locations';
import { locateObject } from './sums';

/**
 * Finds the most specific file that sets one of a workload's requests, limits or its replica count. If no file sets any,
 * finds the place where the first container's resources belong.
 */
export function locateSizes(
  context: AnalysisContext,
  { object, podSet }: Prediction,
): { location?: Location | undefined } {
  const blocks = [
    podSet?.spec?.resources ?? [],
    podSet?.spec?.containers.filter(isWritten).map(({ resources }) => resources) ?? [],
  ].flat();
  const amounts = SIDES.flatMap((side) => blocks.flatMap((block) => [...block[side].values()]));
  const fields = [...amounts.filter(({ via }) => !via), ...(podSet?.count.written ? [podSet.count] : [])];
  const [best] = fields
    .flatMap(({ origin }) => findSetter(context, origin) ?? [])
    .sort((left, right) => left.layer - right.layer);
  const isRendered = object.origin.document.render !== undefined;
  const [block] = isRendered ? blocks : [];
  const found = best ?? (block && findSourceLocation(context, { origin: block.origin, onKey: true }));
  return { location: found?.exact ? toFileLocation(found) : locateObject(context, object) };
}
