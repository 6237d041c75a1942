import { numbered, quota, requestsOf, workload, yamlOf } from './manifests.mjs';

const SHARED_APPS = 20;

const service = (index, overrides) =>
  workload({ name: `service-${index}`, namespace: 'shop', replicas: 2, ...requestsOf(index), ...overrides });

/** Each cluster defines the same quota with its own amounts. The app in `tooLarge` overruns every one. */
export function clustersWithOneQuota(count) {
  const tooLarge = 'apps/indexer.yaml';
  const files = Object.fromEntries([
    ...numbered(count, (index) => [
      `clusters/c${index}/quota.yaml`,
      yamlOf(quota('shop', { 'requests.cpu': `${20_000 + index * 10}m`, 'requests.memory': `${40_000 + index}Mi` })),
    ]),
    ...numbered(SHARED_APPS, (index) => [`apps/service-${index}.yaml`, yamlOf(service(index))]),
    [tooLarge, yamlOf(service(0, { name: 'indexer', cpu: '8', replicas: 20 + count }))],
  ]);
  return { files, tooLarge };
}

/** About half of what the services ask for. */
const tightQuota = (count) =>
  quota('shop', { 'requests.cpu': `${count * 400}m`, 'requests.memory': `${count * 500}Mi`, pods: count });

export const overrunsOfOneQuota = (count) => yamlOf(tightQuota(count), ...numbered(count, (index) => service(index)));

export function overrunsOfOwnQuotas(count) {
  const pairs = numbered(count, (index) => {
    const namespace = `team-${index}`;
    const roomForThree = `${parseInt(requestsOf(index).cpu) * 3}m`;
    return [
      quota(namespace, { 'requests.cpu': roomForThree }),
      service(index, { namespace, replicas: 5 + (index % 4) }),
    ];
  });
  return yamlOf(...pairs.flat());
}
