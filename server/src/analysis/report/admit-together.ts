// A prediction treats a workload as if it were alone. A report admits and schedules all workloads together, in order.
import { getOrCreate, groupBy } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import { getNanos, type UsageTotals } from '../../capacity/totals';
import { compareSizes, type Amount } from '../../kubernetes/objects/amount';
import { isDaemonSet, isLongRunning } from '../../kubernetes/objects/objects';
import { countCreatedPods } from '../../kubernetes/predict';
import { computeTotalDemand, countReplicasWithin } from '../../kubernetes/quota/charges';
import { computeNodeFit, pack, type NodeFit } from '../../kubernetes/scheduling/placement';
import type { AnalysisContext } from '../context';
import type { Sum } from '../report-model';
import type { ListedSubject } from './selection';
import { runsPods, sumPrediction } from './sums';

/** A subject (a pod set or a PVC in one target) with the total of its requests and limits. */
export interface SummedSubject extends ListedSubject {
  readonly sum: Sum;
  readonly isDuplicate: boolean;
  /** True for a duplicate that requests more than the counted definition, which makes the totals a lower bound. */
  readonly exceedsCounted: boolean;
}

export interface AdmittedWorkload extends SummedSubject {
  /** The number of pods that the quotas still admit after the workloads listed earlier. */
  readonly created: number;
  /** How the pods would fit if the workload had the nodes to itself. */
  readonly placement: NodeFit | undefined;
  /** How many of the created pods get a node beside the other workloads of the target. */
  readonly scheduled: number;
}

/** Adds each subject's total. As in a quota, an object that is defined twice counts once, with its smaller requests. */
export function attachSums(listed: readonly ListedSubject[]): SummedSubject[] {
  const entries = listed.map((entry) => {
    const { targetObject, prediction } = entry.subject;
    const key = [entry.listedUnder.id, targetObject.identity, prediction.podSet?.name].join('\0');
    return { entry, key, sum: sumPrediction(prediction) };
  });
  const countedSums = new Map<string, Sum>();
  for (const { key, sum } of entries) {
    const least = countedSums.get(key);
    if (!least || compareSizes(sum.requests, least.requests) < 0) countedSums.set(key, sum);
  }
  return entries.map(({ entry, key, sum }) => {
    const least = countedSums.get(key) ?? sum;
    const exceedsCounted = [...sum.requests].some(
      ([name, { nanos }]) => nanos > (least.requests.get(name)?.nanos ?? 0n),
    );
    return { ...entry, sum, isDuplicate: least !== sum, exceedsCounted };
  });
}

/** Admits the workloads one after another, each against what the earlier ones have left of the quotas. */
export function* admitTogether(
  { capacity }: AnalysisContext,
  workloads: readonly ListedSubject[],
): Task<AdmittedWorkload[]> {
  const listedObjects = new Set(workloads.map(({ subject }) => subject.targetObject));
  // The amount left on each quota line. Objects outside the report are charged first.
  const balances = new Map<UsageTotals, Map<Amount, { left: bigint }>>();
  const admitted = yield* flatMapTask(attachSums(workloads), function* (workload) {
    yield;
    const { prediction } = workload.subject;
    const quotaTotals = yield* capacity.getQuotaTotals(workload.subject);
    const charges = (workload.isDuplicate || !runsPods(prediction) ? [] : prediction.demands).flatMap((demand) => {
      const { quota, key, hard } = demand;
      const [totals, allowed] = [quotaTotals.under(quota), hard.quantity?.nanos];
      if (allowed === undefined) return [];
      const openBalance = (): { left: bigint } => {
        const unlisted = totals.consumers(key).filter(({ targetObject }) => !listedObjects.has(targetObject));
        return { left: unlisted.reduce((left, consumer) => left - getNanos(consumer, key), allowed) };
      };
      const lines = getOrCreate(balances, totals, () => new Map<Amount, { left: bigint }>());
      return [{ demand, balance: getOrCreate(lines, hard, openBalance) }];
    });
    // The quota line with the least room left caps the number of pods.
    const created = Math.min(
      countCreatedPods(prediction),
      ...charges.map(({ demand, balance }) => countReplicasWithin(demand, balance.left)),
    );
    for (const { demand, balance } of created > 0 ? charges : [])
      balance.left -= computeTotalDemand(demand, created).nanos;
    const placement = computeNodeFit(prediction, capacity.getNodes(workload.subject));
    return [{ ...workload, created, placement, scheduled: Math.min(created, placement?.fitting ?? created) }];
  });
  return yield* scheduleTogether(admitted);
}

/** Whether a workload takes up room on the nodes permanently, with a known size. */
export function isOnNodes({ subject: { prediction }, isDuplicate, created }: AdmittedWorkload): boolean {
  const { object, admission, replicas } = prediction;
  return (
    !isDuplicate &&
    created > 0 &&
    runsPods(prediction) &&
    isLongRunning(object) &&
    !!admission &&
    replicas !== undefined
  );
}

/** Packs the workloads that share a target and a set of nodes, and corrects each one's `scheduled` count. */
function* scheduleTogether(workloads: readonly AdmittedWorkload[]): Task<AdmittedWorkload[]> {
  const byNodeSet = groupBy(
    workloads.filter((workload) => workload.placement && isOnNodes(workload)),
    ({ listedUnder, subject }) => `${listedUnder.id}\n${subject.effectivePolicy.cluster.nodes.key}`,
  );
  const packed = yield* flatMapTask(byNodeSet.values(), function* (group) {
    const loads = group.flatMap((workload) => {
      const { admission, object } = workload.subject.prediction;
      return admission ? { workload, admission, pods: workload.scheduled, isDaemon: isDaemonSet(object) } : [];
    });
    const placed = yield* pack(group[0].subject.effectivePolicy.cluster.nodes, loads);
    return [...placed].map(([{ workload }, pods]) => [workload, pods] as const);
  });
  const scheduled = new Map(packed);
  return workloads.map((workload) => ({ ...workload, scheduled: scheduled.get(workload) ?? workload.scheduled }));
}
