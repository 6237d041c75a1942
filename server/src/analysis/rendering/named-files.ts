// Decides which files may reach a target that is not counted. When in doubt, the answer is that a file may.
// A deployer is an object that deploys others, such as an Argo CD Application or a Flux HelmRelease.
import { startsWith } from '../../base/collections';
import { getFolder, isInsideAny, listAncestors } from '../../base/paths';
import { deploysByOtherTool, isDeployer, listDeclarations, mayHoldDeployer } from '../../deploy/declarations';
import { readData } from '../../deploy/declared-object';
import { listPathsInText, matchesPattern, type PathPattern } from '../../deploy/path-patterns';
import type { Declaration } from '../../deploy/tool';
import type { SourceDocument } from '../../kubernetes/objects/origin';
import type { SourceFile } from '../../manifest/source-file';
import type { Deployment } from '../../render/deployment';
import type { Gap } from '../../render/gap';
import { toCanonicalUrl } from '../../render/remotes';
import type { Renderable } from '../../render/renderer';
import { findRendererByEntryFile } from '../../render/renderers';
import type { AnalysisContext } from '../context';
import { findRepository } from '../workspace/planning';
import { createLocator } from '../workspace/project-index';
import { findSource, listUserPaths } from '../workspace/workspace';
import { getFileView } from './file-view';
import type { Uncounted } from './not-counted';

/** Whether a file is a source of the render that produces a deployer, or holds values that the deployer takes. */
export function isUpstreamOf(context: AnalysisContext, deployment: Deployment, path: string): boolean {
  const { layout, declared } = context.workspace;
  const { by, takesFrom = [], environment } = deployment;
  const fed = layout.listDownstreamRenders(path);
  if (fed.some(({ id }) => id === by?.address.render)) return true;
  if (takesFrom.some(({ file, render }) => (render ? fed.some(({ id }) => id === render) : file === path))) return true;
  // A deployer whose source was not found has not looked up its ConfigMaps and Secrets, so `takesFrom` lacks them.
  const deployments = [...layout.getPlacements(path), ...fed.map((renderable) => renderable.deployment)];
  const isInEnvironment = deployments.some((candidate) => candidate?.environment === environment);
  const stores = isInEnvironment ? (declared.get(path)?.filter(({ role }) => role === 'store') ?? []) : [];
  const deployer = stores.length > 0 ? findDeployer(context, deployment) : undefined;
  const references = deployer?.tool.listStoreReferences?.(deployer) ?? [];
  return references.some((reference) => stores.some(({ name }) => name === reference.name));
}

/** Whether the render of an uncounted target reads a file, or one of its deployers has a path to the file. */
export function isNamedBy(
  context: AnalysisContext,
  uncounted: Uncounted,
  path: string,
  isRelevant: (pattern: PathPattern) => boolean = () => true,
): boolean {
  const { renderable } = uncounted;
  if (renderable && isReadByRender(context, renderable, path)) return true;
  return context
    .once(listPatterns, uncounted)
    .some((pattern) => isRelevant(pattern) && leadsTo(context, pattern, path));
}

/** Whether a file that does not parse names `path`, as a kustomization or through a deployer. */
export function isNamedByUnparsedFile(context: AnalysisContext, file: string, path: string): boolean {
  return context.once(listPatternsInFile, file).some((pattern) => leadsTo(context, pattern, path));
}

/** Whether a tool that is not followed, such as a template of deployers, names a file. */
export function isNamedByOtherTool(context: AnalysisContext, path: string): boolean {
  return context.once(listPatternsOfOtherTools, undefined).some((pattern) => leadsTo(context, pattern, path));
}

export function isReadByRender(
  { workspace: { layout } }: AnalysisContext,
  renderable: Renderable,
  path: string,
): boolean {
  const { files, folders } = renderable.data;
  return layout.listRendersWithSource(path).includes(renderable) || isInsideAny(path, [...files, ...folders]);
}

/** Returns the declarations in a file, or in the output of a render. */
export function listDeclarationsAround(context: AnalysisContext, document: SourceDocument): readonly Declaration[] {
  const { workspace } = context;
  const output = document.render === undefined ? undefined : findSource(workspace, document)?.source;
  return output ? context.once(listInOutput, output) : (workspace.declared.get(document.file) ?? []);
}

function listInOutput({ services }: AnalysisContext, output: SourceFile): Declaration[] {
  return listDeclarations(output, services.memo);
}

