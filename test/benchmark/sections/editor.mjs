import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { deployment } from '../inputs/repositories.mjs';
import { largeFile, startUp } from '../measure/editing.mjs';
import { OURS, PEER } from '../measure/server.mjs';
import { alternate } from '../measure/timing.mjs';
import { writeFolder } from '../scratch.mjs';
import { faster, mb, row } from '../table.mjs';

function againstPeer(runs, measure) {
  const root = writeFolder('small', { 'small.yaml': deployment(0) });
  return alternate(runs, [OURS, PEER], (server) => measure(server, root));
}

export const editor = {
  async 'start-up'() {
    const [ours, peer] = await againstPeer(11, startUp);
    faster('Start to first diagnostics, against the peer', ours.time, peer.time, 3);
    const [first, peerAgain] = await againstPeer(5, (server, root) => {
      for (const name of readdirSync('dist')) if (name.endsWith('.cache')) rmSync(join('dist', name));
      return startUp(server, root);
    });
    faster('The first start after installing, with no code cache', first.time, peerAgain.time, 2);
  },

  async 'open-file'() {
    const [ours, peer] = await againstPeer(5, largeFile);
    faster('Large file: open to all diagnostics', ours.open, peer.open, 1.25);
    faster('Large file: edit to diagnostics', ours.edit, peer.edit, 25);
    faster("Large file: edit to a hover's answer", ours.hover, peer.hover, 50);
    row({
      measure: 'Large file: peak memory',
      ours: mb(ours.peak),
      other: mb(peer.peak),
      ratio: `${(ours.peak / peer.peak).toFixed(2)} of it`,
      limit: 'a third of it',
      isMet: ours.peak / peer.peak <= 1 / 3,
    });
  },
};
