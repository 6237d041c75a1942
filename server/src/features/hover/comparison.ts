// The hover for text that has different results in several environments or workloads: a table with a row for each
// outcome, which is one workload or container in one environment.
import { groupBy, uniqueBy } from '../../base/collections';
import { isDaemonSet } from '../../kubernetes/objects/objects';
import { formatCost } from '../cost';
import { formatPercent } from '../figures';
import { line, strong, toPlainText, type Block, type Line } from '../markup';
import {
  createLabeller,
  describeWhere,
  findContainer,
  getClassName,
  isOnePerEnvironment,
  listClassNames,
  listDistinctSubjects,
  listDistinctTitles,
} from '../outcomes';
import { findLargestShare } from '../quota-share';
import type { AssessedOutcome } from './consequence';
import {
  buildColumnHeader,
  buildRequirementCells,
  chooseWording,
  COMPUTE_COLUMNS,
  formatPodTotal,
  isBrief,
  markIfEstimated,
  MAX_ROWS,
  type CellContext,
  type HoverContent,
} from './layout';
import { explainQosClass, describeClassEffect } from './workload';

const MAX_ROWS_IN_DETAILS = 50;
const REQUEST_COLUMNS = COMPUTE_COLUMNS.filter(({ side }) => side === 'requests');

type ColumnGroup = Readonly<{ titles: Line[]; isText?: boolean; fill: (outcome: AssessedOutcome) => Line[] }>;

interface Row {
  readonly label: string;
  readonly cells: readonly Line[];
  /** The number of environments or workloads that the row represents. */
  readonly count: number;
}

/** A container's row shows its final values and its workload's totals. A workload's row shows only the totals. */
export function describeComparison(context: CellContext, outcomes: readonly AssessedOutcome[]): HoverContent {
  const getLabel = createLabeller(outcomes);
  const ranked = outcomes.toSorted(compareImportance);
  const groups = chooseColumns(context, outcomes);
  const head = [[], ...groups.flatMap(({ titles }) => titles)];
  const rows = ranked.map((outcome): Row => ({
    label: getLabel(outcome),
    count: 1,
    cells: groups.flatMap(({ fill }) => fill(outcome)),
  }));
  const buildTable = (shown: readonly Row[]): Block => ({
    table: [head, ...shown.map(({ label, cells }) => [[label], ...cells])],
    figuresFrom: groups[0]?.isText ? 2 : 1,
  });

  const failing = ranked.find(({ consequence }) => consequence.isTrouble);
  const problem = failing ? line`${getLabel(failing)}: ${failing.consequence.text} ` : [];
  const grouped = rows.length > MAX_ROWS ? mergeEqualRows(rows) : rows;
  const { bare: withoutReason, reasoned: withReason } = buildFirstLines(outcomes);
  const buildBlocks = (rowCount: number, lead: Line): Block[] => {
    const rest = grouped.slice(rowCount).reduce((sum, { count }) => sum + count, 0);
    return [
      lead,
      buildTable(grouped.slice(0, rowCount)),
      line`${problem}${rest ? `See Details for ${rest} more.` : ''}`,
    ];
  };
  let rowCount = Math.min(grouped.length, MAX_ROWS + 1);
  while (rowCount > 2 && !isBrief(buildBlocks(rowCount, withoutReason))) rowCount--;
  return {
    blocks: chooseWording([buildBlocks(rowCount, withReason), buildBlocks(rowCount, withoutReason)]),
    details: rowCount < rows.length ? [buildTable(rows.slice(0, MAX_ROWS_IN_DETAILS))] : [],
  };
}

