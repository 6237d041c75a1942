// Keeps the plan of what is deployed in step with the files and the outputs that it is made from.
import { compareText, groupBy, groupByEach, isDeepEqual } from '../../base/collections';
import type { Memo } from '../../base/memo';
import { isInside, nearestTo } from '../../base/paths';
import type { Task } from '../../base/task';
import { listDeclarations, mayHoldDeployer, toUnparsedFile } from '../../deploy/declared';
import type { PlanInputs } from '../../deploy/expansion';
import { createPlan, type Plan } from '../../deploy/plan';
import type { Repository } from '../../deploy/sources';
import type { Declaration } from '../../deploy/tool';
import { DEPLOYMENT_TOOLS } from '../../deploy/tools';
import type { Deployment } from '../../render/deployment';
import type { RenderResult } from '../../render/job';
import { isFetchedPath } from '../../render/remotes';
import { homeOf, type Renderable } from '../../render/renderer';
import type { Catalog } from '../../render/renderers';
import { configuredEnvironmentOf } from '../../targets/bindings';
import type { PathRule } from '../../targets/project';
import { isUnsaved, type Inputs } from '../inputs';
import { locatorOf, type ProjectIndex } from './project-index';
import type { ParsedFile, Reader } from './reader';
import { pathsBelow, type Workspace } from './workspace';

/** The parts of the workspace that are known before the plan is made, and the reader of this update. */
interface PlanBasis extends Pick<Workspace, 'inputs' | 'projects' | 'declared'> {
  readonly reader: Reader;
}

/** Returns the declarations by file, updated for the files that have just been parsed and for changes to unparsed files. */
export function updateDeclarations(
  previous: Workspace,
  parsed: ReadonlyMap<string, ParsedFile | undefined>,
  { inputs, projects, reader }: Omit<PlanBasis, 'declared'>,
): Workspace['declared'] {
  let { declared } = previous;
  // A changed config may start or stop ignoring any file.
  const unparsed = [
    ...inputs.searched.changedSince(previous.inputs.searched),
    ...(projects === previous.projects ? [] : inputs.searched.keys()),
  ];
  for (const path of new Set([...parsed.keys(), ...unparsed])) {
    const [file, text] = [parsed.has(path) ? parsed.get(path) : previous.files.get(path), inputs.searched.get(path)];
    const source = projects.isIgnored(path) ? undefined : (file?.source ?? (text && toUnparsedFile(path, text)));
    // While a deployer is half typed, its last version stays in the plan.
    if (
      file?.source.manifests.some(({ manifest }) => manifest.fault) &&
      source &&
      isUnsaved(inputs, path) &&
      declared.get(path)
    )
      continue;
    const declarations = source ? listDeclarations(source, reader.memo) : [];
    if (!areSameDeclarations(declarations, declared.get(path)))
      declared = declared.with(path, declarations.length > 0 ? declarations : undefined);
  }
  return declared;
}

/** Whether anything that the last plan was made from has changed, other than the catalog. */
export function isPlanOutdated(
  previous: Workspace,
  { inputs, declared, reader }: PlanBasis,
  edited: readonly string[],
): boolean {
  const { plan } = previous.layout;
  const before = previous.inputs;
  const isRelevant = (declarations: readonly Declaration[] = []): boolean =>
    declarations.some(({ role }) => role !== 'store' || plan.readsStores);
  const isCreatedOrDeleted = (path: string): boolean =>
    (inputs.disk.get(path) === undefined) !== (before.disk.get(path) === undefined);
  const affectsTool = (path: string): boolean =>
    DEPLOYMENT_TOOLS.some((tool) => tool.affectsPlan?.(path, getText(before, path), getText(inputs, path)));
  const hasRelevantOutput = (id: string): boolean =>
    [inputs, before].some(({ renders }) => canAffectPlan(renders.get(id), reader.memo));
  return (
    declared
      .changedSince(previous.declared)
      .some((path) => isRelevant(declared.get(path)) || isRelevant(previous.declared.get(path))) ||
    edited.some((path) => (plan.listsFolders && isCreatedOrDeleted(path)) || plan.reads.sources.files.includes(path)) ||
    (plan.hasDeployers && [...edited, ...inputs.digests.changedSince(before.digests)].some(affectsTool)) ||
    plan.reads.data.files.some((path) => inputs.digests.get(path) !== before.digests.get(path)) ||
    inputs.renders.changedSince(before.renders).some(hasRelevantOutput)
  );
}

/** Makes a new plan. An unchanged renderable keeps its identity, and so does an unchanged plan, so that the memo still holds. */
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
  return nearestTo(path, enclosing, ({ root }) => root)[0] ?? { root: projects.repositoryOf(path), urls: [] };
}

function areSameDeclarations(left: readonly Declaration[], right: readonly Declaration[] = []): boolean {
  const isSame = ({ manifest, text, address }: Declaration, earlier: Declaration | undefined): boolean =>
    text === earlier?.text && manifest === earlier.manifest && address.index === earlier.address.index;
  return left.length === right.length && left.every((declaration, index) => isSame(declaration, right[index]));
}

function areSameRenderables(left: Renderable, right: Renderable, memo: Memo): boolean {
  return (
    left === right ||
    (left.configured === right.configured &&
      isDeepEqual(left.sources, right.sources) &&
      isDeepEqual(left.data, right.data) &&
      memo.once(serialise, left) === memo.once(serialise, right))
  );
}

function serialise(renderable: Renderable): string {
  return JSON.stringify({ ...renderable, renderer: undefined, sources: undefined, data: undefined });
}

function getText({ buffers, disk }: Inputs, path: string): string | undefined {
  const content = buffers.get(path)?.text ?? disk.get(path);
  return typeof content === 'string' ? content : undefined;
}

