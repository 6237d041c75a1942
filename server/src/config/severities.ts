import type { Level, Rule } from '../rules/rule';
import { LEVELS } from './schema';

export type Levels = Readonly<Record<string, Level>>;

/** What an entry in `paths` says of the findings in its files. */
export interface PathSeverities {
  readonly matches: (path: string) => boolean;
  readonly rules: Levels | undefined;
  readonly maxSeverity: Level | undefined;
}

/** The first entry that speaks of a rule decides. `usual` is its level where none does. */
export function levelInPath(entries: readonly PathSeverities[], path: string, { id }: Rule, usual: Level): Level {
  const entry = entries.find(({ matches, rules, maxSeverity }) => (rules?.[id] ?? maxSeverity) && matches(path));
  const { rules, maxSeverity = usual } = entry ?? {};
  return rules?.[id] ?? (LEVELS.indexOf(maxSeverity) > LEVELS.indexOf(usual) ? maxSeverity : usual);
}
