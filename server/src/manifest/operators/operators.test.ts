import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { check, Fixture, MAIN } from '../../../../test/support/fixture';
import { deployment, documents, object, quota, range } from '../../../../test/support/manifests';
import { OPERATORS } from '../kinds';

const CONFIG = '.kube-headroom.yaml';
const ONE = 'resources: { limits: { cpu: 1, memory: 1Gi } }';
const template = (name = 'app') => `{ spec: { containers: [{ name: ${name}, ${ONE} }] } }`;
const storage = (size) => `{ spec: { resources: { requests: { storage: ${size} } } } }`;

function custom(type, spec, annotations = '') {
  const [kind, apiVersion] = type.split(' ');
  return object(apiVersion, kind, `main, annotations: { ${annotations} }`, `spec: { ${spec} }`);
}

const CNPG = 'Cluster postgresql.cnpg.io/v1';
const PROMETHEUS = 'Prometheus monitoring.coreos.com/v1';
const ELASTIC = 'Elasticsearch elasticsearch.k8s.elastic.co/v1';
const RABBIT = 'RabbitmqCluster rabbitmq.com/v1beta1';
const OTEL = 'OpenTelemetryCollector opentelemetry.io/v1beta1';
const KSERVE = 'InferenceService serving.kserve.io/v1beta1';
const LWS = 'LeaderWorkerSet leaderworkerset.x-k8s.io/v1';
const RAY_CLUSTER = `headGroupSpec: { template: ${template()} }, workerGroupSpecs: [{ groupName: gpu, replicas: 9, maxReplicas: 3, numOfHosts: 2, template: ${template()} }]`;

