import type {
  ObjectHeader,
  ObjectReference,
  PodCount,
  PodSet,
  PodsOrPercent,
  RollingUpdate,
  Workload,
} from '../../kubernetes/objects/objects';
import type { Field } from '../field';
import { getApiGroup, WORKLOAD_KINDS, type PodSetPaths, type WorkloadKind } from '../kinds';
import { findClosestSpelling } from '../spelling';
import { noteInvalidCount, readCount } from './amounts';
import { readOwnMetadata } from './metadata';
import { readEphemeralClaims, readPod } from './pod';
import { readClaimSpec } from './requirements';

/** An object without the header fields that every kind shares. */
export type ObjectBody<T extends ObjectHeader> = T extends unknown ? Omit<T, keyof ObjectHeader> : never;

const PAUSABLE: readonly WorkloadKind['strategy'][] = ['deployment', 'deployment-config'];
const QUARTER = { percent: 25 };
const FULL_SURGE: RollingUpdate = {
  surge: { percent: 100 },
  unavailable: 0,
  unavailableOrigin: undefined,
  keepsOldPods: true,
};

export function readWorkload(object: Field, kind: WorkloadKind): ObjectBody<Workload> {
  return {
    type: 'workload',
    shape: kind.shape,
    podSets: kind.podSets.map((paths) => readPodSet(object, kind, paths)),
    paused: PAUSABLE.includes(kind.strategy) && object.at(['spec', 'paused']).boolean() === true,
    creates: kind.creates,
    history: kind.creates === 'count/jobs.batch' ? readHistory(object.get('spec')) : undefined,
  };
}

/** Reads how many successful Jobs a CronJob keeps, unless ttlSecondsAfterFinished may remove them first. */
function readHistory(spec: Field): PodCount | undefined {
  const job = spec.at(['jobTemplate', 'spec']);
  if (job.get('ttlSecondsAfterFinished').present) return undefined;
  const [completions, parallelism] = [job.get('completions'), job.get('parallelism')];
  const podsEach = readCount((completions.present ? completions : parallelism).withoutNotes(), 1).value;
  return { ...readCount(spec.get('successfulJobsHistoryLimit').withoutNotes(), 3), podsEach };
}

function readPodSet(object: Field, kind: WorkloadKind, paths: PodSetPaths): PodSet {
  const template = object.at(paths.template);
  const spec = template.get('spec');
  const workloadRef = kind.strategy === 'rollout' && !spec.present ? object.at(['spec', 'workloadRef']) : undefined;
  const claimTemplates = paths.claimTemplates ? object.at(paths.claimTemplates).items() : [];
  return {
    name: paths.name ?? '',
    origin: template.origin,
    spec: spec.isMap ? readPod(spec, readOwnMetadata(template)) : undefined,
    templateFrom: workloadRef && readReference(workloadRef),
    scalesDownReferenced: workloadRef !== undefined && (workloadRef.get('scaleDown').string() ?? 'never') !== 'never',
    count: readReplicas(object, kind, paths),
    rollingUpdate: readRollingUpdate(object.get('spec'), kind),
    claims: [
      ...claimTemplates.filter(({ isMap }) => isMap).map((claim) => readClaimSpec(claim, false)),
      ...readEphemeralClaims(spec),
    ],
  };
}

export function readReference(field: Field, defaultKind?: string): ObjectReference | undefined {
  const kind = field.get('kind').string() ?? defaultKind;
  const name = field.get('name').string();
  const version = field.get('apiVersion').text();
  const group = version && !version.unknown ? getApiGroup(version.value) : undefined;
  return kind && name ? { group, kind, name } : undefined;
}

function readReplicas(object: Field, kind: WorkloadKind, paths: PodSetPaths): PodCount {
  const { replicas, defaultReplicas = 1, template } = paths;
  const { shape, builtIn } = kind;
  if (replicas) {
    const field = object.at(replicas);
    if (builtIn) return readCount(findUnderTypo(object.at(replicas.slice(0, -1)), field), defaultReplicas);
    // The schema of a kind from the config is not known, so no error is noted for it.
    return readCount(WORKLOAD_KINDS.includes(kind) ? field : field.withoutNotes(), defaultReplicas);
  }
  if (shape !== 'batch')
    return { value: shape === 'template' ? 0 : 1, origin: object.get('kind').origin, written: false };

  const job = object.at(template.slice(0, -1));
  const parallelism = readCount(job.get('parallelism'), 1);
  const completions = readCount(job.get('completions'), Infinity);
  const suspendFields = [job.get('suspend'), object.at(['spec', 'suspend'])];
  if (suspendFields.some((suspend) => suspend.boolean())) return { ...parallelism, value: 0 };
  const maySuspend = suspendFields.some(({ unknown }) => unknown);
  if (parallelism.value === undefined || completions.value === undefined || maySuspend)
    return { ...parallelism, value: undefined };
  return { ...parallelism, value: Math.min(parallelism.value, completions.value) };
}

