// Adds missing values because the user asks for it, whatever the rules' levels and suppressions say.
import { relativeTo } from '../../base/paths';
import { flatMapTask, type Task } from '../../base/task';
import type { AnalysisContext } from '../context';
import { diagnoseRegardless, type FixableDiagnostic } from '../diagnostics/diagnose';
import { tracedFindingsOf, type LocatedFinding } from '../diagnostics/located-findings';
import { asLocation } from '../diagnostics/locations';
import { isMeasured } from '../measured-use';
import { feedsIn } from '../rendering/feeds';
import { viewsOf } from '../rendering/views';
import type { Obstacle, Supplied, ValueCounts } from '../results';
import { activeRendersOf, type Render } from '../workspace/workspace';
import { fixAll } from './fix-all';
import { nameOf, obstaclesTo } from './right-size';

export function* supply(context: AnalysisContext, path: string, rules: readonly string[]): Task<Supplied> {
  const findIn = (version: AnalysisContext): Task<FixableDiagnostic[]> => diagnoseRegardless(version, path, rules);
  // A measured value goes into its environment's own files.
  const hasMeasured = ({ output }: Render): boolean =>
    (output?.objects.flat() ?? [])
      .flatMap((one) => context.capacity.subjectsOf(one))
      .some((subject) => isMeasured(context, subject));
  const editable = [
    path,
    ...activeRendersOf(context.workspace, path)
      .filter(hasMeasured)
      .flatMap(({ renderable }) => renderable.ownFiles),
  ];
  const { splices, values, after } = yield* fixAll(context, [path], () => true, findIn, editable);
  const left = yield* obstaclesTo(
    after,
    yield* findIn(after),
    'another value in its resources must be mended first',
    editable,
  );
  const sum = (key: keyof ValueCounts): number =>
    [...values.values()].reduce((total, counts) => total + counts[key], 0);
  const elsewhere = (yield* foundElsewhere(after, path)).filter(({ rule }) => rules.includes(rule.id));
  return {
    splices,
    written: sum('written'),
    measured: sum('measured'),
    obstacles: [...left, ...elsewhere.map((found) => setElsewhere(after, found))],
  };
}

/** The findings of this file's workloads that belong in another file, as a template's do in its values. */
function* foundElsewhere(context: AnalysisContext, path: string): Task<LocatedFinding[]> {
  const manifests = context.workspace.files.get(path)?.source.manifests.map(({ manifest }) => manifest) ?? [];
  const own = manifests
    .flatMap(({ objects, parts }) => [...objects, ...parts])
    .flatMap((object) => (object.type === 'workload' ? viewsOf(context, object, undefined) : []));
  const fed = yield* flatMapTask(manifests, (manifest) => feedsIn(context, manifest));
  const concerned = new Set([...own, ...fed.map(({ subject }) => subject)].map(({ targetObject }) => targetObject));
  return yield* flatMapTask(activeRendersOf(context.workspace, path), function* (render) {
    // A values file or a kustomization has a say in all of its render, even where it sets no size.
    const { file: entry, renderer } = render.renderable;
    const takesValues = renderer.findValuesSources?.(render.renderable) !== undefined;
    const isAll = entry === path || (own.length === 0 && (takesValues || fed.length === 0));
    return [...(yield* tracedFindingsOf(context, render)).byFile]
      .flatMap(([file, found]) => (file === path ? [] : found))
      .filter(({ subject }) => subject && (isAll || concerned.has(subject.targetObject)));
  });
}

function setElsewhere({ workspace }: AnalysisContext, found: LocatedFinding): Obstacle {
  const { source } = found.location;
  return {
    location: asLocation(found.location),
    about: nameOf(found),
    reason: `its resources are set in ${relativeTo(workspace.projects.projectOf(source.path).root, source.path)}`,
  };
}
