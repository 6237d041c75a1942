import type { Analysis } from '../analysis/analysis';
import type { Diagnostic, FixFilter, Splices } from '../analysis/results';
import { flatMapTask, type Task } from '../base/task';
import { describeRemote } from '../render/remotes';
import { applySplices } from '../syntax/edit/changes';
import type { Range } from '../syntax/lines';
import { MEMORY_LIMITS, REQUESTS } from './commands/commands';
import { listGuaranteedChoices } from './commands/guaranteed';
import type { CommandChoice } from './commands/result';
import { listRightSizeChoices, rightSizeFile } from './commands/right-size';
import { cursorAt } from './cursor';
import { printable } from './markup';

export const QUICK_FIX = 'quickfix';
const MAKE_GUARANTEED = 'refactor.rewrite.guaranteed';
const RIGHT_SIZE = 'refactor.rewrite.rightSize';
const RIGHT_SIZE_FILE = 'source.rightSize.kubeHeadroom';
const FIX_ALL = 'source.fixAll.kubeHeadroom';
const ADD_REQUESTS = 'source.addMissingRequests.kubeHeadroom';
const ADD_MEMORY_LIMITS = 'source.addMemoryLimits.kubeHeadroom';

const matchRules =
  (ids: readonly string[]): FixFilter =>
  ({ rule }) =>
    ids.includes(rule.id);

/** Actions on a whole file. They may take a while, so their edits are computed only when the user picks one. */
const FILE_ACTIONS = new Map<string, { title: string; isWanted: FixFilter }>([
  [FIX_ALL, { title: 'Apply all safe fixes', isWanted: (_, { safe }) => safe }],
  [ADD_REQUESTS, { title: 'Add missing requests in the whole file', isWanted: matchRules(REQUESTS.rules) }],
  [
    ADD_MEMORY_LIMITS,
    { title: 'Add missing memory limits in the whole file', isWanted: matchRules(MEMORY_LIMITS.rules) },
  ],
]);

export const ACTION_KINDS = [QUICK_FIX, MAKE_GUARANTEED, RIGHT_SIZE, RIGHT_SIZE_FILE, ...FILE_ACTIONS.keys()];

export interface Action {
  readonly title: string;
  readonly kind: string;
  readonly diagnostics: readonly Diagnostic[];
  readonly preferred: boolean;
  /** The edits, or the key in `FILE_ACTIONS` from which they are computed later. */
  readonly splices: Splices | string;
}

/** Selecting a whole file should not validate a thousand fixes. */
const MAX_DIAGNOSTICS = 20;
const MAX_RIGHT_SIZED = 8;

