import type { Analysis } from '../../analysis/analysis';
import type { Obstacle, RightSized } from '../../analysis/results';
import { groupBy } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import type { Subject } from '../../capacity/predictions';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { nounOf } from '../../kubernetes/units';
import { isHalfTyped } from '../../manifest/manifest';
import type { Position } from '../../syntax/lines';
import { cursorAt, objectUnder, type Cursor } from '../cursor';
import { printable } from '../markup';
import { listMeasuredOutcomes, type MeasuredOutcome } from '../measured';
import { labellerOf, outcomesAround, subjectsOf, targetsOf } from '../outcomes';
import { renderObstacles, subjectsIn, syntaxObstacles } from './obstacles';
import { blockedBy, nothingToDo, resultOf, type CommandChoice, type CommandResult } from './result';
import { describeRightSized } from './right-size-title';

/** A chart's own values may feed every environment, and each is tried. */
const MOST_TRIED = 8;

export function* rightSizeContainer(analysis: Analysis, path: string, position: Position): Task<CommandResult> {
  const cursor = cursorAt(analysis, path, position);
  const isReady = cursor && !isHalfTyped(cursor.manifest) && !analysis.isOutdated(path);
  const around = isReady ? yield* outcomesAround(analysis, cursor) : [];
  const measured = listMeasuredOutcomes(analysis, around);
  if (!cursor || around.length === 0)
    return unless(obstaclesIn(analysis, path), 'The cursor is not in a workload, nor in values that size one.');
  if (measured.length === 0) return nothingToDo(whyUnmeasured(analysis, 'Nothing at the cursor'));
  const choices = yield* containerChoices(analysis, cursor, measured);
  if (choices.length > 0) return { choices, message: '', isBlocked: false };
  const withheld = measured.flatMap((one) =>
    COMPUTE.flatMap((resource) => {
      const reason = one.measured[resource]?.withheld;
      return reason ? [`No ${nounOf(resource)} is advised for ${one.container}: ${reason}.`] : [];
    }),
  );
  return nothingToDo(['There is nothing to change.', ...[...new Set(withheld)].slice(0, 2)].join(' '));
}

/** The choices that the lightbulb offers: in a container, or in values that size one. */
export function* containerChoicesAt(analysis: Analysis, cursor: Cursor): Task<CommandChoice[]> {
  const around = analysis.hasUsageFiles ? yield* outcomesAround(analysis, cursor) : [];
  const named = around.filter(({ container }) => container !== undefined);
  return yield* containerChoices(analysis, cursor, listMeasuredOutcomes(analysis, named));
}

function containerChoices(analysis: Analysis, cursor: Cursor, all: readonly MeasuredOutcome[]): Task<CommandChoice[]> {
  const home = objectUnder(cursor)?.origin ?? { document: cursor.manifest, path: [] };
  const subjects = subjectsOf(all);
  const labelOf = labellerOf(subjects.map((subject) => ({ subject, container: undefined })));
  return flatMapTask(all.slice(0, MOST_TRIED), function* ({ subject, container }): Task<CommandChoice[]> {
    const tried = yield* analysis.rightSizeContainer(subject, container, home);
    if (!tried) return [];
    const title = printable(
      (subjects.length > 1 ? `${labelOf({ subject, container: undefined })}: ` : '') + tried.title,
    );
    return 'obstacle' in tried
      ? [{ title, detail: printable(tried.obstacle), splices: undefined }]
      : [{ title, detail: '', splices: tried.splices }];
  });
}

export function* rightSizeFile(analysis: Analysis, path: string): Task<CommandResult> {
  const subjects = yield* measuredIn(analysis, path);
  if (subjects.length === 0)
    return unless(obstaclesIn(analysis, path), whyUnmeasured(analysis, 'Nothing in this file'));
  return resultOfAll(analysis, path, yield* analysis.rightSize(subjects), obstaclesIn(analysis, path));
}

/** With no file, or one that goes to no measured environment, each that was measured is a choice. */
export function* rightSizeEnvironment(analysis: Analysis, path: string): Task<CommandResult> {
  const own = new Set(targetsOf(yield* measuredIn(analysis, path)).map(({ id }) => id));
  const all = groupBy(
    analysis.measuredSubjects(analysis.paths()),
    ({ targetObject }) => targetObject.binding.target.id,
  );
  const results = yield* flatMapTask(all, function* ([id, subjects]) {
    return own.size === 0 || own.has(id) ? [resultOfAll(analysis, path, yield* analysis.rightSize(subjects), [])] : [];
  });
  const choices = results.flatMap(({ choices: [choice], message, isBlocked }) =>
    choice ? [{ ...choice, detail: isBlocked ? message.slice(choice.title.length).trim() : '' }] : [],
  );
  const [first = nothingToDo(whyUnmeasured(analysis, 'No workload'))] = results.toSorted(
    (left, right) => Number(right.isBlocked) - Number(left.isBlocked),
  );
  return choices.length > 0 ? { choices, message: '', isBlocked: false } : first;
}

/** A kustomization has a say in all of its render, even where it sets no size. */
function* measuredIn(analysis: Analysis, path: string): Task<Subject[]> {
  if (!analysis.hasUsageFiles) return [];
  const own = new Set(yield* subjectsIn(analysis, path));
  const isEntry = own.size === 0 || analysis.inputsNamedBy(path) !== undefined;
  return analysis.measuredSubjects([path]).filter((subject) => isEntry || own.has(subject));
}

function resultOfAll(analysis: Analysis, path: string, result: RightSized, others: readonly Obstacle[]): CommandResult {
  const obstacles = [...others, ...result.obstacles];
  return result.splices.size > 0
    ? resultOf(result.splices, describeRightSized(analysis, result, path), obstacles)
    : unless(obstacles, 'Nothing here is far enough from its measured use to have a finding.');
}

function obstaclesIn(analysis: Analysis, path: string): Obstacle[] {
  return [...syntaxObstacles(analysis, path), ...renderObstacles(analysis, path)];
}

function unless(obstacles: readonly Obstacle[], message: string): CommandResult {
  return obstacles.length > 0 ? blockedBy(obstacles) : nothingToDo(message);
}

function whyUnmeasured(analysis: Analysis, what: string): string {
  return analysis.hasUsageFiles
    ? `${what} has a measurement. One applies where the config maps files to its context, and the namespace, kind and names match.`
    : 'Nothing has been measured yet. Run Measure Usage first.';
}
