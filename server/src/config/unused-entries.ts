// Reports the entries of a config that have no effect on any file of the project.
import { joinWords } from '../kubernetes/formatting';
import { shadowedPath, unmatchedPath, unusedIgnore, type Notice } from '../rules/engine-rules';
import type { Destination, Grouping, PathRule } from '../targets/project';
import type { Config } from './config';
import { compileMatcher, isNarrower } from './patterns';
import { findDecidingEntries } from './project-files';

const FIELDS = ['context', 'namespace', 'kubernetesVersion'] as const;
const REMEDY = 'Fix or remove the entry. Paths are relative to the folder of this file.';

/**
 * `files` are all files of the project in `root`. The config must be free of errors, because an invalid entry is
 * dropped.
 */
export function findUnusedEntries(inputs: { root: string; config: Config; files: readonly string[] }): Notice[] {
  const { root, config, files } = inputs;
  const checkedFiles = files.filter((file) => !config.ignores(file));
  const matchesAny = (pattern: string, among: readonly string[]): boolean =>
    among.some(compileMatcher(root, [pattern]));
  const matchReferences = config.references.filter(({ kind }) => kind === 'match');
  return config.references.flatMap((reference): Notice[] => {
    const { kind, value, span } = reference;
    if (kind === 'ignore' && !matchesAny(value, files)) {
      const message = `${value} matches no YAML or JSON files (not counting files that git ignores), so this entry excludes nothing. ${REMEDY}`;
      return [{ rule: unusedIgnore, span, message }];
    }
    if (['match', 'paths', 'deployedBy'].includes(kind) && !matchesAny(value, checkedFiles)) {
      const message = `${value} matches no YAML or JSON files (not counting ignored files), so this entry has no effect. ${REMEDY}`;
      return [{ rule: unmatchedPath, span, message }];
    }
    // The `match` references are in the order of the entries in `paths`. Any other reference finds no entry.
    const entry = config.grouping.paths[matchReferences.indexOf(reference)];
    const message = entry && describeShadowing(entry, config.grouping, checkedFiles.filter(entry.matches));
    return message ? [{ rule: shadowedPath, span, message }] : [];
  });
}

/** Explains why an entry in `paths` has no effect on its files, if other entries take precedence over it. */
function describeShadowing(entry: PathRule, grouping: Grouping, files: readonly string[]): string | undefined {
  const setFields = FIELDS.filter((field) => entry[field]);
  const overridden = setFields.flatMap((field) => {
    const winner = findOverridingEntry(entry, field, grouping, files);
    return winner ? [{ field, winner }] : [];
  });
  // If the entry has some effect, a field that only repeats the winning entry's value is not reported.
  const reportable = overridden.filter(
    ({ field, winner }) => overridden.length === setFields.length || winner[field] !== entry[field],
  );
  if (!reportable[0]) return undefined;
  const { winner } = reportable[0];
  const values = joinWords(reportable.map(({ field }) => `${field} ${entry[field] ?? ''}`));
  const target = grouping.targets.find((candidate) => candidate === winner);
  const reason = target
    ? `target ${target.name} takes precedence. Change the target, or remove this entry`
    : `the entry for ${winner.patterns.join()} comes first. Move this entry above it, or remove it`;
  return `This entry does not apply ${values} to any file in ${entry.patterns.join()}, because ${reason}.`;
}

/**
 * Finds the entry that overrides a field of `entry` in all its files. Narrower entries do not count, because `entry`
 * then still applies to files that are added later.
 */
function findOverridingEntry(
  entry: PathRule,
  field: keyof Destination,
  grouping: Grouping,
  files: readonly string[],
): PathRule | undefined {
  const winners = new Set(files.flatMap((file) => findDecidingEntries(grouping, file, field)));
  const isInsideEntry = (pattern: string): boolean =>
    entry.patterns.some((entryPattern) => isNarrower(pattern, entryPattern));
  return winners.has(entry) ? undefined : [...winners].find(({ patterns }) => !patterns.every(isInsideEntry));
}
