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
import { cursorAt, entriesUnder, objectUnder, type Cursor } from '../cursor';
import { formatAmounts } from '../figures';
import { printable } from '../markup';
import { isOneInEach, labellerOf, subjectsAround, titlesOf } from '../outcomes';
import { obstacleIn, renderObstacles, syntaxObstacles } from './obstacles';
import { blockedBy, nothingToDo, type CommandChoice, type CommandResult } from './result';

/** A chart's own values may feed every environment, and each way is tried. */
const MOST_WAYS = 8;

interface Asked {
  readonly subjects: readonly Subject[];
  /** The place that the user is looking at. */
  readonly home: Origin;
}

export function* makeGuaranteed(analysis: Analysis, path: string, position: Position): Task<CommandResult> {
  const cursor = cursorAt(analysis, path, position);
  const faults = cursor && isHalfTyped(cursor.manifest) ? syntaxObstacles(analysis, path) : [];
  if (faults.length > 0) return blockedBy(faults);
  const asked = cursor && (yield* askedAt(analysis, cursor));
  if (!asked?.subjects.length || analysis.isOutdated(path)) {
    const unrendered = renderObstacles(analysis, path);
    return unrendered.length > 0
      ? blockedBy(unrendered)
      : nothingToDo('The cursor is not in a workload, nor in values that size one.');
  }
  const choices = yield* choicesFor(analysis, asked);
  if (choices.some(({ splices }) => splices)) return { choices, message: '', isBlocked: false };
  const obstacles = asked.subjects.flatMap((subject) => {
    const { object, admission } = subject.prediction;
    if (admission?.qos.class === 'Guaranteed') return [];
    const fixed = admission?.qos.gaps.find(({ container }) => container?.resources.fields?.size === 0)?.container;
    const reason =
      choices[0]?.detail ??
      (fixed?.addedBy
        ? `${fixed.addedBy.tool} adds ${fixed.name}, whose values no field here sets`
        : 'one of its values is not a known quantity');
    return obstacleIn(analysis, subject) ?? { location: undefined, about: titleOf(object), reason };
  });
  const titles = titlesOf(asked.subjects);
  return obstacles.length > 0
    ? blockedBy(obstacles)
    : nothingToDo(`${listed(titles)} ${titles.length > 1 ? 'are' : 'is'} Guaranteed already.`);
}

/** The ways that the lightbulb offers: on a workload, or in a block of values. */
export function* guaranteedChoicesAt(analysis: Analysis, cursor: Cursor): Task<CommandChoice[]> {
  const isOnIt =
    objectUnder(cursor)?.type === 'workload' || entriesUnder(cursor).some(({ key }) => BLOCK_KEY.test(String(key)));
  return isOnIt ? yield* choicesFor(analysis, yield* askedAt(analysis, cursor)) : [];
}

/** A base is changed as each overlay renders it, so that the trial sees what their patches make of the change. */
function* askedAt(analysis: Analysis, cursor: Cursor): Task<Asked> {
  return {
    subjects: yield* subjectsAround(analysis, cursor),
    home: objectUnder(cursor)?.origin ?? { document: cursor.manifest, path: [] },
  };
}

function* choicesFor(analysis: Analysis, { subjects, home }: Asked): Task<CommandChoice[]> {
  const starting = analysis.startingValuesAt(home.document.file);
  const labelOf = labellerOf(subjects.map((subject) => ({ subject, container: undefined })));
  const ways = subjects.flatMap((subject) => waysToGuaranteed(subject, starting).map((way) => ({ ...way, subject })));
  const podsOf = ({ subject }: { subject: Subject }): number => subject.prediction.replicas ?? 1;
  const isOneWorkload = isOneInEach(subjects);
  // Environments that need the same share a choice, which has the numbers of the largest.
  const alike = [
    ...groupBy(
      ways,
      ({ fix, subject }) => fix.title + (isOneWorkload ? '' : titleOf(subject.prediction.object)),
    ).values(),
  ];
  const choices = yield* flatMapTask(alike.slice(0, MOST_WAYS), function* (own): Task<CommandChoice[]> {
    const { fix, requests, subject } = own.reduce((largest, one) => (podsOf(one) > podsOf(largest) ? one : largest));
    const tried = yield* analysis.tryRefactoring(fix, home);
    const label = subjects.length > 1 ? labelOf({ subject, container: undefined }) : '';
    const others = own.length > 1 ? ` +${own.length - 1}` : '';
    const title = printable(own.length < subjects.length ? `${label}${others}: ${tried.title}` : tried.title);
    if ('obstacle' in tried) return [{ title, detail: printable(tried.obstacle), splices: undefined }];
    const detail = printable(`${label && `${label}: `}${describeChange(subject, requests)}`);
    return [{ title, detail, splices: tried.splices }];
  });
  const rest = alike.length - MOST_WAYS;
  const untried = {
    title: `${rest} more`,
    detail: "run the command in one environment's own file",
    splices: undefined,
  };
  return rest > 0 ? [...choices, untried] : choices;
}

/** "8 pods will request 32 CPU, 64Gi in place of 800m CPU, 1Gi." */
function describeChange({ prediction: { admission, replicas } }: Subject, requests: Totals): string {
  const pods = replicas && replicas > 1 ? replicas : 1;
  const sizeOf = (totals: Totals = new Map()): string =>
    formatAmounts(scaled(new Map([...totals].filter(([name]) => isCompute(name))), pods)).join(', ') || 'nothing';
  const [before, after] = [sizeOf(admission?.requests), sizeOf(requests)];
  const who = pods > 1 ? plural(pods, 'pod') : 'Each pod';
  return before === after
    ? `${who} will still request ${after}, and can use no more than that.`
    : `${who} will request ${after} in place of ${before}.`;
}
