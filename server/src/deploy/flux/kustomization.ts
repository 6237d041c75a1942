// Works out what a Flux Kustomization deploys.
import { getFolder, isInside, listAncestors, relativeTo, resolveFrom } from '../../base/paths';
import { childAddress } from '../../render/address';
import type { Data } from '../../render/data';
import type { Variable } from '../../render/deployment';
import { failedGap, isGap, unsupportedGap } from '../../render/gap';
import { helm } from '../../render/helm/renderer';
import type { BuildOptions, PatchOptions } from '../../render/kustomize/build';
import { KUSTOMIZATION_NAMES } from '../../render/kustomize/kustomization';
import { kustomize } from '../../render/kustomize/renderer';
import type { WorkspaceFiles } from '../sources';
import type { DeployerObject, DeploySource, DeploySpec } from '../tool';
import { findArtifact, readCluster, readStore } from './references';
import { findExcludedInput, type Artifact } from './source-ignore';
import { createUnreadableVariable, substituteVariables } from './substitute';

/** The fields that a kustomization has under the same name. The last two are gone from Flux's current API. */
const KUSTOMIZE_FIELDS = ['namePrefix', 'nameSuffix', 'patches', 'patchesStrategicMerge', 'patchesJson6902'];
/** The config and the snapshots of Kube Headroom are never meant to be deployed. */
const OWN_FILES = /(?:^|\/)\.kube-headroom[./]/;

/** Flux lets a kustomization name files outside its folder, and takes values from the Secrets that it builds. */
export const BUILD_OPTIONS: BuildOptions = { allowsOutsideFiles: true, keepsSecrets: true };

export function planKustomization(object: DeployerObject): DeploySpec {
  const { sources } = object;
  const spec = object.data.get('spec');
  const [path = '.', namespace] = spec.stringsAt('path', 'targetNamespace');
  const destination = { by: object.by, cluster: readCluster(spec), namespace, forcesNamespace: true };
  const artifact = findArtifact(object, spec.get('sourceRef'), path);
  if (isGap(artifact)) return { ...destination, source: { gap: artifact } };
  const folder = sources.resolveFolder(artifact, path);
  if (typeof folder !== 'string') return { ...destination, source: { gap: folder } };
  const source = resolveSource(object, folder, artifact);
  const builtFiles = 'renderable' in source ? source.renderable.sources.files : [];
  const existingFiles = builtFiles.filter((file) => sources.workspace.exists(file));
  const gap = findExcludedInput(artifact, existingFiles);
  if (gap) return { ...destination, source: { gap, claimedFolder: folder } };
  return { ...destination, source, assumption: artifact.assumption, ...readSubstitution(object, builtFiles) };
}

/** Reads the kustomization fields of `holder`, which is a Kustomization's `spec` or a post renderer. */
export function readPatchOptions({ by }: DeployerObject, holder: Data, extra: object = {}): PatchOptions | undefined {
  const written = holder
    .entries()
    .filter(([key, member]) => KUSTOMIZE_FIELDS.includes(key) && (member.string() ?? member.items().length > 0))
    .map(([key, member]) => [key, member.string() ?? member.items().map(toTextPatch)] as const);
  const fields = { ...Object.fromEntries(written), ...extra };
  return Object.keys(fields).length > 0 ? { fields, address: childAddress(by.address, holder.path) } : undefined;
}

/** Flux's oldest API has patches as data, where kustomize needs text. */
function toTextPatch(patch: Data): unknown {
  if (patch.get('kind').present) return JSON.stringify(patch.value, undefined, 1);
  const { value } = patch.get('patch');
  return Array.isArray(value) ? { target: patch.get('target').value, patch: JSON.stringify(value) } : patch.value;
}

