import { getOrCreate } from '../../base/collections';
import type { Memo } from '../../base/memo';
import type { QuotaUse } from '../../capacity/capacity';
import type { Subject } from '../../capacity/predictions';
import { getApplyGroupKey, type QuotaTotals } from '../../capacity/quota-totals';
import { getNanos, type Contribution } from '../../capacity/totals';
import { joinWords, plural } from '../../kubernetes/formatting';
import type { Amount } from '../../kubernetes/objects/amount';
import {
  formatTitle,
  getNameOrigin,
  getOperator,
  type KubernetesObject,
  type ResourceQuota,
} from '../../kubernetes/objects/objects';
import type { Origin } from '../../kubernetes/objects/origin';
import { isEstimate } from '../../kubernetes/predict';
import { UNIT } from '../../kubernetes/quantity';
import { computeTotalDemand } from '../../kubernetes/quota/charges';
import { getQuotaKeyResource, getQuotaKeySide } from '../../kubernetes/quota/keys';
import { getPolicyName } from '../../targets/policy/effective-policy';
import { findLargestValue, findReplicasField, withAutoscaledCount } from '../causes';
import { cite } from '../citations';
import { withoutEstimates } from '../estimates';
import { deploymentWith, quotaWith, toExample } from '../examples';
import { decisionFix, set } from '../fix';
import { explainPodTotal } from '../pod-totals';
import { CAPACITY_TRAITS, requireFacts, type Finding, type Rule } from '../rule';
import {
  qualifyDefaults,
  qualifyPodCount,
  qualifyPolicyLink,
  withAssumption,
  PENDING_WITHOUT_VOLUME,
} from '../uncertainty';
import {
  countFitting,
  describeCharge,
  describeLines,
  findOverruns,
  findTightest,
  getPodNoun,
  listCauses,
  MOST_CONSUMERS,
  type Overrun,
  describePodCharge,
  qualifyEstimatedTotal,
  describeQuotaAmount,
  describeLargestTypo,
} from './overruns';
import { raiseQuota, scaleToFit, lowerValuesToFit, raiseQuotaToFinish } from './quota-fixes';

/** The quota keys that count finished objects, and what they count. The key `pods` leaves finished pods out. */
const NOUNS: Readonly<Record<string, string>> = { 'count/jobs.batch': 'Job', 'count/pods': 'pod' };

/** Reports a CronJob whose next run is rejected once the finished Jobs or pods that are kept fill a quota. */
function checkJobHistory(subject: Subject, quotaTotals: QuotaTotals, memo: Memo): Finding | undefined {
  const { object, demands, replicas } = subject.prediction;
  const history = object.type === 'workload' ? object.history : undefined;
  if (!history?.value || !replicas) return undefined;
  for (const demand of demands) {
    const { quota, key, hard } = demand;
    const [noun, kept] = [NOUNS[key], countKept(object, key)];
    if (!noun || !kept || !hard.quantity) continue;
    const [allowed, run] = [
      Number(hard.quantity.nanos / UNIT),
      Number(computeTotalDemand(demand, replicas).nanos / UNIT),
    ];
    const others = Math.max(0, memo.once(createObjectCounter, quotaTotals)(quota, key) - kept);
    if (kept + others + run <= allowed) continue;
    // `fitting` is the highest history limit that still leaves room for the next run.
    const fitting = Math.floor((allowed - others - run) / (kept / history.value));
    const lower = decisionFix(`Set successfulJobsHistoryLimit to ${fitting}`, set(history.origin, fitting));
    const beside = others > 0 ? `, other objects account for ${others} more` : '';
    return {
      key: 'history',
      origin: history.written ? history.origin : getNameOrigin(object),
      message: `This CronJob will stop running: it keeps ${plural(kept, `finished ${noun}`)}${beside}, and ${cite(subject, quota)} allows ${key}: ${hard.text}.`,
      excess: { objects: kept + others + run - allowed },
      uncertain: true,
      assumptions: [qualifyPolicyLink(subject, quota) ?? []].flat(),
      related: [{ origin: hard.origin, message: 'This quota also counts finished objects.' }],
      fixes: () => [
        ...(fitting >= 0 ? [lower] : []),
        raiseQuota([{ demand, needed: BigInt(kept + others + run) * UNIT }]),
      ],
    };
  }
  return undefined;
}

function countKept(object: KubernetesObject, key: string): number | undefined {
  const history = object.type === 'workload' ? object.history : undefined;
  return history && (history.value ?? 0) * (key === 'count/pods' ? (history.podsEach ?? 1) : 1);
}

