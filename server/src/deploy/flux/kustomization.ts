// What a Flux Kustomization deploys.
import { ancestorsOf, folderOf, isInside, relativeTo, resolveFrom } from '../../base/paths';
import { below } from '../../render/address';
import type { Data } from '../../render/data';
import type { Variable } from '../../render/deployment';
import { broken, isGap, unsupported } from '../../render/gap';
import type { PatchOptions } from '../../render/kustomize/build';
import { KUSTOMIZATION_NAMES } from '../../render/kustomize/kustomization';
import type { Checkout, SourceResolver } from '../sources';
import type { DeploySource, DeploySpec } from '../tool';
import { findCheckout, readCluster, readStore, type FluxObject } from './references';
import { findExcludedInput } from './source-ignore';
import { createUnreadableVariable } from './substitute';

/** The options that a kustomization has under the same name. The last two are gone from Flux's current API. */
const KUSTOMIZE_FIELDS = ['namePrefix', 'nameSuffix', 'patches', 'patchesStrategicMerge', 'patchesJson6902'];
/** The config and the snapshots of Kube Headroom are never meant to be deployed. */
const OWN_FILES = /(?:^|\/)\.kube-headroom[./]/;

export function planKustomization(object: FluxObject, sources: SourceResolver): DeploySpec {
  const { by, data } = object;
  const spec = data.get('spec');
  const path = spec.get('path').string() ?? '.';
  const order = {
    by,
    cluster: readCluster(spec),
    namespace: spec.get('targetNamespace').string(),
    forcesNamespace: true,
  };
  const checkout = findCheckout(object, spec.get('sourceRef'), path, sources);
  if (isGap(checkout)) return { ...order, source: { gap: checkout } };
  const folder = sources.resolveFolder(checkout, path);
  if (typeof folder !== 'string') return { ...order, source: { gap: folder } };
  const goods = resolveSource(object, folder, checkout, sources);
  const ownFiles = 'build' in goods ? sources.workspace.catalog.builds.build(folder, goods.options).sources.files : [];
  const gap = findExcludedInput(
    checkout,
    ownFiles.filter((file) => sources.workspace.exists(file)),
  );
  if (gap) return { ...order, source: { gap, claimedFolder: folder } };
  return {
    ...order,
    source: goods,
    doubt: checkout.assumption,
    ...readSubstitution(object, spec.get('postBuild'), ownFiles),
  };
}

export function readPatchOptions({ by }: FluxObject, holder: Data, more: object = {}): PatchOptions | undefined {
  // Flux's oldest form has its patches as data, where kustomize wants text.
  const asText = (patch: Data): unknown =>
    patch.get('kind').present
      ? JSON.stringify(patch.value, undefined, 1)
      : Array.isArray(patch.get('patch').value)
        ? { target: patch.get('target').value, patch: JSON.stringify(patch.get('patch').value) }
        : patch.value;
  const written = holder
    .entries()
    .filter(([key, member]) => KUSTOMIZE_FIELDS.includes(key) && (member.string() ?? member.items().length > 0))
    .map(([key, member]) => [key, member.string() ?? member.items().map(asText)] as const);
  const fields = { ...Object.fromEntries(written), ...more };
  return Object.keys(fields).length > 0 ? { fields, address: below(by.address, holder.path) } : undefined;
}

function resolveSource(object: FluxObject, folder: string, checkout: Checkout, sources: SourceResolver): DeploySource {
  const { catalog } = sources.workspace;
  const isInArtifact = (file: string): boolean => checkout.isExcluded?.(file) !== true;
  const hasKustomization = (one: string): boolean =>
    catalog.builds.has(one) &&
    KUSTOMIZATION_NAMES.map((name) => `${one}/${name}`).some(
      (file) => sources.workspace.readText(file) !== undefined && isInArtifact(file),
    );
  const spec = object.data.get('spec');
  const components = spec
    .get('components')
    .strings()
    .filter((entry) => !spec.get('ignoreMissingComponents').isTrue || catalog.builds.has(resolveFrom(folder, entry)));
  const added = readPatchOptions(object, spec, components.length > 0 ? { components } : {});
  const options = { added, components: components.map((entry) => resolveFrom(folder, entry)), isByFlux: true };
  if (hasKustomization(folder)) return { build: folder, options };

  if (checkout.includedFolders?.some((included) => isInside(included, folder) || isInside(folder, included)))
    return { gap: unsupported('its source includes files from another repository in its path') };

  // Flux lists each folder that has a kustomization, and every other YAML file.
  const entries = sources.workspace
    .listManifestFiles(folder)
    .filter(isInArtifact)
    .flatMap((file) => {
      const between = [...ancestorsOf(folderOf(file))].filter((one) => isInside(one, folder));
      const isLeftOut = OWN_FILES.test(relativeTo(folder, file)) || between.some((one) => catalog.charts.has(one));
      return between.findLast(hasKustomization) ?? (/\.ya?ml$/.test(file) && !isLeftOut ? file : []);
    });
  const generated = [...new Set(entries)];
  if (generated.length === 0) return { gap: broken(`its path ${spec.get('path').string() ?? '.'} holds no manifests`) };
  const isPlain = !added && !spec.get('postBuild').present && !generated.some((path) => catalog.builds.has(path));
  return isPlain ? { folder, files: generated } : { build: folder, options: { ...options, generated } };
}

function readSubstitution(
  object: FluxObject,
  postBuild: Data,
  ownFiles: readonly string[],
): Pick<DeploySpec, 'substitution' | 'takesFrom'> {
  const references = postBuild.get('substituteFrom').items();
  const stores = references.map((reference) => readStore(object, reference, ownFiles));
  const inline = postBuild
    .get('substitute')
    .entries()
    .map(([name, member]): [string, Variable] => [
      name,
      { value: member.string() ?? '', address: below(object.by.address, member.path) },
    ]);
  const stored = stores
    .flatMap((store) => [...(store?.entries ?? [])])
    .map(([name, variable]): [string, Variable] => [name, variable ?? createUnreadableVariable(name)]);
  const variables = Object.fromEntries([...stored, ...inline]);
  const isComplete = stores.every(Boolean);
  // With no variables at all, not even defaults are filled in.
  if (Object.keys(variables).length === 0 && postBuild.get('substituteStrategy').string() !== 'Always') return {};
  const hasSecrets = references.some(
    (reference, index) =>
      reference.get('kind').string() === 'Secret' && [...(stores[index]?.entries.values() ?? [])].some(Boolean),
  );
  return {
    substitution: { variables, isComplete, hasSecrets },
    takesFrom: stores.flatMap((store) => store?.address ?? []),
  };
}
