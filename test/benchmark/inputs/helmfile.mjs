// A repository in which a Helmfile deploys every chart to every environment, with sizes from the environment's values.
import { numbered, yamlOf } from './manifests.mjs';
import { resourcesOf, serviceChart } from './service-chart.mjs';

export const HELMFILE_ENVIRONMENTS = ['dev', 'test', 'staging', 'prod'];

const chartName = (index) => `service-${index}`;
const statePath = (environment) => `environments/${environment}.yaml`;

/** One release in fifty has a typo in a unit, so that some findings must be traced. */
const hasTypo = (index, environment) => environment === 'dev' && index % 13 === 0;

export const HELMFILE_TYPOS = { file: statePath('dev'), count: (charts) => Math.ceil(charts / 13) };

const valuesTemplate = (name) => `{{- $service := index .Values.services "${name}" }}
replicaCount: {{ $service.pods }}
config:
  ENVIRONMENT: {{ .Environment.Name }}
resources:
  {{- toYaml $service.resources | nindent 2 }}
`;

function stateValues(environment, charts) {
  const services = numbered(charts, (index) => {
    const resources = resourcesOf(index * HELMFILE_ENVIRONMENTS.length + HELMFILE_ENVIRONMENTS.indexOf(environment));
    if (hasTypo(index, environment)) resources.requests.memory = '64m';
    return [chartName(index), { pods: 2, resources }];
  });
  return yamlOf({ services: Object.fromEntries(services) });
}

function helmfile(charts) {
  const environments = HELMFILE_ENVIRONMENTS.map((name) => [name, { values: [statePath(name)] }]);
  const releases = numbered(charts, (index) => ({
    name: chartName(index),
    namespace: 'shop',
    chart: `./charts/${chartName(index)}`,
    values: [`values/${chartName(index)}.yaml.gotmpl`, { image: { tag: `1.2.${index}` } }],
  }));
  return `${yamlOf({ environments: Object.fromEntries(environments) })}---\n${yamlOf({ releases })}`;
}

export function helmfileFiles(charts) {
  const serviceFiles = numbered(charts, chartName).flatMap((name) => [
    ...Object.entries(serviceChart(name)).map(([path, text]) => [`charts/${name}/${path}`, text]),
    [`values/${name}.yaml.gotmpl`, valuesTemplate(name)],
  ]);
  return Object.fromEntries([
    ['helmfile.yaml.gotmpl', helmfile(charts)],
    ...HELMFILE_ENVIRONMENTS.map((environment) => [statePath(environment), stateValues(environment, charts)]),
    ...serviceFiles,
  ]);
}
