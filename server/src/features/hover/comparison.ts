// A row for each environment or workload, where one piece of text comes out in different ways.
import { groupBy, uniqueBy } from '../../base/collections';
import { isDaemonSet } from '../../kubernetes/objects/objects';
import { formatCost } from '../cost';
import { formatPercent } from '../figures';
import { line, strong, toPlainText, type Block, type Line } from '../markup';
import { containerOf, inEnvironments, isOneInEach, labellerOf, subjectsOf, targetsOf, titlesOf } from '../outcomes';
import { getClassName, listClassNames } from '../qos-class';
import { findLargestShare } from '../quota-share';
import { blockCells, COMPUTE_COLUMNS, estimateMark, headOf, totalText, type Cells } from './cells';
import type { Judged } from './consequence';
import { briefest, isBrief, MOST_ROWS, type Described } from './described';
import { reasonForClass } from './qos-reason';

const MOST_ROWS_IN_DETAILS = 50;
const REQUESTS = COMPUTE_COLUMNS.filter(({ side }) => side === 'requests');

interface Row {
  readonly label: string;
  readonly cells: readonly Line[];
  /** How many environments or workloads it stands for. */
  readonly count: number;
}

/** For containers: their final values, and their workloads' totals. For workloads: the totals alone. */
export function describeComparison(cells: Cells, judged: readonly Judged[]): Described {
  const labelOf = labellerOf(judged);
  const classOf = ({ subject }: Judged): string => (subject.prediction.admission ? getClassName(subject) : '');
  const hasClasses = new Set(judged.map(classOf)).size > 1;
  const hasQuota = judged.some(({ shares }) => shares.length > 0);
  const hasCost = judged.some(({ cost }) => cost);
  const hasContainers = judged.every((one) => containerOf(one));
  const values = COMPUTE_COLUMNS.map(headOf);
  const head = [
    [],
    ...(hasClasses ? [['Class']] : []),
    ...(hasContainers ? [...values, ['Pods'], ['Total CPU'], ['memory']] : [['Pods'], ...values]),
    ...(hasQuota ? [['Quota']] : []),
    ...(hasCost ? [['A month']] : []),
  ];
  const ranked = judged.toSorted(byWeight);
  const rows = ranked.map((one): Row => ({
    label: labelOf(one),
    count: 1,
    cells: [
      ...(hasClasses ? [[classOf(one)]] : []),
      ...figuresOf(cells, one, hasContainers),
      ...(hasQuota ? [shareOf(one)] : []),
      ...(hasCost ? [one.cost ? [formatCost(one.cost)] : []] : []),
    ],
  }));
  const tableOf = (shown: readonly Row[]): Block => ({
    table: [head, ...shown.map(({ label, cells: own }) => [[label], ...own])],
    figuresFrom: hasClasses ? 2 : 1,
  });

  const troubled = ranked.find(({ consequence }) => consequence.isTrouble);
  const trouble = troubled ? line`${labelOf(troubled)}: ${troubled.consequence.text} ` : [];
  const grouped = rows.length > MOST_ROWS ? withAlikeAsOne(rows) : rows;
  const { bare, reasoned } = leadsOf(judged);
  const blocksWith = (most: number, lead: Line): Block[] => {
    const rest = grouped.slice(most).reduce((sum, { count }) => sum + count, 0);
    return [lead, tableOf(grouped.slice(0, most)), line`${trouble}${rest ? `${rest} more.` : ''}`];
  };
  let most = Math.min(grouped.length, MOST_ROWS + 1);
  while (most > 2 && !isBrief(blocksWith(most, bare))) most--;
  return {
    blocks: briefest([blocksWith(most, reasoned), blocksWith(most, bare)]),
    details: most < rows.length ? [tableOf(rows.slice(0, MOST_ROWS_IN_DETAILS))] : [],
  };
}

/** The first line, without the reason for the class and, where all have the same, with it. */
function leadsOf(judged: readonly Judged[]): { bare: Line; reasoned: Line } {
  const subjects = subjectsOf(judged);
  const [[qosClass = '', otherClass], titles] = [listClassNames(subjects), titlesOf(subjects)];
  // An overlay or a release may give the one workload another name in each environment.
  const isMany = titles.length > 1 && !isOneInEach(subjects);
  const title = (titles.length === 1 ? titles[0] : subjects[0]?.prediction.object.kind) ?? '';
  const shared = otherClass ? [] : [strong(qosClass), ' '];
  const start = isMany ? line`${titles.length} ${shared}workloads` : line`${shared}${title}`;
  const named = line`${start}${inEnvironments(targetsOf(subjects))}${estimateMark(...subjects.map(({ prediction }) => prediction))}`;
  const [reason, otherReason] = uniqueBy(
    subjects.flatMap(({ prediction: { admission } }) => (admission ? [reasonForClass(admission)] : [])),
    (one) => toPlainText([one]),
  );
  const bare = line`${named}.`;
  return { bare, reasoned: reason && !otherReason ? line`${named}: ${reason}` : bare };
}

function figuresOf(cells: Cells, judged: Judged, hasContainers: boolean): Line[] {
  const { admission, replicas, object } = judged.subject.prediction;
  if (!admission) return [];
  const pods = [String(replicas ?? (isDaemonSet(object) ? '1/node' : 'unknown'))];
  const totals = (hasContainers ? REQUESTS : COMPUTE_COLUMNS).map((one) => [totalText(admission, one, replicas ?? 1)]);
  const container = hasContainers ? containerOf(judged) : undefined;
  return [...(container ? blockCells(cells, container.resources, COMPUTE_COLUMNS) : []), pods, ...totals];
}

function shareOf({ shares }: Judged): Line {
  const share = findLargestShare(shares);
  if (!share) return [];
  const text = formatPercent(share.workloadPercent);
  return [share.workloadPercent > 100 ? strong(text) : text];
}

/** Trouble first, so that it is never among the rows that are left out, and then the largest. */
function byWeight(left: Judged, right: Judged): number {
  const sizeOf = ({ subject: { prediction } }: Judged, resource: string): number =>
    Number(prediction.admission?.requests.get(resource)?.nanos ?? 0n) * (prediction.replicas ?? 1);
  return (
    Number(right.consequence.isTrouble) - Number(left.consequence.isTrouble) ||
    sizeOf(right, 'cpu') - sizeOf(left, 'cpu') ||
    sizeOf(right, 'memory') - sizeOf(left, 'memory')
  );
}

function withAlikeAsOne(rows: readonly Row[]): Row[] {
  return [...groupBy(rows, ({ cells }) => toPlainText([{ table: [cells] }])).values()].map(([first, ...others]) => ({
    ...first,
    label: others.length > 0 ? `${first.label} +${others.length}` : first.label,
    count: others.length + 1,
  }));
}
