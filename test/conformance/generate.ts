import fc from 'fast-check';

const optional = (arbitrary, oneIn) =>
  fc.nat(oneIn - 1).chain((roll) => (roll === 0 ? arbitrary : fc.constant(undefined)));
const mostly = (usual, rare) =>
  fc.oneof({ weight: 40, arbitrary: fc.constantFrom(...usual) }, { weight: 1, arbitrary: fc.constantFrom(...rare) });

const CPU = {
  low: ['0', '50m', '100m', '0.25', '500m', '0.0001'],
  high: ['500m', '1', '1500m', '2'],
  rare: ['4', '-1', '0,5', '250M'],
};
const MEMORY = {
  low: ['0', '64Mi', '100M', '0.125Gi', '256Mi'],
  high: ['256Mi', '512Mi', '1G', '1.1Gi'],
  rare: ['4Gi', '1GB', '128mi', '512m'],
};

function amounts(level, oneIn = 1) {
  const some = (values) => fc.option(mostly(values[level], values.rare), { nil: undefined, freq: 4 });
  return optional(fc.record({ cpu: some(CPU), memory: some(MEMORY) }), oneIn);
}

const extras = fc.record({
  'ephemeral-storage': optional(fc.constant('1Gi'), 8),
  'example.test/gpu': optional(mostly(['1', '2'], ['0.5']), 10),
  'hugepages-2Mi': optional(mostly(['4Mi'], ['3Mi']), 15),
});
const limits = fc.tuple(amounts('high'), extras).map(([usual, more]) => ({ ...usual, ...more }));
const resources = fc.record({
  requests: fc.option(amounts('low'), { nil: undefined }),
  limits: fc.option(limits, { nil: undefined, freq: 3 }),
});
const containers = (prefix, options, restartPolicy = fc.constant(undefined)) =>
  fc
    .array(fc.record({ resources, restartPolicy }), options)
    .map((list) => list.map((one, index) => ({ name: prefix + index, image: 'app', ...one })));

const podSpec = fc.record({
  initContainers: containers('init', { maxLength: 2 }, optional(fc.constant('Always'), 2)),
  containers: containers('app', { minLength: 1, maxLength: 2 }),
  resources: optional(
    fc.record({
      requests: amounts('high', 3),
      limits: fc.constantFrom(undefined, { cpu: '2', memory: '2Gi' }, { cpu: '1' }),
    }),
    7,
  ),
  runtimeClassName: optional(fc.constant('sandbox'), 8),
});

const ratio = optional(fc.record({ cpu: fc.constantFrom('2', '4', '20') }), 5);
const rangeItem = fc.oneof(
  fc.record({
    type: fc.constant('Container'),
    min: amounts('low', 4),
    defaultRequest: amounts('low', 2),
    default: amounts('high', 2),
    max: amounts('high', 3),
    maxLimitRequestRatio: ratio,
  }),
  fc.record({ type: fc.constant('Container'), defaultRequest: amounts('low'), default: amounts('high') }),
  fc.record({ type: fc.constant('Pod'), min: amounts('low', 3), max: amounts('high', 2), maxLimitRequestRatio: ratio }),
);

const quotaSpec = fc.record({
  hard: fc.record({
    pods: fc.constantFrom('2', '10', '10'),
    'requests.cpu': optional(fc.constantFrom('1', '2500m', '8'), 2),
    memory: optional(fc.constantFrom('1Gi', '4Gi'), 3),
    'limits.memory': optional(fc.constantFrom('2Gi', '8Gi'), 4),
    'requests.example.test/gpu': optional(fc.constant('2'), 4),
  }),
  scopes: optional(fc.constantFrom(['NotBestEffort'], ['BestEffort'], ['Terminating'], ['NotTerminating']), 5),
});

const labels = { app: 'web' };
const named = (apiVersion, kind, name, spec) => ({ apiVersion, kind, metadata: { name }, spec });

export const SANDBOX = {
  apiVersion: 'node.k8s.io/v1',
  kind: 'RuntimeClass',
  metadata: { name: 'sandbox' },
  handler: 'sandbox',
  overhead: { podFixed: { cpu: '250m', memory: '120Mi' } },
};

/** Each case is a Deployment or a Pod, after the policy that it meets. */
export function generateCases(seed, count) {
  const anyCase = fc
    .tuple(optional(rangeItem, 2), optional(quotaSpec, 2), podSpec, fc.nat(4))
    .map(([item, quota, spec, replicas]) => [
      ...(item ? [named('v1', 'LimitRange', 'bounds', { limits: [item] })] : []),
      ...(quota ? [named('v1', 'ResourceQuota', 'team', quota)] : []),
      replicas === 0
        ? named('v1', 'Pod', 'web', spec)
        : named('apps/v1', 'Deployment', 'web', {
            replicas,
            selector: { matchLabels: labels },
            template: { metadata: { labels }, spec },
          }),
    ]);
  return JSON.parse(JSON.stringify(fc.sample(anyCase, { seed, numRuns: count, unbiased: true })));
}
