// Compares the CPU time for each kind of input with the CPU time for a tenth of it.
import { measuredOverlay, measuredValues } from './inputs/measured.mjs';
import { overrunsOfOneQuota, overrunsOfOwnQuotas } from './inputs/quotas.mjs';
import { releaseFiles } from './inputs/releases.mjs';
import { deployments, repository } from './inputs/repositories.mjs';
import { checkAllReleases } from './measure/checking-releases.mjs';
import { runCheck } from './measure/command.mjs';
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
} from './measure/growth-shapes.mjs';
import { alternate } from './measure/timing.mjs';
import { options } from './options.mjs';
import { writeFolder } from './scratch.mjs';
import { atMost, count } from './table.mjs';

const FACTOR = 10;
const MAX_RATIO = 12;

/** `sizes` are those of the small input, and all of them are scaled. */
const SHAPES = {
  files: {
    sizes: [1000],
    describe: (files) => `${files} files, 100 to a quota`,
    run: (_, files) => runCheck(repository(files, 100)).usage,
  },
  'one-quota': {
    sizes: [1000],
    describe: (files) => `${files} workloads under one quota`,
    run: (_, files) => runCheck(repository(files, files)).usage,
  },
  documents: {
    sizes: [500],
    describe: (documents) => `${documents} documents in one file`,
    run: (folderName, documents) => runCheck(writeFolder(folderName, { 'all.yaml': deployments(documents) })).usage,
  },
  releases: {
    sizes: [5],
    describe: (charts) => `${charts} charts in 10 environments`,
    run: (folderName, charts) => checkAllReleases(writeFolder(folderName, releaseFiles(charts)), charts),
  },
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
  clusters: {
    sizes: [150],
    describe: (clusters) => `${clusters} clusters' definitions of one quota`,
    run: checkClusters,
  },
  'fix-one-quota': {
    sizes: [50],
    describe: (overruns) => `fixing ${overruns} overruns of one quota in one file`,
    run: (folderName, overruns) => fixOverruns(folderName, overruns, overrunsOfOneQuota(overruns)),
  },
  'fix-own-quotas': {
    sizes: [50],
    describe: (overruns) => `fixing ${overruns} overruns of a quota each in one file`,
    run: (folderName, overruns) => fixOverruns(folderName, overruns, overrunsOfOwnQuotas(overruns)),
  },
  'right-size-overlay': {
    sizes: [20],
    describe: (workloads) => `right-sizing ${workloads} workloads in one overlay`,
    run: (folderName, workloads) => rightSize(folderName, workloads, measuredOverlay(workloads)),
  },
  'right-size-values': {
    sizes: [30],
    describe: (workloads) => `right-sizing ${workloads} workloads in one values file`,
    run: (folderName, workloads) => rightSize(folderName, workloads, measuredValues(workloads)),
  },
};

async function measureGrowth(name, { sizes, describe, run }) {
  const scaleSizes = (scale) => sizes.map((size) => size * scale);
  const [small, large] = await alternate(options.runs, [1, FACTOR], (scale) =>
    run(`${name}-x${scale}`, ...scaleSizes(scale)),
  );
  atMost(`CPU for ${describe(...scaleSizes(FACTOR).map(count))}, against a tenth`, large.cpu, small.cpu, MAX_RATIO);
}

export const GROWTH = Object.fromEntries(
  Object.entries(SHAPES).map(([name, shape]) => [name, () => measureGrowth(name, shape)]),
);
