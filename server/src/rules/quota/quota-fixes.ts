// The fixes for a workload that exceeds a quota. Each leaves room for a rolling update, which would otherwise hang.
import { groupBy, getOrCreate } from '../../base/collections';
import type { Subject } from '../../capacity/predictions';
import type { QuotaTotals } from '../../capacity/quota-totals';
import { listContributingContainers } from '../../kubernetes/admission/aggregate';
import { nameValue, joinWords } from '../../kubernetes/formatting';
import { type Side, SIDES, type Amount } from '../../kubernetes/objects/amount';
import { formatTitle } from '../../kubernetes/objects/objects';
import { childOrigin } from '../../kubernetes/objects/origin';
import { type Container, isWritten } from '../../kubernetes/objects/pod';
import { CONTAINER_RESOURCES } from '../../kubernetes/objects/resource-names';
import { computeRolloutSurge, type Prediction } from '../../kubernetes/predict';
import { smallest, largest } from '../../kubernetes/quantity';
import { computeDemands, type Demand } from '../../kubernetes/quota/charges';
import { getQuotaKeySide, getQuotaKeyResource } from '../../kubernetes/quota/keys';
import { toFixText, roundDownForFix, roundUpForFix } from '../../kubernetes/round-values';
import { scaleTo } from '../causes';
import { decisionFix, type Fix, unsafeFix, set, type FixContext } from '../fix';
import type { CountedObjects } from './overruns';

/** A pod's largest containers are the likeliest to have been raised, so only those are offered. */
const MAX_LOWERED_CONTAINERS = 2;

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

/** Raises the exceeded lines, and any other line of the same quotas that has no room for a rolling update. */
export function raiseQuotaForRollout(exceeded: readonly Need[], context: QuotaContext): Fix {
  const quotas = [...new Set(exceeded.map(({ demand }) => demand.quota))];
  const needs = quotas.flatMap((quota) =>
    [...quota.hard].flatMap(([key, hard]) => {
      const demand = { quota, key, hard };
      const total = context.quotaTotals.under(quota).total(key).nanos;
      const surge = findLargestSurge(context, demand);
      const allowed = hard.quantity?.nanos;
      const overrun = exceeded.find((need) => need.demand.hard === hard);
      const blocksRollout = allowed !== undefined && total <= allowed && allowed < total + surge;
      return overrun || blocksRollout ? [{ demand, surge, needed: largest(total + surge, overrun?.needed) }] : [];
    }),
  );
  return raiseQuota(needs, needs.some(({ surge }) => surge > 0n) ? ', with room for a rolling update' : '');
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

/** Returns fixes that each lower one container's values until the present number of replicas fits. */
export function lowerValuesToFit(subject: Subject, context: QuotaContext, counting: CountedObjects): Fix[] {
  const { prediction } = subject;
  const { admission, replicas } = prediction;
  if (!admission || !replicas) return [];
  const excesses = listRooms(subject, context, counting).flatMap((room): Excess[] => {
    const { key, each } = room.demand;
    const nanos = each.nanos - computeHighestCharge(prediction, room, replicas);
    return nanos > 0n ? [{ side: getQuotaKeySide(key), resource: getQuotaKeyResource(key), nanos }] : [];
  });
  const [first] = excesses;
  if (!first || !excesses.every(({ resource }) => CONTAINER_RESOURCES.includes(resource))) return [];
  const getSize = (container: Container): bigint => getValue(container, first) ?? 0n;
  return listContributingContainers(admission.pod, first.side, first.resource)
    .filter(isWritten)
    .sort((left, right) => Number(getSize(right) - getSize(left)))
    .flatMap((container) => lowerContainer(container, excesses))
    .slice(0, MAX_LOWERED_CONTAINERS);
}

/** The amount by which a pod's total request or limit is too high. */
interface Excess {
  readonly side: Side;
  readonly resource: string;
  readonly nanos: bigint;
}

function getValue({ resources }: Container, { side, resource }: Omit<Excess, 'nanos'>): bigint | undefined {
  return resources[side].get(resource)?.quantity?.nanos;
}

function lowerContainer(container: Container, excesses: readonly Excess[]): Fix[] {
  if (excesses.some((excess) => (getValue(container, excess) ?? 0n) <= excess.nanos)) return [];
  const changes = [...groupBy(excesses, ({ resource }) => resource)].flatMap(([resource, ofResource]) => {
    const [request, limit] = SIDES.map((side) => {
      const value = getValue(container, { side, resource });
      const excess = largest(0n, ...ofResource.map((item) => (item.side === side ? item.nanos : 0n)));
      return value !== undefined && excess > 0n ? roundDownForFix(resource, value - excess) : value;
    });
    // A request follows a limit that falls below it.
    const lowered = { requests: request && smallest(request, limit || undefined), limits: limit };
    return SIDES.flatMap((side) => {
      const nanos = lowered[side];
      const isChanged = nanos !== undefined && nanos !== getValue(container, { side, resource });
      return isChanged ? [{ side, resource, text: toFixText(resource, nanos) }] : [];
    });
  });
  const phrases = changes.map(({ side, resource, text }) => `${nameValue(resource, side)} to ${text}`);
  const edits = changes.map(({ side, resource, text }) =>
    set(childOrigin(container.resources.origin, side, resource), text),
  );
  return [{ ...unsafeFix(`Lower ${container.name}'s ${joinWords(phrases)}`, ...edits), interactiveOnly: true }];
}
