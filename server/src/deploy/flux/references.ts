// Resolves the references of a Flux deployer: its source, and the ConfigMaps and Secrets that hold its values.
import { isInside, resolveFrom } from '../../base/paths';
import { childAddress, type Address } from '../../render/address';
import type { Data } from '../../render/data';
import type { Variable } from '../../render/deployment';
import { isGap, unsupportedGap, type Gap } from '../../render/gap';
import type { Revision } from '../revisions';
import type { Checkout, SourceResolver } from '../sources';
import { readData, type Declaration, type DeployerObject } from '../tool';
import { createArtifactFilter, type Artifact } from './source-ignore';

/** SOPS leaves the keys of a Secret readable, and starts each encrypted value with this text. */
const ENCRYPTED = 'ENC[';
/** `flux bootstrap` gives this name to the repository that it runs from, and to the folder of its own manifests. */
export const BOOTSTRAP_NAME = 'flux-system';

/** The keys of a source's `ref`, in their order of precedence. */
const REF_KINDS = { commit: 'commit', name: 'any', semver: 'range', tag: 'tag', branch: 'branch' } as const;

/** The entries of a ConfigMap or a Secret. */
export interface StoreContents {
  readonly address: Address;
  /** The value is undefined for an encrypted entry. */
  readonly entries: ReadonlyMap<string, Variable | undefined>;
}

export function findReferencedSource(object: DeployerObject, reference: Data): Declaration | Gap {
  const [kind = '', name = '', namespace = object.namespace] = reference.stringsAt('kind', 'name', 'namespace');
  const found = object.findSource({ kind, name, namespace });
  return found ?? unsupportedGap(`its source, ${kind} ${name}, is not in view`);
}

/** Finds the files of a GitRepository, an OCIRepository or a Bucket. `path` is a path that it is expected to have. */
export function findArtifact(object: DeployerObject, reference: Data, path: string): Artifact | Gap {
  const { home, sources } = object;
  if (!reference.present || reference.string('name') === BOOTSTRAP_NAME) {
    const [kind = 'GitRepository', namespace = object.namespace] = reference.stringsAt('kind', 'namespace');
    const bootstrap = object.findSource({ kind, name: BOOTSTRAP_NAME, namespace }, true);
    const { root } = sources.workspace.findRepository(home);
    const spec = bootstrap && readData(bootstrap).get('spec');
    const checkout =
      bootstrap?.kind === 'GitRepository'
        ? sources.checkOut({ root }, spec?.string('url'), readRevision(bootstrap), home, path)
        : { root };
    return isGap(checkout) ? checkout : toArtifact(checkout, spec, sources);
  }
  const source = findReferencedSource(object, reference);
  if (isGap(source)) return source;
  const spec = readData(source).get('spec');
  if (source.kind === 'ExternalArtifact') return findArtifactOrigin(object, source.name, spec, path);
  const url = spec.string('url') ?? '';
  const revision = readRevision(source);
  if (source.kind !== 'GitRepository')
    return (
      sources.findMapped({ type: 'git', url, version: revision.name }, home) ??
      unsupportedGap(`its files are in ${source.kind} ${source.name}, which only sources in the config can supply`)
    );
  const checkout = sources.findGitRepository(url, revision, home, path);
  return isGap(checkout) ? checkout : toArtifact(checkout, spec, sources);
}

function readRevision(source: Declaration): Revision {
  const ref = readData(source).get('spec', 'ref');
  const [key, kind] = Object.entries(REF_KINDS).find(([candidate]) => ref.string(candidate)) ?? ['branch', 'branch'];
  return { name: ref.string(key) ?? '', kind, address: childAddress(source.address, ref.get(key).path) };
}

/** `spec` is that of the GitRepository, if it is known. */
function toArtifact(checkout: Checkout, spec: Data | undefined, sources: SourceResolver): Artifact {
  const includedFolders = (spec?.items('include') ?? [])
    .map((include) => include.string('toPath') ?? include.string('repository', 'name') ?? '')
    .map((path) => resolveFrom(checkout.root, `./${path}`));
  return { ...checkout, isExcluded: createArtifactFilter(checkout.root, spec, sources), includedFolders };
}

/** Finds where an ArtifactGenerator copies `path` of the artifact `name` from, if that is one whole folder. */
function findArtifactOrigin(object: DeployerObject, name: string, generator: Data, path: string): Artifact | Gap {
  const artifact = generator.items('artifacts').find((item) => item.string('name') === name);
  const target = resolveFrom('', path);
  const [copy, secondCopy] = (artifact?.items('copy') ?? [])
    .map((item) => ({
      from: item.string('from'),
      to: resolveFrom('', item.string('to')?.replace('@artifact', '') ?? ''),
    }))
    .filter(({ to }) => isInside(target, to) || isInside(to, target));
  // Only a copy of a whole folder, written `@alias/folder/**`, can be followed.
  const [, alias, folder = ''] = /^@([^/]+)((?:\/[^/*]+)*)\/\*\*$/.exec(copy?.from ?? '') ?? [];
  const origin = generator.items('sources').find((source) => source.string('alias') === alias);
  if (!copy || secondCopy || !origin || !isInside(target, copy.to) || origin.string('kind') === 'ExternalArtifact')
    return unsupportedGap(`its files are put together by the ArtifactGenerator of ${name}`);
  const originPath = folder + target.slice(copy.to.length);
  const checkout = findArtifact(object, origin, originPath);
  return isGap(checkout) ? checkout : { ...checkout, path: originPath };
}

/** Reads the ConfigMap or the Secret that a reference names, or returns undefined if it is not found. */
export function readStore(
  object: DeployerObject,
  reference: Data,
  files?: readonly string[],
): StoreContents | undefined {
  const [kind = '', name = ''] = reference.stringsAt('kind', 'name');
  const store = object.findStore({ kind, name, namespace: object.namespace }, files);
  if (!store) return undefined;
  const data = readData(store);
  const entries = new Map<string, Variable | undefined>();
  for (const [key, member] of [...data.entries('data'), ...data.entries('stringData')]) {
    const text = member.string() ?? '';
    const isEncoded = kind === 'Secret' && member.path[0] === 'data';
    const value = isEncoded ? Buffer.from(text, 'base64').toString() : text;
    const address = isEncoded ? undefined : childAddress(store.address, member.path);
    entries.set(key, text.includes(ENCRYPTED) || value.includes(ENCRYPTED) ? undefined : { value, address });
  }
  return { address: store.address, entries };
}

/** A deployer with a `kubeConfig` deploys to another cluster, named here after that Secret or ConfigMap. */
export function readCluster(spec: Data): string | undefined {
  return ['secretRef', 'configMapRef'].map((key) => spec.string('kubeConfig', key, 'name')).find(Boolean);
}
