// What a Flux object refers to: its source, and the ConfigMaps and Secrets that hold its values.
import { isInside, resolveFrom } from '../../base/paths';
import { below, type Address } from '../../render/address';
import type { Data } from '../../render/data';
import type { Deployer, Variable } from '../../render/deployment';
import { isGap, unsupported, type Gap } from '../../render/gap';
import { dataOf, type Declared } from '../declared';
import type { Checkout, SourceResolver } from '../sources';
import { createArtifactFilter } from './source-ignore';

/** SOPS leaves the keys readable, and starts each value with this. */
const ENCRYPTED = 'ENC[';
const BOOTSTRAP_SOURCE = 'flux-system';

/** A Kustomization or a HelmRelease in one cluster. */
export interface FluxObject {
  readonly by: Deployer;
  readonly data: Data;
  readonly home: string;
  readonly namespace: string | undefined;
  /** An object of the same cluster. `files` may hold it, though it is not yet known to be there. */
  readonly find: (
    kind: string,
    name: string,
    namespace: string | undefined,
    files?: readonly string[],
  ) => Declared | undefined;
  /** Like `find`, but does not wait for another deployer to supply the object. */
  readonly findOptional: (kind: string, name: string, namespace: string | undefined) => Declared | undefined;
}

/** The entries of a ConfigMap or a Secret. */
export interface StoreContents {
  readonly address: Address;
  /** Undefined for one that is encrypted. */
  readonly entries: ReadonlyMap<string, Variable | undefined>;
}

export function findReferencedSource(object: FluxObject, reference: Data): Declared | Gap {
  const [kind = '', name = ''] = ['kind', 'name'].map((key) => reference.get(key).string());
  const found = object.find(kind, name, reference.get('namespace').string() ?? object.namespace);
  return found ?? unsupported(`its source, ${kind} ${name}, is not in view`);
}

/** The files of a GitRepository, an OCIRepository or a Bucket. `path` is one that it is expected to have. */
export function findCheckout(
  object: FluxObject,
  reference: Data,
  path: string,
  sources: SourceResolver,
): Checkout | Gap {
  const withFilter = (checkout: Checkout | Gap, spec: Data | undefined): Checkout | Gap =>
    isGap(checkout)
      ? checkout
      : {
          ...checkout,
          isExcluded: createArtifactFilter(checkout.root, spec, sources),
          includedFolders: listIncludedFolders(checkout.root, spec),
        };
  if (!reference.present || reference.get('name').string() === BOOTSTRAP_SOURCE) {
    const namespace = reference.get('namespace').string() ?? object.namespace;
    const bootstrap = object.findOptional(
      reference.get('kind').string() ?? 'GitRepository',
      BOOTSTRAP_SOURCE,
      namespace,
    );
    return withFilter(sources.getOwnRepository(object.home), bootstrap && dataOf(bootstrap).get('spec'));
  }
  const source = findReferencedSource(object, reference);
  if (isGap(source)) return source;
  const spec = dataOf(source).get('spec');
  if (source.kind === 'ExternalArtifact') return findArtifactOrigin(object, source.name, spec, path, sources);
  const url = spec.get('url').string() ?? '';
  const [version = ''] = ['commit', 'name', 'semver', 'tag', 'branch'].flatMap(
    (key) => spec.get('ref', key).string() ?? [],
  );
  if (source.kind !== 'GitRepository')
    return (
      sources.findMapped({ type: 'git', url, version }, object.home) ??
      unsupported(`its files are in ${source.kind} ${source.name}, which only sources in the config can supply`)
    );
  return withFilter(sources.findGitRepository(url, version, object.home, path), spec);
}

function listIncludedFolders(root: string, spec: Data | undefined): string[] {
  return (spec?.get('include').items() ?? []).map((include) =>
    resolveFrom(root, `./${include.get('toPath').string() ?? include.get('repository', 'name').string() ?? ''}`),
  );
}

/** Where an ArtifactGenerator takes a path of its artifact from, if that is one whole folder. */
function findArtifactOrigin(
  object: FluxObject,
  name: string,
  generator: Data,
  path: string,
  sources: SourceResolver,
): Checkout | Gap {
  const artifact = generator
    .get('artifacts')
    .items()
    .find((one) => one.get('name').string() === name);
  const wanted = resolveFrom('', path);
  const [copy, second] = (artifact?.get('copy').items() ?? [])
    .map((one) => ({
      from: one.get('from').string() ?? '',
      to: resolveFrom('', one.get('to').string()?.replace('@artifact', '') ?? ''),
    }))
    .filter(({ to }) => isInside(wanted, to) || isInside(to, wanted));
  const [, alias, folder = ''] = /^@([^/]+)((?:\/[^/*]+)*)\/\*\*$/.exec(copy?.from ?? '') ?? [];
  const origin = generator
    .get('sources')
    .items()
    .find((one) => one.get('alias').string() === alias);
  if (!copy || second || !origin || !isInside(wanted, copy.to) || origin.get('kind').string() === 'ExternalArtifact')
    return unsupported(`its files are put together by the ArtifactGenerator of ${name}`);
  const inOrigin = folder + wanted.slice(copy.to.length);
  const checkout = findCheckout(object, origin, inOrigin, sources);
  return isGap(checkout) ? checkout : { ...checkout, path: inOrigin };
}

/** Undefined for one that is not in view. */
export function readStore(object: FluxObject, reference: Data, files?: readonly string[]): StoreContents | undefined {
  const [kind = '', name = ''] = ['kind', 'name'].map((key) => reference.get(key).string());
  const found = object.find(kind, name, object.namespace, files);
  if (!found) return undefined;
  const entries = ['data', 'stringData'].flatMap((field) =>
    dataOf(found)
      .get(field)
      .entries()
      .map(([key, member]): [string, Variable | undefined] => {
        const text = member.string() ?? '';
        const isEncoded = kind === 'Secret' && field === 'data';
        const value = isEncoded ? Buffer.from(text, 'base64').toString() : text;
        if (text.includes(ENCRYPTED) || value.includes(ENCRYPTED)) return [key, undefined];
        return [key, { value, address: isEncoded ? undefined : below(found.address, member.path) }];
      }),
  );
  return { address: found.address, entries: new Map(entries) };
}

/** An object with a kubeconfig of its own deploys to another cluster. */
export function readCluster(spec: Data): string | undefined {
  return ['secretRef', 'configMapRef'].map((key) => spec.get('kubeConfig', key, 'name').string()).find(Boolean);
}
