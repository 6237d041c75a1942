import { getOrCreate } from '../../base/collections';
import type { Memo } from '../../base/memo';
import type { QuotaUse } from '../../capacity/capacity';
import type { Subject } from '../../capacity/predictions';
import { appliedWith, type QuotaTotals } from '../../capacity/quota-totals';
import { nanosOf, type Contribution } from '../../capacity/totals';
import type { Amount } from '../../kubernetes/objects/amount';
import {
  nameOrigin,
  operatorOf,
  titleOf,
  type KubernetesObject,
  type ResourceQuota,
} from '../../kubernetes/objects/objects';
import type { Origin } from '../../kubernetes/objects/origin';
import { isEstimate } from '../../kubernetes/predict';
import { UNIT } from '../../kubernetes/quantity';
import { demanded } from '../../kubernetes/quota/charges';
import { resourceOfKey, sideOfKey } from '../../kubernetes/quota/keys';
import { listed, plural } from '../../kubernetes/units';
import { policyNameOf } from '../../targets/policy/named-policy';
import { heaviestValue, ownCountOf, scaleTo, withAutoscaledCount } from '../causes';
import { cite } from '../citations';
import { certainSubjectOf } from '../estimates';
import { deploymentWith, mended, quotaWith } from '../examples';
import { decision, set, type Fix } from '../fix';
import { CAPACITY_TRAITS, needing, type Finding, type Rule } from '../rule';
import { doubtAboutDefaults, doubtAboutLink, doubtAboutPods, withDoubt } from '../uncertainty';
import {
  amountOfKey,
  causesOf,
  chargeOf,
  estimatesAmong,
  excessOf,
  nounForPods,
  overrunsOf,
  quotaLines,
  raiseQuota,
  replicasThatFit,
  tightestOf,
  WITNESSES,
  type Overrun,
} from './overruns';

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

const APART = 'That holds only if they are all in one cluster at the same time.';

interface ObjectOverrun {
  readonly finding: Finding;
  /** The lines that the finding is about. */
  readonly overruns: readonly Overrun[];
  /** All the lines that run out, with the other objects counted. */
  readonly together: readonly Overrun[];
}

/** The finding on an object that does not fit a quota, alone or with the others. */
function overrunOnObject(subject: Subject, quotaTotals: QuotaTotals): ObjectOverrun | undefined {
  const { prediction } = subject;
  if (prediction.object.uncharged) return undefined;
  // With an unknown count, one pod that does not fit is worth a warning.
  const replicas = prediction.replicas ?? 1;
  const together = overrunsOf(subject, quotaTotals, replicas, 'all');
  if (together.length === 0) return undefined;
  const alone = overrunsOf(subject, quotaTotals, replicas, 'alone');
  const doubtOf = (overrun: Overrun): string | undefined =>
    doubtAboutCharge(subject, overrun) ?? (alone.length > 0 ? undefined : doubtAboutSum(subject, overrun));
  const overruns = alone.length > 0 ? alone : together;
  const overrun = tightestOf(overruns.filter((one) => !doubtOf(one))) ?? tightestOf(overruns);
  if (!overrun) return undefined;
  const finding: Finding = {
    origin: originToBlame(subject, overrun),
    causes: causesOf(subject, [overrun, ...overruns]),
    message: alone.length > 0 ? aloneMessage(subject, overrun) : sumMessage(subject, overrun, replicas),
    excess: { ...excessOf(together), refused: 1 - Math.min(...together.map(replicasThatFit)) / replicas },
    latent: prediction.refused,
    doubt: alone.length > 0 || isEstimate(prediction) ? undefined : estimatesAmong(overrun.totals, overrun.demand.key),
    related: quotaLines(together),
    fixes: () => [
      ...scaleDown(subject, together),
      ...(alone.length > 0 ? scaleDown(subject, alone) : []),
      raiseQuota(together),
    ],
  };
  return { finding: withDoubt(withAutoscaledCount(finding, subject), doubtOf(overrun)), overruns, together };
}

function doubtAboutCharge(subject: Subject, { demand, hard }: Overrun): string | undefined {
  const isOfPods = demand.once.nanos <= hard && demand.each.nanos > 0n;
  const isEphemeral = demand.claims.length > 0 && demand.claims.every(({ ephemeral }) => ephemeral);
  return (
    doubtAboutLink(subject, demand.quota) ??
    (isOfPods ? (doubtAboutPods(subject) ?? doubtAboutDefaults(subject)) : undefined) ??
    (isEphemeral ? 'The pods are created, and stay Pending without their volumes.' : undefined)
  );
}

function doubtAboutSum(subject: Subject, { demand, totals, hard }: Overrun): string | undefined {
  const companions = appliedWith(subject);
  const isCertain = companions !== undefined && totals.subtotal(companions, demand.key) > hard;
  if (isCertain) return undefined;
  const isTogether =
    companions !== undefined && totals.consumers(demand.key, WITNESSES).every((one) => one.subtotal === companions);
  const apart = isTogether ? undefined : APART;
  // Its own estimate is named with each of its findings.
  return isEstimate(subject.prediction) ? apart : (estimatesAmong(totals, demand.key) ?? APART);
}

function originToBlame(subject: Subject, overrun: Overrun): Origin {
  const { object, replicas = 0, admission } = subject.prediction;
  const { key, claims, each } = overrun.demand;
  const claim = object.type === 'claim' ? object.spec : claims[0];
  const count = replicas > 1 ? ownCountOf(subject) : undefined;
  if (count && each.nanos > 0n && each.nanos <= overrun.hard) return count;
  const resource = resourceOfKey(key);
  const inPod = admission && heaviestValue(admission.pod, sideOfKey(key), resource);
  return (resource === 'storage' ? claim?.requests.get(resource) : inPod?.amount)?.origin ?? nameOrigin(object);
}

