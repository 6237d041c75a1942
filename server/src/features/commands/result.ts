import type { Location, Obstacle, Splices } from '../../analysis/results';
import { uniqueBy } from '../../base/collections';
import { printable } from '../markup';

export interface CommandChoice {
  readonly title: string;
  /** The effect of the choice or, if it has no splices, the reason why it cannot be applied. */
  readonly detail: string;
  readonly splices: Splices | undefined;
}

/** The edits that a command offers, or the reason why it offers none. */
export interface CommandResult {
  /** A single choice is applied without asking the user. */
  readonly choices: readonly CommandChoice[];
  readonly message: string;
  /** True if something could not be changed. `location` then points at the first such thing. */
  readonly isBlocked: boolean;
  readonly location?: Location | undefined;
}

const MAX_NAMED = 2;

export function reportNothingToDo(message: string): CommandResult {
  return { choices: [], message: printable(message), isBlocked: false };
}

/** `done` is a sentence that says what the splices do. */
export function buildCommandResult(splices: Splices, done: string, allObstacles: readonly Obstacle[]): CommandResult {
  const obstacles = uniqueBy(allObstacles, ({ about, reason }) => `${about}\0${reason}`);
  const sentences = [
    ...(splices.size > 0 ? [done] : []),
    ...obstacles.slice(0, MAX_NAMED).map(({ about, reason }) => `Could not change ${about}: ${reason}.`),
    ...(obstacles.length > MAX_NAMED ? [`${obstacles.length - MAX_NAMED} more could not be changed.`] : []),
  ];
  return {
    choices: splices.size > 0 ? [{ title: done, detail: '', splices }] : [],
    message: printable(sentences.join(' ')),
    isBlocked: obstacles.length > 0,
    location: obstacles[0]?.location,
  };
}

export function reportObstacles(obstacles: readonly Obstacle[]): CommandResult {
  return buildCommandResult(new Map(), '', obstacles);
}
