// A release is one chart with one set of values, whether the config, a deployer or a guess asks for it.
import type { FieldPath } from '../../kubernetes/objects/origin';
import type { PatchOptions } from '../kustomize/build';
import type { ChartPart, ValuesSource, Parameter } from '../release-values';

export const CHART_FILE = 'Chart.yaml';
export const DEFAULTS_FILE = 'values.yaml';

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

export function parseParameterName(name: string): FieldPath {
  return [...name.matchAll(/\[(\d{1,4})\]|((?:\\.|[^.[\\])+)/g)].map(([, index, key = '']) =>
    index === undefined ? key.replace(/\\(.)/g, '$1') : Number(index),
  );
}
