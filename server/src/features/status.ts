import type { Engine } from '../analysis/engine';
import { titleOf } from '../kubernetes/objects/objects';
import type { Position } from '../syntax/lines';
import { cursorAt, objectUnder } from './cursor';
import { percentOf } from './figures';
import { printable } from './markup';
import { describeUse } from './quota-usage';
import { scopeOf, viewsOf } from './views';

export interface Status {
  readonly text: string;
  readonly tooltip: string;
  readonly overQuota: boolean;
}

/** The class of the workload at a position, and the fullest quota line that it is charged to. */
export function statusAt(engine: Engine, path: string, position: Position): Status | undefined {
  const cursor = cursorAt(engine, path, position);
  const object = cursor && objectUnder(cursor);
  const member = cursor && object?.type === 'workload' ? viewsOf(engine, cursor.manifest, object).principal : undefined;
  if (!member) return undefined;
  const { admission, demands } = engine.forecast.predictionOf(member);
  const lines = demands.flatMap(({ quota, key, hard }) => {
    const used = engine.sums.underQuota(member, quota).total(key);
    return hard.quantity ? [{ quota, key, hard, used, percent: percentOf(used.nanos, hard.quantity.nanos) }] : [];
  });
  const [tightest] = lines.sort((left, right) => right.percent - left.percent);
  const qosClass = admission?.qos.class ?? 'QoS unknown';
  const scope = scopeOf(member);
  const about = `${titleOf(member.object)} is ${qosClass}${scope ? ` (${scope})` : ''}.`;
  if (!tightest) return { text: qosClass, tooltip: printable(about), overQuota: false };
  const { quota, key, hard, used, percent } = tightest;
  return {
    text: `${qosClass} · ${key} ${Number.isFinite(percent) ? `${Math.round(percent)}%` : 'over'}`,
    tooltip: printable(`${about} ${titleOf(quota)}, ${key}: ${describeUse(key, used, hard)}.`),
    overQuota: used.nanos > (hard.quantity?.nanos ?? 0n),
  };
}
