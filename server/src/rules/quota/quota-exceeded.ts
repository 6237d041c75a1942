import { getOrCreate } from '../../base/collections';
import type { Memo } from '../../base/memo';
import type { Subject } from '../../capacity/predictions';
import type { QuotaTotals } from '../../capacity/quota-totals';
import type { Contribution } from '../../capacity/totals';
import { nameOrigin, type KubernetesObject, type ResourceQuota } from '../../kubernetes/objects/objects';
import { UNIT } from '../../kubernetes/quantity';
import { demanded } from '../../kubernetes/quota/charges';
import { plural } from '../../kubernetes/units';
import { cite } from '../citations';
import { deploymentWith, mended, quotaWith } from '../examples';
import { decision, set } from '../fix';
import { CAPACITY_TRAITS, needing, type Finding, type Rule } from '../rule';
import { doubtAboutLink } from '../uncertainty';
import { overrunOnObject } from './overrun-on-object';
import { overrunsOnQuota } from './overrun-on-quota';
import { raiseQuota } from './overruns';

/** The key `pods` leaves out those that have finished, and `count/pods` does not. */
const NOUNS: Readonly<Record<string, string>> = { 'count/jobs.batch': 'Job', 'count/pods': 'pod' };

/** The finding on a CronJob that is refused its next run once the histories are full. */
function historyOverrun(subject: Subject, quotaTotals: QuotaTotals, memo: Memo): Finding | undefined {
  const { object, demands, replicas } = subject.prediction;
  const history = object.type === 'workload' ? object.history : undefined;
  if (!history?.value || !replicas) return undefined;
  for (const demand of demands) {
    const { quota, key, hard } = demand;
    const [noun, own] = [NOUNS[key], keptBy(object, key)];
    if (!noun || !own || !hard.quantity) continue;
    const [allowed, run] = [Number(hard.quantity.nanos / UNIT), Number(demanded(demand, replicas).nanos / UNIT)];
    const others = Math.max(0, memo.once(createObjectCounter, quotaTotals)(quota, key) - own);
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

/**
 * Returns a function that counts the objects under a quota key while no CronJob runs: the finished Jobs or pods that
 * CronJobs keep, and everything that is not a CronJob. Each count is computed once, however many CronJobs ask for it.
 */
function createObjectCounter(quotaTotals: QuotaTotals): (quota: ResourceQuota, key: string) => number {
  const countFor = (consumer: Contribution, key: string): number => {
    const { object } = consumer.targetObject;
    const charged = Number((consumer.usage.get(key)?.nanos ?? 0n) / UNIT);
    if (charged === 0 || object.kind !== 'CronJob') return charged;
    return quotaTotals.subjectOf(consumer)?.prediction.replicas ? (keptBy(object, key) ?? 0) : 0;
  };
  const counts = new Map<ResourceQuota, Record<string, number>>();
  return (quota, key) =>
    (getOrCreate(counts, quota, (): Record<string, number> => ({}))[key] ??= quotaTotals
      .under(quota)
      .counted()
      .reduce((sum, consumer) => sum + countFor(consumer, key), 0));
}

export const quotaExceeded: Rule = {
  id: 'quota-exceeded',
  severity: 'error',
  ...CAPACITY_TRAITS,
  summary: 'A quota has no room for an object, or for some of its pods.',
  reason:
    'Kubernetes creates pods until a key runs out and refuses the rest. Where only the sum of several objects is too much, this is an error if they are long-running and share a file or a rendered or configured target, and otherwise a warning. It is also a warning where the finished Jobs that CronJobs keep will fill count/jobs.batch or count/pods.',
  example: mended(
    [quotaWith('{ requests.cpu: 2 }'), deploymentWith(8, '{ cpu: 1, memory: 1Gi }')],
    'requests.cpu: 2',
    'requests.cpu: 10',
  ),
  awaitsIndex: true,
  together: needing(['quotaTotals', 'quotaUses'], function* (subject, { quotaTotals, quotaUses }, memo) {
    yield* overrunsOnQuota(quotaUses);
    const finding = overrunOnObject(subject, quotaTotals)?.finding ?? historyOverrun(subject, quotaTotals, memo);
    if (finding) yield finding;
  }),
};
