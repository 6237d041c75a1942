// Builders of charts, and of the Argo CD and Flux objects that deploy them. Arguments are flow YAML.
import { object } from './manifests';

export const chartFile = (name, more = '') => `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n${more}`;

/** Returns the files of a chart, except for its Chart.yaml. */
export const chartWith = (replicas) => ({
  'values.yaml': `replicas: ${replicas}\nresources:\n  requests:\n    cpu: 1\n    memory: 1Gi\n  limits:\n    memory: 1Gi\n`,
  'templates/web.yaml': `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  template:
    spec:
      containers:
        - name: app
          resources: {{- toYaml .Values.resources | nindent 12 }}
`,
});

/** Moves files into a folder. */
export const inFolder = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));

export const fluxSource = (kind, spec) => object('source.toolkit.fluxcd.io/v1', kind, 'far@shop', `spec: { ${spec} }`);

export function helmRelease(chart, { name = 'web', source = 'kind: HelmRepository, name: far', more = '' } = {}) {
  const spec = `spec:\n  chart: { spec: { ${chart}, sourceRef: { ${source} } } }${more && `\n  ${more}`}`;
  return object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', `${name}@shop`, spec);
}

export function fluxKustomization(path, { name = 'apps', source = 'flux-system', more = '' } = {}) {
  const spec = `spec:\n  path: ${path}\n  sourceRef: { kind: GitRepository, name: ${source} }${more && `\n  ${more}`}`;
  return object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', `${name}@shop`, spec);
}

export function application(...sources) {
  const listed = sources.map((source) => `    - { ${source} }`).join('\n');
  const spec = `spec:\n  destination: { name: prod, namespace: shop }\n  sources:\n${listed}`;
  return object('argoproj.io/v1alpha1', 'Application', 'web@argocd', spec);
}
