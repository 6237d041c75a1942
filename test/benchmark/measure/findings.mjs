// A row must not look good because nothing was done.
import assert from 'node:assert/strict';

export const ofRule = (findings, id) => findings.filter(({ rule, code }) => (rule ?? code) === id);

export function assertCount(findings, rule, expected) {
  const { length } = ofRule(findings, rule);
  assert(length === expected, `${length} ${rule} findings, not ${expected}`);
}

/** These files have a finding of the rule, and no others do. */
export function assertFlagged(findings, rule, files) {
  assert(files.length > 0, `the input has no case of ${rule}`);
  const flagged = new Set(ofRule(findings, rule).map(({ file }) => file));
  for (const file of files) assert(flagged.delete(file), `no ${rule} finding in ${file}`);
  assert(flagged.size === 0, `an unexpected ${rule} finding in ${[...flagged][0]}`);
}
