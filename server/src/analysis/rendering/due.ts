// Which runs to make next. Each result may bring out more, so the host asks again until there are none.
import { compareText } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import type { RenderId } from '../../kubernetes/objects/origin';
import { isHalfTyped } from '../../manifest/manifest';
import { isSameJob, type JobBasis, type RenderJob, type RenderResult } from '../../render/job';
import { homeOf, type Renderable } from '../../render/renderer';
import type { AnalysisContext } from '../context';
import { isUnsaved } from '../inputs';
import type { DueOptions } from '../results';
import { basisOf, jobFor } from './jobs';
import { rendersToMark } from './marking';
import { isWritten, producersFor } from './producers';
import { rendersWantedFor } from './wanted';

/** With more runs than this to come, the findings that call for markers are not worth looking for yet. */
const FEW_RUNS = 12;

/** The runs that some files wait for, in the files' order, and then those whose output counts but is out of date. */
export function* rendersDue(
  context: AnalysisContext,
  paths: readonly string[],
  { retried = [], shown = paths, open = [] }: DueOptions,
): Task<RenderJob[]> {
  const { inputs, renders } = context.workspace;
  const dueAmong = (renderables: Iterable<Renderable>, isMarked = false): Task<RenderJob[]> =>
    flatMapTask(new Set(renderables), function* (renderable) {
      yield;
      if (inputs.disk.get(homeOf(renderable)) === undefined) return [];
      const basis = basisOf(context, renderable, isMarked);
      const result = inputs.renders.get(basis.id);
      const isRetried = result && 'failure' in result.outcome && retried.includes(result.outcome.failure.cause);
      const isDue = !result || (isSameJob(result.job, basis) ? isRetried : !readsHalfTyped(context, basis));
      return isDue ? [jobFor(context, renderable, basis)] : [];
    });
  const counted = renders
    .values()
    .filter(({ isActive }) => isActive)
    .map(({ renderable }) => renderable)
    .sort((left, right) => compareText(left.id, right.id));
  const wanted = [...new Set([...rendersWantedFor(context, paths), ...counted])];

  // Until it is known what is deployed, whatever stands by itself may turn out not to.
  const tiers = producersFor(context, paths);
  for (const producers of tiers) {
    const isDiscovering = producers.some(
      (one) => !inputs.renders.get(one.id) && inputs.disk.get(homeOf(one)) !== undefined,
    );
    if (isDiscovering) return yield* dueAmong([...producers, ...wanted.filter(isWritten)]);
  }
  const due = yield* dueAmong([...wanted, ...tiers.flat()]);
  if (due.length > FEW_RUNS) return due;
  const waiting = new Set(due.map(({ id }) => id));
  const settled = rendersWantedFor(context, shown).filter(({ id }) => !waiting.has(id));
  const toMark = (yield* rendersToMark(context, settled, open)).filter(({ id }) => !waiting.has(id));
  return [...due, ...(yield* dueAmong(toMark, true))];
}

/** One notice stands for all the targets that lack a program, and it must be on one that is shown. */
export function rendersToForget(context: AnalysisContext, shown: readonly string[] | undefined): RenderId[] {
  const results = context.workspace.inputs.renders.values();
  const lacksProgram = ({ outcome }: RenderResult): boolean =>
    'failure' in outcome && outcome.failure.cause === 'missing';
  if (!shown) return results.map(({ job }) => job.id);
  const lacking = results.filter((result) => lacksProgram(result) && !result.job.markers).map(({ job }) => job.id);
  if (lacking.length === 0) return [];
  const wanted = new Set(
    [...rendersWantedFor(context, shown), ...producersFor(context, shown).flat()].map(({ id }) => id),
  );
  return lacking.filter((id) => !wanted.has(id));
}

/** A run from a file that does not parse could only fail, and would take the last result out of view. */
function readsHalfTyped({ workspace: { inputs, files } }: AnalysisContext, job: JobBasis): boolean {
  return [...job.inputs.keys()].some(
    (path) =>
      isUnsaved(inputs, path) &&
      !path.includes('/templates/') &&
      files.get(path)?.source.manifests.some(({ manifest }) => isHalfTyped(manifest)),
  );
}
