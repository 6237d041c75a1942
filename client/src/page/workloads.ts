import type { Cell, WorkloadRow } from '../../../server/src/lsp/protocol';
import { button, element, sourceLink, table } from './dom';

const COLUMNS: readonly [string, (row: WorkloadRow) => string | Cell][] = [
  ['Workload', ({ name }) => name],
  ['Kind', ({ kind }) => kind],
  ['Namespace', ({ namespace }) => namespace],
  ['QoS class', ({ qosClass }) => qosClass],
  ['Replicas', ({ replicas }) => replicas],
  ['CPU request', ({ cpuRequest }) => cpuRequest],
  ['CPU limit', ({ cpuLimit }) => cpuLimit],
  ['Memory request', ({ memoryRequest }) => memoryRequest],
  ['Memory limit', ({ memoryLimit }) => memoryLimit],
];

const sorting = { column: 0, descending: false };

export function workloadsSection(rows: readonly WorkloadRow[], redraw: () => void): HTMLElement {
  const head = COLUMNS.map(([title], column) => {
    const isSorted = sorting.column === column;
    const sort = (): void => {
      Object.assign(sorting, { column, descending: isSorted && !sorting.descending });
      redraw();
    };
    const cell = element('th', '', button('sort', sort, title));
    if (isSorted) cell.setAttribute('aria-sort', sorting.descending ? 'descending' : 'ascending');
    return cell;
  });
  const body = rows.toSorted(compare).map((row) =>
    COLUMNS.map(([, valueOf], column) => {
      const value = valueOf(row);
      if (typeof value === 'string') return column === 0 ? sourceLink(value || row.kind, row.location) : value;
      return element('span', row.short && value === row.replicas ? 'over' : '', value.text);
    }),
  );
  return element(
    'section',
    '',
    element('h2', '', 'Workloads'),
    table(head, body),
    element('p', 'note', 'Requests and limits are for one pod.'),
  );
}

function compare(left: WorkloadRow, right: WorkloadRow): number {
  const [first = '', second = ''] = [left, right].map((row) => COLUMNS[sorting.column]?.[1](row));
  const order =
    typeof first === 'object' && typeof second === 'object'
      ? first.order - second.order
      : (first as string).localeCompare(second as string);
  return sorting.descending ? -order : order;
}
