import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DAY, fillStore, podSeries, startStore } from './series.mjs';

export const WEEK = [7 * DAY, 0];

export function deploymentSeries(
  name,
  containers,
  { life = WEEK, hash = '5d8f7', labels = undefined, uid = undefined } = {},
) {
  const owners = [`ReplicaSet/${name}-${hash}`, `Deployment/${name}`];
  return podSeries({ pod: `${name}-${hash}-x7k2p`, uid, owners, life, containers, labels });
}

export async function startPrometheus(series, ...flags) {
  const folder = mkdtempSync(join(tmpdir(), 'kh-store-'));
  fillStore(folder, series);
  const store = await startStore(folder, flags);
  return { ...store, stop: () => (store.stop(), rmSync(folder, { recursive: true, force: true, maxRetries: 5 })) };
}
