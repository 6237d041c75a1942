import type { MappingResult } from '../config/mapping';
import { CONFIG_FILE } from '../config/schema';
import { updateConfigFile } from '../host/files/config-file';
import { spliceBetween } from '../syntax/edit/changes';
import { toWorkspaceEdit } from './convert';
import type { State } from './state';

/**
 * Changes the config on disk. A config with unsaved edits is changed in the editor instead, because saving it would
 * overwrite a change on disk.
 */
export async function updateConfig(
  state: State,
  file: string,
  change: (text: string) => MappingResult,
): Promise<MappingResult> {
  if (!state.engine.isUnsaved(file)) return updateConfigFile(file, change);
  const analysis = await state.analysis();
  const text = analysis.fileAt(file)?.text ?? '';
  const result = change(text);
  if ('obstacle' in result) return result;
  const edit = toWorkspaceEdit(state, analysis, new Map([[file, [spliceBetween(text, result.text)]]]));
  const isApplied =
    state.capabilities.workspace?.applyEdit === true && (await state.connection.workspace.applyEdit(edit)).applied;
  return isApplied
    ? { ...result, summary: `${result.summary} Save ${CONFIG_FILE} to keep it.` }
    : { obstacle: 'It has unsaved edits, and the editor did not apply the change. Save it and try again.' };
}
