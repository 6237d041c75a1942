import type { Engine } from '../../analysis/engine';
import { compareText, getOrCreate } from '../../base/collections';
import { nameOf } from '../../base/paths';
import type { Side } from '../../kubernetes/objects/amount';
import type { Workload } from '../../kubernetes/objects/objects';
import { chargeKey, resourceOfKey } from '../../kubernetes/quota/keys';
import { display, displayTotal } from '../../kubernetes/units';
import { citeSnapshot } from '../../rules/doubts';
import type { Member } from '../../targets/target-object';
import { NOT_MODELLED } from '../hover/policy';
import type { QuotaUse } from '../quota-usage';
import { barOf } from './bars';
import { EVICTION_ASSUMPTION, nodeUsesOf } from './nodes';
import { partsOf, type Phase } from './quota-phases';
import { schedulableOf, startOf, type Listed, type Survey } from './survey';
import type { Bar, Cell, NodesView, QuotaView, TargetView, WorkloadRow } from './view';

const MOST_EVICTIONS = 20;

export interface Group {
  readonly id: string;
  readonly label: string;
  readonly workloads: Member<Workload>[];
  readonly quotas: QuotaUse[];
}

export function groupsOf({ workloads, quotas }: Survey): Group[] {
  const groups = new Map<string, Group>();
  const groupOf = ({ target, label }: Listed): Group => {
    const id = [target.project.root, target.kind, label].join('\n');
    const name = label === '.' ? nameOf(target.project.root) : label;
    return getOrCreate(groups, id, () => ({
      id,
      label: target.kind === 'listed' ? `${name} (before overlays)` : name,
      workloads: [],
      quotas: [],
    }));
  };
  for (const listed of workloads) groupOf(listed).workloads.push(listed.member);
  for (const listed of quotas) groupOf(listed).quotas.push(listed);
  return [...groups.values()].sort((left, right) => compareText(left.label, right.label));
}

export function viewOf(engine: Engine, { workloads, quotas }: Group): TargetView {
  return {
    workloads: workloads.map((member) => rowOf(engine, member)),
    quotas: quotas
      .map((use) => quotaViewOf(engine, use))
      .sort((left, right) => compareText(left.namespace, right.namespace)),
    nodes: nodesViewsOf(engine, workloads),
  };
}

function rowOf(engine: Engine, member: Member<Workload>): WorkloadRow {
  const { admission, replicas, admitted } = engine.forecast.predictionOf(member);
  const schedulable = schedulableOf(engine, member);
  const shortfalls = [
    ...(admitted !== undefined && admitted < (replicas ?? 1) ? [`${admitted} admitted`] : []),
    ...(schedulable !== undefined && schedulable < (admitted ?? 0) ? [`${schedulable} scheduled`] : []),
  ];
  const cell = (side: Side, resource: string): Cell => {
    const total = admission?.[side].get(resource);
    return {
      text: total ? displayTotal(resource, total) : admission ? 'none' : 'unknown',
      order: Number(total?.nanos ?? -1),
    };
  };
  const { object, namespace = '' } = member;
  const count = String(replicas ?? (object.shape === 'daemon' ? 'per node' : 'unknown'));
  return {
    kind: object.kind,
    name: object.name ?? '',
    namespace,
    location: startOf(engine, object),
    qosClass: admission?.qos.class ?? 'unknown',
    replicas: { text: shortfalls.length > 0 ? `${count} (${shortfalls.join(', ')})` : count, order: replicas ?? -1 },
    short: shortfalls.length > 0,
    cpuRequest: cell('requests', 'cpu'),
    cpuLimit: cell('limits', 'cpu'),
    memoryRequest: cell('requests', 'memory'),
    memoryLimit: cell('limits', 'memory'),
  };
}

function quotaViewOf(engine: Engine, use: QuotaUse): QuotaView {
  const { object, namespace = '', target } = use.quota;
  const lines = [...object.hard].flatMap(([key, { text, quantity }]) => {
    const bar = (phase: Phase): Bar => barOf(engine, resourceOfKey(key), partsOf(use, key, phase), quantity?.nanos);
    return chargeKey(key)
      ? [{ key, hard: text, steady: bar('steady'), rollout: bar('rollout'), autoscaled: bar('autoscaled') }]
      : [];
  });
  return { name: (object.name ?? '') + citeSnapshot(target), namespace, location: startOf(engine, object), lines };
}

function nodesViewsOf(engine: Engine, workloads: readonly Member[]): NodesView[] {
  return nodeUsesOf(engine, workloads).map(({ title, lines, evictionOrder }) => ({
    title,
    lines: lines.map(({ resource, allocatable, requests, limits }) => ({
      resource,
      allocatable: allocatable === undefined ? 'unknown' : display(resource, { nanos: allocatable, binary: false }),
      requests: barOf(engine, resource, requests, allocatable),
      limits: limits && barOf(engine, resource, limits, allocatable, 'overcommitted'),
    })),
    note: `The admitted pods of all long-running workloads that share these nodes. ${NOT_MODELLED}`,
    evictionAssumption: EVICTION_ASSUMPTION,
    evictionOrder: evictionOrder
      .slice(0, MOST_EVICTIONS)
      .map(({ member, name, reason }) => ({ name, reason, location: startOf(engine, member.object) })),
  }));
}
