// The text sections that several pages share.
import type { ReportedProblem } from '../../../server/src/features/report/view';
import type { FitVerdict, MeasuredView, RankedWorkload, Report, TargetView } from '../../../server/src/lsp/protocol';
import { commandLink, element, linkedItem, note, section, showAllLink } from './dom';
import { state } from './state';

const MAX_LISTED = 100;

export function drawVerdict({ summary, answer, isTrouble }: FitVerdict): HTMLElement {
  return element('p', 'verdict', `${summary} `, element('span', isTrouble ? 'over' : '', answer));
}

export function drawProgress({ done, total }: NonNullable<Report['progress']>): HTMLElement {
  const bar = element('progress', '');
  if (total > 0) Object.assign(bar, { max: total, value: done });
  const count = total > 0 ? `: ${done} of ${total}` : '';
  return element('label', 'progress', `Rendering charts and overlays${count}. The figures below are not final.`, bar);
}

export function drawNotCounted(entries: TargetView['notCounted']): HTMLElement[] {
  const items = entries
    .slice(0, MAX_LISTED)
    .map(({ name, location, namespace, reason }) =>
      linkedItem(name, location, `${namespace && ` in ${namespace}`}: ${reason}`),
    );
  if (entries.length > items.length) items.push(element('li', '', `${entries.length - items.length} more`));
  return items.length > 0 ? [section('Not counted', element('ul', '', ...items))] : [];
}

const INITIAL_ROWS = 5;

/** Draws the reasons why pods do not run. Each links to the line to change. */
export function drawProblems(problems: readonly ReportedProblem[]): HTMLElement[] {
  const title = 'Problems';
  const shown = state.unfolded[title] ? problems : problems.slice(0, INITIAL_ROWS);
  const items = shown.map(({ name, location, text }) => linkedItem(name, location, '', text));
  const more = shown.length < problems.length ? [showAllLink(title, problems.length)] : [];
  return items.length > 0 ? [section(title, element('ul', '', ...items), ...more)] : [];
}

/** Draws the workloads with the most risk and the most waste, or a link to measure usage if nothing was measured. */
export function drawMeasuredUse(view: MeasuredView | undefined): HTMLElement {
  const measureLink = commandLink('measureUsage', 'Measure usage');
  if (!view) return element('p', 'note', 'Usage has not been measured. ', measureLink);
  const { summary, risks, waste } = view;
  const fix = risks.length + waste.length > 0 ? commandLink('rightSizeEnvironment', 'Right-size an environment') : '';
  const rankings = [...drawRanking('At risk', risks), ...drawRanking('Waste', waste)];
  return section('Measured usage', element('p', '', `${summary} `, fix), ...rankings, note(view.note));
}

function drawRanking(title: string, rows: readonly RankedWorkload[]): HTMLElement[] {
  if (rows.length === 0) return [];
  const shownRows = state.unfolded[title] ? rows : rows.slice(0, INITIAL_ROWS);
  const items = shownRows.map((row) => linkedItem(row.name, row.location, ` ${row.note}: `, row.text));
  const more = shownRows.length < rows.length ? [showAllLink(title, rows.length)] : [];
  return [element('h3', '', title), element('ol', '', ...items), ...more];
}
