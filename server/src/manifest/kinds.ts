import type { Workload } from '../kubernetes/objects/objects';
import type { FieldPath } from '../kubernetes/objects/origin';

export interface WorkloadKind {
  readonly kind: string;
  /** Undefined matches any API group. */
  readonly groups: readonly string[] | undefined;
  readonly shape: Workload['shape'];
  /** The object that holds the pod's `metadata` and `spec`. */
  readonly template: FieldPath;
  readonly replicas?: FieldPath;
  readonly strategy?: 'deployment' | 'daemon-set' | 'rollout' | 'deployment-config';
  readonly claimTemplates?: FieldPath;
  readonly creates?: string;
  /** Its schema is Kubernetes' own, so a `resources` block anywhere else in it is refused. */
  readonly builtIn?: boolean;
}

const CORE = [''];
const APPS = ['apps', 'extensions'];
const template = ['spec', 'template'];
const replicas = ['spec', 'replicas'];
const REPLICATED = { shape: 'replicated', template, replicas } as const;

const WORKLOAD_KINDS: readonly WorkloadKind[] = [
  { kind: 'Pod', groups: CORE, builtIn: true, shape: 'pod', template: [] },
  { kind: 'PodTemplate', groups: CORE, builtIn: true, shape: 'template', template: ['template'] },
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
  { kind: 'StatefulSet', groups: APPS, builtIn: true, ...REPLICATED, claimTemplates: ['spec', 'volumeClaimTemplates'] },
  { kind: 'DaemonSet', groups: APPS, builtIn: true, shape: 'daemon', template, strategy: 'daemon-set' },
  { kind: 'Job', groups: ['batch', 'extensions'], builtIn: true, shape: 'batch', template },
  {
    kind: 'CronJob',
    groups: ['batch'],
    builtIn: true,
    shape: 'batch',
    template: ['spec', 'jobTemplate', ...template],
    creates: 'count/jobs.batch',
  },
  { kind: 'Rollout', groups: ['argoproj.io'], ...REPLICATED, strategy: 'rollout', creates: 'count/replicasets.apps' },
  {
    kind: 'DeploymentConfig',
    groups: ['apps.openshift.io', ''],
    ...REPLICATED,
    strategy: 'deployment-config',
    creates: 'count/replicationcontrollers',
  },
];

export function workloadKindOf(group: string, kind: string, custom: readonly WorkloadKind[]): WorkloadKind | undefined {
  const matches = (known: WorkloadKind): boolean => known.kind === kind && (known.groups?.includes(group) ?? true);
  return WORKLOAD_KINDS.find(matches) ?? custom.find(matches);
}
