import type { CodeAction, Command, WorkspaceEdit } from 'vscode-languageserver';
import { prepare } from '../analysis/prepare';
import { actionsAt, splicesOfFileAction, type Action } from '../features/actions';
import { paced } from '../host/pace';
import { toLspDiagnostic, toWorkspaceEdit } from './convert';
import type { State } from './state';

/** For clients that know code actions only as commands. */
export const APPLY_EDIT = 'kubeHeadroom.applyEdit';

interface Deferred {
  readonly uri: string;
  readonly fileAction: string;
}

export function serveCodeActions(state: State): void {
  const { connection, engine, uris } = state;

  connection.onCodeAction(async ({ textDocument: { uri }, range, context }, token) => {
    const path = uris.pathOf(uri);
    await paced(prepare(engine, path));
    return token.isCancellationRequested
      ? []
      : actionsAt(engine, path, range, context.only).flatMap((action) => toLsp(state, uri, action) ?? []);
  });

  connection.onCodeActionResolve((action) => {
    const data = action.data as Deferred | undefined;
    return data
      ? { ...action, edit: toWorkspaceEdit(state, splicesOfFileAction(engine, uris.pathOf(data.uri), data.fileAction)) }
      : action;
  });

  connection.onExecuteCommand(async ({ command, arguments: [edit] = [] }) => {
    if (command === APPLY_EDIT && edit) await connection.workspace.applyEdit(edit as WorkspaceEdit);
  });
}

function toLsp(
  state: State,
  uri: string,
  { title, kind, diagnostics, preferred, splices }: Action,
): CodeAction | Command | undefined {
  const { codeActionLiteralSupport, resolveSupport, dataSupport } = state.capabilities.textDocument?.codeAction ?? {};
  const action = {
    title,
    kind,
    isPreferred: preferred,
    diagnostics: diagnostics.map((one) => toLspDiagnostic(state, one)),
  };
  if (typeof splices === 'string' && dataSupport && resolveSupport?.properties.includes('edit')) {
    return { ...action, data: { uri, fileAction: splices } satisfies Deferred };
  }
  const resolved =
    typeof splices === 'string' ? splicesOfFileAction(state.engine, state.uris.pathOf(uri), splices) : splices;
  if (resolved.size === 0) return undefined;
  const edit = toWorkspaceEdit(state, resolved);
  const needsCommand = !codeActionLiteralSupport && state.capabilities.workspace?.applyEdit;
  return needsCommand ? { title, command: APPLY_EDIT, arguments: [edit] } : { ...action, edit };
}
