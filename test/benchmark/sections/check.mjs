import { repository, writeCrds } from '../inputs/repositories.mjs';
import { runCheck, runNode } from '../measure/command.mjs';
import { medians, repeat } from '../measure/timing.mjs';
import { options } from '../options.mjs';
import { inScratch } from '../scratch.mjs';
import { atMost, faster, memoryUnder } from '../table.mjs';

const medianUsage = async (run) => medians(await repeat(options.runs, () => run().usage));
const checking = (folder) => medianUsage(() => runCheck(folder));
const parsing = (folder) => medianUsage(() => runNode(['test/benchmark/measure/parse-only.mjs', folder]));

export const check = {
  async 'many-files'() {
    const many = await checking(repository(10_000, 100));
    const parsed = await parsing(repository(10_000, 100));
    atMost('`check` on 10,000 files, against parsing them', many.time, parsed.time, 1.5);
    memoryUnder('Its peak memory', many.peak, 500);
    atMost('10,000 files, against 1,000', many.time, (await checking(repository(1000, 100))).time, 12);
  },

  async 'one-quota'() {
    const many = await checking(repository(10_000, 10_000));
    const few = await checking(repository(1000, 1000));
    atMost('10,000 workloads under one quota, against 1,000', many.time, few.time, 12);
  },

  async crds() {
    const crds = writeCrds(inScratch('crds'));
    const [checked, parsed] = [await checking(crds), await parsing(crds)];
    faster('`check` on 10 MB of CRDs, against parsing them', checked.time, parsed.time, 1);
  },
};
