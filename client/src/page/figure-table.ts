// The table of the overview and of the workloads: a name with its remarks, and six figures.
import type { Cell, Figures } from '../../../server/src/lsp/protocol';
import { button, element, type Child } from './dom';
import { choose, state, type Sorting } from './state';

export interface Row {
  readonly name: string;
  readonly label: readonly Child[];
  readonly remarks: readonly Child[];
  readonly total: Figures;
  /** It comes first until the user sorts. */
  readonly isTrouble: boolean;
  readonly below?: readonly Row[];
}

const FIGURES = [
  ['pods', '', 'Pods'],
  ['cpuRequest', 'CPU', 'request'],
  ['cpuLimit', 'CPU', 'limit'],
  ['memoryRequest', 'Memory', 'request'],
  ['memoryLimit', 'Memory', 'limit'],
  ['cost', 'Cost', 'a month'],
] as const;

/** Drawing more on every edit would be slow. */
const MOST_ROWS = 300;

/** `title` heads the first column, and is the key of the table's sorting. */
export function figureTable(title: string, rows: readonly Row[], total: Figures): HTMLElement {
  const sorting = state.sorting[title];
  const sorted = (some: readonly Row[]): Row[] => some.toSorted((left, right) => compare(left, right, sorting));
  const shown = sorted(rows).slice(0, state.unfolded[title] ? Infinity : MOST_ROWS);
  const body = shown.flatMap((row) => [rowOf(row, ''), ...sorted(row.below ?? []).map((one) => rowOf(one, 'below'))]);
  const head = [
    headOf(title, 'name', title),
    ...FIGURES.map(([column, above, text]) => headOf(title, column, element('span', 'above', `${above} `), text)),
  ];
  const sum = rows.length > 1 ? [element('tr', 'total', element('td', '', 'Total'), ...cellsOf(total))] : [];
  const table = element('table', '', element('thead', '', element('tr', '', ...head)), element('tbody', '', ...body));
  table.append(element('tfoot', '', ...sum));
  if (shown.length === rows.length) return table;
  const showAll = (): void => {
    choose({ unfolded: { ...state.unfolded, [title]: true } });
  };
  return element('div', '', table, element('p', '', button('link', showAll, `Show all ${rows.length}`)));
}

function headOf(table: string, column: string, ...children: Child[]): HTMLElement {
  const sorting = state.sorting[table];
  const isSorted = sorting?.column === column;
  const sort = (): void => {
    // Of figures, the largest matter most.
    const descending = isSorted ? !sorting.descending : column !== 'name';
    choose({ sorting: { ...state.sorting, [table]: { column, descending } } });
  };
  const cell = element('th', '', button('sort', sort, ...children));
  if (isSorted) cell.setAttribute('aria-sort', sorting.descending ? 'descending' : 'ascending');
  return cell;
}

function rowOf({ label, remarks, total }: Row, className: string): HTMLElement {
  const said = remarks.filter(Boolean).flatMap((remark, index) => (index > 0 ? [' · ', remark] : [remark]));
  const name = element('td', '', element('span', 'name', ...label), ' ', element('span', 'note', ...said));
  if (!isBlank(total)) return element('tr', className, name, ...cellsOf(total));
  name.colSpan += FIGURES.length;
  return element('tr', className, name);
}

/** Nothing in it was counted. */
function isBlank(total: Figures): boolean {
  return FIGURES.every(([column]) => total[column].order < 0);
}

function cellsOf(total: Figures): HTMLElement[] {
  const cellOf = ({ text }: Cell): HTMLElement => element('td', /\d/.test(text) ? '' : 'note', text);
  return FIGURES.map(([column]) => cellOf(total[column]));
}

function compare(left: Row, right: Row, sorting: Sorting | undefined): number {
  const byName = left.name.localeCompare(right.name);
  const rankOf = ({ isTrouble, total }: Row): number => (isTrouble ? 0 : isBlank(total) ? 2 : 1);
  if (!sorting) return rankOf(left) - rankOf(right) || byName;
  const [column] = FIGURES.find(([one]) => one === sorting.column) ?? [];
  const order = column ? left.total[column].order - right.total[column].order : byName;
  return (sorting.descending ? -order : order) || byName;
}
