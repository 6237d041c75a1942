import type { FieldPath, Origin, SourceDocument } from '../kubernetes/objects/origin';
import type { Manifest } from '../manifest/manifest';

/** A field of a file or of a render's output. Unlike an origin it is plain data, and outlasts an edit of the document. */
export interface Address extends SourceDocument {
  /** Of the document, among the manifests of its file. */
  readonly index: number;
  readonly path: FieldPath;
}

/** The origin of an address, where the document is at hand. */
export type AddressLookup = (address: Address) => (Origin & { readonly document: Manifest }) | undefined;

export function below(address: Address, path: FieldPath): Address {
  return { ...address, path: [...address.path, ...path] };
}