function aloneMessage(subject: Subject, overrun: Overrun): string {
  const { object, replicas = 1 } = subject.prediction;
  const { quota, key, hard, each, once } = overrun.demand;
  const allows = `${cite(subject, quota)} allows ${key}: ${hard.text}`;
  if (each.nanos === 0n)
    return `${titleOf(object)} is refused: it ${chargeOf(key, once, overrun.hard)}, and ${allows}.`;
  const charge = chargeOf(key, each, overrun.hard);
  if (object.type === 'workload' && object.shape === 'pod') return `The pod is refused: it ${charge}, and ${allows}.`;
  if (subject.prediction.replicas === undefined) return `No pod can be created: each ${charge}, and ${allows}.`;
  const fitting = replicasThatFit(overrun);
  const share = `${fitting === 0 ? '' : each.exact ? 'Only ' : 'At most '}${fitting} of ${replicas}`;
  return `${share} ${nounForPods(object, replicas)} can be created: each ${charge}, and ${allows}.`;
}

function sumMessage(subject: Subject, { demand, others }: Overrun, replicas: number): string {
  const { quota, key, hard } = demand;
  const own = amountOfKey(key, demanded(demand, replicas).nanos);
  return `${cite(subject, quota)} allows ${key}: ${hard.text}, but this needs ${own} and other objects need ${amountOfKey(key, others)}.`;
}

function scaleDown(subject: Subject, overruns: readonly Overrun[]): Fix[] {
  return scaleTo(subject, Math.min(...overruns.map(replicasThatFit)));
}

const NAMED_CONSUMERS = 3;

/** One finding for each line of a quota that runs out, from the target that needs the most of it. */
function* overrunsOnQuota(uses: readonly QuotaUse[]): Generator<Finding> {
  for (const [key, hard] of uses[0]?.quota.object.hard ?? []) {
    const findings = uses
      .filter(({ totals }) => hard.quantity && totals.total(key).nanos > hard.quantity.nanos)
      .sort((left, right) => Number(right.totals.total(key).nanos - left.totals.total(key).nanos))
      .flatMap((use) => describe(use, key, hard) ?? []);
    const finding = findings.find(({ uncertain }) => !uncertain) ?? findings[0];
    if (finding) yield finding;
  }
}

/** What one consumer's own finding says about a line. */
interface Verdict {
  readonly subject: Subject;
  readonly certain: boolean;
  readonly latent: boolean;
  readonly overrun: Overrun | undefined;
}

/** The line is as sure as the surest of its consumers' own findings, which weigh links and rival definitions. */
function verdictsOn({ quota, namespace, totals }: QuotaUse, key: string, hard: Amount): Verdict[] {
  const isOfLine = ({ demand }: Overrun): boolean =>
    demand.hard === hard ||
    (demand.quota !== quota.object && policyNameOf(demand.quota) === policyNameOf(quota.object));
  const verdicts: Verdict[] = [];
  for (const witness of [...totals.consumers(key, WITNESSES), ...totals.rivalConsumers(key, WITNESSES)]) {
    const subject = namespace.subjectOf(witness);
    const own = subject && overrunOnObject(subject, namespace);
    if (!own?.together.some(isOfLine) || !subject) continue;
    const sure = certainSubjectOf(subject);
    const anyway = sure === subject ? own : overrunOnObject(sure, namespace);
    const certain = anyway !== undefined && !anyway.finding.uncertain && anyway.overruns.some(isOfLine);
    const latent = (anyway ?? own).finding.latent === true;
    verdicts.push({ subject, certain, latent, overrun: own.overruns.find(({ demand }) => demand.hard === hard) });
    if (certain && !latent) break;
  }
  return verdicts;
}

function describe(use: QuotaUse, key: string, hard: Amount): Finding | undefined {
  const { quota, totals } = use;
  const consumers = totals.consumerCount(key);
  const verdicts = verdictsOn(use, key, hard);
  const [first] = verdicts;
  if (!first) return undefined;
  const needed = totals.total(key).nanos;
  const needs = (one: Contribution): string => {
    const { object } = one.targetObject;
    const part = operatorOf(object) && one.podSet?.name ? ` (${one.podSet.name})` : '';
    return `${titleOf(object)}${part} needs ${amountOfKey(key, nanosOf(one, key))}`;
  };
  const named = totals.consumers(key, WITNESSES).slice(0, NAMED_CONSUMERS);
  const rest = consumers > named.length ? [`${consumers - named.length} more`] : [];
  const { replicas = 0, object } = first.subject.prediction;
  const detail =
    consumers === 1 && first.overrun && replicas > 1
      ? `${replicasThatFit(first.overrun)} of ${replicas} ${nounForPods(object, replicas)} of ${titleOf(object)} can be created`
      : listed([...named.map(needs), ...rest]);
  return {
    key,
    origin: hard.origin,
    message: `${key}: ${hard.text} is less than the ${amountOfKey(key, needed, hard.quantity?.nanos)} asked for: ${detail}.`,
    excess: { amount: needed - (hard.quantity?.nanos ?? 0n) },
    uncertain: !verdicts.some(({ certain }) => certain),
    doubt: estimatesAmong(totals, key),
    latent: verdicts.every(({ latent }) => latent),
    related: named.map((one) => ({
      origin: nameOrigin(one.targetObject.object),
      message: `${needs(one)}.`,
    })),
    fixes: () => [raiseQuota([{ demand: { quota: quota.object, key, hard }, needed }])],
  };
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
