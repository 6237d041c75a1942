// Keeps the plan of what is deployed in step with the files and the outputs that it is made from.
import { compareText, getOrCreate, groupBy, groupByEach, isDeepEqual } from '../../base/collections';
import type { Memo } from '../../base/memo';
import { isInside, isInsideAny, selectNearest } from '../../base/paths';
import type { Task } from '../../base/task';
import { isHeadroomFile } from '../../config/project-files';
import { listDeclarations, mayChangePlan, toUnparsedFile } from '../../deploy/declarations';
import { findExampleFolder, listExampleFolders, mayAffectExampleFolders } from '../../deploy/examples';
import type { PlanInputs } from '../../deploy/expansion';
import { createPlan, type Plan } from '../../deploy/plan';
import type { Repository, TextDeriver } from '../../deploy/sources';
import type { Declaration } from '../../deploy/tool';
import { DEPLOYMENT_TOOLS } from '../../deploy/tools';
import { changesGuesses } from '../../deploy/values/guess';
import { mayBeParameterFile } from '../../manifest/openshift';
import type { Deployment } from '../../render/deployment';
import { NOT_RENDERED } from '../../render/gap';
import type { RenderResult } from '../../render/job';
import { isFetchedPath } from '../../render/remotes';
import { getHomeFile, type Renderable } from '../../render/renderer';
import type { Catalog } from '../../render/renderers';
import { findConfiguredEnvironment } from '../../targets/bindings';
import type { PathRule } from '../../targets/project';
import { getVerbatimText, isUnsaved, type Inputs } from '../inputs';
import { createLocator, type ProjectIndex } from './project-index';
import type { ParsedFile, WorkspaceReader } from './reader';
import { listPathsBelow, type Workspace } from './workspace';

/** The parts of the workspace that are known before the plan is made, and the reader of this update. */
interface PlanBasis extends Pick<Workspace, 'inputs' | 'projects' | 'declared'> {
  readonly reader: WorkspaceReader;
}

/**
 * Returns the declarations (deployers, such as Argo CD Applications, and the objects that they refer to) by file,
 * updated for the files just parsed and for changes to unparsed files.
 */
export function updateDeclarations(
  previous: Workspace,
  parsed: ReadonlyMap<string, ParsedFile | undefined>,
  { inputs, projects, reader }: Omit<PlanBasis, 'declared'>,
): Workspace['declared'] {
  let { declared } = previous;
  // A changed config may start or stop ignoring any file.
  const unparsed = projects === previous.projects ? [] : inputs.searchedTexts.keys();
  for (const path of new Set([
    ...parsed.keys(),
    ...inputs.searchedTexts.changedSince(previous.inputs.searchedTexts),
    ...unparsed,
  ])) {
    const [file, text] = [
      parsed.has(path) ? parsed.get(path) : previous.files.get(path),
      inputs.searchedTexts.get(path),
    ];
    const source = projects.isIgnored(path)
      ? undefined
      : (file?.source ?? (text ? toUnparsedFile(path, text) : undefined));
    const isHalfTyped = source?.manifests.some(({ manifest }) => manifest.syntaxError) && isUnsaved(inputs, path);
    // While a deployer is half typed, its last version stays in the plan.
    if (isHalfTyped && declared.get(path)) continue;
    const declarations = source ? listDeclarations(source, reader.memo) : [];
    if (!areSameDeclarations(declarations, declared.get(path)))
      declared = declared.with(path, declarations.length > 0 ? declarations : undefined);
  }
  return declared;
}

/** Whether anything that the last plan was made from has changed, other than the catalog. */
export function isPlanOutdated(previous: Workspace, basis: PlanBasis, edited: readonly string[]): boolean {
  const { inputs, declared, reader } = basis;
  const { plan, catalog } = previous.layout;
  const before = previous.inputs;
  const hasRelevantDeclaration = (path: string): boolean =>
    [declared, previous.declared].some((byFile) =>
      byFile.get(path)?.some(({ role }) => role !== 'store' || plan.readsStores),
    );
  const isCreatedOrDeleted = (path: string): boolean =>
    (inputs.disk.get(path) === undefined) !== (before.disk.get(path) === undefined);
  const affectsTool = (path: string): boolean =>
    DEPLOYMENT_TOOLS.some((tool) => tool.affectsPlan?.(path, getText(before, path), getText(inputs, path)));
  const derivers = [
    createTextDeriver(before, catalog, reader.memo),
    createTextDeriver(inputs, catalog, reader.memo),
  ] as const;
  const changesKeys = (path: string): boolean =>
    changesGuesses(path, derivers, { catalog, readsCharts: plan.readsKeys === 'files and charts' });
  const hasRelevantOutput = (id: string): boolean =>
    [inputs, before].some(
      ({ renders }) => renders.get(id)?.job.isRawOutput ?? canAffectPlan(renders.get(id), reader.memo),
    );
  const mayHoldParameters = (path: string): boolean => mayBeParameterFile(path) || plan.templates.reads.includes(path);
  return (
    (plan.templates.isActive && [...edited, ...inputs.digests.changedSince(before.digests)].some(mayHoldParameters)) ||
    declared.changedSince(previous.declared).some(hasRelevantDeclaration) ||
    edited.some((path) => isCreatedOrDeleted(path) && (plan.listsFolders || mayAffectExampleFolders(path))) ||
    edited.some((path) => plan.reads.sources.files.includes(path)) ||
    (plan.hasDeployers && [...edited, ...inputs.digests.changedSince(before.digests)].some(affectsTool)) ||
    (plan.readsKeys !== 'none' && [...edited, ...inputs.digests.changedSince(before.digests)].some(changesKeys)) ||
    plan.reads.data.files.some((path) => inputs.digests.get(path) !== before.digests.get(path)) ||
    inputs.renders.changedSince(before.renders).some(hasRelevantOutput)
  );
}

