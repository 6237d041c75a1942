import { LSPErrorCodes, ResponseError, type CodeAction, type Command, type WorkspaceEdit } from 'vscode-languageserver';
import type { Analysis } from '../analysis/analysis';
import type { Diagnostic, Splices } from '../analysis/results';
import { flatMapTask } from '../base/task';
import {
  listCodeActions,
  listFetchActions,
  QUICK_FIX,
  resolveFileAction,
  type Action,
  type FetchAction,
} from '../features/actions';
import { listConfirmActions } from '../features/setup/confirm-actions';
import type { Background } from './background';
import { toLspDiagnostic, toWorkspaceEdit } from './convert';
import { fetchRemotes, type FetchScope } from './fetching';
import { confirmAssumption, type ConfirmParams } from './setup-requests';
import type { State } from './state';

/** The command that applies a fix, for clients that support code actions only as commands. */
export const APPLY_EDIT = 'kubeHeadroom.applyEdit';
/** The command that fetches remotes. Its argument is a `FetchScope`, or nothing for the whole workspace. */
export const FETCH = 'kubeHeadroom.fetchRemotes';
/** The command that confirms an assumption in the config. Its argument is a `ConfirmParams`. */
export const CONFIRM = 'kubeHeadroom.confirmAssumption';

const ON_SAVE = 'source.fixAll';

const STILL_RENDERING: CodeAction = {
  title: 'More fixes are being checked',
  kind: QUICK_FIX,
  disabled: { reason: 'Fixes that could affect other environments appear after all environments have been rendered.' },
};

interface ResolveData {
  readonly uri: string;
  readonly fileAction: string;
}

export function serveCodeActions(background: Background): void {
  const { state, renderScheduler } = background;
  const { connection, uris } = state;
  /** Waits briefly for a quick fix or for fixing on save, and until every render has ended for any other kind. */
  const waitForRenders = async (kinds: readonly string[]): Promise<void> => {
    const needsAllRenders = (kind: string): boolean => kind !== QUICK_FIX && !kind.startsWith(ON_SAVE);
    await renderScheduler.waitBrieflyForRenders();
    if (kinds.some(needsAllRenders)) await renderScheduler.whenIdle();
  };

  connection.onCodeAction(async ({ textDocument: { uri }, range, context }, token) => {
    await waitForRenders(context.only ?? []);
    const path = uris.toPath(uri);
    const actions = await state.ask(function* (analysis) {
      const resolvedActions = yield* flatMapTask(
        yield* listCodeActions(analysis, path, range, context.only),
        function* (action) {
          const { splices } = action;
          // `splices` holds the edits, or the name of a whole-file action whose edits the client may ask for later.
          const canSendAsIs = typeof splices !== 'string' || canResolve(state);
          return [canSendAsIs ? action : { ...action, splices: yield* resolveFileAction(analysis, path, splices) }];
        },
      );
      const latestAnalysis = yield* state.engine.analysis();
      const isOffered = ({ splices }: Action): boolean =>
        typeof splices === 'string' || (splices.size > 0 && areStillValid(splices, analysis, latestAnalysis));
      const convert = (isSuppression: boolean): (CodeAction | Command)[] =>
        resolvedActions
          .filter((action) => isOffered(action) && (action.isSuppression ?? false) === isSuppression)
          .map((action) => toCodeAction(state, analysis, uri, action));
      return [
        ...(yield* listFetchActions(analysis, path, range, context.only)).map((fetch) =>
          toFetchAction(state, uri, fetch),
        ),
        ...convert(false),
        ...(yield* listConfirmActions(analysis, path, range, context.only)).map(({ title, id, diagnostics }) =>
          toCommandAction(
            state,
            { title, command: CONFIRM, arguments: [{ uri, id } satisfies ConfirmParams] },
            diagnostics,
          ),
        ),
        ...convert(true),
      ];
    }, token);
    // While renders are running, a disabled action tells the user that more fixes may follow.
    const isWithheld = renderScheduler.status !== undefined && context.diagnostics.length > 0 && !context.only;
    const canShowDisabled = state.capabilities.textDocument?.codeAction?.disabledSupport === true;
    return [...(actions ?? []), ...(isWithheld && canShowDisabled ? [STILL_RENDERING] : [])];
  });

  connection.onCodeActionResolve(async (action, token) => {
    const data = action.data as ResolveData | undefined;
    if (!data) return action;
    await waitForRenders([data.fileAction]);
    const edit = await state.ask(function* (analysis) {
      const splices = yield* resolveFileAction(analysis, uris.toPath(data.uri), data.fileAction);
      if (areStillValid(splices, analysis, yield* state.engine.analysis()))
        return toWorkspaceEdit(state, analysis, splices);
      throw new ResponseError(LSPErrorCodes.ContentModified, 'The file changed while it was being fixed.');
    }, token);
    return { ...action, edit };
  });

  connection.onExecuteCommand(async ({ command, arguments: [argument] = [] }) => {
    if (command === APPLY_EDIT && argument) await connection.workspace.applyEdit(argument as WorkspaceEdit);
    if (command === FETCH) await fetchRemotes(background, (argument ?? undefined) as FetchScope | undefined);
    if (command === CONFIRM && argument) await confirmAssumption(background, argument as ConfirmParams);
  });
}

function canResolve({ capabilities }: State): boolean {
  const { resolveSupport, dataSupport } = capabilities.textDocument?.codeAction ?? {};
  return dataSupport === true && resolveSupport?.properties.includes('edit') === true;
}

/** Whether the edited files are unchanged. The user may have typed while the fixes were being validated. */
function areStillValid(splices: Splices, earlierAnalysis: Analysis, latestAnalysis: Analysis): boolean {
  return [...splices.keys()].every((path) => earlierAnalysis.getRawText(path) === latestAnalysis.getRawText(path));
}

function toCodeAction(state: State, analysis: Analysis, uri: string, source: Action): CodeAction | Command {
  const { title, kind, preferred, splices } = source;
  const diagnostics = source.diagnostics.map((diagnostic) => toLspDiagnostic(state, diagnostic));
  const action = { title, kind, isPreferred: preferred, diagnostics };
  if (typeof splices === 'string') return { ...action, data: { uri, fileAction: splices } satisfies ResolveData };
  const edit = toWorkspaceEdit(state, analysis, splices);
  const { textDocument, workspace } = state.capabilities;
  const needsCommand = !textDocument?.codeAction?.codeActionLiteralSupport && workspace?.applyEdit;
  return needsCommand ? { title, command: APPLY_EDIT, arguments: [edit] } : { ...action, edit };
}

function toFetchAction(state: State, uri: string, { title, diagnostic, isForAll }: FetchAction): CodeAction | Command {
  const scope: FetchScope = { uri, line: diagnostic.range.start.line };
  return toCommandAction(state, { title, command: FETCH, arguments: isForAll ? [] : [scope] }, [diagnostic], !isForAll);
}

/** Returns a quick fix that runs a command of the server. */
function toCommandAction(
  state: State,
  command: Command,
  fixed: readonly Diagnostic[],
  isPreferred = false,
): CodeAction | Command {
  if (!state.capabilities.textDocument?.codeAction?.codeActionLiteralSupport) return command;
  const diagnostics = fixed.map((diagnostic) => toLspDiagnostic(state, diagnostic));
  return { title: command.title, kind: QUICK_FIX, isPreferred, diagnostics, command };
}
