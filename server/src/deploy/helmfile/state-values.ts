// State values are what a Helmfile's templates see as `.Values`. They reach a chart only through those templates.
import { getFolder } from '../../base/paths';
import { Data, isCollection, isMap, mergeData } from '../../render/data';
import { isGap, type Gap } from '../../render/gap';
import { getData, getText, readDocuments, type Fields, type Place } from './documents';
import { findGap, type Evaluator } from './evaluator';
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

/** Where a list of values is written, and what its templates are given. */
export interface ValuesScope {
  readonly evaluator: Evaluator;
  readonly key: string;
  readonly folder: string;
  readonly state: StateValues;
}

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

/** Returns the state values after one part of a Helmfile, whose `fields` include those of its bases. */
export function loadStateValues(scope: ValuesScope, fields: Fields): StateValues | Gap {
  const { state, key } = scope;
  const environment = fields.get('environments').get(state.environment);
  const handler = environment.text('missingFileHandler');
  const entries = environment.items('values');
  if (environment.text('mergeStrategy') === 'fallback') entries.reverse();
  const values = loadValues({ ...scope, key: `${key} environment` }, entries, handler);
  const defaults = loadValues({ ...scope, key: `${key} defaults` }, fields.items('values'));
  if (isGap(values) || isGap(defaults)) return findGap([values, defaults]) as Gap;
  const secrets = environment
    .texts('secrets')
    .map((path) => loadSecrets(scope, path, handler ?? fields.text('missingFileHandler')));
  const unread = selectUnread(defaults.unread, scope.evaluator.unknowns.find(environment.keys.join()));
  const withDefaults = {
    ...state,
    kubeContext: state.kubeContext || (environment.text('kubeContext') ?? ''),
    defaults: mergeLayers(state.defaults, defaults.values),
    defaultLayers: [...state.defaultLayers, ...defaults.layers],
    unread: selectUnread(state.unread, unread),
  };
  return [values, ...secrets].reduce(addValues, withDefaults);
}

/** Reads a list of maps and of paths to values files. */
export function loadValues(scope: ValuesScope, entries: readonly Place[], handler?: string): LoadedValues | Gap {
  const { evaluator, state } = scope;
  const { files, unknowns } = evaluator;
  let unread: Unknown | undefined;
  const skip = (unknown: Unknown): [] => {
    unread = selectUnread(unread, unknown);
    return [];
  };
  const results = entries.flatMap((entry): (Place | Gap)[] => {
    const written = getText(entry);
    if (written === undefined) return [entry];
    const pattern = files.resolve(scope.folder, written);
    if (typeof pattern !== 'string') return skip(allowIfOptional(pattern, handler));
    const paths = files.expand(pattern);
    if (paths.length === 0 && requiresFiles(handler)) return skip(files.describeMissing(pattern));
    return paths.flatMap((file): (Place | Gap)[] => {
      if (file.endsWith('.hcl')) return skip({ need: `${files.describe(file)}, and HCL is not evaluated` });
      const request = { key: `${scope.key} ${files.describe(file)}`, file, folder: getFolder(file), state };
      const source = files.readValues(file) ?? '';
      const documents = readDocuments(evaluator, { ...request, source, isTemplate: file.endsWith('.gotmpl') });
      // Helmfile reads only the first document.
      return isGap(documents) ? [documents] : documents.filter((root) => getData(root).present).slice(0, 1);
    });
  });
  const layers = results.filter((result) => 'document' in result);
  for (const layer of layers.filter(({ document }) => unknowns.find(document.text)))
    for (const { unknown, isWhole } of unknowns.listInValues(getData(layer).value)) if (isWhole) skip(unknown);
  const maps = layers.map((layer) => getData(layer).value).filter(isMap);
  return findGap(results) ?? { values: maps.reduce<unknown>(mergeData, {}), layers, unread };
}

export function requiresFiles(missingFileHandler = 'Error'): boolean {
  return missingFileHandler === 'Error';
}

/** An optional file outside the repository usually holds secrets or a machine's settings, and is treated as a secret. */
export function allowIfOptional(file: Unknown, missingFileHandler: string | undefined): Unknown {
  return file.isOutside && !requiresFiles(missingFileHandler) ? { ...file, kind: 'secret' } : file;
}

/** Returns the keys of a secrets file, which SOPS does not encrypt, with a placeholder for each value. */
export function loadSecrets(
  scope: Pick<ValuesScope, 'evaluator' | 'folder'>,
  written: string,
  handler?: string,
): LoadedValues {
  const { evaluator } = scope;
  const { files, unknowns } = evaluator;
  const pattern = files.resolve(scope.folder, written);
  const name =
    typeof pattern === 'string' ? `the secrets file ${files.describe(pattern)}` : `the secrets in ${pattern.need}`;
  const unknown: Unknown = {
    need: typeof pattern === 'string' ? `${name}, which is never decrypted` : name,
    kind: 'secret',
  };
  const placeholder = unknowns.toPlaceholder(unknown);
  const hide = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(hide);
    if (!isCollection(value)) return placeholder;
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, hide(member)]));
  };
  const paths = typeof pattern === 'string' ? files.expand(pattern) : [];
  const contents = paths.map((path) => evaluator.remember(`${path} keys`, parseKeys, { text: files.readKeys(path) }));
  const isRead =
    contents.every(Boolean) && (paths.length > 0 || (typeof pattern === 'string' && !requiresFiles(handler)));
  return { values: hide(contents.reduce<unknown>(mergeData, {})), layers: [], unread: isRead ? undefined : unknown };
}

function parseKeys({ text }: { text: string | undefined }): unknown {
  const data = Data.parse(text);
  const entries = data.entries().filter(([key]) => key !== 'sops');
  return isMap(data.value) ? Object.fromEntries(entries.map(([key, { value }]) => [key, value])) : undefined;
}

function selectUnread(first: Unknown | undefined, second: Unknown | undefined): Unknown | undefined {
  return first && first.kind !== 'secret' ? first : (second ?? first);
}

/** Between the layers of a Helmfile, null overrides nothing, and a list with a null in it is merged item by item. */
function mergeLayers(under: unknown, over: unknown): unknown {
  if (over === null || over === undefined) return under ?? over;
  if (Array.isArray(under) && Array.isArray(over) && over.includes(null))
    return Array.from({ length: Math.max(under.length, over.length) }, (_, index) =>
      mergeLayers(under[index], over[index]),
    );
  if (!isMap(under) || !isMap(over)) return over;
  const merged = Object.entries(over).map(([key, value]) => [key, mergeLayers(new Data(under).get(key).value, value)]);
  return { ...under, ...Object.fromEntries(merged) };
}
