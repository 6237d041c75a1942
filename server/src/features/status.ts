import type { Analysis } from '../analysis/analysis';
import type { Task } from '../base/task';
import { titleOf } from '../kubernetes/objects/objects';
import type { Position } from '../syntax/lines';
import { cursorAt, objectUnder, viewsUnder } from './cursor';
import { describeUse, inWhichTarget, percentOf } from './figures';
import { printable } from './markup';

export interface Status {
  readonly text: string;
  readonly tooltip: string;
  readonly overQuota: boolean;
}

/** The class of the workload at a position, and the fullest quota line that it is charged to. */
export function* statusAt(analysis: Analysis, path: string, position: Position): Task<Status | undefined> {
  const cursor = cursorAt(analysis, path, position);
  const object = cursor && objectUnder(cursor);
  const subject = cursor && object?.type === 'workload' ? viewsUnder(analysis, cursor, object).principal : undefined;
  if (!subject) return undefined;
  const { admission, demands } = subject.prediction;
  const totals = yield* analysis.quotaTotalsOf(subject);
  const lines = demands.flatMap(({ quota, key, hard }) => {
    const used = totals.under(quota).total(key);
    return hard.quantity ? [{ quota, key, hard, used, percent: percentOf(used.nanos, hard.quantity.nanos) }] : [];
  });
  const [tightest] = lines.sort((left, right) => right.percent - left.percent);
  const qosClass = admission?.qos.class ?? 'QoS unknown';

  const about = `${titleOf(subject.prediction.object)} is ${qosClass}${inWhichTarget(subject.targetObject.binding.target)}.`;
  if (!tightest) return { text: qosClass, tooltip: printable(about), overQuota: false };
  const { quota, key, hard, used, percent } = tightest;
  const isComplete = analysis.isComplete(subject.targetObject.binding.target, subject.targetObject);
  return {
    text: `${qosClass} · ${key} ${Number.isFinite(percent) ? `${isComplete && used.exact ? '' : 'at least '}${Math.round(percent)}%` : 'over'}`,
    tooltip: printable(`${about} ${titleOf(quota)}, ${key}: ${describeUse(key, used, hard, isComplete)}.`),
    overQuota: used.nanos > (hard.quantity?.nanos ?? 0n),
  };
}
