import type { Analysis } from '../analysis/analysis';
import type { Location, Diagnostic, FixFilter, Splices, VerifiedFix } from '../analysis/results';
import { groupBy } from '../base/collections';
import { type Task, flatMapTask } from '../base/task';
import { describeRemote } from '../render/remotes';
import { applySplices } from '../syntax/edit/changes';
import type { Range } from '../syntax/lines';
import { MEMORY_LIMITS, REQUESTS } from './commands/commands';
import { listGuaranteedChoices } from './commands/guaranteed';
import type { CommandChoice } from './commands/result';
import { listRightSizeChoices, rightSizeFile } from './commands/right-size';
import { keepOnePerCause, compareImportance } from './condense';
import { createCursor } from './cursor';
import { toPrintable } from './markup';

export const QUICK_FIX = 'quickfix';
const MAKE_GUARANTEED = 'refactor.rewrite.guaranteed';
const RIGHT_SIZE = 'refactor.rewrite.rightSize';
const RIGHT_SIZE_FILE = 'source.rightSize.kubeHeadroom';
const FIX_ALL = 'source.fixAll.kubeHeadroom';
const ADD_REQUESTS = 'source.addMissingRequests.kubeHeadroom';
const ADD_MEMORY_LIMITS = 'source.addMemoryLimits.kubeHeadroom';

function matchRules({ rules }: { rules: readonly string[] }): FixFilter {
  return ({ rule }) => rules.includes(rule.id);
}

/** Actions on a whole file. They may take a while, so their edits are computed only when the user picks one. */
const FILE_ACTIONS = new Map<string, { title: string; isWanted: FixFilter }>([
  [FIX_ALL, { title: 'Apply all safe fixes', isWanted: (_, { safe }) => safe }],
  [ADD_REQUESTS, { title: 'Add missing requests in the whole file', isWanted: matchRules(REQUESTS) }],
  [ADD_MEMORY_LIMITS, { title: 'Add missing memory limits in the whole file', isWanted: matchRules(MEMORY_LIMITS) }],
]);

export const ACTION_KINDS = [QUICK_FIX, MAKE_GUARANTEED, RIGHT_SIZE, RIGHT_SIZE_FILE, ...FILE_ACTIONS.keys()];

export interface Action {
  readonly title: string;
  readonly kind: string;
  readonly diagnostics: readonly Diagnostic[];
  readonly preferred: boolean;
  /** The action hides its finding, so it comes last in the menu. */
  readonly isSuppression?: boolean;
  /** The edits, or else the key in `FILE_ACTIONS` of the action whose edits are computed later. */
  readonly splices: Splices | string;
}

/** The most diagnostics whose fixes are listed, so that selecting a whole file does not validate a thousand fixes. */
const MAX_DIAGNOSTICS = 20;
const MAX_RIGHT_SIZED = 8;

/** Lists the code actions for a range. Source actions are offered only if `only` asks for them, as on save. */
export function* listCodeActions(
  analysis: Analysis,
  path: string,
  range: Range,
  only?: readonly string[],
): Task<Action[]> {
  const isRequested = (kind: string): boolean =>
    only?.some((prefix) => kind === prefix || kind.startsWith(`${prefix}.`)) ?? !kind.startsWith('source.');
  if (!analysis.fileAt(path)?.manifests.length || analysis.isIgnored(path)) return [];
  const fileActions = [...FILE_ACTIONS].filter(([kind]) => isRequested(kind));
  const cursor = createCursor(analysis, path, range.start);
  const containerActions =
    cursor && isRequested(RIGHT_SIZE) ? toActions(yield* listRightSizeChoices(analysis, cursor), RIGHT_SIZE) : [];
  return [
    ...mergeEqualActions([
      ...(isRequested(QUICK_FIX) ? yield* listQuickFixes(analysis, path, range, containerActions) : []),
      ...containerActions,
    ]),
    ...(cursor && isRequested(MAKE_GUARANTEED)
      ? toActions(yield* listGuaranteedChoices(analysis, cursor), MAKE_GUARANTEED)
      : []),
    ...(isRequested(RIGHT_SIZE_FILE) ? toActions((yield* rightSizeFile(analysis, path)).choices, RIGHT_SIZE_FILE) : []),
    ...fileActions.map(([kind, { title }]) => ({ title, kind, diagnostics: [], preferred: false, splices: kind })),
  ];
}

