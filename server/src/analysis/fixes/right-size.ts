// Right-sizing that the user asks for: of one container, or of whole workloads.
import { flatMapTask, type Task } from '../../base/task';
import type { Subject } from '../../capacity/predictions';
import { titleOf } from '../../kubernetes/objects/objects';
import type { Origin } from '../../kubernetes/objects/origin';
import { listed } from '../../kubernetes/units';
import { EVERY_VALUE, resize } from '../../rules/usage/resize';
import { rightSizeFix } from '../../rules/usage/right-size';
import type { AnalysisContext } from '../context';
import { diagnose, type FixableDiagnostic } from '../diagnostics/diagnose';
import { tracedFindingsOf, type LocatedFinding } from '../diagnostics/located-findings';
import { podFiguresOf } from '../report/sums';
import type { Obstacle, RightSized, TriedFix } from '../results';
import { pathsIn, sourceAround } from '../workspace/workspace';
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
