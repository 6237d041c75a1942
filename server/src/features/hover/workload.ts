import { titleOf } from '../../kubernetes/objects/objects';
import { distinctContainersOf, type Container, type Requirements } from '../../kubernetes/objects/pod';
import { isExtended } from '../../kubernetes/objects/resource-names';
import { formatRoundedCost } from '../cost';
import { line, strong, type Block, type Line } from '../markup';
import { getClassName } from '../qos-class';
import {
  blockCells,
  COMPUTE_COLUMNS,
  defaultsNote,
  estimateMark,
  headOf,
  podsInTotal,
  totalText,
  type Cells,
  type Column,
} from './cells';
import type { Judged } from './consequence';
import { briefest, MOST_ROWS } from './described';
import { reasonForClass } from './qos-reason';

interface Row {
  readonly label: string;
  readonly block: Requirements;
}

function labelOf({ name, role, addedBy }: Container): string {
  if (role === 'init') return `${name} (init)`;
  return addedBy ? `${name} (${addedBy.isInjected ? 'injected' : 'added'})` : name;
}

/** The class and its reason, a row for each container, the total, and what follows from it. */
export function describeWorkload(
  cells: Cells,
  { subject, container, consequence, cost }: Judged,
  where: string,
  isNamed: boolean,
): readonly Block[] {
  const { prediction } = subject;
  const { admission, object } = prediction;
  if (!admission) return [];
  const { pod, runtimeClass } = admission;
  const device = [...admission.requests.keys()].find(isExtended);
  const columns: Column[] = [...COMPUTE_COLUMNS, ...(device ? [{ resource: device, side: 'requests' } as const] : [])];
  const containers = distinctContainersOf(pod).toSorted(
    (left, right) =>
      Number(right.name === container) - Number(left.name === container) ||
      Number(left.role === 'init') - Number(right.role === 'init') ||
      Number(left.addedBy !== undefined) - Number(right.addedBy !== undefined),
  );
  const rows: Row[] = [
    ...(pod.resources ? [{ label: 'pod level', block: pod.resources }] : []),
    ...containers.map((one) => ({ label: labelOf(one), block: one.resources })),
  ];
  const { pods, label } = podsInTotal(prediction);
  const hasOverhead = Boolean(runtimeClass?.overhead.size);
  const total = [
    hasOverhead ? `${label}, with overhead` : label,
    ...columns.map((one) => totalText(admission, one, pods)),
  ];
  const needsTotal = rows.length > 1 || prediction.replicas !== 1 || hasOverhead;

  // Each cell is traced to its source, so they are made once for all the wordings.
  const filled = rows
    .slice(0, MOST_ROWS)
    .map(({ label: name, block }) => [[name], ...blockCells(cells, block, columns)]);
  const tableOf = (most: number): Block => {
    const shown = rows.length > most ? filled.slice(0, most - 1) : filled;
    const table: Line[][] = [
      [[], ...columns.map(headOf)],
      ...shown,
      ...(shown.length < rows.length ? [[[`${rows.length - shown.length} more`], ...columns.map(() => [])]] : []),
      ...(needsTotal ? [total.map((text) => [strong(text)])] : []),
    ];
    return { table, figuresFrom: 1 };
  };
  const lead = line`${strong(getClassName(subject))}${isNamed ? ` ${titleOf(object)}` : ''}${where}${estimateMark(prediction)}: ${reasonForClass(admission)}`;
  const defaults = defaultsNote(
    subject,
    rows.map(({ block }) => block),
  );
  const price = cost?.most ? [` ${cost.exact ? 'About' : 'At least'} ${formatRoundedCost(cost)} a month.`] : [];
  const essential = consequence.isTrouble ? consequence.text : [];
  return briefest([
    ...[
      [...defaults, ...consequence.text, ...price],
      [...consequence.text, ...price],
      [...essential, ...price],
      essential,
    ].map((last) => [lead, tableOf(MOST_ROWS), last]),
    [lead, tableOf(MOST_ROWS - 1), essential],
    [lead, tableOf(MOST_ROWS - 2), essential],
  ]);
}
