// A finished Job holds no CPU or memory, but until it is deleted it and its pods still count as objects.
import { getOrCreate } from '../../base/collections';
import type { Subject } from '../../capacity/predictions';
import type { QuotaTotals } from '../../capacity/quota-totals';
import type { UsageTotals } from '../../capacity/totals';
import { nameOrigin, type KubernetesObject } from '../../kubernetes/objects/objects';
import { UNIT } from '../../kubernetes/quantity';
import { demanded } from '../../kubernetes/quota/charges';
import { plural } from '../../kubernetes/units';
import { cite } from '../citations';
import { doubtAboutLink } from '../doubts';
import { decision, set } from '../fix';
import type { Finding } from '../rule';
import { raiseQuota } from './overruns';

/** The key `pods` leaves out those that have finished, and `count/pods` does not. */
const NOUNS: Readonly<Record<string, string>> = { 'count/jobs.batch': 'Job', 'count/pods': 'pod' };

const heldByTotals = new WeakMap<UsageTotals, Map<string, number>>();

/** The finding on a CronJob that is refused its next run once the histories are full. */
export function historyOverrun(subject: Subject, quotaTotals: QuotaTotals): Finding | undefined {
  const { object, demands, replicas } = subject.prediction;
  const history = object.type === 'workload' ? object.history : undefined;
  if (!history?.value || !replicas) return undefined;
  for (const demand of demands) {
    const { quota, key, hard } = demand;
    const [noun, own] = [NOUNS[key], keptBy(object, key)];
    if (!noun || !own || !hard.quantity) continue;
    const [allowed, run] = [Number(hard.quantity.nanos / UNIT), Number(demanded(demand, replicas).nanos / UNIT)];
    const others = Math.max(0, heldUnder(quotaTotals, quotaTotals.under(quota), key) - own);
    if (own + others + run <= allowed) continue;
    const fitting = Math.floor((allowed - others - run) / (own / history.value));
    const lower = decision(`Set successfulJobsHistoryLimit to ${fitting}`, set(history.origin, fitting));
    const beside = others > 0 ? `, and others hold ${others}` : '';
    return {
      key: 'history',
      origin: history.written ? history.origin : nameOrigin(object),
      message: `The runs will stop: it keeps ${plural(own, `finished ${noun}`)}${beside}, and ${cite(subject, quota)} allows ${key}: ${hard.text}.`,
      excess: { objects: own + others + run - allowed },
      uncertain: true,
      doubt: doubtAboutLink(subject, quota),
      related: [{ origin: hard.origin, message: 'Finished objects count here too.' }],
      fixes: () => [
        ...(fitting >= 0 ? [lower] : []),
        raiseQuota([{ demand, needed: BigInt(own + others + run) * UNIT }]),
      ],
    };
  }
  return undefined;
}

function keptBy(object: KubernetesObject, key: string): number | undefined {
  const history = object.type === 'workload' ? object.history : undefined;
  return history && (history.value ?? 0) * (key === 'count/pods' ? (history.podsEach ?? 1) : 1);
}

/** Between runs: the histories of all CronJobs, and all that is no CronJob. */
function heldUnder(quotaTotals: QuotaTotals, totals: UsageTotals, key: string): number {
  const byKey = getOrCreate(heldByTotals, totals, () => new Map<string, number>());
  return getOrCreate(byKey, key, () =>
    totals.counted().reduce((sum, consumer) => {
      const { object } = consumer.targetObject;
      const charged = Number((consumer.usage.get(key)?.nanos ?? 0n) / UNIT);
      if (charged === 0 || object.kind !== 'CronJob') return sum + charged;
      return sum + (quotaTotals.subjectOf(consumer)?.prediction.replicas ? (keptBy(object, key) ?? 0) : 0);
    }, 0),
  );
}