/** If a field is absent and the parent has a typo of its key, notes the typo and returns that field instead. */
function findUnderTypo(parent: Field, field: Field): Field {
  const misspelt = field.node ? undefined : parent.keys().find((key) => findClosestSpelling(key, [field.key]));
  if (misspelt === undefined) return field;
  parent.get(misspelt).noteError({ kind: 'misspelt', meant: field.key });
  return parent.get(misspelt);
}

/** Reads a workload's rolling update. Returns undefined if an update adds no pods, or an unknown number of them. */
function readRollingUpdate(spec: Field, { strategy }: WorkloadKind): RollingUpdate | undefined {
  if (!strategy) return undefined;
  const field = spec.get(strategy === 'daemon-set' ? 'updateStrategy' : 'strategy');
  if (strategy === 'rollout') return readArgoStrategy(field);
  if (!(field.get('type').string() ?? 'Rolling').startsWith('Rolling')) return undefined;
  if (strategy === 'deployment-config') return readRollingParams(field.get('rollingParams'));
  const settings = field.get('rollingUpdate');
  const isDaemon = strategy === 'daemon-set';
  const update = isDaemon ? readSurge(settings, 0, 1) : readSurge(settings, QUARTER, QUARTER);
  // A patch may show only one of maxSurge and maxUnavailable.
  if (update && settings.notes.certainty === 'whole') checkSurgeAndUnavailable(settings, update, isDaemon);
  return update;
}

function checkSurgeAndUnavailable(settings: Field, { surge, unavailable }: RollingUpdate, isDaemon: boolean): void {
  const [maxSurge, maxUnavailable] = [settings.get('maxSurge'), settings.get('maxUnavailable')];
  const isAbove100Percent = (value: PodsOrPercent): boolean => typeof value !== 'number' && value.percent > 100;
  if (isAbove100Percent(unavailable)) noteInvalidCount(maxUnavailable, 'is above 100%');
  else if (isDaemon && isAbove100Percent(surge)) noteInvalidCount(maxSurge, 'is above 100%');
  else if (isZero(surge) && isZero(unavailable)) noteInvalidCount(maxUnavailable, 'needs a maxSurge above 0');
  else if (isDaemon && !isZero(surge) && !isZero(unavailable))
    noteInvalidCount(maxSurge, 'needs maxUnavailable: 0 in a DaemonSet');
}

function readArgoStrategy(strategy: Field): RollingUpdate | undefined {
  if (strategy.get('blueGreen').present) return FULL_SURGE;
  const canary = strategy.get('canary');
  // Argo Rollouts accepts a quoted number too.
  if (!canary.get('trafficRouting').present) return readSurge(canary.withoutNotes(), QUARTER, QUARTER);
  // With dynamicStableScale, the stable pods are removed as traffic shifts, which depends on the router.
  const dynamicStableScale = canary.get('dynamicStableScale');
  return dynamicStableScale.boolean() || dynamicStableScale.unknown ? undefined : FULL_SURGE;
}

/** OpenShift defaults each value to 25% only if the other value is absent or 0. */
function readRollingParams(params: Field): RollingUpdate | undefined {
  const getDefault = (otherKey: string): PodsOrPercent =>
    /^0%?$/.test(params.get(otherKey).string() ?? '0') ? QUARTER : 0;
  return readSurge(params, getDefault('maxUnavailable'), getDefault('maxSurge'));
}

function readSurge(
  field: Field,
  defaultSurge: PodsOrPercent,
  defaultUnavailable: PodsOrPercent,
): RollingUpdate | undefined {
  const maxUnavailable = field.get('maxUnavailable');
  const surge = readPodsOrPercent(field.get('maxSurge'), defaultSurge);
  const unavailable = readPodsOrPercent(maxUnavailable, defaultUnavailable);
  if (surge === undefined || unavailable === undefined) return undefined;
  return { surge, unavailable, unavailableOrigin: maxUnavailable.origin, keepsOldPods: false };
}

function readPodsOrPercent(field: Field, fallback: PodsOrPercent): PodsOrPercent | undefined {
  if (!field.present && !field.unknown) return fallback;
  const percent = /^(\d{1,6})%$/.exec(field.string() ?? '')?.[1];
  return percent === undefined ? readCount(field, undefined).value : { percent: Number(percent) };
}

function isZero(value: PodsOrPercent): boolean {
  return (typeof value === 'number' ? value : value.percent) === 0;
}
