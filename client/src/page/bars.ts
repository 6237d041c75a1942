import type { Bar, NodesView, QuotaView, Segment } from '../../../server/src/lsp/protocol';
import { element, sourceLink } from './dom';

const COLOURS = 6;

/** A workload keeps its colour in every bar of a section. */
class Palette {
  private readonly seen = new Map<string, Segment>();

  classOf(segment: Segment): string {
    if (!this.seen.has(segment.name)) this.seen.set(segment.name, segment);
    return `colour-${[...this.seen.keys()].indexOf(segment.name) % COLOURS}`;
  }

  legend(): HTMLElement {
    const items = [...this.seen.values()].map((one) =>
      element('li', '', element('span', `swatch ${this.classOf(one)}`), sourceLink(one.name, one.location)),
    );
    return element('ul', 'legend', ...items);
  }
}

export function quotaSection({ name, location, lines }: QuotaView): HTMLElement {
  const palette = new Palette();
  const groups = lines.map(({ key, hard, steady, rollout, autoscaled }) =>
    barGroup(
      `${key}: ${hard}`,
      [
        ['Steady', steady],
        ['Rollout', rollout],
        ['Autoscaled', autoscaled],
      ],
      palette,
    ),
  );
  return element(
    'section',
    '',
    element('h3', '', 'ResourceQuota ', sourceLink(name, location)),
    ...groups,
    palette.legend(),
  );
}

export function nodesSection({ title, lines, note, evictionOrder, evictionAssumption }: NodesView): HTMLElement {
  const palette = new Palette();
  const groups = lines.map(({ resource, allocatable, requests, limits }) =>
    barGroup(
      `${resource}: ${allocatable} allocatable`,
      [
        ['Requests', requests],
        ['Limits', limits],
      ],
      palette,
    ),
  );
  const order = evictionOrder.map(({ name, reason, location }) =>
    element('li', '', sourceLink(name, location), element('span', 'note', ` ${reason}`)),
  );
  const evictions = [
    element('h3', '', 'Likely eviction order'),
    element('ol', '', ...order),
    element('p', 'note', evictionAssumption),
  ];
  return element(
    'section',
    '',
    element('h2', '', title),
    element('p', 'note', note),
    ...groups,
    palette.legend(),
    ...(order.length > 0 ? evictions : []),
  );
}

function barGroup(title: string, bars: readonly [string, Bar | undefined][], palette: Palette): HTMLElement {
  const scale = Math.max(100, ...bars.map(([, bar]) => bar?.percent ?? 0));
  const rows = bars.flatMap(([label, bar]) => {
    if (!bar) return [];
    const figure = element('span', bar.over ? (label === 'Limits' ? 'caution' : 'over') : '', bar.figure);
    return [element('span', 'note', label), track(bar, scale, palette), figure];
  });
  return element('div', 'bars', element('h4', '', title), ...rows);
}

function track({ segments }: Bar, scale: number, palette: Palette): HTMLElement {
  const parts = segments.map((segment) => {
    const part = element('span', `segment ${palette.classOf(segment)}`);
    part.style.width = `${(100 * segment.percent) / scale}%`;
    part.title = `${segment.name}: ${segment.amount}`;
    return part;
  });
  const ceiling = element('span', 'ceiling');
  ceiling.style.left = `${(100 * 100) / scale}%`;
  const node = element('div', 'track', ...parts, ceiling);
  node.setAttribute('role', 'img');
  node.setAttribute('aria-label', parts.map(({ title }) => title).join(', ') || 'Nothing');
  return node;
}
