import type { Subject } from '../../capacity/predictions';
import { appliedWith, type QuotaTotals } from '../../capacity/quota-totals';
import { nameOrigin, titleOf } from '../../kubernetes/objects/objects';
import type { Origin } from '../../kubernetes/objects/origin';
import { isEstimate } from '../../kubernetes/predict';
import { demanded } from '../../kubernetes/quota/charges';
import { resourceOfKey, sideOfKey } from '../../kubernetes/quota/keys';
import { cite } from '../citations';
import type { Fix } from '../fix';
import { heaviestValue } from '../places';
import type { Finding } from '../rule';
import { ownCountOf, scaleTo, withAutoscaledCount } from '../scale';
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

const APART = 'That holds only if they are all in one cluster at the same time.';

interface ObjectOverrun {
  readonly finding: Finding;
  /** The lines that the finding is about. */
  readonly overruns: readonly Overrun[];
  /** All the lines that run out, with the other objects counted. */
  readonly together: readonly Overrun[];
}

/** The finding on an object that does not fit a quota, alone or with the others. */
export function overrunOnObject(subject: Subject, quotaTotals: QuotaTotals): ObjectOverrun | undefined {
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
