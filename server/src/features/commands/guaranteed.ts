import type { Analysis } from '../../analysis/analysis';
import { groupBy } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import type { Subject } from '../../capacity/predictions';
import { joinWords, plural } from '../../kubernetes/formatting';
import { scaleTotals, type Totals } from '../../kubernetes/objects/amount';
import { formatTitle } from '../../kubernetes/objects/objects';
import { isCompute } from '../../kubernetes/objects/resource-names';
import { hasSyntaxError } from '../../manifest/manifest';
import { BLOCK_KEY } from '../../manifest/readers/fragments';
import { listGuaranteedFixes } from '../../rules/pod/guaranteed';
import type { Position } from '../../syntax/lines';
import { createCursor, findObjectAtCursor, getEnclosingOrigin, listEntriesAtCursor, type Cursor } from '../cursor';
import { formatAmounts } from '../figures';
import {
  createLabeller,
  isOnePerEnvironment,
  listDistinctTitles,
  listSubjectsNearCursor,
  type Outcome,
} from '../outcomes';
import {
  findWorkloadObstacle,
  listFileObstacles,
  listSyntaxObstacles,
  MAX_CHOICES,
  NOT_IN_WORKLOAD,
  reportUnchanged,
  toChoice,
  type CommandChoice,
  type CommandResult,
} from './result';

export function* makeGuaranteed(analysis: Analysis, path: string, position: Position): Task<CommandResult> {
  const cursor = createCursor(analysis, path, position);
  const syntaxErrors = cursor && hasSyntaxError(cursor.manifest) ? listSyntaxObstacles(analysis, path) : [];
  if (syntaxErrors.length > 0) return reportUnchanged(syntaxErrors);
  const subjects = cursor ? yield* listSubjectsNearCursor(analysis, cursor) : [];
  if (!cursor || subjects.length === 0 || analysis.isOutdated(path)) {
    const fileObstacles = listSyntaxObstacles(analysis, path).length > 0 ? [] : listFileObstacles(analysis, path);
    return reportUnchanged(fileObstacles, NOT_IN_WORKLOAD);
  }
  const choices = yield* buildChoices(analysis, cursor, subjects);
  if (choices.some(({ splices }) => splices)) return { choices, message: '', isBlocked: false };
  const obstacles = subjects.flatMap((subject) => {
    const { object, admission } = subject.prediction;
    if (admission?.qos.class === 'Guaranteed') return [];
    // Find a container that keeps the pod from being Guaranteed, but has no field through which to set its resources.
    const unsettable = admission?.qos.gaps.find(({ container }) => container?.resources.fields?.size === 0)?.container;
    const reason =
      choices[0]?.detail ??
      (unsettable?.addedBy
        ? `${unsettable.addedBy.tool} adds ${unsettable.name}, whose resources cannot be set in this file`
        : 'one of its values is not a known quantity');
    return findWorkloadObstacle(analysis, subject) ?? { location: undefined, about: formatTitle(object), reason };
  });
  const titles = listDistinctTitles(subjects);
  return reportUnchanged(obstacles, `${joinWords(titles)} ${titles.length > 1 ? 'are' : 'is'} already Guaranteed.`);
}

/** Returns the Make Guaranteed choices for a code action, if the cursor is in a workload or in a block of resources. */
export function* listGuaranteedChoices(analysis: Analysis, cursor: Cursor): Task<CommandChoice[]> {
  const isApplicable =
    findObjectAtCursor(cursor)?.type === 'workload' ||
    listEntriesAtCursor(cursor).some(({ key }) => BLOCK_KEY.test(String(key)));
  return isApplicable ? yield* buildChoices(analysis, cursor, yield* listSubjectsNearCursor(analysis, cursor)) : [];
}

/** Builds a choice for each fix. `subjects` has the workload once per overlay, to validate with its patches. */
function* buildChoices(analysis: Analysis, cursor: Cursor, subjects: readonly Subject[]): Task<CommandChoice[]> {
  const origin = getEnclosingOrigin(cursor);
  const startingValues = analysis.getStartingValues(origin.document.file);
  const getLabel = createLabeller(subjects.map((subject) => ({ subject })));
  const options = subjects.flatMap((subject) =>
    listGuaranteedFixes(subject, startingValues).map((option) => ({ ...option, subject })),
  );
  const countPods = ({ subject }: Outcome): number => subject.prediction.replicas ?? 1;
  const isOneWorkload = isOnePerEnvironment(subjects);
  // Environments that need the same change share one choice, which shows the figures of the one with the most pods.
  const groups = groupBy(
    options,
    (option) => option.fix.title + (isOneWorkload ? '' : formatTitle(option.subject.prediction.object)),
  );
  const choices = yield* flatMapTask([...groups.values()].slice(0, MAX_CHOICES), function* (group) {
    const { fix, requests, subject } = group.reduce((most, option) =>
      countPods(option) > countPods(most) ? option : most,
    );
    const result = yield* analysis.validateRefactoring(fix, origin);
    const label = subjects.length > 1 ? getLabel({ subject }) : '';
    const otherCount = group.length > 1 ? ` +${group.length - 1}` : '';
    const title = group.length < subjects.length ? `${label}${otherCount}: ${result.title}` : result.title;
    return [toChoice(title, result, `${label && `${label}: `}${describeNewRequests(subject, requests)}`)];
  });
  const obstacle = 'run the command in a file that belongs to a single environment';
  return groups.size > MAX_CHOICES
    ? [...choices, toChoice(plural(groups.size - MAX_CHOICES, 'more option'), { obstacle })]
    : choices;
}

/** Returns a sentence such as "8 pods will request 32 CPU, 64Gi instead of 800m CPU, 1Gi." */
function describeNewRequests({ prediction: { admission, replicas } }: Subject, requests: Totals): string {
  const pods = replicas && replicas > 1 ? replicas : 1;
  const formatRequests = (totals: Totals = new Map()): string =>
    formatAmounts(scaleTotals(new Map([...totals].filter(([name]) => isCompute(name))), pods)).join(', ') || 'nothing';
  const [before, after] = [formatRequests(admission?.requests), formatRequests(requests)];
  const podsPhrase = pods > 1 ? plural(pods, 'pod') : 'Each pod';
  return before === after
    ? `${podsPhrase} will still request ${after}, and can use no more than that.`
    : `${podsPhrase} will request ${after} instead of ${before}.`;
}
