import { LSPErrorCodes, ResponseError, type CodeAction, type Command, type WorkspaceEdit } from 'vscode-languageserver';
import type { Analysis } from '../analysis/analysis';
import type { Splices } from '../analysis/results';
import { flatMapTask } from '../base/task';
import {
  actionsAt,
  fetchesAt,
  QUICK_FIX,
  splicesOfFileAction,
  type Action,
  type FetchAction,
} from '../features/actions';
import type { BackgroundRender } from './background-render';
import { toLspDiagnostic, toWorkspaceEdit } from './convert';
import type { FetchScope } from './fetching';
import type { State } from './state';

/** For clients that know code actions only as commands. */
export const APPLY_EDIT = 'kubeHeadroom.applyEdit';
/** Its argument is a `FetchScope`, or nothing for the whole workspace. */
export const FETCH = 'kubeHeadroom.fetchRemotes';

const ON_SAVE = 'source.fixAll';

const STILL_RENDERING: CodeAction = {
  title: 'Fixes that may affect other environments',
  kind: QUICK_FIX,
  disabled: { reason: 'These fixes are offered when all environments have been rendered.' },
};

interface Deferred {
  readonly uri: string;
  readonly fileAction: string;
}

export function serveCodeActions(
  state: State,
  fetch: (scope: FetchScope | undefined) => Promise<void>,
  renderer: BackgroundRender,
): void {
  const { connection, uris } = state;
  /** An action that the user asked for by its kind waits for the whole plan. The lightbulb and a save wait only briefly. */
  const untilRenderedFor = async (kinds: readonly string[]): Promise<void> => {
    const isRequested = (kind: string): boolean => kind !== QUICK_FIX && !kind.startsWith(ON_SAVE);
    await renderer.waitBrieflyForRenders();
    if (kinds.some(isRequested)) await renderer.whenIdle();
  };

  connection.onCodeAction(async ({ textDocument: { uri }, range, context }, token) => {
    await untilRenderedFor(context.only ?? []);
    const actions = await state.ask(function* (analysis) {
      const found = yield* actionsAt(analysis, uris.pathOf(uri), range, context.only);
      const resolved = yield* flatMapTask(found, function* (action) {
        const { splices } = action;
        const isReady = typeof splices !== 'string' || canResolve(state);
        return [
          isReady ? action : { ...action, splices: yield* splicesOfFileAction(analysis, uris.pathOf(uri), splices) },
        ];
      });
      const latest = yield* state.engine.analysis();
      const fetches = (yield* fetchesAt(analysis, uris.pathOf(uri), range, context.only)).map((one) =>
        toFetchAction(state, uri, one),
      );
      const edits = resolved
        .filter(
          ({ splices }) => typeof splices === 'string' || (splices.size > 0 && stillApply(splices, analysis, latest)),
        )
        .map((action) => toLsp(state, analysis, uri, action));
      return [...fetches, ...edits];
    }, token);
    const isWithheld = renderer.status !== undefined && context.diagnostics.length > 0 && !context.only;
    const canShowDisabled = state.capabilities.textDocument?.codeAction?.disabledSupport === true;
    return [...(actions ?? []), ...(isWithheld && canShowDisabled ? [STILL_RENDERING] : [])];
  });

  connection.onCodeActionResolve(async (action, token) => {
    const data = action.data as Deferred | undefined;
    if (!data) return action;
    await untilRenderedFor([data.fileAction]);
    const edit = await state.ask(function* (analysis) {
      const splices = yield* splicesOfFileAction(analysis, uris.pathOf(data.uri), data.fileAction);
      if (stillApply(splices, analysis, yield* state.engine.analysis()))
        return toWorkspaceEdit(state, analysis, splices);
      throw new ResponseError(LSPErrorCodes.ContentModified, 'The file changed while it was being fixed.');
    }, token);
    return { ...action, edit };
  });

  connection.onExecuteCommand(async ({ command, arguments: [argument] = [] }) => {
    if (command === APPLY_EDIT && argument) await connection.workspace.applyEdit(argument as WorkspaceEdit);
    if (command === FETCH) await fetch((argument ?? undefined) as FetchScope | undefined);
  });
}

function canResolve({ capabilities }: State): boolean {
  const { resolveSupport, dataSupport } = capabilities.textDocument?.codeAction ?? {};
  return dataSupport === true && resolveSupport?.properties.includes('edit') === true;
}

/** The user may have typed while the fixes were being tried. */
function stillApply(splices: Splices, then: Analysis, now: Analysis): boolean {
  return [...splices.keys()].every((path) => then.rawTextOf(path) === now.rawTextOf(path));
}

function toLsp(
  state: State,
  analysis: Analysis,
  uri: string,
  { title, kind, diagnostics, preferred, splices }: Action,
): CodeAction | Command {
  const action = {
    title,
    kind,
    isPreferred: preferred,
    diagnostics: diagnostics.map((one) => toLspDiagnostic(state, one)),
  };
  if (typeof splices === 'string') return { ...action, data: { uri, fileAction: splices } satisfies Deferred };
  const edit = toWorkspaceEdit(state, analysis, splices);
  const { textDocument, workspace } = state.capabilities;
  const needsCommand = !textDocument?.codeAction?.codeActionLiteralSupport && workspace?.applyEdit;
  return needsCommand ? { title, command: APPLY_EDIT, arguments: [edit] } : { ...action, edit };
}

function toFetchAction(state: State, uri: string, { title, diagnostic, isForAll }: FetchAction): CodeAction | Command {
  const scope: FetchScope = { uri, line: diagnostic.range.start.line };
  const command = { title, command: FETCH, arguments: isForAll ? [] : [scope] };
  if (!state.capabilities.textDocument?.codeAction?.codeActionLiteralSupport) return command;
  return { title, kind: QUICK_FIX, isPreferred: !isForAll, diagnostics: [toLspDiagnostic(state, diagnostic)], command };
}
