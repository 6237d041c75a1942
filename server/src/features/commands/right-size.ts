import type { Analysis } from '../../analysis/analysis';
import type { Obstacle, RightSized } from '../../analysis/results';
import { groupBy } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import type { Subject } from '../../capacity/predictions';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { nounOf } from '../../kubernetes/units';
import { isHalfTyped } from '../../manifest/manifest';
import type { Position } from '../../syntax/lines';
import { cursorAt, findObjectAtCursor, type Cursor } from '../cursor';
import { printable } from '../markup';
import { listMeasuredOutcomes, type MeasuredOutcome } from '../measured';
import { createLabeller, listDistinctSubjects, listOutcomesNearCursor, listTargets } from '../outcomes';
import { listRenderObstacles, listSubjectsOfFile, listSyntaxObstacles } from './obstacles';
import {
  buildCommandResult,
  reportNothingToDo,
  reportObstacles,
  type CommandChoice,
  type CommandResult,
} from './result';
import { describeRightSized } from './right-size-title';

/** A chart's default values may reach every environment, and each choice takes time to validate. */
const MAX_CHOICES = 8;

export function* rightSizeContainer(analysis: Analysis, path: string, position: Position): Task<CommandResult> {
  const cursor = cursorAt(analysis, path, position);
  const isReady = cursor && !isHalfTyped(cursor.manifest) && !analysis.isOutdated(path);
  const outcomes = isReady ? yield* listOutcomesNearCursor(analysis, cursor) : [];
  const measured = listMeasuredOutcomes(analysis, outcomes);
  if (!cursor || outcomes.length === 0)
    return reportObstaclesOr(
      listFileObstacles(analysis, path),
      'The cursor is not in a workload, nor in values that size one.',
    );
  if (measured.length === 0) return reportNothingToDo(explainUnmeasured(analysis, 'Nothing at the cursor'));
  const choices = yield* buildContainerChoices(analysis, cursor, measured);
  if (choices.length > 0) return { choices, message: '', isBlocked: false };
  const withheld = measured.flatMap((outcome) =>
    COMPUTE.flatMap((resource) => {
      const reason = outcome.measured[resource]?.withheld;
      return reason ? [`No ${nounOf(resource)} is advised for ${outcome.container}: ${reason}.`] : [];
    }),
  );
  return reportNothingToDo(['There is nothing to change.', ...[...new Set(withheld)].slice(0, 2)].join(' '));
}

/** Returns the Right-size choices for a code action, if the cursor is in a container or in values that size one. */
export function* listRightSizeChoices(analysis: Analysis, cursor: Cursor): Task<CommandChoice[]> {
  const outcomes = analysis.hasUsageFiles ? yield* listOutcomesNearCursor(analysis, cursor) : [];
  const named = outcomes.filter(({ container }) => container !== undefined);
  return yield* buildContainerChoices(analysis, cursor, listMeasuredOutcomes(analysis, named));
}

function buildContainerChoices(
  analysis: Analysis,
  cursor: Cursor,
  outcomes: readonly MeasuredOutcome[],
): Task<CommandChoice[]> {
  const home = findObjectAtCursor(cursor)?.origin ?? { document: cursor.manifest, path: [] };
  const subjects = listDistinctSubjects(outcomes);
  const getLabel = createLabeller(subjects.map((subject) => ({ subject, container: undefined })));
  return flatMapTask(outcomes.slice(0, MAX_CHOICES), function* ({ subject, container }): Task<CommandChoice[]> {
    const result = yield* analysis.rightSizeContainer(subject, container, home);
    if (!result) return [];
    const title = printable(
      (subjects.length > 1 ? `${getLabel({ subject, container: undefined })}: ` : '') + result.title,
    );
    return 'obstacle' in result
      ? [{ title, detail: printable(result.obstacle), splices: undefined }]
      : [{ title, detail: '', splices: result.splices }];
  });
}

export function* rightSizeFile(analysis: Analysis, path: string): Task<CommandResult> {
  const subjects = yield* listMeasuredInFile(analysis, path);
  if (subjects.length === 0)
    return reportObstaclesOr(listFileObstacles(analysis, path), explainUnmeasured(analysis, 'Nothing in this file'));
  return buildRightSizeResult(analysis, path, yield* analysis.rightSize(subjects), listFileObstacles(analysis, path));
}

/**
 * Right-sizes the environments that the file is deployed to. If none of them is measured, every measured one is
 * offered.
 */
export function* rightSizeEnvironment(analysis: Analysis, path: string): Task<CommandResult> {
  const targetIds = new Set(listTargets(yield* listMeasuredInFile(analysis, path)).map(({ id }) => id));
  const byTarget = groupBy(
    analysis.measuredSubjects(analysis.paths()),
    ({ targetObject }) => targetObject.binding.target.id,
  );
  const results = yield* flatMapTask(byTarget, function* ([id, subjects]) {
    return targetIds.size === 0 || targetIds.has(id)
      ? [buildRightSizeResult(analysis, path, yield* analysis.rightSize(subjects), [])]
      : [];
  });
  const choices = results.flatMap(({ choices: [choice], message, isBlocked }) =>
    choice ? [{ ...choice, detail: isBlocked ? message.slice(choice.title.length).trim() : '' }] : [],
  );
  const [first = reportNothingToDo(explainUnmeasured(analysis, 'No workload'))] = results.toSorted(
    (left, right) => Number(right.isBlocked) - Number(left.isBlocked),
  );
  return choices.length > 0 ? { choices, message: '', isBlocked: false } : first;
}

/**
 * Lists the measured workloads that a file sizes. A kustomization covers its whole render, even where it sets no size.
 */
function* listMeasuredInFile(analysis: Analysis, path: string): Task<Subject[]> {
  if (!analysis.hasUsageFiles) return [];
  const sizedHere = new Set(yield* listSubjectsOfFile(analysis, path));
  const coversWholeRender = sizedHere.size === 0 || analysis.inputsNamedBy(path) !== undefined;
  return analysis.measuredSubjects([path]).filter((subject) => coversWholeRender || sizedHere.has(subject));
}

function buildRightSizeResult(
  analysis: Analysis,
  path: string,
  result: RightSized,
  fileObstacles: readonly Obstacle[],
): CommandResult {
  const obstacles = [...fileObstacles, ...result.obstacles];
  return result.splices.size > 0
    ? buildCommandResult(result.splices, describeRightSized(analysis, result, path), obstacles)
    : reportObstaclesOr(obstacles, 'Nothing here is far enough from its measured use to have a finding.');
}

function listFileObstacles(analysis: Analysis, path: string): Obstacle[] {
  return [...listSyntaxObstacles(analysis, path), ...listRenderObstacles(analysis, path)];
}

function reportObstaclesOr(obstacles: readonly Obstacle[], message: string): CommandResult {
  return obstacles.length > 0 ? reportObstacles(obstacles) : reportNothingToDo(message);
}

function explainUnmeasured(analysis: Analysis, scope: string): string {
  return analysis.hasUsageFiles
    ? `${scope} has a measurement. One applies where the config maps files to its context, and the namespace, kind and names match.`
    : 'Nothing has been measured yet. Run Measure Usage first.';
}
