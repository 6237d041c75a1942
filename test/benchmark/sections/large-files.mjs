import { jsonFixture, podList, podOfBrackets, swagger, yamlFixture } from '../inputs/large-files.mjs';
import { numbered, workload, yamlOf } from '../inputs/manifests.mjs';
import { runCheck } from '../measure/command.mjs';
import { assertCount, assertFlagged } from '../measure/findings.mjs';
import { medians, repeat } from '../measure/timing.mjs';
import { options } from '../options.mjs';
import { writeFolder } from '../scratch.mjs';
import { attempt, mb, ms, row } from '../table.mjs';

const SMALL_HEAP = ['--max-old-space-size=1024'];
/** A file that is no manifest should cost little more than its absence. */
const GREATEST_RATIO = 3;

/** Its finding shows that the other files are still checked. */
const NEIGHBOUR = { 'web.yaml': yamlOf(workload({ name: 'web', cpu: '100m', memory: '128m' })) };

const CASES = {
  'json-fixture': {
    subject: 'a 4 MB JSON fixture that is no manifest',
    makeFiles: () => ({ 'fixture.json': jsonFixture(4) }),
    greatestRatio: GREATEST_RATIO,
  },
  'yaml-fixture': {
    subject: 'a 65 MB YAML fixture that is no manifest',
    makeFiles: () => ({ 'fixture.yaml': yamlFixture(65) }),
    greatestRatio: GREATEST_RATIO,
  },
  swagger: {
    subject: 'ten 2.6 MB `swagger.json` files',
    makeFiles: () =>
      Object.fromEntries(numbered(10, (index) => [`api-${index}/swagger.json`, swagger(2.6, `service${index}`)])),
    greatestRatio: GREATEST_RATIO,
  },
  brackets: {
    subject: '2 MB of `[` in a Pod',
    makeFiles: () => ({ 'pod.yaml': podOfBrackets(2) }),
    exitCode: 2,
    verify: (findings) => assertFlagged(findings, 'analysis-limit', ['pod.yaml']),
  },
  'pod-list': {
    subject: 'a 20 MB List of 3,000 pods',
    makeFiles: () => ({ 'pods.json': podList(3000) }),
    verify: (findings) => assertCount(findings, 'missing-memory-limit', 3000),
  },
};

async function usageWith(folderName, files, { exitCode, verify } = {}) {
  const folder = writeFolder(folderName, { ...NEIGHBOUR, ...files });
  const usages = await repeat(options.runs, () => {
    const { usage, findings } = runCheck(folder, { nodeFlags: SMALL_HEAP, exitCode });
    assertFlagged(findings, 'suspicious-unit', Object.keys(NEIGHBOUR));
    verify?.(findings);
    return usage;
  });
  return medians(usages);
}

const timeAndMemory = ({ time, peak }) => `${ms(time)}, ${mb(peak)}`;

function printCase(name, { subject, makeFiles, exitCode = 0, verify, greatestRatio }) {
  const measure = `\`check\` with ${subject}${greatestRatio ? ', against without' : ''}`;
  return attempt(measure, async () => {
    const usage = await usageWith(name, makeFiles(), { exitCode, verify });
    const ours = `${timeAndMemory(usage)}, exit ${exitCode}`;
    if (!greatestRatio) return row({ measure, ours, isMet: true });
    const without = await usageWith('no-large-file', {});
    row({
      measure,
      ours,
      other: timeAndMemory(without),
      ratio: `${(usage.time / without.time).toFixed(2)}× as long`,
      limit: `at most ${greatestRatio}× as long`,
      isMet: usage.time / without.time <= greatestRatio,
    });
  });
}

export const largeFiles = Object.fromEntries(
  Object.entries(CASES).map(([name, largeCase]) => [name, () => printCase(name, largeCase)]),
);
