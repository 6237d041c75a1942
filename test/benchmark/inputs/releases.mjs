// A repository in which Argo CD deploys every chart to every environment.
import { numbered, quota, yamlOf } from './manifests.mjs';
import { resourcesOf, serviceChart } from './service-chart.mjs';

const REMOTE = 'https://git.example/shop/deployments.git';
const NAMESPACE = 'shop';
const CPUS_PER_RELEASE = 4;

export const ENVIRONMENTS = ['dev', 'test', 'qa', 'demo', 'perf', 'sandbox', 'staging', 'preprod', 'prod', 'standby'];

const chartName = (index) => `service-${index}`;
const chartPath = (index) => `charts/${chartName(index)}`;
export const valuesPath = (index, environment) => `${chartPath(index)}/values-${environment}.yaml`;

/** One release in fifty has a unit slip, so that some findings must be traced. */
const hasSlip = (index, environment) => environment === 'dev' && index % 5 === 0;

export const valuesWithSlips = (charts) =>
  numbered(charts, (index) =>
    ENVIRONMENTS.filter((one) => hasSlip(index, one)).map((one) => valuesPath(index, one)),
  ).flat();

/** From this many on, one release overruns its quota alone. No release asks for less than 50m. */
export const tooManyReplicas = (charts) => charts * CPUS_PER_RELEASE * 20 + 1;

/** `replicaCount` is on the first line. */
export function values(index, environment, replicaCount = 2) {
  const resources = resourcesOf(index * ENVIRONMENTS.length + ENVIRONMENTS.indexOf(environment));
  if (hasSlip(index, environment)) resources.requests.memory = '64m';
  return yamlOf({ replicaCount, image: { tag: `1.2.${index}` }, config: { ENVIRONMENT: environment }, resources });
}

function application(name, environment, source) {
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
    ['.git/config', `[remote "origin"]\n\turl = ${REMOTE}\n`],
    ...chartFiles.flat(),
    ...ENVIRONMENTS.flatMap((environment) => environmentFiles(environment, charts)),
  ]);
}
