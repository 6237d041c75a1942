import type { ReportModel } from '../../analysis/report-model';
import { strong, words, type Block, type Line } from '../markup';
import { summaryOfNotCounted } from '../not-counted';
import { overviewOf } from './overview';
import { sectionsOf } from './sections';
import { viewOf } from './to-view';
import type { Figures, MeasuredView, NodesView, Overview, OverviewRow, QuotaView, Ranked, TargetView } from './view';

const FIGURE_HEADS = ['Pods', 'CPU request', 'limit', 'Memory request', 'limit', 'Cost'];

/** Prints the report for text and Markdown. */
export function toBlocks(model: ReportModel): Block[] {
  const sections = sectionsOf(model);
  const overview = overviewOf(model, sections);
  const summary = summaryOfNotCounted(model.notCounted, 'command');
  return [
    [[overview.verdict.summary, overview.verdict.answer].join(' ').trim()],
    ...(sections.length > 0 ? [overviewTable(overview), [overview.costNote]] : []),
    ...(summary ? [[summary]] : []),
    ...(overview.measured ? measuredBlocks(overview.measured) : []),
    ...sections.flatMap((section) => blocksOf(section.entry.target.title, viewOf(section, model))),
  ];
}

function overviewTable({ environments, total }: Overview): Block {
  const cellsOf = ({ total: own, quota, troubles, notCounted }: OverviewRow): string[] => [
    ...textsOf(own),
    quota?.text ?? '',
    [...troubles, notCounted].filter(Boolean).join('; '),
  ];
  const rows = environments.flatMap((environment) => {
    const { name, namespaces } = environment;
    if (namespaces.length <= 1) return [[name, namespaces[0]?.name || '-', ...cellsOf(environment)]];
    return [
      [name, '(all)', ...cellsOf(environment)],
      ...namespaces.map((one) => ['', one.name || '-', ...cellsOf(one)]),
    ];
  });
  const head = ['Environment', 'Namespace', ...FIGURE_HEADS, 'Fullest quota line', 'Notes'];
  return figureTable([head, ...rows, ...(environments.length > 1 ? [['Total', '', ...textsOf(total)]] : [])], 2);
}

function measuredBlocks({ summary, note, risks, waste }: MeasuredView): Block[] {
  const ranking = (title: string, rows: readonly Ranked[]): Block[] =>
    rows.length > 0 ? [table([['Workload', '', title], ...rows.map((row) => [row.name, row.note, row.text])])] : [];
  return [{ heading: 'Measured use' }, [summary], ...ranking('Risk', risks), ...ranking('Waste', waste), words(note)];
}

function blocksOf(label: string, view: TargetView): Block[] {
  const { workloads, quotas, nodes, notCounted, note } = view;
  return [
    { heading: label },
    ...(workloads.length > 0 ? [workloadTable(view), [note]] : []),
    ...quotas.flatMap(quotaBlocks),
    ...nodes.flatMap(nodeBlocks),
    ...(notCounted.length > 0
      ? [[`Not counted here: ${[...new Set(notCounted.map(({ name }) => name))].join(', ')}.`]]
      : []),
  ];
}

function workloadTable({ workloads, total }: TargetView): Block {
  const head = ['Workload', 'Namespace', 'QoS class', ...FIGURE_HEADS, 'Each pod', 'Notes'];
  const rows = workloads.map((row) => [
    `${row.kind} ${row.name}`,
    row.namespace || '-',
    row.qosClass,
    ...textsOf(row.total),
    row.eachPod,
    row.remarks.join('; '),
  ]);
  return figureTable([head, ...rows, ...(rows.length > 1 ? [['Total', '', '', ...textsOf(total)]] : [])], 3);
}

function textsOf({ pods, cpuRequest, cpuLimit, memoryRequest, memoryLimit, cost }: Figures): string[] {
  return [pods, cpuRequest, cpuLimit, memoryRequest, memoryLimit, cost].map(({ text }) => text);
}

/** Of the columns that follow the figures, those that are empty are left out. */
function figureTable(rows: readonly (readonly string[])[], figuresFrom: number): Block {
  const [head = [], ...body] = rows;
  const figuresTo = figuresFrom + FIGURE_HEADS.length;
  const kept = [...head.keys()].filter((column) => column < figuresTo || body.some((row) => row[column]));
  return { ...table(rows.map((row) => kept.map((column) => row[column] ?? ''))), figuresFrom, figuresTo };
}

function table(rows: readonly (readonly string[])[]): { table: Line[][] } {
  return { table: rows.map((row) => row.map((cell): Line => [cell])) };
}

function quotaBlocks({ name, namespace, lines }: QuotaView): Block[] {
  const rows = lines.map(({ key, hard, steady, rollout, autoscaled }) => [
    key,
    hard,
    ...[steady, rollout, autoscaled].map(({ figure }) => figure),
    steady.segments
      .slice(0, 3)
      .map((segment) => `${segment.name} ${segment.amount}`)
      .join(', '),
  ]);
  const title = strong(`ResourceQuota ${name}${namespace ? ` in namespace ${namespace}` : ''}`);
  return [[title], table([['Key', 'Hard', 'Steady', 'Rollout', 'Autoscaled', 'Largest'], ...rows])];
}

function nodeBlocks({ title, lines, note, evictionAssumption, evictionOrder }: NodesView): Block[] {
  const rows = lines.map(({ resource, allocatable, requests, limits }) => [
    resource,
    allocatable,
    requests.figure,
    limits?.figure ?? '-',
  ]);
  const evictions = [
    [strong('Likely eviction order')],
    { list: evictionOrder.map(({ name, reason }) => [`${name}: ${reason}`]) },
    [evictionAssumption],
  ];
  return [
    [strong(title)],
    table([['Resource', 'Allocatable', 'Requests', 'Limits'], ...rows]),
    [note],
    ...(evictionOrder.length > 0 ? evictions : []),
  ];
}
