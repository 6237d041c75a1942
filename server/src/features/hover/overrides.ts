import type { Analysis } from '../../analysis/analysis';
import { groupBy } from '../../base/collections';
import { nameOf } from '../../base/paths';
import type { Subject } from '../../capacity/predictions';
import type { Value } from '../../manifest/manifest';
import type { Focus } from '../focus';
import { joinLines, line, link, strong, toPlainText, type Block, type Line } from '../markup';
import { createLabeller, findContainer } from '../outcomes';
import { buildAmountCell } from './cells';

const MAX_OVERRIDES_LISTED = 4;

/** Lists the environments in which a request or a limit ends up with a different value. */
export function describeOverrides(
  analysis: Analysis,
  path: string,
  { quantity, outcomes }: Focus,
  { amount }: Value,
): Block[] {
  if (!quantity || analysis.isOutdated(path)) return [];
  const getLabel = createLabeller(outcomes);
  const changed = outcomes.flatMap((outcome) => {
    const container = findContainer(outcome);
    const final = container?.resources[quantity.side].get(quantity.resource);
    const isSame = final !== undefined && final.quantity?.nanos === amount.quantity?.nanos;
    return container && !isSame
      ? [{ label: getLabel(outcome), cell: final ? buildAmountCell({ analysis, path }, quantity, final) : ['removed'] }]
      : [];
  });
  const finals = [...groupBy(changed, ({ cell }) => toPlainText([cell])).values()].map(
    ([{ cell, label }, ...others]) => line`${cell} in ${label}${others.length > 0 ? ` +${others.length}` : ''}`,
  );
  const rest = finals.length > MAX_OVERRIDES_LISTED ? `, and ${finals.length - MAX_OVERRIDES_LISTED} more` : '';
  const lead = amount.quantity ? 'Overridden' : 'It becomes';
  return finals.length > 0 ? [line`${lead}: ${joinLines(finals.slice(0, MAX_OVERRIDES_LISTED), ', ')}${rest}.`] : [];
}

/** Names the file or the autoscaler that overrides the hovered replica count. */
export function describeOverrider(analysis: Analysis, { prediction: { count, podSet } }: Subject): Line {
  const setter = count && analysis.setterOf(count.origin);
  const name = count === podSet?.count ? nameOf(setter?.file ?? 'another file') : 'an autoscaler';
  return line`${strong('Overridden')} by ${link(name, setter)}. `;
}
