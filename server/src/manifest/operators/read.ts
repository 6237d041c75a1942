// Reads a custom resource as the workload that its operator creates.
import { parseAmount } from '../../kubernetes/estimates/defaults';
import type { ClaimSpec, PodCount, PodSet, Workload } from '../../kubernetes/objects/objects';
import { childOrigin, parentOrigin, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import type { PodSpec } from '../../kubernetes/objects/pod';
import type { Field } from '../field';
import { readAmount, readCount } from '../readers/amounts';
import { readMetadata } from '../readers/metadata';
import { readEphemeralClaims, readPod } from '../readers/pod';
import type { ObjectBody } from '../readers/workload';
import {
  listPodSetDefinitions,
  parsePath,
  type ClaimDefinition,
  type KindDefinition,
  type Path,
  type PodSetDefinition,
} from './definition';
import { buildOperatorContainers } from './read-containers';
import { PathScope } from './scope';

/** Returns the first of a kind's definitions whose condition the object meets. */
export function findDefinition(object: Field, definitions: readonly KindDefinition[]): KindDefinition | undefined {
  return definitions.find(({ when }) => new PathScope(object).meets(when));
}

export function readOperatorWorkload(object: Field, definition: KindDefinition): ObjectBody<Workload> {
  const { kind, operator: name = kind, version, shape = 'replicated', refusesDecimals = [] } = definition;
  object.notes.crdTypedPaths.push(...resolvePaths(object, refusesDecimals));
  const podSets = listPodSetDefinitions(definition).flatMap((podSet) =>
    new PathScope(object)
      .each(podSet.each)
      .filter((scope) => scope.meets(podSet.when))
      .map((scope) => readPodSet(scope, podSet, name)),
  );
  return {
    type: 'workload',
    shape,
    podSets: withDistinctNames(podSets),
    paused: false,
    creates: undefined,
    operator: { name, version },
  };
}

/** Returns the paths at which a definition expects `resources` blocks, including those of disabled components. */
export function listDefinedPaths(object: Field, definition: KindDefinition): FieldPath[] {
  const paths = listPodSetDefinitions(definition).flatMap(({ template, containers = [], claims = [] }) => [
    ...[template, ...containers.map(({ resources }) => resources)].filter((path) => path !== undefined),
    ...claims.map(({ size }) => size.replaceAll('.requests.storage', '')),
  ]);
  return resolvePaths(object, paths);
}

function resolvePaths(object: Field, paths: readonly Path[]): FieldPath[] {
  return paths.flatMap((path) => parsePath(path).alternatives).map((keys) => [...object.path, ...keys]);
}

function readPodSet(scope: PathScope, definition: PodSetDefinition, operator: string): PodSet {
  const { name = '', each, nameFrom, template, spec, claims = [] } = definition;
  const origin = findPodSetOrigin(scope, definition);
  const specField = template ? scope.at(template).get('spec') : spec ? scope.at(spec) : scope.absentField();
  const writtenPod = readWrittenPod(scope, definition, specField);
  // A pod set that has no field of its own is reported on the object's `kind`.
  const fallbackOrigin = origin.path.length > scope.object.path.length ? origin : childOrigin(origin, 'kind');
  const containers = buildOperatorContainers({ scope, definition, operator, fallbackOrigin }, writtenPod.containers);
  return {
    name: (nameFrom && scope.at(nameFrom).string()) ?? (each ? `${name} ${String(origin.path.at(-1))}`.trim() : name),
    origin,
    spec: containers.length > 0 ? { ...writtenPod, containers } : undefined,
    templateFrom: undefined,
    scalesDownReferenced: false,
    rollingUpdate: undefined,
    ...readPodCount(scope, definition),
    claims: [
      ...claims.flatMap((claim) => scope.each(claim.each).flatMap((item) => readClaim(item, claim))),
      ...readEphemeralClaims(specField),
    ],
  };
}

/** Returns the part of the custom resource that describes this pod set. */
function findPodSetOrigin(scope: PathScope, { name, each, template, containers = [] }: PodSetDefinition): Origin {
  if (each) return scope.at(`${each}[]`).origin;
  if (template && scope.at(template).present) return scope.at(template).origin;
  const blockPath = name === undefined ? undefined : containers.find(({ resources }) => resources)?.resources;
  return blockPath === undefined ? scope.object.origin : parentOrigin(scope.at(blockPath).origin);
}

function readWrittenPod(scope: PathScope, definition: PodSetDefinition, spec: Field): PodSpec {
  const { template, scheduling, moreContainers, unnamed } = definition;
  const listMaps = (key: 'labels' | 'annotations'): Field[] => [
    ...(definition[key] ?? []).map((path) => scope.at(path)),
    ...(template === undefined ? [] : [scope.at(template).at(['metadata', key])]),
  ];
  return readPod(spec, readMetadata(listMaps('labels'), listMaps('annotations')), {
    isPart: template === undefined,
    scheduling: scheduling === undefined ? undefined : scope.at(scheduling),
    moreContainers: moreContainers === undefined ? undefined : scope.at(moreContainers),
    unnamed,
  });
}

function readClaim(scope: PathScope, { when, size, storageClass }: ClaimDefinition): ClaimSpec[] {
  const [field, { fallback }] = [scope.at(size), parsePath(size)];
  if (!scope.meets(when) || (!field.present && fallback === undefined)) return [];
  const { origin } = field;
  field.markHandled();
  const storage = field.present
    ? readAmount(field, 'claim', field.key, 'storage')
    : { ...parseAmount(fallback ?? '', origin), via: 'tool' as const };
  // A size of 0 asks for no volume.
  if (storage.quantity?.nanos === 0n) return [];
  return [
    {
      origin,
      name: undefined,
      requests: new Map([['storage', storage]]),
      partlyUnknown: false,
      storageClass: storageClass === undefined ? undefined : scope.at(storageClass).text(),
      attributesClass: undefined,
      ephemeral: false,
    },
  ];
}

/** Makes the names unique, because totals identify an object's pod sets by name. */
function withDistinctNames(podSets: readonly PodSet[]): PodSet[] {
  return podSets.map((podSet, index) =>
    podSets.findIndex(({ name }) => name === podSet.name) === index
      ? podSet
      : { ...podSet, name: `${podSet.name} ${index + 1}`.trim() },
  );
}

function readPodCount(scope: PathScope, definition: PodSetDefinition): Pick<PodSet, 'count' | 'mostPods'> {
  const { replicas, minReplicas, maxReplicas, times, minus = 0, atMost, stoppedWhen = [], scalesWhen } = definition;
  const read = (path: Path | undefined, fallback: number): PodCount => {
    if (path === undefined) return { value: fallback, origin: scope.object.get('kind').origin, written: false };
    // The CRD's schema decides whether a quoted number is accepted, so no error is noted.
    return readCount(scope.at(path).withoutNotes(), Number(parsePath(path).fallback ?? fallback));
  };
  const [wanted, min, max] = [read(replicas, 1), read(minReplicas, 0), read(maxReplicas, 0)];
  const raisedToMin = (min.value ?? 0) > (wanted.value ?? Infinity) ? min : wanted;
  // A maximum of 0 means none.
  const count = max.value && (raisedToMin.value ?? 0) > max.value ? max : raisedToMin;
  if (stoppedWhen.some((condition) => scope.meets(condition))) return { count: { ...count, value: 0, written: false } };
  const factor = read(times, 1).value;
  const podsEach =
    factor === undefined ? undefined : Math.max(0, Math.min(factor, read(atMost, factor).value ?? factor) - minus);
  const toPodCount = (value: number | undefined): number | undefined =>
    value === undefined || podsEach === undefined ? undefined : value * podsEach;
  return {
    count: { ...count, value: toPodCount(count.value), podsEach },
    mostPods: max.value && scope.meets(scalesWhen) ? { ...max, value: toPodCount(max.value), podsEach } : undefined,
  };
}
