import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { uriOf } from '../../support/lsp-client.mjs';
import { ofRule } from './findings.mjs';
import { helmRecorder, rendersAmong, runHelm } from './helm-commands.mjs';
import { diagnosticsOf, settle, until, withServer } from './server.mjs';
import { medians, repeat } from './timing.mjs';

const EDITS = 9;

const hasIndexed = (client) => client.sent('$/progress').some(({ value }) => value.kind === 'end');

const showsOverrunOf = (replicas, diagnostics) =>
  ofRule(diagnostics, 'quota-exceeded').some(
    ({ message, range }) => range.start.line === 0 && message.replaceAll(',', '').includes(` of ${replicas} `),
  );

/** The helm commands that render something, from the server's start until it is idle with the file open. */
export function rendersOnOpening(root, path) {
  const recorder = helmRecorder();
  return withServer({ root, env: recorder.env }, async (client) => {
    await client.open(uriOf(path), readFileSync(path, 'utf8'));
    await settle(client, () => hasIndexed(client));
    return rendersAmong(recorder.commands());
  });
}

/** Each edit asks for replicas that overrun a quota, and for more than the last, so that no cache has the answer. */
export function editValues(root, path, { textWith, leastReplicas, render }) {
  const uri = uriOf(path);
  return withServer({ root }, async (client) => {
    await client.open(uri, readFileSync(path, 'utf8'));
    await settle(client, () => hasIndexed(client));
    assert(diagnosticsOf(client, path).length === 0, 'there are findings before the first edit');

    const edits = await repeat(EDITS, async (run) => {
      const replicas = leastReplicas + run;
      let arrival;
      void client
        .nextDiagnostics(uri, (diagnostics) => showsOverrunOf(replicas, diagnostics))
        .then(() => (arrival = performance.now()));
      const start = performance.now();
      await client.change(uri, textWith(replicas));
      await until(client, 'overrun on the edited line', () => arrival);
      await settle(client, () => showsOverrunOf(replicas, diagnosticsOf(client, path)));
      return { answer: arrival - start, helmAlone: runHelm([render], { atATime: 1 }) };
    });
    return medians(edits);
  });
}
