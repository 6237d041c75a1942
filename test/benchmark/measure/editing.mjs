import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { uriOf } from '../../support/lsp-client.mjs';
import { CPU_LINE, deployment, deployments, LINES_EACH } from '../inputs/repositories.mjs';
import { startServer, until, usageOf, withServer } from './server.mjs';
import { medianOf, timed } from './timing.mjs';

const SCREEN_LINES = 50;
/** About one line of typing. The first five edits or so are slower, until V8 has optimised the code. */
const EDITS = 25;

function editCpu(client, uri, line, run) {
  return client.change(uri, String(100 + (run % 900)), {
    start: { line, character: 19 },
    end: { line, character: 22 },
  });
}

const untilDiagnostics = (client, uri, act) => timed(() => Promise.all([client.nextDiagnostics(uri), act()]));

export async function timeStart(server, root) {
  const uri = uriOf(join(root, 'small.yaml'));
  let client;
  const time = await timed(async () => {
    client = await startServer({ ...server, root });
    await untilDiagnostics(client, uri, () => client.open(uri, deployment(0)));
  });
  await client.stop();
  return { time };
}

export async function editLargeFile(server, root) {
  const uri = uriOf(join(root, 'large.yaml'));
  const line = 500 * LINES_EACH + CPU_LINE;
  const client = await startServer({ ...server, root });
  await setTimeout(1000);
  await untilDiagnostics(client, uri, () => client.open(uri, deployments(1000)));
  const edit = await medianOf(EDITS, async (run) => {
    await setTimeout(300);
    return untilDiagnostics(client, uri, () => editCpu(client, uri, line, run));
  });
  const hover = await medianOf(9, async (run) => {
    await setTimeout(300);
    const settled = client.nextDiagnostics(uri);
    const time = await timed(() =>
      Promise.all([editCpu(client, uri, line, run + 50), client.ask('hover', uri, line, 20)]),
    );
    await settled;
    return time;
  });
  const { peak } = await usageOf(client);
  await client.stop();
  return { edit, hover, peak };
}

/**
 * Starts the server with an empty cache, opens the file, and asks for the hints of one screen in its middle whenever
 * the server says that they have changed, as an editor does. The time runs until a hint describes a workload.
 */
export function timeFirstHints(root, path) {
  const [uri, text] = [uriOf(path), readFileSync(path, 'utf8')];
  const firstLine = text.split('\n').length >> 1;
  const range = { start: { line: firstLine, character: 0 }, end: { line: firstLine + SCREEN_LINES, character: 0 } };
  return withServer({ root }, async (client) => {
    let refreshesSeen = -1;
    const showsWorkload = async () => {
      const refreshes = client.sent('workspace/inlayHint/refresh').length;
      if (refreshes === refreshesSeen) return false;
      refreshesSeen = refreshes;
      const hints = await client.request('textDocument/inlayHint', { textDocument: { uri }, range });
      return /Guaranteed|Burstable|BestEffort/.test(JSON.stringify(hints));
    };
    const time = await timed(async () => {
      await client.open(uri, text);
      await until(client, 'hints', showsWorkload);
    });
    return { time };
  });
}
