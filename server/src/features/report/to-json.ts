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
import { costJson, costOf } from '../cost';
import { notCountedJson } from '../not-counted';
import { rankingsOf, risksJson, usageJson, wasteJson } from './measured';

type Quantities = Record<string, string | null>;

/** Prints the public JSON of `report`. null stands for unknown. */
export function toJson(
  { workloads, quotas, nodes, namespaces, environments, notCounted }: ReportModel,
  nameOfFile: (path: string) => string,
): object {
  const whereIs = ({ location, target, part }: ObjectEntry): object => ({
    file: location ? nameOfFile(location.file) : null,
    line: location ? location.range.start.line + 1 : null,
    target: part ?? target.label,
    environment: target.label,
  });
  const ranked = rankingsOf(workloads);
  const whoIs = (workload: WorkloadEntry): object => {
    const { kind, name = null, namespace = null } = workload;
    return { ...whereIs(workload), kind, name, namespace };
  };
  return {
    workloads: workloads.map((workload) => ({ ...whereIs(workload), ...workloadJson(workload) })),
    quotas: quotas.map((quota) => ({ ...whereIs(quota), ...quotaJson(quota) })),
    nodes: nodes.map(nodesJson),
    environments: environments.map((one) => ({
      environment: one.target.label,
      title: one.target.title,
      ...sumJson(one),
    })),
    namespaces: namespaces.map((one) => ({
      environment: one.target.label,
      namespace: one.namespace ?? null,
      ...sumJson(one),
    })),
    notCounted: notCountedJson(notCounted, nameOfFile),
    waste: ranked.waste.map((workload) => ({ ...whoIs(workload), ...wasteJson(workload) })),
    risks: ranked.risks.map((workload) => ({ ...whoIs(workload), ...risksJson(workload) })),
  };
}

function workloadJson({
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
  const usageOf = (own: string): object | undefined => {
    const container = measured?.containers.find(({ measurement }) => measurement.container === own);
    return container && { usage: usageJson(container) };
  };
  const sides = ({ requests, limits }: RequestsAndLimits): object => ({
    requests: quantities(requests),
    limits: quantities(limits),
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
    containers: containers.map(({ name: own, addedBy, ...values }) => ({
      name: own,
      ...(addedBy && { [addedBy.isInjected ? 'injectedBy' : 'addedBy']: addedBy.tool }),
      ...sides(values),
      ...usageOf(own),
    })),
    pod: pod ? sides(pod) : null,
    cost: costJson(costOf(sum.billed, target.prices), target.prices),
  };
}

function quotaJson({ name, namespace, hard, lines, isComplete }: QuotaEntry): object {
  const usedIn = (phase: Phase): Quantities =>
    Object.fromEntries(
      lines.map((line) => [line.key, spellSum(resourceOfKey(line.key), line[phase].total, isComplete)]),
    );
  return {
    name: name ?? null,
    namespace: namespace ?? null,
    complete: isComplete,
    hard: quantities(hard),
    used: usedIn('steady'),
    usedInRollout: usedIn('rollout'),
    usedAtAutoscalerMax: usedIn('autoscaled'),
  };
}

export function sumJson({ target, pods, isComplete, requests, limits, billed }: EnvironmentTotals): object {
  const spelled = (totals: Totals): Quantities =>
    Object.fromEntries(COMPUTE.map((name) => [name, spellSum(name, totals.get(name) ?? UNKNOWN_TOTAL, isComplete)]));
  return {
    pods: pods.exact && (isComplete || pods.count > 0) ? pods.count : null,
    complete: isComplete,
    requests: spelled(requests),
    limits: spelled(limits),
    cost: costJson(costOf(billed, target.prices, isComplete), target.prices),
  };
}

function nodesJson({ target, count, isComplete, lines, evictionOrder }: NodesEntry): object {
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

/** An incomplete sum is a lower bound. It is unknown if nothing at all was counted. */
function spellSum(resource: string, total: Total, isComplete: boolean): string | null {
  return isComplete || total.nanos > 0n ? spelt(resource, total) : null;
}

export function spelt(resource: string, { nanos, exact }: Total): string | null {
  return exact ? spell(resource, nanos) : null;
}

export function quantities(totals: Totals): Quantities {
  return Object.fromEntries([...totals].map(([name, total]) => [name, total.exact ? formatQuantity(total) : null]));
}