/** Returns a caching counter of the objects that exist between runs: the CronJobs' history, and all other objects. */
function createObjectCounter(quotaTotals: QuotaTotals): (quota: ResourceQuota, key: string) => number {
  const countObjects = (consumer: Contribution, key: string): number => {
    const { object } = consumer.targetObject;
    const charged = Number((consumer.usage.get(key)?.nanos ?? 0n) / UNIT);
    if (charged === 0 || object.kind !== 'CronJob') return charged;
    return quotaTotals.findSubject(consumer)?.prediction.replicas ? (countKept(object, key) ?? 0) : 0;
  };
  const counts = new Map<ResourceQuota, Record<string, number>>();
  return (quota, key) =>
    (getOrCreate(counts, quota, (): Record<string, number> => ({}))[key] ??= quotaTotals
      .under(quota)
      .counted()
      .reduce((sum, consumer) => sum + countObjects(consumer, key), 0));
}

const SAME_CLUSTER = 'Assumes that the objects that share this quota all run in one cluster at the same time.';

interface ObjectOverrun {
  readonly finding: Finding;
  /** The lines that the finding is about. */
  readonly overruns: readonly Overrun[];
  /** Every line that is exceeded when the other objects are counted too. */
  readonly together: readonly Overrun[];
}

/** Reports an object that does not fit a quota, either by itself or together with the other objects. */
function checkObject(subject: Subject, quotaTotals: QuotaTotals): ObjectOverrun | undefined {
  const { prediction } = subject;
  if (prediction.object.uncharged) return undefined;
  // With an unknown count, one pod that does not fit is worth a warning.
  const replicas = prediction.replicas ?? 1;
  const together = findOverruns(subject, quotaTotals, replicas, 'all');
  if (together.length === 0) return undefined;
  const alone = findOverruns(subject, quotaTotals, replicas, 'alone');
  const qualify = (overrun: Overrun): string | undefined =>
    qualifyCharge(subject, overrun) ?? (alone.length > 0 ? undefined : qualifyTotal(subject, overrun));
  const overruns = alone.length > 0 ? alone : together;
  // An overrun that is certain is reported in preference to a tighter one that rests on an assumption.
  const overrun =
    findTightest(overruns.filter((candidate) => !qualify(candidate) && !isOfEphemeralVolumes(candidate))) ??
    findTightest(overruns);
  if (!overrun) return undefined;
  const { excess, related } = describeLines(together);
  const description =
    alone.length > 0 ? describeOwnOverrun(subject, overrun) : describeJointOverrun(subject, overrun, replicas);
  const finding: Finding = {
    origin: findMainCause(subject, overrun),
    causes: listCauses(subject, [overrun, ...overruns]),
    message: isOfEphemeralVolumes(overrun) ? `${description} ${PENDING_WITHOUT_VOLUME}` : description,
    uncertain: isOfEphemeralVolumes(overrun),
    excess: { ...excess, refused: 1 - Math.min(...together.map(countFitting)) / replicas },
    isHidden: prediction.rejected,
    related,
    fixes: (context) => [
      ...scaleToFit(subject, context, 'all'),
      ...(alone.length > 0 ? scaleToFit(subject, context, 'alone') : []),
      ...lowerValuesToFit(subject, context, 'all'),
      raiseQuotaToFinish(subject, together, context),
    ],
  };
  return { finding: withAssumption(withAutoscaledCount(finding, subject), qualify(overrun)), overruns, together };
}

/** Returns why the object's own charge may not be rejected, or undefined if it certainly is. */
function qualifyCharge(subject: Subject, { demand, hard }: Overrun): string | undefined {
  const isOfPods = demand.once.nanos <= hard && demand.each.nanos > 0n;
  return (
    qualifyPolicyLink(subject, demand.quota) ??
    (isOfPods ? (qualifyPodCount(subject) ?? qualifyDefaults(subject)) : undefined)
  );
}

function isOfEphemeralVolumes({ demand: { claims } }: Overrun): boolean {
  return claims.length > 0 && claims.every(({ ephemeral }) => ephemeral);
}

