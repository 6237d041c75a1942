import type { Share } from '../../../server/src/lsp/protocol';
import { element, scopeLink, section, sourceLink } from './dom';

const RESOURCES = [
  ['cpu', 'CPU'],
  ['memory', 'Memory'],
] as const;

/** A table with more rows would push the chart out of view, so it goes below the chart. */
export const MAX_ROWS_ABOVE_CHART = 12;

/**
 * Draws who requests what as ranked bars. Colours mark resources, not workloads, so any number of workloads is
 * readable.
 */
export function drawShares(shares: readonly Share[]): HTMLElement[] {
  if (shares.length < 2) return [];
  const longest = Math.max(...shares.flatMap(({ cpu, memory }) => [cpu.percent, memory.percent]));
  const rows = shares.map((share) => {
    const { name, note, scope, location } = share;
    const label = element('div', 'label', scope ? scopeLink(name, scope, name) : sourceLink(name, location));
    if (note && note !== name) label.append(element('span', 'note', ` ${note}`));
    const bars = RESOURCES.map(([resource, title]) => {
      const { text, percent } = share[resource];
      const bar = element('span', `fill ${resource}${(scope ?? location) ? '' : ' rest'}`);
      bar.style.setProperty('--length', String(percent / longest));
      const cell = element('div', 'share', bar, text);
      cell.title = `${Math.round(percent)}% of the ${title === 'CPU' ? title : resource} that is requested`;
      return cell;
    });
    return [label, ...bars];
  });
  const head = [element('div', 'label'), ...RESOURCES.map(([, title]) => element('b', '', title))];
  return [section('Where the requests go', element('div', 'picture', ...head, ...rows.flat()))];
}
