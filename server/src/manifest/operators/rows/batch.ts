import { TRUE_PATTERN } from '../../../kubernetes/estimates/patterns';
import { defineClaimList, defineResources, type KindDefinition, type Path, type PodSetDefinition } from '../definition';

const RAY = { group: 'ray.io', operator: 'KubeRay', version: '1.7', refusesDecimals: ['spec'] };
const SUSPENDED = { 'spec.suspend': 'true' };
const GROUP = 'spec.leaderWorkerTemplate';
const IN_GROUP = { replicas: 'spec.replicas', claims: [defineClaimList(`${GROUP}.volumeClaimTemplates`)] };
const WORKERS = { ...IN_GROUP, template: `${GROUP}.workerTemplate`, times: `${GROUP}.size` };

function defineRayPods(cluster: Path): PodSetDefinition[] {
  const group = `${cluster}.workerGroupSpecs[]`;
  const autoscaling = { [`${cluster}.enableInTreeAutoscaling`]: 'true' };
  return [
    {
      name: 'head',
      when: { [`${cluster}.headGroupSpec`]: '*' },
      stoppedWhen: [SUSPENDED],
      template: `${cluster}.headGroupSpec.template`,
      containers: [
        {
          name: 'autoscaler',
          when: autoscaling,
          resources: `${cluster}.autoscalerOptions.resources`,
          defaults: defineResources('500m', '512Mi'),
          defaultsOnlyIf: 'absent',
        },
      ],
    },
    {
      name: 'workers',
      each: `${cluster}.workerGroupSpecs`,
      nameFrom: `${group}.groupName`,
      stoppedWhen: [SUSPENDED, { [`${group}.suspend`]: 'true' }, { [`${group}.maxReplicas`]: '0' }],
      template: `${group}.template`,
      replicas: `${group}.replicas|0`,
      minReplicas: `${group}.minReplicas`,
      maxReplicas: `${group}.maxReplicas`,
      scalesWhen: autoscaling,
      times: `${group}.numOfHosts`,
      containers: [{ name: 'wait-gcs-ready', role: 'init', defaults: defineResources('200m', '256Mi') }],
    },
  ];
}

export const BATCH: readonly KindDefinition[] = [
  { ...RAY, kind: 'RayCluster', podSets: defineRayPods('spec') },
  { ...RAY, kind: 'RayService', podSets: defineRayPods('spec.rayClusterConfig') },
  {
    ...RAY,
    kind: 'RayJob',
    shape: 'batch',
    podSets: [
      ...defineRayPods('spec.rayClusterSpec'),
      {
        name: 'submitter',
        when: { 'spec.submissionMode': '!HTTPMode|InteractiveMode|SidecarMode' },
        stoppedWhen: [SUSPENDED],
        template: 'spec.submitterPodTemplate',
        containers: [
          {
            name: 'ray-job-submitter',
            when: { 'spec.submitterPodTemplate': '!*' },
            defaults: defineResources('500m', '200Mi', ['1', '1Gi']),
          },
        ],
      },
    ],
  },
  {
    kind: 'ScaledJob',
    group: 'keda.sh',
    operator: 'KEDA',
    version: '2.20',
    shape: 'batch',
    refusesDecimals: ['spec'],
    stoppedWhen: [{ 'metadata.annotations[autoscaling.keda.sh/paused]': TRUE_PATTERN }],
    template: 'spec.jobTargetRef.template',
    // As for a CronJob, one run is counted.
    minReplicas: 'spec.minReplicaCount',
    maxReplicas: 'spec.maxReplicaCount|100',
    times: 'spec.jobTargetRef.parallelism',
    atMost: 'spec.jobTargetRef.completions',
  },
  {
    kind: 'JobSet',
    group: 'jobset.x-k8s.io',
    operator: 'JobSet',
    version: '0.12',
    shape: 'batch',
    refusesDecimals: ['spec'],
    each: 'spec.replicatedJobs',
    nameFrom: 'spec.replicatedJobs[].name',
    stoppedWhen: [SUSPENDED],
    template: 'spec.replicatedJobs[].template.spec.template',
    replicas: 'spec.replicatedJobs[].replicas',
    times: 'spec.replicatedJobs[].template.spec.parallelism',
    atMost: 'spec.replicatedJobs[].template.spec.completions',
  },
  {
    kind: 'LeaderWorkerSet',
    group: 'leaderworkerset.x-k8s.io',
    operator: 'LeaderWorkerSet',
    version: '0.10',
    refusesDecimals: ['spec'],
    podSets: [
      { ...IN_GROUP, name: 'leaders', when: { [`${GROUP}.leaderTemplate`]: '*' }, template: `${GROUP}.leaderTemplate` },
      { ...WORKERS, name: 'workers', when: { [`${GROUP}.leaderTemplate`]: '*' }, minus: 1 },
      { ...WORKERS, when: { [`${GROUP}.leaderTemplate`]: '!*' } },
    ],
  },
  {
    kind: 'CloneSet',
    group: 'apps.kruise.io',
    operator: 'OpenKruise',
    version: '1.9',
    template: 'spec.template',
    replicas: 'spec.replicas',
    claims: [defineClaimList('spec.volumeClaimTemplates')],
  },
];
