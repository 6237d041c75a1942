// Changes the config on behalf of the editor.
import { updateConfigFile, type ConfigEdit } from '../host/files/config-file';
import { CONFIG_FILE } from '../config/schema';
import { diffAsSplice } from '../syntax/edit/changes';
import type { Background } from './background';
import { toWorkspaceEdit } from './convert';

/**
 * Changes the config on disk. If it has unsaved edits, changes it in the editor instead, as a save would undo that.
 * `reminder` is then a sentence that starts with a space, and asks the user to save.
 */
export async function updateConfig<T extends { readonly text: string }>(
  { state, index }: Background,
  file: string,
  change: (text: string) => ConfigEdit<T>,
): Promise<ConfigEdit<T & { readonly reminder: string }>> {
  if (!state.engine.isUnsaved(file)) {
    const written = await updateConfigFile(file, change);
    if ('obstacle' in written) return written;
    await index.readWrittenFile(file);
    return { ...written, reminder: '' };
  }
  const analysis = await state.host.analysis();
  const text = analysis.fileAt(file)?.text ?? '';
  const result = change(text);
  if ('obstacle' in result) return result;
  const edit = toWorkspaceEdit(state, analysis, new Map([[file, [diffAsSplice(text, result.text)]]]));
  const isApplied =
    state.capabilities.workspace?.applyEdit === true && (await state.connection.workspace.applyEdit(edit)).applied;
  return isApplied
    ? { ...result, reminder: ` Save ${CONFIG_FILE} to keep the change.` }
    : { obstacle: 'The file has unsaved edits, and the editor did not apply the change. Save it and try again.' };
}
