import type { Analysis } from '../../analysis/analysis';
import { uniqueBy } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import type { Subject } from '../../capacity/predictions';
import { scaled, type Totals } from '../../kubernetes/objects/amount';
import { titleOf } from '../../kubernetes/objects/objects';
import type { Origin } from '../../kubernetes/objects/origin';
import { isCompute } from '../../kubernetes/objects/resource-names';
import { listed, plural } from '../../kubernetes/units';
import { waysToGuaranteed } from '../../rules/pod/guaranteed';
import type { Position } from '../../syntax/lines';
import { cursorAt, entriesUnder, objectUnder, viewsUnder, type Cursor } from '../cursor';
import { briefAmounts } from '../figures';
import { printable } from '../markup';
import { labellerOf, subjectsAround } from '../outcomes';
import { obstacleIn, renderObstacles, syntaxObstacles } from './obstacles';
import { blockedBy, nothingToDo, type CommandChoice, type CommandResult } from './result';

/** A chart's own values may feed every environment, and each way is tried. */
const MOST_WORKLOADS = 6;

interface Asked {
  readonly subjects: readonly Subject[];
  /** The place that the user is looking at. */
  readonly home: Origin;
}

export function* makeGuaranteed(analysis: Analysis, path: string, position: Position): Task<CommandResult> {
  const cursor = cursorAt(analysis, path, position);
  if (cursor?.manifest.fault) return blockedBy(syntaxObstacles(analysis, path));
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
    const reason = choices.at(-1)?.detail ?? 'one of its values is not a known quantity';
    return obstacleIn(analysis, subject) ?? { location: undefined, about: titleOf(object), reason };
  });
  const titles = [...new Set(asked.subjects.map(({ prediction }) => titleOf(prediction.object)))];
  return obstacles.length > 0
    ? blockedBy(obstacles)
    : nothingToDo(`${listed(titles)} ${titles.length > 1 ? 'are' : 'is'} Guaranteed already.`);
}

/** The ways that the lightbulb offers. It is asked on every move of the cursor, so only where one workload is meant. */
export function* guaranteedChoicesAt(analysis: Analysis, cursor: Cursor): Task<CommandChoice[]> {
  const asked = yield* askedAt(analysis, cursor);
  const isOnIt =
    objectUnder(cursor)?.type === 'workload' || entriesUnder(cursor).some(({ key }) => key === 'resources');
  return isOnIt && asked.subjects.length === 1 ? yield* choicesFor(analysis, asked) : [];
}

function* askedAt(analysis: Analysis, cursor: Cursor): Task<Asked> {
  const object = objectUnder(cursor);
  const principal = object?.type === 'workload' ? viewsUnder(analysis, cursor, object).principal : undefined;
  return {
    subjects: principal ? [principal] : yield* subjectsAround(analysis, cursor),
    home: object?.origin ?? { document: cursor.manifest, path: [] },
  };
}

function* choicesFor(analysis: Analysis, { subjects, home }: Asked): Task<CommandChoice[]> {
  const starting = analysis.startingValuesAt(home.document.file);
  const outcomes = subjects.map((subject) => ({ subject, container: undefined }));
  const labelOf = labellerOf(outcomes);
  const open = outcomes.filter(({ subject }) => subject.prediction.admission?.qos.class !== 'Guaranteed');
  const choices = yield* flatMapTask(open.slice(0, MOST_WORKLOADS), (outcome) =>
    flatMapTask(waysToGuaranteed(outcome.subject, starting), function* ({ fix, requests }): Task<CommandChoice[]> {
      const tried = yield* analysis.tryRefactoring(fix, home);
      const title = printable(subjects.length > 1 ? `${labelOf(outcome)}: ${tried.title}` : tried.title);
      return 'obstacle' in tried
        ? [{ title, detail: printable(tried.obstacle), splices: undefined }]
        : [{ title, detail: describeChange(outcome.subject, requests), splices: tried.splices }];
    }),
  );
  return uniqueBy(choices, ({ title, splices }) => JSON.stringify(splices ? [...splices] : title));
}

/** "8 pods will request 32 CPU, 64Gi, up from 800m CPU, 1Gi." */
function describeChange({ prediction: { admission, replicas } }: Subject, requests: Totals): string {
  const pods = replicas && replicas > 1 ? replicas : 1;
  const sizeOf = (totals: Totals = new Map()): string =>
    briefAmounts(scaled(new Map([...totals].filter(([name]) => isCompute(name))), pods)).join(', ') || 'nothing';
  const [before, after] = [sizeOf(admission?.requests), sizeOf(requests)];
  const who = pods > 1 ? plural(pods, 'pod') : 'Each pod';
  return before === after
    ? `${who} will still request ${after}, and can use no more than that.`
    : `${who} will request ${after} in place of ${before}.`;
}