/** Each set as "name pods×cpu/memory", and then the storage that is claimed. */
const CASES = [
  [CNPG, `instances: 3, ${ONE}, storage: { size: 10Gi }, walStorage: { size: 1Gi }`, '3×1/1Gi; 33Gi'],
  [CNPG, `instances: 3, ${ONE}`, '0×1/1Gi; 0', 'cnpg.io/hibernation: "on"'],
  ['Pooler postgresql.cnpg.io/v1', `instances: 2, template: ${template('pgbouncer')}`, '2×1/1Gi; 0'],
  [
    PROMETHEUS,
    `replicas: 2, shards: 2, ${ONE}, thanos: { ${ONE} }, storage: { volumeClaimTemplate: ${storage('5Gi')} }`,
    '4×2010m/2098Mi; 20Gi',
  ],
  [
    PROMETHEUS,
    `${ONE}, containers: [{ name: config-reloader, resources: { requests: { cpu: 5m } } }]`,
    '1×1005m/1074Mi; 0',
  ],
  [KSERVE, 'predictor: { model: { runtime: kserve-mlserver } }', 'predictor 1×1025m/2Gi; 0'],
  [KSERVE, 'predictor: { model: { runtime: ours } }', 'predictor 1×null/null; 0'],
  [
    'JobSet jobset.x-k8s.io/v1alpha2',
    `replicatedJobs: [{ name: a, template: { spec: { parallelism: 8, completions: 2, template: ${template()} } } }]`,
    'a 2×1/1Gi; 0',
  ],
  ['RayCluster ray.io/v1', RAY_CLUSTER.replace('maxReplicas: 3', 'maxReplicas: 0'), 'head 1×1/1Gi; gpu 0×1/1Gi; 0'],
  ['Alertmanager monitoring.coreos.com/v1', 'replicas: 3', '3×10m/250Mi; 0'],
  ['ThanosRuler monitoring.coreos.com/v1', ONE, '1×1010m/250Mi; 0'],
  [
    'Kafka kafka.strimzi.io/v1',
    `entityOperator: { topicOperator: { ${ONE} }, userOperator: { ${ONE} } }`,
    'entity-operator 1×2/2Gi; 0',
  ],
  [
    'Kafka kafka.strimzi.io/v1beta2',
    `kafka: { replicas: 3, ${ONE} }, zookeeper: { replicas: 1, ${ONE} }`,
    'kafka 3×1/1Gi; zookeeper 1×1/1Gi; 0',
  ],
  [
    'KafkaNodePool kafka.strimzi.io/v1',
    `replicas: 3, ${ONE}, storage: { type: jbod, volumes: [{ type: persistent-claim, size: 2Gi }, { type: ephemeral }] }`,
    '3×1/1Gi; 6Gi',
  ],
  ['KafkaNodePool kafka.strimzi.io/v1beta2', 'replicas: 3', '3×null/null; 0'],
  ['KafkaConnect kafka.strimzi.io/v1beta2', ONE, '3×1/1Gi; 0'],
  [
    ELASTIC,
    `nodeSets: [{ name: hot, count: 2, podTemplate: ${template('elasticsearch')}, volumeClaimTemplates: [${storage('5Gi')}] }, { name: bare, count: 1 }]`,
    'hot 2×1/1Gi; bare 1×100m/2Gi; 11Gi',
  ],
  [
    'Kibana kibana.k8s.elastic.co/v1',
    `count: 1, podTemplate: ${template('kibana')}, resources: { limits: { cpu: 2 } }`,
    '1×2/1Gi; 0',
  ],
  [RABBIT, 'replicas: 3', '3×1/2Gi; 30Gi'],
  [RABBIT, 'resources: { requests: { cpu: 500m } }, persistence: { storage: 0 }', '1×500m/64Mi; 0'],
  [
    OTEL,
    `${ONE}, autoscaler: { minReplicas: 2, maxReplicas: 4 }, targetAllocator: { enabled: true, ${ONE} }`,
    '2×1/1Gi; target-allocator 1×1/1Gi; 0',
  ],
  [OTEL, `mode: daemonset, ${ONE}`, 'null×1/1Gi; 0'],
  [
    'Service serving.knative.dev/v1',
    `template: { metadata: { annotations: { autoscaling.knative.dev/min-scale: "2" } }, spec: { containers: [{ image: a, ${ONE} }] } }`,
    '2×1025m/1Gi; 0',
  ],
  [KSERVE, 'predictor: { minReplicas: 2, model: { storageUri: "s3://a" } }', 'predictor 2×1025m/2Gi; 0'],
  [
    KSERVE,
    `predictor: { sklearn: { ${ONE.replace('limits', 'requests')} } }, transformer: { containers: [{ name: own, image: a }] }`,
    'predictor 1×1/1Gi; transformer 1×1/2Gi; 0',
    'serving.kserve.io/deploymentMode: Standard',
  ],
  ['RayCluster ray.io/v1', `enableInTreeAutoscaling: true, ${RAY_CLUSTER}`, 'head 1×1500m/1536Mi; gpu 6×1/1Gi; 0'],
  ['RayJob ray.io/v1', `rayClusterSpec: { ${RAY_CLUSTER} }`, 'head 1×1/1Gi; gpu 6×1/1Gi; submitter 1×500m/200Mi; 0'],
  ['RayService ray.io/v1', `suspend: true, rayClusterConfig: { ${RAY_CLUSTER} }`, 'head 0×1/1Gi; gpu 0×1/1Gi; 0'],
  [
    'ScaledJob keda.sh/v1alpha1',
    `minReplicaCount: 2, jobTargetRef: { parallelism: 3, template: ${template()} }`,
    '6×1/1Gi; 0',
  ],
  [
    'JobSet jobset.x-k8s.io/v1alpha2',
    `replicatedJobs: [{ name: a, replicas: 2, template: { spec: { parallelism: 4, template: ${template()} } } }]`,
    'a 8×1/1Gi; 0',
  ],
  [LWS, `replicas: 2, leaderWorkerTemplate: { size: 4, workerTemplate: ${template()} }`, '8×1/1Gi; 0'],
  [
    LWS,
    `replicas: 2, leaderWorkerTemplate: { size: 4, leaderTemplate: ${template()}, workerTemplate: ${template()} }`,
    'leaders 2×1/1Gi; workers 6×1/1Gi; 0',
  ],
  [
    'CloneSet apps.kruise.io/v1alpha1',
    `replicas: 2, template: ${template()}, volumeClaimTemplates: [${storage('1Gi')}]`,
    '2×1/1Gi; 2Gi',
  ],
].map(([type, spec, expected, annotations]) => [
  type,
  expected,
  documents(quota('requests.storage: 1Ti'), custom(type, spec, annotations)),
]);

