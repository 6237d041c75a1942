import type { Bar, NodesView, QuotaView, Share } from '../../../server/src/lsp/protocol';
import { element, linkedItem, note, scopeLink, section, sourceLink } from './dom';

const PHASES_NOTE =
  '"Rollout" is the total while all workloads are updated at once. "Autoscaled" is the total with every autoscaler at its maximum.';

export function drawQuotas(quotas: readonly QuotaView[]): HTMLElement[] {
  const blocks = quotas.flatMap(({ name, namespace, location, lines }) => [
    element('h3', '', sourceLink(name, location), element('span', 'note', namespace && ` in ${namespace}`)),
    ...lines.map(({ key, hard, steady, rollout, autoscaled }) => {
      const ifDifferent = (bar: Bar): Bar | undefined => (bar.figure === steady.figure ? undefined : bar);
      const bars = { Steady: steady, Rollout: ifDifferent(rollout), Autoscaled: ifDifferent(autoscaled) };
      return drawBarGroup(`${key}: ${hard}`, bars);
    }),
  ]);
  return quotas.length > 0 ? [section('Quotas', ...blocks, note(PHASES_NOTE))] : [];
}

export function drawNodes({ title, lines, note: text, evictionOrder, evictionAssumption }: NodesView): HTMLElement {
  const groups = lines.map(({ resource, allocatable, requests, limits }) =>
    drawBarGroup(`${resource}: ${allocatable} allocatable`, { Requests: requests, Limits: limits }),
  );
  const order = evictionOrder.map(({ name, reason, location }) => linkedItem(name, location, ` ${reason}`));
  const evictions = [element('h3', '', 'Likely eviction order'), element('ol', '', ...order), note(evictionAssumption)];
  return section(title, ...groups, note(text), ...(order.length > 0 ? evictions : []));
}

function drawBarGroup(title: string, barsByLabel: Record<string, Bar | undefined>): HTMLElement {
  const bars = Object.entries(barsByLabel);
  const fullWidthPercent = Math.max(100, ...bars.map(([, bar]) => bar?.percent ?? 0));
  const rows = bars.flatMap(([label, bar]) => {
    if (!bar) return [];
    // Only current requests can be rejected. An excess of limits, a rollout or scaling may never take effect.
    const tone = bar.over ? (label === 'Steady' || label === 'Requests' ? 'over' : 'caution') : '';
    const track = bar.figure === 'none' ? element('span', '') : drawTrack(bar, fullWidthPercent, tone);
    return [element('span', 'note', label), track, element('span', tone, bar.figure)];
  });
  return element('div', 'bars', element('h4', '', title), ...rows);
}

/** Draws a stacked bar, with a line at 100% of the quota or of the allocatable amount. */
function drawTrack({ segments }: Bar, fullWidthPercent: number, tone: string): HTMLElement {
  const segmentNodes = segments.map((segment) => {
    const segmentNode = element('span', 'segment');
    segmentNode.style.width = `${(100 * segment.percent) / fullWidthPercent}%`;
    segmentNode.title = `${segment.name}: ${segment.amount}`;
    return segmentNode;
  });
  const ceiling = element('span', 'ceiling');
  ceiling.style.left = `${(100 * 100) / fullWidthPercent}%`;
  const node = element('div', `track ${tone}`, ...segmentNodes, ceiling);
  node.setAttribute('role', 'img');
  node.setAttribute('aria-label', segmentNodes.map(({ title }) => title).join(', ') || 'Nothing');
  return node;
}

const RESOURCES = ['cpu', 'memory'] as const;

/** A table with more rows would push the chart out of view, so it goes below the chart. */
export const MAX_ROWS_ABOVE_CHART = 12;

/** Draws who requests what as ranked bars. Colours mark resources, so that any number of workloads is readable. */
export function drawShares(shares: readonly Share[]): HTMLElement[] {
  if (shares.length < 2) return [];
  const largestPercent = Math.max(...shares.flatMap(({ cpu, memory }) => [cpu.percent, memory.percent]));
  const rows = shares.map((share) => {
    const { name, note, scope, location } = share;
    const label = element('div', 'label', scope ? scopeLink(name, scope, name) : sourceLink(name, location));
    if (note && note !== name) label.append(element('span', 'note', ` ${note}`));
    const bars = RESOURCES.map((resource) => {
      const { text, percent } = share[resource];
      // The bar that links to nothing combines the smallest requesters, and gets the class `rest`.
      const bar = element('span', `fill ${resource}${(scope ?? location) ? '' : ' rest'}`);
      bar.style.setProperty('--length', String(percent / largestPercent));
      const cell = element('div', 'share', bar, text);
      cell.title = `${Math.round(percent)}% of the ${resource === 'cpu' ? 'CPU' : resource} that is requested`;
      return cell;
    });
    return [label, ...bars];
  });
  const head = [element('div', 'label'), element('b', '', 'CPU'), element('b', '', 'Memory')];
  return [section('Largest requests', element('div', 'picture', ...head, ...rows.flat()))];
}
