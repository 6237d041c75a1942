// A prediction is for a workload that is alone. A report's figures must hold for all of them at once.
import { getOrCreate, groupBy } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import { nanosOf, type UsageTotals } from '../../capacity/totals';
import { compareSizes, type Amount } from '../../kubernetes/objects/amount';
import { isDaemonSet, isLasting } from '../../kubernetes/objects/objects';
import { podsCreated } from '../../kubernetes/predict';
import { demanded, replicasWithin } from '../../kubernetes/quota/charges';
import { pack } from '../../kubernetes/scheduling/packing';
import { placementOf, type Placement } from '../../kubernetes/scheduling/placement';
import type { AnalysisContext } from '../context';
import type { Sum } from '../report-model';
import { runsPods, sumOfOne } from './sums';
import type { Listed } from './survey';

export interface Summed extends Listed {
  readonly sum: Sum;
  readonly isRepeat: boolean;
  /** It is a repeat that requests more than the definition that is counted, so the totals are a lower bound. */
  readonly exceedsCounted: boolean;
}

export interface Member extends Summed {
  /** The pods that its quotas still have room for, after the members before it. */
  readonly created: number;
  /** Were it alone on the nodes. */
  readonly placement: Placement | undefined;
  /** Of the created pods, those that get a node beside the other members of its target. */
  readonly scheduled: number;
}

export function summed(listed: readonly Listed[]): Summed[] {
  const all = listed.map((one) => ({ ...one, sum: sumOfOne(one.subject.prediction) }));
  const counted = countedAmong(all);
  return all.map((one) => {
    const { sum } = counted.get(one) ?? one;
    const exceedsCounted = [...one.sum.requests].some(
      ([name, { nanos }]) => nanos > (sum.requests.get(name)?.nanos ?? 0n),
    );
    return { ...one, isRepeat: counted.get(one) !== one, exceedsCounted };
  });
}

export function* censusOf({ capacity }: AnalysisContext, workloads: readonly Listed[]): Task<Member[]> {
  const listed = new Set(workloads.map(({ subject }) => subject.targetObject));
  const ledgers = new Map<UsageTotals, Map<Amount, { left: bigint }>>();
  const admitted = yield* flatMapTask(summed(workloads), function* (one) {
    yield;
    const { prediction } = one.subject;
    const quotaTotals = yield* capacity.quotaTotalsOf(one.subject);
    const charges = (one.isRepeat || !runsPods(prediction) ? [] : prediction.demands).flatMap((demand) => {
      const { quota, key, hard } = demand;
      const [totals, allowed] = [quotaTotals.under(quota), hard.quantity?.nanos];
      if (allowed === undefined) return [];
      const open = (): { left: bigint } => {
        const others = totals.consumers(key).filter(({ targetObject }) => !listed.has(targetObject));
        return { left: others.reduce((left, other) => left - nanosOf(other, key), allowed) };
      };
      const lines = getOrCreate(ledgers, totals, () => new Map<Amount, { left: bigint }>());
      return [{ demand, ledger: getOrCreate(lines, hard, open) }];
    });
    const created = Math.min(
      podsCreated(prediction),
      ...charges.map(({ demand, ledger }) => replicasWithin(demand, ledger.left)),
    );
    for (const { demand, ledger } of created > 0 ? charges : []) ledger.left -= demanded(demand, created).nanos;
    const placement = placementOf(prediction, capacity.nodesOf(one.subject));
    return [{ ...one, created, placement, scheduled: Math.min(created, placement?.fitting ?? created) }];
  });
  return yield* scheduledTogether(admitted);
}

export function isOnNodes({ subject: { prediction }, isRepeat, created }: Member): boolean {
  const { object, admission, replicas } = prediction;
  return !isRepeat && created > 0 && runsPods(prediction) && isLasting(object) && !!admission && replicas !== undefined;
}

function* scheduledTogether(members: readonly Member[]): Task<Member[]> {
  const sharing = groupBy(
    members.filter((member) => member.placement && isOnNodes(member)),
    ({ listedUnder, subject }) => `${listedUnder.id}\n${subject.effectivePolicy.cluster.nodes.key}`,
  );
  const packed = yield* flatMapTask(sharing.values(), function* (own) {
    const loads = own.flatMap((member) => {
      const { admission, object } = member.subject.prediction;
      return admission ? { member, admission, pods: member.scheduled, isDaemon: isDaemonSet(object) } : [];
    });
    const placed = yield* pack(own[0].subject.effectivePolicy.cluster.nodes, loads);
    return [...placed].map(([{ member }, pods]) => [member, pods] as const);
  });
  const scheduled = new Map(packed);
  return members.map((member) => ({ ...member, scheduled: scheduled.get(member) ?? member.scheduled }));
}

/** An object that is defined twice counts once, and as in a quota, with the least that it asks for. Maps each definition to the counted one. */
function countedAmong<T extends Listed & Pick<Summed, 'sum'>>(members: readonly T[]): Map<T, T> {
  const definitions = groupBy(members, ({ listedUnder, subject: { targetObject, prediction } }) =>
    [listedUnder.id, targetObject.identity, prediction.podSet?.name].join('\0'),
  );
  const isLess = (left: T, right: T): boolean => compareSizes(left.sum.requests, right.sum.requests) < 0;
  return new Map(
    [...definitions.values()].flatMap((own) => {
      const counted = own.reduce((least, one) => (isLess(one, least) ? one : least));
      return own.map((one) => [one, counted] as const);
    }),
  );
}
