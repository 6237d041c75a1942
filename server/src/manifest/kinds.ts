import { groupBy } from '../base/collections';
import type { Workload } from '../kubernetes/objects/objects';
import type { FieldPath } from '../kubernetes/objects/origin';
import type { KindDefinition } from './operators/definition';
import { BATCH } from './operators/rows/batch';
import { DATABASES } from './operators/rows/databases';
import { MESSAGING } from './operators/rows/messaging';
import { MONITORING } from './operators/rows/monitoring';
import { SERVING } from './operators/rows/serving';

/** The paths at which a kind keeps one of its pod sets. */
export interface PodSetPaths {
  readonly name?: string;
  /** The object that holds the pod's `metadata` and `spec`. */
  readonly template: FieldPath;
  readonly replicas?: FieldPath | undefined;
  /** The replica count if the field is absent. The default is 1. */
  readonly defaultReplicas?: number;
  readonly claimTemplates?: FieldPath;
}

export interface WorkloadKind {
  readonly kind: string;
  /** The current API group, followed by earlier groups of the kind. Undefined matches any group. */
  readonly groups: readonly string[] | undefined;
  readonly shape: Workload['shape'];
  readonly podSets: readonly PodSetPaths[];
  readonly strategy?: 'deployment' | 'daemon-set' | 'rollout' | 'deployment-config';
  readonly creates?: string;
  /** The kind has a Kubernetes schema, so the API server rejects a `resources` block in any other place. */
  readonly builtIn?: boolean;
  /** For an operator's kind, these replace `podSets`. The first definition whose condition is met is used. */
  readonly definitions?: readonly KindDefinition[];
}

const CORE = [''];
const APPS = ['apps', 'extensions'];
const template = ['spec', 'template'];
const replicas = ['spec', 'replicas'];
const REPLICATED = { shape: 'replicated', podSets: [{ template, replicas }] } as const;

export const WORKLOAD_KINDS: readonly WorkloadKind[] = [
  { kind: 'Pod', groups: CORE, builtIn: true, shape: 'pod', podSets: [{ template: [] }] },
  { kind: 'PodTemplate', groups: CORE, builtIn: true, shape: 'template', podSets: [{ template: ['template'] }] },
  { kind: 'ReplicationController', groups: CORE, builtIn: true, ...REPLICATED },
  { kind: 'ReplicaSet', groups: APPS, builtIn: true, ...REPLICATED },
  {
    kind: 'Deployment',
    groups: APPS,
    builtIn: true,
    ...REPLICATED,
    strategy: 'deployment',
    creates: 'count/replicasets.apps',
  },
  {
    kind: 'StatefulSet',
    groups: APPS,
    builtIn: true,
    shape: 'replicated',
    podSets: [{ template, replicas, claimTemplates: ['spec', 'volumeClaimTemplates'] }],
  },
  { kind: 'DaemonSet', groups: APPS, builtIn: true, shape: 'daemon', podSets: [{ template }], strategy: 'daemon-set' },
  { kind: 'Job', groups: ['batch', 'extensions'], builtIn: true, shape: 'batch', podSets: [{ template }] },
  {
    kind: 'CronJob',
    groups: ['batch'],
    builtIn: true,
    shape: 'batch',
    podSets: [{ template: ['spec', 'jobTemplate', ...template] }],
    creates: 'count/jobs.batch',
  },
  { kind: 'Rollout', groups: ['argoproj.io'], ...REPLICATED, strategy: 'rollout', creates: 'count/replicasets.apps' },
  {
    kind: 'DeploymentConfig',
    groups: ['apps.openshift.io', ''],
    shape: 'replicated',
    podSets: [{ template, replicas, defaultReplicas: 0 }],
    strategy: 'deployment-config',
    creates: 'count/replicationcontrollers',
  },
];

/** The built-in definitions, which describe a default installation of each operator. */
export const OPERATORS: readonly KindDefinition[] = [...DATABASES, ...MONITORING, ...MESSAGING, ...SERVING, ...BATCH];

const OPERATOR_KINDS = groupIntoKinds(OPERATORS);

export function groupIntoKinds(kindDefinitions: readonly KindDefinition[]): WorkloadKind[] {
  return [...groupBy(kindDefinitions, ({ group, kind }) => `${group ?? ''}/${kind}`).values()].map((definitions) => {
    const [{ kind, group }] = definitions;
    return { kind, groups: group === undefined ? undefined : [group], shape: 'replicated', podSets: [], definitions };
  });
}

/** The cluster-scoped kinds by API group. No quota counts them. */
const CLUSTER_WIDE_KINDS = new Map([
  ['', ['Namespace', 'Node', 'PersistentVolume']],
  [
    'admissionregistration.k8s.io',
    [
      'MutatingAdmissionPolicy',
      'MutatingAdmissionPolicyBinding',
      'MutatingWebhookConfiguration',
      'ValidatingAdmissionPolicy',
      'ValidatingAdmissionPolicyBinding',
      'ValidatingWebhookConfiguration',
    ],
  ],
  ['apiregistration.k8s.io', ['APIService']],
  ['certificates.k8s.io', ['CertificateSigningRequest', 'ClusterTrustBundle']],
  ['flowcontrol.apiserver.k8s.io', ['FlowSchema', 'PriorityLevelConfiguration']],
  ['networking.k8s.io', ['IngressClass', 'IPAddress', 'ServiceCIDR']],
  ['node.k8s.io', ['RuntimeClass']],
  ['rbac.authorization.k8s.io', ['ClusterRole', 'ClusterRoleBinding']],
  ['resource.k8s.io', ['DeviceClass', 'ResourceSlice']],
  ['scheduling.k8s.io', ['PriorityClass']],
  ['storage.k8s.io', ['CSIDriver', 'CSINode', 'StorageClass', 'VolumeAttachment', 'VolumeAttributesClass']],
  ['cert-manager.io', ['ClusterIssuer']],
  ['external-secrets.io', ['ClusterExternalSecret', 'ClusterSecretStore']],
  ['gateway.networking.k8s.io', ['GatewayClass']],
  ['kyverno.io', ['ClusterPolicy']],
  ['snapshot.storage.k8s.io', ['VolumeSnapshotClass']],
]);

export function isClusterWide(group: string, kind: string): boolean {
  return CLUSTER_WIDE_KINDS.get(group)?.includes(kind) === true;
}

/** Returns a kind's current API group, since a Deployment in `extensions` is the same object as one in `apps`. */
export function getCurrentGroup(group: string, kind: string): string {
  return findWorkloadKind(group, kind, [])?.groups?.[0] ?? group;
}

/** Returns `apps` for `apps/v1`, and the empty core group for `v1`. */
export function getApiGroup(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

export function findWorkloadKind(
  group: string,
  kind: string,
  customKinds: readonly WorkloadKind[],
): WorkloadKind | undefined {
  const isMatch = (row: WorkloadKind): boolean => row.kind === kind && (row.groups?.includes(group) ?? true);
  return WORKLOAD_KINDS.find(isMatch) ?? customKinds.find(isMatch) ?? OPERATOR_KINDS.find(isMatch);
}
