// The objects and files that deployment tools read.
import type { Manifest } from '../manifest/manifest';
import { Data } from '../render/data';
import type { Deployer } from '../render/deployment';
import type { BuildOptions } from '../render/kustomize/build';

export interface DeclarationTraits {
  /** A source is a repository that a deployer refers to, a store is a ConfigMap or a Secret, and a setting configures the tool. */
  readonly role: 'deployer' | 'source' | 'store' | 'setting';
  /** The deployer may deploy the sources and stores that other deployers refer to, and so is followed before them. */
  readonly deploysFolders?: boolean | undefined;
  /** Where the folders of two environments have the same last segment, the higher priority gets it as its name. */
  readonly namingPriority?: number | undefined;
}

/** An object or a file that a tool reads. */
export interface DeclaredObject extends Deployer, DeclarationTraits {
  readonly namespace: string | undefined;
  /** Absent where the declaration is a whole file, rather than a Kubernetes object. */
  readonly manifest?: Manifest;
  readonly isNonSyncHook?: boolean | undefined;
  /** For a setting, how the tool builds every kustomization. */
  readonly buildOptions?: BuildOptions;
  /** The fields of an object that a controller makes from what is written at `address`. */
  readonly generated?: unknown;
}

export interface ParsedDeclaration extends DeclaredObject {
  /** The text of the manifest, or else of the file. */
  readonly text: string;
  /** Parses all of `text`. The decoded manifest has only the fields that concern resources. */
  readonly parse: () => Data;
}

/** Returns all fields of a declared object, with paths that start at the object. */
export function readData({ parse, address, generated }: ParsedDeclaration): Data {
  return new Data(generated ?? parse().get(...address.path).value);
}
