import type { Share } from '../../../server/src/lsp/protocol';
import { element, scopeLink, section, sourceLink } from './dom';

const RESOURCES = [
  ['cpu', 'CPU'],
  ['memory', 'Memory'],
] as const;

/** A longer table would push the picture out of sight, and so comes after it. */
export const FEW_ROWS = 12;

/** Ranked bars, with one colour for each resource, so that it reads the same for any number of workloads. */
export function picture(shares: readonly Share[]): HTMLElement[] {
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
