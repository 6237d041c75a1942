// Reads and changes the config on disk.
import { readConfig, type Config } from '../../config/config';
import type { MappingResult } from '../../config/mapping';
import { CONFIG_FILE } from '../../config/schema';
import type { Rule } from '../../rules/rule';
import { readTextOrEmpty, updateFile } from './write-files';

class ObstacleError extends Error {}

export async function readConfigFile(root: string, rules: readonly Rule[]): Promise<Config> {
  const file = `${root}/${CONFIG_FILE}`;
  return readConfig(file, await readTextOrEmpty(file), rules);
}

/** Applies a change to the config file. If `change` returns an obstacle, a reason to stop, nothing is written. */
export async function updateConfigFile(file: string, change: (text: string) => MappingResult): Promise<MappingResult> {
  try {
    return await updateFile(file, (text) => {
      const result = change(text);
      if ('obstacle' in result) throw new ObstacleError(result.obstacle);
      return result;
    });
  } catch (error) {
    if (error instanceof ObstacleError) return { obstacle: error.message };
    throw error;
  }
}
