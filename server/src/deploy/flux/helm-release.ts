// What a Flux HelmRelease deploys.
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { below, type Address } from '../../render/address';
import { Data, isMap, mergedData } from '../../render/data';
import type { Variable } from '../../render/deployment';
import { broken, isGap, unsupported, type Gap } from '../../render/gap';
import { CHART_FILE } from '../../render/helm/chart';
import { pathOfParameter, type Parameter, type ValuesSource } from '../../render/helm/release';
import { helm } from '../../render/helm/renderer';
import { DIGEST, splitOciUrl } from '../../render/remotes';
import { toYaml } from '../../syntax/edit/emit';
import { plainDataIn } from '../../syntax/parse/plain-values';
import { MAX_RELEASE_NAME, replaceUnknownVariables, toReleaseSource } from '../releases';
import type { SourceResolver } from '../sources';
import { readData, type DeployerObject, type DeploySpec } from '../tool';
import { readPatchOptions } from './kustomization';
import { findArtifact, findReferencedSource, readCluster, readStore } from './references';
import { findExcludedInput, type Artifact } from './source-ignore';

/** The key that an entry of `valuesFrom` reads if it has no `valuesKey`. */
export const DEFAULT_VALUES_KEY = 'values.yaml';

interface FoundChart extends Artifact {
  readonly folder: string;
  readonly valuesFiles: readonly string[];
  readonly ignoresMissing: boolean;
}

/** Undefined for one without a chart, which is a patch. */
export function planHelmRelease(object: DeployerObject, sources: SourceResolver): DeploySpec[] {
  const { by, data } = object;
  const spec = data.get('spec');
  if (!spec.get('chartRef').present && !spec.get('chart', 'spec', 'chart').present) return [];
  const target = spec.get('targetNamespace').string();
  const destination = { by, cluster: readCluster(spec), namespace: target ?? object.namespace };
  const chart = findChart(object, spec, sources);
  if (isGap(chart)) return [{ ...destination, source: { gap: chart } }];
  if (!sources.workspace.catalog.get(helm).has(chart.folder))
    return [{ ...destination, source: { gap: broken('its source has no chart in that place') } }];

  const { values: stored, parameters, takesFrom, takesSecrets, assumption } = readValuesFrom(object, spec);
  const name = spec.get('releaseName').string() ?? (target === undefined ? by.name : `${target}-${by.name}`);
  const options = {
    name: shortenName(replaceUnknownVariables(name)),
    values: [
      ...chart.valuesFiles.map((file) => ({ file, isOptional: chart.ignoresMissing })),
      ...stored,
      { text: toYaml(spec.get('values').value ?? {}), address: below(by.address, ['spec', 'values']) },
    ],
    parameters,
    takesSecrets,
    dropsDefaults: chart.valuesFiles.length > 0,
    postRenderers: spec
      .get('postRenderers')
      .items()
      .flatMap((one) => readPatchOptions(object, one.get('kustomize')) ?? []),
  };
  const source = toReleaseSource(chart.folder, options, sources.workspace);
  return [{ ...destination, source, takesFrom, doubt: chart.assumption ?? assumption }];
}

function shortenName(name: string): string {
  return name.length > MAX_RELEASE_NAME
    ? `${name.slice(0, 40)}-${bytesToHex(sha256(utf8ToBytes(name))).slice(0, 12)}`
    : name;
}

function findChart(object: DeployerObject, spec: Data, sources: SourceResolver): FoundChart | Gap {
  if (!spec.get('chartRef').present) return findChartBySpec(object, spec.get('chart', 'spec'), sources);
  const source = findReferencedSource(object, spec.get('chartRef'));
  if (isGap(source)) return source;
  const own = readData(source).get('spec');
  if (source.kind === 'HelmChart') return findChartBySpec({ ...object, namespace: source.namespace }, own, sources);
  const artifact = splitOciUrl(own.get('url').string() ?? '');
  if (!artifact) return unsupported(`its chart is in ${source.kind} ${source.name}, which cannot be fetched`);
  const [digest, range, filter, tag] = own.get('ref').stringsAt('digest', 'semver', 'semverFilter', 'tag');
  const version = digest ?? range ?? tag ?? 'latest';
  const isTag = range === undefined && !DIGEST.test(version);
  const remote = { type: 'chart', ...artifact, version, isTag, allowsPlainHttp: own.get('insecure').isTrue } as const;
  const checkout =
    version === range && filter !== undefined
      ? (sources.findMapped(remote, object.home) ??
        unsupported(`${source.kind} ${source.name} has a semverFilter, which helm cannot apply`))
      : sources.findChart(remote, object.home);
  return resolveChart(checkout, '.', own, sources);
}

