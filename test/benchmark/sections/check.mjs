import { repository, writeCrds } from '../inputs/repositories.mjs';
import { runCheck, runNode } from '../measure/command.mjs';
import { alternate } from '../measure/timing.mjs';
import { options } from '../options.mjs';
import { inScratch } from '../scratch.mjs';
import { atMost, faster, memoryUnder } from '../table.mjs';

const checking = (folder) => () => runCheck(folder).usage;
const parsing = (folder) => () => runNode(['test/benchmark/measure/parse-only.mjs', folder]).usage;
const inTurn = (...sides) => alternate(options.runs, sides, (run) => run());

export const check = {
  async 'many-files'() {
    const [large, small] = [repository(10_000, 100), repository(1000, 100)];
    const [many, parsed, few] = await inTurn(checking(large), parsing(large), checking(small));
    atMost('`check` on 10,000 files, against parsing them', many.time, parsed.time, 1.5);
    memoryUnder('Its peak memory', many.peak, 500);
    atMost('10,000 files, against 1,000', many.time, few.time, 12);
  },

  async 'one-quota'() {
    const [many, few] = await inTurn(checking(repository(10_000, 10_000)), checking(repository(1000, 1000)));
    atMost('10,000 workloads under one quota, against 1,000', many.time, few.time, 12);
  },

  async crds() {
    const crds = writeCrds(inScratch('crds'));
    const [checked, parsed] = await inTurn(checking(crds), parsing(crds));
    faster('`check` on 10 MB of CRDs, against parsing them', checked.time, parsed.time, 1);
  },
};