function summaryOf(fixture) {
  const { workloads, quotas, notCounted } = fixture.report();
  expect([notCounted, workloads.every(({ estimated }) => estimated)]).toEqual([[], true]);
  const sets = workloads.map(({ podSet = '', replicas, pod }) =>
    `${podSet} ${replicas}×${pod.requests.cpu}/${pod.requests.memory}`.trim(),
  );
  return [...sets, quotas[0].used['requests.storage']].join('; ');
}

test.each(CASES)('%s makes %s', (_, expected, text) => {
  expect(summaryOf(check(text))).toBe(expected);
});

test('every known kind is an entry that the config accepts, and that means the same there', () => {
  const moved = (text) => text.replaceAll(/\b(?<!\.)([\w.-]+\.(?:io|com|co|sh))(?=\/v1|\n)/g, 'other.$1');
  const config = moved(stringify({ kinds: OPERATORS }, { aliasDuplicateObjects: false, lineWidth: 0 }));
  for (const [type, expected, text] of CASES.filter(([type]) => !type.includes('serving')))
    expect(summaryOf(check({ [CONFIG]: config, [MAIN]: moved(text) })), type).toBe(expected);
});

test("what rests on an operator's pods is a warning that says what it assumed", () => {
  const tooMany = custom(CNPG, `instances: «warning quota-exceeded|3», ${ONE}`);
  const fixture = check(documents(quota('requests.cpu: «warning quota-exceeded|2»'), tooMany));
  expect(fixture.diagnostics()[1].message).toBe(
    'Only 2 of 3 pods can be created: each requests 1 CPU (copied from its limit), and ResourceQuota team allows requests.cpu: 2.',
  );
  check(custom(CNPG, 'resources: { requests: { memory: «warning invalid-quantity|1GB» } }'));
  check(custom(CNPG, 'resources: { requests: { cpu: «warning request-exceeds-limit|2» }, limits: { cpu: 1 } }'));
});

test('an estimate makes no error of a neighbour', () => {
  const marked = (text) => `«warning quota-exceeded|${text}»`;
  const fixture = check(
    documents(
      quota(`requests.cpu: ${marked(2)}`),
      deployment(marked(2), 'requests: { cpu: 1 }'),
      custom(CNPG, `resources: { requests: { cpu: ${marked(1)} } }`),
    ),
  );
  expect(fixture.diagnostics()[1].assumptions).toEqual([
    expect.stringMatching(/their default requests and limits for Cluster main\.$/),
  ]);
});

test('a decimal is refused only where the schema says so, and no fix writes one', () => {
  const decimal = (cpu) => `resources: { requests: { cpu: ${cpu}, memory: 1Gi } }`;
  const fixture = check(custom(CNPG, decimal('«warning unquoted-number|0.2»')));
  expect(fixture.fixedAll((_, { safe }) => safe)).toContain('cpu: 200m');
  for (const cpu of ['"0.2"', '2', '2.0']) check(custom(CNPG, decimal(cpu)));
  check(
    custom(
      ELASTIC,
      `nodeSets: [{ podTemplate: { spec: { containers: [{ name: elasticsearch, ${decimal('0.2')} }] } } }]`,
    ),
  );
  const above = check(
    custom(CNPG, 'resources: { requests: { cpu: «warning request-exceeds-limit|1» }, limits: { cpu: "0.5" } }'),
  );
  expect(above.apply('Lower')[MAIN]).toContain('requests: { cpu: 500m }');
});

