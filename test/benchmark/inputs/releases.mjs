// A repository in which Argo CD deploys every chart to every environment.
import { numbered, quota, yamlOf } from './manifests.mjs';
import { resourcesOf, serviceChart } from './service-chart.mjs';

export const REMOTE = 'https://git.example/shop/deployments.git';
export const GIT_CONFIG = ['.git/config', `[remote "origin"]\n\turl = ${REMOTE}\n`];
const NAMESPACE = 'shop';
const CPUS_PER_RELEASE = 4;

export const ENVIRONMENTS = ['dev', 'test', 'qa', 'demo', 'perf', 'sandbox', 'staging', 'preprod', 'prod', 'standby'];

const chartName = (index) => `service-${index}`;
const chartPath = (index) => `charts/${chartName(index)}`;
const valuesPath = (index, environment) => `${chartPath(index)}/values-${environment}.yaml`;

/** One release in fifty has a typo in a unit, so that some findings must be traced. */
const hasTypo = (index, environment) => environment === 'dev' && index % 5 === 0;

export const valuesWithTypos = (charts) =>
  numbered(charts, (index) =>
    ENVIRONMENTS.filter((name) => hasTypo(index, name)).map((name) => valuesPath(index, name)),
  ).flat();

function values(index, environment) {
  const resources = resourcesOf(index * ENVIRONMENTS.length + ENVIRONMENTS.indexOf(environment));
  if (hasTypo(index, environment)) resources.requests.memory = '64m';
  return yamlOf({ replicaCount: 2, image: { tag: `1.2.${index}` }, config: { ENVIRONMENT: environment }, resources });
}

export function application(name, environment, source) {
  return yamlOf({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name: `${name}-${environment}`, namespace: 'argocd' },
    spec: {
      project: 'default',
      source: { repoURL: REMOTE, targetRevision: 'HEAD', ...source },
      destination: { name: environment, namespace: NAMESPACE },
      syncPolicy: { automated: { prune: true } },
    },
  });
}

function environmentFiles(environment, charts) {
  const hard = { 'requests.cpu': String(charts * CPUS_PER_RELEASE), 'requests.memory': `${charts * 4}Gi` };
  const releases = numbered(charts, (index) => {
    const source = { path: chartPath(index), helm: { valueFiles: [`values-${environment}.yaml`] } };
    return [
      [`apps/${environment}/${chartName(index)}.yaml`, application(chartName(index), environment, source)],
      [valuesPath(index, environment), values(index, environment)],
    ];
  });
  return [
    [`apps/${environment}/policy.yaml`, application('policy', environment, { path: `policy/${environment}` })],
    [`policy/${environment}/quota.yaml`, yamlOf(quota(NAMESPACE, hard))],
    ...releases.flat(),
  ];
}

export function releaseFiles(charts) {
  const chartFiles = numbered(charts, (index) =>
    Object.entries(serviceChart(chartName(index))).map(([path, text]) => [`${chartPath(index)}/${path}`, text]),
  );
  return Object.fromEntries([
    GIT_CONFIG,
    ...chartFiles.flat(),
    ...ENVIRONMENTS.flatMap((environment) => environmentFiles(environment, charts)),
  ]);
}
