// A build is one run of Kustomize on a folder, whether or not a deployer asks for it.
import type { Address } from '../address';
import type { ProgramCommand } from '../job';
import type { Kustomization } from './kustomization';

/** The fields that a deployer adds to a kustomization, such as `patches`. */
export interface PatchOptions {
  /** The fields in the form that a kustomization takes. */
  readonly fields: Readonly<Record<string, unknown>>;
  /** The map in the deployer that has those fields under the same keys. */
  readonly address: Address;
}

export interface BuildOptions {
  readonly added?: PatchOptions | undefined;
  /** The folders of the components among `added`. */
  readonly components?: readonly string[];
  /** If the folder has no kustomization, the resources of the one that the deployer generates. */
  readonly generated?: readonly string[] | undefined;
  /** A kustomization may name files outside its own folder, as Flux allows. */
  readonly allowsOutsideFiles?: boolean;
  /** The Secrets in the output are kept, because a deployer may take values from them. */
  readonly keepsSecrets?: boolean;
  /** Values from a Secret may have been substituted into `added`. */
  readonly takesSecrets?: boolean;
}

export interface Build extends BuildOptions {
  /** The root kustomization, followed by every kustomization that it includes directly or indirectly. */
  readonly closure: readonly Kustomization[];
}

export function buildCommands(folder: string, flags: readonly string[]): ProgramCommand[] {
  return [
    { program: 'kustomize', args: ['build', folder, ...flags] },
    { program: 'kubectl', args: ['kustomize', folder, ...flags] },
  ];
}