/** Source actions are offered only if `only` asks for them, as editors do on save. */
export function* actionsAt(analysis: Analysis, path: string, range: Range, only?: readonly string[]): Task<Action[]> {
  const isRequested = (kind: string): boolean =>
    only?.some((prefix) => kind === prefix || kind.startsWith(`${prefix}.`)) ?? !kind.startsWith('source.');
  if (!analysis.fileAt(path)?.manifests.length || analysis.isIgnored(path)) return [];
  const fileActions = [...FILE_ACTIONS].filter(([kind]) => isRequested(kind));
  const cursor = cursorAt(analysis, path, range.start);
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

export function* splicesOfFileAction(analysis: Analysis, path: string, kind: string): Task<Splices> {
  const action = FILE_ACTIONS.get(kind);
  return action ? (yield* analysis.fixAll([path], action.isWanted)).splices : new Map();
}

function* listQuickFixes(
  analysis: Analysis,
  path: string,
  { start, end }: Range,
  containerActions: readonly Action[],
): Task<Action[]> {
  const all = yield* analysis.diagnostics(path);
  const onLines = all.filter(({ range }) => range.start.line <= end.line && start.line <= range.end.line);
  const touches = ({ range }: Diagnostic): boolean =>
    (range.start.line < end.line || range.start.character <= end.character) &&
    (start.line < range.end.line || start.character <= range.end.character);
  const near = (onLines.some(touches) ? onLines.filter(touches) : onLines).slice(0, MAX_DIAGNOSTICS);
  const actions = yield* flatMapTask(near, function* (diagnostic) {
    return (yield* analysis.fixesFor(diagnostic)).map(({ title, splices }, index): Action => ({
      title,
      splices,
      kind: QUICK_FIX,
      diagnostics: [diagnostic],
      preferred: index === 0,
    }));
  });
  for (const key of [ADD_REQUESTS, ADD_MEMORY_LIMITS]) {
    const { title, isWanted } = FILE_ACTIONS.get(key) ?? {};
    const isCovered = (diagnostic: Diagnostic): boolean => isWanted?.(diagnostic, { safe: false }) === true;
    const fixable = near.filter(
      (one) => isCovered(one) && actions.some(({ diagnostics }) => diagnostics.includes(one)),
    );
    const places = new Set(fixable.length > 0 ? all.filter(isCovered).map(({ span }) => span.start) : []);
    if (title && places.size > 1)
      actions.push({ title, kind: QUICK_FIX, diagnostics: fixable, preferred: false, splices: key });
  }
  const onUse = all.filter(({ rule }) => rule.rightSizes);
  // Its title needs the fixes tried, so a file with many is left to the command.
  const diagnostics = actions.flatMap((action) => action.diagnostics.filter((one) => onUse.includes(one)));
  if (diagnostics.length > 0 && onUse.length > 1 && onUse.length <= MAX_RIGHT_SIZED) {
    for (const action of toActions((yield* rightSizeFile(analysis, path)).choices, QUICK_FIX)) {
      if (![...actions, ...containerActions].some((other) => haveSameResult(analysis, action, other)))
        actions.push({ ...action, diagnostics });
    }
  }
  for (const diagnostic of near) {
    for (const { title, splices } of yield* analysis.suppressionsFor(diagnostic))
      actions.push({ title, splices, kind: QUICK_FIX, diagnostics: [diagnostic], preferred: false });
  }
  return actions;
}

/** Compares the edited texts, because edits of a whole file replace whole lines, and so never equal other edits. */
function haveSameResult(analysis: Analysis, { splices: left }: Action, { splices: right }: Action): boolean {
  if (typeof left === 'string' || typeof right === 'string') return false;
  return [...left.keys(), ...right.keys()].every((path) => {
    const text = analysis.rawTextOf(path) ?? '';
    return applySplices(text, left.get(path) ?? []) === applySplices(text, right.get(path) ?? []);
  });
}

/** Merges the actions that make the same edits, since two findings may have the same fix. */
function mergeEqualActions(actions: readonly Action[]): Action[] {
  const byEffect = new Map<string, Action>();
  for (const action of actions) {
    const effect = JSON.stringify(typeof action.splices === 'string' ? action.splices : [...action.splices]);
    const earlier = byEffect.get(effect);
    byEffect.set(
      effect,
      earlier ? { ...earlier, diagnostics: [...new Set([...earlier.diagnostics, ...action.diagnostics])] } : action,
    );
  }
  return [...byEffect.values()];
}

function toActions(choices: readonly CommandChoice[], kind: string): Action[] {
  return choices.flatMap(({ title, splices }) =>
    splices ? [{ title: title.replace(/\.$/, ''), splices, kind, diagnostics: [], preferred: false }] : [],
  );
}

export interface FetchAction {
  readonly title: string;
  readonly diagnostic: Diagnostic;
  /** True if the action fetches for the whole workspace, and not only for this object. */
  readonly isForAll: boolean;
}

/** Lists the actions that fetch the remote chart or base without which an object is not counted. */
export function* fetchesAt(
  analysis: Analysis,
  path: string,
  { start, end }: Range,
  only?: readonly string[],
): Task<FetchAction[]> {
  if (only && !only.includes(QUICK_FIX)) return [];
  const lacking = (yield* analysis.diagnostics(path)).filter(
    ({ range, remotes }) => remotes?.length && range.start.line <= end.line && start.line <= range.end.line,
  );
  const [diagnostic] = lacking;
  if (!diagnostic) return [];
  const [first = '', ...others] = new Set(lacking.flatMap(({ remotes = [] }) => remotes.map(describeRemote)));
  return [
    {
      title: printable(`Fetch ${first}${others.length > 0 ? ` and ${others.length} more` : ''}`),
      diagnostic,
      isForAll: false,
    },
    { title: 'Fetch all remote charts and bases', diagnostic, isForAll: true },
  ];
}
