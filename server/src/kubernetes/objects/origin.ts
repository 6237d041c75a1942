import { startsWith } from '../../base/collections';

export type FieldPath = readonly (string | number)[];

/** Identifies one run of kustomize or helm. The brand keeps it from being confused with a file path. */
export type RenderId = string & { readonly brand: 'RenderId' };

/** One YAML document. The Kubernetes model uses only its identity and where it comes from. */
export interface SourceDocument {
  /** The document's file. For rendered output, this is the kustomization or Chart.yaml. */
  readonly file: string;
  readonly render?: RenderId | undefined;
}

/** The place where a field is written, or would be written if it were present. */
export interface Origin {
  readonly document: SourceDocument;
  readonly path: FieldPath;
}

export function childOrigin({ document, path }: Origin, ...keys: FieldPath): Origin {
  return { document, path: [...path, ...keys] };
}

export function parentOrigin({ document, path }: Origin): Origin {
  return { document, path: path.slice(0, -1) };
}

export function isWithin(inner: Origin, outer: Origin): boolean {
  return inner.document === outer.document && startsWith(inner.path, outer.path);
}

export function isSameOrigin(left: Origin, right: Origin): boolean {
  return left.path.length === right.path.length && isWithin(left, right);
}

/** A text field with its origin. */
export interface Text {
  readonly value: string;
  readonly origin: Origin;
  /** The text contains a placeholder, so `value` is not what Kubernetes will see. */
  readonly unknown: boolean;
}
