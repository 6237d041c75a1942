// A chart in the manner of `helm create`, with helpers, a checksum and a part that is switched off.
import { requestsOf, yamlOf } from './manifests.mjs';

const HELPERS = `{{- define "app.name" -}}
{{- default .Chart.Name .Values.nameOverride | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "app.selectorLabels" -}}
app.kubernetes.io/name: {{ include "app.name" . }}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "app.metadata" -}}
name: {{ include "app.name" . }}
labels:
  {{- include "app.selectorLabels" . | nindent 2 }}
  app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
  helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end }}
`;

const METADATA = `metadata:
  {{- include "app.metadata" . | nindent 2 }}`;

const DEPLOYMENT = `apiVersion: apps/v1
kind: Deployment
${METADATA}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels:
      {{- include "app.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      annotations:
        checksum/config: {{ toYaml .Values.config | sha256sum }}
      labels:
        {{- include "app.selectorLabels" . | nindent 8 }}
    spec:
      serviceAccountName: {{ include "app.name" . }}
      containers:
        - name: app
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          envFrom:
            - configMapRef:
                name: {{ include "app.name" . }}
          ports:
            - name: http
              containerPort: {{ .Values.service.port }}
          readinessProbe:
            httpGet:
              path: /ready
              port: http
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
      {{- with .Values.nodeSelector }}
      nodeSelector:
        {{- toYaml . | nindent 8 }}
      {{- end }}
`;

const SERVICE = `apiVersion: v1
kind: Service
${METADATA}
spec:
  ports:
    - name: http
      port: {{ .Values.service.port }}
      targetPort: http
  selector:
    {{- include "app.selectorLabels" . | nindent 4 }}
`;

const CONFIG_MAP = `apiVersion: v1
kind: ConfigMap
${METADATA}
data:
  {{- range $key, $value := .Values.config }}
  {{ $key }}: {{ $value | quote }}
  {{- end }}
`;

const INGRESS = `{{- if .Values.ingress.enabled }}
apiVersion: networking.k8s.io/v1
kind: Ingress
${METADATA}
spec:
  defaultBackend:
    service:
      name: {{ include "app.name" . }}
      port:
        name: http
{{- end }}
`;

export function resourcesOf(index) {
  const requests = requestsOf(index);
  return { requests, limits: { memory: requests.memory } };
}

/** The paths are relative to the chart. */
export const serviceChart = (name) => ({
  'Chart.yaml': yamlOf({ apiVersion: 'v2', name, version: '1.0.0', appVersion: '1.2.3' }),
  'values.yaml': yamlOf({
    nameOverride: '',
    replicaCount: 1,
    image: { repository: `registry.example/${name}`, tag: '' },
    service: { port: 8080 },
    ingress: { enabled: false },
    config: { LOG_LEVEL: 'info', ENVIRONMENT: 'local' },
    resources: resourcesOf(0),
    nodeSelector: {},
  }),
  'templates/_helpers.tpl': HELPERS,
  'templates/configmap.yaml': CONFIG_MAP,
  'templates/deployment.yaml': DEPLOYMENT,
  'templates/ingress.yaml': INGRESS,
  'templates/service.yaml': SERVICE,
  'templates/serviceaccount.yaml': `apiVersion: v1\nkind: ServiceAccount\n${METADATA}\n`,
});
