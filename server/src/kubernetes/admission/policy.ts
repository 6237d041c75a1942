import type { Injector } from '../estimates/injector';
import type { LimitRange, PriorityClass, ResourceQuota, RuntimeClass } from '../objects/objects';
import type { Text } from '../objects/origin';
import type { NodeSet } from '../scheduling/node-set';

/** The cluster-wide objects in view. A class that is not here is unknown, not missing. */
export interface Cluster {
  /** Equal for two clusters of one project that are made of the same objects. */
  readonly key: string;
  readonly nodes: NodeSet;
  readonly runtimeClasses: ReadonlyMap<string, RuntimeClass>;
  readonly priorityClasses: ReadonlyMap<string, PriorityClass>;
}

export interface Namespace {
  readonly name: string | undefined;
  readonly labels: ReadonlyMap<string, Pick<Text, 'value'>>;
  readonly annotations: ReadonlyMap<string, Pick<Text, 'value'>>;
}

/** All that is in force in one namespace. */
export interface Policy {
  readonly limitRanges: readonly LimitRange[];
  readonly quotas: readonly ResourceQuota[];
  readonly cluster: Cluster;
  /** Of Kubernetes, such as 1.33.4. */
  readonly version: string;
  readonly namespace: Namespace;
  readonly injectors: readonly Injector[];
  /** A LimitRange may exist that cannot be read, so an absent value may yet get a default. */
  readonly rangesUnknown: boolean;
  readonly quotasUnknown: boolean;
}
