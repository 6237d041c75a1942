// Which files may reach a target that is not counted. In doubt, a file may.
import { groupByEach } from '../../base/collections';
import { ancestorsOf, folderOf, isInside, nearestTo, relativeTo, resolveFrom } from '../../base/paths';
import { dataOf, declaredIn, isDeployer, mayHoldDeployer, type Declared } from '../../deploy/declared';
import { deploysByOtherTool } from '../../deploy/other-tools';
import {
  listArgoPaths,
  listFluxPaths,
  listPathsInText,
  matchesPattern,
  type PathPattern,
} from '../../deploy/path-patterns';
import type { Deployment } from '../../render/deployment';
import { DEFAULTS_FILE } from '../../render/helm/chart';
import { isKustomizationFile } from '../../render/kustomize/kustomization';
import { canonicalUrl } from '../../render/remotes';
import type { Renderable } from '../../render/renderer';
import type { AnalysisContext } from '../context';
import { locatorOf } from '../workspace/locator';
import { pathsIn, sourceAround } from '../workspace/workspace';
import { fileViewOf } from './file-view';
import type { Uncounted } from './not-counted';

/** Whether a file is a source of the render that produces a deployer, or holds values that the deployer takes. */
export function isUpstreamOf(context: AnalysisContext, deployment: Deployment, path: string): boolean {
  const { layout, declared } = context.workspace;
  const { by, takesFrom = [], environment } = deployment;
  const fed = layout.fedBy(path);
  if (fed.some(({ id }) => id === by?.address.render)) return true;
  if (takesFrom.some(({ file, render }) => (render ? fed.some(({ id }) => id === render) : file === path))) return true;
  // A HelmRelease whose chart is not at hand has not looked up its valuesFrom.
  const isInEnvironment = [...layout.placementsOf(path), ...fed.map((one) => one.deployment)].some(
    (one) => one?.environment === environment,
  );
  const stores = isInEnvironment ? (declared.get(path)?.filter(({ role }) => role === 'store') ?? []) : [];
  const deployer = stores.length > 0 ? findDeployer(context, deployment) : undefined;
  const references = deployer ? dataOf(deployer).get('spec', 'valuesFrom').items() : [];
  return references.some((reference) => stores.some(({ name }) => name === reference.get('name').string()));
}

/** Whether the render of an uncounted target reads a file, or one of its deployers has a path that leads to the file. */
export function isNamedBy(
  context: AnalysisContext,
  uncounted: Uncounted,
  path: string,
  isRelevant: (pattern: PathPattern) => boolean = () => true,
): boolean {
  const { renderable } = uncounted;
  if (renderable && reads(context, renderable, path)) return true;
  return context.once(listPatterns, uncounted).some((one) => isRelevant(one) && leadsTo(context, one, path));
}

/** The same for a kustomization that does not parse, or the deployers in any file that does not. */
export function isNamedByUnparsedFile(context: AnalysisContext, file: string, path: string): boolean {
  return context.once(listPatternsInFile, file).some((pattern) => leadsTo(context, pattern, path));
}

/** Whether a tool that is not followed, such as Helmfile, names a file. */
export function isNamedByOtherTool(context: AnalysisContext, path: string): boolean {
  return context.once(listPatternsOfOtherTools, undefined).some((pattern) => leadsTo(context, pattern, path));
}

function listPatternsOfOtherTools(context: AnalysisContext): PathPattern[] {
  const { inputs, projects, layout } = context.workspace;
  return pathsIn(inputs).flatMap((file) => {
    const text = fileViewOf(context).textOf(file) ?? inputs.searched.get(file) ?? '';
    const isOther = deploysByOtherTool(file, text) && !projects.isIgnored(file) && layout.withSource(file).length === 0;
    return isOther ? listPathsInText(text, findRepository(context, undefined, file)) : [];
  });
}

