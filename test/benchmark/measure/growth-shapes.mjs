// Each shape writes its input at a scale, runs once, checks that the work was done, and gives the CPU time.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { uriOf } from '../../support/lsp-client.mjs';
import { ignoredFolders } from '../inputs/ignored-folders.mjs';
import { nodesAndDaemonSets, nodesAndWorkloads, snapshotAndWorkloads } from '../inputs/nodes.mjs';
import {
  appBasePath,
  appOverlays,
  appsWithOverlays,
  overlaysOfOneBase,
  SHARED_BASE_PATH,
  sharedBase,
} from '../inputs/overlays.mjs';
import { clustersWithOneQuota } from '../inputs/quotas.mjs';
import { writeFolder } from '../scratch.mjs';
import { runCheck } from './command.mjs';
import { assertCount, assertFlagged, ofRule } from './findings.mjs';
import { diagnosticsOf, reportChanged, save, settle, usageOf, WITH_STAND_INS, withServer } from './server.mjs';

function checkScheduling(folderName, { files, raising }, rules) {
  const { usage, findings } = runCheck(writeFolder(folderName, files));
  for (const rule of rules) assertFlagged(findings, rule, raising(rule));
  return usage;
}

export const checkNodes = (folderName, nodes, workloads) =>
  checkScheduling(folderName, nodesAndWorkloads(nodes, workloads), ['unschedulable']);

export const checkDaemonSets = (folderName, nodes, daemonSets) =>
  checkScheduling(folderName, nodesAndDaemonSets(nodes, daemonSets), ['unschedulable']);

export const checkSnapshot = (folderName, nodes, workloads) =>
  checkScheduling(folderName, snapshotAndWorkloads(nodes, workloads), ['unschedulable', 'cluster-headroom']);

export function checkIgnoredFolders(folderName, folders) {
  const { files, checked } = ignoredFolders(folders);
  const { usage, findings } = runCheck(writeFolder(folderName, files));
  assertFlagged(findings, 'suspicious-unit', checked);
  return usage;
}

export function checkClusters(folderName, clusters) {
  const { files, tooLarge } = clustersWithOneQuota(clusters);
  const { usage, findings } = runCheck(writeFolder(folderName, files));
  const isFlagged = ofRule(findings, 'quota-exceeded').some(({ file }) => file === tooLarge);
  assert(isFlagged, `no quota-exceeded finding in ${tooLarge}`);
  return usage;
}

export function fixOverruns(folderName, overruns, text) {
  const files = { 'all.yaml': text };
  const folder = writeFolder(folderName, files);
  const before = ofRule(runCheck(folder, { exitCode: 1 }).findings, 'quota-exceeded');
  assert(before.length >= overruns, `${before.length} overruns before the fix, not ${overruns}`);
  try {
    const { usage, findings } = runCheck(folder, { flags: ['--fix', '--unsafe', '--rule=quota-exceeded'] });
    assertCount(findings, 'quota-exceeded', 0);
    assert(readFileSync(join(folder, 'all.yaml'), 'utf8') !== text, 'the file was not changed');
    assertCount(runCheck(folder).findings, 'quota-exceeded', 0);
    return usage;
  } finally {
    // A kept input should be ready for another run.
    writeFolder(folderName, files);
  }
}

/** Each workload requests too much CPU and too much memory. */
export function rightSize(folderName, workloads, files) {
  const folder = writeFolder(folderName, files);
  assertCount(runCheck(folder).findings, 'request-above-use', workloads * 2);
  try {
    const { usage, findings } = runCheck(folder, { flags: ['--fix', '--unsafe'] });
    assertCount(findings, 'request-above-use', 0);
    return usage;
  } finally {
    writeFolder(folderName, files);
  }
}

/** The event must turn `findingsEach` blocked rollouts in each open file into as many overruns. */
function cpuOfEvent(root, openPaths, findingsEach, act) {
  return withServer({ root, env: WITH_STAND_INS }, async (client) => {
    const allShow = (rule) => () =>
      openPaths.every((path) => ofRule(diagnosticsOf(client, path), rule).length === findingsEach);
    for (const path of openPaths) await client.open(uriOf(path), readFileSync(path, 'utf8'));
    await settle(client, allShow('rollout-blocked'));
    const before = await usageOf(client);
    await act(client);
    return { cpu: (await settle(client, allShow('quota-exceeded'))) - before.cpu };
  });
}

export function saveSharedBase(folderName, overlays) {
  const root = writeFolder(folderName, overlaysOfOneBase(overlays));
  const base = join(root, SHARED_BASE_PATH);
  return cpuOfEvent(root, [base], overlays, (client) => save(client, base, sharedBase(9)));
}

export function switchBranch(folderName, apps) {
  const root = writeFolder(folderName, appsWithOverlays(apps));
  const openPaths = [0, apps >> 1, apps - 1].map((index) => join(root, appBasePath(index)));
  return cpuOfEvent(root, openPaths, 1, (client) => {
    const changed = appOverlays(apps, 'frugal');
    const changedPaths = Object.keys(changed).map((path) => join(root, path));
    writeFolder(folderName, changed);
    return reportChanged(client, changedPaths);
  });
}
