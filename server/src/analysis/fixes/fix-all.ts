import { groupBy } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import { isSameOrigin } from '../../kubernetes/objects/origin';
import type { Fix } from '../../rules/fix';
import type { AnalysisContext } from '../context';
import { findingsIn } from '../diagnostics/checker';
import { diagnose, type FixableDiagnostic } from '../diagnostics/diagnose';
import type { LocatedFinding } from '../diagnostics/located-findings';
import type { BulkFix, FixFilter } from '../results';
import { manifestOf } from '../workspace/workspace';
import { bulkFixOf } from './bulk-result';
import { proposedFixes } from './proposals';
import { tryOut, type Accepted, type Candidate } from './trial';

/** What the user meant is restored in every file before anything is guessed, and a quota is raised only as a last resort. */
const STAGES = ['safe', 'idle', 'text', 'object', 'shared', 'quota'] as const;
type Stage = (typeof STAGES)[number];

/** A fix can bring out the next finding, as a mended key does a bad value under it. */
const SPARE_ROUNDS = 30;

type Finder = (context: AnalysisContext, path: string) => Task<readonly FixableDiagnostic[]>;

interface FixRequest {
  readonly findIn: Finder;
  readonly editable: ReadonlySet<string>;
  readonly isWanted: FixFilter;
  /** What has been accepted so far, in order. */
  readonly made: Pick<Accepted, 'splices' | 'edits'>[];
}

/** A finding, and the fixes that are wanted for it, the best first. */
interface FixableFinding {
  readonly diagnostic: FixableDiagnostic;
  readonly fixSource: LocatedFinding;
  readonly fixes: readonly Fix[];
}

/** Applies the wanted fixes to a fork until none is left, and edits only the editable files. */
export function* fixAll(
  start: AnalysisContext,
  paths: readonly string[],
  isWanted: FixFilter,
  findIn: Finder = diagnose,
  editable: readonly string[] = paths,
): Task<BulkFix & { readonly after: AnalysisContext }> {
  const request: FixRequest = { findIn, editable: new Set(editable), isWanted, made: [] };
  let context = start.fork();
  for (let stages = 3; stages <= STAGES.length; stages++) {
    for (const path of paths) context = yield* fixFile(context, path, STAGES.slice(0, stages), request);
  }
  return { ...bulkFixOf(start.workspace, context.workspace, request.made), after: context };
}

/** Each round fixes what it can in the first stage that has anything, and then the file is diagnosed again. */
function* fixFile(
  start: AnalysisContext,
  path: string,
  stages: readonly Stage[],
  request: FixRequest,
): Task<AnalysisContext> {
  let context = start;
  for (let round = 0, rounds = SPARE_ROUNDS; round < rounds; round++) {
    const before = context;
    const choices = yield* flatMapTask(yield* request.findIn(before, path), (diagnostic) =>
      choicesFor(before, diagnostic, diagnostic.fixSource, request),
    );
    const byStage = groupBy(choices, stageOf);
    if (round === 0) rounds += choices.length;
    for (const stage of stages) {
      const apply = stage === 'idle' || stage === 'shared' || stage === 'quota' ? oneByOne : inBulk;
      if (context === before) context = yield* apply(before, byStage.get(stage) ?? [], request);
    }
    if (context === before) break;
  }
  return context;
}

function* choicesFor(
  context: AnalysisContext,
  diagnostic: FixableDiagnostic,
  fixSource: LocatedFinding | undefined,
  { isWanted }: FixRequest,
): Task<FixableFinding[]> {
  const fixes = fixSource
    ? (yield* proposedFixes(context, fixSource, fixSource === diagnostic.fixSource ? diagnostic.sharers : [])).filter(
        (fix) => isWanted(diagnostic, fix),
      )
    : [];
  return fixSource && fixes.length > 0 ? [{ diagnostic, fixSource, fixes }] : [];
}

function stageOf({ fixSource: { rule, subject, isIdle }, fixes }: FixableFinding): Stage {
  if (isIdle) return 'idle';
  if (fixes.every(({ safe }) => safe)) return 'safe';
  if (rule.together) return subject?.prediction.object.type === 'quota' ? 'quota' : 'shared';
  return rule.alone ? 'object' : 'text';
}

/** Tries the first fix of every finding at once, and halves the batch to find those that fail. */
function* inBulk(context: AnalysisContext, all: readonly FixableFinding[], request: FixRequest): Task<AnalysisContext> {
  // A document that this round has changed is diagnosed again in the next.
  const choices = all.filter(({ fixSource }) => manifestOf(context.workspace, fixSource.manifest));
  const [only, second] = choices;
  if (!only) return context;
  if (!second) return yield* firstThatWorks(context, only, request);
  const accepted = yield* tryOut(
    context,
    choices.flatMap((choice) => candidatesOf(choice).slice(0, 1)),
    request.editable,
  );
  // Another reading of one of the mistakes may uncover no error.
  if (accepted && !accepted.uncovers) return keep(accepted, request);
  const half = choices.length >> 1;
  return yield* inBulk(yield* inBulk(context, choices.slice(0, half), request), choices.slice(half), request);
}

/** One remedy for a shared quota or node may settle the other findings, or change their figures, so each is looked at again. */
function* oneByOne(
  start: AnalysisContext,
  choices: readonly FixableFinding[],
  request: FixRequest,
): Task<AnalysisContext> {
  let context = start;
  for (const choice of choices) {
    const [current] =
      context === start
        ? [choice]
        : yield* choicesFor(context, choice.diagnostic, yield* foundAgain(context, choice.fixSource), request);
    if (current) context = yield* firstThatWorks(context, current, request);
  }
  return context;
}

function* foundAgain(context: AnalysisContext, earlier: LocatedFinding): Task<LocatedFinding | undefined> {
  if (!manifestOf(context.workspace, earlier.manifest)) return undefined;
  const found = (yield* findingsIn(context, earlier.manifest, (rule) => rule === earlier.rule)).find(
    ({ rule, finding, subject }) =>
      rule === earlier.rule &&
      finding.key === earlier.finding.key &&
      subject?.targetObject === earlier.subject?.targetObject &&
      isSameOrigin(finding.origin, earlier.finding.origin) &&
      !finding.latent,
  );
  return found && { ...earlier, ...found };
}

function* firstThatWorks(context: AnalysisContext, choice: FixableFinding, request: FixRequest): Task<AnalysisContext> {
  let uncovering: Accepted | undefined;
  for (const candidate of candidatesOf(choice)) {
    if (uncovering && !candidate.fix.corrects) break;
    const accepted = yield* tryOut(context, [candidate], request.editable);
    if (accepted && !accepted.uncovers) return keep(accepted, request);
    uncovering ??= accepted;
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
