// Flux as a deployment tool.
import { resolveFrom } from '../../base/paths';
import type { Data } from '../../render/data';
import type { Gap } from '../../render/gap';
import { readData } from '../declared-object';
import { createPattern, listPathsInText, type PathPattern, type RepositoryLookup } from '../path-patterns';
import type { WorkspaceFiles } from '../sources';
import type { Declaration, DeployedFolder, DeployerObject, DeploymentTool, DeploySpec, StoreReference } from '../tool';
import { listGeneratedArtifacts } from './generated-artifacts';
import { DEFAULT_VALUES_KEY, planHelmRelease } from './helm-release';
import { OPERATOR_GROUP, PROVIDER_KIND } from './input-sets';
import { listSyncSources, planSync } from './instance';
import { BUILD_OPTIONS, planKustomization } from './kustomization';
import { BOOTSTRAP_NAME } from './references';
import { joinTemplates, planResourceSet } from './resource-set';

const TOOLKIT = 'toolkit.fluxcd.io';
const SOURCE_KEY = /^(?:chart|version|path|sourceRef|chartRef|sync|inputsFrom)$/;
/** Below these keys, a name such as `path` does not select the source. */
const OTHER_SECTION = /^(?:metadata|status|values|patches|postRenderers|postBuild|driftDetection)$/;
/** A patch with one of these words may change a size. */
const SIZE_WORDS = /replica|resources|parallelism|\b(?:hard|limits|delete|remove)\b/i;

export const flux: DeploymentTool = {
  kinds: [
    { group: `kustomize.${TOOLKIT}`, kind: 'Kustomization', role: 'deployer', deploysFolders: true, namingPriority: 2 },
    { group: `helm.${TOOLKIT}`, kind: 'HelmRelease', role: 'deployer', namingPriority: 1 },
    { group: `source.${TOOLKIT}`, kind: 'GitRepository', role: 'source', holdsValues: true },
    { group: `source.${TOOLKIT}`, role: 'source' },
    { group: OPERATOR_GROUP, kind: 'FluxInstance', role: 'deployer', deploysFolders: true, namingPriority: 2 },
    { group: OPERATOR_GROUP, kind: 'ResourceSet', role: 'deployer', deploysFolders: true, namingPriority: 1 },
    { group: OPERATOR_GROUP, kind: PROVIDER_KIND, role: 'source', holdsValues: true },
    { group: '', kind: 'ConfigMap', role: 'store' },
    { group: '', kind: 'Secret', role: 'store' },
  ],
  findDeclarations: (file) =>
    file.text.includes('fluxcd.') ? [...listGeneratedArtifacts(file), ...listSyncSources(file)] : [],
  plan,
  listPaths,
  isSourceField: (keys) => keys.some((key) => SOURCE_KEY.test(key)) && !keys.some((key) => OTHER_SECTION.test(key)),
  listStoreReferences,
  describeFolder,
  mayReadOutput: (output) => [TOOLKIT, OPERATOR_GROUP].some((group) => output.includes(`${group}/`)),
  valueHolders: /fluxcd\.(?:controlplane\.)?io\//,
  annotations: /^[\w.-]*fluxcd\.(?:controlplane\.)?io\//,
  bootstrapFolder: BOOTSTRAP_NAME,
  buildOptions: BUILD_OPTIONS,
};

function plan(deployer: DeployerObject): DeploySpec[] {
  const { kind } = deployer.by;
  if (kind === 'ResourceSet') return planResourceSet(deployer);
  if (kind === 'FluxInstance') return planSync(deployer, deployer.data.get('spec'));
  return kind === 'HelmRelease' ? planHelmRelease(deployer) : [planKustomization(deployer)];
}

function listPaths(deployer: Data, findRepository: RepositoryLookup, gap?: Gap): PathPattern[] {
  // A deployer has one source. If that is a remote one, the deployer names nothing in this repository.
  const root = gap?.remote ? undefined : findRepository(undefined);
  const kind = deployer.string('kind');
  if (kind === 'ResourceSet') return listPathsInText(joinTemplates(deployer), root);
  if (kind === 'FluxInstance') return createPattern('tree', root, deployer.string('spec', 'sync', 'path'));
  if (kind === 'Kustomization') return createPattern('tree', root, deployer.string('spec', 'path') ?? '.');
  const chart = deployer.get('spec', 'chart', 'spec');
  return [
    ...createPattern('folder', root, chart.string('chart')),
    ...chart.strings('valuesFiles').flatMap((file) => createPattern('file', root, file)),
  ];
}

function listStoreReferences(deployer: Declaration): StoreReference[] {
  // Most deployers have no such reference, and need not be parsed.
  if (!/(?:values|substitute)From/.test(deployer.text)) return [];
  const spec = readData(deployer).get('spec');
  return [...spec.items('valuesFrom'), ...spec.items('postBuild', 'substituteFrom')].flatMap((reference) => {
    const [name, key = DEFAULT_VALUES_KEY, targetPath] = reference.stringsAt('name', 'valuesKey', 'targetPath');
    return name === undefined ? [] : { name, key, targetPath };
  });
}

/** Describes the folder of a Kustomization that takes its files from this repository. */
function describeFolder(deployer: Declaration, workspace: WorkspaceFiles): DeployedFolder | undefined {
  if (deployer.kind !== 'Kustomization') return undefined;
  const spec = readData(deployer).get('spec');
  const [path, namespace] = spec.stringsAt('path', 'targetNamespace');
  if (path === undefined || (spec.string('sourceRef', 'name') ?? BOOTSTRAP_NAME) !== BOOTSTRAP_NAME) return undefined;
  const mayChangeSizes =
    spec.get('components').present ||
    spec.entries().some(([key, { value }]) => key.startsWith('patches') && SIZE_WORDS.test(JSON.stringify(value)));
  return {
    folder: resolveFrom(workspace.findRepository(deployer.address.file).root, `./${path}`),
    namespace: namespace?.includes('$') ? undefined : namespace,
    rewriteNotice: mayChangeSizes
      ? 'Assumes that the patches and components in the Flux Kustomization do not change these values.'
      : undefined,
  };
}