/** A total is certain only if objects that are certainly applied together exceed the line by themselves. */
function qualifyTotal(subject: Subject, { demand, totals, hard }: Overrun): string | undefined {
  const applyGroup = getApplyGroupKey(subject);
  const isCertain = applyGroup !== undefined && totals.subtotal(applyGroup, demand.key) > hard;
  if (isCertain) return undefined;
  const isTogether =
    applyGroup !== undefined &&
    totals.consumers(demand.key, MOST_CONSUMERS).every((consumer) => consumer.subtotal === applyGroup);
  const apart = isTogether ? undefined : SAME_CLUSTER;
  // The checker already adds the subject's own estimate to each of its findings.
  return isEstimate(subject.prediction) ? apart : (qualifyEstimatedTotal(totals, demand.key) ?? SAME_CLUSTER);
}

function findMainCause(subject: Subject, overrun: Overrun): Origin {
  const { object, replicas = 0, admission } = subject.prediction;
  const { key, claims, each } = overrun.demand;
  const claim = object.type === 'claim' ? object.spec : claims[0];
  const count = replicas > 1 ? findReplicasField(subject) : undefined;
  if (count && each.nanos > 0n && each.nanos <= overrun.hard) return count;
  const resource = getQuotaKeyResource(key);
  const inPod = admission && findLargestValue(admission.pod, getQuotaKeySide(key), resource);
  return (resource === 'storage' ? claim?.requests.get(resource) : inPod?.amount)?.origin ?? getNameOrigin(object);
}

function describeOwnOverrun(subject: Subject, overrun: Overrun): string {
  const { object, replicas = 1 } = subject.prediction;
  const { quota, key, hard, each, once } = overrun.demand;
  const allows = `${cite(subject, quota)} allows ${key}: ${hard.text}`;
  if (each.nanos === 0n)
    return `${formatTitle(object)} is rejected: it ${describeCharge(key, once, overrun.hard)}, and ${allows}.`;
  const charge = describePodCharge(subject.prediction, overrun.demand, overrun.hard);
  if (object.type === 'workload' && object.shape === 'pod') return `The pod is rejected: it ${charge}, and ${allows}.`;
  if (subject.prediction.replicas === undefined) return `No pod can be created: each ${charge}, and ${allows}.`;
  const fitting = countFitting(overrun);
  if (replicas === 1) return `The pod cannot be created: it ${charge}, and ${allows}.`;
  const share =
    fitting === 0 ? `None of the ${replicas}` : `${each.exact ? 'Only' : 'At most'} ${fitting} of ${replicas}`;
  return `${share} ${getPodNoun(object, replicas)} can be created: each ${charge}, and ${allows}.`;
}

function describeJointOverrun(subject: Subject, { demand, others, totals }: Overrun, replicas: number): string {
  const { quota, key, hard } = demand;
  const { prediction } = subject;
  const needed = describeQuotaAmount(key, computeTotalDemand(demand, replicas).nanos);
  const needs = `${formatTitle(prediction.object)} needs ${needed} and other objects need ${describeQuotaAmount(key, others)}`;
  const isExplained = explainPodTotal(prediction.admission, getQuotaKeySide(key), getQuotaKeyResource(key)) !== '';
  const source = isExplained ? ` Each pod ${describePodCharge(prediction, demand)}.` : '';
  return `${needs}, but ${cite(subject, quota)} allows ${key}: ${hard.text}.${source}${describeLargestTypo(totals, key, prediction.object)}`;
}

const NAMED_CONSUMERS = 3;

/** Reports each exceeded line on the quota itself, with the figures of the target that needs the most. */
function* checkQuota(uses: readonly QuotaUse[]): Generator<Finding> {
  for (const [key, hard] of uses[0]?.quota.object.hard ?? []) {
    const findings = uses
      .filter(({ totals }) => hard.quantity && totals.total(key).nanos > hard.quantity.nanos)
      .sort((left, right) => Number(right.totals.total(key).nanos - left.totals.total(key).nanos))
      .flatMap((use) => describeLine(use, key, hard) ?? []);
    const finding = findings.find(({ uncertain }) => !uncertain) ?? findings[0];
    if (finding) yield finding;
  }
}

/** What one consumer's own finding says about a line of a quota. */
interface ConsumerCheck {
  readonly subject: Subject;
  readonly certain: boolean;
  readonly isHidden: boolean;
  readonly overrun: Overrun | undefined;
}

