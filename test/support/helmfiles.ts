// Repositories that Helmfile deploys, and a short form of their reports.
import { cliAsync } from './on-disk';

export const WEB_CHART = {
  'charts/web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
  'charts/web/values.yaml':
    'replicas: 1\nresources:\n  requests: { cpu: 100m, memory: 256Mi }\n  limits: { memory: 512Mi }\n',
  'charts/web/templates/deployment.yaml': `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
spec:
  replicas: {{ .Values.replicas }}
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers:
        - name: app
          image: example.com/app:1
          resources: {{ toJson .Values.resources }}
`,
};

/** Returns an entry of `releases` for the chart web. `fields` are further lines of the entry. */
export const release = (name, ...fields) =>
  [`  - name: ${name}`, ...['chart: ./charts/web', ...fields].map((field) => `    ${field}`), ''].join('\n');

export const releases = (...entries) => `releases:\n${entries.join('')}`;

/** Runs `report`. `pods` has "environment name replicas" for each deployed workload, and `gaps` each reason by name. */
export async function runReport(root, env = {}) {
  const { status, stdout, stderr } = await cliAsync(root, ['report', '--format', 'json'], env);
  if (stdout === '') throw new Error(stderr);
  const { workloads, notCounted } = JSON.parse(stdout);
  const deployed = workloads.filter((workload) => workload.deployed !== false);
  return {
    status,
    printed: stdout + stderr,
    workloads: deployed,
    pods: deployed.map(({ environment, name, replicas }) => `${environment} ${name} ${replicas}`).sort(),
    gaps: Object.fromEntries(notCounted.map(({ name, reason }) => [name, reason])),
  };
}

/** Makes `prod` the only environment, so that a report does not depend on the name of a temporary folder. */
export const IN_PROD = 'environments:\n  prod: {}\n---\n';
