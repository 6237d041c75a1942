// The entries of a config that have no effect on the files that there are.
import { listed } from '../kubernetes/units';
import { shadowedPath, unmatchedPath, unusedIgnore, type Notice } from '../rules/engine-rules';
import type { Destination, Grouping, PathRule } from '../targets/project';
import type { Config } from './config';
import { isNarrower, matcherOf } from './patterns';
import { entriesDeciding } from './reach';

const FIELDS = ['context', 'namespace', 'kubernetesVersion'] as const;
const WAY_OUT = 'Correct it or remove it: paths start at the folder of this file.';

/** `files` are all that the project in `root` has. The config must have no mistakes, which drop entries. */
export function idleEntriesIn(inputs: { root: string; config: Config; files: readonly string[] }): Notice[] {
  const { root, config, files } = inputs;
  const checked = files.filter((file) => !config.ignores(file));
  const matchesAny = (pattern: string, among: readonly string[]): boolean => among.some(matcherOf(root, [pattern]));
  const patterns = config.references.filter(({ kind }) => kind === 'match');
  return config.references.flatMap((reference): Notice[] => {
    const { kind, value, span } = reference;
    if (kind === 'ignore' && !matchesAny(value, files)) {
      const message = `${value} matches no YAML or JSON file, unless one that git ignores, so it leaves nothing out. ${WAY_OUT}`;
      return [{ rule: unusedIgnore, span, message }];
    }
    if ((kind === 'match' || kind === 'paths') && !matchesAny(value, checked)) {
      const message = `${value} matches no YAML or JSON file, unless an ignored one, so nothing is checked as this entry says. ${WAY_OUT}`;
      return [{ rule: unmatchedPath, span, message }];
    }
    const entry = config.grouping.paths[patterns.indexOf(reference)];
    const message = entry && shadowingOf(entry, config.grouping, checked.filter(entry.matches));
    return message ? [{ rule: shadowedPath, span, message }] : [];
  });
}

function shadowingOf(entry: PathRule, grouping: Grouping, files: readonly string[]): string | undefined {
  const given = FIELDS.filter((field) => entry[field]);
  const lost = given.flatMap((field) => {
    const winner = winnerOver(entry, field, grouping, files);
    return winner ? [{ field, winner }] : [];
  });
  // An entry that is of use may repeat a value that another has given.
  const told = lost.filter(({ field, winner }) => lost.length === given.length || winner[field] !== entry[field]);
  if (!told[0]) return undefined;
  const { winner } = told[0];
  const values = listed(told.map(({ field }) => `${field} ${entry[field] ?? ''}`));
  const target = grouping.targets.find((one) => one === winner);
  const reason = target
    ? `target ${target.name} decides for them. Change the target, or remove this entry`
    : `the entry for ${winner.patterns.join()} comes first. Move this entry above it, or remove it`;
  return `No file in ${entry.patterns.join()} gets ${values}, because ${reason}.`;
}

/** An entry that loses only to narrower ones waits for other files, and is no mistake. */
function winnerOver(
  entry: PathRule,
  field: keyof Destination,
  grouping: Grouping,
  files: readonly string[],
): PathRule | undefined {
  const winners = new Set(files.flatMap((file) => entriesDeciding(grouping, file, field)));
  const isInsideEntry = (pattern: string): boolean => entry.patterns.some((own) => isNarrower(pattern, own));
  return winners.has(entry) ? undefined : [...winners].find(({ patterns }) => !patterns.every(isInsideEntry));
}
