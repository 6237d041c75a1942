import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { uriOf } from '../../support/lsp-client.mjs';
import { CPU_LINE, deployment, deployments, LINES_EACH } from '../inputs/repositories.mjs';
import { OURS, startServer, usageOf } from './server.mjs';
import { medianOf, timed } from './timing.mjs';

function editCpu(client, uri, line, run) {
  return client.change(uri, String(100 + (run % 900)), {
    start: { line, character: 19 },
    end: { line, character: 22 },
  });
}

const untilDiagnostics = (client, uri, act) => timed(() => Promise.all([client.nextDiagnostics(uri), act()]));

export async function startUp(server, root) {
  const uri = uriOf(join(root, 'small.yaml'));
  let client;
  const time = await timed(async () => {
    client = await startServer({ ...server, root });
    await untilDiagnostics(client, uri, () => client.open(uri, deployment(0)));
  });
  await client.stop();
  return { time };
}

export async function largeFile(server, root) {
  const uri = uriOf(join(root, 'large.yaml'));
  const line = 500 * LINES_EACH + CPU_LINE;
  const client = await startServer({ ...server, root });
  await setTimeout(1000);
  const open = await untilDiagnostics(client, uri, () => client.open(uri, deployments(1000)));
  const edit = await medianOf(9, async (run) => {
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
  return { open, edit, hover, peak };
}

/** Hovers until `isDone` holds for the file's diagnostics, and then edits. */
export async function whileBusy(options, path, isDone) {
  const uri = uriOf(path);
  const client = await startServer({ ...OURS, ...options });
  await client.open(uri, deployment(1, 'team-0'));
  const hovers = [];
  do {
    hovers.push(await timed(() => client.ask('hover', uri, CPU_LINE, 20)));
    await setTimeout(20);
  } while (!(await isDone(client, uri)));
  await setTimeout(500);
  const edit = await medianOf(31, async (run) => {
    await setTimeout(20);
    return untilDiagnostics(client, uri, () => editCpu(client, uri, CPU_LINE, run));
  });
  await client.stop();
  return { slowestHover: Math.max(...hovers), hovers: hovers.length, edit };
}

export async function heapOverEdits(root) {
  const uri = uriOf(join(root, 'team-0/edited.yaml'));
  const client = await startServer({ ...OURS, command: ['--expose-gc', ...OURS.command], root });
  await untilDiagnostics(client, uri, () => client.open(uri, deployments(20).replaceAll('shop', 'team-0')));
  const heaps = [];
  for (let run = 1; run <= 11_000; run++) {
    const line = (run % 20) * LINES_EACH + CPU_LINE;
    await Promise.all([editCpu(client, uri, line, run), client.ask('hover', uri, line - 27, 7)]);
    if (run === 1000 || run === 11_000) heaps.push((await usageOf(client)).heap);
  }
  await client.stop();
  return heaps;
}
