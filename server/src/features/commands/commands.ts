// The editor's commands that change a file.
import type { Analysis } from '../../analysis/analysis';
import type { Task } from '../../base/task';
import type { Position } from '../../syntax/lines';
import { addMissing, applySafeFixes, MEMORY_LIMITS, REQUESTS } from './file-commands';
import { makeGuaranteed } from './guaranteed';
import { findFileObstacle } from './obstacles';
import { reportObstacles, type CommandResult } from './result';
import { rightSizeContainer, rightSizeEnvironment, rightSizeFile } from './right-size';

type CommandHandler = (analysis: Analysis, path: string, position: Position) => Task<CommandResult>;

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
  const obstacle = findFileObstacle(analysis, path);
  return obstacle ? reportObstacles([obstacle]) : yield* COMMANDS[name](analysis, path, position);
}
