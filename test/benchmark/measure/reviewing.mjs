import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { values, valuesPath } from '../inputs/releases.mjs';
import { options } from '../options.mjs';
import { emptyFolder } from '../scratch.mjs';
import { runCheck, runNode } from './command.mjs';
import { medians, repeat } from './timing.mjs';

/** The times of `check` and `diff` after one values file has changed, with all other renders cached, and of each once more. */
export async function reviewReleases(root, charts) {
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', ...args], { cwd: root });
  git('init', '--quiet');
  git('add', '.');
  git('commit', '--quiet', '--no-gpg-sign', '--message', 'Releases');
  const env = { KUBE_HEADROOM_CACHE: emptyFolder('cache') };
  const timeCheck = () => runCheck(root, { env }).usage.time;
  const timeDiff = () => {
    const { usage, stdout } = runNode([resolve('dist/cli.js'), 'diff', '--format', 'json'], { cwd: root, env });
    const { workloads, notCounted } = JSON.parse(stdout);
    assert(workloads.length === 1 && notCounted.length === 0, `${workloads.length} workloads changed, not 1`);
    return usage.time;
  };
  timeCheck();

  const chart = charts >> 1;
  let replicas = 2;
  const edit = () => writeFileSync(join(root, valuesPath(chart, 'prod')), values(chart, 'prod', ++replicas));
  const rounds = await repeat(options.runs, () => {
    edit();
    const [check, checkAgain] = [timeCheck(), timeCheck()];
    edit();
    return { check, checkAgain, diff: timeDiff(), diffAgain: timeDiff() };
  });
  return medians(rounds);
}
