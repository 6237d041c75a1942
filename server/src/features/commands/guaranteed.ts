import type { Analysis } from '../../analysis/analysis';
import { groupBy } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import type { Subject } from '../../capacity/predictions';
import { scaled, type Totals } from '../../kubernetes/objects/amount';
import { titleOf } from '../../kubernetes/objects/objects';
import type { Origin } from '../../kubernetes/objects/origin';
import { isCompute } from '../../kubernetes/objects/resource-names';
import { listed, plural } from '../../kubernetes/units';
import { isHalfTyped } from '../../manifest/manifest';
import { BLOCK_KEY } from '../../manifest/readers/fragments';
import { waysToGuaranteed } from '../../rules/pod/guaranteed';
import type { Position } from '../../syntax/lines';
import { cursorAt, findObjectAtCursor, listEntriesAtCursor, type Cursor } from '../cursor';
import { formatAmounts } from '../figures';
import { printable } from '../markup';
import { createLabeller, isOnePerEnvironment, listDistinctTitles, listSubjectsNearCursor } from '../outcomes';
import {
  findWorkloadObstacle,
  listRenderObstacles,
  listSyntaxObstacles,
  reportNothingToDo,
  reportObstacles,
  type CommandChoice,
  type CommandResult,
} from './result';

/** A chart's default values may reach every environment, and each choice takes time to validate. */
const MAX_CHOICES = 8;

interface SelectedWorkloads {
  readonly subjects: readonly Subject[];
  /** The object or document that the user is looking at, where the edits should preferably go. */
  readonly preferredOrigin: Origin;
}

export function* makeGuaranteed(analysis: Analysis, path: string, position: Position): Task<CommandResult> {
  const cursor = cursorAt(analysis, path, position);
  const syntaxErrors = cursor && isHalfTyped(cursor.manifest) ? listSyntaxObstacles(analysis, path) : [];
  if (syntaxErrors.length > 0) return reportObstacles(syntaxErrors);
  const selected = cursor && (yield* selectAtCursor(analysis, cursor));
  if (!selected?.subjects.length || analysis.isOutdated(path)) {
    const unrendered = listRenderObstacles(analysis, path);
    return unrendered.length > 0
      ? reportObstacles(unrendered)
      : reportNothingToDo('The cursor is not in a workload, nor in values that size one.');
  }
  const choices = yield* buildChoices(analysis, selected);
  if (choices.some(({ splices }) => splices)) return { choices, message: '', isBlocked: false };
  const obstacles = selected.subjects.flatMap((subject) => {
    const { object, admission } = subject.prediction;
    if (admission?.qos.class === 'Guaranteed') return [];
    const unsettable = admission?.qos.gaps.find(({ container }) => container?.resources.fields?.size === 0)?.container;
    const reason =
      choices[0]?.detail ??
      (unsettable?.addedBy
        ? `${unsettable.addedBy.tool} adds ${unsettable.name}, whose values no field here sets`
        : 'one of its values is not a known quantity');
    return findWorkloadObstacle(analysis, subject) ?? { location: undefined, about: titleOf(object), reason };
  });
  const titles = listDistinctTitles(selected.subjects);
  return obstacles.length > 0
    ? reportObstacles(obstacles)
    : reportNothingToDo(`${listed(titles)} ${titles.length > 1 ? 'are' : 'is'} Guaranteed already.`);
}

/** Returns the Make Guaranteed choices for a code action, if the cursor is in a workload or in a block of resources. */
export function* listGuaranteedChoices(analysis: Analysis, cursor: Cursor): Task<CommandChoice[]> {
  const isApplicable =
    findObjectAtCursor(cursor)?.type === 'workload' ||
    listEntriesAtCursor(cursor).some(({ key }) => BLOCK_KEY.test(String(key)));
  return isApplicable ? yield* buildChoices(analysis, yield* selectAtCursor(analysis, cursor)) : [];
}

/** A base is selected as each overlay renders it, so that the change is validated with the overlays' patches. */
function* selectAtCursor(analysis: Analysis, cursor: Cursor): Task<SelectedWorkloads> {
  return {
    subjects: yield* listSubjectsNearCursor(analysis, cursor),
    preferredOrigin: findObjectAtCursor(cursor)?.origin ?? { document: cursor.manifest, path: [] },
  };
}

function* buildChoices(analysis: Analysis, { subjects, preferredOrigin }: SelectedWorkloads): Task<CommandChoice[]> {
  const starting = analysis.startingValuesAt(preferredOrigin.document.file);
  const getLabel = createLabeller(subjects.map((subject) => ({ subject, container: undefined })));
  const ways = subjects.flatMap((subject) => waysToGuaranteed(subject, starting).map((way) => ({ ...way, subject })));
  const countPods = ({ subject }: { subject: Subject }): number => subject.prediction.replicas ?? 1;
  const isOneWorkload = isOnePerEnvironment(subjects);
  // Environments that need the same change share one choice, which shows the figures of the one with the most pods.
  const groups = [
    ...groupBy(
      ways,
      ({ fix, subject }) => fix.title + (isOneWorkload ? '' : titleOf(subject.prediction.object)),
    ).values(),
  ];
  const choices = yield* flatMapTask(groups.slice(0, MAX_CHOICES), function* (group): Task<CommandChoice[]> {
    const { fix, requests, subject } = group.reduce((largest, way) =>
      countPods(way) > countPods(largest) ? way : largest,
    );
    const result = yield* analysis.tryRefactoring(fix, preferredOrigin);
    const label = subjects.length > 1 ? getLabel({ subject, container: undefined }) : '';
    const otherCount = group.length > 1 ? ` +${group.length - 1}` : '';
    const title = printable(group.length < subjects.length ? `${label}${otherCount}: ${result.title}` : result.title);
    if ('obstacle' in result) return [{ title, detail: printable(result.obstacle), splices: undefined }];
    const detail = printable(`${label && `${label}: `}${describeNewRequests(subject, requests)}`);
    return [{ title, detail, splices: result.splices }];
  });
  const rest = groups.length - MAX_CHOICES;
  const untried = {
    title: `${rest} more`,
    detail: "run the command in one environment's own file",
    splices: undefined,
  };
  return rest > 0 ? [...choices, untried] : choices;
}

/** Returns a sentence such as "8 pods will request 32 CPU, 64Gi in place of 800m CPU, 1Gi." */
function describeNewRequests({ prediction: { admission, replicas } }: Subject, requests: Totals): string {
  const pods = replicas && replicas > 1 ? replicas : 1;
  const formatRequests = (totals: Totals = new Map()): string =>
    formatAmounts(scaled(new Map([...totals].filter(([name]) => isCompute(name))), pods)).join(', ') || 'nothing';
  const [before, after] = [formatRequests(admission?.requests), formatRequests(requests)];
  const podsPhrase = pods > 1 ? plural(pods, 'pod') : 'Each pod';
  return before === after
    ? `${podsPhrase} will still request ${after}, and can use no more than that.`
    : `${podsPhrase} will request ${after} in place of ${before}.`;
}
