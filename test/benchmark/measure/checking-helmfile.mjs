import assert from 'node:assert/strict';
import { findProgram } from '../../support/programs.mjs';
import { HELMFILE_ENVIRONMENTS, HELMFILE_TYPOS } from '../inputs/helmfile.mjs';
import { options } from '../options.mjs';
import { emptyFolder } from '../scratch.mjs';
import { runCheck } from './command.mjs';
import { assertCount, assertFlagged } from './findings.mjs';
import { helmRecorder, rendersAmong, runCommands, runHelm } from './helm-commands.mjs';
import { medians, repeat } from './timing.mjs';

function checkHelmfileOnce(root, charts, env) {
  const { usage, findings } = runCheck(root, { flags: ['--require-complete'], env });
  assertFlagged(findings, 'suspicious-unit', [HELMFILE_TYPOS.file]);
  assertCount(findings, 'suspicious-unit', HELMFILE_TYPOS.count(charts));
  return usage.time;
}

/** The times of `check` with an empty cache, of `check` once more, and of the helmfile and helm commands alone. */
export async function checkHelmfile(root, charts) {
  const helmfile = findProgram('helmfile');
  assert(helmfile, 'helmfile was not found on PATH, and this measure needs the real one');
  const recorder = helmRecorder();
  checkHelmfileOnce(root, charts, recorder.env);
  const renders = rendersAmong(recorder.commands());
  // Needless renders would slow both sides, and go unseen. A release with a finding may be rendered again, to trace it.
  const releases = charts * HELMFILE_ENVIRONMENTS.length;
  assert(
    renders.length >= releases && renders.length <= releases + HELMFILE_TYPOS.count(charts),
    `${renders.length} renders for ${releases} releases`,
  );
  const file = `--file=${root}/helmfile.yaml.gotmpl`;
  const builds = HELMFILE_ENVIRONMENTS.map((name) => [file, `--environment=${name}`, 'build', '--embed-values']);

  const rounds = await repeat(options.runs, () => {
    const env = { KUBE_HEADROOM_CACHE: emptyFolder('cache') };
    return {
      first: checkHelmfileOnce(root, charts, env),
      second: checkHelmfileOnce(root, charts, env),
      programsAlone: runCommands(helmfile, builds) + runHelm(renders),
    };
  });
  return medians(rounds);
}
