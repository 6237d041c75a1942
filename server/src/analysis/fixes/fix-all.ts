import { groupBy } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import type { Edit } from '../../rules/fix';
import { applySplices, type Splice } from '../../syntax/edit/changes';
import type { AnalysisContext } from '../context';
import { diagnose, type FixableDiagnostic } from '../diagnostics/diagnose';
import type { BulkFix, FixFilter, ValueCounts } from '../results';
import { activeRendersOf, rawTextOf, type Workspace } from '../workspace/workspace';
import { applyInBatches, applyOneByOne, listWantedFixes, type FixableFinding, type FixRequest } from './apply-fixes';
import { diffDocuments, inLineEndsOf } from './splices';

/** Typos are corrected in every file before any value is guessed, and a quota is raised only as a last resort. */
const STAGES = ['safe', 'unused', 'text', 'object', 'measured', 'shared', 'quota'] as const;
type Stage = (typeof STAGES)[number];
/** Each pass goes through all files, and applies the stages up to the one that is listed here. */
const LAST_STAGE_OF_PASS: readonly Stage[] = ['text', 'object', 'shared', 'quota'];

/** A fix can reveal another finding, for example a bad value under a key that was misspelt. */
const SPARE_ROUNDS = 30;

type DiagnosticFinder = (context: AnalysisContext, path: string) => Task<readonly FixableDiagnostic[]>;

interface BulkRequest extends FixRequest {
  readonly findDiagnostics: DiagnosticFinder;
}

/** Applies the wanted fixes to a fork until none is left. Only the files in `editable` are changed. */
export function* fixAll(
  start: AnalysisContext,
  paths: readonly string[],
  isWanted: FixFilter,
  findDiagnostics: DiagnosticFinder = diagnose,
  editable: readonly string[] = paths,
): Task<BulkFix & { readonly after: AnalysisContext }> {
  const request: BulkRequest = { findDiagnostics, editable: new Set(editable), isWanted, made: [] };
  // After any edit, a render's findings are traced again, so the files of one render are fixed together.
  const groups = groupBy(paths, (path) => activeRendersOf(start.workspace, path)[0]?.renderable.id ?? path);
  let context = start.fork();
  for (const last of LAST_STAGE_OF_PASS) {
    const stages = STAGES.slice(0, STAGES.indexOf(last) + 1);
    for (const group of groups.values()) context = yield* fixFiles(context, group, stages, request);
  }
  return { ...combineFixes(start.workspace, context.workspace, request.made), after: context };
}

/** Fixes files in rounds. A round applies the first stage that has a valid fix, and then diagnoses the files again. */
function* fixFiles(
  start: AnalysisContext,
  paths: readonly string[],
  stages: readonly Stage[],
  request: BulkRequest,
): Task<AnalysisContext> {
  let context = start;
  for (let round = 0, rounds = SPARE_ROUNDS; round < rounds; round++) {
    const before = context;
    const diagnostics = yield* flatMapTask(paths, (path) => request.findDiagnostics(before, path));
    const choices = yield* flatMapTask(diagnostics, (diagnostic) =>
      listWantedFixes(before, diagnostic, diagnostic.fixSource, request),
    );
    const byStage = groupBy(choices, getStage);
    if (round === 0) rounds += choices.length;
    for (const stage of stages) {
      const apply = stage === 'unused' || stage === 'shared' || stage === 'quota' ? applyOneByOne : applyInBatches;
      if (context === before) context = yield* apply(before, byStage.get(stage) ?? [], request);
    }
    if (context === before) break;
  }
  return context;
}

function getStage({ fixSource: { rule, subject, isAboutUnusedValue }, fixes }: FixableFinding): Stage {
  if (isAboutUnusedValue) return 'unused';
  if (fixes.every(({ safe }) => safe)) return 'safe';
  const { fixStage = 'text' } = rule;
  return fixStage === 'shared' && subject?.prediction.object.type === 'quota' ? 'quota' : fixStage;
}

/** Combines consecutive fixes into text edits of the original files, and counts the values that they wrote. */
function combineFixes(before: Workspace, after: Workspace, made: FixRequest['made']): BulkFix {
  const [edits, fileSplices] = [made.flatMap((step) => step.edits), made.flatMap((step) => [...step.splices])];
  const editsByFile = groupBy(edits, ({ document }) => document.file);
  const splices = new Map<string, Splice[]>();
  const values = new Map<string, ValueCounts>();
  for (const [path, steps] of groupBy(fileSplices, ([file]) => file)) {
    const [old, now] = [before, after].map(({ files }) => files.get(path)?.source);
    const text = rawTextOf(before, path) ?? '';
    if (!old || !now || old.text === now.text) continue;
    const fixed = steps.reduce((version, [, list]) => applySplices(version, inLineEndsOf(version, list)), text);
    splices.set(path, diffDocuments(old, now, [text, fixed]));
    const written =
      editsByFile.get(path)?.flatMap((edit) => (edit.kind === 'set' ? [edit] : (edit.patchedValues ?? []))) ?? [];
    const count = (source: Edit['valueSource']): number => written.filter((edit) => edit.valueSource === source).length;
    values.set(path, { written: written.length, guessed: count('guess'), measured: count('measurement') });
  }
  return { splices, values };
}
