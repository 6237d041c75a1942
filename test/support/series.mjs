// Made-up series of cAdvisor and kube-state-metrics, in a real Prometheus on loopback.
import { execFileSync, spawn } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setImmediate } from 'node:timers';
import { requireProgram } from './programs.mjs';

export const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
const MEBI = 2 ** 20;
const FROM_DEBIAN = "Debian's prometheus";
const OWNER_SERIES = {
  Pod: ['kube_pod_owner', 'pod'],
  ReplicaSet: ['kube_replicaset_owner', 'replicaset'],
  Job: ['kube_job_owner', 'job_name'],
};

/**
 * The series of one pod. `owners` lead up from it, as KIND/NAME, and `life` is how many seconds ago it came and went.
 * A container's CPU is `cores` in every tenth hour, which makes that its 95th percentile, and half of it otherwise.
 * Its memory reaches `mebibytes` in one sample.
 */
export function podSeries({ pod, uid = undefined, owners, life, containers, labels = { namespace: 'shop' } }) {
  const chain = [`Pod/${pod}`, ...owners].map((owner) => owner.split('/'));
  const ofOwners = chain.flatMap(([kind, name], index) => {
    const [series, label] = OWNER_SERIES[kind] ?? [];
    const [ownerKind, ownerName] = chain[index + 1] ?? ['<none>', '<none>'];
    return series
      ? [
          {
            name: series,
            labels: {
              ...labels,
              [label]: name,
              owner_kind: ownerKind,
              owner_name: ownerName,
              ...(uid && index === 0 && { uid }),
            },
            life,
            at: () => 1,
          },
        ]
      : [];
  });
  const ofContainers = Object.entries(containers).flatMap(([container, use]) => {
    const one = (name, at, more = {}) => ({
      name,
      labels: { ...labels, pod, ...(container && { container }), ...more },
      life: use.life ?? life,
      at,
    });
    const counter = (name, rateAt) => ({ ...one(name, rateAt), isCounter: true });
    const [from, to] = use.life ?? life;
    const peakAge = from - to > HOUR ? HOUR : MINUTE;
    const state = use.isInit ? 'kube_pod_init_container' : 'kube_pod_container';
    const limit = (resource, value) => one(`${state}_resource_limits`, () => value, { resource, ...use.state });
    return [
      counter('container_cpu_usage_seconds_total', (age) => (age % (10 * HOUR) <= HOUR ? use.cores : use.cores / 2)),
      one('container_memory_working_set_bytes', (age) => use.mebibytes * MEBI * (age === peakAge ? 1 : 0.5)),
      use.throttled && counter('container_cpu_cfs_periods_total', () => 10),
      use.throttled && counter('container_cpu_cfs_throttled_periods_total', () => 10 * use.throttled),
      use.throttled && limit('cpu', use.cores),
      use.limit && limit('memory', use.limit * MEBI),
      use.restarts !== undefined && one(`${state}_status_restarts_total`, () => use.restarts),
      use.isKilled && one(`${state}_status_last_terminated_reason`, () => 1, { reason: 'OOMKilled', ...use.state }),
    ].filter(Boolean);
  });
  return [...ofOwners, ...ofContainers];
}

/**
 * The text of each series, with a sample for each minute and `unitsPerSecond` in its timestamps. Of series that are equal in
 * name and labels, the lives must not overlap.
 */
export function* writeSamples(all, unitsPerSecond = 1) {
  const now = Math.floor(Date.now() / 1000 / MINUTE) * MINUTE;
  const written = new Set();
  for (const { name, labels, life, at, isCounter } of all) {
    const head = `${name}{${Object.entries(labels).map(([key, value]) => `${key}="${value}"`)}}`;
    if (written.has(head + life)) continue;
    written.add(head + life);
    let [text, total] = ['', 0];
    for (let age = 0; age <= life[0] - life[1]; age += MINUTE)
      text += `${head} ${isCounter ? (total += at(age) * MINUTE).toFixed(3) : at(age)} ${(now - life[0] + age) * unitsPerSecond}\n`;
    yield text;
  }
}

/** Writes the series into a Prometheus database in `folder`/data. */
export function fillStore(folder, all) {
  const file = join(folder, 'series.txt');
  for (const text of writeSamples(all)) appendFileSync(file, text);
  appendFileSync(file, '# EOF\n');
  const args = ['tsdb', 'create-blocks-from', 'openmetrics', '--quiet', '--max-block-duration=200h', file, 'data'];
  execFileSync(requireProgram('promtool', FROM_DEBIAN), args, { cwd: folder });
  writeFileSync(file, '');
  writeFileSync(join(folder, 'prometheus.yml'), '{}\n');
}

/** Starts Prometheus on a folder from `fillStore`. The server ends with this process at the latest. */
export async function startStore(folder, flags = []) {
  const args = [
    '--config.file=prometheus.yml',
    '--storage.tsdb.path=data',
    '--web.listen-address=127.0.0.1:0',
    ...flags,
  ];
  const store = spawn(requireProgram('prometheus', FROM_DEBIAN), args, {
    cwd: folder,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const stop = () => (process.off('exit', stop), store.kill('SIGKILL'));
  process.once('exit', stop);
  let log = '';
  for await (const line of createInterface({ input: store.stderr })) {
    log += `${line}\n`;
    const port = /Listening on.*127\.0\.0\.1:(\d+)/.exec(log)?.[1];
    if (!port || !log.includes('ready to receive')) continue;
    // Once the loop has let go of the log, the rest of it must still be read.
    setImmediate(() => store.stderr.resume());
    return { url: `http://127.0.0.1:${port}`, port: Number(port), stop };
  }
  throw new Error(`Prometheus ended before it was ready:\n${log}`);
}
