// Flux as a deployment tool.
import { resolveFrom } from '../../base/paths';
import type { SourceFile } from '../../manifest/source-file';
import { Data } from '../../render/data';
import type { Gap } from '../../render/gap';
import { createPattern, type PathPattern, type RepositoryLookup } from '../path-patterns';
import type { WorkspaceFiles } from '../sources';
import {
  readData,
  type Declaration,
  type DeclaredObject,
  type DeployedFolder,
  type DeploymentTool,
  type StoreReference,
} from '../tool';
import { DEFAULT_VALUES_KEY, planHelmRelease } from './helm-release';
import { BUILD_OPTIONS, planKustomization } from './kustomization';
import { BOOTSTRAP_NAME } from './references';

const TOOLKIT = 'toolkit.fluxcd.io';
const SOURCE_KEY = /^(?:chart|version|path|sourceRef|chartRef)$/;
/** Below these keys, a name such as `path` does not select the source. */
const OTHER_SECTION = /^(?:metadata|status|values|patches|postRenderers|postBuild|driftDetection)$/;
/** A patch with one of these words may change a size. */
const SIZE_WORDS = /replica|resources|parallelism|\b(?:hard|limits|delete|remove)\b/i;

export const flux: DeploymentTool = {
  kinds: [
    { group: `kustomize.${TOOLKIT}`, kind: 'Kustomization', role: 'deployer', deploysFolders: true, namingPriority: 2 },
    { group: `helm.${TOOLKIT}`, kind: 'HelmRelease', role: 'deployer', namingPriority: 1 },
    { group: `source.${TOOLKIT}`, role: 'source' },
    { group: '', kind: 'ConfigMap', role: 'store' },
    { group: '', kind: 'Secret', role: 'store' },
  ],
  findDeclarations: listGeneratedArtifacts,
  plan: (deployer) => (deployer.by.kind === 'HelmRelease' ? planHelmRelease(deployer) : [planKustomization(deployer)]),
  listPaths,
  isSourceField: (keys) => keys.some((key) => SOURCE_KEY.test(key)) && !keys.some((key) => OTHER_SECTION.test(key)),
  listStoreReferences,
  describeFolder,
  mayReadOutput: (output) => output.includes(`${TOOLKIT}/`),
  valueHolders: /fluxcd\.io\//,
  annotations: /^[\w.-]*fluxcd\.io\//,
  bootstrapFolder: BOOTSTRAP_NAME,
  buildOptions: BUILD_OPTIONS,
};

/** Each artifact of an ArtifactGenerator becomes an ExternalArtifact in the cluster, which deployers refer to. */
function listGeneratedArtifacts(file: SourceFile): DeclaredObject[] {
  return file.manifests.flatMap(({ manifest, index }) =>
    manifest.objects.flatMap(({ group, kind, namespace, origin: { path } }) => {
      if (group !== 'source.extensions.fluxcd.io' || kind !== 'ArtifactGenerator') return [];
      const artifacts = Data.parse(manifest.text).items(...path, 'spec', 'artifacts');
      return artifacts.map((artifact): DeclaredObject => ({
        role: 'source',
        kind: 'ExternalArtifact',
        name: artifact.string('name') ?? '',
        namespace: namespace?.value,
        address: { ...file.name, index, path },
        manifest,
      }));
    }),
  );
}

function listPaths(deployer: Data, findRepository: RepositoryLookup, gap?: Gap): PathPattern[] {
  // A deployer has one source. If that is a remote one, the deployer names nothing in this repository.
  const root = gap?.remote ? undefined : findRepository(undefined);
  if (deployer.string('kind') === 'Kustomization')
    return createPattern('tree', root, deployer.string('spec', 'path') ?? '.');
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
    rewriteNotice: mayChangeSizes ? "Flux's own patches may change that." : undefined,
  };
}
