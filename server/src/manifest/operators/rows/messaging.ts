import {
  defineClaimList,
  defineResources,
  type ClaimDefinition,
  type KindDefinition,
  type Path,
  type PodSetDefinition,
} from '../definition';

const STRIMZI = { group: 'kafka.strimzi.io', operator: 'Strimzi', version: '1.2', refusesDecimals: ['spec'] };
const RABBIT_OVERRIDE = 'spec.override.statefulSet.spec';

/** Defines the pods of one Strimzi component. All components have the same fields. */
function defineStrimziPods(path: Path, container: string): PodSetDefinition {
  return {
    spec: `${path}.template.pod`,
    labels: [`${path}.template.pod.metadata.labels`],
    annotations: [`${path}.template.pod.metadata.annotations`],
    containers: [{ name: container, resources: `${path}.resources`, runtimeOptions: `${path}.jvmOptions` }],
  };
}

function defineStrimziVolume(path: Path): ClaimDefinition {
  return { when: { [`${path}.type`]: 'persistent-claim' }, size: `${path}.size`, storageClass: `${path}.class` };
}

function defineStrimziVolumes(path: Path): ClaimDefinition[] {
  return [defineStrimziVolume(path), { each: `${path}.volumes`, ...defineStrimziVolume(`${path}.volumes[]`) }];
}

function defineStrimziService(kind: string, container: string, replicas: number): KindDefinition {
  return { ...STRIMZI, kind, replicas: `spec.replicas|${replicas}`, ...defineStrimziPods('spec', container) };
}

const KAFKA_HELPERS: readonly PodSetDefinition[] = [
  {
    ...defineStrimziPods('spec.entityOperator', ''),
    name: 'entity-operator',
    when: { 'spec.entityOperator.topicOperator|spec.entityOperator.userOperator': '*' },
    containers: ['topic', 'user'].map((component) => ({
      name: `${component}-operator`,
      when: { [`spec.entityOperator.${component}Operator`]: '*' },
      resources: `spec.entityOperator.${component}Operator.resources`,
      runtimeOptions: `spec.entityOperator.${component}Operator.jvmOptions`,
    })),
  },
  {
    name: 'cruise-control',
    when: { 'spec.cruiseControl': '*' },
    ...defineStrimziPods('spec.cruiseControl', 'cruise-control'),
  },
  {
    name: 'kafka-exporter',
    when: { 'spec.kafkaExporter': '*' },
    ...defineStrimziPods('spec.kafkaExporter', ''),
    containers: [{ name: 'kafka-exporter', resources: 'spec.kafkaExporter.resources' }],
  },
];

export const MESSAGING: readonly KindDefinition[] = [
  {
    // Before node pools, the Kafka resource defined its brokers itself.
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
        ...defineStrimziPods(`spec.${name}`, name),
        claims:
          name === 'kafka'
            ? defineStrimziVolumes('spec.kafka.storage')
            : [defineStrimziVolume('spec.zookeeper.storage')],
      })),
      ...KAFKA_HELPERS,
    ],
  },
  { ...STRIMZI, kind: 'Kafka', podSets: KAFKA_HELPERS },
  {
    ...STRIMZI,
    kind: 'KafkaNodePool',
    replicas: 'spec.replicas',
    ...defineStrimziPods('spec', 'kafka'),
    containers: [
      {
        name: 'kafka',
        resources: 'spec.resources',
        runtimeOptions: 'spec.jvmOptions',
        // Before Strimzi 1.0, a pool without `resources` inherited the block of its Kafka.
        unknownWhen: { apiVersion: 'kafka.strimzi.io/v1beta2', 'spec.resources': '!*' },
      },
    ],
    claims: defineStrimziVolumes('spec.storage'),
  },
  defineStrimziService('KafkaConnect', 'connect', 3),
  defineStrimziService('KafkaMirrorMaker2', 'mirrormaker2', 3),
  defineStrimziService('KafkaBridge', 'bridge', 1),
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
      { name: 'setup-container', role: 'init', defaults: defineResources('20m', '64Mi') },
      {
        name: 'rabbitmq',
        resources: 'spec.resources',
        defaults: defineResources('1', '2Gi', ['2', '2Gi']),
        defaultsOnlyIf: 'absent',
      },
      {
        name: 'default-user-credential-updater',
        when: { 'spec.secretBackend.vault.defaultUserPath': '*' },
        defaults: defineResources('10m', '512Ki', ['500m', '128Mi']),
      },
    ],
    claims: [
      {
        when: { [`${RABBIT_OVERRIDE}.volumeClaimTemplates`]: '!*' },
        size: 'spec.persistence.storage|10Gi',
        storageClass: 'spec.persistence.storageClassName',
      },
      defineClaimList(`${RABBIT_OVERRIDE}.volumeClaimTemplates`),
    ],
  },
];
