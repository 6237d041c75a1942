import type { Analysis } from '../../analysis/analysis';
import type { Obstacle, RightSized } from '../../analysis/results';
import { groupBy } from '../../base/collections';
import { relativeTo } from '../../base/paths';
import { flatMapTask, type Task } from '../../base/task';
import type { Subject } from '../../capacity/predictions';
import { display, joinBriefly, plural, resourceNoun } from '../../kubernetes/formatting';
import type { Side } from '../../kubernetes/objects/amount';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { hasSyntaxError } from '../../manifest/manifest';
import { getRequestAndLimit, type ValueChange } from '../../rules/usage/resize';
import { countSavingPods, describeChange, describeSaving } from '../../rules/usage/right-size';
import type { Position } from '../../syntax/lines';
import { computeCost, formatRoundedCost } from '../cost';
import { createCursor, getEnclosingOrigin, type Cursor } from '../cursor';
import { toPrintable } from '../markup';
import {
  createLabeller,
  describeWhere,
  findContainer,
  listDistinctSubjects,
  listDistinctTitles,
  listMeasuredOutcomes,
  listOutcomesNearCursor,
  listTargets,
  type MeasuredOutcome,
} from '../outcomes';
import {
  buildCommandResult,
  listFileObstacles,
  listSubjectsOfFile,
  MAX_CHOICES,
  NOT_IN_WORKLOAD,
  reportUnchanged,
  toChoice,
  type CommandChoice,
  type CommandResult,
} from './result';

export function* rightSizeContainer(analysis: Analysis, path: string, position: Position): Task<CommandResult> {
  const cursor = createCursor(analysis, path, position);
  const isReady = cursor && !hasSyntaxError(cursor.manifest) && !analysis.isOutdated(path);
  const outcomes = isReady ? yield* listOutcomesNearCursor(analysis, cursor) : [];
  const measuredOutcomes = listMeasuredOutcomes(analysis, outcomes);
  if (!cursor || outcomes.length === 0) return reportUnchanged(listFileObstacles(analysis, path), NOT_IN_WORKLOAD);
  if (measuredOutcomes.length === 0) return reportUnchanged([], explainUnmeasured(analysis, 'Nothing at the cursor'));
  const choices = yield* buildChoices(analysis, cursor, measuredOutcomes);
  if (choices.length > 0) return { choices, message: '', isBlocked: false };
  const withheldReasons = measuredOutcomes.flatMap((outcome) =>
    COMPUTE.flatMap((resource) => {
      const reason = outcome.measured[resource]?.withheld;
      return reason
        ? [`There is no ${resourceNoun(resource)} recommendation for ${outcome.container}: ${reason}.`]
        : [];
    }),
  );
  return reportUnchanged([], ['There is nothing to change.', ...[...new Set(withheldReasons)].slice(0, 2)].join(' '));
}

/** Returns the Right-size choices for a code action, if the cursor is in a container or in values that size one. */
export function* listRightSizeChoices(analysis: Analysis, cursor: Cursor): Task<CommandChoice[]> {
  const outcomes = analysis.hasUsageFiles ? yield* listOutcomesNearCursor(analysis, cursor) : [];
  const containerOutcomes = outcomes.filter(({ container }) => container !== undefined);
  return yield* buildChoices(analysis, cursor, listMeasuredOutcomes(analysis, containerOutcomes));
}

function buildChoices(analysis: Analysis, cursor: Cursor, outcomes: MeasuredOutcome[]): Task<CommandChoice[]> {
  const subjects = listDistinctSubjects(outcomes);
  const getLabel = createLabeller(subjects.map((subject) => ({ subject })));
  return flatMapTask(outcomes.slice(0, MAX_CHOICES), function* ({ subject, container }) {
    const result = yield* analysis.rightSizeContainer(subject, container, getEnclosingOrigin(cursor));
    return result ? [toChoice((subjects.length > 1 ? `${getLabel({ subject })}: ` : '') + result.title, result)] : [];
  });
}

