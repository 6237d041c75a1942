import { startsWith } from '../../base/collections';

export type FieldPath = readonly (string | number)[];

/** Names one run of kustomize or helm. It is no path, and the compiler keeps the two apart. */
export type RenderId = string & { readonly brand: 'RenderId' };

/** One YAML document. The model knows nothing of it but its identity, and where it comes from. */
export interface SourceDocument {
  /** For rendered output, the kustomization or Chart.yaml. */
  readonly file: string;
  readonly render?: RenderId | undefined;
}

/** Where a field is written, or would be if it were present. */
export interface Origin {
  readonly document: SourceDocument;
  readonly path: FieldPath;
}

export function childOf({ document, path }: Origin, ...keys: FieldPath): Origin {
  return { document, path: [...path, ...keys] };
}

export function parentOf({ document, path }: Origin): Origin {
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
  /** Holds a placeholder, so `value` is not what Kubernetes will see. */
  readonly unknown: boolean;
}
