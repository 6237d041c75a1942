import { freePorts } from '../cluster/api-server';
import { programGroup } from '../cluster/program-group';
import { DAY, fillStore, podSeries, storeCommand } from '../support/series.mjs';

export const WEEK = [7 * DAY, 0];

export function deploymentSeries(name, containers, { life = WEEK, hash = '5d8f7', labels = undefined } = {}) {
  const owners = [`ReplicaSet/${name}-${hash}`, `Deployment/${name}`];
  return podSeries({ pod: `${name}-${hash}-x7k2p`, owners, life, containers, labels });
}

export async function startPrometheus(series, moreFlags = {}) {
  const { folder, launch, waitFor, stop } = programGroup();
  fillStore(folder, series);
  const [port] = await freePorts(1);
  const [program, flags] = storeCommand(port);
  const url = `http://127.0.0.1:${port}`;
  launch(program, { ...flags, ...moreFlags });
  await waitFor('Prometheus to start', async () => (await fetch(`${url}/-/ready`).catch(() => undefined))?.ok);
  return { url, port, stop };
}
