/** The fields to keep. In a list, it applies to each item. */
export interface Shape {
  readonly [field: string]: true | Shape;
}

export interface SnapshotKind {
  readonly kind: string;
  readonly apiVersion: string;
  readonly resource: string;
  readonly namespaced?: true;
  readonly kept: Shape;
}

const named: Shape = { name: true, namespace: true };

export const SNAPSHOT_KINDS: readonly SnapshotKind[] = [
  {
    kind: 'LimitRange',
    apiVersion: 'v1',
    resource: 'limitranges',
    namespaced: true,
    kept: { metadata: named, spec: true },
  },
  {
    kind: 'ResourceQuota',
    apiVersion: 'v1',
    resource: 'resourcequotas',
    namespaced: true,
    kept: { metadata: named, spec: true, status: { used: true } },
  },
  {
    kind: 'Node',
    apiVersion: 'v1',
    resource: 'nodes',
    kept: {
      metadata: { name: true, labels: true },
      spec: { unschedulable: true, taints: { key: true, value: true, effect: true } },
      status: { allocatable: true, capacity: { memory: true } },
    },
  },
  {
    kind: 'RuntimeClass',
    apiVersion: 'node.k8s.io/v1',
    resource: 'runtimeclasses',
    kept: { metadata: named, handler: true, overhead: true, scheduling: true },
  },
  {
    kind: 'PriorityClass',
    apiVersion: 'scheduling.k8s.io/v1',
    resource: 'priorityclasses',
    kept: { metadata: named, value: true, globalDefault: true },
  },
];
