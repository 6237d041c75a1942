import type { Contribution } from '../../capacity/totals';
import { NOTHING, plus, type Total } from '../../kubernetes/objects/amount';
import { titleOf, type KubernetesObject } from '../../kubernetes/objects/objects';
import { nodeAt } from '../../syntax/tree';
import type { AnalysisContext } from '../context';
import { sourceLocationOf } from '../diagnostics/locations';
import type { Breakdown } from '../report-model';
import type { Location } from '../results';

/** Returns the location of an object's first line or, for a rendered object, that of its source. */
export function locateObject(context: AnalysisContext, object: KubernetesObject): Location | undefined {
  return context.once(locateStart, object).location;
}

/** Adds up the amounts, and lists them with the largest first. */
export function buildBreakdown(
  context: AnalysisContext,
  amounts: readonly (readonly [Pick<Contribution, 'targetObject'>, Total])[],
): Breakdown {
  return {
    total: amounts.reduce((sum, [, total]) => plus(sum, total), NOTHING),
    parts: amounts
      .map(
        ([
          {
            targetObject: { object },
          },
          total,
        ]) => ({ name: titleOf(object), location: locateObject(context, object), total }),
      )
      .sort((left, right) => Number(right.total.nanos - left.total.nanos)),
  };
}

function locateStart(context: AnalysisContext, { origin }: KubernetesObject): { location?: Location } {
  const found = sourceLocationOf(context, { origin });
  if (!found) return {};
  const { source, manifest } = found;
  const start = (source.manifestOf(manifest)?.offset ?? 0) + (nodeAt(manifest.root, found.origin.path)?.start ?? 0);
  return { location: { file: source.path, range: source.lines.rangeOf({ start, end: start }) } };
}