/** Returns the first line without the reason for the QoS class (`bare`), and with it if all outcomes share one. */
function buildFirstLines(outcomes: readonly AssessedOutcome[]): { bare: Line; reasoned: Line } {
  const subjects = listDistinctSubjects(outcomes);
  const [[qosClass = '', otherClass], titles] = [listClassNames(subjects), listDistinctTitles(subjects)];
  // An overlay or a release may give the same workload a different name in each environment.
  const hasSeveralWorkloads = titles.length > 1 && !isOnePerEnvironment(subjects);
  const title = (titles.length === 1 ? titles[0] : subjects[0]?.prediction.object.kind) ?? '';
  const sharedClass = otherClass ? [] : [strong(qosClass), ' '];
  const start = hasSeveralWorkloads ? line`${titles.length} ${sharedClass}workloads` : line`${sharedClass}${title}`;
  const lead = line`${start}${describeWhere(subjects)}${markIfEstimated(...subjects.map(({ prediction }) => prediction))}`;
  const [reason, otherReason] = uniqueBy(
    subjects.flatMap(({ prediction: { admission } }) =>
      admission ? [[...explainQosClass(admission), describeClassEffect(admission)]] : [],
    ),
    (text) => toPlainText([text]),
  );
  const bare = line`${lead}.`;
  return { bare, reasoned: reason && !otherReason ? line`${lead}: ${reason}` : bare };
}

/** Returns the groups of columns that have something to show for these outcomes. */
function chooseColumns(context: CellContext, outcomes: readonly AssessedOutcome[]): ColumnGroup[] {
  const hasContainers = outcomes.every((outcome) => findContainer(outcome));
  const valueHeaders = COMPUTE_COLUMNS.map(buildColumnHeader);
  const titles = hasContainers
    ? [...valueHeaders, ['Pods'], ['Total CPU'], ['Total memory']]
    : [['Pods'], ...valueHeaders];
  const groups: ColumnGroup[] = [{ titles, fill: (outcome) => buildFigureCells(context, outcome, hasContainers) }];
  if (new Set(outcomes.map(({ subject }) => getClassName(subject))).size > 1)
    groups.unshift({ titles: [['QoS class']], isText: true, fill: ({ subject }) => [[getClassName(subject)]] });
  if (outcomes.some(({ shares }) => shares.length > 0))
    groups.push({ titles: [['Quota']], fill: (outcome) => [buildQuotaCell(outcome)] });
  if (outcomes.some(({ cost }) => cost))
    groups.push({ titles: [['Per month']], fill: ({ cost }) => [cost ? [formatCost(cost)] : []] });
  return groups;
}

function buildFigureCells(context: CellContext, outcome: AssessedOutcome, hasContainers: boolean): Line[] {
  const { admission, replicas, object } = outcome.subject.prediction;
  if (!admission) return [];
  const pods = [String(replicas ?? (isDaemonSet(object) ? '1 per node' : 'unknown'))];
  const columns = hasContainers ? REQUEST_COLUMNS : COMPUTE_COLUMNS;
  const totals = columns.map((column) => [formatPodTotal(admission, column, replicas ?? 1)]);
  const container = hasContainers ? findContainer(outcome) : undefined;
  return [...(container ? buildRequirementCells(context, container.resources, COMPUTE_COLUMNS) : []), pods, ...totals];
}

function buildQuotaCell({ shares }: AssessedOutcome): Line {
  const share = findLargestShare(shares);
  if (!share) return [];
  const text = formatPercent(share.workloadPercent);
  return [share.workloadPercent > 100 ? strong(text) : text];
}

/** Sorts outcomes with problems first, so that they are never cut off, and then the largest requests first. */
function compareImportance(left: AssessedOutcome, right: AssessedOutcome): number {
  const sumRequests = ({ subject: { prediction } }: AssessedOutcome, resource: string): number =>
    Number(prediction.admission?.requests.get(resource)?.nanos ?? 0n) * (prediction.replicas ?? 1);
  return (
    Number(right.consequence.isTrouble) - Number(left.consequence.isTrouble) ||
    sumRequests(right, 'cpu') - sumRequests(left, 'cpu') ||
    sumRequests(right, 'memory') - sumRequests(left, 'memory')
  );
}

function mergeEqualRows(rows: readonly Row[]): Row[] {
  const groups = groupBy(rows, ({ cells }) => toPlainText([{ table: [cells] }]));
  return [...groups.values()].map(([{ label, cells }, ...others]) => ({
    label: others.length > 0 ? `${label} +${others.length}` : label,
    cells,
    count: others.length + 1,
  }));
}
