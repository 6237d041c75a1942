// Which files the config on disk sends to a context.
import writeFileAtomic from 'write-file-atomic';
import { isInside } from '../base/paths';
import { readConfig, type Config } from '../config/config';
import { withEnvironmentMapped, withMapping, type EnvironmentMapping, type Mapping } from '../config/mapping';
import { matcherOf } from '../config/patterns';
import { filesOfProject, goesTo, isContextUsed, namesContext } from '../config/reach';
import { CONFIG_FILE } from '../config/schema';
import { ClusterError } from './kubectl';
import { FileListing } from './listing';
import { paced } from './pace';
import { textIn } from './text-in';

export interface Mapped {
  /** The config. */
  readonly file: string;
  readonly summary: string;
  /** Why the entry has no effect, if it has none. */
  readonly warning: string | undefined;
}

export async function configIn(root: string): Promise<Config> {
  const file = `${root}/${CONFIG_FILE}`;
  return readConfig(file, await textIn(file));
}

/** At the root, whether any file goes to the context. Below it, whether the folder as a whole does. */
export async function isMappedTo(root: string, folder: string, context: string): Promise<boolean> {
  const config = await configIn(root);
  if (!namesContext(config.grouping, context)) return false;
  const files = await filesOf(root);
  if (folder === root) return isContextUsed(config, files, context);
  const goesThere = (path: string): boolean => goesTo(config.grouping, path, context);
  const inFolder = files.filter((path) => isInside(path, folder));
  return goesThere(folder) || (inFolder.length > 0 && inFolder.every(goesThere));
}

export async function mapToContext(root: string, mapping: Mapping | EnvironmentMapping): Promise<Mapped> {
  const { context } = mapping;
  const file = `${root}/${CONFIG_FILE}`;
  const text = await textIn(file);
  const edit = 'match' in mapping ? withMapping(file, text, mapping) : withEnvironmentMapped(file, text, mapping);
  if ('obstacle' in edit) throw new ClusterError(`${CONFIG_FILE} was left as it is: ${edit.obstacle}`);
  await writeFileAtomic(file, edit.text);
  const replaced = edit.replacedContext ? `, in place of context ${edit.replacedContext}` : '';
  if (!('match' in mapping))
    return {
      file,
      summary: `Mapped environment ${mapping.environment} to context ${context}${replaced}.`,
      warning: undefined,
    };
  const { match, namespace } = mapping;
  const { grouping, ignores } = readConfig(file, edit.text);
  const matched = (await filesOf(root)).filter(matcherOf(root, [match])).filter((path) => !ignores(path));
  const wins = (path: string): boolean => goesTo(grouping, path, context);
  const reason = matched.length === 0 ? 'it matches no file that is checked' : 'other entries decide for all its files';
  return {
    file,
    summary: `Mapped ${match} to context ${context}${namespace ? ` and namespace ${namespace}` : ''}${replaced}.`,
    warning: matched.some(wins) ? undefined : `The entry for ${match} has no effect yet: ${reason}.`,
  };
}

async function filesOf(root: string): Promise<string[]> {
  const listing = new FileListing([root]);
  await paced(listing.relist(new Set([root])));
  return filesOfProject(root, [...listing.paths]);
}
