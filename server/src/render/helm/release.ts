// A release is one chart with one set of values, whether the config, a deployer or a guess asks for it.
import type { FieldPath } from '../../kubernetes/objects/origin';
import type { Address } from '../address';
import type { PatchOptions } from '../kustomize/build';
import type { Remote } from '../remotes';
import type { SourceMap } from './source-map';

export const CHART_FILE = 'Chart.yaml';
export const DEFAULTS_FILE = 'values.yaml';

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

export interface ReleaseOptions {
  readonly name?: string | undefined;
  /** Later sources override earlier sources. */
  readonly values: readonly ValuesSource[];
  readonly parameters: readonly Parameter[];
  /** The chart's own values.yaml applies only if `values` lists it. */
  readonly dropsDefaults?: boolean;
  readonly takesSecrets?: boolean;
  /** The deployer tells Helm not to check the values against values.schema.json. */
  readonly skipsSchema?: boolean;
  /** The namespace that templates see, if it differs from the namespace that the objects go to. */
  readonly namespace?: string | undefined;
  readonly kubeVersion?: string | undefined;
  readonly apiVersions?: readonly string[];
  readonly postRenderers?: readonly PatchOptions[];
}

export interface Release extends ReleaseOptions {
  /** The top chart comes first, and each parent precedes its subcharts. */
  readonly parts: readonly ChartPart[];
}

/** The values of a release whose chart is not fetched. `parts` is set if only a dependency of the chart is missing. */
export type UnfetchedValues = ReleaseOptions & Partial<Pick<Release, 'parts'>>;

export function parseParameterName(name: string): FieldPath {
  return [...name.matchAll(/\[(\d{1,4})\]|((?:\\.|[^.[\\])+)/g)].map(([, index, key = '']) =>
    index === undefined ? key.replace(/\\(.)/g, '$1') : Number(index),
  );
}
