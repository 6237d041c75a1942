import type { Address } from '../render/address';
import type { Data } from '../render/data';
import type { Deployer, Deployment } from '../render/deployment';
import type { Gap } from '../render/gap';
import type { ReleaseOptions } from '../render/helm/release';
import type { BuildOptions } from '../render/kustomize/build';

/** What there is to apply. */
export type DeploySource =
  | { readonly chart: string; readonly options: ReleaseOptions }
  | { readonly build: string; readonly options: BuildOptions }
  /** `lacks` tells of further files, which cannot be read. */
  | { readonly folder: string; readonly files: readonly string[]; readonly partialGap?: Gap | undefined }
  /** `holds` is a folder that is deployed all the same, and so is not to be judged by itself. */
  | { readonly gap: Gap; readonly claimedFolder?: string | undefined };

/** What a deployer asks for, from one of its sources. */
export interface DeploySpec extends Pick<
  Deployment,
  'namespace' | 'forcesNamespace' | 'managedMetadata' | 'isByArgo' | 'doubt' | 'rank' | 'parameters' | 'substitution'
> {
  readonly by: Deployer;
  /** Undefined for the cluster that the deployer itself is in, and null where it is not known. */
  readonly cluster?: string | null | undefined;
  readonly takesFrom?: readonly Address[];
  readonly source: DeploySource;
}

/** An Application, as it is written or as a set generates it. */
export interface Application {
  readonly by: Deployer;
  readonly data: Data;
  /** The file in the workspace that it stems from. */
  readonly home: string;
}
