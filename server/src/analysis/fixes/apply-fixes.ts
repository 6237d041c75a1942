// Applies the fixes of many findings: together where that works, and otherwise one at a time.
import { flatMapTask, type Task } from '../../base/task';
import { isSameOrigin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { findObjectAt } from '../../render/trace';
import type { Fix } from '../../rules/fix';
import type { AnalysisContext } from '../context';
import { checkManifest } from '../diagnostics/checker';
import type { FixableDiagnostic } from '../diagnostics/diagnose';
import type { LocatedFinding } from '../diagnostics/located-findings';
import type { FixFilter } from '../results';
import { findManifest } from '../workspace/workspace';
import { proposeFixes } from './proposals';
import { placeFix, validateBatch, validateFix, type AcceptedFix, type FixCandidate, type PlacedFix } from './validate';

/** The state of a run that applies many fixes. */
export interface BulkRun {
  /** The workspace with all the fixes so far. */
  context: AnalysisContext;
  /** The fixes that have been accepted so far, in order. */
  readonly made: Pick<AcceptedFix, 'splices' | 'edits'>[];
  readonly editable: ReadonlySet<string>;
  readonly isWanted: FixFilter;
  readonly findDiagnostics: (context: AnalysisContext, path: string) => Task<readonly FixableDiagnostic[]>;
}

/** A finding with the fixes that are wanted for it, the best first. */
export interface FixChoice {
  readonly diagnostic: FixableDiagnostic;
  readonly found: LocatedFinding;
  readonly fixes: readonly Fix[];
}

type Batch = Map<PlacedFix, FixChoice>;

export function* listChoices(run: BulkRun, diagnostic: FixableDiagnostic, found?: LocatedFinding): Task<FixChoice[]> {
  if (!found) return [];
  const aliasFindings = found === diagnostic.fixSource ? diagnostic.aliasFindings : [];
  const fixes = (yield* proposeFixes(run.context, found, aliasFindings)).filter(
    (fix) => !fix.interactiveOnly && run.isWanted(diagnostic, fix),
  );
  return fixes.length > 0 ? [{ diagnostic, found, fixes }] : [];
}

/** Validates the best fix of every finding in one batch, because each validation parses the edited files again. */
export function* applyInBatches(run: BulkRun, choices: readonly FixChoice[]): Task {
  if (choices.length < 2) return yield* applyOneByOne(run, choices);
  const start = run.context;
  const { batch, deferred } = yield* placeBatch(run, choices);
  const result = batch.size > 1 ? yield* validateBatch(start, [...batch.keys()]) : undefined;
  // If a correction reveals an error, another correction of the same typo may not, so the batch is divided.
  const isAccepted = result !== undefined && 'after' in result && !result.revealsError;
  if (isAccepted) recordFix(run, result);
  const culprits = result && 'obstacle' in result ? result.culprits : undefined;
  for (const part of [...(isAccepted ? [] : divideBatch(batch, culprits)), deferred]) {
    const currentChoices =
      run.context === start ? part : yield* flatMapTask(part, (choice) => updateChoice(run, choice));
    yield* applyInBatches(run, currentChoices);
  }
}

/** Places one fix for each finding. A workload's sizes depend on each other, so its further resizes are deferred. */
function* placeBatch(run: BulkRun, choices: readonly FixChoice[]): Task<{ batch: Batch; deferred: FixChoice[] }> {
  const batch: Batch = new Map();
  const deferred: FixChoice[] = [];
  const resizedWorkloads = new Set<unknown>();
  for (const choice of choices) {
    const { rule, subject } = choice.found;
    if (resizedWorkloads.has(subject?.prediction.object)) {
      deferred.push(choice);
      continue;
    }
    for (const [index, candidate] of listCandidates(run, choice).entries()) {
      const placed = yield* placeFix(run.context, candidate);
      if ('obstacle' in placed) continue;
      const edits = rule.dependsOnOthers ? placed.edits : [];
      const objects = edits.flatMap(({ document, path }) => findObjectAt(document as Manifest, path) ?? []);
      const workloads = objects.filter(({ type }) => type === 'workload');
      if (workloads.some((workload) => resizedWorkloads.has(workload))) deferred.push(choice);
      else {
        for (const workload of workloads) resizedWorkloads.add(workload);
        batch.set(placed, { ...choice, fixes: choice.fixes.slice(index) });
      }
      break;
    }
    yield;
  }
  return { batch, deferred };
}

/** Returns the batches to try after a failure: the same with the next fix of each culprit, or else the two halves. */
function divideBatch(batch: Batch, culprits: ReadonlySet<PlacedFix> = new Set()): FixChoice[][] {
  const choices = [...batch].map(([placed, choice]) =>
    culprits.has(placed) ? { ...choice, fixes: choice.fixes.slice(1) } : choice,
  );
  if (culprits.size > 0) return [choices.filter(({ fixes }) => fixes.length > 0)];
  const half = choices.length >> 1;
  return [choices.slice(0, half), choices.slice(half)];
}

/**
 * Updates a choice after other fixes. Fixes that depend on other objects are proposed again, and any other finding
 * waits for the next round if its document has changed.
 */
function* updateChoice(run: BulkRun, choice: FixChoice): Task<FixChoice[]> {
  if (choice.found.rule.dependsOnOthers) return yield* proposeAgain(run, choice);
  return findManifest(run.context.workspace, choice.found.manifest) ? [choice] : [];
}

/** Applies fixes in turn and checks each finding again, because one fix may clear the others or change their sizes. */
export function* applyOneByOne(run: BulkRun, choices: readonly FixChoice[]): Task {
  const start = run.context;
  for (const choice of choices) {
    const [currentChoice] = run.context === start ? [choice] : yield* proposeAgain(run, choice);
    const accepted = currentChoice && (yield* findValidFix(run, currentChoice));
    if (accepted) recordFix(run, accepted);
  }
}

/** Looks for a finding again after other fixes, and proposes fixes for it if it is still there. */
function* proposeAgain(run: BulkRun, { diagnostic, found: earlier }: FixChoice): Task<FixChoice[]> {
  if (!findManifest(run.context.workspace, earlier.manifest)) return [];
  const found = (yield* checkManifest(run.context, earlier.manifest, (rule) => rule === earlier.rule)).find(
    ({ rule, finding, subject }) =>
      rule === earlier.rule &&
      finding.key === earlier.finding.key &&
      subject?.targetObject === earlier.subject?.targetObject &&
      isSameOrigin(finding.origin, earlier.finding.origin) &&
      !finding.isHidden,
  );
  return yield* listChoices(run, diagnostic, found && { ...earlier, ...found });
}

/** Finds the first valid fix. A correction that reveals an error is used only if every other correction does too. */
function* findValidFix(run: BulkRun, choice: FixChoice): Task<AcceptedFix | undefined> {
  let errorRevealingFix: AcceptedFix | undefined;
  for (const candidate of listCandidates(run, choice)) {
    if (errorRevealingFix && !candidate.fix.corrects) break;
    const result = yield* validateFix(run.context, candidate);
    if ('obstacle' in result) continue;
    if (!result.revealsError) return result;
    errorRevealingFix ??= result;
  }
  return errorRevealingFix;
}

function recordFix(run: BulkRun, { after, splices, edits }: AcceptedFix): void {
  run.made.push({ splices, edits });
  run.context = after;
}

function listCandidates({ editable }: BulkRun, { found, fixes }: FixChoice): FixCandidate[] {
  return fixes.map((fix) => ({ fix, clears: found, home: found.location.origin, editable }));
}
