// Which runs to make next. Each result may bring out more, so the host asks again until there are none.
import { flatMapTask, type Task } from '../../base/task';
import type { RenderId } from '../../kubernetes/objects/origin';
import { isHalfTyped } from '../../manifest/manifest';
import { isSameJob, type JobBasis, type RenderJob } from '../../render/job';
import { unmarkedIdOf } from '../../render/markers';
import { homeOf, type Renderable } from '../../render/renderer';
import type { AnalysisContext } from '../context';
import { isUnsaved } from '../inputs';
import type { DueOptions, RenderScope } from '../results';
import { manifestsOf } from '../workspace/workspace';
import { basisOf, jobFor } from './jobs';
import { rendersToMark } from './marking';
import { awaitsDeployers, groupByUrgency, listRendersInEnvironments } from './order';
import { listVisibleRenders } from './pending-sizes';
import { rendersLeadingTo } from './wanted';

/** With more runs than this to come, the findings that call for markers are not worth looking for yet. */
const FEW_RUNS = 12;

/**
 * The most urgent runs that some files wait for. Every file waits for the whole plan, because any render may produce
 * a deployer that uses the file, or a quota that governs it.
 */
export function* listDueJobs(context: AnalysisContext, scope: RenderScope, options: DueOptions): Task<RenderJob[]> {
  const next = yield* findNextJobs(context, scope, options);
  const ids = new Set(next.map(({ id }) => id));
  return [...next, ...(options.running ?? []).filter((job) => !ids.has(job.id) && isUpToDate(context, job))];
}

function* findNextJobs(
  context: AnalysisContext,
  { traced, open, visible = [] }: RenderScope,
  { retried = [] }: DueOptions,
): Task<RenderJob[]> {
  const { inputs, layout } = context.workspace;
  const dueAmong = (renderables: Iterable<Renderable>, isMarked = false): Task<RenderJob[]> =>
    flatMapTask(new Set(renderables), function* (renderable) {
      yield;
      if (inputs.disk.get(homeOf(renderable)) === undefined) return [];
      const basis = basisOf(context, renderable, isMarked);
      const result = inputs.renders.get(basis.id);
      const isRetried = result && 'failure' in result.outcome && retried.includes(result.outcome.failure.cause);
      const isDue = !result || (isSameJob(result.job, basis) ? isRetried : !readsHalfTyped(context, renderable, basis));
      return isDue ? [jobFor(context, renderable, basis)] : [];
    });
  function* withMarkedRuns(due: RenderJob[], renderables: readonly Renderable[]): Task<RenderJob[]> {
    if (due.length > FEW_RUNS) return due;
    const waiting = new Set(due.map(({ id }) => id));
    const isSettled = ({ id }: Renderable): boolean => !waiting.has(id);
    const toMark = yield* rendersToMark(context, [...new Set(renderables)].filter(isSettled), open);
    return [...due, ...(yield* dueAmong(toMark.filter(isSettled), true))];
  }

  // The host retries failures only once, so all of them must be in one answer.
  const failed = retried.length > 0 ? layout.plan.renderables.filter(({ id }) => hasFailed(context, id)) : [];
  const onScreen = yield* listVisibleRenders(context, visible);
  if (failed.length === 0 && onScreen.length > 0) {
    // Hints need both runs of a render, and neither depends on the other.
    const toMark = onScreen.filter(({ renderer }) => renderer.requiresMarkers);
    const due = [...(yield* dueAmong(onScreen)), ...(yield* dueAmong(toMark, true))];
    if (due.length > 0) return due;
  }
  const urgent = open
    .flatMap((path) => rendersLeadingTo(context, path))
    .filter((one) => !awaitsDeployers(context, one));
  const first = yield* withMarkedRuns(yield* dueAmong([...urgent, ...failed]), urgent);
  if (first.length > 0) return first;
  for (const group of groupByUrgency(context, open)) {
    const due = yield* dueAmong(group);
    if (due.length > 0) return due;
  }
  const rest = yield* dueAmong([...listRendersInEnvironments(context, open), ...layout.plan.renderables]);
  return yield* withMarkedRuns(rest, listTracedRenders(context, traced));
}

/** The renders whose findings may be shown in some files. The findings on a quota point to the workloads of any render. */
function listTracedRenders({ workspace: { layout, files } }: AnalysisContext, shown: readonly string[]): Renderable[] {
  const holdsQuota = (path: string): boolean =>
    manifestsOf(files.get(path)).some(({ objects, parts }) =>
      [...objects, ...parts].some(({ type }) => type === 'quota'),
    );
  return shown.some(holdsQuota) ? [...layout.plan.renderables] : shown.flatMap((path) => layout.fedBy(path));
}

function hasFailed({ workspace: { inputs } }: AnalysisContext, id: RenderId): boolean {
  const result = inputs.renders.get(id);
  return result !== undefined && 'failure' in result.outcome;
}

function isUpToDate(context: AnalysisContext, job: RenderJob): boolean {
  const renderable = context.workspace.layout.renderables.get(unmarkedIdOf(job.id));
  return renderable !== undefined && isSameJob(job, basisOf(context, renderable, job.id !== renderable.id));
}

/** A run from a file that does not parse could only fail, and would take the last result out of view. */
function readsHalfTyped(
  { workspace: { inputs, files } }: AnalysisContext,
  renderable: Renderable,
  job: JobBasis,
): boolean {
  const isData = renderable.renderer.ignores?.(renderable);
  return [...job.inputs.keys()].some(
    (path) =>
      isUnsaved(inputs, path) &&
      !path.includes('/templates/') &&
      !isData?.(path) &&
      files.get(path)?.source.manifests.some(({ manifest }) => isHalfTyped(manifest)),
  );
}
