import type { ReportModel } from '../../analysis/report-model';
import type { SizeCounts } from '../../analysis/results';
import { plural } from '../../kubernetes/formatting';
import { buildTextTable, strong, words, type Block } from '../markup';
import { summarizeNotCounted, summarizeSizes } from '../not-counted';
import { buildOverviewTable, buildProblemList, buildFigureTable } from './overview-blocks';
import { selectListed, splitIntoSections, type Section } from './sections';
import { buildOverview, buildTargetView } from './to-view';
import { buildUnfetchedBlocks } from './unfetched';
import type { Figures, MeasuredView, NodesView, QuotaView, TargetView, WorkloadRow } from './view';

const FIGURE_COLUMNS = ['Pods', 'CPU request', 'CPU limit', 'Memory request', 'Memory limit', 'Cost'];

export interface ReportLayout {
  /** Adds every namespace, workload, quota and node to the overview. */
  readonly showsDetails?: boolean;
  readonly sizes?: SizeCounts | undefined;
  readonly nameOfFile?: (path: string) => string;
}

/** Lays out the report as blocks, which are then printed as text or Markdown. */
export function reportToBlocks(
  model: ReportModel,
  { showsDetails = false, sizes, nameOfFile = String }: ReportLayout,
): Block[] {
  const sections = splitIntoSections(model);
  const listed = selectListed(sections);
  const overview = buildOverview(model, sections);
  const { verdict, measured } = overview;
  const summaries = [
    summarizeNotCounted(model.notCounted, 'command'),
    sizes && summarizeSizes(sizes),
    overview.notDeployed,
  ];
  const blocks = [
    words(`${verdict.summary} ${verdict.answer}`.trim()),
    ...buildOverviewTable(overview, showsDetails),
    ...buildProblemList(listed, nameOfFile, showsDetails),
    ...(measured && !showsDetails ? [words(measured.summary)] : []),
    ...summaries.map((summary) => words(summary ?? '')),
    ...(overview.environments.some(({ total }) => !total.isBlank) ? [words(overview.costNote)] : []),
  ];
  if (!showsDetails) return listed.length > 0 ? [...blocks, [describeDetails(listed)]] : blocks;
  return [
    ...blocks,
    ...buildUnfetchedBlocks(listed),
    ...(measured ? buildMeasuredBlocks(measured) : []),
    ...listed.flatMap((section) => buildTargetBlocks(section.entry.target.title, buildTargetView(section, model))),
  ];
}

function describeDetails(sections: readonly Section[]): string {
  const { size } = new Set(
    sections.flatMap(({ workloads }) => workloads.flatMap(({ assumption }) => assumption ?? [])),
  );
  const start =
    size > 0 ? `The totals depend on ${plural(size, 'assumption')}. For assumptions, workloads` : 'For workloads';
  return `${start}, quotas and nodes, add --environment NAME or --details.`;
}

function buildMeasuredBlocks({ summary, note, risks, waste }: MeasuredView): Block[] {
  const rankings = Object.entries({ Risk: risks, Waste: waste }).filter(([, rows]) => rows.length > 0);
  const tables = rankings.map(([title, rows]) =>
    buildTextTable([['Workload', '', title], ...rows.map((row) => [row.name, row.note, row.text])]),
  );
  return [{ heading: 'Measured usage' }, [summary], ...tables, words(note)];
}

function buildTargetBlocks(label: string, view: TargetView): Block[] {
  const { workloads, total, jobs, quotas, nodes, notCounted, note } = view;
  const uncountedNames = [...new Set(notCounted.map(({ name }) => name))];
  return [
    { heading: label },
    ...buildWorkloadTable(
      'Workload',
      workloads.filter(({ isJob }) => !isJob),
      total,
    ),
    ...(jobs
      ? buildWorkloadTable(
          'Job or CronJob',
          workloads.filter(({ isJob }) => isJob),
          jobs,
        )
      : []),
    words(note),
    ...quotas.flatMap(buildQuotaBlocks),
    ...nodes.flatMap(buildNodeBlocks),
    ...(uncountedNames.length > 0 ? [words(`Not counted here: ${uncountedNames.join(', ')}.`)] : []),
  ];
}

function buildWorkloadTable(title: string, workloads: readonly WorkloadRow[], total: Figures): Block[] {
  const head = [title, 'Namespace', 'QoS class', ...FIGURE_COLUMNS, 'Storage included', 'Each pod', 'Notes'];
  const formatName = ({ kind, name }: WorkloadRow): string => `${kind} ${name}`;
  const rows = workloads
    .filter((row) => !row.total.isBlank)
    .map((row) => [
      formatName(row),
      row.namespace || '-',
      row.qosClass,
      ...listFigureTexts(row.total),
      row.eachPod,
      row.remarks.join('; '),
    ]);
  // The total also has the storage of PersistentVolumeClaims, which have no rows.
  if (rows.length > 1 || (total.storage !== '' && total.storage !== workloads[0]?.total.storage))
    rows.push(['Total', '', '', ...listFigureTexts(total)]);
  const blank = workloads.filter((row) => row.total.isBlank).map(formatName);
  return [
    ...(rows.length > 0 ? [buildFigureTable(head, rows, 3, FIGURE_COLUMNS.length)] : []),
    ...(blank.length > 0 ? [words(`The totals of these workloads are not known: ${blank.join(', ')}.`)] : []),
  ];
}

function listFigureTexts({ pods, cpuRequest, cpuLimit, memoryRequest, memoryLimit, cost, storage }: Figures): string[] {
  return [...[pods, cpuRequest, cpuLimit, memoryRequest, memoryLimit, cost].map(({ text }) => text), storage];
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
  return [
    [title],
    buildTextTable([
      ['Key', 'Allowed', 'Steady', 'During a rollout', 'Fully autoscaled', 'Largest consumers'],
      ...rows,
    ]),
  ];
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
