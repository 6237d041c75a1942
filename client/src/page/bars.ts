import type { Bar, NodesView, QuotaView } from '../../../server/src/lsp/protocol';
import { element, note, section, sourceLink } from './dom';

const PHASES_NOTE = 'Rollout: every workload surges at once. Autoscaled: every autoscaler is at its maximum.';

export function drawQuotas(quotas: readonly QuotaView[]): HTMLElement[] {
  const blocks = quotas.flatMap(({ name, namespace, location, lines }) => [
    element('h3', '', sourceLink(name, location), element('span', 'note', namespace && ` in ${namespace}`)),
    ...lines.map(({ key, hard, steady, rollout, autoscaled }) => {
      const unlessSameAsSteady = (bar: Bar): Bar | undefined => (bar.figure === steady.figure ? undefined : bar);
      return drawBarGroup(`${key}: ${hard}`, [
        ['Steady', steady],
        ['Rollout', unlessSameAsSteady(rollout)],
        ['Autoscaled', unlessSameAsSteady(autoscaled)],
      ]);
    }),
  ]);
  return quotas.length > 0 ? [section('Quotas', ...blocks, note(PHASES_NOTE))] : [];
}

export function drawNodes({ title, lines, note: text, evictionOrder, evictionAssumption }: NodesView): HTMLElement {
  const groups = lines.map(({ resource, allocatable, requests, limits }) =>
    drawBarGroup(`${resource}: ${allocatable} allocatable`, [
      ['Requests', requests],
      ['Limits', limits],
    ]),
  );
  const order = evictionOrder.map(({ name, reason, location }) =>
    element('li', '', sourceLink(name, location), element('span', 'note', ` ${reason}`)),
  );
  const evictions = [element('h3', '', 'Likely eviction order'), element('ol', '', ...order), note(evictionAssumption)];
  return section(title, ...groups, note(text), ...(order.length > 0 ? evictions : []));
}

function drawBarGroup(title: string, bars: readonly [string, Bar | undefined][]): HTMLElement {
  const scale = Math.max(100, ...bars.map(([, bar]) => bar?.percent ?? 0));
  const rows = bars.flatMap(([label, bar]) => {
    if (!bar) return [];
    // Only current requests can be rejected. An excess of limits, a rollout or scaling may never take effect.
    const tone = bar.over ? (label === 'Steady' || label === 'Requests' ? 'over' : 'caution') : '';
    const drawn = bar.figure === 'none' ? element('span', '') : drawTrack(bar, scale, tone);
    return [element('span', 'note', label), drawn, element('span', tone, bar.figure)];
  });
  return element('div', 'bars', element('h4', '', title), ...rows);
}

function drawTrack({ segments }: Bar, scale: number, tone: string): HTMLElement {
  const parts = segments.map((segment) => {
    const part = element('span', 'segment');
    part.style.width = `${(100 * segment.percent) / scale}%`;
    part.title = `${segment.name}: ${segment.amount}`;
    return part;
  });
  const ceiling = element('span', 'ceiling');
  ceiling.style.left = `${(100 * 100) / scale}%`;
  const node = element('div', `track ${tone}`, ...parts, ceiling);
  node.setAttribute('role', 'img');
  node.setAttribute('aria-label', parts.map(({ title }) => title).join(', ') || 'Nothing');
  return node;
}