/** Returns the object that declares a deployment. For a generated deployer, that is its generator. */
export function findDeployer(context: AnalysisContext, { by }: Deployment): Declaration | undefined {
  if (!by) return undefined;
  return listDeclarationsAround(context, by.address).findLast(
    ({ address }) => address.index === by.address.index && startsWith(by.address.path, address.path),
  );
}

function leadsTo(context: AnalysisContext, pattern: PathPattern, path: string): boolean {
  if (pattern.kind === 'file') return matchesPattern(pattern, path);
  const folders = context.once(listFoldersDeploying, path);
  const candidates =
    pattern.kind === 'tree' ? [getFolder(path), ...folders].flatMap((folder) => [...listAncestors(folder)]) : folders;
  return candidates.some((folder) => matchesPattern(pattern, folder));
}

function listFoldersDeploying({ workspace }: AnalysisContext, path: string): string[] {
  return workspace.layout.catalog.listFoldersDeploying(path);
}

function listPatterns(context: AnalysisContext, { renderable, deployment, gap, isPartial }: Uncounted): PathPattern[] {
  if (renderable) return isPartial ? [] : listPatternsInSources(context, renderable);
  if (deployment?.namedPaths)
    return deployment.namedPaths.flatMap((text) =>
      (['file', 'folder'] as const).map((kind) => ({ kind, text, isPerCluster: false })),
    );
  const deployer = deployment && findDeployer(context, deployment);
  return deployer ? listPatternsOfDeployer(context, deployer, deployment.home, gap) : [];
}

function listPatternsOfOtherTools(context: AnalysisContext): PathPattern[] {
  const { inputs, projects, layout } = context.workspace;
  return listUserPaths(inputs).flatMap((file) => {
    const text = getFileView(context).getText(file) ?? inputs.searchedTexts.get(file) ?? '';
    const isOther =
      deploysByOtherTool(file, text) && !projects.isIgnored(file) && layout.listRendersWithSource(file).length === 0;
    return isOther ? listPathsInText(text, findRepository(context.workspace, file).root) : [];
  });
}

/** A render that has no output might have produced deployers, so the paths in its sources count. */
function listPatternsInSources(context: AnalysisContext, { sources }: Renderable): PathPattern[] {
  const files = [...sources.files, ...sources.folders.flatMap((folder) => getFileView(context).listFiles(folder))];
  return files.flatMap((file) => context.once(listPatternsInFile, file));
}

function listPatternsInFile(context: AnalysisContext, file: string): PathPattern[] {
  const { workspace } = context;
  const text = getFileView(context).getText(file) ?? '';
  const guessedPaths = (findRendererByEntryFile(file)?.guessNamedPaths?.(file, text) ?? []).flatMap((path) =>
    (['file', 'folder'] as const).map((kind) => ({ kind, text: path, isPerCluster: false })),
  );
  const deployers = workspace.declared.get(file)?.filter(isDeployer) ?? [];
  if (deployers.length === 0 && !mayHoldDeployer(text)) return guessedPaths;
  const unparsed =
    workspace.files.get(file)?.source.manifests.filter(({ manifest }) => manifest.objects.length === 0) ?? [];
  const texts = deployers.length > 0 ? unparsed.map(({ manifest }) => manifest.text) : [text];
  return [
    ...guessedPaths,
    ...deployers.flatMap((deployer) => listPatternsOfDeployer(context, deployer, file)),
    ...texts.flatMap((unparsedText) => listPathsInText(unparsedText, findRepository(workspace, file).root)),
  ];
}

function listPatternsOfDeployer(
  { workspace }: AnalysisContext,
  deployer: Declaration,
  home: string,
  gap?: Gap,
): PathPattern[] {
  const { root, urls } = findRepository(workspace, home);
  const findFolder = (url: string | undefined): string | undefined => {
    // A URL that is absent or has a placeholder may be that of the deployer's own repository.
    if (url === undefined || /\{\{|\$\{/.test(url)) return root;
    const { folder, isMapped } = createLocator(workspace.projects, workspace.inputs.cache)(
      { type: 'git', url, version: '' },
      home,
    );
    if (isMapped) return folder;
    return urls.length === 0 || urls.some((localUrl) => toCanonicalUrl(localUrl) === toCanonicalUrl(url))
      ? root
      : undefined;
  };
  return deployer.tool.listPaths(readData(deployer), findFolder, gap);
}
