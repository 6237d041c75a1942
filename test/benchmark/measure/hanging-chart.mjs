import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { uriOf } from '../../support/lsp-client.mjs';
import { chart, template, templatePath, valuesPath } from '../inputs/charts.mjs';
import { inScratch, writeFolder } from '../scratch.mjs';
import { ofRule } from './findings.mjs';
import { diagnosticsOf, save, settle, until, WITH_STAND_INS, withServer } from './server.mjs';
import { medianOf } from './timing.mjs';

/** Far above a render's time, and short enough for a server that waits it out. */
const HELM_TIMEOUT_SECONDS = 3;

const showsOverrunOf = (replicas, diagnostics) =>
  ofRule(diagnostics, 'quota-exceeded').some(({ message }) => message.includes(` of ${replicas} `));

export function saveToRenderedDiagnostics({ otherHangs }) {
  const files = { ...chart('archive', { hangs: otherHangs }), ...chart('shop', { hangs: false }) };
  const root = writeFolder(otherHangs ? 'hanging-chart' : 'no-hanging-chart', files);
  const [other, measured] = ['archive', 'shop'].map((name) => ({
    template: join(root, templatePath(name)),
    values: join(root, valuesPath(name)),
    valuesText: files[valuesPath(name)],
  }));
  const HANG_MARKER = inScratch('helm-hangs');
  const settings = { kubeHeadroom: { timeoutSeconds: HELM_TIMEOUT_SECONDS } };

  return withServer({ root, settings, env: { ...WITH_STAND_INS, HANG_MARKER } }, async (client) => {
    // The overrun shows in the values, which set the request.
    const isRendered = ({ values }, replicas) => showsOverrunOf(replicas, diagnosticsOf(client, values));
    for (const one of [other, measured]) {
      await client.open(uriOf(one.template), template(10), 'helm');
      await client.open(uriOf(one.values), one.valuesText);
    }
    await settle(client, () => isRendered(measured, 10));

    return medianOf(5, async (run) => {
      const replicas = 11 + run;
      // A failed render need not be repeated, so the other chart is changed to make its helm run again.
      rmSync(HANG_MARKER, { force: true });
      await save(client, other.template, template(replicas));
      await settle(client, () => (otherHangs ? existsSync(HANG_MARKER) : isRendered(other, replicas)));

      let arrival;
      void client
        .nextDiagnostics(uriOf(measured.values), (diagnostics) => showsOverrunOf(replicas, diagnostics))
        .then(() => (arrival = performance.now()));
      const start = performance.now();
      await save(client, measured.template, template(replicas));
      await until(client, 'rendered diagnostics', () => arrival);
      return arrival - start;
    });
  });
}
