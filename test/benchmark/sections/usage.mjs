import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import { DAY, fillStore, podSeries, startStore } from '../../support/series.mjs';
import { numbered } from '../inputs/manifests.mjs';
import { runCheck, runNode } from '../measure/command.mjs';
import { emptyFolder, writeFolder } from '../scratch.mjs';
import { atMost, within } from '../table.mjs';

const PODS = 1000;
const CONTAINERS = { app: { cores: 0.2, mebibytes: 300, throttled: 0.02 }, proxy: { cores: 0.02, mebibytes: 40 } };

function manifestOf(name) {
  const containers = Object.keys(CONTAINERS).map((own) => ({
    name: own,
    resources: { limits: { cpu: 2, memory: '2Gi' } },
  }));
  return JSON.stringify({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace: 'shop' },
    spec: { template: { spec: { containers } } },
  });
}

export const usage = {
  async measure() {
    const names = numbered(PODS, (index) => `service-${index}`);
    const folder = emptyFolder('store');
    fillStore(
      folder,
      names.flatMap((name) =>
        podSeries({
          pod: `${name}-1-a`,
          owners: [`ReplicaSet/${name}-1`, `Deployment/${name}`],
          life: [7 * DAY, 0],
          containers: CONTAINERS,
        }),
      ),
    );
    const cwd = writeFolder('measured', Object.fromEntries(names.map((name) => [`${name}.json`, manifestOf(name)])));
    const before = runCheck(cwd).usage;
    const { url, stop } = await startStore(folder);
    try {
      const {
        usage: { time },
        stdout,
      } = runNode([resolve('dist/cli.js'), 'measure', '--prometheus', url, '--context', 'prod', '--write-config'], {
        cwd,
      });
      assert.match(String(stdout), /Measured 2000 containers/);
      within('`measure` of 2,000 containers in one namespace', time, 60_000);
    } finally {
      stop();
    }
    atMost('`check` on them, with two findings for each, against unmeasured', runCheck(cwd).usage.time, before.time, 3);
  },
};
