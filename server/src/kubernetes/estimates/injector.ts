import { SIDES, type Side } from '../objects/amount';
import type { Container } from '../objects/pod';
import type { BySideAndResource } from './defaults';
import type { Pattern } from './patterns';

type PatternsByKey = Readonly<Record<string, Pattern>>;

/** A pod meets the condition if it matches every field that is set. */
export interface PodCondition {
  readonly podLabels?: PatternsByKey;
  readonly podAnnotations?: PatternsByKey;
  readonly namespaceLabels?: PatternsByKey;
  readonly namespaceAnnotations?: PatternsByKey;
  readonly namespace?: Pattern;
  /** The API group of the workload. */
  readonly group?: Pattern;
  /** The name of any of the pod's containers. */
  readonly container?: Pattern;
  readonly hostNetwork?: boolean;
  readonly sinceKubernetes?: string;
}

export interface Conditional {
  /** The pod must meet one of the `when` conditions, if there are any, and none of the `unless` conditions. */
  readonly when?: readonly PodCondition[];
  readonly unless?: readonly PodCondition[];
}

export interface InjectedContainer extends Conditional {
  readonly name: string;
  readonly role?: Container['role'];
  /** The container starts after the pod's own init containers, not before them. */
  readonly startsLast?: boolean;
}

/** A mutating webhook that adds containers to pods, in the form that the config's `injectors` key takes. */
export interface Injector extends Conditional {
  readonly name: string;
  /** The release of the injector that this definition describes. */
  readonly version?: string | undefined;
  /** If several containers have one name, the first whose conditions are met is used. */
  readonly containers: readonly InjectedContainer[];
  /** The default requests and limits of each injected container. */
  readonly resources?: BySideAndResource;
  /** The pod annotations that override those defaults. An empty annotation removes its value. */
  readonly annotations?: BySideAndResource;
  /** Setting any one of the annotations drops all the defaults. */
  readonly annotationsDropDefaults?: boolean;
  /** The namespace's annotations apply where the pod has none. */
  readonly inheritsAnnotations?: boolean;
}

/** The request or limit that an annotation sets. */
export interface SizeAnnotation {
  readonly injector: Injector;
  readonly side: Side;
  readonly resource: string;
}

/** The label and annotation keys that a list of injectors reads. `sizes` has those that set a request or a limit. */
export interface InjectorKeys {
  readonly all: ReadonlySet<string>;
  readonly sizes: ReadonlyMap<string, SizeAnnotation>;
}

export function collectInjectorKeys(injectors: readonly Injector[]): InjectorKeys {
  const sizes = new Map(injectors.flatMap(listSizeAnnotations));
  const tested = injectors
    .flatMap((injector) => [injector, ...injector.containers])
    .flatMap(({ when = [], unless = [] }) => [...when, ...unless])
    .flatMap((test) => [test.podLabels, test.podAnnotations, test.namespaceLabels, test.namespaceAnnotations])
    .flatMap((patterns) => Object.keys(patterns ?? {}));
  return { all: new Set([...tested, ...sizes.keys()]), sizes };
}

export function listSizeAnnotations(injector: Injector): [key: string, SizeAnnotation][] {
  return SIDES.flatMap((side) =>
    Object.entries(injector.annotations?.[side] ?? {}).map(([resource, key]): [string, SizeAnnotation] => [
      key,
      { injector, side, resource },
    ]),
  );
}

/** Returns the name of the injector's main container, which is listed last. */
export function getSidecarName({ containers }: Injector): string {
  return containers.at(-1)?.name ?? '';
}
