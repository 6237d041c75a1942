// The measures of what a user waits for. Each is compared with another program, or with another run.
import { join } from 'node:path';
import { appOfAppsFiles, RELEASES_PER_FILE, VALUES_PATH } from './inputs/app-of-apps.mjs';
import { HELMFILE_ENVIRONMENTS, helmfileFiles } from './inputs/helmfile.mjs';
import { ENVIRONMENTS, releaseFiles } from './inputs/releases.mjs';
import { deployment } from './inputs/repositories.mjs';
import { checkHelmfile } from './measure/checking-helmfile.mjs';
import { checkReleases } from './measure/checking-releases.mjs';
import { runCheck } from './measure/command.mjs';
import { editLargeFile, timeFirstHints, timeStart } from './measure/editing.mjs';
import { OURS, PEER } from './measure/server.mjs';
import { alternate } from './measure/timing.mjs';
import { options } from './options.mjs';
import { writeFolder } from './scratch.mjs';
import { atMost, faster, mb } from './table.mjs';

const CHARTS = 50;

function compareWithPeer(runs, measure) {
  const root = writeFolder('small', { 'small.yaml': deployment(0) });
  return alternate(runs, [OURS, PEER], (server) => measure(server, root));
}

export const BOUNDS = {
  async start() {
    const [ours, peer] = await compareWithPeer(11, timeStart);
    faster('Start to first diagnostics, against yaml-language-server', ours.time, peer.time, 2);
  },

  async edit() {
    const [ours, peer] = await compareWithPeer(options.runs, editLargeFile);
    faster('An edit of a large file to its diagnostics, against the same', ours.edit, peer.edit, 20);
    faster('A hover right after such an edit, against the same', ours.hover, peer.hover, 40);
    atMost('Peak memory with that file, against the same', ours.peak, peer.peak, 0.33, mb);
  },

  async 'check-releases'() {
    const { first, second, helmAlone } = await checkReleases(writeFolder('releases', releaseFiles(CHARTS)), CHARTS);
    const releases = CHARTS * ENVIRONMENTS.length;
    atMost(`A cold \`check\` of ${releases} releases, against the same helm commands`, first, helmAlone, 1.4);
    atMost('The same `check` again, against the first', second, first, 0.25);
  },

  async 'check-helmfile'() {
    const { first, second, programsAlone } = await checkHelmfile(
      writeFolder('helmfile', helmfileFiles(CHARTS)),
      CHARTS,
    );
    const measure = `A cold \`check\` of a Helmfile's ${CHARTS * HELMFILE_ENVIRONMENTS.length} releases`;
    atMost(`${measure}, against its helmfile and helm commands`, first, programsAlone, 1.4);
    atMost('The same `check` again, against the first', second, first, 0.4);
  },

  async 'first-hints'() {
    const root = writeFolder('app-of-apps', appOfAppsFiles());
    const sides = [
      () => timeFirstHints(root, join(root, VALUES_PATH)),
      () => runCheck(root, { flags: ['--require-complete'] }).usage,
    ];
    const [hints, check] = await alternate(options.runs, sides, (run) => run());
    const measure = `Opening a values file that feeds ${RELEASES_PER_FILE} releases to its first hints, against a cold \`check\``;
    atMost(measure, hints.time, check.time, 0.15);
  },
};
