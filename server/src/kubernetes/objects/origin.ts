export type FieldPath = readonly (string | number)[];

/** One YAML document. The model knows nothing of it but its identity. */
export interface SourceDocument {
  readonly file: string;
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
  return inner.document === outer.document && outer.path.every((key, index) => inner.path[index] === key);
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
