import type { ClaimDefinition, KindDefinition, PodSetDefinition } from '../definition';
import type { Path } from '../paths';
import { claimsIn, sized } from './parts';

const STRIMZI = { group: 'kafka.strimzi.io', operator: 'Strimzi', version: '1.2', refusesDecimals: ['spec'] };
const RABBIT_OVERRIDE = 'spec.override.statefulSet.spec';

/** One of Strimzi's parts, all of which have the same fields. */
function strimziPods(path: Path, container: string): PodSetDefinition {
  return {
    spec: `${path}.template.pod`,
    labels: [`${path}.template.pod.metadata.labels`],
    annotations: [`${path}.template.pod.metadata.annotations`],
    containers: [{ name: container, resources: `${path}.resources`, runtimeOptions: `${path}.jvmOptions` }],
  };
}

function strimziVolume(path: Path): ClaimDefinition {
  return { when: { [`${path}.type`]: 'persistent-claim' }, size: `${path}.size`, storageClass: `${path}.class` };
}

function strimziVolumes(path: Path): ClaimDefinition[] {
  return [strimziVolume(path), { each: `${path}.volumes`, ...strimziVolume(`${path}.volumes[]`) }];
}

function strimziService(kind: string, container: string, replicas: number): KindDefinition {
  return { ...STRIMZI, kind, replicas: `spec.replicas|${replicas}`, ...strimziPods('spec', container) };
}

const KAFKA_HELPERS: readonly PodSetDefinition[] = [
  {
    ...strimziPods('spec.entityOperator', ''),
    name: 'entity-operator',
    when: { 'spec.entityOperator.topicOperator|spec.entityOperator.userOperator': '*' },
    containers: ['topic', 'user'].map((one) => ({
      name: `${one}-operator`,
      when: { [`spec.entityOperator.${one}Operator`]: '*' },
      resources: `spec.entityOperator.${one}Operator.resources`,
      runtimeOptions: `spec.entityOperator.${one}Operator.jvmOptions`,
    })),
  },
  {
    name: 'cruise-control',
    when: { 'spec.cruiseControl': '*' },
    ...strimziPods('spec.cruiseControl', 'cruise-control'),
  },
  {
    name: 'kafka-exporter',
    when: { 'spec.kafkaExporter': '*' },
    ...strimziPods('spec.kafkaExporter', ''),
    containers: [{ name: 'kafka-exporter', resources: 'spec.kafkaExporter.resources' }],
  },
];

export const MESSAGING: readonly KindDefinition[] = [
  {
    // Before node pools, a Kafka held its brokers itself.
    ...STRIMZI,
    kind: 'Kafka',
    version: '0.45',
    when: { apiVersion: 'kafka.strimzi.io/v1beta2' },
    podSets: [
      ...['kafka', 'zookeeper'].map((name) => ({
        name,
        when: {
          [`spec.${name}.replicas`]: '*',
          ...(name === 'kafka' && { 'metadata.annotations[strimzi.io/node-pools]': '!enabled' }),
        },
        replicas: `spec.${name}.replicas`,
        ...strimziPods(`spec.${name}`, name),
        claims: name === 'kafka' ? strimziVolumes('spec.kafka.storage') : [strimziVolume('spec.zookeeper.storage')],
      })),
      ...KAFKA_HELPERS,
    ],
  },
  { ...STRIMZI, kind: 'Kafka', podSets: KAFKA_HELPERS },
  {
    ...STRIMZI,
    kind: 'KafkaNodePool',
    replicas: 'spec.replicas',
    ...strimziPods('spec', 'kafka'),
    containers: [
      {
        name: 'kafka',
        resources: 'spec.resources',
        runtimeOptions: 'spec.jvmOptions',
        // Before 1.0 it then had its Kafka's block.
        unknownWhen: { apiVersion: 'kafka.strimzi.io/v1beta2', 'spec.resources': '!*' },
      },
    ],
    claims: strimziVolumes('spec.storage'),
  },
  strimziService('KafkaConnect', 'connect', 3),
  strimziService('KafkaMirrorMaker2', 'mirrormaker2', 3),
  strimziService('KafkaBridge', 'bridge', 1),
  {
    kind: 'RabbitmqCluster',
    group: 'rabbitmq.com',
    operator: 'RabbitMQ Cluster Operator',
    version: '2.22',
    refusesDecimals: ['spec'],
    replicas: `${RABBIT_OVERRIDE}.replicas|spec.replicas`,
    template: `${RABBIT_OVERRIDE}.template`,
    scheduling: 'spec',
    containers: [
      { name: 'setup-container', role: 'init', defaults: sized('20m', '64Mi') },
      {
        name: 'rabbitmq',
        resources: 'spec.resources',
        defaults: sized('1', '2Gi', ['2', '2Gi']),
        defaultsOnlyIf: 'absent',
      },
      {
        name: 'default-user-credential-updater',
        when: { 'spec.secretBackend.vault.defaultUserPath': '*' },
        defaults: sized('10m', '512Ki', ['500m', '128Mi']),
      },
    ],
    claims: [
      {
        when: { [`${RABBIT_OVERRIDE}.volumeClaimTemplates`]: '!*' },
        size: 'spec.persistence.storage|10Gi',
        storageClass: 'spec.persistence.storageClassName',
      },
      claimsIn(`${RABBIT_OVERRIDE}.volumeClaimTemplates`),
    ],
  },
];
