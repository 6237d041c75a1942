// The best that a cluster has: its Prometheus, or else its VPAs' recommendations and, for the rest, the metrics API.
import { groupBy, uniqueBy } from '../../base/collections';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import type { ComputeResource } from '../../kubernetes/objects/resource-names';
import { decode } from '../../manifest/decode';
import { Data } from '../../render/data';
import { autoscalersOn } from '../../usage/autoscaled';
import { keyOfContainer, keyOfWorkload, type Coverage, type Measurement, type Use } from '../../usage/measurement';
import { ClusterError, type Kubectl } from '../cluster/kubectl';
import { SeveralClustersError } from './clusters';
import { transportsAmong } from './in-cluster';
import { GO_BETWEENS } from './owners';
import { readPrometheus } from './read-prometheus';
import { recommendationsIn } from './read-recommendations';
import { samplesIn } from './read-samples';
import type { Reading, ReadingRequest } from './reading';
import { Store, StoreError } from './store';

/** Where Prometheus is looked for by a user who may not list all Services. */
const USUAL_NAMESPACE = 'monitoring';
const MOST_STORES_TRIED = 3;
const VERTICAL_AUTOSCALERS = 'verticalpodautoscalers.autoscaling.k8s.io';

export async function readFromCluster(kubectl: Kubectl, context: string, request: ReadingRequest): Promise<Reading> {
  const { namespace, date, onProgress } = request;
  const lacks: string[] = [];
  const forbidden = new Set<string>();
  /** In all namespaces where that is allowed, and otherwise in the context's own. */
  const list = async (
    resource: string,
    noun: string,
    within = namespace,
    fallback?: string,
  ): Promise<readonly unknown[]> => {
    onProgress?.(0, 1, `Listing ${noun}`);
    const listing = await kubectl.list(context, [resource, within ? `--namespace=${within}` : '--all-namespaces']);
    if ('items' in listing) return listing.items;
    if (listing.isForbidden) forbidden.add(resource);
    if (within || !listing.isForbidden) {
      lacks.push(
        `No ${noun} were read${listing.isForbidden ? ` in namespace ${within ?? ''}` : ''}: ${listing.refusal}.`,
      );
      return [];
    }
    const own = fallback ?? (await kubectl.namespaceOfContext(context));
    const items = await list(resource, noun, own);
    if (items.length > 0 && !fallback)
      lacks.push(`Only the ${noun} of namespace ${own} were read: you may not list the others.`);
    return items;
  };

  const transports = transportsAmong(await list('services', 'Services', '', USUAL_NAMESPACE), kubectl, context);
  if (transports.length === 0) lacks.push('No Prometheus was found among the Services.');
  const failures: string[] = [];
  let stored: Reading | undefined;
  for (const transport of transports.slice(0, MOST_STORES_TRIED)) {
    stored ??= await readPrometheus(new Store(transport, request.timeoutSeconds), request).catch((error: unknown) => {
      if (!(error instanceof ClusterError) || error instanceof SeveralClustersError) throw error;
      // A store that is forbidden, or has none of the series, will be so each time.
      (error instanceof StoreError && error.fault !== 'credentials' ? failures : lacks).push(error.message);
      return undefined;
    });
  }
  const vertical = await list(VERTICAL_AUTOSCALERS, 'VerticalPodAutoscalers');
  const coverage = { hasVerticalAutoscalers: !forbidden.has(VERTICAL_AUTOSCALERS) };
  if (stored) return { ...stored, measurements: withAutoscalers(stored.measurements, vertical, coverage) };

  const metrics = await list('pods.metrics.k8s.io', 'pod metrics');
  const objects: unknown[] = [];
  for (const kind of metrics.length > 0 ? ['Pod', ...GO_BETWEENS] : [])
    for (const object of await list(`${kind.toLowerCase()}s`, `${kind}s`)) objects.push(object);
  const all = uniqueBy([...recommendationsIn(vertical, date), ...samplesIn(metrics, objects, date)], keyOfContainer);
  if (all.length === 0)
    throw new ClusterError(
      `Context ${context} has nothing to measure from. ${[...failures, ...lacks].join(' ')} If there is a Prometheus, give its URL.`,
    );
  const horizontal = await list('horizontalpodautoscalers.autoscaling', 'HorizontalPodAutoscalers');
  return { measurements: withAutoscalers(all, [...vertical, ...horizontal], coverage), failures, notes: lacks };
}

/** The files may not hold the autoscalers that the cluster has. */
function withAutoscalers(
  measurements: readonly Measurement[],
  items: readonly unknown[],
  coverage: Coverage,
): Measurement[] {
  const decoded = items.flatMap((item): readonly KubernetesObject[] => {
    const [apiVersion, kind, metadata, spec] = ['apiVersion', 'kind', 'metadata', 'spec'].map(
      (key) => new Data(item).get(key).value,
    );
    return (
      decode({ file: '' }, JSON.stringify({ apiVersion, kind, metadata, spec }), { role: 'manifest', customKinds: [] })
        ?.objects ?? []
    );
  });
  const byWorkload = groupBy(decoded, (one) =>
    'scales' in one && one.scales ? keyOfWorkload({ ...one.scales, namespace: one.namespace?.value ?? '' }) : undefined,
  );
  return measurements.map((measurement) => {
    const autoscalers = byWorkload.get(keyOfWorkload(measurement)) ?? [];
    const marked = (resource: ComputeResource): Use | undefined => {
      const use = measurement[resource];
      const { scaledBy = use?.scaledBy, setBy } = autoscalersOn(
        autoscalers,
        { name: measurement.container, role: 'regular' },
        resource,
      );
      return use && { ...use, scaledBy, setBy };
    };
    return {
      ...measurement,
      coverage: { ...measurement.coverage, ...coverage },
      cpu: marked('cpu'),
      memory: marked('memory'),
    };
  });
}
