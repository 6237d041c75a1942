import { groupBy } from '../../base/collections';
import type { ComputeResource } from '../../kubernetes/objects/resource-names';
import { largest, quantityOf, UNIT } from '../../kubernetes/quantity';
import { Data } from '../../render/data';
import { getContainerKey, type Measurement, type Use } from '../../usage/measurement';
import { findWorkload, type Owner, type Owners } from './owners';
import { toNanos } from './reading';

/** Takes the current use of each workload's busiest pod from the metrics API. `objects` are pods and their owners. */
export function readMetricsSamples(
  metrics: readonly unknown[],
  objects: readonly unknown[],
  date: string,
): Measurement[] {
  const byNamespace = groupBy(
    objects.map((object) => new Data(object)),
    (object) => object.get('metadata', 'namespace').string(),
  );
  const owners = new Map(
    [...byNamespace].map(([namespace, namespaceObjects]) => [namespace, collectOwners(namespaceObjects)]),
  );
  const samples = metrics.flatMap((item) => {
    const pod = new Data(item);
    const [namespace = '', name = ''] = ['namespace', 'name'].map((key) => pod.get('metadata', key).string());
    const workload = findWorkload(name, owners.get(namespace) ?? new Map());
    return pod
      .get('containers')
      .items()
      .flatMap((entry) => {
        const container = entry.get('name').string();
        return workload && container
          ? [{ namespace, kind: workload.kind, name: workload.name, container, usage: entry.get('usage') }]
          : [];
      });
  });
  return [...groupBy(samples, getContainerKey).values()].map((podSamples) => {
    const [{ namespace, kind, name, container }] = podSamples;
    const readUse = (resource: ComputeResource): Use | undefined => {
      const amounts = podSamples.flatMap(({ usage }) => quantityOf(usage.get(resource).string() ?? '')?.nanos ?? []);
      const nanos = amounts.reduce((highest, amount) => largest(highest, amount), 0n);
      return amounts.length > 0 ? { sample: toNanos(resource, Number(nanos) / Number(UNIT)) } : undefined;
    };
    return {
      namespace,
      kind,
      name,
      container,
      source: 'metrics-api',
      date,
      pods: podSamples.length,
      cpu: readUse('cpu'),
      memory: readUse('memory'),
    };
  });
}

function collectOwners(objects: readonly Data[]): Owners {
  const findController = (object: Data): Owner | null => {
    const owner = object
      .get('metadata', 'ownerReferences')
      .items()
      .find((reference) => reference.get('controller').isTrue);
    const [kind, name] = ['kind', 'name'].map((key) => owner?.get(key).string());
    return kind && name ? { kind, name } : null;
  };
  return new Map(
    objects.map((object) => [
      `${object.get('kind').string() ?? ''}/${object.get('metadata', 'name').string() ?? ''}`,
      findController(object),
    ]),
  );
}