function resolveSource(object: DeployerObject, folder: string, artifact: Artifact): DeploySource {
  const { workspace } = object.sources;
  const builds = workspace.catalog.get(kustomize);
  const spec = object.data.get('spec');
  const toFolder = (entry: string): string => object.sources.requestFolder(resolveFrom(folder, entry));
  const components = spec
    .strings('components')
    .filter((entry) => !spec.get('ignoreMissingComponents').isTrue || builds.has(toFolder(entry)));
  const added = readPatchOptions(object, spec, components.length > 0 ? { components } : {});
  const options = { added, components: components.map(toFolder), ...BUILD_OPTIONS };
  if (hasKustomization(folder, artifact, workspace)) return { renderable: builds.build(folder, options) };

  if (artifact.includedFolders?.some((included) => isInside(included, folder) || isInside(folder, included)))
    return { gap: unsupportedGap('its path contains files from another repository (spec.include of its source)') };
  const generated = listGeneratedResources(folder, artifact, workspace);
  if (generated.length === 0) return { gap: failedGap(`its path ${spec.string('path') ?? '.'} contains no manifests`) };
  // If Flux has nothing to patch, substitute or build, the files are checked as they are, without a render.
  const isPlain = !added && !spec.get('postBuild').present && !generated.some((path) => builds.has(path));
  return isPlain ? { files: generated } : { renderable: builds.build(folder, { ...options, generated }) };
}

/** A kustomization that Flux generates lists each subfolder that has its own, and every other YAML file. */
function listGeneratedResources(root: string, artifact: Artifact, workspace: WorkspaceFiles): string[] {
  const charts = workspace.catalog.get(helm);
  const resources = workspace
    .listManifestFiles(root)
    .filter((file) => !artifact.isExcluded?.(file))
    .flatMap((file) => {
      const folders = [...listAncestors(getFolder(file))].filter((folder) => isInside(folder, root));
      const outermost = folders.findLast((folder) => hasKustomization(folder, artifact, workspace));
      const isSkipped = OWN_FILES.test(relativeTo(root, file)) || folders.some((folder) => charts.has(folder));
      return outermost ?? (/\.ya?ml$/.test(file) && !isSkipped ? file : []);
    });
  return [...new Set(resources)];
}

function hasKustomization(folder: string, { isExcluded }: Artifact, workspace: WorkspaceFiles): boolean {
  const isPackaged = (file: string): boolean => workspace.readText(file) !== undefined && !isExcluded?.(file);
  const files = KUSTOMIZATION_NAMES.map((name) => `${folder}/${name}`);
  return workspace.catalog.get(kustomize).has(folder) && files.some(isPackaged);
}

/** Reads the variables of `postBuild`. A Kustomization may take them from a ConfigMap among its own `builtFiles`. */
function readSubstitution(object: DeployerObject, builtFiles: readonly string[]): Partial<DeploySpec> {
  const postBuild = object.data.get('spec', 'postBuild');
  const references = postBuild.items('substituteFrom');
  const stores = references.map((reference) => readStore(object, reference, builtFiles));
  const storedVariables = stores
    .flatMap((store) => [...(store?.entries ?? [])])
    .map(([name, variable]) => [name, variable ?? createUnreadableVariable(name)] as const);
  const toVariable = (member: Data): Variable => ({
    value: member.string() ?? '',
    address: childAddress(object.by.address, member.path),
  });
  const inlineVariables = postBuild.entries('substitute').map(([name, member]) => [name, toVariable(member)] as const);
  const variables = Object.fromEntries([...storedVariables, ...inlineVariables]);
  // Without any variables, Flux does not even fill in defaults.
  if (Object.keys(variables).length === 0 && postBuild.string('substituteStrategy') !== 'Always') return {};
  const secrets = stores.filter((_, index) => references[index]?.string('kind') === 'Secret');
  const hasSecrets = secrets.some((secret) => [...(secret?.entries.values() ?? [])].some(Boolean));
  return {
    substitution: { variables, isComplete: stores.every(Boolean), hasSecrets, apply: substituteVariables },
    takesFrom: stores.flatMap((store) => store?.address ?? []),
  };
}