/** A syntax error may hide entries from the parser, so any word may be the path of a file or a base. */
function listPatternsInKustomization(context: AnalysisContext, file: string): PathPattern[] {
  const words = (fileViewOf(context).textOf(file) ?? '').replace(/(?:^|\s)#.*/g, '').match(/[^\s"',:*[\]{}]+/g) ?? [];
  return words.flatMap((word) =>
    (['file', 'folder'] as const).map((kind) => ({
      kind,
      text: resolveFrom(folderOf(file), word),
      isPerCluster: false,
    })),
  );
}

function reads({ workspace: { layout } }: AnalysisContext, renderable: Renderable, path: string): boolean {
  const { files, folders } = renderable.data;
  return layout.withSource(path).includes(renderable) || [...files, ...folders].some((one) => isInside(path, one));
}

function leadsTo(context: AnalysisContext, pattern: PathPattern, path: string): boolean {
  if (pattern.kind === 'file') return matchesPattern(pattern, path);
  const folders = context.once(listFoldersDeploying, path);
  return (
    pattern.kind === 'tree' ? [folderOf(path), ...folders].flatMap((one) => [...ancestorsOf(one)]) : folders
  ).some((folder) => matchesPattern(pattern, folder));
}

/** The charts and kustomizations that read a file without being told to, and otherwise the folder of a plain file. */
function listFoldersDeploying(context: AnalysisContext, path: string): string[] {
  const { charts, builds } = context.workspace.layout.catalog;
  const folder = folderOf(path);
  const around = [...ancestorsOf(folder)].filter((one) => charts.has(one));
  const isPartOfChart = (chart: string): boolean =>
    path === `${chart}/${DEFAULTS_FILE}` || /^(?:Chart\.|templates\/|charts\/)/.test(relativeTo(chart, path));
  const byFile = context.once(indexKustomizations, undefined);
  return [
    ...around.filter(isPartOfChart),
    ...[path, ...around.filter(isPartOfChart)].flatMap((one) => byFile.get(one) ?? []),
    ...(around.length > 0 || builds.has(folder) ? [] : [folder]),
  ];
}

/** The folders of all kustomizations, by each file and chart that their builds read. */
function indexKustomizations({ workspace: { summaries, layout } }: AnalysisContext): Map<string, string[]> {
  const { builds } = layout.catalog;
  const folders = summaries.keys().map(folderOf);
  return groupByEach(
    folders.filter((folder) => builds.has(folder)),
    (folder) => {
      const { sources, data } = builds.build(folder);
      return [...sources.files, ...sources.folders, ...data.files];
    },
  );
}

function listPatterns(context: AnalysisContext, { renderable, deployment, gap, isPartial }: Uncounted): PathPattern[] {
  if (renderable) return isPartial ? [] : listPatternsInSources(context, renderable);
  const deployer = deployment && findDeployer(context, deployment);
  // A Flux object has one source, so nothing in this repository is named if that source is a remote one.
  if (!deployer || (deployer.role === 'flux' && gap.remote)) return [];
  return listPatternsOfDeployer(context, deployer, deployment.home);
}

/** A render that has no output may have produced deployers. */
function listPatternsInSources(context: AnalysisContext, { sources }: Renderable): PathPattern[] {
  const files = [...sources.files, ...sources.folders.flatMap((folder) => fileViewOf(context).filesIn(folder))];
  return files.flatMap((file) => context.once(listPatternsInFile, file));
}

function listPatternsInFile(context: AnalysisContext, file: string): PathPattern[] {
  const ofKustomization = isKustomizationFile(file) ? listPatternsInKustomization(context, file) : [];
  return [...ofKustomization, ...listPatternsOfDeployersIn(context, file)];
}

function listPatternsOfDeployersIn(context: AnalysisContext, file: string): PathPattern[] {
  const { files, declared } = context.workspace;
  const text = fileViewOf(context).textOf(file) ?? '';
  if (!mayHoldDeployer(text)) return [];
  const deployers = declared.get(file)?.filter(isDeployer) ?? [];
  const unparsed = files.get(file)?.source.manifests.filter(({ manifest }) => manifest.objects.length === 0) ?? [];
  const texts = deployers.length > 0 ? unparsed.map(({ manifest }) => manifest.text) : [text];
  return [
    ...deployers.flatMap((deployer) => listPatternsOfDeployer(context, deployer, file)),
    ...texts.flatMap((one) => listPathsInText(one, findRepository(context, undefined, file))),
  ];
}

function listPatternsOfDeployer(context: AnalysisContext, deployer: Declared, home: string): PathPattern[] {
  const data = dataOf(deployer);
  if (deployer.role === 'argo') return listArgoPaths(data, (url) => findRepository(context, url, home));
  return listFluxPaths(data, findRepository(context, undefined, home) ?? '');
}

/** A URL that is absent or has a placeholder may be that of the repository that contains `home`. */
function findRepository({ workspace }: AnalysisContext, url: string | undefined, home: string): string | undefined {
  const { inputs, projects } = workspace;
  const around = inputs.repositories.filter((one) => isInside(home, one.root));
  const [{ root, urls } = { root: projects.repositoryOf(home), urls: [] }] = nearestTo(home, around, (one) => one.root);
  if (url === undefined || /\{\{|\$\{/.test(url)) return root;
  const { folder, isMapped } = locatorOf(projects, inputs.cache)({ type: 'git', url, version: '' }, home);
  if (isMapped) return folder;
  return urls.length === 0 || urls.some((one) => canonicalUrl(one) === canonicalUrl(url)) ? root : undefined;
}

/** For an Application that a set generates, the set. */
function findDeployer({ workspace }: AnalysisContext, { by }: Deployment): Declared | undefined {
  if (!by) return undefined;
  const { file, render, index } = by.address;
  const output = render === undefined ? undefined : sourceAround(workspace, by.address)?.source;
  const candidates = output ? declaredIn(output) : (workspace.declared.get(file) ?? []);
  return candidates.findLast(
    ({ address }) => address.index === index && address.path.every((key, depth) => by.address.path[depth] === key),
  );
}
