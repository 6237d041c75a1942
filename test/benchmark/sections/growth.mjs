import { measuredOverlay, measuredValues } from '../inputs/measured.mjs';
import { overrunsOfOneQuota, overrunsOfOwnQuotas } from '../inputs/quotas.mjs';
import {
  checkClusters,
  checkDaemonSets,
  checkIgnoredFolders,
  checkNodes,
  checkSnapshot,
  fixOverruns,
  rightSize,
  saveSharedBase,
  switchBranch,
} from '../measure/growth-shapes.mjs';
import { alternate } from '../measure/timing.mjs';
import { options } from '../options.mjs';
import { atMost, attempt, count, memoryUnder } from '../table.mjs';

/** Ten times the input may cost twelve times the CPU. */
const limitFor = (factor) => (factor * 12) / 10;

const CLUSTERS = {
  sizes: [60],
  describe: (clusters) => `${clusters} clusters' definitions of one quota`,
  run: checkClusters,
};

/** `sizes` are those of the small input, and all of them are scaled. */
const SHAPES = {
  nodes: {
    sizes: [500, 200],
    describe: (nodes, workloads) => `${nodes} nodes and ${workloads} workloads`,
    run: checkNodes,
  },
  daemonsets: {
    sizes: [500, 10],
    describe: (nodes, daemonSets) => `${nodes} nodes and ${daemonSets} DaemonSets`,
    run: checkDaemonSets,
  },
  snapshot: {
    sizes: [100, 200],
    describe: (nodes, workloads) => `a snapshot of ${nodes} nodes and ${workloads} workloads`,
    run: checkSnapshot,
  },
  'shared-base': {
    sizes: [30],
    describe: (overlays) => `saving a base that ${overlays} overlays share`,
    run: saveSharedBase,
  },
  'branch-switch': {
    sizes: [150],
    describe: (kustomizations) => `a branch switch that changes ${kustomizations} kustomizations`,
    run: switchBranch,
  },
  gitignore: {
    sizes: [50],
    describe: (folders) => `${folders} folders with a 30-line \`.gitignore\` each`,
    run: checkIgnoredFolders,
  },
  clusters: CLUSTERS,
  'many-clusters': { ...CLUSTERS, factor: options.growthFactor * 2.5, largestPeak: 500 },
  'fix-one-quota': {
    sizes: [50],
    describe: (overruns) => `\`--fix --unsafe --rule\` on ${overruns} overruns of one quota in one file`,
    run: (folderName, overruns) => fixOverruns(folderName, overruns, overrunsOfOneQuota(overruns)),
  },
  'fix-own-quotas': {
    sizes: [50],
    describe: (overruns) => `\`--fix --unsafe --rule\` on ${overruns} overruns of a quota each in one file`,
    run: (folderName, overruns) => fixOverruns(folderName, overruns, overrunsOfOwnQuotas(overruns)),
  },
  'right-size-overlay': {
    sizes: [20],
    describe: (workloads) => `right-sizing ${workloads} workloads in one overlay`,
    run: (folderName, workloads) => rightSize(folderName, workloads, measuredOverlay(workloads)),
    largestPeak: 500,
  },
  'right-size-values': {
    sizes: [30],
    describe: (workloads) => `right-sizing ${workloads} workloads in one values file`,
    run: (folderName, workloads) => rightSize(folderName, workloads, measuredValues(workloads)),
    largestPeak: 500,
  },
};

function printShape(name, { sizes, describe, run, factor = options.growthFactor, largestPeak }) {
  const sizesAt = (scale) => sizes.map((size) => size * scale);
  const measure = `CPU for ${describe(...sizesAt(factor).map(count))}, against ${sizes.join(' and ')}`;
  return attempt(measure, async () => {
    const runAt = (scale) => run(`${name}-x${scale}`, ...sizesAt(scale));
    const [small, large] = await alternate(options.runs, [1, factor], runAt);
    atMost(measure, large.cpu, small.cpu, limitFor(factor));
    if (largestPeak) memoryUnder(`Peak memory for ${describe(...sizesAt(factor).map(count))}`, large.peak, largestPeak);
  });
}

export const growth = Object.fromEntries(
  Object.entries(SHAPES).map(([name, shape]) => [name, () => printShape(name, shape)]),
);
