import { titleOf } from '../../kubernetes/objects/objects';
import { distinctContainersOf, type Container, type Requirements } from '../../kubernetes/objects/pod';
import { isExtended } from '../../kubernetes/objects/resource-names';
import { formatRoundedCost } from '../cost';
import { line, strong, type Block, type Line } from '../markup';
import { getClassName } from '../qos-class';
import {
  buildColumnHeader,
  buildRequirementCells,
  COMPUTE_COLUMNS,
  describeTotalRow,
  explainDefaults,
  formatPodTotal,
  markIfEstimated,
  type CellContext,
  type Column,
} from './cells';
import type { AssessedOutcome } from './consequence';
import { chooseWording, MAX_ROWS } from './described';
import { explainQosClass } from './qos-reason';

interface Row {
  readonly label: string;
  readonly block: Requirements;
}

function labelContainer({ name, role, addedBy }: Container): string {
  if (role === 'init') return `${name} (init)`;
  return addedBy ? `${name} (${addedBy.isInjected ? 'injected' : 'added'})` : name;
}

/**
 * Builds the hover of a workload: its QoS class with the reason, a row for each container, the total and the
 * consequence. `isNamed` adds the workload's name.
 */
export function describeWorkload(
  context: CellContext,
  { subject, container, consequence, cost }: AssessedOutcome,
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
    ...containers.map((admitted) => ({ label: labelContainer(admitted), block: admitted.resources })),
  ];
  const { pods, label } = describeTotalRow(prediction);
  const hasOverhead = Boolean(runtimeClass?.overhead.size);
  const total = [
    hasOverhead ? `${label}, with overhead` : label,
    ...columns.map((column) => formatPodTotal(admission, column, pods)),
  ];
  const needsTotal = rows.length > 1 || prediction.replicas !== 1 || hasOverhead;

  // Tracing a cell to its source takes time, so the cells are built once for all wordings.
  const filled = rows
    .slice(0, MAX_ROWS)
    .map(({ label: name, block }) => [[name], ...buildRequirementCells(context, block, columns)]);
  const buildTable = (maxRows: number): Block => {
    const shown = rows.length > maxRows ? filled.slice(0, maxRows - 1) : filled;
    const table: Line[][] = [
      [[], ...columns.map(buildColumnHeader)],
      ...shown,
      ...(shown.length < rows.length ? [[[`${rows.length - shown.length} more`], ...columns.map(() => [])]] : []),
      ...(needsTotal ? [total.map((text) => [strong(text)])] : []),
    ];
    return { table, figuresFrom: 1 };
  };
  const lead = line`${strong(getClassName(subject))}${isNamed ? ` ${titleOf(object)}` : ''}${where}${markIfEstimated(prediction)}: ${explainQosClass(admission)}`;
  const defaults = explainDefaults(
    subject,
    rows.map(({ block }) => block),
  );
  const price = cost?.most ? [` ${cost.exact ? 'About' : 'At least'} ${formatRoundedCost(cost)} a month.`] : [];
  const essential = consequence.isTrouble ? consequence.text : [];
  return chooseWording([
    ...[
      [...defaults, ...consequence.text, ...price],
      [...consequence.text, ...price],
      [...essential, ...price],
      essential,
    ].map((last) => [lead, buildTable(MAX_ROWS), last]),
    [lead, buildTable(MAX_ROWS - 1), essential],
    [lead, buildTable(MAX_ROWS - 2), essential],
  ]);
}
