// The page that shows what this branch changes. The server sends the same blocks that `diff` prints.
import type { Block, ChangesAnswer, Inline, Line } from '../../../server/src/lsp/protocol';
import { commandLink, element, fetchLink, sourceLink, type Child } from './dom';
import { drawProgress } from './sections';

const TAGS = { code: 'code', strong: 'strong', emphasis: 'em' } as const;

export function drawChangesPage(answer: ChangesAnswer): Child[] {
  if ('progress' in answer) return [drawProgress(answer.progress)];
  const chooseBase = commandLink('chooseBase', 'Choose another base');
  if ('obstacle' in answer) return [element('p', '', answer.obstacle), element('p', '', chooseBase)];
  const { headline, blocks, notes, canFetch, baseline } = answer;
  return [
    element('p', 'note', `Compared with ${baseline}. `, chooseBase),
    element('p', 'verdict', element('span', headline.isTrouble ? 'over' : '', headline.text)),
    ...(canFetch ? [element('p', '', fetchLink())] : []),
    element('div', 'changes', ...blocks.map(drawBlock)),
    element('div', 'note', ...notes.map(drawBlock)),
  ];
}

function drawBlock(block: Block): HTMLElement {
  if ('heading' in block) return element('h2', '', block.heading);
  if ('list' in block) return element('ul', '', ...block.list.map((item) => element('li', '', ...drawLine(item))));
  // Only hovers draw a chart. Elsewhere its caption takes its place.
  if ('chart' in block) return element('p', '', block.chart.caption);
  if (!('table' in block)) return element('p', '', ...drawLine(block));
  const [head = [], ...rows] = block.table;
  const drawRow = (tag: 'th' | 'td', cells: readonly Line[]): HTMLElement =>
    element('tr', '', ...cells.map((cell) => element(tag, '', ...drawLine(cell))));
  const body = element('tbody', '', ...rows.map((row) => drawRow('td', row)));
  return element('table', '', element('thead', '', drawRow('th', head)), body);
}

function drawLine(line: Line): Child[] {
  return line.map((part: Inline) => {
    if (typeof part === 'string') return part;
    const text = sourceLink(part.text, part.to);
    return part.style && !part.to ? element(TAGS[part.style], '', text) : text;
  });
}
