import type { ObjectHeader, ObjectReference, PodCount, PodSet, Workload } from '../../kubernetes/objects/objects';
import type { Field } from '../field';
import { groupOfVersion, WORKLOAD_KINDS, type PodSetPaths, type WorkloadKind } from '../kinds';
import { nearMiss } from '../near-miss';
import { readCount } from './counts';
import { readOwnMetadata } from './metadata';
import { readPod } from './pod';
import { readClaimSpec } from './requirements';
import { readRollingUpdate } from './strategy';
import { readEphemeralClaims } from './volumes';

/** An object without the header fields that every kind shares. */
export type Body<T extends ObjectHeader> = T extends unknown ? Omit<T, keyof ObjectHeader> : never;

const PAUSABLE: readonly WorkloadKind['strategy'][] = ['deployment', 'deployment-config'];

export function readWorkload(object: Field, kind: WorkloadKind): Body<Workload> {
  return {
    type: 'workload',
    shape: kind.shape,
    podSets: kind.podSets.map((paths) => readPodSet(object, kind, paths)),
    paused: PAUSABLE.includes(kind.strategy) && object.at(['spec', 'paused']).boolean() === true,
    creates: kind.creates,
    history: kind.creates === 'count/jobs.batch' ? readHistory(object.get('spec')) : undefined,
  };
}

/**
 * Reads how many successful Jobs a CronJob keeps. Returns undefined if ttlSecondsAfterFinished may remove them first.
 */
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
    replacesLender: workloadRef !== undefined && (workloadRef.get('scaleDown').string() ?? 'never') !== 'never',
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
  const group = version && !version.unknown ? groupOfVersion(version.value) : undefined;
  return kind && name ? { group, kind, name } : undefined;
}

function readReplicas(
  object: Field,
  kind: WorkloadKind,
  { replicas, defaultReplicas = 1, template }: PodSetPaths,
): PodCount {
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
  if (
    parallelism.value === undefined ||
    completions.value === undefined ||
    suspendFields.some(({ unknown }) => unknown)
  ) {
    return { ...parallelism, value: undefined };
  }
  return { ...parallelism, value: Math.min(parallelism.value, completions.value) };
}

/** If a field is absent and the parent has a typo of its key, notes the typo and returns that field instead. */
function findUnderTypo(parent: Field, field: Field): Field {
  const misspelt = field.node ? undefined : parent.keys().find((key) => nearMiss(key, [field.key]));
  if (misspelt === undefined) return field;
  const { notes, origin } = parent.get(misspelt);
  notes.fieldErrors.push({ kind: 'misspelt', origin, certainty: notes.certainty, meant: field.key });
  return parent.get(misspelt);
}
