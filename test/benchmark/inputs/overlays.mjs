import { numbered, quota, requestsOf, workload, yamlOf } from './manifests.mjs';

const kustomization = (resources, namespace) =>
  yamlOf({ apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization', namespace, resources });

export const SHARED_BASE_PATH = 'base/web.yaml';

/** In every overlay, 2 replicas fit but cannot roll out, and 9 do not fit. */
export const sharedBase = (replicas) => yamlOf(workload({ name: 'web', replicas, cpu: '8' }));

/** Only a render joins the base to a quota, and each quota is different, so each overlay gives its own finding. */
export function overlaysOfOneBase(count) {
  const helpers = numbered(4, (index) => workload({ name: `helper-${index}`, replicas: 2, ...requestsOf(index) }));
  const overlays = numbered(count, (index) => [
    [`overlays/tenant-${index}/kustomization.yaml`, kustomization(['../../base', 'quota.yaml'], `tenant-${index}`)],
    [`overlays/tenant-${index}/quota.yaml`, yamlOf(quota(undefined, { 'requests.cpu': `${18_000 + index}m` }))],
  ]);
  return {
    'base/kustomization.yaml': kustomization(['web.yaml', 'helpers.yaml']),
    'base/helpers.yaml': yamlOf(...helpers),
    [SHARED_BASE_PATH]: sharedBase(2),
    ...Object.fromEntries(overlays.flat()),
  };
}

export const appBasePath = (index) => `apps/app-${index}/base/web.yaml`;

/** The files that differ between branches. On `main` an app fits but cannot roll out; on `frugal` it does not fit. */
export function appOverlays(count, branch) {
  return Object.fromEntries(
    numbered(count, (index) => [
      `apps/app-${index}/prod/kustomization.yaml`,
      kustomization(['../base', `quota-${branch}.yaml`], `app-${index}-${branch}`),
    ]),
  );
}

export function appsWithOverlays(count) {
  const apps = numbered(count, (index) => {
    const requests = requestsOf(index);
    const roomFor = (pods) => yamlOf(quota(undefined, { 'requests.cpu': `${parseInt(requests.cpu) * pods}m` }));
    return [
      [`apps/app-${index}/base/kustomization.yaml`, kustomization(['web.yaml'])],
      [appBasePath(index), yamlOf(workload({ name: `app-${index}`, replicas: 3, ...requests }))],
      [`apps/app-${index}/prod/quota-main.yaml`, roomFor(3)],
      [`apps/app-${index}/prod/quota-frugal.yaml`, roomFor(2)],
    ];
  });
  return { ...Object.fromEntries(apps.flat()), ...appOverlays(count, 'main') };
}
