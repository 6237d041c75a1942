import assert from 'node:assert/strict';
import { ENVIRONMENTS, valuesWithTypos } from '../inputs/releases.mjs';
import { options } from '../options.mjs';
import { emptyFolder } from '../scratch.mjs';
import { runCheck } from './command.mjs';
import { assertFlagged } from './findings.mjs';
import { helmRecorder, rendersAmong, runHelm } from './helm-commands.mjs';
import { medians, repeat } from './timing.mjs';

export function checkAllReleases(root, charts, env) {
  const { usage, findings } = runCheck(root, { flags: ['--require-complete'], env });
  const typos = valuesWithTypos(charts);
  assertFlagged(findings, 'suspicious-unit', typos);
  assert(findings.length === typos.length, `${findings.length} findings, not ${typos.length}`);
  return usage;
}

/** The times of `check` with an empty cache, of `check` once more, and of its helm commands alone. */
export async function checkReleases(root, charts) {
  const recorder = helmRecorder();
  checkAllReleases(root, charts, recorder.env);
  const commands = recorder.commands();
  // Needless renders would slow both sides, and go unseen. A release with a finding may be rendered again, to trace it.
  const [renders, releases] = [rendersAmong(commands).length, charts * ENVIRONMENTS.length];
  assert(
    renders >= releases && renders <= releases + valuesWithTypos(charts).length,
    `${renders} renders for ${releases} releases`,
  );

  const rounds = await repeat(options.runs, () => {
    const env = { KUBE_HEADROOM_CACHE: emptyFolder('cache') };
    return {
      first: checkAllReleases(root, charts, env).time,
      second: checkAllReleases(root, charts, env).time,
      helmAlone: runHelm(commands),
    };
  });
  return medians(rounds);
}
