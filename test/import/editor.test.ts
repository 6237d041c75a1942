import { expect, test, vi } from 'vitest';
import { importFromCluster } from '../../client/src/import-command';
import { measureUsage } from '../../client/src/measure-command';

const progress = vi.hoisted(() => ({ report: vi.fn() }));

const picks = vi.hoisted(() => ({ choose: vi.fn(([first]) => first), shown: [] }));

/** A quick pick or an input box that the user accepts as soon as it is shown. */
function createInput() {
  const input = { value: '', dispose: () => input.hide?.(), onDidChangeValue: vi.fn() };
  input.onDidAccept = (listener) => (input.accept = listener);
  input.onDidHide = (listener) => (input.hide = listener);
  input.show = () => {
    picks.shown.push(input);
    input.selectedItems = input.items && [picks.choose(input.items)];
    queueMicrotask(() => input.accept());
  };
  return input;
}

vi.mock('vscode', () => ({
  ProgressLocation: {},
  workspace: { workspaceFolders: [{ uri: 'file:///repo' }] },
  window: {
    createQuickPick: () => createInput(),
    createInputBox: () => createInput(),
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
      return { summary: 'Imported.', missing: [], isMapped: true, mappedEnvironments: ['prod'], choices: [] };
    },
  };
  await importFromCluster(server);
  expect(progress.report).toHaveBeenLastCalledWith({ message: 'kubectl says: Open [this] (command:a.b) Enter AB-12' });
  expect(listeners.size).toBe(0);
});

/** A server that gives these answers, each in turn, and records the requests. */
function createServer(answers) {
  const request = vi.fn(async (method) => answers[method.replace('kubeHeadroom/', '')].shift());
  const listRequests = (name) =>
    request.mock.calls.flatMap(([method, params]) => (method.endsWith(name) ? params : []));
  return { request, listRequests, onNotification: () => ({ dispose: vi.fn() }) };
}

const UNMAPPED = { summary: 'Saved.', missing: [], isMapped: false, mappedEnvironments: [], context: 'east' };

test.each([
  ['prod', [{ environment: 'prod', folder: 'file:///repo', context: 'east' }]],
  ['none', []],
])('with %s suggested, the default answer maps that environment alone', async (suggested, expected) => {
  const choices = ['dev', 'prod'].map((name) => ({ name, contexts: [], isSuggested: name === suggested }));
  const server = createServer({
    contexts: [{ contexts: ['east'] }],
    import: [{ ...UNMAPPED, choices }],
    mapContext: [{ summary: 'Mapped.' }],
  });
  await importFromCluster(server);
  expect(picks.choose.mock.lastCall[0].map(({ label }) => label)).toEqual(expect.arrayContaining(['dev', 'prod']));
  expect(server.listRequests('mapContext')).toEqual(expected);
});

test('the clusters of a shared store are offered, and the chosen one is measured', async () => {
  const clusters = [{ k8s_cluster_name: '' }, { k8s_cluster_name: 'east' }];
  const server = createServer({
    measureChoices: [{ contexts: [], stores: [] }],
    contexts: [{ contexts: ['east'] }],
    measure: [{ clusters }, { ...UNMAPPED, choices: [] }],
  });
  await measureUsage(server, {});
  expect(picks.choose.mock.lastCall[0].map(({ label }) => label)).toEqual([
    'k8s_cluster_name=east',
    'no k8s_cluster_name label',
  ]);
  expect(server.listRequests('/measure').map(({ labels }) => labels)).toEqual([undefined, clusters[1]]);
});

test('Escape cancels the command while the next question is being prepared', async () => {
  const server = createServer({ measureChoices: [{ contexts: [], stores: [] }] });
  const answerAsUsual = server.request.getMockImplementation();
  server.request.mockImplementation(async (method) => {
    if (method !== 'kubeHeadroom/contexts') return answerAsUsual(method);
    picks.shown.at(-1).hide();
    return { contexts: ['east'] };
  });
  await measureUsage(server, {});
  expect(picks.shown.at(-1).placeholder).toBe('Select the source of the usage data');
  expect(server.listRequests('/measure')).toEqual([]);
});
