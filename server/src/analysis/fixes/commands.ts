// The commands that right-size workloads or add missing values, and explain what they could not change.
import { relativeTo } from '../../base/paths';
import { flatMapTask, type Task } from '../../base/task';
import type { Subject } from '../../capacity/predictions';
import { joinWords } from '../../kubernetes/formatting';
import { formatTitle } from '../../kubernetes/objects/objects';
import type { Origin } from '../../kubernetes/objects/origin';
import { EVERY_VALUE, resize } from '../../rules/usage/resize';
import { buildRightSizeFix } from '../../rules/usage/right-size';
import type { AnalysisContext } from '../context';
import { diagnose, diagnoseUnfiltered, type FixableDiagnostic } from '../diagnostics/diagnose';
import { getTracedFindings, type LocatedFinding } from '../diagnostics/located-findings';
import { toFileLocation } from '../diagnostics/locations';
import { isMeasured } from '../measured-use';
import { listDeployedSubjects } from '../rendering/deployed-subjects';
import { listValueFlows } from '../rendering/value-flows';
import { readPodFigures } from '../report/sums';
import type { AddedValues, FixOrObstacle, Obstacle, RightSized, ValueCounts } from '../results';
import { findSource, listActiveRenders, listUserPaths, type Render } from '../workspace/workspace';
import type { BulkRun } from './apply-fixes';
import { fixAll, type FixedAll } from './fix-all';
import { validateRefactoring } from './fixes';
import { adaptFixes, computeFixFacts, proposeFixes } from './proposals';
import { validateFix } from './validate';

/** The most unfixed findings that get a specific reason. Each reason costs one fix validation. */
const MOST_EXPLAINED = 20;

interface BulkCommand extends Pick<BulkRun, 'findDiagnostics'>, Record<'paths' | 'editable', readonly string[]> {
  /** The reason that is given for a finding whose rule proposes no fix. */
  readonly withoutFix: string;
}

/**
 * Sets every recommended value, however small the change. `home` is the field at which the user asked for it. Returns
 * undefined if there is nothing to set.
 */
export function* rightSizeContainer(
  context: AnalysisContext,
  subject: Subject,
  name: string,
  home: Origin,
): Task<FixOrObstacle | undefined> {
  const facts = yield* computeFixFacts(context, subject);
  const container = subject.prediction.admission?.pod.containers.find((candidate) => candidate.name === name);
  const measured = facts.measured.get(name);
  if (!container || !measured || container.isCopy) return undefined;
  const resizing = resize(subject, container, measured, EVERY_VALUE, facts);
  const fixes = buildRightSizeFix(subject, container, resizing);
  const [fix] = adaptFixes(context, subject, fixes);
  if (fix) return yield* validateRefactoring(context, fix, home);
  if (fixes[0])
    return {
      title: fixes[0].title,
      obstacle: 'no field in this file sets the value, or another value must be fixed first',
    };
  const { heldBy } = resizing;
  return heldBy.length > 0
    ? { title: `Right-size ${name}`, obstacle: `the value is limited by ${joinWords(heldBy)}` }
    : undefined;
}

/** Applies the right-sizing fixes of some workloads, in whichever files their findings and values are. */
export function* rightSizeAll(context: AnalysisContext, subjects: readonly Subject[]): Task<RightSized> {
  const subjectKeys = new Set(subjects.map(getSubjectKey));
  function* findDiagnostics(version: AnalysisContext, path: string): Task<FixableDiagnostic[]> {
    return (yield* diagnose(version, path)).flatMap((diagnostic) => {
      const findings = diagnostic.rule.rightSizes ? diagnostic.alike : undefined;
      const fixSource = findings?.find(({ subject }) => subject && subjectKeys.has(getSubjectKey(subject)));
      return fixSource ? [{ ...diagnostic, fixSource, aliasFindings: [] }] : [];
    });
  }
  const editable = listUserPaths(context.workspace.inputs);
  const paths = [...new Set(yield* flatMapTask(subjects, (subject) => listFindingFiles(context, subject)))];
  const withoutFix = 'a LimitRange, a quota, the nodes or an autoscaler does not allow the recommended values';
  const { splices, after, obstacles } = yield* runCommand(context, { paths, findDiagnostics, editable, withoutFix });
  const changed = subjects.flatMap((before) => {
    const updated = findSubjectAgain(after, before);
    return updated && serializeSizes(updated) !== serializeSizes(before) ? [{ before, after: updated }] : [];
  });
  return { splices, changed, obstacles };
}

/** Returns a key that identifies a subject (a pod set in one target) across versions of the workspace. */
function getSubjectKey({ targetObject: { binding, identity, occurrence }, prediction }: Subject): string {
  return [binding.target.id, binding.source, identity, occurrence, prediction.podSet?.name].join('\0');
}

function* listFindingFiles(context: AnalysisContext, { prediction }: Subject): Task<string[]> {
  const { file, render: id } = prediction.object.origin.document;
  const render = id && context.workspace.renders.get(id);
  return render ? [...(yield* getTracedFindings(context, render)).byFile.keys()] : [file];
}

