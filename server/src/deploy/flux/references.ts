// What a Flux object refers to: its source, and the ConfigMaps and Secrets that hold its values.
import { isInside, resolveFrom } from '../../base/paths';
import { below, type Address } from '../../render/address';
import type { Data } from '../../render/data';
import type { Variable } from '../../render/deployment';
import { isGap, unsupported, type Gap } from '../../render/gap';
import type { Checkout, SourceResolver } from '../sources';
import { readData, type Declaration, type DeployerObject } from '../tool';
import { createArtifactFilter, type Artifact } from './source-ignore';

/** SOPS leaves the keys readable, and starts each value with this. */
const ENCRYPTED = 'ENC[';
/** `flux bootstrap` gives this name to the repository that it runs from, and to the folder of its own manifests. */
export const BOOTSTRAP_NAME = 'flux-system';

/** The entries of a ConfigMap or a Secret. */
export interface StoreContents {
  readonly address: Address;
  /** Undefined for one that is encrypted. */
  readonly entries: ReadonlyMap<string, Variable | undefined>;
}

export function findReferencedSource(object: DeployerObject, reference: Data): Declaration | Gap {
  const [kind = '', name = '', namespace = object.namespace] = reference.stringsAt('kind', 'name', 'namespace');
  const found = object.findSource({ kind, name, namespace });
  return found ?? unsupported(`its source, ${kind} ${name}, is not in view`);
}

/** The files of a GitRepository, an OCIRepository or a Bucket. `path` is one that it is expected to have. */
export function findArtifact(
  object: DeployerObject,
  reference: Data,
  path: string,
  sources: SourceResolver,
): Artifact | Gap {
  if (!reference.present || reference.get('name').string() === BOOTSTRAP_NAME) {
    const [kind = 'GitRepository', namespace = object.namespace] = reference.stringsAt('kind', 'namespace');
    const bootstrap = object.findSource({ kind, name: BOOTSTRAP_NAME, namespace }, true);
    const { root } = sources.workspace.findRepository(object.home);
    return toArtifact({ root }, bootstrap && readData(bootstrap).get('spec'), sources);
  }
  const source = findReferencedSource(object, reference);
  if (isGap(source)) return source;
  const spec = readData(source).get('spec');
  if (source.kind === 'ExternalArtifact') return findArtifactOrigin(object, source.name, spec, path, sources);
  const url = spec.get('url').string() ?? '';
  const version = spec.get('ref').stringsAt('commit', 'name', 'semver', 'tag', 'branch').find(Boolean) ?? '';
  if (source.kind !== 'GitRepository')
    return (
      sources.findMapped({ type: 'git', url, version }, object.home) ??
      unsupported(`its files are in ${source.kind} ${source.name}, which only sources in the config can supply`)
    );
  const checkout = sources.findGitRepository(url, version, object.home, path);
  return isGap(checkout) ? checkout : toArtifact(checkout, spec, sources);
}

/** `spec` is that of the GitRepository, if it is known. */
function toArtifact(checkout: Checkout, spec: Data | undefined, sources: SourceResolver): Artifact {
  const includedFolders = (spec?.get('include').items() ?? []).map((include) =>
    resolveFrom(
      checkout.root,
      `./${include.get('toPath').string() ?? include.get('repository', 'name').string() ?? ''}`,
    ),
  );
  return { ...checkout, isExcluded: createArtifactFilter(checkout.root, spec, sources), includedFolders };
}

/** Where an ArtifactGenerator takes a path of its artifact from, if that is one whole folder. */
function findArtifactOrigin(
  object: DeployerObject,
  name: string,
  generator: Data,
  path: string,
  sources: SourceResolver,
): Artifact | Gap {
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
  const checkout = findArtifact(object, origin, inOrigin, sources);
  return isGap(checkout) ? checkout : { ...checkout, path: inOrigin };
}

/** Undefined for one that is not in view. */
export function readStore(
  object: DeployerObject,
  reference: Data,
  files?: readonly string[],
): StoreContents | undefined {
  const [kind = '', name = ''] = reference.stringsAt('kind', 'name');
  const found = object.findStore({ kind, name, namespace: object.namespace }, files);
  if (!found) return undefined;
  const entries = ['data', 'stringData'].flatMap((field) =>
    readData(found)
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
