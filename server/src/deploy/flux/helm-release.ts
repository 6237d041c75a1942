// What a Flux HelmRelease deploys.
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { below } from '../../render/address';
import type { Data } from '../../render/data';
import { broken, isGap, unsupported, type Gap } from '../../render/gap';
import { CHART_FILE } from '../../render/helm/chart';
import { DIGEST, splitOciUrl } from '../../render/remotes';
import { toYaml } from '../../syntax/edit/emit';
import { dataOf } from '../declared';
import type { Order } from '../order';
import { replaceUnknownVariables } from '../release-name';
import type { Checkout, Sources } from '../sources';
import { findExcludedInput } from './flux-ignore';
import { patchOptionsOf } from './flux-kustomization';
import { checkoutOf, clusterOf, referredTo, type FluxObject } from './flux-references';
import { readValuesFrom } from './flux-values';

const LONGEST_NAME = 53;

interface FoundChart extends Checkout {
  readonly folder: string;
  readonly valuesFiles: readonly string[];
  readonly ignoresMissing: boolean;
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

  const { values: stored, parameters, takesFrom, takesSecrets, doubt } = readValuesFrom(object, spec);
  const name = spec.get('releaseName').string() ?? (target === undefined ? by.name : `${target}-${by.name}`);
  const options = {
    name: shortened(replaceUnknownVariables(name)),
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
  const artifact = splitOciUrl(own.get('url').string() ?? '');
  if (!artifact) return unsupported(`its chart is in ${source.kind} ${source.name}, which cannot be fetched`);
  const [digest, range, filter, tag] = ['digest', 'semver', 'semverFilter', 'tag'].map((key) =>
    own.get('ref', key).string(),
  );
  const version = digest ?? range ?? tag ?? 'latest';
  const isTag = range === undefined && !DIGEST.test(version);
  const remote = { type: 'chart', ...artifact, version, isTag, allowsPlainHttp: own.get('insecure').isTrue } as const;
  const checkout =
    version === range && filter !== undefined
      ? (sources.mapped(remote, object.home) ??
        unsupported(`${source.kind} ${source.name} has a semverFilter, which helm cannot apply`))
      : sources.chart(remote, object.home);
  return inFolder(checkout, '.', own, sources);
}

/** `spec` is that of a HelmChart. */
function chartFrom(object: FluxObject, spec: Data, sources: Sources): FoundChart | Gap {
  const [reference, name = ''] = [spec.get('sourceRef'), spec.get('chart').string()];
  if (reference.get('kind').string() !== 'HelmRepository')
    return inFolder(checkoutOf(object, reference, name, sources), name, spec, sources);
  const source = referredTo(object, reference);
  if (isGap(source)) return source;
  const repository = dataOf(source).get('spec');
  const [url = '', version = ''] = [repository.get('url').string(), spec.get('version').string()];
  const allowsPlainHttp = repository.get('insecure').isTrue;
  return inFolder(
    sources.chart({ type: 'chart', url, name, version, allowsPlainHttp }, object.home),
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
  const ignoresMissing = spec.get('ignoreMissingValuesFiles').isTrue;
  const valuesFiles = files.filter((file) => typeof file === 'string');
  return (
    files.find((file) => typeof file !== 'string') ??
    findExcludedInput(checkout, [`${folder}/${CHART_FILE}`, ...(ignoresMissing ? [] : valuesFiles)]) ?? {
      ...checkout,
      folder,
      valuesFiles: valuesFiles.filter((file) => !checkout.isExcluded?.(file)),
      ignoresMissing,
    }
  );
}
