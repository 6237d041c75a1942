import type { FieldPath, Origin } from '../kubernetes/objects/origin';

/** A value or a patch that is meant to size a pod but has no effect. */
export type UnusedValue = { readonly origin: Origin } & (
  | {
      /** `unread`: no template reads the value. `stray`: `requests` or `limits` is outside its `resources` block. */
      readonly kind: 'unread' | 'stray';
      /** `written` is the path in the values, and `meant` is the most similar path that the chart reads. */
      readonly written: FieldPath;
      readonly meant: FieldPath | undefined;
      /** The noun for what is given the value. The default is a chart. */
      readonly reader?: string;
    }
  /** Helm cannot parse the values. `line` counts from the start of the values. */
  | { readonly kind: 'unparsed'; readonly line: number; readonly reason: string }
  /** A null fails to remove a subchart's default, which is at `survivor`. */
  | { readonly kind: 'null'; readonly survivor: Origin; readonly text: string }
  /** A patch matches no object. If `fails`, that makes the build fail. */
  | { readonly kind: 'no-object'; readonly wanted: string; readonly meant: string | undefined; readonly fails: boolean }
  | {
      readonly kind: 'no-container';
      readonly wanted: string;
      readonly object: string;
      readonly others: readonly string[];
    }
);

/** Which sizes one render uses. A file may serve several renders, and a value is unused only if none uses it. */
export interface ValueReferences {
  readonly unused: readonly UnusedValue[];
  /** The other values and patches that this render is given, which it uses or may use. */
  readonly inUse: readonly Origin[];
  /** A marked run is needed to tell whether further values are unused. */
  readonly needsMarkers: boolean;
}
