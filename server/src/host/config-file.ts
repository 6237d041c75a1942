// Reads and changes the config on disk.
import writeFileAtomic from 'write-file-atomic';
import { readConfig, type Config } from '../config/config';
import type { MappingResult } from '../config/mapping';
import { CONFIG_FILE } from '../config/schema';
import { textIn } from './text-in';

export async function readConfigIn(root: string): Promise<Config> {
  const file = `${root}/${CONFIG_FILE}`;
  return readConfig(file, await textIn(file));
}

/** The file is left as it is if the change meets an obstacle. */
export async function updateConfigFile(file: string, change: (text: string) => MappingResult): Promise<MappingResult> {
  const result = change(await textIn(file));
  if ('text' in result) await writeFileAtomic(file, result.text);
  return result;
}
