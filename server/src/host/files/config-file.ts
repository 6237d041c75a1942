// Reads and changes the config on disk.
import { readConfig, type Config } from '../../config/config';
import { CONFIG_FILE } from '../../config/schema';
import type { Rule } from '../../rules/rule';
import { readTextOrEmpty, updateFile } from './write-files';

/** The result of changing the config's text, or the reason why it cannot be changed. */
export type ConfigEdit<T> = T | { readonly obstacle: string };

class ObstacleError extends Error {}

export async function readConfigFile(root: string, rules: readonly Rule[]): Promise<Config> {
  const file = `${root}/${CONFIG_FILE}`;
  return readConfig(file, await readTextOrEmpty(file), rules);
}

/** Applies a change to the config file. If `change` returns an obstacle, a reason to stop, nothing is written. */
export async function updateConfigFile<T extends { readonly text: string }>(
  file: string,
  change: (text: string) => ConfigEdit<T>,
): Promise<ConfigEdit<T>> {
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
