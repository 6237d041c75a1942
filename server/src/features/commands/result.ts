import type { Location, Obstacle, Splices } from '../../analysis/results';
import { uniqueBy } from '../../base/collections';
import { printable } from '../markup';

export interface CommandChoice {
  readonly title: string;
  /** What it comes to or, without splices, why it cannot be made. */
  readonly detail: string;
  readonly splices: Splices | undefined;
}

/** A command does what it is asked, or names what stops it. */
export interface CommandResult {
  /** A lone choice is made without asking. */
  readonly choices: readonly CommandChoice[];
  readonly message: string;
  /** Something was left undone, and `location` shows the first such thing. */
  readonly isBlocked: boolean;
  readonly location?: Location | undefined;
}

const MOST_NAMED = 2;

export function nothingToDo(message: string): CommandResult {
  return { choices: [], message: printable(message), isBlocked: false };
}

/** `done` is what the splices do, as a sentence. */
export function resultOf(splices: Splices, done: string, all: readonly Obstacle[]): CommandResult {
  const obstacles = uniqueBy(all, ({ about, reason }) => `${about}\0${reason}`);
  const sentences = [
    ...(splices.size > 0 ? [done] : []),
    ...obstacles.slice(0, MOST_NAMED).map(({ about, reason }) => `Could not change ${about}: ${reason}.`),
    ...(obstacles.length > MOST_NAMED ? [`${obstacles.length - MOST_NAMED} more could not be changed.`] : []),
  ];
  return {
    choices: splices.size > 0 ? [{ title: done, detail: '', splices }] : [],
    message: printable(sentences.join(' ')),
    isBlocked: obstacles.length > 0,
    location: obstacles[0]?.location,
  };
}

export function blockedBy(obstacles: readonly Obstacle[]): CommandResult {
  return resultOf(new Map(), '', obstacles);
}
