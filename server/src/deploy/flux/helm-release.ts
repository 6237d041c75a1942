// Works out what a Flux HelmRelease deploys.
import { hashText } from '../../base/sha256';
import { childAddress, type Address } from '../../render/address';
import { Data, isCollection, isMap, mergeData } from '../../render/data';
import type { Variable } from '../../render/deployment';
import { failedGap, isGap, unsupportedGap, type Gap } from '../../render/gap';
import { CHART_FILE, parseParameterName } from '../../render/helm/release';
import { helm } from '../../render/helm/renderer';
import type { Parameter, ValuesSource } from '../../render/release-values';
import { DIGEST, splitOciUrl } from '../../render/remotes';
import { toYaml } from '../../syntax/plain-data';
import { isPinnedPath } from '../../targets/pins';
import { readData } from '../declared-object';
import { MAX_RELEASE_NAME, replaceUnknownVariables, toReleaseSource } from '../releases';
import type { DeployerObject, DeploySpec } from '../tool';
import { INSTANCE_CHART, planUnfetchedSync } from './instance';
import { readPatchOptions } from './kustomization';
import { findArtifact, findReferencedSource, readCluster, readStore } from './references';
import { findExcludedInput, type Artifact } from './source-ignore';

/** The key that an entry of `valuesFrom` reads if it has no `valuesKey`. */
export const DEFAULT_VALUES_KEY = 'values.yaml';

interface FoundChart extends Pick<Artifact, 'assumption'> {
  readonly folder: string;
  /** The `valuesFiles` of the HelmChart, which replace the chart's default values. */
  readonly values: readonly ValuesSource[];
  /** The files that are merged into the default values. */
  readonly merged: readonly ValuesSource[];
}

/** The values that `valuesFrom` supplies. */
interface StoredValues {
  values: ValuesSource[];
  parameters: Parameter[];
  takesFrom: Address[];
  takesSecrets: boolean;
  assumption?: string;
}

/** One entry of `valuesFrom`: a document of values, or a single value with a `targetPath`. */
type ValuesEntry = { readonly text: string } | Parameter;

export function planHelmRelease(object: DeployerObject): DeploySpec[] {
  const { by, data, sources } = object;
  const spec = data.get('spec');
  // A HelmRelease without a chart is a patch for another one.
  if (!spec.get('chartRef').present && !spec.get('chart', 'spec', 'chart').present) return [];
  const targetNamespace = spec.string('targetNamespace');
  const destination = { by, cluster: readCluster(spec), namespace: targetNamespace ?? object.namespace };
  const chart = spec.get('chartRef').present
    ? findChartByRef(object, spec.get('chartRef'))
    : findChartBySpec(object, spec.get('chart', 'spec'));
  if (isGap(chart) && chart.cause !== 'unfetched') return [{ ...destination, source: { gap: chart } }];

  const { values, parameters, takesFrom, takesSecrets, assumption } = readValuesFrom(object, spec);
  const name =
    spec.string('releaseName') ?? (targetNamespace === undefined ? by.name : `${targetNamespace}-${by.name}`);
  const inline = {
    text: toYaml(spec.get('values').value ?? {}),
    address: childAddress(by.address, ['spec', 'values']),
  };
  if (isGap(chart)) {
    const unfetchedValues = { values: [...values, inline], parameters };
    const isInstance = chart.remote?.type === 'chart' && chart.remote.name === INSTANCE_CHART;
    const synced = isInstance
      ? planUnfetchedSync({ ...object, namespace: destination.namespace }, unfetchedValues)
      : [];
    return [{ ...destination, source: { gap: chart }, takesFrom, assumption, unfetchedValues }, ...synced];
  }
  // Empty values are only a place for findings and fixes. For a pinned chart, that place is the pin.
  const hasInline = spec.get('values').present || !isPinnedPath(chart.folder);
  const options = {
    name: shortenName(replaceUnknownVariables(name)),
    values: [...chart.merged, ...chart.values, ...values, ...(hasInline ? [inline] : [])],
    parameters,
    takesSecrets,
    dropsDefaults: chart.values.length > 0,
    // Whether Flux will install or upgrade is not known, so either switch turns the check off.
    skipsSchema: ['install', 'upgrade'].some((action) => spec.get(action, 'disableSchemaValidation').isTrue),
    postRenderers: spec.items('postRenderers').flatMap((item) => readPatchOptions(object, item.get('kustomize')) ?? []),
  };
  const source = toReleaseSource(chart.folder, options, sources.workspace);
  return [{ ...destination, source, takesFrom, assumption: chart.assumption ?? assumption }];
}

