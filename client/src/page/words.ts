// The text sections that several pages share.
import type { FitVerdict, Report, TargetView } from '../../../server/src/lsp/protocol';
import { element, section, sourceLink } from './dom';

const MAX_LISTED = 100;

export function drawVerdict({ summary, answer, isTrouble }: FitVerdict): HTMLElement {
  return element('p', 'verdict', `${summary} `, element('span', isTrouble ? 'over' : '', answer));
}

export function drawProgress({ done, total }: NonNullable<Report['progress']>): HTMLElement {
  const bar = element('progress', '');
  if (total > 0) Object.assign(bar, { max: total, value: done });
  const count = total > 0 ? `: ${done} of ${total}` : '';
  return element('label', 'progress', `Rendering charts and overlays${count}. The figures are not final.`, bar);
}

export function drawNotCounted(entries: TargetView['notCounted']): HTMLElement[] {
  const items = entries
    .slice(0, MAX_LISTED)
    .map(({ name, location, namespace, reason }) =>
      element(
        'li',
        '',
        sourceLink(name, location),
        element('span', 'note', `${namespace && ` in ${namespace}`}: ${reason}`),
      ),
    );
  if (entries.length > items.length) items.push(element('li', '', `${entries.length - items.length} more`));
  return items.length > 0 ? [section('Not counted', element('ul', '', ...items))] : [];
}
