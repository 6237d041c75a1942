import {
  defineClaim,
  defineClaimList,
  defineResources,
  type ContainerDefinition,
  type KindDefinition,
  type PodSetDefinition,
} from '../definition';

const PROMETHEUS_OPERATOR = {
  group: 'monitoring.coreos.com',
  operator: 'Prometheus Operator',
  version: '0.93',
  refusesDecimals: ['spec'],
  replicas: 'spec.replicas',
  spec: 'spec',
  labels: ['spec.podMetadata.labels'],
  annotations: ['spec.podMetadata.annotations'],
  claims: [
    { when: { 'spec.storage.emptyDir': '!*' }, ...defineClaim('spec.storage.ephemeral.volumeClaimTemplate') },
    {
      when: { 'spec.storage.emptyDir|spec.storage.ephemeral': '!*' },
      ...defineClaim('spec.storage.volumeClaimTemplate'),
    },
  ],
} satisfies Partial<KindDefinition>;

const RELOADER: ContainerDefinition = { name: 'config-reloader', defaults: defineResources('10m', '50Mi') };
const RELOADERS = [{ ...RELOADER, name: 'init-config-reloader', role: 'init' } as const, RELOADER];
const PROMETHEUS = [{ name: 'prometheus', resources: 'spec.resources' }, ...RELOADERS];
const AT_LEAST_200MI = { resources: 'spec.resources', defaults: { requests: { memory: '200Mi' } } };

const OPENTELEMETRY = {
  kind: 'OpenTelemetryCollector',
  group: 'opentelemetry.io',
  operator: 'OpenTelemetry Operator',
  version: '0.158',
  refusesDecimals: [
    'resources',
    'initContainers',
    'additionalContainers',
    'targetAllocator',
    'volumes',
    'volumeClaimTemplates',
  ].map((key) => `spec.${key}`),
};

const COLLECTOR: PodSetDefinition = {
  spec: 'spec',
  labels: ['metadata.labels'],
  annotations: ['metadata.annotations', 'spec.podAnnotations'],
  moreContainers: 'spec.additionalContainers',
  containers: [{ name: 'otc-container', resources: 'spec.resources' }],
};

export const MONITORING: readonly KindDefinition[] = [
  {
    ...PROMETHEUS_OPERATOR,
    kind: 'Prometheus',
    times: 'spec.shards',
    containers: [
      ...PROMETHEUS,
      { name: 'thanos-sidecar', when: { 'spec.thanos': '*' }, resources: 'spec.thanos.resources' },
    ],
  },
  {
    ...PROMETHEUS_OPERATOR,
    kind: 'PrometheusAgent',
    when: { 'spec.mode': 'DaemonSet' },
    shape: 'daemon',
    containers: PROMETHEUS,
  },
  { ...PROMETHEUS_OPERATOR, kind: 'PrometheusAgent', times: 'spec.shards', containers: PROMETHEUS },
  {
    ...PROMETHEUS_OPERATOR,
    kind: 'Alertmanager',
    containers: [{ name: 'alertmanager', ...AT_LEAST_200MI }, ...RELOADERS],
  },
  { ...PROMETHEUS_OPERATOR, kind: 'ThanosRuler', containers: [{ name: 'thanos-ruler', ...AT_LEAST_200MI }, RELOADER] },
  { ...OPENTELEMETRY, when: { 'spec.mode': 'daemonset' }, shape: 'daemon', ...COLLECTOR },
  {
    // In sidecar mode a collector has no pods of its own, so it is listed as not counted.
    ...OPENTELEMETRY,
    when: { 'spec.mode': '!sidecar' },
    podSets: [
      {
        ...COLLECTOR,
        replicas: 'spec.replicas',
        minReplicas: 'spec.autoscaler.minReplicas',
        maxReplicas: 'spec.autoscaler.maxReplicas',
        claims: [defineClaimList('spec.volumeClaimTemplates')],
      },
      {
        name: 'target-allocator',
        when: { 'spec.targetAllocator.enabled': 'true' },
        replicas: 'spec.targetAllocator.replicas',
        scheduling: 'spec.targetAllocator',
        labels: ['metadata.labels'],
        annotations: ['spec.podAnnotations'],
        containers: [{ name: 'ta-container', resources: 'spec.targetAllocator.resources' }],
      },
    ],
  },
];
