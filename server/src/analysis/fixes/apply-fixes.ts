// Applies the fixes of many findings: together where that works, and otherwise one at a time.
import { flatMapTask, type Task } from '../../base/task';
import { isSameOrigin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { objectAt } from '../../render/trace';
import type { Fix } from '../../rules/fix';
import type { AnalysisContext } from '../context';
import { findingsIn } from '../diagnostics/checker';
import type { FixableDiagnostic } from '../diagnostics/diagnose';
import type { LocatedFinding } from '../diagnostics/located-findings';
import type { FixFilter } from '../results';
import { manifestOf } from '../workspace/workspace';
import { proposeFixes } from './proposals';
import {
  placeCandidate,
  validateBatch,
  validateFix,
  type AcceptedFix,
  type FixCandidate,
  type PlacedCandidate,
} from './validate';

export interface FixRequest {
  readonly editable: ReadonlySet<string>;
  readonly isWanted: FixFilter;
  /** The fixes that have been accepted so far, in order. */
  readonly made: Pick<AcceptedFix, 'splices' | 'edits'>[];
}

/** A finding with the fixes that are wanted for it, the best first. */
export interface FixableFinding {
  readonly diagnostic: FixableDiagnostic;
  readonly fixSource: LocatedFinding;
  readonly fixes: readonly Fix[];
}

export function* listWantedFixes(
  context: AnalysisContext,
  diagnostic: FixableDiagnostic,
  fixSource: LocatedFinding | undefined,
  { isWanted }: FixRequest,
): Task<FixableFinding[]> {
  if (!fixSource) return [];
  const proposed = yield* proposeFixes(
    context,
    fixSource,
    fixSource === diagnostic.fixSource ? diagnostic.aliasFindings : [],
  );
  const fixes = proposed.filter((fix) => isWanted(diagnostic, fix));
  return fixes.length > 0 ? [{ diagnostic, fixSource, fixes }] : [];
}

/** Validates the best fix of every finding in one batch, because each validation parses the edited files again. */
export function* applyInBatches(
  start: AnalysisContext,
  choices: readonly FixableFinding[],
  request: FixRequest,
): Task<AnalysisContext> {
  const [only, second] = choices;
  if (!second) return only ? yield* applyFirstValid(start, only, request) : start;
  const { batch, deferred } = yield* placeBatch(start, choices, request);
  const result = batch.size > 1 ? yield* validateBatch(start, [...batch.keys()]) : undefined;
  // If a correction reveals an error, another correction of the same typo may not, so the batch is divided.
  const isAccepted = result !== undefined && 'after' in result && !result.revealsError;
  let context = isAccepted ? recordFix(result, request) : start;
  const culprits = result && 'obstacle' in result ? result.culprits : undefined;
  for (const part of [...(isAccepted ? [] : divideBatch(batch, culprits)), deferred]) {
    const current =
      context === start ? part : yield* flatMapTask(part, (choice) => updateChoice(context, choice, request));
    context = yield* applyInBatches(context, current, request);
  }
  return context;
}

/** Places one fix for each finding. A workload's sizes depend on each other, so its further resizes are deferred. */
function* placeBatch(
  context: AnalysisContext,
  choices: readonly FixableFinding[],
  { editable }: FixRequest,
): Task<{ batch: Map<PlacedCandidate, FixableFinding>; deferred: FixableFinding[] }> {
  const batch = new Map<PlacedCandidate, FixableFinding>();
  const deferred: FixableFinding[] = [];
  const resized = new Set<unknown>();
  for (const choice of choices) {
    const { rule, subject } = choice.fixSource;
    if (resized.has(subject?.prediction.object)) {
      deferred.push(choice);
      continue;
    }
    for (const [index, candidate] of listCandidates(choice).entries()) {
      const placed = yield* placeCandidate(context, candidate, editable);
      if ('obstacle' in placed) continue;
      const edits = rule.dependsOnOthers ? placed.edits : [];
      const objects = edits.flatMap(({ document, path }) => objectAt(document as Manifest, path) ?? []);
      const workloads = objects.filter(({ type }) => type === 'workload');
      if (workloads.some((workload) => resized.has(workload))) deferred.push(choice);
      else {
        for (const workload of workloads) resized.add(workload);
        batch.set(placed, { ...choice, fixes: choice.fixes.slice(index) });
      }
      break;
    }
    yield;
  }
  return { batch, deferred };
}

/** Returns the batches to try after a failure: the same with the next fix of each culprit, or else the two halves. */
function divideBatch(
  batch: ReadonlyMap<PlacedCandidate, FixableFinding>,
  culprits: ReadonlySet<PlacedCandidate> = new Set(),
): FixableFinding[][] {
  const choices = [...batch].map(([placed, choice]) =>
    culprits.has(placed) ? { ...choice, fixes: choice.fixes.slice(1) } : choice,
  );
  if (culprits.size > 0) return [choices.filter(({ fixes }) => fixes.length > 0)];
  const half = choices.length >> 1;
  return [choices.slice(0, half), choices.slice(half)];
}

/** Drops a finding whose document has changed until the next round, and renews fixes that depend on other objects. */
function* updateChoice(context: AnalysisContext, choice: FixableFinding, request: FixRequest): Task<FixableFinding[]> {
  const { rule, manifest } = choice.fixSource;
  if (!manifestOf(context.workspace, manifest)) return [];
  return rule.dependsOnOthers ? yield* proposeAgain(context, choice, request) : [choice];
}

/** Applies fixes in turn and checks each finding again, because one fix may clear the others or change their sizes. */
export function* applyOneByOne(
  start: AnalysisContext,
  choices: readonly FixableFinding[],
  request: FixRequest,
): Task<AnalysisContext> {
  let context = start;
  for (const choice of choices) {
    const [current] = context === start ? [choice] : yield* proposeAgain(context, choice, request);
    if (current) context = yield* applyFirstValid(context, current, request);
  }
  return context;
}

/** Looks for a finding again after other fixes, and proposes fixes for it if it is still there. */
function* proposeAgain(context: AnalysisContext, choice: FixableFinding, request: FixRequest): Task<FixableFinding[]> {
  const earlier = choice.fixSource;
  if (!manifestOf(context.workspace, earlier.manifest)) return [];
  const found = (yield* findingsIn(context, earlier.manifest, (rule) => rule === earlier.rule)).find(
    ({ rule, finding, subject }) =>
      rule === earlier.rule &&
      finding.key === earlier.finding.key &&
      subject?.targetObject === earlier.subject?.targetObject &&
      isSameOrigin(finding.origin, earlier.finding.origin) &&
      !finding.isHidden,
  );
  return yield* listWantedFixes(context, choice.diagnostic, found && { ...earlier, ...found }, request);
}

/** Applies the first valid fix. A correction that reveals an error is used only if every other correction does too. */
function* applyFirstValid(
  context: AnalysisContext,
  choice: FixableFinding,
  request: FixRequest,
): Task<AnalysisContext> {
  let revealing: AcceptedFix | undefined;
  for (const candidate of listCandidates(choice)) {
    if (revealing && !candidate.fix.corrects) break;
    const result = yield* validateFix(context, candidate, request.editable);
    if ('obstacle' in result) continue;
    if (!result.revealsError) return recordFix(result, request);
    revealing ??= result;
  }
  return revealing ? recordFix(revealing, request) : context;
}

function recordFix({ after, splices, edits }: AcceptedFix, { made }: FixRequest): AnalysisContext {
  made.push({ splices, edits });
  return after;
}

function listCandidates({ fixSource, fixes }: FixableFinding): FixCandidate[] {
  return fixes.map((fix) => ({ fix, clears: fixSource, home: fixSource.location.origin }));
}
