// One run of kustomize, whoever asks for it.
import type { Address } from '../address';
import type { Command } from '../job';
import type { Kustomization } from './kustomization';

/** What Argo CD or Flux adds to a kustomization. */
export interface PatchOptions {
  /** As a kustomization would have them. */
  readonly fields: Readonly<Record<string, unknown>>;
  /** The map in the deployer that has them, under the same keys. */
  readonly address: Address;
}

export interface BuildOptions {
  readonly added?: PatchOptions | undefined;
  /** The folders of the components among `added`. */
  readonly components?: readonly string[];
  /** For a folder that has no kustomization, what the one that Flux makes would list. */
  readonly generated?: readonly string[] | undefined;
  /** A kustomization may name files outside its own folder, as Flux allows. */
  readonly allowsOutsideFiles?: boolean;
  /** The Secrets in the output are kept, because a deployer may take values from them. */
  readonly keepsSecrets?: boolean;
  /** Values from a Secret may have been put into `added`. */
  readonly takesSecrets?: boolean;
}

export interface Build extends BuildOptions {
  /** Every kustomization that it reaches, its own first. */
  readonly closure: readonly Kustomization[];
}

export function buildCommands(folder: string, flags: readonly string[]): Command[] {
  return [
    { program: 'kustomize', args: ['build', folder, ...flags] },
    { program: 'kubectl', args: ['kustomize', folder, ...flags] },
  ];
}
