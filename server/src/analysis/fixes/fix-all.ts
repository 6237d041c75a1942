import { groupBy } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import type { Edit } from '../../rules/fix';
import { applySplices, type Splice } from '../../syntax/edit/changes';
import type { AnalysisContext } from '../context';
import { diagnose } from '../diagnostics/diagnose';
import type { BulkFix, FixFilter, ValueCounts } from '../results';
import { getRawText, listActiveRenders, type Workspace } from '../workspace/workspace';
import { applyInBatches, applyOneByOne, listChoices, type BulkRun, type FixChoice } from './apply-fixes';
import { diffDocuments, matchLineEndings } from './splices';

/** Typos are corrected in every file before any value is guessed, and a quota is raised only as a last resort. */
const STAGES = ['safe', 'unused', 'text', 'object', 'measured', 'shared', 'quota'] as const;
type Stage = (typeof STAGES)[number];
/** Each pass goes through all files, and applies the stages up to the one that is listed here. */
const LAST_STAGE_OF_PASS: readonly Stage[] = ['text', 'object', 'shared', 'quota'];

/** The rounds allowed beyond one per finding, since a fix can reveal another: a bad value under a misspelt key. */
const SPARE_ROUNDS = 30;

export type FixedAll = BulkFix & { readonly after: AnalysisContext };

/** Applies the wanted fixes to a fork until none is left. Only the files in `editable` are changed. */
export function* fixAll(
  start: AnalysisContext,
  paths: readonly string[],
  isWanted: FixFilter,
  findDiagnostics: BulkRun['findDiagnostics'] = diagnose,
  editable: readonly string[] = paths,
): Task<FixedAll> {
  const run: BulkRun = { context: start.fork(), findDiagnostics, editable: new Set(editable), isWanted, made: [] };
  // After any edit, a render's findings are traced again, so the files of one render are fixed together.
  const groups = groupBy(paths, (path) => listActiveRenders(start.workspace, path)[0]?.renderable.id ?? path);
  for (const lastStage of LAST_STAGE_OF_PASS) {
    const stages = STAGES.slice(0, STAGES.indexOf(lastStage) + 1);
    for (const group of groups.values()) yield* fixFiles(run, group, stages);
  }
  return { ...combineFixes(start.workspace, run.context.workspace, run.made), after: run.context };
}

/** Fixes files in rounds. A round applies the first stage that has a valid fix, and then diagnoses the files again. */
function* fixFiles(run: BulkRun, paths: readonly string[], stages: readonly Stage[]): Task {
  for (let round = 0, maxRounds = SPARE_ROUNDS; round < maxRounds; round++) {
    const before = run.context;
    const diagnostics = yield* flatMapTask(paths, (path) => run.findDiagnostics(before, path));
    const choices = yield* flatMapTask(diagnostics, (diagnostic) => listChoices(run, diagnostic, diagnostic.fixSource));
    const byStage = groupBy(choices, getStage);
    if (round === 0) maxRounds += choices.length;
    for (const stage of stages) {
      const apply = stage === 'unused' || stage === 'shared' || stage === 'quota' ? applyOneByOne : applyInBatches;
      if (run.context === before) yield* apply(run, byStage.get(stage) ?? []);
    }
    if (run.context === before) break;
  }
}

function getStage({ found: { rule, subject, isAboutUnusedValue }, fixes }: FixChoice): Stage {
  if (isAboutUnusedValue) return 'unused';
  if (fixes.every(({ safe }) => safe)) return 'safe';
  const { fixStage = 'text' } = rule;
  return fixStage === 'shared' && subject?.prediction.object.type === 'quota' ? 'quota' : fixStage;
}

/** Combines consecutive fixes into text edits of the original files, and counts the values that they wrote. */
function combineFixes(before: Workspace, after: Workspace, made: BulkRun['made']): BulkFix {
  const [edits, fileSplices] = [made.flatMap((step) => step.edits), made.flatMap((step) => [...step.splices])];
  const editsByFile = groupBy(edits, ({ document }) => document.file);
  const splices = new Map<string, Splice[]>();
  const values = new Map<string, ValueCounts>();
  for (const [path, steps] of groupBy(fileSplices, ([file]) => file)) {
    const [oldSource, newSource] = [before, after].map(({ files }) => files.get(path)?.source);
    const text = getRawText(before, path) ?? '';
    if (!oldSource || !newSource || oldSource.text === newSource.text) continue;
    const fixedText = steps.reduce((version, [, list]) => applySplices(version, matchLineEndings(version, list)), text);
    splices.set(path, diffDocuments(oldSource, newSource, [text, fixedText]));
    const writtenValues =
      editsByFile.get(path)?.flatMap((edit) => (edit.kind === 'set' ? [edit] : (edit.patchedValues ?? []))) ?? [];
    const count = (source: Edit['valueSource']): number =>
      writtenValues.filter((edit) => edit.valueSource === source).length;
    values.set(path, { written: writtenValues.length, guessed: count('guess'), measured: count('measurement') });
  }
  return { splices, values };
}
