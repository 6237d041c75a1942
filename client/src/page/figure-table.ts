// The sortable table of environments or workloads. Each row has a name with remarks, and six figures.
import type { Cell, Figures } from '../../../server/src/lsp/protocol';
import { button, element, showAllLink, type Child } from './dom';
import { state, type Sorting } from './state';

export interface Row {
  readonly name: string;
  readonly label: readonly Child[];
  readonly remarks: readonly Child[];
  readonly total: Figures;
  /** Rows with problems come first until the user sorts by a column. */
  readonly isTrouble: boolean;
  readonly children?: readonly Row[];
}

/** The columns of figures: the key in `Figures`, and the two lines of the header. */
const FIGURES = [
  ['pods', '', 'Pods'],
  ['cpuRequest', 'CPU', 'request'],
  ['cpuLimit', 'CPU', 'limit'],
  ['memoryRequest', 'Memory', 'request'],
  ['memoryLimit', 'Memory', 'limit'],
  ['cost', 'Cost', 'a month'],
] as const;

/** The page is redrawn on every edit, so further rows are drawn only on request. */
const MAX_ROWS = 300;

/** `title` is the header of the first column, and also the key under which the table's sort order is stored. */
export function drawFigureTable(title: string, rows: readonly Row[], total: Figures | undefined): HTMLElement {
  const sorting = state.sorting[title];
  const sortRows = (group: readonly Row[]): Row[] => group.toSorted((left, right) => compareRows(left, right, sorting));
  const shownRows = sortRows(rows).slice(0, state.unfolded[title] ? Infinity : MAX_ROWS);
  const body = shownRows.flatMap((row) => [
    drawRow(row, ''),
    ...sortRows(row.children ?? []).map((child) => drawRow(child, 'below')),
  ]);
  const head = [
    drawHeader(title, 'name', title),
    ...FIGURES.map(([column, above, text]) => drawHeader(title, column, element('span', 'above', `${above} `), text)),
  ];
  const totalRows =
    total && rows.length > 1 ? [element('tr', 'total', element('td', '', 'Total'), ...drawCells(total))] : [];
  const table = element('table', '', element('thead', '', element('tr', '', ...head)), element('tbody', '', ...body));
  table.append(element('tfoot', '', ...totalRows));
  return shownRows.length === rows.length ? table : element('div', '', table, showAllLink(title, rows.length));
}

function drawHeader(table: string, column: string, ...children: Child[]): HTMLElement {
  const sorting = state.sorting[table];
  const isSorted = sorting?.column === column;
  // A column of figures is first sorted in descending order, because the largest matter most.
  const descending = isSorted ? !sorting.descending : column !== 'name';
  const change = { sorting: { ...state.sorting, [table]: { column, descending } } };
  const cell = element('th', '', button('sort', change, ...children));
  if (isSorted) cell.setAttribute('aria-sort', sorting.descending ? 'descending' : 'ascending');
  return cell;
}

function drawRow({ label, remarks, total }: Row, className: string): HTMLElement {
  const separatedRemarks = remarks.filter(Boolean).flatMap((remark, index) => (index > 0 ? [' · ', remark] : [remark]));
  const name = element('td', '', element('span', 'name', ...label), ' ', element('span', 'note', ...separatedRemarks));
  if (!isBlank(total)) return element('tr', className, name, ...drawCells(total));
  name.colSpan += FIGURES.length;
  return element('tr', className, name);
}

/** Whether every figure of a row is unknown. */
function isBlank(total: Figures): boolean {
  return FIGURES.every(([column]) => total[column].order < 0);
}

function drawCells(total: Figures): HTMLElement[] {
  const drawCell = ({ text }: Cell): HTMLElement => element('td', /\d/.test(text) ? '' : 'note', text);
  return FIGURES.map(([column]) => drawCell(total[column]));
}

function compareRows(left: Row, right: Row, sorting: Sorting | undefined): number {
  const byName = left.name.localeCompare(right.name);
  const rank = ({ isTrouble, total }: Row): number => (isTrouble ? 0 : isBlank(total) ? 2 : 1);
  if (!sorting) return rank(left) - rank(right) || byName;
  const [column] = FIGURES.find(([key]) => key === sorting.column) ?? [];
  const order = column ? left.total[column].order - right.total[column].order : byName;
  return (sorting.descending ? -order : order) || byName;
}