/** Shortens a release name that is too long for Helm in the same way as Flux does. */
function shortenName(name: string): string {
  if (name.length <= MAX_RELEASE_NAME) return name;
  return `${name.slice(0, 40)}-${hashText(name).slice(0, 12)}`;
}

/** A `chartRef` names a HelmChart, an OCIRepository or an ExternalArtifact. */
function findChartByRef(object: DeployerObject, reference: Data): FoundChart | Gap {
  if (reference.string('kind') === 'ExternalArtifact')
    return resolveChart(object, findArtifact(object, reference, undefined), '.', new Data({}));
  const source = findReferencedSource(object, reference);
  if (isGap(source)) return source;
  const spec = readData(source).get('spec');
  if (source.kind === 'HelmChart') return findChartBySpec({ ...object, namespace: source.namespace }, spec);
  const artifact = splitOciUrl(spec.string('url') ?? '');
  if (!artifact) return unsupportedGap(`its chart is in ${source.kind} ${source.name}, which cannot be fetched`);
  const [digest, range, filter, tag] = spec.get('ref').stringsAt('digest', 'semver', 'semverFilter', 'tag');
  const version = digest ?? range ?? tag ?? 'latest';
  const isTag = range === undefined && !DIGEST.test(version);
  const remote = { type: 'chart', ...artifact, version, isTag, allowsPlainHttp: spec.get('insecure').isTrue } as const;
  const checkout =
    version === range && filter !== undefined
      ? (object.sources.findMapped(remote, object.home) ??
        unsupportedGap(`${source.kind} ${source.name} has a semverFilter, which helm does not support`))
      : object.sources.findChart(remote, object.home);
  return resolveChart(object, checkout, '.', spec);
}

/** `spec` is that of a HelmChart, or the template for one in a HelmRelease. */
function findChartBySpec(object: DeployerObject, spec: Data): FoundChart | Gap {
  const [name = '', version = ''] = spec.stringsAt('chart', 'version');
  const reference = spec.get('sourceRef');
  if (reference.string('kind') !== 'HelmRepository')
    return resolveChart(object, findArtifact(object, reference, name), name, spec);
  const source = findReferencedSource(object, reference);
  if (isGap(source)) return source;
  const repository = readData(source).get('spec');
  const [url = '', allowsPlainHttp] = [repository.string('url'), repository.get('insecure').isTrue];
  const checkout = object.sources.findChart({ type: 'chart', url, name, version, allowsPlainHttp }, object.home);
  return resolveChart(object, checkout, '.', spec);
}

function resolveChart(
  { sources }: DeployerObject,
  artifact: Artifact | Gap,
  path: string,
  spec: Data,
): FoundChart | Gap {
  if (isGap(artifact)) return artifact;
  const folder = sources.resolveFolder(artifact, path);
  if (typeof folder !== 'string') return folder;
  const resolved = spec.strings('valuesFiles').map((file) => sources.resolveFile(artifact, file));
  const files = resolved.filter((file) => typeof file === 'string');
  const isOptional = spec.get('ignoreMissingValuesFiles').isTrue;
  const gap =
    resolved.find((file) => typeof file !== 'string') ??
    findExcludedInput(artifact, [`${folder}/${CHART_FILE}`, ...(isOptional ? [] : files)]);
  if (gap) return gap;
  if (!sources.workspace.catalog.get(helm).has(folder))
    return failedGap('its source contains no chart at the specified path');
  const values = files.filter((file) => !artifact.isExcluded?.(file)).map((file) => ({ file, isOptional }));
  const merged = (artifact.mergedValues ?? []).map((file) => ({ file }));
  return { folder, values, merged, assumption: artifact.assumption };
}

