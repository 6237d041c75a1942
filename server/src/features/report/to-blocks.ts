import type { ReportModel } from '../../analysis/report-model';
import { strong, type Block, type Line } from '../markup';
import { summaryOfNotCounted } from '../not-counted';
import { viewerOf } from './to-view';
import type { NodesView, QuotaView, TargetView, WorkloadRow } from './view';

/** Prints the report for text and Markdown. */
export function toBlocks(model: ReportModel): Block[] {
  const viewOf = viewerOf(model);
  const summary = summaryOfNotCounted(model.notCounted, 'command');
  return [
    ...model.targets.flatMap((target) => blocksOf(target.title, viewOf(target))),
    ...(summary ? [[summary]] : []),
  ];
}

function blocksOf(label: string, { workloads, quotas, nodes, notCounted }: TargetView): Block[] {
  return [
    { heading: label },
    ...(workloads.length > 0 ? [workloadTable(workloads)] : []),
    ...quotas.flatMap(quotaBlocks),
    ...nodes.flatMap(nodeBlocks),
    ...(notCounted.length > 0
      ? [[`Not counted here: ${[...new Set(notCounted.map(({ name }) => name))].join(', ')}.`]]
      : []),
  ];
}

function table(rows: readonly (readonly string[])[]): Block {
  return { table: rows.map((row) => row.map((cell): Line => [cell])) };
}

function workloadTable(workloads: readonly WorkloadRow[]): Block {
  const head = [
    'Workload',
    'Namespace',
    'QoS class',
    'Replicas',
    'CPU request',
    'CPU limit',
    'Memory request',
    'Memory limit',
  ];
  const rows = workloads.map((row) => [
    `${row.kind} ${row.name}`,
    row.namespace || '-',
    row.qosClass,
    ...[row.replicas, row.cpuRequest, row.cpuLimit, row.memoryRequest, row.memoryLimit].map(({ text }) => text),
  ]);
  return table([head, ...rows]);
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
