// Measures from the best source in a cluster: Prometheus, or else VPA recommendations and then the metrics API.
import { groupBy, uniqueBy } from '../../base/collections';
import type { ComputeResource } from '../../kubernetes/objects/resource-names';
import { largest, tryParseQuantity, UNIT } from '../../kubernetes/quantity';
import { decode } from '../../manifest/decode';
import { Data } from '../../render/data';
import { getContainerKey, getWorkloadKey, type Coverage, type Measurement, type Use } from '../../usage/measurement';
import { findAutoscalersForResource } from '../../usage/recommendation';
import { ClusterError, type Kubectl } from '../cluster/kubectl';
import { SeveralClustersError } from './clusters';
import { findWorkload, INTERMEDIATE_KINDS, type Owner } from './owners';
import { PrometheusClient, PrometheusError } from './prometheus-client';
import { readPrometheus } from './read-prometheus';
import { readVpaRecommendations } from './read-recommendations';
import { toNanos, type ReadingRequest, type UsageReading } from './reading';
import { findServiceTransports } from './transports';

/** The namespace in which to look for Prometheus if the user may not list all Services. */
const USUAL_NAMESPACE = 'monitoring';
const MAX_SERVICES_TRIED = 3;
const VERTICAL_AUTOSCALERS = 'verticalpodautoscalers.autoscaling.k8s.io';

export async function readFromCluster(
  kubectl: Kubectl,
  context: string,
  request: ReadingRequest,
): Promise<UsageReading> {
  const { namespace, date, onProgress } = request;
  const notes: string[] = [];
  const forbidden = new Set<string>();
  /** Lists a resource in all namespaces or, if that is forbidden, in the fallback or the context's namespace. */
  async function list(resource: string, noun: string, within = namespace, fallback?: string): Promise<unknown[]> {
    onProgress?.(0, 1, `Listing ${noun}`);
    const listing = await kubectl.list(context, [resource, within ? `--namespace=${within}` : '--all-namespaces']);
    if ('items' in listing) return [...listing.items];
    if (listing.isForbidden) forbidden.add(resource);
    if (within || !listing.isForbidden) {
      notes.push(
        `No ${noun} were read${listing.isForbidden ? ` in namespace ${within ?? ''}` : ''}: ${listing.refusal}.`,
      );
      return [];
    }
    const allowedNamespace = fallback ?? (await kubectl.getDefaultNamespace(context));
    const items = await list(resource, noun, allowedNamespace);
    if (items.length > 0 && !fallback)
      notes.push(
        `Only the ${noun} of namespace ${allowedNamespace} were read: you do not have permission to list them in other namespaces.`,
      );
    return items;
  }

  const transports = findServiceTransports(await list('services', 'Services', '', USUAL_NAMESPACE), kubectl, context);
  if (transports.length === 0) notes.push('No Prometheus Service was found.');
  const failures: string[] = [];
  let fromPrometheus: UsageReading | undefined;
  for (const transport of transports.slice(0, MAX_SERVICES_TRIED)) {
    try {
      fromPrometheus ??= await readPrometheus(new PrometheusClient(transport, request.timeoutSeconds), request);
    } catch (error) {
      if (!(error instanceof ClusterError) || error instanceof SeveralClustersError) throw error;
      // A Prometheus that is forbidden or lacks the series will be so every time, which is a note and not a failure.
      (error instanceof PrometheusError && error.kind !== 'credentials' ? failures : notes).push(error.message);
    }
  }
  const vpas = await list(VERTICAL_AUTOSCALERS, 'VerticalPodAutoscalers');
  const coverage = { hasVerticalAutoscalers: !forbidden.has(VERTICAL_AUTOSCALERS) };
  if (fromPrometheus)
    return { ...fromPrometheus, measurements: addAutoscalers(fromPrometheus.measurements, vpas, coverage) };

  const metrics = await list('pods.metrics.k8s.io', 'pod metrics');
  const objects: unknown[] = [];
  for (const kind of metrics.length > 0 ? ['Pod', ...INTERMEDIATE_KINDS] : [])
    for (const object of await list(`${kind.toLowerCase()}s`, `${kind}s`)) objects.push(object);
  const candidates = [...readVpaRecommendations(vpas, date), ...readMetricsSamples(metrics, objects, date)];
  const measurements = uniqueBy(candidates, getContainerKey);
  if (measurements.length === 0)
    throw new ClusterError(
      `No source of usage metrics was found in context ${context}. ${[...failures, ...notes].join(' ')} If you have a Prometheus server, specify its URL.`,
    );
  const hpas = await list('horizontalpodautoscalers.autoscaling', 'HorizontalPodAutoscalers');
  return { measurements: addAutoscalers(measurements, [...vpas, ...hpas], coverage), failures, notes };
}

