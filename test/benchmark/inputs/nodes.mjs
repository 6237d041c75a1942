import { numbered, requestsOf, workload, yamlOf } from './manifests.mjs';

const HOSTNAME = 'kubernetes.io/hostname';
const ZONE = 'topology.kubernetes.io/zone';
const INSTANCE_TYPE = 'node.kubernetes.io/instance-type';
const ZONES = ['north-1a', 'north-1b', 'north-1c'];
const SIZES = [
  { type: 'small', cores: 4, gibibytes: 16 },
  { type: 'medium', cores: 16, gibibytes: 64 },
  { type: 'medium', cores: 16, gibibytes: 64 },
  { type: 'large', cores: 64, gibibytes: 256 },
];
const SPOT = { key: 'spot', value: 'true', effect: 'NoSchedule' };
const BATCH = { key: 'dedicated', value: 'batch', effect: 'NoSchedule' };
const TAINTS = [undefined, undefined, undefined, [SPOT], [BATCH]];

const cycle = (values, index) => values[index % values.length];
const hostname = (index) => `worker-${index}`;

function node(index, annotations) {
  const { type, cores, gibibytes } = cycle(SIZES, index);
  const labels = {
    [HOSTNAME]: hostname(index),
    [ZONE]: cycle(ZONES, index),
    [INSTANCE_TYPE]: type,
    'kubernetes.io/os': 'linux',
    'kubernetes.io/arch': 'amd64',
  };
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name: hostname(index), labels, annotations },
    spec: { taints: cycle(TAINTS, index) },
    status: { allocatable: { cpu: `${cores * 1000 - 80}m`, memory: `${gibibytes - 1}Gi`, pods: '110' } },
  };
}

/** Between 50% and 90% full, and no two alike. */
function usedNode(index) {
  const { cores, gibibytes } = cycle(SIZES, index);
  const share = (step) => 0.5 + 0.4 * ((index * step) % 1);
  const cpu = Math.round(cores * 1000 * share(Math.SQRT2));
  const memory = Math.round(gibibytes * 2 ** 20 * share(Math.PI));
  return node(index, { 'kube-headroom/requested': `cpu=${cpu}m,memory=${memory}Ki,pods=${10 + (index % 61)}` });
}

const nodesFile = (count) => ({ 'cluster/nodes.yaml': yamlOf(...numbered(count, (index) => node(index))) });

/** Of every twenty services, three cannot be scheduled, and one needs a node that is nearly empty. */
function placementOf(index, nodeCount) {
  // Every fifth node has no taint.
  const ownNode = { [HOSTNAME]: hostname((index * 5) % nodeCount) };
  const special = {
    1: { nodeSelector: { [ZONE]: cycle(ZONES, index) } },
    3: { nodeSelector: { [INSTANCE_TYPE]: 'medium' }, tolerations: [SPOT] },
    5: { nodeSelector: { [INSTANCE_TYPE]: 'large', [ZONE]: cycle(ZONES, index) }, tolerations: [BATCH] },
    7: { nodeSelector: ownNode, replicas: 1 },
    9: { tolerations: [SPOT] },
    11: { cpu: `${40_000 + index}m`, replicas: 1, raises: 'cluster-headroom' },
    13: { cpu: `${65_000 + index}m`, replicas: 1, raises: 'unschedulable' },
    15: { nodeSelector: { [ZONE]: 'south-2a' }, raises: 'unschedulable' },
    17: { nodeSelector: ownNode, cpu: '2', replicas: 33, raises: 'unschedulable' },
  };
  return special[index % 20];
}

const services = (count, nodeCount) =>
  numbered(count, (index) => ({
    name: `service-${index}`,
    namespace: `team-${index % 8}`,
    replicas: 1 + (index % 4),
    ...requestsOf(index),
    ...placementOf(index, nodeCount),
  }));

/** One file each. `raising` gives the files that must have a finding of a rule. */
function withWorkloads(otherFiles, workloads) {
  const entries = workloads.map(({ raises, ...spec }) => ({ raises, path: `apps/${spec.name}.yaml`, spec }));
  return {
    files: { ...otherFiles, ...Object.fromEntries(entries.map(({ path, spec }) => [path, yamlOf(workload(spec))])) },
    raising: (rule) => entries.filter(({ raises }) => raises === rule).map(({ path }) => path),
  };
}

export const nodesAndWorkloads = (nodeCount, workloadCount) =>
  withWorkloads(nodesFile(nodeCount), services(workloadCount, nodeCount));

export function nodesAndDaemonSets(nodeCount, daemonSetCount) {
  const daemonSets = numbered(daemonSetCount, (index) => ({
    kind: 'DaemonSet',
    name: `agent-${index}`,
    namespace: 'monitoring',
    cpu: `${5 + (index % 23)}m`,
    memory: `${16 + index}Mi`,
    ...cycle(
      [
        { tolerations: [{ operator: 'Exists' }] },
        { nodeSelector: { 'kubernetes.io/os': 'linux' }, tolerations: [SPOT] },
        { nodeSelector: { [ZONE]: cycle(ZONES, index) } },
        {},
        { nodeSelector: { [INSTANCE_TYPE]: 'small' }, cpu: `${4000 + index}m`, raises: 'unschedulable' },
      ],
      index,
    ),
  }));
  return withWorkloads(nodesFile(nodeCount), daemonSets);
}

export function snapshotAndWorkloads(nodeCount, workloadCount) {
  const header = '# kube-headroom-snapshot: 1\n# context: prod\n# date: 2026-01-15T10:00:00Z\n---\n';
  const files = {
    '.kube-headroom.yaml': yamlOf({ paths: [{ match: 'apps', context: 'prod' }] }),
    '.kube-headroom/prod.yaml': header + yamlOf(...numbered(nodeCount, usedNode)),
  };
  return withWorkloads(files, services(workloadCount, nodeCount));
}
