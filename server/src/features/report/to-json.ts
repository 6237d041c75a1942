import type {
  EnvironmentTotals,
  NodesEntry,
  ObjectEntry,
  Phase,
  QuotaEntry,
  ReportModel,
  RequestsAndLimits,
  WorkloadEntry,
} from '../../analysis/report-model';
import { UNKNOWN_TOTAL, type Total, type Totals } from '../../kubernetes/objects/amount';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { formatQuantity } from '../../kubernetes/quantity';
import { resourceOfKey } from '../../kubernetes/quota/keys';
import { spell } from '../../kubernetes/units';
import { computeCost, costToJson } from '../cost';
import { notCountedJson } from '../not-counted';
import { rankWorkloads, risksToJson, usageToJson, wasteToJson } from './measured';

type Quantities = Record<string, string | null>;

/** Builds the public JSON output of `report`, in which null means unknown. */
export function toJson(
  { workloads, quotas, nodes, namespaces, environments, notCounted }: ReportModel,
  nameOfFile: (path: string) => string,
): object {
  const locate = ({ location, target, part }: ObjectEntry): object => ({
    file: location ? nameOfFile(location.file) : null,
    line: location ? location.range.start.line + 1 : null,
    target: part ?? target.label,
    environment: target.label,
  });
  const ranked = rankWorkloads(workloads);
  const identify = (workload: WorkloadEntry): object => {
    const { kind, name = null, namespace = null } = workload;
    return { ...locate(workload), kind, name, namespace };
  };
  return {
    workloads: workloads.map((workload) => ({ ...locate(workload), ...workloadToJson(workload) })),
    quotas: quotas.map((quota) => ({ ...locate(quota), ...quotaToJson(quota) })),
    nodes: nodes.map(nodesToJson),
    environments: environments.map((totals) => ({
      environment: totals.target.label,
      title: totals.target.title,
      ...totalsToJson(totals),
    })),
    namespaces: namespaces.map((totals) => ({
      environment: totals.target.label,
      namespace: totals.namespace ?? null,
      ...totalsToJson(totals),
    })),
    notCounted: notCountedJson(notCounted, nameOfFile),
    waste: ranked.waste.map((workload) => ({ ...identify(workload), ...wasteToJson(workload) })),
    risks: ranked.risks.map((workload) => ({ ...identify(workload), ...risksToJson(workload) })),
  };
}

function workloadToJson({
  target,
  kind,
  name,
  podSet,
  namespace,
  replicas,
  admitted,
  admittedTogether,
  schedulable,
  scheduledTogether,
  qosClass,
  isEstimate,
  containers,
  pod,
  sum,
  measured,
}: WorkloadEntry): object {
  const findUsage = (containerName: string): object | undefined => {
    const container = measured?.containers.find(({ measurement }) => measurement.container === containerName);
    return container && { usage: usageToJson(container) };
  };
  const sidesToJson = ({ requests, limits }: RequestsAndLimits): object => ({
    requests: quantitiesToJson(requests),
    limits: quantitiesToJson(limits),
  });
  return {
    beforeOverlays: target.beforeOverlays,
    kind,
    name: name ?? null,
    ...(podSet && { podSet }),
    namespace: namespace ?? null,
    replicas: replicas ?? null,
    admitted: admitted ?? null,
    admittedTogether: admittedTogether ?? null,
    schedulable: schedulable ?? null,
    scheduledTogether: scheduledTogether ?? null,
    qosClass: qosClass ?? null,
    estimated: isEstimate,
    containers: containers.map(({ name: containerName, addedBy, ...values }) => ({
      name: containerName,
      ...(addedBy && { [addedBy.isInjected ? 'injectedBy' : 'addedBy']: addedBy.tool }),
      ...sidesToJson(values),
      ...findUsage(containerName),
    })),
    pod: pod ? sidesToJson(pod) : null,
    cost: costToJson(computeCost(sum.billed, target.prices), target.prices),
  };
}

function quotaToJson({ name, namespace, hard, lines, isComplete }: QuotaEntry): object {
  const spellUse = (phase: Phase): Quantities =>
    Object.fromEntries(
      lines.map((line) => [line.key, spellSum(resourceOfKey(line.key), line[phase].total, isComplete)]),
    );
  return {
    name: name ?? null,
    namespace: namespace ?? null,
    complete: isComplete,
    hard: quantitiesToJson(hard),
    used: spellUse('steady'),
    usedInRollout: spellUse('rollout'),
    usedAtAutoscalerMax: spellUse('autoscaled'),
  };
}

export function totalsToJson({ target, pods, isComplete, requests, limits, billed }: EnvironmentTotals): object {
  const spellTotals = (totals: Totals): Quantities =>
    Object.fromEntries(COMPUTE.map((name) => [name, spellSum(name, totals.get(name) ?? UNKNOWN_TOTAL, isComplete)]));
  return {
    pods: pods.exact && (isComplete || pods.count > 0) ? pods.count : null,
    complete: isComplete,
    requests: spellTotals(requests),
    limits: spellTotals(limits),
    cost: costToJson(computeCost(billed, target.prices, isComplete), target.prices),
  };
}

function nodesToJson({ target, count, isComplete, lines, evictionOrder }: NodesEntry): object {
  return {
    target: target.label,
    environment: target.label,
    complete: isComplete,
    count,
    allocatable: Object.fromEntries(
      lines.map(({ resource, allocatable }) => [
        resource,
        allocatable === undefined ? null : spell(resource, allocatable),
      ]),
    ),
    requests: Object.fromEntries(
      lines.map(({ resource, requests }) => [resource, spellSum(resource, requests.total, isComplete)]),
    ),
    limits: Object.fromEntries(
      lines.flatMap(({ resource, limits }) =>
        limits ? [[resource, limits === 'none' ? null : spellSum(resource, limits.total, isComplete)]] : [],
      ),
    ),
    evictionOrder: evictionOrder.map(({ name }) => name),
  };
}

/** Spells an incomplete sum as its lower bound, or as null if nothing at all was counted. */
function spellSum(resource: string, total: Total, isComplete: boolean): string | null {
  return isComplete || total.nanos > 0n ? spellIfExact(resource, total) : null;
}

export function spellIfExact(resource: string, { nanos, exact }: Total): string | null {
  return exact ? spell(resource, nanos) : null;
}

export function quantitiesToJson(totals: Totals): Quantities {
  return Object.fromEntries([...totals].map(([name, total]) => [name, total.exact ? formatQuantity(total) : null]));
}