export function* rightSizeFile(analysis: Analysis, path: string): Task<CommandResult> {
  const subjects = yield* listMeasuredInFile(analysis, path);
  const obstacles = listFileObstacles(analysis, path);
  if (subjects.length === 0) return reportUnchanged(obstacles, explainUnmeasured(analysis, 'Nothing in this file'));
  return yield* rightSize(analysis, path, subjects, obstacles);
}

/** Offers the measured environments that the file is deployed to or, if there are none, all measured ones. */
export function* rightSizeEnvironment(analysis: Analysis, path: string): Task<CommandResult> {
  const targetIds = new Set(listTargets(yield* listMeasuredInFile(analysis, path)).map(({ id }) => id));
  const measuredSubjects = analysis.listMeasuredSubjects(analysis.paths());
  const byTarget = groupBy(measuredSubjects, ({ targetObject }) => targetObject.binding.target.id);
  const results = yield* flatMapTask(byTarget, function* ([id, subjects]) {
    return targetIds.size === 0 || targetIds.has(id) ? [yield* rightSize(analysis, path, subjects, [])] : [];
  });
  const choices = results.flatMap(({ choices: [choice], message, isBlocked }) =>
    // The message of a blocked result is its title followed by the obstacles, which become the detail.
    choice ? [{ ...choice, detail: isBlocked ? message.slice(choice.title.length).trim() : '' }] : [],
  );
  if (choices.length > 0) return { choices, message: '', isBlocked: false };
  const first = results.find(({ isBlocked }) => isBlocked) ?? results[0];
  return first ?? reportUnchanged([], explainUnmeasured(analysis, 'No workload'));
}

/** Lists the measured workloads whose resources a file sets. A kustomization covers all that it renders. */
function* listMeasuredInFile(analysis: Analysis, path: string): Task<Subject[]> {
  if (!analysis.hasUsageFiles) return [];
  const sizedHere = new Set(yield* listSubjectsOfFile(analysis, path));
  const coversWholeRender = sizedHere.size === 0 || analysis.findNamedInputs(path) !== undefined;
  return analysis.listMeasuredSubjects([path]).filter((subject) => coversWholeRender || sizedHere.has(subject));
}

function* rightSize(analysis: Analysis, path: string, subjects: Subject[], inFile: Obstacle[]): Task<CommandResult> {
  const result = yield* analysis.rightSize(subjects);
  const obstacles = [...inFile, ...result.obstacles];
  return result.splices.size > 0
    ? buildCommandResult(result.splices, describeRightSized(analysis, result, path), obstacles)
    : reportUnchanged(obstacles, 'No request or limit here differs enough from measured usage to need a change.');
}

function explainUnmeasured(analysis: Analysis, scope: string): string {
  return analysis.hasUsageFiles
    ? `${scope} has been measured. To use a measurement, map the files to its kubectl context in .kube-headroom.yaml. The namespace, kind, workload name and container name must also match.`
    : 'Nothing has been measured yet. Run Measure Usage first.';
}

type ChangedWorkloads = RightSized['changed'];

/**
 * Returns a title such as "Right-size 3 workloads in prod: saves 5 CPU, about $120 less per month (total CPU 8 → 3) in 2
 * files." The edited file is not named if it is `path`, which the user is looking at.
 */
