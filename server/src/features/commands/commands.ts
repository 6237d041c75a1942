// The editor's commands that change a file.
import type { Analysis } from '../../analysis/analysis';
import type { Task } from '../../base/task';
import { joinWords, plural } from '../../kubernetes/formatting';
import type { Position } from '../../syntax/lines';
import { makeGuaranteed } from './guaranteed';
import {
  buildCommandResult,
  findReasonToSkipFile,
  findWorkloadObstacle,
  listFileObstacles,
  listSubjectsOfFile,
  listSyntaxObstacles,
  reportUnchanged,
  type CommandResult,
} from './result';
import { rightSizeContainer, rightSizeEnvironment, rightSizeFile } from './right-size';

type CommandHandler = (analysis: Analysis, path: string, position: Position) => Task<CommandResult>;

/** A kind of value that a command adds wherever it is missing. */
interface MissingValues {
  readonly rules: readonly string[];
  /** Completes the sentence "Every container here already has …". */
  readonly description: string;
}

export const REQUESTS: MissingValues = {
  rules: ['missing-request', 'quota-requires'],
  description: 'CPU and memory requests',
};
export const MEMORY_LIMITS: MissingValues = { rules: ['missing-memory-limit'], description: 'a memory limit' };

const COMMANDS = {
  addMissingRequests: (analysis, path) => addMissing(analysis, path, REQUESTS),
  addMemoryLimits: (analysis, path) => addMissing(analysis, path, MEMORY_LIMITS),
  fixAll: applySafeFixes,
  makeGuaranteed,
  rightSizeContainer,
  rightSizeFile,
  rightSizeEnvironment,
} satisfies Record<string, CommandHandler>;

export type CommandName = keyof typeof COMMANDS;

export function isCommandName(name: unknown): name is CommandName {
  return typeof name === 'string' && Object.hasOwn(COMMANDS, name);
}

export function* runCommand(
  analysis: Analysis,
  name: CommandName,
  path: string,
  position: Position,
): Task<CommandResult> {
  const skipReason = findReasonToSkipFile(analysis, path);
  return skipReason ? reportUnchanged([skipReason]) : yield* COMMANDS[name](analysis, path, position);
}

/** Adds the values wherever they are missing, and reports how many came from measurements and what was skipped. */
function* addMissing(analysis: Analysis, path: string, { rules, description }: MissingValues): Task<CommandResult> {
  const {
    splices,
    written: addedCount,
    measured: measuredCount,
    obstacles: fixObstacles,
  } = yield* analysis.addMissingValues(path, rules);
  const subjects = yield* listSubjectsOfFile(analysis, path);
  const obstacles = [
    ...listFileObstacles(analysis, path),
    ...subjects.flatMap((subject) => findWorkloadObstacle(analysis, subject) ?? []),
    ...fixObstacles,
  ];
  const added = [
    ...(measuredCount > 0 ? [`${plural(measuredCount, 'value')} from measured usage`] : []),
    ...(addedCount > measuredCount ? [plural(addedCount - measuredCount, 'starting value')] : []),
  ];
  if (splices.size > 0) return buildCommandResult(splices, `Added ${joinWords(added)}.`, obstacles);
  if (subjects.length === 0)
    return reportUnchanged(obstacles, 'This file does not define a workload or set the resources of one.');
  return reportUnchanged(obstacles, `Every container here already has ${description}, set explicitly or by default.`);
}

function* applySafeFixes(analysis: Analysis, path: string): Task<CommandResult> {
  const { splices } = yield* analysis.fixAll([path], (_, { safe }) => safe);
  if (splices.size > 0) return buildCommandResult(splices, 'Applied the safe fixes.', []);
  const obstacles = listSyntaxObstacles(analysis, path);
  const findingCount = obstacles.length > 0 ? 0 : (yield* analysis.diagnostics(path)).length;
  if (findingCount === 0) return reportUnchanged(obstacles, 'This file has nothing to fix.');
  const message = `This file has ${plural(findingCount, 'finding')}, but no safe fixes. Use Quick Fix to apply fixes that change or guess a value.`;
  return reportUnchanged([], message);
}
