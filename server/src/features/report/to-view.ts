// Puts one section of the report into words, for the editor's page and for the text and Markdown reports.
import type { Phase, QuotaEntry, ReportModel, WorkloadEntry } from '../../analysis/report-model';
import { compareText } from '../../base/collections';
import type { Side } from '../../kubernetes/objects/amount';
import { resourceOfKey } from '../../kubernetes/quota/keys';
import { displayTotal, listed } from '../../kubernetes/units';
import { citeSnapshot } from '../../rules/citations';
import { amountOfKey } from '../../rules/quota/overruns';
import { noteOnCost } from '../cost';
import { briefAmounts } from '../figures';
import { barOf } from './bars';
import { figuresOf } from './cells';
import { measuredViewOf } from './measured';
import { nodesViewOf } from './nodes-view';
import { notCountedRows } from './overview';
import type { Section } from './sections';
import { nameOfWorkload, sharesOfWorkloads } from './shares';
import { shortfallOf, verdictOn } from './verdict';
import type { Bar, Cell, QuotaView, TargetView, WorkloadRow } from './view';

const IN_FILE_ORDER = 'A full quota refuses whichever pods come last. Here they come in the order of their files.';
const LARGEST_FIRST = 'Which pods stay Pending depends on the order in which they come. Here the largest come first.';

export function viewOf(section: Section, model: ReportModel): TargetView {
  const { entry, workloads, quotas, nodes, notCounted } = section;
  return {
    verdict: verdictOn(section),
    measured: measuredViewOf(workloads),
    total: figuresOf(entry, entry.target, entry.isComplete),
    costNote: noteOnCost([entry.target.prices]),
    shares: sharesOfWorkloads(workloads),
    note: [
      ...(workloads.some(({ admitted, admittedTogether }) => admitted !== admittedTogether) ? [IN_FILE_ORDER] : []),
      ...(workloads.some(isCrowdedOut) ? [LARGEST_FIRST] : []),
    ].join(' '),
    notCounted: notCountedRows([
      ...notCounted,
      ...model.notCounted.filter(({ target, cause }) => !target && cause !== 'unclaimed'),
    ]),
    workloads: workloads.map(rowOf),
    quotas: quotas.map(quotaViewOf).sort((left, right) => compareText(left.namespace, right.namespace)),
    nodes: nodes.map(nodesViewOf),
  };
}

function isCrowdedOut({ admittedTogether = 0, schedulable = 0, scheduledTogether = 0 }: WorkloadEntry): boolean {
  return scheduledTogether < Math.min(admittedTogether, schedulable);
}

function rowOf(workload: WorkloadEntry): WorkloadRow {
  const { kind, namespace = '', location, pod, replicas, admittedTogether = 0, isDuplicate: isRepeat, sum } = workload;
  const { refused, pending } = shortfallOf(workload);
  const shortfalls = [
    ...(refused > 0 ? [`${admittedTogether} admitted`] : []),
    ...(pending > 0 ? [`${admittedTogether - pending} scheduled`] : []),
  ];
  const cell = (side: Side, resource: string): Cell => {
    const total = side === 'limits' && pod?.uncapped.includes(resource) ? undefined : pod?.[side].get(resource);
    return {
      text: total ? displayTotal(resource, total) : pod ? 'none' : 'unknown',
      order: Number(total?.nanos ?? -1),
    };
  };
  const count = String(replicas ?? (workload.onEachNode ? 'per node' : 'unknown'));
  return {
    kind,
    name: nameOfWorkload(workload),
    namespace,
    location,
    qosClass: workload.qosClass ?? 'unknown',
    replicas: { text: shortfalls.length > 0 ? `${count} (${shortfalls.join(', ')})` : count, order: replicas ?? -1 },
    short: shortfalls.length > 0,
    remarks: [
      ...shortfalls,
      ...(replicas === undefined && workload.onEachNode ? ['one on each node'] : []),
      ...estimateRemarksOf(workload),
      ...(isRepeat ? ['defined twice, so not in the total'] : []),
    ],
    total: figuresOf(sum, workload.target),
    eachPod: pod && (replicas !== 1 || sum.pods.count !== 1) ? briefAmounts(pod.requests).join(', ') : '',
    cpuRequest: cell('requests', 'cpu'),
    cpuLimit: cell('limits', 'cpu'),
    memoryRequest: cell('requests', 'memory'),
    memoryLimit: cell('limits', 'memory'),
  };
}

function estimateRemarksOf({ isEstimate, containers }: WorkloadEntry): string[] {
  const byTool = new Map(
    containers.flatMap(({ name, addedBy }) => (addedBy?.isInjected ? [[addedBy.tool, name]] : [])),
  );
  if (byTool.size > 0) return [`estimated, with ${listed([...byTool.values()])} injected`];
  return isEstimate ? ['estimated'] : [];
}

function quotaViewOf({ name = '', namespace = '', imported, location, lines, isComplete }: QuotaEntry): QuotaView {
  return {
    name: name + citeSnapshot(imported),
    namespace,
    location,
    lines: lines.map((line) => {
      const bar = (phase: Phase): Bar => barOf(resourceOfKey(line.key), line[phase], line.allowed, isComplete);
      return {
        key: line.key,
        hard: line.allowed === undefined ? line.written : amountOfKey(line.key, line.allowed),
        steady: bar('steady'),
        rollout: bar('rollout'),
        autoscaled: bar('autoscaled'),
      };
    }),
  };
}
