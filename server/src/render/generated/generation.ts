// The objects that a deployment tool has made from templates, with the inputs that they were made from.
import type { Address } from '../address';

export interface GeneratedObject {
  /** The object as a YAML document. */
  readonly text: string;
  /** The template of the object, or a list of templates of which one is the object's. */
  readonly address: Address;
}

/** A map of inputs, and the path at which the templates see it. */
export interface InputSource {
  readonly mount: readonly string[];
  readonly address: Address;
}

export interface Generation {
  readonly objects: readonly GeneratedObject[];
  readonly inputs: readonly InputSource[];
  readonly takesSecrets?: boolean;
}
