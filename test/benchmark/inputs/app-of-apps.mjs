// A repository in which one chart generates an Argo CD Application for each service. Each environment has one values
// file, which holds the values of all its services.
import { numbered, yamlOf } from './manifests.mjs';
import { application, GIT_CONFIG, REMOTE } from './releases.mjs';
import { resourcesOf, serviceChart } from './service-chart.mjs';

export const RELEASES_PER_FILE = 60;
export const VALUES_PATH = 'charts/apps/values-prod.yaml';

const ENVIRONMENTS = ['dev', 'staging', 'prod'];

const APPLICATIONS = `{{- range .Values.services }}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: {{ .name }}
  namespace: argocd
spec:
  project: default
  source:
    repoURL: ${REMOTE}
    path: charts/service
    helm:
      values: |
        nameOverride: {{ .name }}
        {{- toYaml .values | nindent 8 }}
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
{{- end }}
`;

function environmentFiles(environment) {
  const services = numbered(RELEASES_PER_FILE, (index) => ({
    name: `service-${index}`,
    values: { replicaCount: 2 + (index % 3), config: { ENVIRONMENT: environment }, resources: resourcesOf(index) },
  }));
  const source = { path: 'charts/apps', helm: { valueFiles: [`values-${environment}.yaml`] } };
  return [
    [`clusters/${environment}/apps.yaml`, application('apps', environment, source)],
    [`charts/apps/values-${environment}.yaml`, yamlOf({ services })],
  ];
}

export const appOfAppsFiles = () =>
  Object.fromEntries([
    GIT_CONFIG,
    ['charts/apps/Chart.yaml', yamlOf({ apiVersion: 'v2', name: 'apps', version: '1.0.0' })],
    ['charts/apps/values.yaml', yamlOf({ services: [] })],
    ['charts/apps/templates/applications.yaml', APPLICATIONS],
    ...Object.entries(serviceChart('service')).map(([path, text]) => [`charts/service/${path}`, text]),
    ...ENVIRONMENTS.flatMap(environmentFiles),
  ]);
