import type { Injector } from '../kubernetes/estimates/injectors';
import type { ClusterNode } from '../kubernetes/objects/objects';

export interface Destination {
  readonly namespace: string | undefined;
  readonly context: string | undefined;
  readonly kubernetesVersion: string | undefined;
}

export interface PathRule extends Destination {
  /** The glob patterns, as written in the config. */
  readonly patterns: readonly string[];
  readonly matches: (path: string) => boolean;
}

/** An entry of the config's `targets`. */
export interface NamedTarget extends PathRule {
  readonly name: string;
  readonly chart: string | undefined;
  readonly valuesFiles: readonly string[];
  /** The file of an OpenShift Template. */
  readonly template: string | undefined;
  readonly parameterFiles: readonly string[];
  readonly environment: string;
  readonly releaseName: string | undefined;
  /** Helm values that override the values files, as plain data. */
  readonly set: unknown;
  /** The policy of plain files outside the environment still applies to it, as an assumption. */
  readonly assumesPolicy: boolean;
  /** The path of the config file. */
  readonly file: string;
  /** The entry's index in the config's `targets`. */
  readonly position: number;
}

/** Whether an entry selects files, a chart or a Template. Any other entry only describes its environment's cluster. */
export function holdsFiles({ patterns, chart, template }: NamedTarget): boolean {
  return patterns.length > 0 || (chart ?? template) !== undefined;
}

/** An entry of the config's `environments`, which describes one cluster. */
export interface ConfiguredEnvironment extends Omit<Destination, 'namespace'> {
  readonly name: string;
  /** False if the objects are only checked, and add to no total. */
  readonly deployed?: boolean;
  /** Absent if the entry has none of these keys. */
  readonly cluster?: ClusterDescription | undefined;
}

/** What a deployment tool that chooses among clusters, such as Argo CD's cluster generator, knows about one. */
export interface ClusterDescription {
  readonly server: string | undefined;
  readonly labels: Readonly<Record<string, string>>;
  readonly annotations: Readonly<Record<string, string>>;
  /** Matches the files that may choose this cluster. Undefined if any may. */
  readonly isDeployedBy: ((path: string) => boolean) | undefined;
}

export interface NodePool {
  readonly node: ClusterNode;
  readonly context: string | undefined;
}

/** What a config file says about which files are applied together, and where. */
export interface Grouping {
  /** The default version, for everything to which no path rule or target gives one. */
  readonly kubernetesVersion?: string | undefined;
  readonly environments: ReadonlyMap<string, ConfiguredEnvironment>;
  readonly paths: readonly PathRule[];
  readonly targets: readonly NamedTarget[];
  readonly injectors: readonly Injector[];
  readonly nodePools: readonly NodePool[];
  /** The folders that hold copies of remote charts and repositories. */
  readonly sources: readonly { readonly url: string; readonly folder: string }[];
}

/** A workspace folder, or a folder with a config file. Objects of different projects never affect each other. */
export interface Project {
  readonly root: string;
  readonly grouping: Grouping;
}
