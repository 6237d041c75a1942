import { askNamespace, pickContext, saveInFolder, withProgress } from './cluster-steps';
import type { Server } from './server';

const TITLE = 'Import from cluster';

export function importFromCluster(server: Server): Promise<void> {
  return saveInFolder(server, TITLE, async (folder) => {
    const { contexts, current } = await server.request('kubeHeadroom/contexts', { folder });
    if (contexts.length === 0) throw new Error('kubectl has no contexts.');
    const context = await pickContext({ title: TITLE, placeHolder: 'The kubectl context to read' }, contexts, current);
    const scope = context === undefined ? undefined : await askNamespace(TITLE);
    if (context === undefined || !scope) return undefined;
    return withProgress(server, `Importing from ${context}`, (token) =>
      server.request('kubeHeadroom/import', { folder, context, ...scope }, token),
    );
  });
}
