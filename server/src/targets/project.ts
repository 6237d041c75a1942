import type { Injector } from '../kubernetes/estimates/injector';
import type { ClusterNode } from '../kubernetes/objects/objects';

export interface Destination {
  readonly namespace: string | undefined;
  readonly context: string | undefined;
  readonly kubernetesVersion: string | undefined;
}

export interface PathRule extends Destination {
  /** As the config has them. */
  readonly patterns: readonly string[];
  readonly matches: (path: string) => boolean;
}

export interface NamedTarget extends PathRule {
  readonly name: string;
  readonly chart: string | undefined;
  readonly valuesFiles: readonly string[];
  readonly environment: string;
  readonly releaseName: string | undefined;
  /** Values over those of the files, as plain data. */
  readonly set: unknown;
  /** The config file, and which of its targets this is. */
  readonly file: string;
  readonly position: number;
}

/** Otherwise it only says which cluster an environment is. */
export function holdsFiles({ patterns, chart }: NamedTarget): boolean {
  return patterns.length > 0 || chart !== undefined;
}

/** An entry of the config's `environments`, which describes one cluster. */
export interface EnvironmentEntry extends Omit<Destination, 'namespace'> {
  readonly name: string;
}

export interface NodePool {
  readonly node: ClusterNode;
  readonly context: string | undefined;
}

/** What a config file says about which files are applied together, and where. */
export interface Grouping {
  /** For all that no path and no target gives another. */
  readonly kubernetesVersion?: string | undefined;
  /** By name. */
  readonly environments: ReadonlyMap<string, EnvironmentEntry>;
  readonly paths: readonly PathRule[];
  readonly targets: readonly NamedTarget[];
  readonly injectors: readonly Injector[];
  readonly nodePools: readonly NodePool[];
  /** The folders that hold copies of remote charts and repositories. */
  readonly sources: readonly { readonly url: string; readonly folder: string }[];
}

/** A workspace folder, or a folder with a config file. Nothing reaches from one project into another. */
export interface Project {
  readonly root: string;
  readonly grouping: Grouping;
}
