import { expect, test, vi } from 'vitest';
import { importFromCluster } from '../../client/src/import-command';

const progress = vi.hoisted(() => ({ report: vi.fn() }));

vi.mock('vscode', () => ({
  ProgressLocation: {},
  workspace: { workspaceFolders: [{ uri: 'file:///repo' }] },
  window: {
    showQuickPick: async ([first]) => first,
    showInputBox: async () => '',
    showInformationMessage: async () => undefined,
    withProgress: (_, work) => work(progress, {}),
  },
}));

test("the extension shows a login's prompt during the import, with no link in it", async () => {
  const listeners = new Set();
  const server = {
    onNotification(method, listener) {
      if (method === 'kubeHeadroom/importPrompt') listeners.add(listener);
      return { dispose: () => listeners.delete(listener) };
    },
    async request(method) {
      if (method === 'kubeHeadroom/contexts') return { contexts: ['staging'] };
      for (const text of ['Open [this](command:a.b)', 'Enter AB-12']) listeners.forEach((one) => one({ text }));
      return { summary: 'Imported.', missing: [], isMapped: true };
    },
  };
  await importFromCluster(server);
  expect(progress.report).toHaveBeenLastCalledWith({ message: 'kubectl says: Open [this] (command:a.b) Enter AB-12' });
  expect(listeners.size).toBe(0);
});
