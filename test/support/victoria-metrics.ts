import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { requireProgram } from './programs.mjs';
import { writeSamples } from './series.mjs';

const POLLING = { timeout: 60_000, interval: 100 };

/** VictoriaMetrics does not log the port that it is given for port 0. */
async function findFreePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A real VictoriaMetrics on loopback that holds the series. It ends with this process at the latest. */
export async function startVictoriaMetrics(series) {
  const program = requireProgram('victoria-metrics', "Debian's victoria-metrics");
  const [folder, port] = [mkdtempSync(join(tmpdir(), 'kh-victoria-')), await findFreePort()];
  const store = spawn(program, [`-storageDataPath=${folder}`, `-httpListenAddr=127.0.0.1:${port}`], {
    stdio: 'ignore',
  });
  const stop = () => {
    process.off('exit', stop);
    store.kill('SIGKILL');
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  };
  process.once('exit', stop);
  const url = `http://127.0.0.1:${port}`;
  // The tests block this process while the command runs, so a kept connection could time out unnoticed.
  const send = async (path, body = undefined) => {
    const response = await fetch(url + path, { method: body ? 'POST' : 'GET', body, headers: { connection: 'close' } });
    expect(response.ok).toBe(true);
    return response.text();
  };
  await vi.waitFor(() => send('/health'), POLLING);
  const samples = [...writeSamples(series, 1000)].join('');
  await send('/api/v1/import/prometheus', samples);
  const stored = `vm_rows_added_to_storage_total ${samples.split('\n').length - 1}\n`;
  await vi.waitFor(async () => expect((await send('/metrics')).includes(stored)).toBe(true), POLLING);
  await send('/internal/force_flush');
  return { url, port, stop };
}
