import type { Analysis } from '../analysis/analysis';
import { flatMapTask, type Task } from '../base/task';
import { joinWords } from '../kubernetes/formatting';
import { formatTitle } from '../kubernetes/objects/objects';
import type { Position } from '../syntax/lines';
import { createCursor } from './cursor';
import { describeQuotaUse, formatPercent } from './figures';
import { toPrintable } from './markup';
import {
  describeWhere,
  getEnvironmentName,
  listClassNames,
  listDistinctTitles,
  listSubjectsNearCursor,
} from './outcomes';
import { isOver, listQuotaShares } from './quota-share';

export interface Status {
  readonly text: string;
  readonly tooltip: string;
  readonly overQuota: boolean;
}

const MAX_NAMED = 3;

/** Shows the QoS class of the workloads at a position, and their fullest quota line in any environment. */
export function* buildStatus(analysis: Analysis, path: string, position: Position): Task<Status | undefined> {
  const cursor = createCursor(analysis, path, position);
  const subjects = cursor ? yield* listSubjectsNearCursor(analysis, cursor) : [];
  if (subjects.length === 0) return undefined;
  const classes = listClassNames(subjects);
  const titles = listDistinctTitles(subjects);
  const names = titles.length > MAX_NAMED ? `${titles.length} workloads` : joinWords(titles);
  const classSentence = `${names} ${titles.length > 1 ? 'are' : 'is'} ${joinWords(classes, 'or')}${describeWhere(subjects)}.`;

  const fullestShares = yield* flatMapTask(subjects, function* (subject) {
    return (yield* listQuotaShares(analysis, subject)).slice(0, 1).map((share) => ({ share, subject }));
  });
  const [fullest] = fullestShares.sort((left, right) => right.share.usedPercent - left.share.usedPercent);
  if (!fullest) return { text: classes.join(', '), tooltip: toPrintable(classSentence), overQuota: false };
  const { quota, key, hard, used, usedPercent, isComplete } = fullest.share;
  const where = getEnvironmentName(fullest.subject) && ` in ${getEnvironmentName(fullest.subject)}`;
  const bound = (isComplete && used.exact) || !Number.isFinite(usedPercent) ? '' : 'at least ';
  return {
    text: toPrintable(`${classes.join(', ')} · ${key} ${bound}${formatPercent(usedPercent)}${where}`),
    tooltip: toPrintable(
      `${classSentence} ${formatTitle(quota)}${where}, ${key}: ${describeQuotaUse(key, used, hard, isComplete)}.`,
    ),
    overQuota: isOver(fullest.share),
  };
}
