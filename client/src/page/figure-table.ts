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
  ['cost', 'Cost', 'per month'],
] as const;

/** The page is redrawn on every edit, so further rows are drawn only on request. */
const MAX_ROWS = 300;

/** `title` is the header of the first column, and also the key under which the table's sort order is stored. */
export function drawFigureTable(title: string, rows: readonly Row[], total: Figures | undefined): HTMLElement {
  const sorting = state.sorting[title];
  const sortRows = (group: readonly Row[]): Row[] => group.toSorted((left, right) => compareRows(left, right, sorting));
  const drawRows = (group: readonly Row[], className: string, maxRows = Infinity): HTMLElement[] => [
    ...sortRows(group.filter((row) => !isBlank(row)))
      .slice(0, maxRows)
      .flatMap((row) => [drawRow(row, className), ...drawRows(row.children ?? [], 'below')]),
    ...drawBlankRows(group.filter(isBlank), className),
  ];
  const isCut = !state.unfolded[title] && rows.length > MAX_ROWS;
  const body = drawRows(rows, '', isCut ? MAX_ROWS : Infinity);
  const head = [
    drawHeader(title, 'name', title),
    ...FIGURES.map(([column, above, text]) => drawHeader(title, column, element('span', 'above', `${above} `), text)),
  ];
  const hasTotal = total && (rows.length > 1 || total.storage !== (rows[0]?.total.storage ?? ''));
  const totalRows = hasTotal ? [drawRow({ label: ['Total'], remarks: [], total }, 'total')] : [];
  const table = element(
    'table',
    'figures',
    element('thead', '', element('tr', '', ...head)),
    element('tbody', '', ...body),
  );
  table.append(element('tfoot', '', ...totalRows));
  return isCut ? element('div', '', table, showAllLink(title, rows.length)) : table;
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

function drawRow({ label, remarks, total }: Pick<Row, 'label' | 'remarks' | 'total'>, className: string): HTMLElement {
  const allRemarks = [...remarks, total.storage && `cost includes ${total.storage} of storage`].filter(Boolean);
  const note = element(
    'span',
    'note',
    ...separate(
      allRemarks.map((remark) => [remark]),
      ' · ',
    ),
  );
  const name = element('td', '', element('span', 'name', ...label), ' ', note);
  return element('tr', className, name, ...drawCells(total));
}

/** A row without any figures keeps a line of its own only if it has a problem to show. */
function isBlank({ total, isTrouble }: Row): boolean {
  return total.isBlank && !isTrouble;
}

/** Collapses the rows that have no figures into one line of links. */
function drawBlankRows(rows: readonly Row[], className: string): HTMLElement[] {
  if (rows.length === 0) return [];
  const links = separate(
    rows.map(({ label }) => label.slice(-1)),
    ', ',
  );
  const cell = element('td', '', element('span', 'blank', 'Totals are unknown for '), ...links);
  cell.colSpan += FIGURES.length;
  return [element('tr', className, cell)];
}

function separate(groups: readonly (readonly Child[])[], separator: string): Child[] {
  return groups.flatMap((group, index) => (index > 0 ? [separator, ...group] : group));
}

function drawCells(total: Figures): HTMLElement[] {
  const drawCell = ({ text }: Cell): HTMLElement => element('td', /\d/.test(text) ? '' : 'note', text);
  return FIGURES.map(([column]) => drawCell(total[column]));
}

function compareRows(left: Row, right: Row, sorting: Sorting | undefined): number {
  const byName = left.name.localeCompare(right.name);
  const rank = ({ isTrouble }: Row): number => (isTrouble ? 0 : 1);
  if (!sorting) return rank(left) - rank(right) || byName;
  const [column] = FIGURES.find(([key]) => key === sorting.column) ?? [];
  const order = column ? left.total[column].order - right.total[column].order : byName;
  return (sorting.descending ? -order : order) || byName;
}
