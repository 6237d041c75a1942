import type { ReportModel } from '../../analysis/report-model';
import type { SizeCounts } from '../../analysis/results';
import { buildTextTable, strong, words, type Block } from '../markup';
import { summarizeNotCounted, summarizeSizes } from '../not-counted';
import { selectListed, splitIntoSections } from './sections';
import { buildOverview, buildTargetView } from './to-view';
import { buildUnfetchedBlocks } from './unfetched';
import type { Figures, MeasuredView, NodesView, Overview, OverviewRow, QuotaView, TargetView } from './view';

const FIGURE_COLUMNS = ['Pods', 'CPU request', 'limit', 'Memory request', 'limit', 'Cost'];

/** Lays out the report as blocks, which are then printed as text or Markdown. */
export function reportToBlocks(model: ReportModel, sizes?: SizeCounts): Block[] {
  const sections = splitIntoSections(model);
  const overview = buildOverview(model, sections);
  const summaries = [summarizeNotCounted(model.notCounted, 'command'), sizes && summarizeSizes(sizes)];
  return [
    words([overview.verdict.summary, overview.verdict.answer].join(' ').trim()),
    ...buildOverviewBlocks(overview),
    ...buildUnfetchedBlocks(selectListed(sections)),
    ...[...summaries, overview.notDeployed].flatMap((summary) => (summary ? [[summary]] : [])),
    ...(overview.measured ? buildMeasuredBlocks(overview.measured) : []),
    ...selectListed(sections).flatMap((section) =>
      buildTargetBlocks(section.entry.target.title, buildTargetView(section, model)),
    ),
  ];
}

/** A row with only unfetched releases would have no figures, and is left to the table of those releases. */
function buildOverviewBlocks({ environments, costNote }: Overview): Block[] {
  const hasFigures = ({ isOnlyUnfetched }: OverviewRow): boolean => !isOnlyUnfetched;
  const listCells = ({
    total: rowTotal,
    quota,
    troubles,
    notCounted,
    notDeployed,
    revisions,
  }: OverviewRow): string[] => [
    ...listFigureTexts(rowTotal),
    quota?.text ?? '',
    [notDeployed, revisions, ...troubles, notCounted].filter(Boolean).join('; '),
  ];
  const rows = environments.filter(hasFigures).flatMap((environment) => {
    const { name, namespaces } = environment;
    if (namespaces.length <= 1) return [[name, namespaces[0]?.name || '-', ...listCells(environment)]];
    return [
      [name, '(all)', ...listCells(environment)],
      ...namespaces.filter(hasFigures).map((namespace) => ['', namespace.name || '-', ...listCells(namespace)]),
    ];
  });
  const head = ['Environment', 'Namespace', ...FIGURE_COLUMNS, 'Fullest quota line', 'Notes'];
  return rows.length > 0 ? [buildFigureTable(head, rows, 2), [costNote]] : [];
}

function buildMeasuredBlocks({ summary, note, risks, waste }: MeasuredView): Block[] {
  const rankings = Object.entries({ Risk: risks, Waste: waste }).filter(([, rows]) => rows.length > 0);
  const tables = rankings.map(([title, rows]) =>
    buildTextTable([['Workload', '', title], ...rows.map((row) => [row.name, row.note, row.text])]),
  );
  return [{ heading: 'Measured use' }, [summary], ...tables, words(note)];
}

function buildTargetBlocks(label: string, view: TargetView): Block[] {
  const { workloads, quotas, nodes, notCounted, note } = view;
  const uncountedNames = [...new Set(notCounted.map(({ name }) => name))];
  return [
    { heading: label },
    ...(workloads.length > 0 ? [buildWorkloadTable(view), [note]] : []),
    ...quotas.flatMap(buildQuotaBlocks),
    ...nodes.flatMap(buildNodeBlocks),
    ...(uncountedNames.length > 0 ? [[`Not counted here: ${uncountedNames.join(', ')}.`]] : []),
  ];
}

function buildWorkloadTable({ workloads, total }: TargetView): Block {
  const head = ['Workload', 'Namespace', 'QoS class', ...FIGURE_COLUMNS, 'Each pod', 'Notes'];
  const rows = workloads.map((row) => [
    `${row.kind} ${row.name}`,
    row.namespace || '-',
    row.qosClass,
    ...listFigureTexts(row.total),
    row.eachPod,
    row.remarks.join('; '),
  ]);
  if (rows.length > 1) rows.push(['Total', '', '', ...listFigureTexts(total)]);
  return buildFigureTable(head, rows, 3);
}

function listFigureTexts({ pods, cpuRequest, cpuLimit, memoryRequest, memoryLimit, cost }: Figures): string[] {
  return [pods, cpuRequest, cpuLimit, memoryRequest, memoryLimit, cost].map(({ text }) => text);
}

/** Builds a table whose figures start at column `figuresFrom`. Empty columns after the figures are dropped. */
function buildFigureTable(head: readonly string[], body: readonly string[][], figuresFrom: number): Block {
  const figuresTo = figuresFrom + FIGURE_COLUMNS.length;
  const keptColumns = [...head.keys()].filter((column) => column < figuresTo || body.some((row) => row[column]));
  const rows = [head, ...body].map((row) => keptColumns.map((column) => row[column] ?? ''));
  return { ...buildTextTable(rows), figuresFrom, figuresTo };
}

function buildQuotaBlocks({ name, namespace, lines }: QuotaView): Block[] {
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
  return [[title], buildTextTable([['Key', 'Hard', 'Steady', 'Rollout', 'Autoscaled', 'Largest'], ...rows])];
}

function buildNodeBlocks({ title, lines, note, evictionAssumption, evictionOrder }: NodesView): Block[] {
  const rows = lines.map((line) => [line.resource, line.allocatable, line.requests.figure, line.limits?.figure ?? '-']);
  const evictions = [
    [strong('Likely eviction order')],
    { list: evictionOrder.map(({ name, reason }) => [`${name}: ${reason}`]) },
    [evictionAssumption],
  ];
  const table = buildTextTable([['Resource', 'Allocatable', 'Requests', 'Limits'], ...rows]);
  return [[strong(title)], table, [note], ...(evictionOrder.length > 0 ? evictions : [])];
}
