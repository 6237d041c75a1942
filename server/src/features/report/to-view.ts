// Prints the report for the editor's page. The text and Markdown reports are laid out from the same words.
import type {
  Exposure,
  NodesEntry,
  Phase,
  QuotaEntry,
  ReportModel,
  ReportTarget,
  WorkloadEntry,
} from '../../analysis/report-model';
import { compareText, groupBy } from '../../base/collections';
import type { Side } from '../../kubernetes/objects/amount';
import { resourceOfKey } from '../../kubernetes/quota/keys';
import { display, displayTotal, plural } from '../../kubernetes/units';
import { citeSnapshot } from '../../rules/citations';
import { NOT_MODELLED } from '../hover/details';
import { summaryOfNotCounted, titleOfNotCounted } from '../not-counted';
import { barOf } from './bars';
import type { Bar, Cell, NodesView, QuotaView, Report, TargetView, WorkloadRow } from './view';

const MOST_EVICTIONS = 20;
const EVICTION_ASSUMPTION =
  'This assumes memory pressure, with every pod using as much memory as its limit allows. The kubelet ranks by use above the request, then by priority; it does not read the QoS class.';

/** One target is shown: the chosen one, or else one with an object from one of the `sources`. */
export function toEditorReport(model: ReportModel, chosen: string | undefined, sources: readonly string[]): Report {
  const entries = [...model.workloads, ...model.quotas];
  const nearby = new Set(entries.filter(({ source }) => sources.includes(source)).map(({ target }) => target));
  const selected =
    model.targets.find(({ id }) => id === chosen) ??
    model.targets.find((target) => nearby.has(target)) ??
    model.targets[0];
  return {
    targets: model.targets.map(({ id, title }) => ({ id, label: title })),
    selected: selected?.id,
    notCounted: summaryOfNotCounted(model.notCounted, 'editor'),
    view: selected && viewerOf(model)(selected),
  };
}

export function viewerOf(model: ReportModel): (target: ReportTarget) => TargetView {
  const byTarget = <T extends { target: ReportTarget }>(entries: readonly T[]): Map<ReportTarget, T[]> =>
    groupBy(entries, ({ target }) => target);
  const [workloads, quotas, nodes] = [byTarget(model.workloads), byTarget(model.quotas), byTarget(model.nodes)];
  const notCounted = groupBy(model.notCounted, ({ target }) => target);
  return (target) => ({
    notCounted: [...(notCounted.get(target) ?? []), ...(notCounted.get(undefined) ?? [])].map((one) => ({
      name: titleOfNotCounted(one),
      namespace: one.namespace ?? '',
      reason: one.reason,
      location: one.location,
    })),
    workloads: (workloads.get(target) ?? []).map(rowOf),
    quotas: (quotas.get(target) ?? [])
      .map(quotaViewOf)
      .sort((left, right) => compareText(left.namespace, right.namespace)),
    nodes: (nodes.get(target) ?? []).map(nodesViewOf),
  });
}

function rowOf(workload: WorkloadEntry): WorkloadRow {
  const { kind, name = '', namespace = '', podSet, location, pod, replicas, admitted, schedulable } = workload;
  const shortfalls = [
    ...(admitted !== undefined && admitted < (replicas ?? 1) ? [`${admitted} admitted`] : []),
    ...(schedulable !== undefined && schedulable < (admitted ?? 0) ? [`${schedulable} scheduled`] : []),
  ];
  const cell = (side: Side, resource: string): Cell => {
    const total = pod?.[side].get(resource);
    return {
      text: total ? displayTotal(resource, total) : pod ? 'none' : 'unknown',
      order: Number(total?.nanos ?? -1),
    };
  };
  const count = String(replicas ?? (workload.onEachNode ? 'per node' : 'unknown'));
  return {
    kind,
    name: podSet ? `${name} (${podSet})` : name,
    namespace,
    location,
    qosClass: workload.qosClass ?? 'unknown',
    replicas: { text: shortfalls.length > 0 ? `${count} (${shortfalls.join(', ')})` : count, order: replicas ?? -1 },
    short: shortfalls.length > 0,
    cpuRequest: cell('requests', 'cpu'),
    cpuLimit: cell('limits', 'cpu'),
    memoryRequest: cell('requests', 'memory'),
    memoryLimit: cell('limits', 'memory'),
  };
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
        hard: line.written,
        steady: bar('steady'),
        rollout: bar('rollout'),
        autoscaled: bar('autoscaled'),
      };
    }),
  };
}

function nodesViewOf({ count, imported, isComplete, lines, evictionOrder }: NodesEntry): NodesView {
  return {
    title: plural(count, 'node') + citeSnapshot(imported),
    lines: lines.map(({ resource, allocatable, requests, limits }) => ({
      resource,
      allocatable: allocatable === undefined ? 'unknown' : display(resource, allocatable),
      requests: barOf(resource, requests, allocatable, isComplete),
      limits: limits && barOf(resource, limits, allocatable, isComplete, 'overcommitted'),
    })),
    note: `The admitted pods of all long-running workloads that share these nodes. ${NOT_MODELLED}`,
    evictionAssumption: EVICTION_ASSUMPTION,
    evictionOrder: evictionOrder
      .slice(0, MOST_EVICTIONS)
      .map((one) => ({ name: one.name, reason: reasonOf(one), location: one.location })),
  };
}

function reasonOf({ qosClass, memoryRequest, memoryLimit, priority }: Exposure): string {
  const use =
    memoryLimit === undefined
      ? `no memory ${memoryRequest > 0n ? 'limit' : 'request or limit'}`
      : memoryLimit === memoryRequest
        ? 'cannot pass its request'
        : `up to ${display('memory', memoryLimit - memoryRequest)} above its request`;
  return `${qosClass ?? 'QoS unknown'}, ${use}, priority ${priority ?? 'unknown'}`;
}
