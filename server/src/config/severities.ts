import type { Level, Rule } from '../rules/rule';
import { LEVELS } from './schema';

export type Levels = Readonly<Record<string, Level>>;

/** The severities that an entry in `paths` sets for its files. */
export interface PathSeverities {
  readonly matches: (path: string) => boolean;
  readonly rules: Levels | undefined;
  readonly maxSeverity: Level | undefined;
}

/** Returns a rule's level in a file. The first matching entry that sets the rule or `maxSeverity` decides. */
export function resolveLevelInPath(
  entries: readonly PathSeverities[],
  path: string,
  { id }: Rule,
  defaultLevel: Level,
): Level {
  const entry = entries.find(({ matches, rules, maxSeverity }) => (rules?.[id] ?? maxSeverity) && matches(path));
  const { rules, maxSeverity = defaultLevel } = entry ?? {};
  return rules?.[id] ?? (LEVELS.indexOf(maxSeverity) > LEVELS.indexOf(defaultLevel) ? maxSeverity : defaultLevel);
}
