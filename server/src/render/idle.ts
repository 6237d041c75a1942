import type { FieldPath, Origin } from '../kubernetes/objects/origin';

/** Something that the user wrote to size a pod, and that does not do so. */
export type Idle = { readonly origin: Origin } & (
  | {
      /** A block or a size in a chart's values, or `requests` or `limits` outside their block. */
      readonly kind: 'unread' | 'stray';
      /** The path in the values, and the likeliest that the chart does read. */
      readonly written: FieldPath;
      readonly meant: FieldPath | undefined;
    }
  /** `line` counts from the start of the values. */
  | { readonly kind: 'unparsed'; readonly line: number; readonly reason: string }
  | { readonly kind: 'null'; readonly survivor: Origin; readonly text: string }
  | { readonly kind: 'no-object'; readonly wanted: string; readonly meant: string | undefined; readonly fails: boolean }
  | {
      readonly kind: 'no-container';
      readonly wanted: string;
      readonly object: string;
      readonly others: readonly string[];
    }
);

/** What one render shows of the settings in its sources. A file may serve several, and is at fault only if none has a use for it. */
export interface Usage {
  readonly idle: readonly Idle[];
  /** The other settings that this render is given. It makes use of them, or may. */
  readonly inUse: readonly Origin[];
  /** Only a marked run can tell more. */
  readonly needsMarkers: boolean;
}
