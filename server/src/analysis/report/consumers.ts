import type { Contribution } from '../../capacity/totals';
import { NOTHING, plus, type Total } from '../../kubernetes/objects/amount';
import { titleOf, type KubernetesObject } from '../../kubernetes/objects/objects';
import { nodeAt } from '../../syntax/tree';
import type { AnalysisContext } from '../context';
import { sourceLocationOf } from '../diagnostics/locations';
import type { Usage } from '../report-model';
import type { Location } from '../results';

/** The first line of an object, or of its source. */
export function startOf(context: AnalysisContext, object: KubernetesObject): Location | undefined {
  return context.once(locateStart, object).location;
}

/** The largest part comes first. */
export function usageOf(
  context: AnalysisContext,
  amounts: readonly (readonly [Pick<Contribution, 'targetObject'>, Total])[],
): Usage {
  return {
    total: amounts.reduce((sum, [, total]) => plus(sum, total), NOTHING),
    parts: amounts
      .map(
        ([
          {
            targetObject: { object },
          },
          total,
        ]) => ({ name: titleOf(object), location: startOf(context, object), total }),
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
