// The fixes for a workload that exceeds a quota. Each leaves room for a rolling update, which would otherwise hang.
import { getOrCreate, uniqueBy } from '../../base/collections';
import type { Subject } from '../../capacity/predictions';
import type { QuotaTotals } from '../../capacity/quota-totals';
import { joinWords } from '../../kubernetes/formatting';
import type { Amount } from '../../kubernetes/objects/amount';
import { formatTitle } from '../../kubernetes/objects/objects';
import { CONTAINER_RESOURCES } from '../../kubernetes/objects/resource-names';
import { computeRolloutSurge, type Prediction, getMaxPods } from '../../kubernetes/predict';
import { smallest, largest } from '../../kubernetes/quantity';
import { computeDemands, type Demand } from '../../kubernetes/quota/charges';
import { getQuotaKeySide, getQuotaKeyResource } from '../../kubernetes/quota/keys';
import { toFixText, roundUpForFix } from '../../kubernetes/round-values';
import { scaleTo } from '../causes';
import { decisionFix, type Fix, set, type FixContext } from '../fix';
import { listLoweringFixes, type Excess } from './lower-values';
import type { CountedObjects } from './overruns';

type QuotaContext = Pick<FixContext, 'quotaTotals' | 'memo'>;
type QuotaLine = Pick<Demand, 'quota' | 'key' | 'hard'>;

/** An amount that a line of a quota must allow. */
interface Need {
  readonly demand: QuotaLine;
  readonly needed: bigint;
}

/** Raises quota lines to round values that cover their needs. */
export function raiseQuota(needs: readonly Need[], note = ''): Fix {
  const raised = needs.map(({ demand, needed }) => {
    const resource = getQuotaKeyResource(demand.key);
    return { ...demand, text: toFixText(resource, roundUpForFix(resource, needed)) };
  });
  const quotas = joinWords([...new Set(raised.map(({ quota }) => formatTitle(quota)))]);
  const title = `Raise ${quotas} to ${joinWords(raised.map(({ key, text }) => `${key}: ${text}`))}${note}`;
  return decisionFix(title, ...raised.map(({ hard, text }) => set(hard.origin, text)));
}

/**
 * Raises the exceeded lines, and every other line of the subject's quotas that would block a rolling update or the
 * subject's autoscaler.
 */
export function raiseQuotaToFinish(subject: Subject, exceeded: readonly Need[], context: QuotaContext): Fix {
  const { prediction } = subject;
  const scaledPods = Math.max(0, (getMaxPods(prediction) ?? 0) - (prediction.replicas ?? Infinity));
  const lines = uniqueBy([...exceeded.map(({ demand }) => demand), ...prediction.demands], ({ hard }) => hard);
  const needs = lines.flatMap((demand) => {
    const { quota, key, hard } = demand;
    const total = context.quotaTotals.under(quota).total(key).nanos;
    const surge = findLargestSurge(context, demand);
    const growth = (prediction.demands.find((own) => own.hard === hard)?.each.nanos ?? 0n) * BigInt(scaledPods);
    const overrun = exceeded.find((need) => need.demand.hard === hard);
    const needed = largest(total + surge, total + growth, overrun?.needed);
    const allowed = hard.quantity?.nanos;
    const blocksLater = allowed !== undefined && total <= allowed && allowed < needed;
    return overrun || blocksLater ? [{ demand, needed, surge, growth }] : [];
  });
  const purposes = [
    ...(needs.some(({ surge }) => surge > 0n) ? ['a rolling update'] : []),
    ...(needs.some(({ growth }) => growth > 0n) ? ['autoscaling'] : []),
  ];
  return raiseQuota(needs, purposes.length > 0 ? ` (with room for ${joinWords(purposes)})` : '');
}

/** Returns the most that any one workload, other than `except`, must add to a line to finish a rolling update. */
function findLargestSurge({ quotaTotals, memo }: QuotaContext, line: QuotaLine, except?: Subject): bigint {
  const surges = memo.once(createSurgeRanking, quotaTotals)(line);
  return surges.find(({ identity }) => identity !== except?.targetObject.identity)?.nanos ?? 0n;
}