/** Makes a new plan. An unchanged renderable or plan keeps its identity, so that memoised results stay valid. */
export function* updatePlan(last: Plan, catalog: Catalog, basis: PlanBasis): Task<Plan> {
  const plan = addPathContexts(yield* createPlan(createPlanInputs(catalog, basis)), basis.projects);
  const lastById = new Map(last.renderables.map((renderable) => [renderable.id, renderable]));
  const renderables = plan.renderables
    .filter(({ file }) => !basis.projects.isIgnored(file))
    .map((renderable) => {
      const earlier = lastById.get(renderable.id);
      return earlier && areSameRenderables(earlier, renderable, basis.reader.memo) ? earlier : renderable;
    });
  const toComparable = (value: Plan): unknown => ({ ...value, renderables: [], placements: [...value.placements] });
  const isSame =
    renderables.length === last.renderables.length &&
    renderables.every((renderable, index) => renderable === last.renderables[index]) &&
    isDeepEqual(toComparable(plan), toComparable(last));
  return isSame ? last : { ...plan, renderables };
}

/** Returns the innermost git checkout around a path, or else the folder that acts as one. */
export function findRepository({ inputs, projects }: Pick<Workspace, 'inputs' | 'projects'>, path: string): Repository {
  const enclosing = inputs.repositories.filter(({ root }) => isInside(path, root));
  return selectNearest(path, enclosing, ({ root }) => root)[0] ?? { root: projects.getRepositoryRoot(path), urls: [] };
}

function areSameDeclarations(left: readonly Declaration[], right: readonly Declaration[] = []): boolean {
  const isSame = ({ manifest, text, address }: Declaration, earlier: Declaration | undefined): boolean =>
    text === earlier?.text && manifest === earlier.manifest && address.index === earlier.address.index;
  return left.length === right.length && left.every((declaration, index) => isSame(declaration, right[index]));
}

function areSameRenderables(left: Renderable, right: Renderable, memo: Memo): boolean {
  if (left === right) return true;
  const haveSameInputs = isDeepEqual(left.sources, right.sources) && isDeepEqual(left.data, right.data);
  return (
    left.configured === right.configured && haveSameInputs && memo.once(serialise, left) === memo.once(serialise, right)
  );
}

function serialise(renderable: Renderable): string {
  return JSON.stringify({ ...renderable, renderer: undefined, sources: undefined, data: undefined });
}

function getText({ buffers, disk }: Inputs, path: string): string | undefined {
  const content = buffers.get(path)?.text ?? disk.get(path);
  return typeof content === 'string' ? content : undefined;
}

function createTextDeriver(inputs: Inputs, catalog: Catalog, memo: Memo): TextDeriver {
  return (derive, path) => {
    const text = getText(inputs, path) ?? getVerbatimText(inputs, path);
    return text === undefined ? undefined : memo.get(memo.slot(catalog, path), derive, { text });
  };
}

function canAffectPlan(result: RenderResult | undefined, memo: Memo): boolean {
  return result !== undefined && !result.job.markers && memo.once(mayHoldDeclarations, result);
}

/** A job keeps its Secrets when its output may supply a source or values to a deployer in another render. */
function mayHoldDeclarations({ job, outcome }: RenderResult): boolean {
  return 'output' in outcome && (job.secrets === 'needed' || mayChangePlan(outcome.output));
}

