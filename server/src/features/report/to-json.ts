import type {
  EnvironmentTotals,
  NodesEntry,
  ObjectEntry,
  Phase,
  QuotaEntry,
  ReportModel,
  RequestsAndLimits,
  WorkloadEntry,
  Sum,
} from '../../analysis/report-model';
import { groupBy } from '../../base/collections';
import { toQuantityText } from '../../kubernetes/formatting';
import { UNKNOWN_TOTAL, type Total, type Totals } from '../../kubernetes/objects/amount';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { formatQuantity } from '../../kubernetes/quantity';
import { getQuotaKeyResource } from '../../kubernetes/quota/keys';
import type { Pin } from '../../targets/pins';
import type { MeasuredContainer, Recommendation } from '../../usage/recommendation';
import { costToJson } from '../cost';
import { locationToJson, notCountedToJson } from '../not-counted';
import { listPins, pinsToJson } from '../pins';
import { getBilledWaste, rankWorkloads, type MeasuredWorkload } from './measured';

type Quantities = Record<string, string | null>;

/** Builds the public JSON output of `report`, in which null means unknown. */
export function reportToJson(model: ReportModel, nameOfFile: (path: string) => string): object {
  const { workloads, quotas, nodes, namespaces, environments, notCounted } = model;
  const locate = ({ location, target, part, pins }: ObjectEntry): object => ({
    ...locationToJson(location, nameOfFile),
    target: part ?? target.label,
    environment: target.label,
    deployed: !target.notDeployed,
    ...revisionsToJson(pins),
  });
  const objectsByTarget = groupBy([...workloads, ...quotas], ({ target }) => target);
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
      deployed: !totals.target.notDeployed,
      ...(totals.target.notDeployed && { notDeployedReason: totals.target.notDeployed }),
      ...revisionsToJson(listPins(objectsByTarget.get(totals.target) ?? [])),
      ...totalsToJson(totals),
      jobs: lowerBoundToJson(totals.jobs),
    })),
    namespaces: namespaces.map((totals) => ({
      environment: totals.target.label,
      namespace: totals.namespace ?? null,
      deployed: !totals.target.notDeployed,
      ...totalsToJson(totals),
      jobs: lowerBoundToJson(totals.jobs),
    })),
    notCounted: notCountedToJson(notCounted, nameOfFile),
    waste: ranked.waste.map((workload) => ({ ...identify(workload), ...wasteToJson(workload) })),
    risks: ranked.risks.map((workload) => ({ ...identify(workload), ...risksToJson(workload) })),
  };
}

function revisionsToJson(pins: readonly Pin[]): object {
  return pins.length > 0 ? { revisions: pinsToJson(pins) } : {};
}

function workloadToJson(workload: WorkloadEntry): object {
  const { target, podSet, pod, measured } = workload;
  const findUsage = (containerName: string): object | undefined => {
    const container = measured?.containers.find(({ measurement }) => measurement.container === containerName);
    return container && { usage: usageToJson(container) };
  };

  return {
    beforeOverlays: target.beforeOverlays,
    kind: workload.kind,
    name: workload.name ?? null,
    ...(podSet && { podSet }),
    namespace: workload.namespace ?? null,
    replicas: workload.replicas ?? null,
    admitted: workload.admitted ?? null,
    admittedTogether: workload.admittedTogether ?? null,
    schedulable: workload.schedulable ?? null,
    scheduledTogether: workload.scheduledTogether ?? null,
    qosClass: workload.qosClass ?? null,
    estimated: workload.isEstimate,
    ...(workload.assumption && { assumption: workload.assumption }),
    containers: workload.containers.map(({ name, addedBy, ...values }) => ({
      name,
      ...(addedBy && { [addedBy.isInjected ? 'injectedBy' : 'addedBy']: addedBy.tool }),
      ...requirementsToJson(values),
      ...findUsage(name),
    })),
    pod: pod ? requirementsToJson(pod) : null,
    cost: costToJson(workload.sum.billed, target.prices),
  };
}

function wasteToJson({ measured, target }: MeasuredWorkload): object {
  const [cpu, memory] = COMPUTE.map((resource) => toQuantityText(resource, measured.waste.get(resource)?.nanos ?? 0n));
  return { cpu, memory, cost: costToJson(getBilledWaste(measured), target.prices) };
}

