// What the metrics API says that each pod uses at this moment.
import { groupBy } from '../../base/collections';
import type { ComputeResource } from '../../kubernetes/objects/resource-names';
import { largest, quantityOf, UNIT } from '../../kubernetes/quantity';
import { Data } from '../../render/data';
import { keyOfContainer, type Measurement, type Use } from '../../usage/measurement';
import { workloadOf, type Owner, type Owners } from './owners';
import { amountOf } from './reading';

/** `objects` are the pods, and what stands between them and their workloads. Of a workload's pods, the busiest counts. */
export function samplesIn(metrics: readonly unknown[], objects: readonly unknown[], date: string): Measurement[] {
  const byNamespace = groupBy(
    objects.map((one) => new Data(one)),
    (one) => one.get('metadata', 'namespace').string(),
  );
  const owners = new Map([...byNamespace].map(([namespace, own]) => [namespace, ownersAmong(own)]));
  const samples = metrics.flatMap((item) => {
    const pod = new Data(item);
    const [namespace = '', name = ''] = ['namespace', 'name'].map((key) => pod.get('metadata', key).string());
    const workload = workloadOf(name, owners.get(namespace) ?? new Map());
    return pod
      .get('containers')
      .items()
      .flatMap((one) => {
        const container = one.get('name').string();
        return workload && container
          ? [{ namespace, kind: workload.kind, name: workload.name, container, usage: one.get('usage') }]
          : [];
      });
  });
  return [...groupBy(samples, keyOfContainer).values()].map((own) => {
    const [{ namespace, kind, name, container }] = own;
    const useOf = (resource: ComputeResource): Use | undefined => {
      const amounts = own.flatMap(({ usage }) => quantityOf(usage.get(resource).string() ?? '')?.nanos ?? []);
      const nanos = amounts.reduce((most, amount) => largest(most, amount), 0n);
      return amounts.length > 0 ? { sample: amountOf(resource, Number(nanos) / Number(UNIT)) } : undefined;
    };
    return {
      namespace,
      kind,
      name,
      container,
      source: 'metrics-api',
      date,
      pods: own.length,
      cpu: useOf('cpu'),
      memory: useOf('memory'),
    };
  });
}

function ownersAmong(objects: readonly Data[]): Owners {
  const controllerOf = (object: Data): Owner | null => {
    const owner = object
      .get('metadata', 'ownerReferences')
      .items()
      .find((one) => one.get('controller').isTrue);
    const [kind, name] = ['kind', 'name'].map((key) => owner?.get(key).string());
    return kind && name ? { kind, name } : null;
  };
  return new Map(
    objects.map((one) => [
      `${one.get('kind').string() ?? ''}/${one.get('metadata', 'name').string() ?? ''}`,
      controllerOf(one),
    ]),
  );
}
