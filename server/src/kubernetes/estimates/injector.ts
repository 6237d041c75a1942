// An injector, in the form in which the config takes it.
import { SIDES, type Side } from '../objects/amount';
import type { Container } from '../objects/pod';
import type { BySideAndResource } from './defaults';
import type { Pattern } from './patterns';

type ByKey = Readonly<Record<string, Pattern>>;

/** It holds where all its parts do. */
export interface PodCondition {
  readonly podLabels?: ByKey;
  readonly podAnnotations?: ByKey;
  readonly namespaceLabels?: ByKey;
  readonly namespaceAnnotations?: ByKey;
  readonly namespace?: Pattern;
  /** The API group of the workload. */
  readonly group?: Pattern;
  /** The name of any of the pod's containers. */
  readonly container?: Pattern;
  readonly hostNetwork?: boolean;
  readonly sinceKubernetes?: string;
}

export interface Conditional {
  /** Any one of them. Without these, always. */
  readonly when?: readonly PodCondition[];
  readonly unless?: readonly PodCondition[];
}

export interface InjectedContainer extends Conditional {
  readonly name: string;
  readonly role?: Container['role'];
  /** It starts after the pod's own init containers, and not before them. */
  readonly startsLast?: boolean;
}

export interface Injector extends Conditional {
  readonly name: string;
  /** The release that all this was read from. */
  readonly version?: string | undefined;
  /** Of several with one name, the first whose conditions hold. */
  readonly containers: readonly InjectedContainer[];
  /** For each of its containers. */
  readonly resources?: BySideAndResource;
  /** The pod's annotations that replace those values. An empty one removes its value. */
  readonly annotations?: BySideAndResource;
  /** Any one of them drops all the defaults. */
  readonly annotationsDropDefaults?: boolean;
  /** The namespace's annotations stand in for the pod's. */
  readonly inheritsAnnotations?: boolean;
}

export interface SizeAnnotation {
  readonly injector: Injector;
  readonly side: Side;
  readonly resource: string;
}

/** The labels and annotations that some injectors look at. */
export interface InjectorKeys {
  readonly all: ReadonlySet<string>;
  readonly sizes: ReadonlyMap<string, SizeAnnotation>;
}

export function keysOf(injectors: readonly Injector[]): InjectorKeys {
  const sizes = new Map(injectors.flatMap(sizeAnnotationsOf));
  const tested = injectors
    .flatMap((injector) => [injector, ...injector.containers])
    .flatMap(({ when = [], unless = [] }) => [...when, ...unless])
    .flatMap((one) => [one.podLabels, one.podAnnotations, one.namespaceLabels, one.namespaceAnnotations])
    .flatMap((patterns) => Object.keys(patterns ?? {}));
  return { all: new Set([...tested, ...sizes.keys()]), sizes };
}

export function sizeAnnotationsOf(injector: Injector): [key: string, SizeAnnotation][] {
  return SIDES.flatMap((side) =>
    Object.entries(injector.annotations?.[side] ?? {}).map(([resource, key]): [string, SizeAnnotation] => [
      key,
      { injector, side, resource },
    ]),
  );
}

/** The container that it is known by. */
export function sidecarNameOf({ containers }: Injector): string {
  return containers.at(-1)?.name ?? '';
}
