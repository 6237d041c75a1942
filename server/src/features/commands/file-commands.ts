import type { Analysis } from '../../analysis/analysis';
import type { Task } from '../../base/task';
import { listed, plural } from '../../kubernetes/units';
import { obstacleIn, renderObstacles, subjectsIn, syntaxObstacles } from './obstacles';
import { blockedBy, nothingToDo, resultOf, type CommandResult } from './result';

export interface Supply {
  readonly rules: readonly string[];
  /** What a container that needs nothing has. */
  readonly complete: string;
}

export const REQUESTS: Supply = { rules: ['missing-request', 'quota-requires'], complete: 'CPU and memory requests' };
export const MEMORY_LIMITS: Supply = { rules: ['missing-memory-limit'], complete: 'a memory limit' };

export function* addMissing(analysis: Analysis, path: string, { rules, complete }: Supply): Task<CommandResult> {
  const { splices, written, measured, obstacles: left } = yield* analysis.supply(path, rules);
  const subjects = yield* subjectsIn(analysis, path);
  const obstacles = [
    ...syntaxObstacles(analysis, path),
    ...renderObstacles(analysis, path),
    ...subjects.flatMap((subject) => obstacleIn(analysis, subject) ?? []),
    ...left,
  ];
  const added = [
    ...(measured > 0 ? [`${plural(measured, 'value')} from measured use`] : []),
    ...(written > measured ? [plural(written - measured, 'starting value')] : []),
  ];
  if (splices.size > 0 || obstacles.length > 0) return resultOf(splices, `Added ${listed(added)}.`, obstacles);
  return nothingToDo(
    subjects.length > 0
      ? `Every container here already has ${complete}, written or by default.`
      : 'This file has no workload, and sets the resources of none.',
  );
}

export function* applySafeFixes(analysis: Analysis, path: string): Task<CommandResult> {
  const { splices } = yield* analysis.fixAll([path], (_, { safe }) => safe);
  if (splices.size > 0) return resultOf(splices, 'Applied the safe fixes.', []);
  const obstacles = syntaxObstacles(analysis, path);
  if (obstacles.length > 0) return blockedBy(obstacles);
  const { length } = yield* analysis.diagnostics(path);
  return nothingToDo(
    length > 0
      ? `This file has ${plural(length, 'finding')}, but no safe fix: one that changes or guesses a value is left to Quick Fix.`
      : 'This file has nothing to fix.',
  );
}
