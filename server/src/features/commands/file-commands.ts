import type { Analysis } from '../../analysis/analysis';
import type { Task } from '../../base/task';
import { listed, plural } from '../../kubernetes/units';
import { findWorkloadObstacle, listRenderObstacles, listSubjectsOfFile, listSyntaxObstacles } from './obstacles';
import { buildCommandResult, reportNothingToDo, reportObstacles, type CommandResult } from './result';

/** A kind of value that a command adds wherever it is missing. */
export interface MissingValues {
  readonly rules: readonly string[];
  /** Completes the sentence "Every container here already has …". */
  readonly description: string;
}

export const REQUESTS: MissingValues = {
  rules: ['missing-request', 'quota-requires'],
  description: 'CPU and memory requests',
};
export const MEMORY_LIMITS: MissingValues = { rules: ['missing-memory-limit'], description: 'a memory limit' };

export function* addMissing(
  analysis: Analysis,
  path: string,
  { rules, description }: MissingValues,
): Task<CommandResult> {
  const { splices, written, measured, obstacles: fixObstacles } = yield* analysis.supply(path, rules);
  const subjects = yield* listSubjectsOfFile(analysis, path);
  const obstacles = [
    ...listSyntaxObstacles(analysis, path),
    ...listRenderObstacles(analysis, path),
    ...subjects.flatMap((subject) => findWorkloadObstacle(analysis, subject) ?? []),
    ...fixObstacles,
  ];
  const added = [
    ...(measured > 0 ? [`${plural(measured, 'value')} from measured use`] : []),
    ...(written > measured ? [plural(written - measured, 'starting value')] : []),
  ];
  if (splices.size > 0 || obstacles.length > 0)
    return buildCommandResult(splices, `Added ${listed(added)}.`, obstacles);
  return reportNothingToDo(
    subjects.length > 0
      ? `Every container here already has ${description}, written or by default.`
      : 'This file has no workload, and sets the resources of none.',
  );
}

export function* applySafeFixes(analysis: Analysis, path: string): Task<CommandResult> {
  const { splices } = yield* analysis.fixAll([path], (_, { safe }) => safe);
  if (splices.size > 0) return buildCommandResult(splices, 'Applied the safe fixes.', []);
  const obstacles = listSyntaxObstacles(analysis, path);
  if (obstacles.length > 0) return reportObstacles(obstacles);
  const { length } = yield* analysis.diagnostics(path);
  return reportNothingToDo(
    length > 0
      ? `This file has ${plural(length, 'finding')}, but no safe fix: one that changes or guesses a value is left to Quick Fix.`
      : 'This file has nothing to fix.',
  );
}
