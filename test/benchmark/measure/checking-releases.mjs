import assert from 'node:assert/strict';
import { ENVIRONMENTS, valuesWithSlips } from '../inputs/releases.mjs';
import { options } from '../options.mjs';
import { emptyFolder } from '../scratch.mjs';
import { runCheck } from './command.mjs';
import { assertFlagged } from './findings.mjs';
import { helmRecorder, rendersAmong, runHelm } from './helm-commands.mjs';
import { medians, repeat } from './timing.mjs';

function timeCheck(root, charts, env) {
  const { usage, findings } = runCheck(root, { flags: ['--require-complete'], env });
  const slips = valuesWithSlips(charts);
  assertFlagged(findings, 'suspicious-unit', slips);
  assert(findings.length === slips.length, `${findings.length} findings, not ${slips.length}`);
  return usage.time;
}

/** The times of `check` with an empty cache, of `check` once more, and of its helm commands alone. */
export async function checkReleases(root, charts) {
  const recorder = helmRecorder();
  timeCheck(root, charts, recorder.env);
  const commands = recorder.commands();
  // Needless renders would slow both sides, and go unseen. A release with a finding may be rendered again, to trace it.
  const [renders, releases] = [rendersAmong(commands).length, charts * ENVIRONMENTS.length];
  assert(
    renders >= releases && renders <= releases + valuesWithSlips(charts).length,
    `${renders} renders for ${releases} releases`,
  );

  const rounds = await repeat(options.runs, () => {
    const env = { KUBE_HEADROOM_CACHE: emptyFolder('cache') };
    return {
      first: timeCheck(root, charts, env),
      second: timeCheck(root, charts, env),
      helmAlone: runHelm(commands, { atATime: 2 }),
    };
  });
  return medians(rounds);
}
