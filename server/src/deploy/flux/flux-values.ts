// The values that a HelmRelease takes from ConfigMaps and Secrets.
import type { Address } from '../../render/address';
import { Data, isMap, mergedData } from '../../render/data';
import type { Variable } from '../../render/deployment';
import { pathOfParameter, type Parameter, type ValuesSource } from '../../render/helm/release';
import { plainDataIn } from '../../syntax/parse/plain-values';
import { storeOf, type FluxObject } from './flux-references';

/** What `valuesFrom` gives. */
interface StoredValues {
  values: ValuesSource[];
  parameters: Parameter[];
  takesFrom: Address[];
  takesSecrets: boolean;
  doubt?: string;
}

/** One entry of `valuesFrom`: a document of values, or one value with a `targetPath`. */
type ValuesEntry = { readonly text: string } | Parameter;

export function readValuesFrom(object: FluxObject, spec: Data): StoredValues {
  const found: StoredValues = { values: [], parameters: [], takesFrom: [], takesSecrets: false };
  const entries: ValuesEntry[] = [];
  for (const reference of spec.get('valuesFrom').items()) {
    const [kind = '', name = '', key = 'values.yaml', targetPath] = ['kind', 'name', 'valuesKey', 'targetPath'].map(
      (one) => reference.get(one).string(),
    );
    const store = storeOf(object, reference);
    const entry = store?.entries.get(key);
    if (!entry && (targetPath === undefined || /resources|replica/i.test(targetPath)))
      found.doubt ??= `The values in ${kind} ${name} cannot be read, and may change that.`;
    if (!store || !entry) continue;
    found.takesFrom.push(store.address);
    found.takesSecrets ||= kind === 'Secret';
    if (targetPath === undefined) found.values.push({ text: entry.value, address: entry.address });
    entries.push(targetPath === undefined ? { text: entry.value } : parameterOf(reference, targetPath, entry));
  }
  return { ...found, parameters: listEffectiveParameters(entries, spec.get('values').value) };
}

function parameterOf(reference: Data, name: string, { value: text, address }: Variable): Parameter {
  const isLiteral = reference.get('literal').isTrue;
  // To Flux, quotes mean a string.
  const quoted = isLiteral ? undefined : /^(["'])(.*)\1$/s.exec(text)?.[2];
  const value = quoted ?? text;
  // A secret must not stand on a command line, where other users can see it.
  if (reference.get('kind').string() === 'Secret' && !/^[\d.]+[a-zA-Z]{0,2}$/.test(value))
    return { flag: 'set-string', name, value: 'secret', address: undefined };
  return { flag: isLiteral ? 'set-literal' : quoted === undefined ? 'set' : 'set-string', name, value, address };
}

/**
 * Helm's `--set` overrides all values, but a `targetPath` does not. This repeats Flux's merge to see which ones last.
 * Flux merges the inline values both before each `targetPath` and at the end. A `targetPath` overrides an inline value
 * only where it writes into a map that the result shares with the inline values, so that sharing is repeated here too.
 */
function listEffectiveParameters(entries: readonly ValuesEntry[], inlineValues: unknown): Parameter[] {
  const parameters = entries.filter((entry) => 'flag' in entry);
  if (parameters.length === 0) return [];
  const inline: unknown = isMap(inlineValues) ? JSON.parse(JSON.stringify(inlineValues)) : {};
  const markers = new Map<ValuesEntry, symbol>(parameters.map((parameter) => [parameter, Symbol()]));
  let result: unknown = {};
  for (const entry of entries) {
    const values = 'flag' in entry ? inline : plainDataIn(entry.text);
    result = mergedData(result, isMap(values) ? values : {});
    if ('flag' in entry) setInPlace(result as object, pathOfParameter(entry.name), markers.get(entry));
  }
  const merged = new Data(mergedData(result, inline));
  return parameters.filter(
    (parameter) => merged.get(...pathOfParameter(parameter.name)).value === markers.get(parameter),
  );
}

function setInPlace(holder: object, [key, ...rest]: readonly (string | number)[], value: unknown): void {
  if (key === undefined) return;
  const existing = new Data(holder).get(key).value;
  const empty = typeof rest[0] === 'number' ? [] : {};
  const child = typeof existing === 'object' && existing !== null ? existing : empty;
  // An assignment to `__proto__` would not make a key.
  Object.defineProperty(holder, key, { value: rest.length > 0 ? child : value, enumerable: true, configurable: true });
  setInPlace(child, rest, value);
}
