import { groupBy } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import type { Edit } from '../../rules/fix';
import { applySplices, type Splice } from '../../syntax/edit/changes';
import type { AnalysisContext } from '../context';
import { diagnose, type FixableDiagnostic } from '../diagnostics/diagnose';
import type { BulkFix, FixFilter, ValueCounts } from '../results';
import { activeRendersOf, rawTextOf, type Workspace } from '../workspace/workspace';
import { choicesFor, inBulk, oneByOne, type FixableFinding, type FixRequest } from './apply-fixes';
import { inLineEndsOf, splicesBetween } from './splices';

/** What the user meant is restored in every file before anything is guessed, and a quota is raised only as a last resort. */
const STAGES = ['safe', 'idle', 'text', 'object', 'measured', 'shared', 'quota'] as const;
type Stage = (typeof STAGES)[number];
const LAST_STAGE_OF_PASS: readonly Stage[] = ['text', 'object', 'shared', 'quota'];

/** A fix can bring out the next finding, as a mended key does a bad value under it. */
const SPARE_ROUNDS = 30;

type Finder = (context: AnalysisContext, path: string) => Task<readonly FixableDiagnostic[]>;

interface Request extends FixRequest {
  readonly findIn: Finder;
}

/** Applies the wanted fixes to a fork until none is left, and edits only the editable files. */
export function* fixAll(
  start: AnalysisContext,
  paths: readonly string[],
  isWanted: FixFilter,
  findIn: Finder = diagnose,
  editable: readonly string[] = paths,
): Task<BulkFix & { readonly after: AnalysisContext }> {
  const request: Request = { findIn, editable: new Set(editable), isWanted, made: [] };
  // Any edit makes a render's findings be traced again, so the files of one render are fixed together.
  const groups = groupBy(paths, (path) => activeRendersOf(start.workspace, path)[0]?.renderable.id ?? path);
  let context = start.fork();
  for (const last of LAST_STAGE_OF_PASS) {
    const stages = STAGES.slice(0, STAGES.indexOf(last) + 1);
    for (const group of groups.values()) context = yield* fixFiles(context, group, stages, request);
  }
  return { ...bulkFixOf(start.workspace, context.workspace, request.made), after: context };
}

/** Each round fixes what it can in the first stage that has anything, and then the files are diagnosed again. */
function* fixFiles(
  start: AnalysisContext,
  paths: readonly string[],
  stages: readonly Stage[],
  request: Request,
): Task<AnalysisContext> {
  let context = start;
  for (let round = 0, rounds = SPARE_ROUNDS; round < rounds; round++) {
    const before = context;
    const diagnostics = yield* flatMapTask(paths, (path) => request.findIn(before, path));
    const choices = yield* flatMapTask(diagnostics, (diagnostic) =>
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

function stageOf({ fixSource: { rule, subject, isIdle }, fixes }: FixableFinding): Stage {
  if (isIdle) return 'idle';
  if (fixes.every(({ safe }) => safe)) return 'safe';
  const { fixStage = 'text' } = rule;
  return fixStage === 'shared' && subject?.prediction.object.type === 'quota' ? 'quota' : fixStage;
}

/** What many fixes, each made on the result of the last, come to. */
function bulkFixOf(before: Workspace, after: Workspace, made: FixRequest['made']): BulkFix {
  const [edits, fileSplices] = [made.flatMap((step) => step.edits), made.flatMap((step) => [...step.splices])];
  const editsByFile = groupBy(edits, ({ document }) => document.file);
  const splices = new Map<string, Splice[]>();
  const values = new Map<string, ValueCounts>();
  for (const [path, steps] of groupBy(fileSplices, ([file]) => file)) {
    const [old, now] = [before, after].map(({ files }) => files.get(path)?.source);
    const text = rawTextOf(before, path) ?? '';
    if (!old || !now || old.text === now.text) continue;
    const fixed = steps.reduce((version, [, list]) => applySplices(version, inLineEndsOf(version, list)), text);
    splices.set(path, splicesBetween(old, now, [text, fixed]));
    const written =
      editsByFile.get(path)?.flatMap((edit) => (edit.kind === 'set' ? [edit] : (edit.standsFor ?? []))) ?? [];
    const count = (source: Edit['valueSource']): number => written.filter((edit) => edit.valueSource === source).length;
    values.set(path, { written: written.length, guessed: count('guess'), measured: count('measurement') });
  }
  return { splices, values };
}