function findSubjectAgain({ workspace, capacity }: AnalysisContext, subject: Subject): Subject | undefined {
  const { object, identity } = subject.targetObject;
  return findSource(workspace, object.origin.document)
    ?.objects.flat()
    .flatMap((targetObject) => (targetObject.identity === identity ? capacity.getSubjects(targetObject) : []))
    .find((candidate) => getSubjectKey(candidate) === getSubjectKey(subject));
}

function serializeSizes({ prediction }: Subject): string {
  return readPodFigures(prediction.admission)
    .containers.flatMap(({ requests, limits }) => [...requests.values(), ...limits.values()].map(({ nanos }) => nanos))
    .join();
}

/** Applies all the fixes of a command, and says why each remaining diagnostic was left unfixed. */
function* runCommand(start: AnalysisContext, command: BulkCommand): Task<FixedAll & { obstacles: Obstacle[] }> {
  const { paths, findDiagnostics, editable, withoutFix } = command;
  const fixed = yield* fixAll(start, paths, () => true, findDiagnostics, editable);
  const context = fixed.after;
  function* findReason({ aliasFindings }: FixableDiagnostic, found: LocatedFinding): Task<string> {
    if (!found.location.exact) return 'its resources cannot be traced to a line in a source file';
    const fix = (yield* proposeFixes(context, found, aliasFindings)).find(({ edits }) => edits.length > 0);
    if (!fix) return withoutFix;
    const candidate = { fix, clears: found, home: found.location.origin, editable: new Set(editable) };
    const result = yield* validateFix(context, candidate);
    return 'obstacle' in result ? result.obstacle : 'the command must be run again to fix it';
  }
  const unfixedDiagnostics = yield* flatMapTask(paths, (path) => findDiagnostics(context, path));
  const obstacles = yield* flatMapTask(unfixedDiagnostics.entries(), function* ([index, diagnostic]) {
    const { file, range, fixSource } = diagnostic;
    if (!fixSource) return [];
    const reason = index < MOST_EXPLAINED ? yield* findReason(diagnostic, fixSource) : 'no fix is available';
    return [{ location: { file, range }, about: nameWorkload(fixSource), reason }];
  });
  return { ...fixed, obstacles };
}

function nameWorkload({ subject }: LocatedFinding): string {
  return subject ? formatTitle(subject.prediction.object) : 'a workload';
}

/** Applies the fixes of the named rules to a file, even where those rules are turned off or suppressed. */
export function* addMissingValues(context: AnalysisContext, path: string, rules: readonly string[]): Task<AddedValues> {
  // A measured value goes into its environment's own files, so those must be editable too.
  const hasMeasured = ({ output }: Render): boolean =>
    (output?.objects.flat() ?? [])
      .flatMap((targetObject) => context.capacity.getSubjects(targetObject))
      .some((subject) => isMeasured(context, subject));
  const measuredRenders = listActiveRenders(context.workspace, path).filter(hasMeasured);
  const { splices, values, after, obstacles } = yield* runCommand(context, {
    paths: [path],
    editable: [path, ...measuredRenders.flatMap(({ renderable }) => renderable.ownFiles)],
    findDiagnostics: (version) => diagnoseUnfiltered(version, path, rules),
    withoutFix: 'another value in its resources must be fixed first',
  });
  for (const found of yield* findInOtherFiles(after, path)) {
    if (!rules.includes(found.rule.id)) continue;
    const file = found.location.source.path;
    const reason = `its resources are set in ${relativeTo(after.workspace.projects.getProject(file).root, file)}`;
    obstacles.push({ location: toFileLocation(found.location), about: nameWorkload(found), reason });
  }
  const sum = (key: keyof ValueCounts): number =>
    [...values.values()].reduce((total, counts) => total + counts[key], 0);
  return { splices, written: sum('written'), measured: sum('measured'), obstacles };
}

/** Returns the findings of this file's workloads that are in another file, as a template's are in its values file. */
function* findInOtherFiles(context: AnalysisContext, path: string): Task<LocatedFinding[]> {
  const manifests = context.workspace.files.get(path)?.source.manifests.map(({ manifest }) => manifest) ?? [];
  const writtenSubjects = manifests
    .flatMap(({ objects, parts }) => [...objects, ...parts])
    .flatMap((object) => (object.type === 'workload' ? listDeployedSubjects(context, object, undefined) : []));
  const valueFlows = yield* flatMapTask(manifests, (manifest) => listValueFlows(context, manifest));
  const concernedObjects = new Set(
    [...writtenSubjects, ...valueFlows.map(({ subject }) => subject)].map(({ targetObject }) => targetObject),
  );
  return yield* flatMapTask(listActiveRenders(context.workspace, path), function* (render) {
    // A values file or a render's entry file affects the whole render, even if it sets no size.
    const { file: entry, renderer } = render.renderable;
    const takesValues = renderer.findValuesSources?.(render.renderable) !== undefined;
    const affectsAll = entry === path || (writtenSubjects.length === 0 && (takesValues || valueFlows.length === 0));
    return [...(yield* getTracedFindings(context, render)).byFile]
      .flatMap(([file, found]) => (file === path ? [] : found))
      .filter(({ subject }) => subject && (affectsAll || concernedObjects.has(subject.targetObject)));
  });
}
