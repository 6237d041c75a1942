// Decides which render jobs to run next. A result may make more jobs due, so the host asks again until there are none.
// A marked run is an extra render in which unique numbers (markers) replace the sizes, to show where each one ends up.
import { uniqueBy } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import type { RenderId } from '../../kubernetes/objects/origin';
import { hasSyntaxError } from '../../manifest/manifest';
import { isTemplateOrCode } from '../../manifest/sizes/formats';
import { isSameJob, type JobBasis, type RenderJob } from '../../render/job';
import { toUnmarkedId } from '../../render/markers';
import { getHomeFile, listConfiguringDocuments, type Renderable } from '../../render/renderer';
import { parse } from '../../syntax/parse/parse';
import { splitDocuments } from '../../syntax/scan/split';
import { listRendersWithUntracedSizes } from '../accounting/reached-sizes';
import type { AnalysisContext } from '../context';
import { getRuleLevel } from '../diagnostics/diagnose';
import { getTracedFindings } from '../diagnostics/located-findings';
import { isUnsaved } from '../inputs';
import type { DueOptions, Location, RenderScope } from '../results';
import { listManifests } from '../workspace/workspace';
import { buildJob, buildJobBasis } from './jobs';
import { awaitsDeployers, groupByUrgency, listRendersInEnvironments } from './order';
import { listVisibleRenders } from './pending-sizes';
import { listAffectedRenders } from './planned-renders';
import { getValueReferences } from './tracing';
import { suppliesSizes } from './value-flows';

/** While more jobs than this are due, it is too early to look for the findings that need a marked run. */
const FEW_JOBS = 12;

/**
 * Returns the most urgent jobs that are due. The whole plan becomes due in the end, because any render may produce a
 * deployer (such as an Argo CD Application) that uses a file, or a quota that governs it.
 */
export function* listDueJobs(context: AnalysisContext, scope: RenderScope, options: DueOptions): Task<RenderJob[]> {
  const nextJobs = yield* findNextJobs(context, scope, options);
  const ids = new Set(nextJobs.map(({ id }) => id));
  return [...nextJobs, ...(options.running ?? []).filter((job) => !ids.has(job.id) && isUpToDate(context, job))];
}

function* findNextJobs(
  context: AnalysisContext,
  { traced, open, visible = [], requested, countsSizes = false }: RenderScope,
  { retried = [] }: DueOptions,
): Task<RenderJob[]> {
  const { renderables } = context.workspace.layout.plan;
  // The host retries failures only once, so all of them must be in the first answer.
  const failed = retried.length > 0 ? renderables.filter(({ id }) => hasFailed(context, id, retried)) : [];
  const toTrace = listWithParents(context, requested as RenderId | undefined);
  const onScreen =
    failed.length > 0
      ? []
      : [
          ...(yield* createDueJobs(context, toTrace, { isMarked: true })),
          ...(yield* listVisibleJobs(context, visible)),
        ];
  if (onScreen.length > 0) return uniqueBy(onScreen, ({ id }) => id);

  function* addMarkedJobs(due: RenderJob[], candidates: readonly Renderable[]): Task<RenderJob[]> {
    if (due.length > FEW_JOBS) return due;
    const dueIds = new Set(due.map(({ id }) => id));
    const isRendered = ({ id }: Renderable): boolean => !dueIds.has(id);
    const toMark = yield* listRendersToMark(context, [...new Set(candidates)].filter(isRendered), open);
    return [...due, ...(yield* createDueJobs(context, toMark.filter(isRendered), { retried, isMarked: true }))];
  }
  const affected = open.flatMap((path) => listAffectedRenders(context, path));
  const urgent = affected.filter((renderable) => !awaitsDeployers(context, renderable));
  const firstJobs = yield* addMarkedJobs(yield* createDueJobs(context, [...urgent, ...failed], { retried }), urgent);
  if (firstJobs.length > 0) return firstJobs;
  for (const group of groupByUrgency(context, open)) {
    const due = yield* createDueJobs(context, group);
    if (due.length > 0) return due;
  }
  const otherJobs = yield* createDueJobs(context, [...listRendersInEnvironments(context, open), ...renderables]);
  const jobs = yield* addMarkedJobs(otherJobs, listTracedRenders(context, traced));
  if (!countsSizes || jobs.length > 0) return jobs;
  return yield* createDueJobs(context, yield* listRendersWithUntracedSizes(context), { isMarked: true });
}

/** Returns the next jobs for the hints on screen. A render and its marked run are independent, and start together. */
function* listVisibleJobs(context: AnalysisContext, visible: readonly Location[]): Task<RenderJob[]> {
  const renders = yield* listVisibleRenders(context, visible);
  if (renders.length === 0) return [];
  const downstream = new Set(visible.flatMap(({ file }) => context.workspace.layout.listDownstreamRenders(file)));
  const toMark = renders.filter((renderable) => renderable.renderer.requiresMarkers && downstream.has(renderable));
  return [...(yield* createDueJobs(context, renders)), ...(yield* createDueJobs(context, toMark, { isMarked: true }))];
}

