// Right-sizing that the user asks for: of one container, or of whole workloads.
import { relativeTo } from '../../base/paths';
import { flatMapTask, type Task } from '../../base/task';
import type { Subject } from '../../capacity/predictions';
import { titleOf } from '../../kubernetes/objects/objects';
import type { Origin } from '../../kubernetes/objects/origin';
import { listed } from '../../kubernetes/units';
import { EVERY_VALUE, resize } from '../../rules/usage/resize';
import { rightSizeFix } from '../../rules/usage/right-size';
import type { AnalysisContext } from '../context';
import { diagnose, diagnoseRegardless, type FixableDiagnostic } from '../diagnostics/diagnose';
import { tracedFindingsOf, type LocatedFinding } from '../diagnostics/located-findings';
import { asLocation } from '../diagnostics/locations';
import { isMeasured } from '../measured-use';
import { feedsIn } from '../rendering/feeds';
import { viewsOf } from '../rendering/views';
import { podFiguresOf } from '../report/sums';
import type { Obstacle, RightSized, Supplied, TriedFix, ValueCounts } from '../results';
import { activeRendersOf, pathsIn, sourceAround, type Render } from '../workspace/workspace';
import { fixAll } from './fix-all';
import { triedRefactoring } from './fixes';
import { asWritable, factsForFixes, proposedFixes } from './proposals';
import { trialOf } from './validate';

/** Sets every value that is advised, however near it is already. Undefined where there is nothing to set. */
export function* rightSizeContainer(
  context: AnalysisContext,
  subject: Subject,
  name: string,
  home: Origin,
): Task<TriedFix | undefined> {
  const facts = yield* factsForFixes(context, subject);
  const container = subject.prediction.admission?.pod.containers.find((one) => one.name === name);
  const measured = facts.measured.get(name);
  if (!container || !measured || container.isCopy) return undefined;
  const resizing = resize(subject, container, measured, EVERY_VALUE, facts);
  const fixes = rightSizeFix(subject, container, resizing);
  const [fix] = asWritable(context, subject, fixes);
  if (fix) return yield* triedRefactoring(context, fix, home);
  if (fixes[0])
    return { title: fixes[0].title, obstacle: 'no field here sets it, or another value must be mended first' };
  const { heldBy } = resizing;
  return heldBy.length > 0 ? { title: `Right-size ${name}`, obstacle: `it is held by ${listed(heldBy)}` } : undefined;
}

/** Makes the fixes of the rules on measured use, wherever their findings are and their edits go. */
export function* rightSizeAll(context: AnalysisContext, subjects: readonly Subject[]): Task<RightSized> {
  const keys = new Set(subjects.map(keyOf));
  function* findIn(version: AnalysisContext, path: string): Task<FixableDiagnostic[]> {
    return (yield* diagnose(version, path)).flatMap((diagnostic) => {
      const own = diagnostic.rule.rightSizes ? diagnostic.alike : undefined;
      const fixSource = own?.find(({ subject }) => subject && keys.has(keyOf(subject)));
      return fixSource ? [{ ...diagnostic, fixSource, sharers: [] }] : [];
    });
  }
  const everyPath = pathsIn(context.workspace.inputs);
  const paths = [...new Set(yield* flatMapTask(subjects, (subject) => filesWithFindings(context, subject)))];
  const { splices, after } = yield* fixAll(context, paths, () => true, findIn, everyPath);
  const left = yield* flatMapTask(paths, (path) => findIn(after, path));
  const changed = subjects.flatMap((before) => {
    const now = versionIn(after, before);
    return now && sizesOf(now) !== sizesOf(before) ? [{ before, after: now }] : [];
  });
  return {
    splices,
    changed,
    obstacles: yield* obstaclesTo(after, left, 'its policy, its nodes or its autoscaler leave no room'),
  };
}

/** The same in every version of the workspace. */
function keyOf({ targetObject: { binding, identity, occurrence }, prediction }: Subject): string {
  return [binding.target.id, binding.source, identity, occurrence, prediction.podSet?.name].join('\0');
}

function* filesWithFindings(context: AnalysisContext, { prediction }: Subject): Task<string[]> {
  const { file, render: id } = prediction.object.origin.document;
  const render = id && context.workspace.renders.get(id);
  return render ? [...(yield* tracedFindingsOf(context, render)).byFile.keys()] : [file];
}

function versionIn({ workspace, capacity }: AnalysisContext, subject: Subject): Subject | undefined {
  const { object, identity } = subject.targetObject;
  return sourceAround(workspace, object.origin.document)
    ?.objects.flat()
    .flatMap((one) => (one.identity === identity ? capacity.subjectsOf(one) : []))
    .find((one) => keyOf(one) === keyOf(subject));
}

function sizesOf({ prediction }: Subject): string {
  return podFiguresOf(prediction.admission)
    .containers.flatMap(({ requests, limits }) => [...requests.values(), ...limits.values()].map(({ nanos }) => nanos))
    .join();
}

/** Each takes a trial to explain, and nobody reads more. */
const MOST_EXPLAINED = 20;

/** `withoutFix` is the reason where a rule proposes none. */
export function obstaclesTo(
  context: AnalysisContext,
  diagnostics: readonly FixableDiagnostic[],
  withoutFix: string,
  editable?: readonly string[],
): Task<Obstacle[]> {
  function* whyUnfixed({ sharers }: FixableDiagnostic, found: LocatedFinding): Task<string> {
    if (!found.location.exact) return 'its resources cannot be traced to a line';
    const fix = (yield* proposedFixes(context, found, sharers)).find(({ edits }) => edits.length > 0);
    if (!fix) return withoutFix;
    const candidate = { fix, clears: found, home: found.location.origin };
    const verdict = yield* trialOf(context, candidate, editable && new Set(editable));
    return 'obstacle' in verdict ? verdict.obstacle : 'it takes another run of this command';
  }
  return flatMapTask(diagnostics.entries(), function* ([index, diagnostic]) {
    const { file, range, fixSource } = diagnostic;
    if (!fixSource) return [];
    const reason = index < MOST_EXPLAINED ? yield* whyUnfixed(diagnostic, fixSource) : 'it has no fix either';
    return [{ location: { file, range }, about: nameOf(fixSource), reason }];
  });
}

export function nameOf({ subject }: LocatedFinding): string {
  return subject ? titleOf(subject.prediction.object) : 'a workload';
}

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
