// Resolves the references of a Flux deployer: its source, and the ConfigMaps and Secrets that hold its values.
import { resolveFrom } from '../../base/paths';
import { childAddress, type Address } from '../../render/address';
import type { Data } from '../../render/data';
import type { Variable } from '../../render/deployment';
import { isGap, unsupportedGap, type Gap } from '../../render/gap';
import type { Checkout } from '../checkout';
import { readData, type ParsedDeclaration } from '../declared-object';
import type { Revision } from '../revisions';
import type { SourceResolver } from '../sources';
import type { DeployerObject } from '../tool';
import { findArtifactRoot } from './artifact-root';
import { findArtifactOrigin, findTemplatedArtifact } from './generated-artifacts';
import { OPERATOR_GROUP } from './input-sets';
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

export function findReferencedSource(object: DeployerObject, reference: Data): ParsedDeclaration | Gap {
  const [kind = '', name = '', namespace = object.namespace] = reference.stringsAt('kind', 'name', 'namespace');
  const found = object.findSource({ kind, name, namespace });
  return found ?? describeMissingSource(kind, name);
}

/** Finds the files of a source. `path` is a path that it is expected to have, and is absent for a whole chart. */
export function findArtifact(object: DeployerObject, reference: Data, path: string | undefined): Artifact | Gap {
  const { home, sources } = object;
  const [kind = 'GitRepository', name = BOOTSTRAP_NAME] = reference.stringsAt('kind', 'name');
  const namespace = reference.string('namespace') ?? object.namespace;
  const isNamedBootstrap = name === BOOTSTRAP_NAME;
  const source =
    object.findSource({ kind, name, namespace }, isNamedBootstrap) ??
    (kind === 'ExternalArtifact' ? findTemplatedArtifact(object, name) : undefined);
  const spec = source && readData(source).get('spec');
  if (source?.kind === 'ExternalArtifact' && spec?.get('artifacts').present)
    return findArtifactOrigin(source, name, path, (origin, originPath) => findArtifact(object, origin, originPath));
  const isSync = source?.generated !== undefined;
  const isBootstrap = isNamedBootstrap || isSync;
  if (kind !== 'GitRepository') {
    const bucket = spec?.get('endpoint').present ? spec.stringsAt('endpoint', 'bucketName').join('/') : undefined;
    const url = spec?.string('url') ?? bucket;
    const checkout =
      (url === undefined ? undefined : sources.findMapped({ type: 'git', url, version: '' }, home)) ??
      (path === undefined ? undefined : findArtifactRoot(object, { kind, name, url, isBootstrap }, path)) ??
      (isBootstrap ? { root: sources.workspace.findRepository(home).root } : undefined);
    if (checkout) return toArtifact(checkout, spec, sources, kind);
    const reason = `its files are in ${kind} ${name}, which cannot be fetched. Add a local copy under sources in the config file`;
    return source ? unsupportedGap(reason) : describeMissingSource(kind, name);
  }
  const { root } = sources.workspace.findRepository(home);
  if (!source) return isBootstrap ? toArtifact({ root }, spec, sources, kind) : describeMissingSource(kind, name);
  const [url, revision] = [spec?.string('url'), readRevision(source)];
  // Unlike the manifests of `flux bootstrap`, a FluxInstance may be kept in another repository than the one it syncs.
  const isElsewhere = isSync && sources.workspace.listManifestFiles(resolveFrom(root, `./${path ?? ''}`)).length === 0;
  const checkout =
    isNamedBootstrap && !isElsewhere
      ? sources.checkOut({ root }, url, revision, home, path ?? '.')
      : sources.findGitRepository(url ?? '', revision, home, path);
  return isGap(checkout) ? checkout : toArtifact(checkout, spec, sources, kind);
}

function describeMissingSource(kind: string, name: string): Gap {
  return unsupportedGap(`its source, ${kind} ${name}, was not found`);
}

function readRevision(source: ParsedDeclaration): Revision {
  const ref = readData(source).get('spec', 'ref');
  const [key, kind] = Object.entries(REF_KINDS).find(([candidate]) => ref.string(candidate)) ?? ['branch', 'branch'];
  // The source of a FluxInstance is written as its `sync`, whose `ref` is a single name.
  const path = source.generated === undefined ? ref.get(key).path : ['ref'];
  return { name: ref.string(key) ?? '', kind, address: childAddress(source.address, path) };
}

/** `spec` is that of the source, if it is known. */
function toArtifact(checkout: Checkout, spec: Data | undefined, sources: SourceResolver, kind: string): Artifact {
  const includedFolders = (spec?.items('include') ?? [])
    .map((include) => include.string('toPath') ?? include.string('repository', 'name') ?? '')
    .map((path) => resolveFrom(checkout.root, `./${path}`));
  return { ...checkout, isExcluded: createArtifactFilter(checkout.root, kind, spec, sources), includedFolders };
}

/** Reads the ConfigMap or the Secret that a reference names, or returns undefined if it is not found. */
export function readStore(
  object: DeployerObject,
  reference: Data,
  files?: readonly string[],
): StoreContents | undefined {
  const [kind = '', name = ''] = reference.stringsAt('kind', 'name');
  const named = object.findStore({ kind, name, namespace: object.namespace }, files);
  // The Flux Operator fills a ResourceSet's ConfigMap or Secret with the data of the one that this annotation names.
  const original = named && readData(named).string('metadata', 'annotations', `${OPERATOR_GROUP}/copyFrom`);
  const [namespace, originalName] = original?.split('/') ?? [];
  const store = originalName === undefined ? named : object.findStore({ kind, name: originalName, namespace });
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