export function* resolveFileAction(analysis: Analysis, path: string, kind: string): Task<Splices> {
  const action = FILE_ACTIONS.get(kind);
  return action ? (yield* analysis.fixAll([path], action.isWanted)).splices : new Map();
}

function* listQuickFixes(analysis: Analysis, path: string, range: Range, containerActions: Action[]): Task<Action[]> {
  const diagnostics = yield* analysis.diagnostics(path);
  const selected = selectDiagnostics(diagnostics, range).sort(compareImportance);
  if (selected.length === 0) return yield* listFixesOfCause(analysis, diagnostics, { file: path, range });
  const actions: Action[] = [];
  for (const diagnostic of selected)
    for (const fix of yield* analysis.listFixes(diagnostic))
      actions.push({ ...toQuickFix(fix, [diagnostic]), preferred: actions.length === 0 });
  const fixableDiagnostics = actions.flatMap((action) => action.diagnostics);
  actions.push(
    ...offerFileActions(
      diagnostics,
      selected.filter((diagnostic) => fixableDiagnostics.includes(diagnostic)),
    ),
  );
  // Offering Right-size File means validating all its fixes, so it is a quick fix only in a file with few findings.
  const rightSizeFindingCount = diagnostics.filter(({ rule }) => rule.rightSizes).length;
  const rightSizable = fixableDiagnostics.filter(({ rule }) => rule.rightSizes);
  if (rightSizable.length > 0 && rightSizeFindingCount > 1 && rightSizeFindingCount <= MAX_RIGHT_SIZED)
    for (const action of toActions((yield* rightSizeFile(analysis, path)).choices, QUICK_FIX))
      if (![...actions, ...containerActions].some((offered) => haveSameResult(analysis, action, offered)))
        actions.push({ ...action, diagnostics: rightSizable });
  for (const diagnostic of keepOnePerCause(selected, ['wrong-unit'])) {
    const suppression = yield* analysis.findSuppression(diagnostic);
    if (suppression) actions.push({ ...toQuickFix(suppression, [diagnostic]), isSuppression: true });
  }
  return actions;
}

/**
 * Raising a request can cause a finding on another line, such as `replicas`. The line of that request then offers the
 * fixes that change it.
 */
function* listFixesOfCause(analysis: Analysis, diagnostics: readonly Diagnostic[], place: Location): Task<Action[]> {
  const { file, range } = place;
  const lines = analysis.fileAt(file)?.lines;
  const editsPlace = ({ splices }: VerifiedFix): boolean =>
    splices.get(file)?.some((splice) => lines && shareLine(lines.toRange(splice), range)) === true;
  const candidates = diagnostics
    .filter(({ rule }) => rule.reportsNoCapacity)
    .sort((left, right) => measureDistance(left, range) - measureDistance(right, range));
  return yield* flatMapTask(candidates.slice(0, MAX_DIAGNOSTICS), function* (diagnostic) {
    const isCause = (yield* analysis.listCauses(diagnostic)).some(
      (cause) => cause.file === file && shareLine(cause.range, range),
    );
    const fixes = isCause ? (yield* analysis.listFixes(diagnostic)).filter(editsPlace) : [];
    return fixes.map((fix) => toQuickFix(fix, [diagnostic]));
  });
}

function measureDistance({ range }: Diagnostic, { start }: Range): number {
  return Math.abs(range.start.line - start.line);
}

