// Reads a custom resource as the workload that its operator makes of it.
import { parseAmount } from '../../kubernetes/estimates/defaults';
import type { ClaimSpec, PodSet, Workload } from '../../kubernetes/objects/objects';
import { childOf, parentOf, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import type { PodSpec } from '../../kubernetes/objects/pod';
import type { Field } from '../field';
import { readAmount } from '../readers/amounts';
import { readMetadata } from '../readers/metadata';
import { readPod } from '../readers/pod';
import { readEphemeralClaims } from '../readers/volumes';
import type { Body } from '../readers/workload';
import { podSetDefinitionsOf, type ClaimDefinition, type KindDefinition, type PodSetDefinition } from './definition';
import { parsePath, type Path } from './paths';
import { withOperatorsContainers } from './read-containers';
import { readPodCount } from './read-count';
import { Scope } from './scope';

/** Of the definitions of its kind, the first whose condition the object meets. */
export function definitionFor(object: Field, definitions: readonly KindDefinition[]): KindDefinition | undefined {
  return definitions.find(({ when }) => new Scope(object).holds(when));
}

export function readOperated(object: Field, definition: KindDefinition): Body<Workload> {
  const { kind, operator: name = kind, version, shape = 'replicated', refusesDecimals = [] } = definition;
  object.notes.typedByCrd.push(...pathsIn(object, refusesDecimals));
  const podSets = podSetDefinitionsOf(definition).flatMap((podSet) =>
    new Scope(object)
      .each(podSet.each)
      .filter((scope) => scope.holds(podSet.when))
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

/** Where a definition knows of blocks, also in the parts that are switched off. */
export function placesKnownTo(object: Field, definition: KindDefinition): FieldPath[] {
  const paths = podSetDefinitionsOf(definition).flatMap(({ template, containers = [], claims = [] }) => [
    ...[template, ...containers.map(({ resources }) => resources)].filter((path) => path !== undefined),
    ...claims.map(({ size }) => size.replaceAll('.requests.storage', '')),
  ]);
  return pathsIn(object, paths);
}

function pathsIn(object: Field, paths: readonly Path[]): FieldPath[] {
  return paths.flatMap((path) => parsePath(path).alternatives).map((keys) => [...object.path, ...keys]);
}

function readPodSet(scope: Scope, definition: PodSetDefinition, operator: string): PodSet {
  const { name = '', each, nameFrom, template, spec, claims = [] } = definition;
  const origin = originOf(scope, definition);
  const specField = template ? scope.at(template).get('spec') : spec ? scope.at(spec) : scope.nowhere();
  const written = readWrittenPod(scope, definition, specField);
  const place = origin.path.length > scope.object.path.length ? origin : childOf(origin, 'kind');
  const containers = withOperatorsContainers({ scope, definition, operator, place }, written.containers);
  return {
    name: (nameFrom && scope.at(nameFrom).string()) ?? (each ? `${name} ${String(origin.path.at(-1))}`.trim() : name),
    origin,
    spec: containers.length > 0 ? { ...written, containers } : undefined,
    templateFrom: undefined,
    replacesLender: false,
    rollingUpdate: undefined,
    ...readPodCount(scope, definition),
    claims: [
      ...claims.flatMap((claim) => scope.each(claim.each).flatMap((item) => readClaim(item, claim))),
      ...readEphemeralClaims(specField),
    ],
  };
}

/** The part of the object that is about these pods. */
function originOf(scope: Scope, { name, each, template, containers = [] }: PodSetDefinition): Origin {
  if (each) return scope.at(`${each}[]`).origin;
  if (template && scope.at(template).present) return scope.at(template).origin;
  const block = name === undefined ? undefined : containers.find(({ resources }) => resources)?.resources;
  return block === undefined ? scope.object.origin : parentOf(scope.at(block).origin);
}

function readWrittenPod(scope: Scope, definition: PodSetDefinition, spec: Field): PodSpec {
  const { template, scheduling, moreContainers, unnamed } = definition;
  const mapsOf = (key: 'labels' | 'annotations'): Field[] => [
    ...(definition[key] ?? []).map((path) => scope.at(path)),
    ...(template === undefined ? [] : [scope.at(template).at(['metadata', key])]),
  ];
  return readPod(spec, readMetadata(mapsOf('labels'), mapsOf('annotations')), {
    isPart: template === undefined,
    scheduling: scheduling === undefined ? undefined : scope.at(scheduling),
    moreContainers: moreContainers === undefined ? undefined : scope.at(moreContainers),
    unnamed,
  });
}

function readClaim(scope: Scope, { when, size, storageClass }: ClaimDefinition): ClaimSpec[] {
  const [field, { fallback }] = [scope.at(size), parsePath(size)];
  if (!scope.holds(when) || (!field.present && fallback === undefined)) return [];
  const { notes, node, origin } = field;
  if (node) notes.claimed.add(node);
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

/** Totals tell an object's pod sets apart by name. */
function withDistinctNames(podSets: readonly PodSet[]): PodSet[] {
  return podSets.map((podSet, index) =>
    podSets.findIndex(({ name }) => name === podSet.name) === index
      ? podSet
      : { ...podSet, name: `${podSet.name} ${index + 1}`.trim() },
  );
}
