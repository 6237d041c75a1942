// A FluxInstance's `sync` makes a source and a Kustomization, which stand for those of `flux bootstrap`.
import { resolveFrom } from '../../base/paths';
import type { SourceFile } from '../../manifest/source-file';
import { childAddress } from '../../render/address';
import { Data, mergeData, setValueAt } from '../../render/data';
import type { UnfetchedValues } from '../../render/release-values';
import { getNode } from '../../syntax/tree';
import type { DeclaredObject } from '../declared-object';
import type { Declaration, DeployerObject, DeploySpec } from '../tool';
import { planKustomization } from './kustomization';
import { BOOTSTRAP_NAME, findArtifact } from './references';

/** The Flux Operator's chart that makes a FluxInstance from the value `instance`. */
export const INSTANCE_CHART = 'flux-instance';
const VALUES_PATH = ['spec', 'values', 'instance'];

/** The fields of the Kustomization that are not followed when a patch sets them, and that may change a size. */
const UNFOLLOWED_FIELDS = [['patches'], ['components'], ['postBuild', 'substitute']];

/** `instance` is the `spec` of a FluxInstance. Without `sync`, an instance only installs Flux. */
export function planSync(object: DeployerObject, instance: Data): DeploySpec[] {
  const source = declareSyncSource(instance, { ...object.by, namespace: object.namespace });
  if (!source) return [];
  const { kind, name } = source;
  const path = instance.string('sync', 'path') ?? '.';
  const patched = applyPatches(instance, 'Kustomization', name, { path, sourceRef: { kind, name } });
  const sourceRef = patched.get('spec', 'sourceRef');
  const spec = {
    ...Object.fromEntries(['path', 'sourceRef', 'targetNamespace'].map((key) => [key, patched.get('spec', key).value])),
    kubeConfig: object.data.get('spec', 'kubeConfig').value,
    postBuild: patched.get('spec', 'postBuild').present
      ? { substituteFrom: patched.get('spec', 'postBuild', 'substituteFrom').value }
      : undefined,
  };
  const kustomization: DeployerObject = {
    ...object,
    data: new Data({ spec }),
    findSource: (reference, isOptional) =>
      reference.name === name ? (source as Declaration) : object.findSource(reference, isOptional),
  };
  const planned = planKustomization(kustomization);
  const isPatched = UNFOLLOWED_FIELDS.some((keys) => patched.get('spec', ...keys).present);
  const assumption = `Assumes that requests, limits and replica counts do not depend on the patches in ${object.by.kind} ${object.by.name}, which are not evaluated.`;
  const clusterFolder = 'gap' in planned.source ? undefined : findSyncFolder(kustomization, sourceRef, path);
  return [{ ...planned, clusterFolder, assumption: planned.assumption ?? (isPatched ? assumption : undefined) }];
}

/** Follows the sync of the instance chart while that chart is not fetched, if the sync leads to manifests. */
export function planUnfetchedSync(object: DeployerObject, { values }: UnfetchedValues): DeploySpec[] {
  const layers = values.map((source) => ('text' in source ? Data.parse(source.text).get('instance').value : undefined));
  const instance = new Data(layers.reduce<unknown>(mergeData, {}), VALUES_PATH);
  return planSync(object, instance).filter(({ clusterFolder }) => clusterFolder !== undefined);
}

/** Declares the source of each FluxInstance in a file, and of each HelmRelease that has an instance in its values. */
export function listSyncSources(file: SourceFile): DeclaredObject[] {
  return file.manifests.flatMap(({ manifest, index }) =>
    manifest.objects.flatMap(({ kind, namespace, origin: { path } }) => {
      const keys = kind === 'HelmRelease' ? VALUES_PATH : kind === 'FluxInstance' ? ['spec'] : undefined;
      if (!keys || !getNode(manifest.root, [...path, ...keys, 'sync'])) return [];
      const instance = new Data(Data.parse(manifest.text).get(...path).value).get(...keys);
      const source = declareSyncSource(instance, {
        namespace: namespace?.value,
        address: { ...file.name, index, path },
      });
      return source ? { ...source, manifest } : [];
    }),
  );
}

/** Returns the source that a sync makes, which is named after the instance's namespace unless it has a name. */
function declareSyncSource(
  instance: Data,
  { namespace, address }: Pick<DeclaredObject, 'namespace' | 'address'>,
): DeclaredObject | undefined {
  const sync = instance.get('sync');
  const [kind = 'GitRepository', name = namespace ?? BOOTSTRAP_NAME] = sync.stringsAt('kind', 'name');
  const [url, ref] = sync.stringsAt('url', 'ref');
  if (url === undefined) return undefined;
  const spec =
    kind === 'Bucket'
      ? { endpoint: url, bucketName: ref }
      : { url, ref: { [kind === 'GitRepository' ? 'name' : 'tag']: ref } };
  const { value } = applyPatches(instance, kind, name, spec);
  return { role: 'source', kind, name, namespace, address: childAddress(address, sync.path), generated: value };
}

/** Returns the folder of the workspace that holds what is synced, even if the sync reads another revision of it. */
function findSyncFolder(object: DeployerObject, sourceRef: Data, path: string): string | undefined {
  const { workspace } = object.sources;
  const artifact = findArtifact(object, sourceRef, path);
  const roots = ['root' in artifact ? artifact.root : [], workspace.findRepository(object.home).root].flat();
  return roots
    .map((root) => resolveFrom(root, `./${path}`))
    .find((folder) => workspace.isInWorkspace(folder) && workspace.listManifestFiles(folder).length > 0);
}

/** Returns a generated object with the fields that the instance's `kustomize.patches` add to it or replace in it. */
function applyPatches(instance: Data, kind: string, name: string, spec: object): Data {
  let object: unknown = { spec };
  for (const entry of instance.items('kustomize', 'patches')) {
    const patch = Data.parse(entry.string('patch'));
    const target = entry.get('target').present
      ? entry.get('target').stringsAt('kind', 'name')
      : [patch.string('kind'), patch.string('metadata', 'name')];
    if (target[0] !== kind || !(target[1] ?? name).includes(name)) continue;
    if (!Array.isArray(patch.value)) object = mergeData(object, { spec: patch.get('spec').value });
    for (const operation of patch.items().filter((item) => ['add', 'replace'].includes(item.string('op') ?? ''))) {
      const keys = (operation.string('path') ?? '').split('/').slice(1);
      object = setValueAt(object, keys, operation.get('value').value);
    }
  }
  return new Data(object);
}
