import {
  defineClaim,
  defineClaimList,
  defineResources,
  type ClaimDefinition,
  type ContainerDefinition,
  type KindDefinition,
  type Path,
  type PodSetDefinition,
} from '../definition';

const CNPG = { group: 'postgresql.cnpg.io', operator: 'CloudNativePG', version: '1.30', refusesDecimals: ['spec'] };
const ECK = { operator: 'ECK', version: '3.5' };
const NODE_SET = 'spec.nodeSets[]';

function definePostgresVolume(path: Path): ClaimDefinition {
  return {
    size: `${path}.size|${path}.pvcTemplate.resources.requests.storage`,
    storageClass: `${path}.storageClass|${path}.pvcTemplate.storageClassName`,
  };
}

/** `owner` is the map that holds the pod template and, since ECK 3.5, a `resources` block of its own. */
function defineElasticPods(name: string, owner: Path, inits: readonly ContainerDefinition[]): PodSetDefinition {
  const memory = { memory: '2Gi' };
  return {
    template: `${owner}.podTemplate`,
    replicas: `${owner}.count|0`,
    initContainersCopy: name,
    containers: [
      ...inits.map((init) => ({ ...init, role: 'init' as const })),
      {
        name,
        resources: `${owner}.resources`,
        resourcesWin: true,
        defaults: { requests: memory, limits: memory },
        defaultsOnlyIf: 'empty',
      },
      { name: 'metricbeat', when: { 'spec.monitoring.metrics.elasticsearchRefs': '*' } },
      { name: 'filebeat', when: { 'spec.monitoring.logs.elasticsearchRefs': '*' } },
    ],
  };
}

function defineKeystore(cpu: string, memory: string): ContainerDefinition {
  return {
    name: 'elastic-internal-init-keystore',
    when: { 'spec.secureSettings': '*' },
    defaults: defineResources(cpu, memory),
  };
}

export const DATABASES: readonly KindDefinition[] = [
  {
    ...CNPG,
    kind: 'Cluster',
    replicas: 'spec.instances',
    stoppedWhen: [{ 'metadata.annotations[cnpg.io/hibernation]': 'on' }],
    spec: 'spec',
    scheduling: 'spec.affinity',
    labels: ['spec.inheritedMetadata.labels'],
    annotations: ['spec.inheritedMetadata.annotations'],
    containers: [
      { name: 'bootstrap-controller', role: 'init', sameAs: 'postgres' },
      { name: 'postgres', resources: 'spec.resources' },
    ],
    claims: [
      definePostgresVolume('spec.storage'),
      definePostgresVolume('spec.walStorage'),
      { each: 'spec.tablespaces', ...definePostgresVolume('spec.tablespaces[].storage') },
      defineClaim('spec.ephemeralVolumeSource.volumeClaimTemplate'),
    ],
  },
  {
    ...CNPG,
    kind: 'Pooler',
    replicas: 'spec.instances',
    template: 'spec.template',
    containers: [{ name: 'bootstrap-controller', role: 'init' }, { name: 'pgbouncer' }],
  },
  {
    ...ECK,
    kind: 'Elasticsearch',
    group: 'elasticsearch.k8s.elastic.co',
    refusesDecimals: [`${NODE_SET}.resources`, `${NODE_SET}.volumeClaimTemplates`],
    each: 'spec.nodeSets',
    nameFrom: `${NODE_SET}.name`,
    ...defineElasticPods('elasticsearch', NODE_SET, [
      { name: 'elastic-internal-init-filesystem', defaults: defineResources('100m', '50Mi') },
      defineKeystore('500m', '196Mi'),
      { name: 'elastic-internal-suspend' },
    ]),
    claims: [
      defineClaimList(`${NODE_SET}.volumeClaimTemplates`),
      {
        when: {
          [`${NODE_SET}.volumeClaimTemplates`]: '!*',
          [`${NODE_SET}.podTemplate.spec.volumes[].name`]: '!elasticsearch-data',
        },
        size: '1Gi',
      },
    ],
  },
  {
    ...ECK,
    kind: 'Kibana',
    group: 'kibana.k8s.elastic.co',
    refusesDecimals: ['spec.resources'],
    ...defineElasticPods('kibana', 'spec', [
      defineKeystore('100m', '128Mi'),
      { name: 'elastic-internal-init', defaults: defineResources('100m', '50Mi') },
    ]),
  },
];
