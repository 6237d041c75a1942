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
import { groupOfVersion, type PodSetPaths, type WorkloadKind } from '../kinds';
import { readPod, readVolumes } from './pod';
import { readClaimSpec } from './requirements';

export type Body<T extends ObjectHeader> = T extends unknown ? Omit<T, keyof ObjectHeader> : never;

const QUARTER = { percent: 25 };

export function readWorkload(object: Field, kind: WorkloadKind): Body<Workload> {
  return {
    type: 'workload',
    shape: kind.shape,
    podSets: kind.podSets.map((paths) => readPodSet(object, kind, paths)),
    paused: kind.strategy === 'deployment' && object.at(['spec', 'paused']).boolean() === true,
    creates: kind.creates,
  };
}

function readPodSet(object: Field, kind: WorkloadKind, paths: PodSetPaths): PodSet {
  const template = object.at(paths.template);
  const spec = template.get('spec');
  const borrows = kind.strategy === 'rollout' && !spec.present;
  const claimTemplates = paths.claimTemplates ? object.at(paths.claimTemplates).items() : [];
  return {
    name: paths.name ?? '',
    origin: template.origin,
    spec: spec.isMap ? readPod(spec) : undefined,
    templateFrom: borrows ? readReference(object.at(['spec', 'workloadRef'])) : undefined,
    count: readReplicas(object, kind, paths),
    rollingUpdate: readRollingUpdate(object.get('spec'), kind),
    claims: [
      ...claimTemplates.filter(({ isMap }) => isMap).map((claim) => readClaimSpec(claim, false)),
      ...readVolumes(spec),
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

export function readCount(field: Field, fallback: number | undefined): PodCount {
  const written = field.present || field.unknown;
  const value = written ? field.integer() : fallback;
  return { value: value !== undefined && value < 0 ? undefined : value, origin: field.origin, written };
}

function readReplicas(object: Field, { shape }: WorkloadKind, { replicas, template }: PodSetPaths): PodCount {
  if (replicas) return readCount(object.at(replicas), 1);
  if (shape !== 'batch')
    return { value: shape === 'template' ? 0 : 1, origin: object.get('kind').origin, written: false };

  const job = object.at(template.slice(0, -1));
  const parallelism = readCount(job.get('parallelism'), 1);
  const completions = readCount(job.get('completions'), Infinity);
  const switches = [job.get('suspend'), object.at(['spec', 'suspend'])];
  if (switches.some((suspend) => suspend.boolean())) return { ...parallelism, value: 0 };
  if (parallelism.value === undefined || completions.value === undefined || switches.some(({ unknown }) => unknown)) {
    return { ...parallelism, value: undefined };
  }
  return { ...parallelism, value: Math.min(parallelism.value, completions.value) };
}

function readRollingUpdate(spec: Field, { strategy }: WorkloadKind): RollingUpdate | undefined {
  if (!strategy) return undefined;
  const field = spec.get(strategy === 'daemon-set' ? 'updateStrategy' : 'strategy');
  if (strategy === 'rollout') {
    if (field.get('blueGreen').present)
      return { surge: { percent: 100 }, unavailable: 0, unavailableOrigin: undefined };
    // With traffic routing, Argo sizes the canary by other means.
    return field.at(['canary', 'trafficRouting']).present
      ? undefined
      : readSurge(field.get('canary'), QUARTER, QUARTER);
  }
  if (!(field.get('type').string() ?? 'Rolling').startsWith('Rolling')) return undefined;
  if (strategy === 'daemon-set') return readSurge(field.get('rollingUpdate'), 0, 1);
  return readSurge(field.get(strategy === 'deployment' ? 'rollingUpdate' : 'rollingParams'), QUARTER, QUARTER);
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
  return { surge, unavailable, unavailableOrigin: maxUnavailable.origin };
}

function readPodsOrPercent(field: Field, fallback: PodsOrPercent): PodsOrPercent | undefined {
  if (!field.present && !field.unknown) return fallback;
  const percent = /^(\d{1,6})%$/.exec(field.string() ?? '')?.[1];
  return percent === undefined ? readCount(field, undefined).value : { percent: Number(percent) };
}
