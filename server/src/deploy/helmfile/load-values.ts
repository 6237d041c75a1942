// Reads the values files and the secrets files from which the state values of an environment are merged.
import { getFolder } from '../../base/paths';
import { Data, isCollection, isMap, mergeData } from '../../render/data';
import { isGap, type Gap } from '../../render/gap';
import { getData, getText, type Fields, type Place } from './documents';
import { findGap, type Evaluator } from './evaluator';
import { readDocuments } from './read-documents';
import { addValues, mergeLayers, selectUnread, type LoadedValues, type StateValues } from './state-values';
import type { Unknown } from './unknowns';

/** Where a list of values is written, and what its templates are given. */
export interface ValuesScope {
  readonly evaluator: Evaluator;
  readonly key: string;
  readonly folder: string;
  readonly state: StateValues;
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
      if (file.endsWith('.hcl')) return skip({ need: `${files.describe(file)}, which uses HCL and is not evaluated` });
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
    need: typeof pattern === 'string' ? `${name}, which Kube Headroom never decrypts` : name,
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