function readValuesFrom(object: DeployerObject, spec: Data): StoredValues {
  const storedValues: StoredValues = { values: [], parameters: [], takesFrom: [], takesSecrets: false };
  const entries: ValuesEntry[] = [];
  for (const reference of spec.items('valuesFrom')) {
    const [kind = '', name = ''] = reference.stringsAt('kind', 'name');
    const [key = DEFAULT_VALUES_KEY, targetPath] = reference.stringsAt('valuesKey', 'targetPath');
    const store = readStore(object, reference);
    const entry = store?.entries.get(key);
    // An entry that cannot be read matters only if it may set resources or replicas.
    if (!entry && (targetPath === undefined || /resources|replica/i.test(targetPath)))
      storedValues.assumption ??= `Assumes that requests, limits and replica counts do not depend on ${kind} ${name}, which cannot be read.`;
    if (!store || !entry) continue;
    storedValues.takesFrom.push(store.address);
    storedValues.takesSecrets ||= kind === 'Secret';
    if (targetPath === undefined) storedValues.values.push({ text: entry.value, address: entry.address });
    entries.push(targetPath === undefined ? { text: entry.value } : toParameter(reference, targetPath, entry));
  }
  return { ...storedValues, parameters: listEffectiveParameters(entries, spec.get('values').value) };
}

function toParameter(reference: Data, name: string, { value: text, address }: Variable): Parameter {
  const isLiteral = reference.get('literal').isTrue;
  // Flux treats a value in quotes as a string.
  const quoted = isLiteral ? undefined : /^(["'])(.*)\1$/s.exec(text)?.[2];
  const value = quoted ?? text;
  // Other users can see a command line, so only a size is taken from a Secret. Any other value is replaced.
  if (reference.string('kind') === 'Secret' && !/^[\d.]+[a-zA-Z]{0,2}$/.test(value))
    return { flag: 'set-string', name, value: 'secret', address: undefined };
  return { flag: isLiteral ? 'set-literal' : quoted === undefined ? 'set' : 'set-string', name, value, address };
}

/**
 * Helm's `--set` overrides all values, but a `targetPath` does not. This repeats Flux's merge to see which remain.
 * Flux merges the inline values both before each `targetPath` and at the end. A `targetPath` overrides an inline value
 * only where it writes into a map that the result shares with the inline values, so that sharing is repeated here too.
 */
function listEffectiveParameters(entries: readonly ValuesEntry[], inlineValues: unknown): Parameter[] {
  const parameters = entries.filter((entry) => 'flag' in entry);
  if (parameters.length === 0) return [];
  const inline: unknown = isMap(inlineValues) ? JSON.parse(JSON.stringify(inlineValues)) : {};
  const placeholders = new Map<ValuesEntry, symbol>(parameters.map((parameter) => [parameter, Symbol()]));
  let result: unknown = {};
  for (const entry of entries) {
    const values = 'flag' in entry ? inline : Data.parse(entry.text).value;
    result = mergeData(result, isMap(values) ? values : {});
    if ('flag' in entry) setInPlace(result as object, parseParameterName(entry.name), placeholders.get(entry));
  }
  const merged = new Data(mergeData(result, inline));
  return parameters.filter((entry) => merged.get(...parseParameterName(entry.name)).value === placeholders.get(entry));
}

function setInPlace(holder: object, [key, ...rest]: readonly (string | number)[], value: unknown): void {
  if (key === undefined) return;
  const existing = new Data(holder).get(key).value;
  const empty = typeof rest[0] === 'number' ? [] : {};
  const child = isCollection(existing) ? existing : empty;
  // An assignment to `__proto__` would not make a key.
  Object.defineProperty(holder, key, { value: rest.length > 0 ? child : value, enumerable: true, configurable: true });
  setInPlace(child, rest, value);
}
