import envPaths from 'env-paths';
import { resolveSystemPath } from './disk';

/** Outside every workspace. It holds what was fetched, and the output of earlier runs. */
export function cacheFolder(): string {
  const chosen = process.env.KUBE_HEADROOM_CACHE;
  return resolveSystemPath(
    chosen === undefined || chosen === '' ? envPaths('kube-headroom', { suffix: '' }).cache : chosen,
  );
}