/** Selects the diagnostics that touch a range or, if none does, those on its lines. */
export function selectDiagnostics<T extends Diagnostic>(diagnostics: readonly T[], { start, end }: Range): T[] {
  const onLines = diagnostics.filter(({ range }) => shareLine(range, { start, end }));
  const touching = onLines.filter(
    ({ range }) =>
      (range.start.line < end.line || range.start.character <= end.character) &&
      (start.line < range.end.line || start.character <= range.end.character),
  );
  return (touching.length > 0 ? touching : onLines).slice(0, MAX_DIAGNOSTICS);
}

function shareLine(left: Range, right: Range): boolean {
  return left.start.line <= right.end.line && right.start.line <= left.end.line;
}

/** Offers to add a missing value in the whole file, if it can be added here and is missing in several places. */
function offerFileActions(inFile: readonly Diagnostic[], fixable: readonly Diagnostic[]): Action[] {
  return [...FILE_ACTIONS].flatMap(([key, { title, isWanted }]) => {
    const isCovered = (diagnostic: Diagnostic): boolean => isWanted(diagnostic, { safe: false });
    const places = new Set(fixable.some(isCovered) ? inFile.filter(isCovered).map(({ span }) => span.start) : []);
    return places.size > 1 ? toQuickFix({ title, splices: key }, fixable.filter(isCovered)) : [];
  });
}

function toQuickFix({ title, splices }: Pick<Action, 'title' | 'splices'>, diagnostics: Diagnostic[]): Action {
  return { title, splices, kind: QUICK_FIX, diagnostics, preferred: false };
}

/** Compares the edited texts, because edits of a whole file replace whole lines, and so never equal other edits. */
function haveSameResult(analysis: Analysis, { splices: left }: Action, { splices: right }: Action): boolean {
  if (typeof left === 'string' || typeof right === 'string') return false;
  return [...left.keys(), ...right.keys()].every((path) => {
    const text = analysis.getRawText(path) ?? '';
    return applySplices(text, left.get(path) ?? []) === applySplices(text, right.get(path) ?? []);
  });
}

/** Two findings may have the same fix, which is then offered once. */
function mergeEqualActions(actions: readonly Action[]): Action[] {
  const byEdits = groupBy(actions, ({ splices }) =>
    JSON.stringify(typeof splices === 'string' ? splices : [...splices]),
  );
  return [...byEdits.values()].map((group) => ({
    ...group[0],
    diagnostics: [...new Set(group.flatMap(({ diagnostics }) => diagnostics))],
  }));
}

function toActions(choices: readonly CommandChoice[], kind: string): Action[] {
  return choices.flatMap(({ title, splices }) =>
    splices ? [{ title: title.replace(/\.$/, ''), splices, kind, diagnostics: [], preferred: false }] : [],
  );
}

export interface FetchAction {
  readonly title: string;
  readonly diagnostic: Diagnostic;
  readonly isForAll: boolean;
}

/** Lists the actions that fetch the remote chart or base without which an object is not counted. */
export function* listFetchActions(
  analysis: Analysis,
  path: string,
  range: Range,
  only?: readonly string[],
): Task<FetchAction[]> {
  if (only && !only.includes(QUICK_FIX)) return [];
  const unfetched = (yield* analysis.diagnostics(path)).filter(
    (item) => item.remotes?.length && shareLine(item.range, range),
  );
  const [diagnostic] = unfetched;
  if (!diagnostic) return [];
  const [firstRemote = '', ...others] = new Set(unfetched.flatMap(({ remotes = [] }) => remotes.map(describeRemote)));
  const title = toPrintable(`Fetch ${firstRemote}${others.length > 0 ? ` and ${others.length} more` : ''}`);
  return [
    { title, diagnostic, isForAll: false },
    { title: 'Fetch all remote charts and bases', diagnostic, isForAll: true },
  ];
}
