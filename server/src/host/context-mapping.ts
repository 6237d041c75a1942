import { namesContext } from '../config/reach';
import { readConfigIn } from './config-file';

export const configIn = readConfigIn;

export async function isMappedTo(root: string, _folder: string, context: string): Promise<boolean> {
  return namesContext((await readConfigIn(root)).grouping, context);
}
