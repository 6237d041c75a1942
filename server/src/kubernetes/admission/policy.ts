import type { Injector } from '../estimates/injectors';
import type { LimitRange, PriorityClass, ResourceQuota, RuntimeClass } from '../objects/objects';
import type { Text } from '../objects/origin';
import type { NodeSet } from '../scheduling/node-set';

/** The known cluster-scoped objects. A class that is not listed here is unknown, not missing. */
export interface Cluster {
  /** The key is equal for two clusters of one project that consist of the same objects. */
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

/** Everything that affects admission in one namespace. */
export interface Policy {
  readonly limitRanges: readonly LimitRange[];
  readonly quotas: readonly ResourceQuota[];
  readonly cluster: Cluster;
  /** The Kubernetes version, such as 1.33.4. */
  readonly version: string;
  readonly namespace: Namespace;
  readonly injectors: readonly Injector[];
  /** An unreadable LimitRange may exist, so an absent value may still get a default. */
  readonly limitRangesUnknown: boolean;
  readonly quotasUnknown: boolean;
}