/** Checks a line's largest consumers. The finding on the quota is certain only if one of their findings is. */
function checkConsumers({ quota, namespace, totals }: QuotaUse, key: string, hard: Amount): ConsumerCheck[] {
  const isOfLine = ({ demand }: Overrun): boolean =>
    demand.hard === hard ||
    (demand.quota !== quota.object && getPolicyName(demand.quota) === getPolicyName(quota.object));
  const checks: ConsumerCheck[] = [];
  for (const consumer of [
    ...totals.consumers(key, MOST_CONSUMERS),
    ...totals.duplicateConsumers(key, MOST_CONSUMERS),
  ]) {
    const subject = namespace.findSubject(consumer);
    const overrun = subject && checkObject(subject, namespace);
    if (!overrun?.together.some(isOfLine) || !subject) continue;
    const certainSubject = withoutEstimates(subject);
    const withoutEstimate = certainSubject === subject ? overrun : checkObject(certainSubject, namespace);
    const certain =
      withoutEstimate !== undefined && !withoutEstimate.finding.uncertain && withoutEstimate.overruns.some(isOfLine);
    const isHidden = (withoutEstimate ?? overrun).finding.isHidden === true;
    checks.push({ subject, certain, isHidden, overrun: overrun.overruns.find(({ demand }) => demand.hard === hard) });
    if (certain && !isHidden) break;
  }
  return checks;
}

function describeLine(use: QuotaUse, key: string, hard: Amount): Finding | undefined {
  const { quota, totals } = use;
  const consumers = totals.consumerCount(key);
  const checks = checkConsumers(use, key, hard);
  const [first] = checks;
  if (!first) return undefined;
  const needed = totals.total(key).nanos;
  const describeNeed = (consumer: Contribution): string => {
    const { object } = consumer.targetObject;
    const part = getOperator(object) && consumer.podSet?.name ? ` (${consumer.podSet.name})` : '';
    return `${formatTitle(object)}${part} needs ${describeQuotaAmount(key, getNanos(consumer, key))}`;
  };
  const named = totals.consumers(key, MOST_CONSUMERS).slice(0, NAMED_CONSUMERS);
  const rest = consumers > named.length ? [`the rest is for ${plural(consumers - named.length, 'other object')}`] : [];
  const { replicas = 0, object } = first.subject.prediction;
  const detail =
    consumers === 1 && first.overrun && replicas > 1
      ? `Only ${countFitting(first.overrun)} of ${replicas} ${getPodNoun(object, replicas)} of ${formatTitle(object)} can be created`
      : joinWords([...named.map(describeNeed), ...rest]);
  const uncertain = !checks.some(({ certain }) => certain);
  return {
    key,
    origin: hard.origin,
    message: `The namespace needs ${describeQuotaAmount(key, needed, hard.quantity?.nanos)}, but this quota allows ${key}: ${hard.text}. ${detail}.${describeLargestTypo(totals, key)}`,
    excess: { amount: needed - (hard.quantity?.nanos ?? 0n) },
    uncertain,
    assumptions: uncertain ? [qualifyEstimatedTotal(totals, key) ?? []].flat() : [],
    isHidden: checks.every(({ isHidden }) => isHidden),
    related: named.map((consumer) => ({
      origin: getNameOrigin(consumer.targetObject.object),
      message: `${describeNeed(consumer)}.`,
    })),
    fixes: ({ memo }) => [
      raiseQuotaToFinish(first.subject, [{ demand: { quota: quota.object, key, hard }, needed }], {
        quotaTotals: use.namespace,
        memo,
      }),
    ],
  };
}

export const quotaExceeded: Rule = {
  id: 'quota-exceeded',
  severity: 'error',
  ...CAPACITY_TRAITS,
  summary: 'A quota has no room for an object, or for some of its pods.',
  wrongUnitEffect: 'As written, the value exceeds the quota.',
  reason:
    'Kubernetes creates pods until the quota is full, and rejects the rest. If each object fits but their sum does not, the finding is an error only when the objects are long-running and are certainly deployed together: in one file, one Helm release or overlay, or one configured target. Otherwise it is a warning. The rule also warns when the finished Jobs that a CronJob keeps will fill count/jobs.batch or count/pods.',
  example: toExample(quotaWith('{ requests.cpu: «2→10» }'), deploymentWith(8, '{ cpu: 1, memory: 1Gi }')),
  awaitsIndex: true,
  checkWithTotals: requireFacts(['quotaTotals', 'quotaUses'], function* (subject, { quotaTotals, quotaUses }, memo) {
    yield* checkQuota(quotaUses);
    const finding = checkObject(subject, quotaTotals)?.finding ?? checkJobHistory(subject, quotaTotals, memo);
    if (finding) yield finding;
  }),
};
