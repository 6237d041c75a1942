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
import { proposedFixes } from './proposals';
import { placeCandidate, trialOf, tryTogether, type Accepted, type Candidate, type PlacedCandidate } from './validate';

export interface FixRequest {
  readonly editable: ReadonlySet<string>;
  readonly isWanted: FixFilter;
  /** What has been accepted so far, in order. */
  readonly made: Pick<Accepted, 'splices' | 'edits'>[];
}

/** A finding, and the fixes that are wanted for it, the best first. */
export interface FixableFinding {
  readonly diagnostic: FixableDiagnostic;
  readonly fixSource: LocatedFinding;
  readonly fixes: readonly Fix[];
}

export function* choicesFor(
  context: AnalysisContext,
  diagnostic: FixableDiagnostic,
  fixSource: LocatedFinding | undefined,
  { isWanted }: FixRequest,
): Task<FixableFinding[]> {
  if (!fixSource) return [];
  const proposed = yield* proposedFixes(
    context,
    fixSource,
    fixSource === diagnostic.fixSource ? diagnostic.sharers : [],
  );
  const fixes = proposed.filter((fix) => isWanted(diagnostic, fix));
  return fixes.length > 0 ? [{ diagnostic, fixSource, fixes }] : [];
}

/**
 * Tries the best fix of every finding in one trial, because each trial parses the edited files again.
 * If the trial fails and does not say which fixes are at fault, each half is tried.
 */
export function* inBulk(
  start: AnalysisContext,
  choices: readonly FixableFinding[],
  request: FixRequest,
): Task<AnalysisContext> {
  const [only, second] = choices;
  if (!second) return only ? yield* firstThatWorks(start, only, request) : start;
  const { batch, deferred } = yield* placeBatch(start, choices, request);
  const verdict = batch.size > 1 ? yield* tryTogether(start, [...batch.keys()]) : undefined;
  // Another reading of one of the mistakes may uncover no error.
  const isAccepted = verdict !== undefined && 'after' in verdict && !verdict.uncovers;
  let context = isAccepted ? keep(verdict, request) : start;
  const culprits = verdict && 'obstacle' in verdict ? verdict.culprits : undefined;
  for (const part of [...(isAccepted ? [] : divideBatch(batch, culprits)), deferred]) {
    const current = context === start ? part : yield* flatMapTask(part, (one) => updateChoice(context, one, request));
    context = yield* inBulk(context, current, request);
  }
  return context;
}

/**
 * For each finding, the first fix whose edits have a place. The size that a rule proposes rests on the other sizes of
 * the workload, so a batch resizes each workload once, and defers the other fixes for that workload.
 */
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
    for (const [index, candidate] of candidatesOf(choice).entries()) {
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

/** What to try after a batch has failed: the other findings and the next fixes of the culprits, or else each half. */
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

/** A document that has changed is diagnosed again in the next round. A proposed size may depend on the room that is left. */
function* updateChoice(context: AnalysisContext, choice: FixableFinding, request: FixRequest): Task<FixableFinding[]> {
  const { rule, manifest } = choice.fixSource;
  if (!manifestOf(context.workspace, manifest)) return [];
  return rule.dependsOnOthers ? yield* proposeAgain(context, choice, request) : [choice];
}

/** One remedy for a shared quota or node may settle the other findings, or change their figures, so each is looked at again. */
export function* oneByOne(
  start: AnalysisContext,
  choices: readonly FixableFinding[],
  request: FixRequest,
): Task<AnalysisContext> {
  let context = start;
  for (const choice of choices) {
    const [current] = context === start ? [choice] : yield* proposeAgain(context, choice, request);
    if (current) context = yield* firstThatWorks(context, current, request);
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
      !finding.latent,
  );
  return yield* choicesFor(context, choice.diagnostic, found && { ...earlier, ...found }, request);
}

function* firstThatWorks(context: AnalysisContext, choice: FixableFinding, request: FixRequest): Task<AnalysisContext> {
  let uncovering: Accepted | undefined;
  for (const candidate of candidatesOf(choice)) {
    if (uncovering && !candidate.fix.corrects) break;
    const result = yield* trialOf(context, candidate, request.editable);
    if ('obstacle' in result) continue;
    if (!result.uncovers) return keep(result, request);
    uncovering ??= result;
  }
  return uncovering ? keep(uncovering, request) : context;
}

function keep({ after, splices, edits }: Accepted, { made }: FixRequest): AnalysisContext {
  made.push({ splices, edits });
  return after;
}

function candidatesOf({ fixSource, fixes }: FixableFinding): Candidate[] {
  return fixes.map((fix) => ({ fix, clears: fixSource, home: fixSource.location.origin }));
}