function describeRightSized(analysis: Analysis, { changed: allChanged, splices }: RightSized, path: string): string {
  const changedSubjects = new Set(allChanged.map(({ before }) => before));
  // A Deployment that only holds the template of a Rollout has no pods to add to the totals.
  const isTemplateOnly = (subject: Subject): boolean =>
    subject.prediction.replicas === 0 &&
    [...analysis.getMeasured(subject).values()].some(({ runBy }) => runBy && changedSubjects.has(runBy));
  const changed = allChanged.filter(({ before }) => !isTemplateOnly(before));
  const subjects = changed.map(({ before }) => before);
  const titles = listDistinctTitles(subjects);
  const workloads = titles.length > 2 ? plural(subjects.length, 'workload') : joinBriefly(titles);
  const [file = path] = splices.keys();
  const [effect, values] = [describeEffect(analysis, changed, file), describeValues(changed)];
  // The saving comes first, because a picker truncates long titles.
  const change = effect ? `${effect} (${values})` : values;
  const files = splices.size > 1 ? plural(splices.size, 'file') : relativeTo(analysis.getProjectRoot(file), file);
  const where = splices.size === 1 && file === path ? '' : ` in ${files}`;
  return toPrintable(`Right-size ${workloads}${describeWhere(subjects)}: ${change}${where}.`);
}

/** Describes the new values if only one container changes, and otherwise the new totals. */
function describeValues(changed: ChangedWorkloads): string {
  const [firstContainerChanges, secondContainerChanges] = changed.flatMap(listContainerChanges);
  if (firstContainerChanges && !secondContainerChanges) return firstContainerChanges.flatMap(describeChange).join(', ');
  const requests = describeTotals(changed, 'requests');
  const totals = requests.length > 0 ? requests : describeTotals(changed, 'limits');
  return totals.length > 0 ? `total ${totals.join(', ')}` : 'totals unchanged';
}

function listContainerChanges({ before, after }: ChangedWorkloads[number]): ValueChange[][] {
  return (before.prediction.admission?.pod.containers ?? [])
    .map((container) => {
      const resized = findContainer({ subject: after, container: container.name }) ?? container;
      return COMPUTE.flatMap((resource) => {
        const [from, to] = [getRequestAndLimit(container, resource), getRequestAndLimit(resized, resource)];
        return from && to && (from.request !== to.request || from.limit !== to.limit) ? [{ resource, from, to }] : [];
      });
    })
    .filter((changes) => changes.length > 0);
}

/** Describes each total that changes, such as "CPU 8 → 3". */
function describeTotals(changed: ChangedWorkloads, side: Side): string[] {
  return COMPUTE.flatMap((resource) => {
    const { from, to } = sumBeforeAndAfter(changed, side, resource);
    const name = resourceNoun(resource) + (side === 'limits' ? ' limit' : '');
    return from === to ? [] : [`${name} ${display(resource, from, to)} → ${display(resource, to, from)}`];
  });
}

/** Returns "saves 5 CPU and 6Gi, about $130 a month less" or the like. The text is empty if only limits change. */
function describeEffect(analysis: Analysis, changed: ChangedWorkloads, file: string): string {
  const saving = describeSaving((resource) => {
    const { from, to } = sumBeforeAndAfter(changed, 'requests', resource);
    return from - to;
  });
  const prices = analysis.getPrices(file);
  const computeLeastCost = (subject: Subject): number =>
    computeCost(analysis.sumResources(subject).billed, prices).least;
  const saved = changed.reduce((sum, { before, after }) => sum + computeLeastCost(before) - computeLeastCost(after), 0);
  const cost = formatRoundedCost({ least: Math.abs(saved), most: Math.abs(saved), currency: prices.currency });
  return [saving, saved !== 0 && `about ${cost} ${saved > 0 ? 'less' : 'more'} per month`].filter(Boolean).join(', ');
}

function sumBeforeAndAfter(changed: ChangedWorkloads, side: Side, resource: string): { from: bigint; to: bigint } {
  const sumOverPods = (subject: Subject): bigint =>
    (subject.prediction.admission?.[side].get(resource)?.nanos ?? 0n) * countSavingPods(subject);
  return {
    from: changed.reduce((sum, { before }) => sum + sumOverPods(before), 0n),
    to: changed.reduce((sum, { after }) => sum + sumOverPods(after), 0n),
  };
}
