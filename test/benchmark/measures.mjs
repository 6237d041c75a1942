import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { LspClient, OUR_SERVER, uriOf } from '../support/lsp-client.mjs';
import { CPU_LINE, deployment, deployments, LINES_EACH } from './inputs.mjs';

const PROBE = ['--require', resolve('test/benchmark/probe.cjs')];
const PEER_SETTINGS = {
  yaml: { validate: true, hover: true, schemaStore: { enable: false }, kubernetesCRDStore: { enable: false } },
};

export const OURS = { command: [...PROBE, ...OUR_SERVER], keepsHistory: false };
export const PEER = {
  command: [...PROBE, resolve('node_modules/yaml-language-server/bin/yaml-language-server'), '--stdio'],
  settings: PEER_SETTINGS,
  keepsHistory: false,
};

export const median = (values) => values.toSorted((left, right) => left - right)[values.length >> 1];

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function medianOf(runs, measure) {
  const values = [];
  for (let run = 0; run < runs; run++) values.push(await measure(run));
  return median(values);
}

async function memoryOf({ child }) {
  child.send('memory');
  return (await once(child, 'message'))[0];
}

function editCpu(client, uri, line, run) {
  return client.change(uri, String(100 + (run % 900)), {
    start: { line, character: 19 },
    end: { line, character: 22 },
  });
}

const untilDiagnostics = (client, uri, act) => timed(() => Promise.all([client.nextDiagnostics(uri), act()]));

export function startUp(server, root) {
  const uri = uriOf(join(root, 'small.yaml'));
  return medianOf(7, async () => {
    let client;
    const time = await timed(async () => {
      client = await LspClient.start({ ...server, root });
      await untilDiagnostics(client, uri, () => client.open(uri, deployment(0)));
    });
    await client.stop();
    return time;
  });
}

export async function largeFile(server, root) {
  const uri = uriOf(join(root, 'large.yaml'));
  const line = 500 * LINES_EACH + CPU_LINE;
  const client = await LspClient.start({ ...server, root });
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
  const { peak } = await memoryOf(client);
  await client.stop();
  return { open, edit, hover, peak };
}

export async function command(args, scratch) {
  const PEAK_FILE = join(scratch, 'peak');
  const run = () => {
    const { status, stderr } = spawnSync(process.execPath, [...PROBE, ...args], {
      env: { ...process.env, PEAK_FILE },
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    if (status !== 0) throw new Error(`${args.join(' ')} exited with ${status}: ${stderr}`);
  };
  return { time: await medianOf(3, () => timed(run)), peak: Number(readFileSync(PEAK_FILE, 'utf8')) };
}

/** Hovers until `isDone` holds for the file's diagnostics, and then edits. */
export async function whileBusy(options, path, isDone) {
  const uri = uriOf(path);
  const client = await LspClient.start({ ...OURS, ...options });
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
  const client = await LspClient.start({ ...OURS, command: ['--expose-gc', ...OURS.command], root });
  await untilDiagnostics(client, uri, () => client.open(uri, deployments(20).replaceAll('shop', 'team-0')));
  const heaps = [];
  for (let run = 1; run <= 11_000; run++) {
    const line = (run % 20) * LINES_EACH + CPU_LINE;
    await Promise.all([editCpu(client, uri, line, run), client.ask('hover', uri, line - 27, 7)]);
    if (run === 1000 || run === 11_000) heaps.push((await memoryOf(client)).heap);
  }
  await client.stop();
  return heaps;
}