test('a fix keeps the defaults that one written value would drop', () => {
  const fixture = new Fixture(documents(range('max: { cpu: 1500m }'), custom(RABBIT, 'replicas: 1')));
  const [{ containers }] = new Fixture(fixture.apply('Set the CPU limit')).report().workloads;
  expect(containers[1]).toMatchObject({
    requests: { cpu: '1', memory: '2Gi' },
    limits: { cpu: '1500m', memory: '2Gi' },
  });
});

test('a fix for ECK goes into the pod template, which every release of it reads', () => {
  const bounds = range('max: { memory: 1Gi }');
  const fixed = (text) => new Fixture(documents(bounds, text)).apply('Set the memory request')[MAIN];
  const kibana = 'apiVersion: kibana.k8s.elastic.co/v1\nkind: Kibana\nmetadata: { name: a }\nspec:\n  count: 1\n';
  expect(fixed(kibana)).toContain(`  count: 1
  podTemplate:
    spec:
      containers:
        - name: kibana
          resources:
`);
  const inFlow = fixed(custom(ELASTIC, 'nodeSets: [{ count: 1 }]'));
  expect(inFlow).toContain('podTemplate: {spec: {containers: [{name: elasticsearch, resources: {');
  expect(new Fixture(inFlow).message('limit-range')).toBeUndefined();
  const beside = custom(ELASTIC, `nodeSets: [{ count: 1, podTemplate: ${template('other')} }]`);
  expect(new Fixture(documents(bounds, beside)).fixTitles()).toEqual([]);
});

test('no fix is offered for a container that no field sizes', () => {
  const fixture = new Fixture(documents(range('min: { cpu: 50m }'), custom(PROMETHEUS, ONE)));
  expect(fixture.message('limit-range')).toContain('config-reloader is below the minimum');
  expect(fixture.fixTitles()).toEqual([]);
});

test('a fix counts in replicas where each is several pods', () => {
  const text = custom(LWS, `replicas: 4, leaderWorkerTemplate: { size: 3, workerTemplate: ${template()} }`);
  expect(new Fixture(documents(quota('requests.cpu: 7'), text)).fixTitles()).toContain('Set replicas to 2');
});

test("an operator's own maximum is held against the quota", () => {
  const most = (text) => `«warning hpa-exceeds-quota|${text}»`;
  const ray = (max) =>
    custom(
      'RayCluster ray.io/v1',
      `enableInTreeAutoscaling: true, ${RAY_CLUSTER.replace('9, maxReplicas: 3', `1, maxReplicas: ${max}`)}`,
    );
  const fixture = check(documents(quota('requests.cpu: 7'), ray(most(9))));
  expect(fixture.message('hpa-exceeds-quota')).toMatch(/may scale to 18 pods, but .* room for only 5\./);
  expect(fixture.assumptions('hpa-exceeds-quota')).toEqual([expect.stringMatching(/^Assumes that KubeRay .* 1\.7\.$/)]);
  expect(fixture.apply('Set maxReplicas')[MAIN]).toBe(documents(quota('requests.cpu: 7'), ray(2)));
  const metadata = `metadata: { annotations: { autoscaling.knative.dev/max-scale: ${most('"9"')} } }`;
  const service = custom(
    'Service serving.knative.dev/v1',
    `template: { ${metadata}, spec: { containers: [{ image: a, ${ONE} }] } }`,
  );
  expect(check(documents(quota('requests.cpu: 7'), service)).apply('Set auto')[MAIN]).toContain('max-scale: "6"');
});