function createPlanInputs(catalog: Catalog, basis: PlanBasis): PlanInputs {
  const { inputs, projects, declared, reader } = basis;
  const paths = declared.keys().sort(compareText);
  const findRoot = (path: string): string => projects.getProject(path).root;
  const exampleFolders = listExampleFolders(
    inputs.disk.keys().filter((path) => !isFetchedPath(inputs.cache, path)),
    findRoot,
  );
  const examples = new Set(exampleFolders);
  return {
    catalog,
    exampleFolders,
    isHeadroomFile,
    findExampleFolder: (path) => findExampleFolder(path, findRoot(path), examples),
    locate: createLocator(projects, inputs.cache),
    revisions: inputs.revisions,
    declarations: new Map(paths.map((path) => [path, declared.get(path) ?? []])),
    variables: inputs.variables,
    memo: reader.memo,
    listManifestFiles: (folder) => listPathsBelow(inputs.disk, folder),
    listOtherFiles: (folder) => listPathsBelow(inputs.digests, folder),
    exists: (path) => (inputs.disk.get(path) ?? inputs.digests.get(path)) !== undefined,
    readText: (path) => reader.getText(path),
    deriveFromText: createTextDeriver(inputs, catalog, reader.memo),
    isUserFile: (path) => !isFetchedPath(inputs.cache, path) && !projects.isIgnored(path),
    isInWorkspace: (path) => !isFetchedPath(inputs.cache, path) && isInsideAny(path, inputs.roots),
    findProject: (path) => projects.getProject(path),
    findRepository: (path) => findRepository(basis, path),
    *readOutput(renderable) {
      const result = inputs.renders.get(renderable.id);
      if (!result || !canAffectPlan(result, reader.memo)) return undefined;
      const output = yield* reader.readOutput(renderable, result, projects);
      return output && listDeclarations(output, reader.memo);
    },
    readRawOutput({ id }) {
      const outcome = inputs.renders.get(id)?.outcome;
      if (!outcome) return NOT_RENDERED;
      return 'output' in outcome ? outcome.output : { cause: outcome.failure.cause, reason: outcome.failure.message };
    },
  };
}

/** A render or an applied file. Its `rules` are the entries of `paths` in the config that have a kubectl context. */
interface Part {
  readonly owner: Renderable | Deployment;
  /** The kustomization, the Chart.yaml or the applied file. */
  readonly entryFile: string;
  readonly environmentKey: string;
  /** The entries that match any of the part's files, in the order of the config. */
  readonly matching: readonly PathRule[];
  /** The first entry that matches the file that the part's deployment originates from, or else its entry file. */
  readonly direct: PathRule | undefined;
  readonly rules: readonly PathRule[];
}

/** Sets `pathContext` throughout a plan. An entry of `paths` that matches only one environment applies to all of it. */
function addPathContexts(plan: Plan, projects: ProjectIndex): Plan {
  if (!projects.listConfigured().some(({ grouping }) => grouping.paths.some(({ context }) => context))) return plan;
  const contexts = findContexts(listParts(plan, projects));
  const annotate = <T extends Part['owner']>(owner: T, entryFile: string): T => {
    const pathContext = contexts.get(owner)?.get(entryFile);
    return pathContext === undefined ? owner : { ...owner, pathContext };
  };
  const renderables = plan.renderables.map((renderable) => annotate(renderable, renderable.file));
  const placements = [...plan.placements].map(
    ([file, owners]) => [file, owners.map((owner) => annotate(owner, file))] as const,
  );
  return { ...plan, renderables, placements: new Map(placements) };
}

function* listParts({ renderables, placements }: Plan, projects: ProjectIndex): Generator<Part> {
  const describe = (owner: Part['owner'], home: string, entryFile: string, environment: string): Part => {
    const { root, grouping } = projects.getProject(home);
    const rules = grouping.paths.filter(({ context }) => context);
    const matching = rules.filter(({ matches }) => [home, entryFile, ...owner.ownFiles].some(matches));
    const direct = matching.find(({ matches }) => matches(home)) ?? matching.find(({ matches }) => matches(entryFile));
    return { owner, entryFile, environmentKey: `${root}\0${environment}`, matching, direct, rules };
  };
  for (const renderable of renderables) {
    const { id, file, configured, deployment, mayFail } = renderable;
    const environment = findConfiguredEnvironment(file, projects.getProject(getHomeFile(renderable)), configured);
    if (!mayFail && !deployment?.discoveryOnly && deployment?.notDeployed !== 'example')
      yield describe(renderable, getHomeFile(renderable), file, environment ?? deployment?.environment ?? id);
  }
  for (const [file, deployments] of placements)
    for (const deployment of deployments) yield describe(deployment, deployment.home, file, deployment.environment);
}

/** Returns the context of each part, by owner and then by entry file, since one deployment may apply many files. */
function findContexts(allParts: Iterable<Part>): Map<Part['owner'], Map<string, string | undefined>> {
  const environments = [...groupBy(allParts, ({ environmentKey }) => environmentKey).values()];
  const environmentsByRule = groupByEach(environments, (parts) => new Set(parts.flatMap(({ matching }) => matching)));
  const findExclusive = ({ matching }: Part): PathRule | undefined =>
    matching.find((rule) => environmentsByRule.get(rule)?.length === 1);
  const contexts = new Map<Part['owner'], Map<string, string | undefined>>();
  for (const parts of environments) {
    const exclusive = parts.flatMap((part) => findExclusive(part) ?? []);
    // Parts that are mapped to different contexts each keep theirs, and say nothing about the other parts.
    const shared = new Set(exclusive.map(({ context }) => context)).size === 1 ? exclusive[0] : undefined;
    for (const part of parts) {
      const candidates = [part.direct, findExclusive(part) ?? shared];
      const context = part.rules.find((rule) => candidates.includes(rule))?.context;
      getOrCreate(contexts, part.owner, () => new Map()).set(part.entryFile, context);
    }
  }
  return contexts;
}