/** Records which autoscalers act on each measurement, because the files may not define those that the cluster has. */
function addAutoscalers(measurements: readonly Measurement[], items: unknown[], coverage: Coverage): Measurement[] {
  const decoded = items.flatMap((item) => {
    const text = JSON.stringify({ ...(item as object), status: undefined });
    return decode({ file: '' }, text, { role: 'manifest', customKinds: [] })?.objects ?? [];
  });
  const byWorkload = groupBy(decoded, (autoscaler) =>
    'scales' in autoscaler && autoscaler.scales
      ? getWorkloadKey({ ...autoscaler.scales, namespace: autoscaler.namespace?.value ?? '' })
      : undefined,
  );
  return measurements.map((measurement) => {
    const autoscalers = byWorkload.get(getWorkloadKey(measurement)) ?? [];
    const markUse = (resource: ComputeResource): Use | undefined => {
      const use = measurement[resource];
      const container = { name: measurement.container, role: 'regular' } as const;
      const { scaledBy = use?.scaledBy, setBy } = findAutoscalersForResource(autoscalers, container, resource);
      return use && { ...use, scaledBy, setBy };
    };
    const [cpu, memory] = [markUse('cpu'), markUse('memory')];
    return { ...measurement, coverage: { ...measurement.coverage, ...coverage }, cpu, memory };
  });
}

/** Takes the current use of each workload's busiest pod from the metrics API. `objects` are pods and their owners. */
function readMetricsSamples(metrics: readonly unknown[], objects: readonly unknown[], date: string): Measurement[] {
  const getNamespace = (object: Data): string | undefined => object.get('metadata', 'namespace').string();
  const byNamespace = groupBy(new Data(objects).items(), getNamespace);
  const owners = new Map(
    [...byNamespace].map(([namespace, members]) => [namespace, new Map(members.map(toOwnerEntry))]),
  );
  const samples = metrics.flatMap((item) => {
    const pod = new Data(item);
    const [namespace = '', name = ''] = pod.get('metadata').stringsAt('namespace', 'name');
    const workload = findWorkload(name, owners.get(namespace) ?? new Map());
    const containers = pod.get('containers').items();
    return containers.flatMap((entry) => {
      const container = entry.get('name').string();
      return workload && container ? [{ ...workload, namespace, container, usage: entry.get('usage') }] : [];
    });
  });
  return [...groupBy(samples, getContainerKey).values()].map((podSamples) => {
    const [{ namespace, kind, name, container }] = podSamples;
    const readUse = (resource: ComputeResource): Use | undefined => {
      const amounts = podSamples.flatMap(
        ({ usage }) => tryParseQuantity(usage.get(resource).string() ?? '')?.nanos ?? [],
      );
      const nanos = amounts.reduce((highest, amount) => largest(highest, amount), 0n);
      return amounts.length > 0 ? { sample: toNanos(resource, Number(nanos) / Number(UNIT)) } : undefined;
    };
    const [cpu, memory] = [readUse('cpu'), readUse('memory')];
    return { namespace, kind, name, container, source: 'metrics-api', date, pods: podSamples.length, cpu, memory };
  });
}

function toOwnerEntry(object: Data): [key: string, controller: Owner | null] {
  const references = object.get('metadata', 'ownerReferences').items();
  const [kind, name] = references.find((owner) => owner.get('controller').isTrue)?.stringsAt('kind', 'name') ?? [];
  const key = `${object.get('kind').string() ?? ''}/${object.get('metadata', 'name').string() ?? ''}`;
  return [key, kind && name ? { kind, name } : null];
}