test("a heap is held against the operator's default limit", () => {
  const env = 'env: [{ name: ES_JAVA_OPTS, value: «warning heap-exceeds-limit|-Xmx4g» }]';
  check(
    custom(
      ELASTIC,
      `nodeSets: [{ count: 1, podTemplate: { spec: { containers: [{ name: elasticsearch, ${env} }] } } }]`,
    ),
  );
});

test("Strimzi's jvmOptions are a heap", () => {
  const pool = (options, resources) =>
    custom('KafkaNodePool kafka.strimzi.io/v1', `replicas: 1, jvmOptions: { ${options} }, ${resources}`);
  expect(check(pool('-Xms: 4g, -Xmx: «warning heap-exceeds-limit|4g»', ONE)).apply('Lower')[MAIN]).toContain(
    '-Xms: 768m, -Xmx: 768m',
  );
  expect(new Fixture(pool('-Xmx: 3g', 'resources: { requests: { cpu: 1, memory: 1Gi } }')).fixTitles()).toEqual([
    'Add a memory limit to kafka: memory 4Gi',
  ]);
});

test('hovers and hints are about the set at the cursor', () => {
  const fixture = new Fixture(`apiVersion: kafka.strimzi.io/v1beta2
kind: Kafka
metadata: { name: bus }
spec:
  kafka:
    replicas: 3
    ${ONE}
  entityOperator:
    topicOperator: {}
    userOperator:
      resources: { requests: { cpu: 50m } }
`);
  expect(fixture.hover('Kafka\n')).toMatch(/\(estimated\)[^]*\nkafka [^]*\nentity-operator /);
  expect(fixture.hover('resources: { requests')).toMatch(/^user-operator has no CPU limit/);
  expect(fixture.hints()).toEqual(['5: Guaranteed · 3 pods: ≈3 CPU, 3Gi', '9: Burstable · ≈50m CPU']);
});

const BROKER = custom('Broker queue.example.com/v1', `size: 3, node: { ${ONE} }`);

test('any other kind with a block is not counted, and says how to count it', () => {
  const fixture = check(documents(quota('requests.cpu: 2'), BROKER));
  const { notCounted, quotas } = fixture.report();
  expect([notCounted, quotas]).toMatchObject([
    [{ kind: 'Broker', name: 'main', cause: 'unknown-kind' }],
    [{ complete: false }],
  ]);
  expect(fixture.hover('Broker')).toBe(
    'Not counted: the number of pods that this kind creates is unknown. Describe Broker under kinds in .kube-headroom.yaml.',
  );
  fixture.save(CONFIG, 'kinds: [{ kind: Broker, resources: spec.node.resources, replicas: spec.size }]');
  expect(fixture.report()).toMatchObject({
    notCounted: [],
    quotas: [{ complete: true, used: { 'requests.cpu': '3' } }],
  });
});

test.each([
  [OTEL, `mode: sidecar, ${ONE}`, 1],
  ['KafkaConnect kafka.strimzi.io/v1', `${ONE}, build: { ${ONE} }`, 1],
  [OTEL, `${ONE}, targetAllocator: { enabled: false, ${ONE} }`, 0],
  ['Broker queue.example.com/v1', 'resources: [pods]', 0],
  ['Policy kyverno.io/v1', `pattern: { ${ONE} }`, 0],
  ['Config skaffold/v4beta1', ONE, 0],
])('%s with %s leaves out %i', (type, spec, count) => {
  expect(new Fixture(custom(type, spec)).report().notCounted).toHaveLength(count);
});

test('a kind with a whole template in the config is no estimate, and replaces the known one', () => {
  const fixture = new Fixture({
    [CONFIG]: 'kinds: [{ kind: CloneSet, group: apps.kruise.io, template: spec.template, replicas: spec.replicas }]',
    [MAIN]: documents(
      quota('pods: 1'),
      custom('CloneSet apps.kruise.io/v1alpha1', `replicas: 2, template: ${template()}`),
    ),
  });
  expect(fixture.diagnostics().map(({ severity }) => severity)).toEqual(['error', 'error']);
});