function risksToJson({ measured: { risks } }: MeasuredWorkload): object {
  return { risks: risks.map(({ type, container, resource, percent }) => ({ type, container, resource, percent })) };
}

function usageToJson({ measurement, context, cpu, memory }: MeasuredContainer): object {
  const { source, date, hours = null, runs = null } = measurement;
  return {
    context,
    source,
    date,
    hours,
    runs,
    cpu: cpu ? useToJson(cpu) : null,
    memory: memory ? useToJson(memory) : null,
  };
}

function useToJson({ resource, use, used, request, withheld }: Recommendation): object {
  return {
    used: spellIfKnown(resource, used),
    typical: spellIfKnown(resource, use.typical),
    peak: spellIfKnown(resource, use.peak),
    ...(resource === 'cpu' ? { throttled: use.throttled ?? null } : { kills: use.kills ?? null }),
    advised: spellIfKnown(resource, request),
    withheld: withheld ?? null,
  };
}

function quotaToJson({ name, namespace, hard, lines, isComplete }: QuotaEntry): object {
  const formatUse = (phase: Phase): Quantities =>
    Object.fromEntries(
      lines.map((line) => [line.key, formatSum(getQuotaKeyResource(line.key), line[phase].total, isComplete)]),
    );
  return {
    name: name ?? null,
    namespace: namespace ?? null,
    complete: isComplete,
    hard: quantitiesToJson(hard),
    used: formatUse('steady'),
    usedInRollout: formatUse('rollout'),
    usedAtAutoscalerMax: formatUse('autoscaled'),
  };
}

export function totalsToJson({
  target,
  pods,
  isComplete,
  requests,
  limits,
  billed,
}: Omit<EnvironmentTotals, 'lasting' | 'jobs'>): object {
  const formatTotals = (totals: Totals): Quantities =>
    Object.fromEntries(COMPUTE.map((name) => [name, formatSum(name, totals.get(name) ?? UNKNOWN_TOTAL, isComplete)]));
  return {
    pods: pods.exact && (isComplete || pods.count > 0) ? pods.count : null,
    complete: isComplete,
    atLeast: lowerBoundToJson({ pods, requests }),
    requests: formatTotals(requests),
    limits: formatTotals(limits),
    cost: costToJson(billed, target.prices, isComplete),
  };
}

function lowerBoundToJson({ pods, requests }: Pick<Sum, 'pods' | 'requests'>): object {
  const amounts = COMPUTE.map((name) => [name, toQuantityText(name, requests.get(name)?.nanos ?? 0n)] as const);
  return { pods: pods.count, requests: Object.fromEntries(amounts) };
}

function nodesToJson({ target, count, isComplete, lines, evictionOrder }: NodesEntry): object {
  return {
    target: target.label,
    environment: target.label,
    deployed: !target.notDeployed,
    complete: isComplete,
    count,
    allocatable: Object.fromEntries(
      lines.map((line) => [line.resource, spellIfKnown(line.resource, line.allocatable)]),
    ),
    requests: Object.fromEntries(
      lines.map(({ resource, requests }) => [resource, formatSum(resource, requests.total, isComplete)]),
    ),
    limits: Object.fromEntries(
      lines.flatMap(({ resource, limits }) =>
        limits ? [[resource, limits === 'none' ? null : formatSum(resource, limits.total, isComplete)]] : [],
      ),
    ),
    evictionOrder: evictionOrder.map(({ name }) => name),
  };
}

/** Formats an incomplete sum as its lower bound, or as null if nothing at all was counted. */
function formatSum(resource: string, total: Total, isComplete: boolean): string | null {
  return isComplete || total.nanos > 0n ? spellIfExact(resource, total) : null;
}

export function spellIfExact(resource: string, { nanos, exact }: Total): string | null {
  return exact ? toQuantityText(resource, nanos) : null;
}

export function spellIfKnown(resource: string, nanos: bigint | undefined): string | null {
  return nanos === undefined ? null : toQuantityText(resource, nanos);
}

export function requirementsToJson({ requests, limits }: RequestsAndLimits): object {
  return { requests: quantitiesToJson(requests), limits: quantitiesToJson(limits) };
}

function quantitiesToJson(totals: Totals): Quantities {
  return Object.fromEntries([...totals].map(([name, total]) => [name, total.exact ? formatQuantity(total) : null]));
}
