// Prepares diagnostics for people to read: one finding for each root cause, and each assumption once for a file.
import { Analysis } from '../analysis/analysis';
import type { Diagnostic } from '../analysis/results';
import { groupByEach, groupBy } from '../base/collections';
import { plural } from '../kubernetes/formatting';
import { assumption } from '../rules/engine-rules';
import { SEVERITIES, type RootCause } from '../rules/rule';

/** A file that many environments share may have an assumption for each of them. */
const MAX_ASSUMPTIONS_PER_FILE = 3;
const MAX_LINKED_FINDINGS = 5;
const START_OF_FILE = { line: 0, character: 0 };

/** Where findings at one position have one of these root causes, keeps only those of the most serious rule. */
export function keepOnePerCause(diagnostics: readonly Diagnostic[], causes: readonly RootCause[]): Diagnostic[] {
  const candidates = diagnostics.filter(({ rootCause }) => rootCause && causes.includes(rootCause));
  const groups = groupBy(candidates, ({ file, span, rootCause }) => [file, span.start, rootCause].join('\0'));
  const dropped = new Set(
    [...groups.values()].flatMap((group) => {
      const [first] = group.toSorted(compareImportance);
      return group.filter(({ rule }) => rule !== first?.rule);
    }),
  );
  return diagnostics.filter((diagnostic) => !dropped.has(diagnostic));
}

/** The more severe finding comes first. At equal severity, a finding that also names the effect of a typo does. */
export function compareImportance(left: Diagnostic, right: Diagnostic): number {
  return (
    SEVERITIES.indexOf(left.severity) - SEVERITIES.indexOf(right.severity) ||
    Number(right.rule.wrongUnitEffect !== undefined) - Number(left.rule.wrongUnitEffect !== undefined)
  );
}

/** Puts a note for each assumption before the diagnostics of each file. */
export function addAssumptionNotes(analysis: Analysis, diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return [...groupBy(diagnostics, ({ file }) => file).values()].flatMap((inFile) => [
    ...listAssumptionNotes(analysis, inFile),
    ...inFile,
  ]);
}

/** Returns a diagnostic at the start of the file for each assumption, which links to the findings that depend on it. */
export function listAssumptionNotes(analysis: Analysis, diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const dependents = diagnostics.filter(({ assumptions }) => assumptions?.length);
  return [...groupBy(dependents, ({ file }) => file)].flatMap(([file, inFile]) => {
    const severity = analysis.getLevel(assumption, file);
    if (severity === 'off') return [];
    const bySentence = [...groupByEach(inFile, ({ assumptions = [] }) => assumptions)];
    const omitted = bySentence.length - MAX_ASSUMPTIONS_PER_FILE;
    return bySentence.slice(0, MAX_ASSUMPTIONS_PER_FILE).map(([sentence, findings], index): Diagnostic => {
      const isLast = omitted > 0 && index === MAX_ASSUMPTIONS_PER_FILE - 1;
      const rest = isLast ? ` The JSON output of check lists ${plural(omitted, 'more assumption')}.` : '';
      return {
        file,
        span: { start: 0, end: 0 },
        range: { start: START_OF_FILE, end: START_OF_FILE },
        rule: assumption,
        severity,
        message: sentence + rest,
        related: findings
          .slice(0, MAX_LINKED_FINDINGS)
          .map(({ range, rule }) => ({ file, range, message: `This ${rule.id} finding depends on the assumption.` })),
        rendered: false,
        assumptions: [sentence],
      };
    });
  });
}

/** The editor keeps the findings on a container without resources apart, because each has a quick fix of its own. */
export function condenseForEditor(analysis: Analysis, diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return addAssumptionNotes(analysis, keepOnePerCause(diagnostics, ['wrong-unit']));
}
