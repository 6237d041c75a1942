// Serves Set Up Environments, and the command of the quick fix that confirms one assumption.
import { MessageType } from 'vscode-languageserver';
import { addEntries, type ConfigEntry } from '../config/add-entries';
import { CONFIG_FILE } from '../config/schema';
import { askForEntries } from '../features/setup/dialog';
import type { Questioner } from '../features/setup/questions';
import { describeEntries, describeSetup } from '../features/setup/setup';
import type { Background } from './background';
import { updateConfig } from './config-edits';
import type { ClientRequests, ConfigResult } from './protocol';

/** The argument of the command that confirms an assumption. `uri` is any file of the project. */
export interface ConfirmParams {
  readonly uri: string;
  readonly id: string;
}

export function serveSetupRequests(background: Background): void {
  const { state, index, renderScheduler } = background;
  const askClient = async <M extends keyof ClientRequests>(
    method: M,
    question: ClientRequests[M][0],
  ): Promise<NonNullable<ClientRequests[M][1]> | undefined> =>
    (await state.connection.sendRequest<ClientRequests[M][1]>(method, question)) ?? undefined;
  const questioner: Questioner = {
    pick: (question) => askClient('kubeHeadroom/pick', question),
    askText: (question) => askClient('kubeHeadroom/askText', question),
  };

  let requestCount = 0;
  state.onRequest('kubeHeadroom/setUp', async ({ folder }) => {
    const position = ++requestCount;
    await index.whenIdle();
    const analysis = await renderScheduler.renderEverything();
    // The user may have cancelled the dialog during the renders, and opened another one.
    if (position !== requestCount) return null;
    const root = analysis.getProjectRoot(`${state.uris.toPath(folder)}/`);
    const entries = await askForEntries(describeSetup(analysis, root), questioner);
    return entries?.length ? writeEntries(background, root, entries) : null;
  });
}

export async function confirmAssumption(background: Background, { uri, id }: ConfirmParams): Promise<void> {
  const { state } = background;
  const analysis = await state.host.analysis();
  const root = analysis.getProjectRoot(state.uris.toPath(uri));
  const assumption = analysis.listAssumptions(root).find((candidate) => candidate.id === id);
  if (!assumption) return state.showMessage(MessageType.Info, 'This assumption no longer applies.');
  const { summary, warning } = await writeEntries(background, root, [assumption.entry]);
  await state.showMessage(warning ? MessageType.Warning : MessageType.Info, [summary, warning ?? []].flat().join(' '));
}

async function writeEntries(
  background: Background,
  root: string,
  entries: readonly ConfigEntry[],
): Promise<ConfigResult> {
  const { host, uris } = background.state;
  const file = `${root}/${CONFIG_FILE}`;
  const { rules } = await host.analysis();
  const result = await updateConfig(background, file, (text) => addEntries(file, text, entries, rules));
  const uri = uris.toUri(file);
  return 'obstacle' in result
    ? { uri, summary: `${CONFIG_FILE} was not changed.`, isWritten: false, warning: result.obstacle }
    : { uri, summary: `Added ${describeEntries(entries)} to ${CONFIG_FILE}.${result.reminder}`, isWritten: true };
}
