import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { deployment, deployments, repository } from '../inputs/repositories.mjs';
import { whileBusy } from '../measure/editing.mjs';
import { saveToRenderedDiagnostics } from '../measure/hanging-chart.mjs';
import { diagnosticsOf, WITH_STAND_INS } from '../measure/server.mjs';
import { inScratch, write, writeFolder } from '../scratch.mjs';
import { atMost, within } from '../table.mjs';

export const busy = {
  async indexing() {
    const root = repository(10_000, 10_000);
    const hasEnded = (client) => client.sent('$/progress').some(({ value }) => value.kind === 'end');
    let settledAt;
    const isSettled = (client) => hasEnded(client) && performance.now() - (settledAt ??= performance.now()) > 3000;
    const full = await whileBusy({ root }, join(root, 'team-0/open.yaml'), isSettled);
    within('Slowest hover while 10,000 files are indexed', full.slowestHover, 100);

    mkdirSync(inScratch('empty'), { recursive: true });
    const empty = await whileBusy({ root: inScratch('empty') }, inScratch('empty/open.yaml'), () => true);
    atMost('An edit among 10,000 files, against an empty workspace', full.edit, empty.edit, 1.5);
  },

  async rendering() {
    const root = writeFolder('chart', {
      'Chart.yaml': 'name: chart\n',
      'templates/open.yaml': deployment(1, 'team-0'),
    });
    const HELM_OUTPUT = inScratch('helm-output.yaml');
    write(HELM_OUTPUT, deployments(1000));
    const env = { ...WITH_STAND_INS, HELM_OUTPUT };
    const settings = { kubeHeadroom: { diagnostics: { scope: 'workspace' } } };
    const isRendered = (client) => diagnosticsOf(client, join(root, 'Chart.yaml')).length > 0;
    const { slowestHover } = await whileBusy({ root, env, settings }, join(root, 'templates/open.yaml'), isRendered);
    within('Slowest hover while a 1 MB chart is rendered', slowestHover, 100);
  },

  async 'hanging-chart'() {
    atMost(
      "Save to a chart's rendered diagnostics while another's helm hangs, against none hanging",
      await saveToRenderedDiagnostics({ otherHangs: true }),
      await saveToRenderedDiagnostics({ otherHangs: false }),
      2,
    );
  },
};
