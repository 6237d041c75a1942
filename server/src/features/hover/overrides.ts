import type { Analysis } from '../../analysis/analysis';
import { groupBy } from '../../base/collections';
import { nameOf } from '../../base/paths';
import type { Subject } from '../../capacity/predictions';
import type { Value } from '../../manifest/manifest';
import type { Focus } from '../focus';
import { joinLines, line, link, strong, toPlainText, type Block, type Line } from '../markup';
import { containerOf, labellerOf } from '../outcomes';
import { amountCell } from './cells';

const MOST_LISTED = 4;

/** The environments in which a request or a limit ends up as something else. */
export function describeOverrides(
  analysis: Analysis,
  path: string,
  { quantity, outcomes }: Focus,
  { amount }: Value,
): Block[] {
  if (!quantity || analysis.isOutdated(path)) return [];
  const labelOf = labellerOf(outcomes);
  const changed = outcomes.flatMap((outcome) => {
    const container = containerOf(outcome);
    const final = container?.resources[quantity.side].get(quantity.resource);
    const isSame = final !== undefined && final.quantity?.nanos === amount.quantity?.nanos;
    return container && !isSame
      ? [{ label: labelOf(outcome), cell: final ? amountCell({ analysis, path }, quantity, final) : ['removed'] }]
      : [];
  });
  const finals = [...groupBy(changed, ({ cell }) => toPlainText([cell])).values()].map(
    ([{ cell, label }, ...others]) => line`${cell} in ${label}${others.length > 0 ? ` +${others.length}` : ''}`,
  );
  const rest = finals.length > MOST_LISTED ? `, and ${finals.length - MOST_LISTED} more` : '';
  const lead = amount.quantity ? 'Overridden' : 'It becomes';
  return finals.length > 0 ? [line`${lead}: ${joinLines(finals.slice(0, MOST_LISTED), ', ')}${rest}.`] : [];
}

/** What sets a workload's count in place of the one that is hovered. */
export function describeOverrider(analysis: Analysis, { prediction: { count, podSet } }: Subject): Line {
  const setter = count && analysis.setterOf(count.origin);
  const name = count === podSet?.count ? nameOf(setter?.file ?? 'another file') : 'an autoscaler';
  return line`${strong('Overridden')} by ${link(name, setter)}. `;
}