/** Creates a job for each render whose result is missing or outdated, or is a failure that is to be retried. */
function createDueJobs(
  context: AnalysisContext,
  renderables: readonly Renderable[],
  { retried = [], isMarked = false }: Pick<DueOptions, 'retried'> & { isMarked?: boolean } = {},
): Task<RenderJob[]> {
  const { inputs } = context.workspace;
  return flatMapTask(new Set(renderables), function* (renderable) {
    yield;
    if (inputs.disk.get(getHomeFile(renderable)) === undefined) return [];
    const basis = buildJobBasis(context, renderable, isMarked);
    const result = inputs.renders.get(basis.id);
    const isDue =
      !result ||
      (isSameJob(result.job, basis)
        ? hasFailed(context, basis.id, retried)
        : !readsHalfTyped(context, renderable, basis));
    return isDue ? [buildJob(context, renderable, basis)] : [];
  });
}

/** Returns the renders that need a marked run: to locate their findings, or for the hints and hovers of open files. */
function* listRendersToMark(
  context: AnalysisContext,
  renderables: readonly Renderable[],
  open: readonly string[],
): Task<Renderable[]> {
  const { workspace } = context;
  const toMark = new Set<Renderable>();
  /** `isForced` includes renderers that can trace without markers. */
  const addWithParents = (id: RenderId | undefined, isForced = false): void => {
    for (const renderable of listWithParents(context, id))
      if (isForced || renderable.renderer.requiresMarkers) toMark.add(renderable);
  };
  const valuesFiles = open.filter((path) =>
    listManifests(workspace.files.get(path)).some((manifest) => suppliesSizes(context, manifest)),
  );
  const downstream = new Set(valuesFiles.flatMap((path) => workspace.layout.listDownstreamRenders(path)));
  for (const renderable of renderables) {
    const render = workspace.renders.get(renderable.id);
    if (!render?.isActive) continue;
    if (downstream.has(renderable) || getValueReferences(context, render).needsMarkers) addWithParents(renderable.id);
    // A render's own markers usually locate a finding, which spares the marked runs of its parents.
    const isFullyTraced = render.marked !== undefined || !renderable.renderer.requiresMarkers;
    for (const { rule, finding, location } of [...(yield* getTracedFindings(context, render)).byFile.values()].flat()) {
      if (finding.isHidden || getRuleLevel(workspace, location.source.path, rule) === 'off') continue;
      addWithParents(renderable.id, isFullyTraced && !location.exact);
      for (const { origin } of finding.related ?? []) addWithParents(origin.document.render);
    }
  }
  return [...toMark];
}

/** Returns a render that has output, and the renders that produced its deployer. */
function listWithParents(context: AnalysisContext, id: RenderId | undefined): Renderable[] {
  const render = id && context.workspace.renders.get(id);
  if (!render?.isActive) return [];
  const parents = new Set(listConfiguringDocuments(render.renderable).map((address) => address.render));
  return [render.renderable, ...[...parents].flatMap((parent) => listWithParents(context, parent))];
}

/** Returns the renders whose findings may be shown in some files. A finding on a quota points to workloads in any render. */
function listTracedRenders({ workspace: { layout, files } }: AnalysisContext, paths: readonly string[]): Renderable[] {
  const holdsQuota = (path: string): boolean =>
    listManifests(files.get(path)).some(({ objects, parts }) =>
      [...objects, ...parts].some(({ type }) => type === 'quota'),
    );
  return paths.some(holdsQuota)
    ? [...layout.plan.renderables]
    : paths.flatMap((path) => layout.listDownstreamRenders(path));
}

function hasFailed({ workspace: { inputs } }: AnalysisContext, id: RenderId, causes: readonly string[]): boolean {
  const outcome = inputs.renders.get(id)?.outcome;
  return outcome !== undefined && 'failure' in outcome && causes.includes(outcome.failure.cause);
}

function isUpToDate(context: AnalysisContext, job: RenderJob): boolean {
  const renderable = context.workspace.layout.renderables.get(toUnmarkedId(job.id));
  return renderable !== undefined && isSameJob(job, buildJobBasis(context, renderable, job.id !== renderable.id));
}

/** Whether a job reads an unsaved file that does not parse. Such a job could only fail, and would discard the last output. */
function readsHalfTyped(context: AnalysisContext, renderable: Renderable, job: JobBasis): boolean {
  const isIgnored = renderable.renderer.matchIgnoredFiles?.(renderable);
  return [...job.inputs.keys()].some(
    (path) =>
      isUnsaved(context.workspace.inputs, path) &&
      // An OpenShift Template is plain YAML, unlike the files in a chart's folder of the same name.
      (path === renderable.file || !path.includes('/templates/')) &&
      !isIgnored?.(path) &&
      context.once(isHalfTyped, path),
  );
}

/** A valid template need not parse as YAML, so a template counts as half typed only if its saved text parses. */
function isHalfTyped({ workspace: { inputs, files } }: AnalysisContext, path: string): boolean {
  const [file, saved] = [files.get(path), inputs.disk.get(path)];
  if (!isTemplateOrCode(path)) return listManifests(file).some(hasSyntaxError);
  const parses = (text: string): boolean =>
    [...splitDocuments(text)].every(({ start, end }) => !parse(text.slice(start, end)).syntaxError);
  return typeof saved === 'string' && !parses(file?.source.text ?? '') && parses(saved);
}
