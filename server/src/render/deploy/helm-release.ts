// What a Flux HelmRelease deploys.
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { toYaml } from '../../syntax/edit/emit';
import { below, type Address } from '../address';
import type { Data } from '../data';
import type { Variable } from '../deployment';
import { broken, isGap, unsupported, type Gap } from '../gap';
import type { Parameter, ValuesSource } from '../helm/release';
import { dataOf } from './declared';
import { patchOptionsOf } from './flux-kustomization';
import { checkoutOf, clusterOf, referredTo, storeOf, type FluxObject } from './flux-references';
import type { Order } from './order';
import type { Checkout, Sources } from './sources';

const LONGEST_NAME = 53;

interface FoundChart extends Checkout {
  readonly folder: string;
  readonly valuesFiles: readonly string[];
  readonly ignoresMissing: boolean;
}

/** What `valuesFrom` gives. */
interface StoredValues {
  values: ValuesSource[];
  parameters: Parameter[];
  takesFrom: Address[];
  takesSecrets: boolean;
  doubt?: string;
}

/** Undefined for one without a chart, which is a patch. */
export function orderOfRelease(object: FluxObject, sources: Sources): Order | undefined {
  const { by, data } = object;
  const spec = data.get('spec');
  if (!spec.get('chartRef').present && !spec.get('chart', 'spec', 'chart').present) return undefined;
  const target = spec.get('targetNamespace').string();
  const order = { by, cluster: clusterOf(spec), namespace: target ?? object.namespace };
  const chart = chartOf(object, spec, sources);
  if (isGap(chart)) return { ...order, goods: { gap: chart } };
  if (!sources.ground.catalog.charts.has(chart.folder))
    return { ...order, goods: { gap: broken('its source has no chart in that place') } };

  const {
    values: stored,
    parameters,
    takesFrom,
    takesSecrets,
    doubt,
  } = valuesFromStores(object, spec.get('valuesFrom'));
  const options = {
    name: shortened(spec.get('releaseName').string() ?? (target === undefined ? by.name : `${target}-${by.name}`)),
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
      .flatMap((one) => patchOptionsOf(object, one.get('kustomize')) ?? []),
  };
  return { ...order, doubt: chart.doubt ?? doubt, takesFrom, goods: { chart: chart.folder, options } };
}

function valuesFromStores(object: FluxObject, references: Data): StoredValues {
  const found: StoredValues = { values: [], parameters: [], takesFrom: [], takesSecrets: false };
  for (const reference of references.items()) {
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
    else found.parameters.push(parameterOf(reference, targetPath, entry));
  }
  return found;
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

function shortened(name: string): string {
  return name.length > LONGEST_NAME
    ? `${name.slice(0, 40)}-${bytesToHex(sha256(utf8ToBytes(name))).slice(0, 12)}`
    : name;
}

function chartOf(object: FluxObject, spec: Data, sources: Sources): FoundChart | Gap {
  if (!spec.get('chartRef').present) return chartFrom(object, spec.get('chart', 'spec'), sources);
  const source = referredTo(object, spec.get('chartRef'));
  if (isGap(source)) return source;
  const own = dataOf(source).get('spec');
  if (source.kind === 'HelmChart') return chartFrom({ ...object, namespace: source.namespace }, own, sources);
  const [, url, name] = /^(oci:\/\/.*)\/([^/]+)\/?$/.exec(own.get('url').string() ?? '') ?? [];
  if (url === undefined || name === undefined)
    return unsupported(`its chart is in ${source.kind} ${source.name}, which cannot be fetched`);
  const version = own.get('ref', 'semver').string() ?? own.get('ref', 'tag').string()?.replace(/@.*/, '') ?? '';
  return inFolder(sources.chart({ type: 'chart', url, name, version }, object.home), '.', own, sources);
}

/** `spec` is that of a HelmChart. */
function chartFrom(object: FluxObject, spec: Data, sources: Sources): FoundChart | Gap {
  const [reference, name = ''] = [spec.get('sourceRef'), spec.get('chart').string()];
  if (reference.get('kind').string() !== 'HelmRepository')
    return inFolder(checkoutOf(object, reference, name, sources), name, spec, sources);
  const source = referredTo(object, reference);
  if (isGap(source)) return source;
  const url = dataOf(source).get('spec', 'url').string() ?? '';
  return inFolder(
    sources.chart({ type: 'chart', url, name, version: spec.get('version').string() ?? '' }, object.home),
    '.',
    spec,
    sources,
  );
}

function inFolder(checkout: Checkout | Gap, path: string, spec: Data, sources: Sources): FoundChart | Gap {
  if (isGap(checkout)) return checkout;
  const folder = sources.folderIn(checkout, path);
  if (typeof folder !== 'string') return folder;
  const files = spec
    .get('valuesFiles')
    .strings()
    .map((file) => sources.fileIn(checkout, file));
  return (
    files.find((file) => typeof file !== 'string') ?? {
      ...checkout,
      folder,
      valuesFiles: files.filter((file) => typeof file === 'string'),
      ignoresMissing: spec.get('ignoreMissingValuesFiles').isTrue,
    }
  );
}
