import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** No test reads or fills the cache of the user who runs it. */
export default function useOwnCache() {
  const folder = (process.env.KUBE_HEADROOM_CACHE = mkdtempSync(join(tmpdir(), 'kh-cache-')));
  return () => rmSync(folder, { recursive: true, force: true });
}
