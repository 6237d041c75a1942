import { askNamespace, pickKubectlContext, saveInFolder, withProgress } from './cluster-steps';
import type { Server } from './server';

const TITLE = 'Import from cluster';

export function importFromCluster(server: Server): Promise<void> {
  return saveInFolder(server, TITLE, async (folder) => {
    const context = await pickKubectlContext(server, TITLE, folder);
    const scope = context === undefined ? undefined : await askNamespace(TITLE);
    if (context === undefined || !scope) return undefined;
    return withProgress(server, `Importing from ${context}`, (token) =>
      server.request('kubeHeadroom/import', { folder, context, ...scope }, token),
    );
  });
}
