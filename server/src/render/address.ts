import type { FieldPath, Origin, SourceDocument } from '../kubernetes/objects/origin';
import type { Manifest } from '../manifest/manifest';

/** A field of a file or of a render's output. Unlike an `Origin`, it is plain data and stays valid after an edit. */
export interface Address extends SourceDocument {
  /** The position of the document among the manifests of its file. */
  readonly index: number;
  readonly path: FieldPath;
}

/** Returns the origin at an address, or undefined if its document is not in the workspace. */
export type AddressLookup = (address: Address) => (Origin & { readonly document: Manifest }) | undefined;

export function childAddress(address: Address, path: FieldPath): Address {
  return { ...address, path: [...address.path, ...path] };
}
