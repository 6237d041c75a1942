import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { folderWith, pathWith } from '../../../test/support/on-disk';
import { REAL_DISK } from './files/disk';
import { WorkspaceHost } from './workspace-host';

test('a baseline ends when the live engine gets the result of a job that the baseline is still running', async () => {
  const root = folderWith({ 'a/Chart.yaml': 'name: a\n', 'b/Chart.yaml': 'name: b\n' });
  const signals = folderWith({ a: '', b: '' });
  const helm = `[ "$1" != template ] || while [ -f "${signals}/$(cut -c7 "$2/Chart.yaml")" ]; do sleep 0.02; done`;
  vi.stubEnv('PATH', pathWith({ helm }).PATH);
  vi.stubEnv('XDG_CACHE_HOME', folderWith());
  onTestFinished(() => void vi.unstubAllEnvs());
  const failures = [];
  let rounds = 0;
  const getScope = () => {
    if (++rounds > 20) throw new Error('The render loop does not end.');
    return { traced: [], open: [] };
  };
  const live = new WorkspaceHost({
    getScope,
    getTimeoutSeconds: () => 600,
    getUserFolder: () => root,
    onFailure: (_, error) => failures.push(error),
  });
  live.setRoots([root]);
  await live.scan(() => undefined);
  const baseline = await live.forkBaseline(Object.assign(Object.create(REAL_DISK), { changed: new Set() }), getScope);
  baseline.events.on('started', (job) => {
    if (job.folder.endsWith('/b')) live.engine.apply({ renders: [[job.id, { job, outcome: { output: '' } }]] });
  });
  const rendering = baseline.render();
  rmSync(`${signals}/a`);
  await once(baseline.events, 'loaded');
  rmSync(`${signals}/b`);
  await rendering;
  expect(failures).toEqual([]);
});
