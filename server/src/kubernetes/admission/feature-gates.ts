// The fields that an older API server removes from a pod, with its default feature gates, before it looks at anything else.
import { childOf, type Origin } from '../objects/origin';
import type { Container, PodSpec } from '../objects/pod';
import { isBefore, TESTED_VERSION } from '../version';

export interface GatedFeature {
  /** In the plural. */
  readonly name: string;
  /** The first version that has the field. Before it, strict validation refuses the object. */
  readonly knownSince: string;
  /** The first version that keeps it. */
  readonly since: string;
  /** What follows from its loss, to follow "so". */
  readonly loss: string;
  readonly fieldsIn: (pod: PodSpec) => Origin[];
  readonly without: (pod: PodSpec) => PodSpec;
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
    loss: "only the containers' own values count",
    fieldsIn: ({ resources }) => (resources && !resources.open ? [resources.origin] : []),
    without: (pod) => ({ ...pod, resources: undefined, podLevelClaims: undefined }),
  },
  {
    name: 'resource claims',
    knownSince: '1.26',
    since: '1.34',
    loss: 'the pod gets no device',
    fieldsIn: ({ origin, resourceClaims, containers }) =>
      resourceClaims !== 'unknown' && resourceClaims.length > 0
        ? [childOf(origin, 'resourceClaims')]
        : containers.filter(({ claims }) => claims.length > 0).map((one) => childOf(one.resources.origin, 'claims')),
    without: (pod) => ({ ...withEachContainer(pod, () => ({ claims: [] })), resourceClaims: [] }),
  },
  {
    name: 'resize policies',
    knownSince: '1.27',
    since: '1.33',
    loss: 'the pod cannot be resized in place',
    fieldsIn: ({ containers }) =>
      containers.filter((one) => one.resizePolicy.length > 0).map(({ origin }) => childOf(origin, 'resizePolicy')),
    without: (pod) => withEachContainer(pod, () => ({ resizePolicy: [] })),
  },
  {
    name: 'native sidecars',
    knownSince: '1.28',
    since: '1.29',
    loss: 'the pod waits for this init container to end',
    fieldsIn: ({ containers }) =>
      containers.filter(({ role }) => role === 'sidecar').map(({ origin }) => childOf(origin, 'restartPolicy')),
    without: (pod) => withEachContainer(pod, ({ role }) => ({ role: role === 'sidecar' ? 'init' : role })),
  },
];

export function droppedFields(pod: PodSpec, version: string): DroppedField[] {
  return lackedBy(version).flatMap((feature) => feature.fieldsIn(pod).map((origin) => ({ feature, origin })));
}

export function withoutDroppedFields(pod: PodSpec, version: string): PodSpec {
  return lackedBy(version).reduce((kept, { without }) => without(kept), pod);
}

function lackedBy(version: string): GatedFeature[] {
  return version === TESTED_VERSION ? [] : FEATURES.filter(({ since }) => isBefore(version, since));
}

function withEachContainer(pod: PodSpec, changesTo: (container: Container) => Partial<Container>): PodSpec {
  return { ...pod, containers: pod.containers.map((container) => ({ ...container, ...changesTo(container) })) };
}
