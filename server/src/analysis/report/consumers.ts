import type { Contribution } from '../../capacity/totals';
import { NOTHING, plus, type Total } from '../../kubernetes/objects/amount';
import { titleOf, type KubernetesObject } from '../../kubernetes/objects/objects';
import { nodeAt } from '../../syntax/tree';
import type { Context } from '../context';
import { sourceLocationOf } from '../diagnostics/locations';
import type { Consumer, Usage } from '../report-model';
import type { Location } from '../results';

/** The first line of an object, or of its source. */
export function startOf(context: Context, object: KubernetesObject): Location | undefined {
  return context.once(locateStart, object).location;
}

export function consumerOf(context: Context, { targetObject: { object } }: Contribution): Consumer {
  return { name: titleOf(object), location: startOf(context, object) };
}

export function usageOf(context: Context, amounts: readonly (readonly [Contribution, Total])[]): Usage {
  return {
    total: amounts.reduce((sum, [, total]) => plus(sum, total), NOTHING),
    parts: amounts.map(([contribution, total]) => ({ ...consumerOf(context, contribution), total })),
  };
}

function locateStart(context: Context, { origin }: KubernetesObject): { location?: Location } {
  const found = sourceLocationOf(context, { origin });
  if (!found) return {};
  const { source, manifest } = found;
  const start = (source.placeOf(manifest)?.offset ?? 0) + (nodeAt(manifest.root, found.origin.path)?.start ?? 0);
  return { location: { file: source.path, range: source.lines.rangeOf({ start, end: start }) } };
}
