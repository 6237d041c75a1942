import assert from 'node:assert/strict';
import { join } from 'node:path';
import { uriOf } from '../../support/lsp-client.mjs';
import { numbered } from '../inputs/manifests.mjs';
import { overrunInSeparateFiles, overrunsOfOneQuota, QUOTA_PATH, servicePath } from '../inputs/quotas.mjs';
import { ofRule } from '../measure/findings.mjs';
import { diagnosticsOf, settle, withServer } from '../measure/server.mjs';
import { repeat } from '../measure/timing.mjs';
import { writeFolder } from '../scratch.mjs';
import { attempt, count, within } from '../table.mjs';

const WORKLOADS = 5000;
const REQUESTS = 5;

/** Indexes from the middle of each equal part of a list. */
const spreadOver = (length) => numbered(REQUESTS, (part) => Math.floor(((part + 0.5) * length) / REQUESTS));

async function timeLightbulb(client, { path, diagnostic }) {
  const start = performance.now();
  const actions = await client.request('textDocument/codeAction', {
    textDocument: { uri: uriOf(path) },
    range: diagnostic.range,
    context: { diagnostics: [diagnostic] },
  });
  const time = performance.now() - start;
  // Suppressions are offered for every finding, and prove nothing.
  const offersFix = actions.some(({ title, edit, data }) => title.startsWith('Raise ') && (edit ?? data));
  assert(offersFix, `no fix is offered, only: ${actions.map(({ title }) => title).join('; ')}`);
  return time;
}

function slowestLightbulb(folderName, files, openFiles) {
  const root = writeFolder(folderName, files);
  return withServer({ root }, async (client) => {
    const overrunsIn = (file) => {
      const path = join(root, file);
      return ofRule(diagnosticsOf(client, path), 'quota-exceeded').map((diagnostic) => ({ path, diagnostic }));
    };
    for (const file of openFiles) await client.open(uriOf(join(root, file)), files[file]);
    await settle(client, () => openFiles.every((file) => overrunsIn(file).length > 0));
    const overruns = openFiles.flatMap(overrunsIn);
    const asked = spreadOver(overruns.length).map((index) => overruns[index]);
    return Math.max(...(await repeat(REQUESTS, (run) => timeLightbulb(client, asked[run]))));
  });
}

function printRow(place, folderName, files, openFiles) {
  const measure = `Slowest lightbulb among ${count(WORKLOADS)} workloads that overrun a quota, ${place}`;
  return attempt(measure, async () => within(measure, await slowestLightbulb(folderName, files, openFiles), 100));
}

export const lightbulb = {
  'lightbulb-workload': () =>
    printRow('with a file each', 'overrun', overrunInSeparateFiles(WORKLOADS), spreadOver(WORKLOADS).map(servicePath)),
  'lightbulb-quota': () => printRow("on the quota's line", 'overrun', overrunInSeparateFiles(WORKLOADS), [QUOTA_PATH]),
  'lightbulb-one-file': () =>
    printRow('all in one file', 'overrun-in-one-file', { 'all.yaml': overrunsOfOneQuota(WORKLOADS) }, ['all.yaml']),
};
