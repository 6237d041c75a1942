// The fields that an older API server with default feature gates drops from a pod before any other processing.
import { childOrigin, type Origin } from '../objects/origin';
import type { Container, PodSpec } from '../objects/pod';
import { isBefore, TESTED_VERSION } from '../version';

export interface GatedFeature {
  /** The feature's name in messages, in the plural. */
  readonly name: string;
  /** The first version whose schema has the field. In earlier versions, strict validation rejects the object. */
  readonly knownSince: string;
  /** The first version that keeps the field by default. */
  readonly since: string;
  /** The consequence of dropping the field, worded to follow "so" in a message. */
  readonly loss: string;
  readonly findFields: (pod: PodSpec) => Origin[];
  readonly removeFields: (pod: PodSpec) => PodSpec;
}

export interface DroppedField {
  readonly feature: GatedFeature;
  readonly origin: Origin;
}

const FEATURES: readonly GatedFeature[] = [
  {
    name: 'pod-level resources',
    knownSince: '1.32',
    since: '1.34',
    loss: "only the containers' own requests and limits apply",
    findFields: ({ resources }) => (resources && !resources.partlyUnknown ? [resources.origin] : []),
    removeFields: (pod) => ({ ...pod, resources: undefined, podLevelClaims: undefined }),
  },
  {
    name: 'resource claims',
    knownSince: '1.26',
    since: '1.34',
    loss: 'the pod gets no device',
    findFields: ({ origin, resourceClaims, containers }) =>
      resourceClaims !== 'unknown' && resourceClaims.length > 0
        ? [childOrigin(origin, 'resourceClaims')]
        : containers
            .filter(({ claims }) => claims.length > 0)
            .map((container) => childOrigin(container.resources.origin, 'claims')),
    removeFields: (pod) => ({ ...updateContainers(pod, () => ({ claims: [] })), resourceClaims: [] }),
  },
  {
    name: 'resize policies',
    knownSince: '1.27',
    since: '1.33',
    loss: 'the pod cannot be resized in place',
    findFields: ({ containers }) =>
      containers
        .filter((container) => container.resizePolicy.length > 0)
        .map(({ origin }) => childOrigin(origin, 'resizePolicy')),
    removeFields: (pod) => updateContainers(pod, () => ({ resizePolicy: [] })),
  },
  {
    name: 'native sidecars',
    knownSince: '1.28',
    since: '1.29',
    loss: 'the pod waits for this init container to exit',
    findFields: ({ containers }) =>
      containers.filter(({ role }) => role === 'sidecar').map(({ origin }) => childOrigin(origin, 'restartPolicy')),
    removeFields: (pod) => updateContainers(pod, ({ role }) => ({ role: role === 'sidecar' ? 'init' : role })),
  },
];

export function findDroppedFields(pod: PodSpec, version: string): DroppedField[] {
  return listDisabledFeatures(version).flatMap((feature) =>
    feature.findFields(pod).map((origin) => ({ feature, origin })),
  );
}

export function withoutDroppedFields(pod: PodSpec, version: string): PodSpec {
  return listDisabledFeatures(version).reduce((strippedPod, { removeFields: without }) => without(strippedPod), pod);
}

function listDisabledFeatures(version: string): GatedFeature[] {
  return version === TESTED_VERSION ? [] : FEATURES.filter(({ since }) => isBefore(version, since));
}

function updateContainers(pod: PodSpec, getChanges: (container: Container) => Partial<Container>): PodSpec {
  return { ...pod, containers: pod.containers.map((container) => ({ ...container, ...getChanges(container) })) };
}
