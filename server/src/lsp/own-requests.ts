import { ErrorCodes, ResponseError } from 'vscode-languageserver';
import { flatMapTask } from '../base/task';
import { isCommandName, runCommand } from '../features/commands/commands';
import { summaryOfNotCounted } from '../features/not-counted';
import { statusAt } from '../features/status';
import { paced } from '../host/pace';
import type { BackgroundIndex } from './background-index';
import type { BackgroundRender } from './background-render';
import { toLspLocation, toWorkspaceEdit } from './convert';
import type { Publisher } from './publisher';
import { requestServerOf } from './request-server';
import type { State } from './state';

export function serveOwnRequests(
  state: State,
  index: BackgroundIndex,
  renderer: BackgroundRender,
  publisher: Publisher,
): void {
  const { connection, uris } = state;
  const on = requestServerOf(connection);

  on(
    'kubeHeadroom/status',
    async ({ uri, position }, token) =>
      (await state.ask((analysis) => statusAt(analysis, uris.pathOf(uri), position), token)) ?? null,
  );

  on('kubeHeadroom/command', async ({ name, uri, position }) => {
    if (!isCommandName(name)) throw new ResponseError(ErrorCodes.InvalidParams, 'There is no command of that name.');
    // The answer must be about the text as it is now.
    await index.whenIdle();
    const path = uri === undefined ? '' : uris.pathOf(uri);
    if (name === 'rightSizeEnvironment') state.widenScope('traced');
    // A command's edits may reach any environment.
    await renderer.untilAllRendered();
    const analysis = await state.analysis();
    const { choices, location, ...said } = await paced(runCommand(analysis, name, path, position));
    return {
      ...said,
      location: location && toLspLocation(state, location),
      choices: choices.map(({ splices, ...words }) => ({
        ...words,
        edit: splices && toWorkspaceEdit(state, analysis, splices),
      })),
    };
  });

  on('kubeHeadroom/checkWorkspace', async () => {
    state.widenScope('checked');
    await index.whenIdle();
    await renderer.untilAllRendered(['missing', 'timeout', 'failed']);
    publisher.schedule();
    const analysis = await state.analysis();
    const counts = await paced(
      flatMapTask(analysis.paths(), function* (path) {
        yield;
        return [(yield* analysis.diagnostics(path)).length];
      }),
    );
    const notCounted = summaryOfNotCounted(analysis.notCounted(analysis.paths()), 'editor');
    return { files: counts.length, findings: counts.reduce((sum, count) => sum + count, 0), notCounted };
  });
}