function canAffectPlan(result: RenderResult | undefined, memo: Memo): boolean {
  return result !== undefined && !result.job.markers && memo.once(mayHoldDeclarations, result);
}

/** A job keeps its Secrets when its output may supply a source or values to a deployer in another render. */
function mayHoldDeclarations({ job, outcome }: RenderResult): boolean {
  return 'output' in outcome && (job.secrets === 'needed' || mayHoldDeployer(outcome.output));
}

function createPlanInputs(catalog: Catalog, basis: PlanBasis): PlanInputs {
  const { inputs, projects, declared, reader } = basis;
  const paths = declared.keys().sort(compareText);
  return {
    catalog,
    locate: locatorOf(projects, inputs.cache),
    declarations: new Map(paths.map((path) => [path, declared.get(path) ?? []])),
    listManifestFiles: (folder) => pathsBelow(inputs.disk, folder),
    listOtherFiles: (folder) => pathsBelow(inputs.digests, folder),
    exists: (path) => (inputs.disk.get(path) ?? inputs.digests.get(path)) !== undefined,
    readText: (path) => reader.textOf(path),
    isUserFile: (path) => !isFetchedPath(inputs.cache, path) && !projects.isIgnored(path),
    isInWorkspace: (path) => !isFetchedPath(inputs.cache, path) && inputs.roots.some((root) => isInside(path, root)),
    findProject: (path) => projects.projectOf(path),
    findRepository: (path) => findRepository(basis, path),
    *readOutput(renderable) {
      const result = inputs.renders.get(renderable.id);
      const output =
        result && canAffectPlan(result, reader.memo) ? yield* reader.output(renderable, result, projects) : undefined;
      return output && listDeclarations(output, reader.memo);
    },
  };
}

/** A render, or a file that is applied as it is. */
interface Part {
  readonly owner: Renderable | Deployment;
  readonly environmentKey: string;
  /** The entries of `paths` that have a context, in order. */
  readonly rules: readonly PathRule[];
  readonly home: string;
  /** The kustomization, the Chart.yaml or the applied file. */
  readonly entryFile: string;
  /** The values files, the patches and the files of its deployers. */
  readonly ownFiles: readonly string[];
}

/** Sets `pathContext` on the renderables and placements of a plan. */
function addPathContexts(plan: Plan, projects: ProjectIndex): Plan {
  if (!projects.configured().some(({ grouping }) => grouping.paths.some(({ context }) => context))) return plan;
  const contexts = findContexts(listParts(plan, projects));
  const annotate = <T extends Renderable | Deployment>(owner: T, entryFile: string): T => {
    const pathContext = contexts.get(owner)?.get(entryFile);
    return pathContext === undefined ? owner : { ...owner, pathContext };
  };
  return {
    ...plan,
    renderables: plan.renderables.map((one) => annotate(one, one.file)),
    placements: new Map([...plan.placements].map(([file, all]) => [file, all.map((one) => annotate(one, file))])),
  };
}

function listParts({ renderables, placements }: Plan, projects: ProjectIndex): Part[] {
  const describe = (owner: Part['owner'], home: string, entryFile: string, name: string): Part => {
    const { root, grouping } = projects.projectOf(home);
    const rules = grouping.paths.filter(({ context }) => context);
    return { owner, home, entryFile, rules, ownFiles: owner.ownFiles, environmentKey: `${root}\0${name}` };
  };
  const rendered = renderables
    .filter(({ mayFail, deployment }) => !mayFail && !deployment?.isScout)
    .map((one) => {
      const configured = configuredEnvironmentOf(one.file, projects.projectOf(homeOf(one)), one.configured);
      return describe(one, homeOf(one), one.file, configured ?? one.deployment?.environment ?? one.id);
    });
  const placed = [...placements].flatMap(([file, all]) =>
    all.map((one) => describe(one, one.home, file, one.environment)),
  );
  return [...rendered, ...placed];
}

/** By owner and entry file, since one deployment places many files. */
function findContexts(parts: readonly Part[]): Map<Part['owner'], Map<string, string | undefined>> {
  const matched = parts.map((part) => {
    const files = [part.home, part.entryFile, ...part.ownFiles];
    return { part, rules: part.rules.filter(({ matches }) => files.some(matches)) };
  });
  const exclusiveRules = new Set(
    [...groupByEach(matched, ({ rules }) => rules)]
      .filter(([, users]) => new Set(users.map(({ part }) => part.environmentKey)).size === 1)
      .map(([rule]) => rule),
  );
  const resolved = [...groupBy(matched, ({ part }) => part.environmentKey).values()].flatMap((ofEnvironment) => {
    const findExclusive = (rules: readonly PathRule[]): PathRule | undefined =>
      rules.find((rule) => exclusiveRules.has(rule));
    const exclusive = ofEnvironment.flatMap(({ rules }) => findExclusive(rules) ?? []);
    // Parts that are mapped to different contexts keep their own, and say nothing about the other parts.
    const shared = new Set(exclusive.map(({ context }) => context)).size === 1 ? exclusive[0] : undefined;
    return ofEnvironment.map(({ part, rules }) => {
      const findDirect = (file: string): PathRule | undefined => rules.find(({ matches }) => matches(file));
      const candidates = [findDirect(part.home) ?? findDirect(part.entryFile), findExclusive(rules) ?? shared];
      return { part, context: part.rules.find((rule) => candidates.includes(rule))?.context };
    });
  });
  return new Map(
    [...groupBy(resolved, ({ part }) => part.owner)].map(([owner, own]) => [
      owner,
      new Map(own.map(({ part, context }) => [part.entryFile, context])),
    ]),
  );
}