/** `spec` is that of a HelmChart. */
function findChartBySpec(object: DeployerObject, spec: Data, sources: SourceResolver): FoundChart | Gap {
  const [reference, name = ''] = [spec.get('sourceRef'), spec.get('chart').string()];
  if (reference.get('kind').string() !== 'HelmRepository')
    return resolveChart(findArtifact(object, reference, name, sources), name, spec, sources);
  const source = findReferencedSource(object, reference);
  if (isGap(source)) return source;
  const repository = readData(source).get('spec');
  const [url = '', version = ''] = [repository.get('url').string(), spec.get('version').string()];
  const allowsPlainHttp = repository.get('insecure').isTrue;
  const checkout = sources.findChart({ type: 'chart', url, name, version, allowsPlainHttp }, object.home);
  return resolveChart(checkout, '.', spec, sources);
}

function resolveChart(checkout: Artifact | Gap, path: string, spec: Data, sources: SourceResolver): FoundChart | Gap {
  if (isGap(checkout)) return checkout;
  const folder = sources.resolveFolder(checkout, path);
  if (typeof folder !== 'string') return folder;
  const files = spec
    .get('valuesFiles')
    .strings()
    .map((file) => sources.resolveFile(checkout, file));
  const ignoresMissing = spec.get('ignoreMissingValuesFiles').isTrue;
  const valuesFiles = files.filter((file) => typeof file === 'string');
  const gap =
    files.find((file) => typeof file !== 'string') ??
    findExcludedInput(checkout, [`${folder}/${CHART_FILE}`, ...(ignoresMissing ? [] : valuesFiles)]);
  const packaged = valuesFiles.filter((file) => !checkout.isExcluded?.(file));
  return gap ?? { ...checkout, folder, valuesFiles: packaged, ignoresMissing };
}

/** What `valuesFrom` gives. */
interface StoredValues {
  values: ValuesSource[];
  parameters: Parameter[];
  takesFrom: Address[];
  takesSecrets: boolean;
  assumption?: string;
}

/** One entry of `valuesFrom`: a document of values, or one value with a `targetPath`. */
type ValuesEntry = { readonly text: string } | Parameter;

function readValuesFrom(object: DeployerObject, spec: Data): StoredValues {
  const found: StoredValues = { values: [], parameters: [], takesFrom: [], takesSecrets: false };
  const entries: ValuesEntry[] = [];
  for (const reference of spec.get('valuesFrom').items()) {
    const [kind = '', name = ''] = reference.stringsAt('kind', 'name');
    const [key = DEFAULT_VALUES_KEY, targetPath] = reference.stringsAt('valuesKey', 'targetPath');
    const store = readStore(object, reference);
    const entry = store?.entries.get(key);
    if (!entry && (targetPath === undefined || /resources|replica/i.test(targetPath)))
      found.assumption ??= `The values in ${kind} ${name} cannot be read, and may change that.`;
    if (!store || !entry) continue;
    found.takesFrom.push(store.address);
    found.takesSecrets ||= kind === 'Secret';
    if (targetPath === undefined) found.values.push({ text: entry.value, address: entry.address });
    entries.push(targetPath === undefined ? { text: entry.value } : toParameter(reference, targetPath, entry));
  }
  return { ...found, parameters: listEffectiveParameters(entries, spec.get('values').value) };
}

function toParameter(reference: Data, name: string, { value: text, address }: Variable): Parameter {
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
