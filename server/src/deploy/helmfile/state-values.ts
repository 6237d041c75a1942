// State values are what a Helmfile's templates see as `.Values`. They reach a chart only through those templates.
import { Data, isMap } from '../../render/data';
import type { Place } from './documents';
import type { Unknown, Unknowns } from './unknowns';

export interface StateValues {
  readonly environment: string;
  readonly kubeContext: string;
  /** From the top-level `values`. */
  readonly defaults: unknown;
  /** From the environment, and from the Helmfile that includes this one. */
  readonly values: unknown;
  readonly defaultLayers: readonly Place[];
  readonly layers: readonly Place[];
  /** A source of values that could not be read. Secrets are assumed only to add keys, and others may change any. */
  readonly unread?: Unknown | undefined;
}

export type LoadedValues = Pick<StateValues, 'values' | 'layers' | 'unread'>;

export function createStateValues(environment: string): StateValues {
  return { environment, kubeContext: '', defaults: {}, values: {}, defaultLayers: [], layers: [] };
}

/** Returns the maps that the state values are merged from, lowest precedence first. */
export function listLayers({ defaultLayers, layers }: StateValues): Place[] {
  return [...defaultLayers, ...layers];
}

export function getMergedValues({ defaults, values }: StateValues): Data {
  return new Data(mergeLayers(defaults, values));
}

export function toTemplateData(state: StateValues): object {
  const { environment: Name, kubeContext: KubeContext, values: Values, defaults: Defaults } = state;
  const Environment = { Name, KubeContext, Values, Defaults };
  return { Environment, Values: getMergedValues(state).value, Namespace: '', KubeContext: '', Chart: '' };
}

export function findUnknownStateValue(
  state: StateValues,
  keys: readonly string[],
  unknowns: Unknowns,
): Unknown | undefined {
  if (state.unread && state.unread.kind !== 'secret') return state.unread;
  const { value = new Data(state.defaults).get(...keys).value } = new Data(state.values).get(...keys);
  return value === undefined ? state.unread : unknowns.find(value);
}

export function addValues(state: StateValues, { values, layers, unread }: LoadedValues): StateValues {
  return {
    ...state,
    values: mergeLayers(state.values, values),
    layers: [...state.layers, ...layers],
    unread: selectUnread(state.unread, unread),
  };
}

export function selectUnread(first: Unknown | undefined, second: Unknown | undefined): Unknown | undefined {
  return first && first.kind !== 'secret' ? first : (second ?? first);
}

/** Between the layers of a Helmfile, null overrides nothing, and a list with a null in it is merged item by item. */
export function mergeLayers(under: unknown, over: unknown): unknown {
  if (over === null || over === undefined) return under ?? over;
  if (Array.isArray(under) && Array.isArray(over) && over.includes(null))
    return Array.from({ length: Math.max(under.length, over.length) }, (_, index) =>
      mergeLayers(under[index], over[index]),
    );
  if (!isMap(under) || !isMap(over)) return over;
  const merged = Object.entries(over).map(([key, value]) => [key, mergeLayers(new Data(under).get(key).value, value)]);
  return { ...under, ...Object.fromEntries(merged) };
}
