/** The fields of an object that a snapshot keeps. For a list, the selection applies to each item. */
export interface FieldSelection {
  readonly [field: string]: true | FieldSelection;
}

export interface SnapshotKind {
  readonly kind: string;
  readonly apiVersion: string;
  readonly resource: string;
  readonly namespaced?: true;
  readonly kept: FieldSelection;
}

const NAME_FIELDS: FieldSelection = { name: true, namespace: true };

export const SNAPSHOT_KINDS: readonly SnapshotKind[] = [
  {
    kind: 'LimitRange',
    apiVersion: 'v1',
    resource: 'limitranges',
    namespaced: true,
    kept: { metadata: NAME_FIELDS, spec: true },
  },
  {
    kind: 'ResourceQuota',
    apiVersion: 'v1',
    resource: 'resourcequotas',
    namespaced: true,
    kept: { metadata: NAME_FIELDS, spec: true, status: { used: true } },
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
    kept: { metadata: NAME_FIELDS, handler: true, overhead: true, scheduling: true },
  },
  {
    kind: 'PriorityClass',
    apiVersion: 'scheduling.k8s.io/v1',
    resource: 'priorityclasses',
    kept: { metadata: NAME_FIELDS, value: true, globalDefault: true },
  },
];
