import type { Analysis } from '../analysis/analysis';
import type { Diagnostic, FixFilter, Splices } from '../analysis/results';
import { flatMapTask, type Task } from '../base/task';
import { applySplices } from '../syntax/edit/changes';
import type { Range } from '../syntax/lines';
import { MEMORY_LIMITS, REQUESTS } from './commands/file-commands';
import { guaranteedChoicesAt } from './commands/guaranteed';
import type { CommandChoice } from './commands/result';
import { containerChoicesAt, rightSizeFile } from './commands/right-size';
import { cursorAt } from './cursor';

export const QUICK_FIX = 'quickfix';
const MAKE_GUARANTEED = 'refactor.rewrite.guaranteed';
const RIGHT_SIZE = 'refactor.rewrite.rightSize';
const RIGHT_SIZE_FILE = 'source.rightSize.kubeHeadroom';
const FIX_ALL = 'source.fixAll.kubeHeadroom';
const ADD_REQUESTS = 'source.addMissingRequests.kubeHeadroom';
const ADD_MEMORY_LIMITS = 'source.addMemoryLimits.kubeHeadroom';

const ofRules =
  (ids: readonly string[]): FixFilter =>
  ({ rule }) =>
    ids.includes(rule.id);

/** Actions on a whole file. They may take a while, so their edits are worked out on demand. */
const FILE_ACTIONS = new Map<string, { title: string; isWanted: FixFilter }>([
  [FIX_ALL, { title: 'Apply all safe fixes', isWanted: (_, { safe }) => safe }],
  [ADD_REQUESTS, { title: 'Add missing requests in the whole file', isWanted: ofRules(REQUESTS.rules) }],
  [ADD_MEMORY_LIMITS, { title: 'Add missing memory limits in the whole file', isWanted: ofRules(MEMORY_LIMITS.rules) }],
]);

export const ACTION_KINDS = [QUICK_FIX, MAKE_GUARANTEED, RIGHT_SIZE, RIGHT_SIZE_FILE, ...FILE_ACTIONS.keys()];

export interface Action {
  readonly title: string;
  readonly kind: string;
  readonly diagnostics: readonly Diagnostic[];
  readonly preferred: boolean;
  /** The edits, or the key in FILE_ACTIONS that gives them. */
  readonly splices: Splices | string;
}

/** A selection of the whole file should not try a thousand fixes. */
const MOST_DIAGNOSTICS = 20;
const MOST_RIGHT_SIZED = 8;

/** Source actions are offered only when `only` asks for them, as editors do on save. */
export function* actionsAt(analysis: Analysis, path: string, range: Range, only?: readonly string[]): Task<Action[]> {
  const isAsked = (kind: string): boolean =>
    only?.some((prefix) => kind === prefix || kind.startsWith(`${prefix}.`)) ?? !kind.startsWith('source.');
  if (!analysis.fileAt(path)?.manifests.length || analysis.isIgnored(path)) return [];
  const onFile = [...FILE_ACTIONS].filter(([kind]) => isAsked(kind));
  const cursor = cursorAt(analysis, path, range.start);
  const onContainer =
    cursor && isAsked(RIGHT_SIZE) ? asActions(yield* containerChoicesAt(analysis, cursor), RIGHT_SIZE) : [];
  return [
    ...withoutTwins([
      ...(isAsked(QUICK_FIX) ? yield* quickFixes(analysis, path, range, onContainer) : []),
      ...onContainer,
    ]),
    ...(cursor && isAsked(MAKE_GUARANTEED)
      ? asActions(yield* guaranteedChoicesAt(analysis, cursor), MAKE_GUARANTEED)
      : []),
    ...(isAsked(RIGHT_SIZE_FILE) ? asActions((yield* rightSizeFile(analysis, path)).choices, RIGHT_SIZE_FILE) : []),
    ...onFile.map(([kind, { title }]) => ({ title, kind, diagnostics: [], preferred: false, splices: kind })),
  ];
}

export function* splicesOfFileAction(analysis: Analysis, path: string, kind: string): Task<Splices> {
  const action = FILE_ACTIONS.get(kind);
  return action ? (yield* analysis.fixAll([path], action.isWanted)).splices : new Map();
}

function* quickFixes(
  analysis: Analysis,
  path: string,
  { start, end }: Range,
  onContainer: readonly Action[],
): Task<Action[]> {
  const all = yield* analysis.diagnostics(path);
  const onLines = all.filter(({ range }) => range.start.line <= end.line && start.line <= range.end.line);
  const touches = ({ range }: Diagnostic): boolean =>
    (range.start.line < end.line || range.start.character <= end.character) &&
    (start.line < range.end.line || start.character <= range.end.character);
  const near = (onLines.some(touches) ? onLines.filter(touches) : onLines).slice(0, MOST_DIAGNOSTICS);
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
  if (diagnostics.length > 0 && onUse.length > 1 && onUse.length <= MOST_RIGHT_SIZED) {
    for (const action of asActions((yield* rightSizeFile(analysis, path)).choices, QUICK_FIX)) {
      if (![...actions, ...onContainer].some((other) => haveSameResult(analysis, action, other)))
        actions.push({ ...action, diagnostics });
    }
  }
  for (const diagnostic of near) {
    for (const { title, splices } of yield* analysis.suppressionsFor(diagnostic))
      actions.push({ title, splices, kind: QUICK_FIX, diagnostics: [diagnostic], preferred: false });
  }
  return actions;
}

/** Edits of a whole file replace whole lines, so they differ from a container's even where the result is the same. */
function haveSameResult(analysis: Analysis, { splices: left }: Action, { splices: right }: Action): boolean {
  if (typeof left === 'string' || typeof right === 'string') return false;
  return [...left.keys(), ...right.keys()].every((path) => {
    const text = analysis.rawTextOf(path) ?? '';
    return applySplices(text, left.get(path) ?? []) === applySplices(text, right.get(path) ?? []);
  });
}

/** Two findings may have one fix. */
function withoutTwins(actions: readonly Action[]): Action[] {
  const byEffect = new Map<string, Action>();
  for (const action of actions) {
    const effect = JSON.stringify(typeof action.splices === 'string' ? action.splices : [...action.splices]);
    const twin = byEffect.get(effect);
    byEffect.set(
      effect,
      twin ? { ...twin, diagnostics: [...new Set([...twin.diagnostics, ...action.diagnostics])] } : action,
    );
  }
  return [...byEffect.values()];
}

function asActions(choices: readonly CommandChoice[], kind: string): Action[] {
  return choices.flatMap(({ title, splices }) =>
    splices ? [{ title: title.replace(/\.$/, ''), splices, kind, diagnostics: [], preferred: false }] : [],
  );
}