interface Surge {
  readonly identity: string;
  readonly nanos: bigint;
}

/** Returns a caching function that ranks the workloads of a line by what their rolling updates must add to it. */
function createSurgeRanking(quotaTotals: QuotaTotals): (line: QuotaLine) => readonly Surge[] {
  const rank = ({ quota, key }: QuotaLine): Surge[] =>
    quotaTotals
      .under(quota)
      .counted()
      .flatMap((consumer) => {
        const prediction = quotaTotals.findSubject(consumer)?.prediction;
        const pods = prediction && computeRolloutSurge(prediction)?.needed;
        const demand = pods ? computeDemands(quota, prediction).find((item) => item.key === key) : undefined;
        return demand && pods
          ? [{ identity: consumer.targetObject.identity, nanos: demand.each.nanos * BigInt(pods) }]
          : [];
      })
      .sort((left, right) => Number(right.nanos - left.nanos));
  const rankings = new Map<Amount, Surge[]>();
  return (line) => getOrCreate(rankings, line.hard, () => rank(line));
}

/** What a quota line has left for one workload. */
interface Room {
  readonly demand: Demand;
  readonly left: bigint;
  /** The part of `left` that the rolling updates of other workloads need. */
  readonly reserved: bigint;
}

function listRooms(subject: Subject, context: QuotaContext, counting: CountedObjects): Room[] {
  return subject.prediction.demands.flatMap((demand) => {
    const allowed = demand.hard.quantity?.nanos;
    if (allowed === undefined || demand.each.nanos === 0n) return [];
    const available = allowed - demand.once.nanos;
    if (counting === 'alone') return [{ demand, left: available, reserved: 0n }];
    const others = context.quotaTotals.under(demand.quota).totalWithout(subject, demand.key, counting === 'lasting');
    return [{ demand, left: available - others, reserved: findLargestSurge(context, demand, subject) }];
  });
}

/** Returns the highest charge for each pod at which this many replicas fit, and all workloads can still be updated. */
function computeHighestCharge(prediction: Prediction, { left, reserved }: Room, replicas: number): bigint {
  const surge = computeRolloutSurge({ ...prediction, replicas })?.needed ?? 0;
  return smallest(left / BigInt(replicas + surge), (left - reserved) / BigInt(replicas));
}

/** Returns a fix that lowers the replica count to the highest that fits, if there is such a count. */
export function scaleToFit(subject: Subject, context: QuotaContext, counting: CountedObjects): Fix[] {
  const { prediction } = subject;
  const rooms = listRooms(subject, context, counting);
  const fits = (replicas: number): boolean =>
    rooms.every((room) => room.demand.each.nanos <= computeHighestCharge(prediction, room, replicas));
  let replicas = Math.min(...rooms.map(({ demand, left }) => Number(left / demand.each.nanos)));
  if (replicas >= (prediction.replicas ?? 0)) return [];
  while (replicas > 0 && !fits(replicas)) replicas--;
  return scaleTo(subject, replicas);
}

/** Returns fixes that lower requests or limits until the present number of replicas fits. */
export function lowerValuesToFit(subject: Subject, context: QuotaContext, counting: CountedObjects): Fix[] {
  const { prediction } = subject;
  const { admission, replicas } = prediction;
  if (!admission || !replicas) return [];
  const excesses = listRooms(subject, context, counting).flatMap((room): Excess[] => {
    const { key, each } = room.demand;
    const nanos = each.nanos - computeHighestCharge(prediction, room, replicas);
    return nanos > 0n ? [{ side: getQuotaKeySide(key), resource: getQuotaKeyResource(key), nanos }] : [];
  });
  return excesses.every(({ resource }) => CONTAINER_RESOURCES.includes(resource))
    ? listLoweringFixes(admission, excesses)
    : [];
}
