// Turns the report's model into the texts that the editor's page and the text and Markdown reports show.
import type { Phase, QuotaEntry, ReportModel, WorkloadEntry } from '../../analysis/report-model';
import { compareText } from '../../base/collections';
import type { Side } from '../../kubernetes/objects/amount';
import { resourceOfKey } from '../../kubernetes/quota/keys';
import { displayTotal, listed } from '../../kubernetes/units';
import { citeSnapshot } from '../../rules/citations';
import { amountOfKey } from '../../rules/quota/overruns';
import { explainCost } from '../cost';
import { formatAmounts } from '../figures';
import { buildBar } from './bars';
import { buildFigures } from './cells';
import { buildMeasuredView } from './measured';
import { buildNodesView } from './nodes-view';
import { buildNotCountedRows } from './overview';
import type { Section } from './sections';
import { buildWorkloadShares, formatWorkloadName } from './shares';
import { buildSectionVerdict, countShortfall } from './verdict';
import type { Bar, Cell, QuotaView, TargetView, WorkloadRow } from './view';

const ADMISSION_ORDER_NOTE =
  'A full quota refuses whichever pods come last. Here they come in the order of their files.';
const SCHEDULING_ORDER_NOTE =
  'Which pods stay Pending depends on the order in which they come. Here the largest come first.';

export function buildTargetView(section: Section, model: ReportModel): TargetView {
  const { entry, workloads, quotas, nodes, notCounted } = section;
  return {
    verdict: buildSectionVerdict(section),
    measured: buildMeasuredView(workloads),
    total: buildFigures(entry, entry.target, entry.isComplete),
    costNote: explainCost([entry.target.prices]),
    shares: buildWorkloadShares(workloads),
    note: [
      ...(workloads.some(({ admitted, admittedTogether }) => admitted !== admittedTogether)
        ? [ADMISSION_ORDER_NOTE]
        : []),
      ...(workloads.some(isCrowdedOut) ? [SCHEDULING_ORDER_NOTE] : []),
    ].join(' '),
    notCounted: buildNotCountedRows([
      ...notCounted,
      ...model.notCounted.filter(({ target, cause }) => !target && cause !== 'unclaimed'),
    ]),
    workloads: workloads.map(buildWorkloadRow),
    quotas: quotas.map(buildQuotaView).sort((left, right) => compareText(left.namespace, right.namespace)),
    nodes: nodes.map(buildNodesView),
  };
}

/** Whether some pods would fit on empty nodes, but not beside the other workloads. */
function isCrowdedOut({ admittedTogether = 0, schedulable = 0, scheduledTogether = 0 }: WorkloadEntry): boolean {
  return scheduledTogether < Math.min(admittedTogether, schedulable);
}

function buildWorkloadRow(workload: WorkloadEntry): WorkloadRow {
  const { kind, namespace = '', location, pod, replicas, admittedTogether = 0, isDuplicate, sum } = workload;
  const { refused, pending } = countShortfall(workload);
  const shortfalls = [
    ...(refused > 0 ? [`${admittedTogether} admitted`] : []),
    ...(pending > 0 ? [`${admittedTogether - pending} scheduled`] : []),
  ];
  const buildCell = (side: Side, resource: string): Cell => {
    const total = side === 'limits' && pod?.uncapped.includes(resource) ? undefined : pod?.[side].get(resource);
    return {
      text: total ? displayTotal(resource, total) : pod ? 'none' : 'unknown',
      order: Number(total?.nanos ?? -1),
    };
  };
  const count = String(replicas ?? (workload.onEachNode ? 'per node' : 'unknown'));
  return {
    kind,
    name: formatWorkloadName(workload),
    namespace,
    location,
    qosClass: workload.qosClass ?? 'unknown',
    replicas: { text: shortfalls.length > 0 ? `${count} (${shortfalls.join(', ')})` : count, order: replicas ?? -1 },
    short: shortfalls.length > 0,
    remarks: [
      ...shortfalls,
      ...(replicas === undefined && workload.onEachNode ? ['one on each node'] : []),
      ...listEstimateRemarks(workload),
      ...(isDuplicate ? ['defined twice, so not in the total'] : []),
    ],
    total: buildFigures(sum, workload.target),
    eachPod: pod && (replicas !== 1 || sum.pods.count !== 1) ? formatAmounts(pod.requests).join(', ') : '',
    cpuRequest: buildCell('requests', 'cpu'),
    cpuLimit: buildCell('limits', 'cpu'),
    memoryRequest: buildCell('requests', 'memory'),
    memoryLimit: buildCell('limits', 'memory'),
  };
}

function listEstimateRemarks({ isEstimate, containers }: WorkloadEntry): string[] {
  const byTool = new Map(
    containers.flatMap(({ name, addedBy }) => (addedBy?.isInjected ? [[addedBy.tool, name]] : [])),
  );
  if (byTool.size > 0) return [`estimated, with ${listed([...byTool.values()])} injected`];
  return isEstimate ? ['estimated'] : [];
}

function buildQuotaView({ name = '', namespace = '', imported, location, lines, isComplete }: QuotaEntry): QuotaView {
  return {
    name: name + citeSnapshot(imported),
    namespace,
    location,
    lines: lines.map((line) => {
      const buildPhaseBar = (phase: Phase): Bar =>
        buildBar(resourceOfKey(line.key), line[phase], line.allowed, isComplete);
      return {
        key: line.key,
        hard: line.allowed === undefined ? line.written : amountOfKey(line.key, line.allowed),
        steady: buildPhaseBar('steady'),
        rollout: buildPhaseBar('rollout'),
        autoscaled: buildPhaseBar('autoscaled'),
      };
    }),
  };
}
