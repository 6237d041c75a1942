// The values that a release is given, which can be read even if its chart is not at hand.
import type { FieldPath, Origin } from '../kubernetes/objects/origin';
import type { Requirements } from '../kubernetes/objects/pod';
import type { FieldError } from '../manifest/manifest';
import type { Address } from './address';
import type { Remote } from './remotes';
import type { SourceMap } from './source-map';

/** A chart, or one of its subcharts at any depth. */
export interface ChartPart {
  readonly name: string;
  /** The path of this chart's values within the values of the release. */
  readonly keys: readonly string[];
  /** The folder that has the chart's files, or will have them once fetched. Undefined if only a package has them. */
  readonly folder: string | undefined;
  /** The path at which Helm expects the chart, relative to the top chart's folder. */
  readonly expectedPath: string;
  /** The chart is not in its parent's `charts` folder, and must be copied there in the staging folder. */
  readonly isExternal: boolean;
  /** `folder` contains a Chart.yaml. */
  readonly isPresent: boolean;
  readonly remote?: Remote | undefined;
  readonly conditions: readonly string[];
}

/** Values that are written inside another object, such as a HelmRelease. */
export interface InlineValues {
  readonly text: string;
  readonly address: Address | undefined;
  readonly sourceMap?: SourceMap | undefined;
}

export type ValuesSource = { readonly file: string; readonly isOptional?: boolean } | InlineValues;

/** One value that is given on the command line. */
export interface Parameter {
  readonly flag: (typeof PARAMETER_FLAGS)[number];
  /** The path in the syntax of `--set`, such as `a.b[0].c`. */
  readonly name: string;
  readonly value: string;
  readonly address: Address | undefined;
  readonly sourceMap?: SourceMap | undefined;
}

/** The flags in the order in which Helm applies them, whatever their order on the command line. */
export const PARAMETER_FLAGS = ['set-json', 'set', 'set-string', 'set-file', 'set-literal'] as const;

/** The values of a release whose chart is not fetched. `parts` is set if only a dependency of the chart is missing. */
export interface UnfetchedValues {
  readonly values: readonly ValuesSource[];
  readonly parameters: readonly Parameter[];
  readonly parts?: readonly ChartPart[];
  /** The namespace that templates see, if it differs from the namespace that the objects go to. */
  readonly namespace?: string | undefined;
}

export interface WrittenBlock {
  /** The path of the block in the release's values. */
  readonly path: FieldPath;
  /** The amounts that take effect. The chart's defaults may add others. */
  readonly resources: Requirements;
  /** The maps in which the block is written, highest precedence first. */
  readonly places: readonly Origin[];
}

export interface EffectiveSize {
  readonly path: FieldPath;
  readonly text: string;
  readonly origin: Origin | undefined;
}

export interface WrittenValues {
  readonly blocks: readonly WrittenBlock[];
  readonly keyErrors: readonly FieldError[];
  /** Every quantity and count that takes effect, after the layers are merged and without the parts that are off. */
  readonly sizes: readonly EffectiveSize[];
  /** The namespace that the values choose in place of the release's. */
  readonly namespace: string | undefined;
}
