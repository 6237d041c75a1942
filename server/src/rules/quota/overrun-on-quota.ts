import type { QuotaUse } from '../../capacity/capacity';
import type { Subject } from '../../capacity/predictions';
import { nanosOf, type Contribution } from '../../capacity/totals';
import type { Amount } from '../../kubernetes/objects/amount';
import { nameOrigin, operatorOf, titleOf } from '../../kubernetes/objects/objects';
import { listed } from '../../kubernetes/units';
import { policyNameOf } from '../../targets/policy/named-policy';
import { certainSubjectOf } from '../estimates';
import type { Finding } from '../rule';
import { overrunOnObject } from './overrun-on-object';
import {
  amountOfKey,
  estimatesAmong,
  nounForPods,
  raiseQuota,
  replicasThatFit,
  WITNESSES,
  type Overrun,
} from './overruns';

const NAMED_CONSUMERS = 3;

/** One finding for each line of a quota that runs out, from the target that needs the most of it. */
export function* overrunsOnQuota(uses: readonly QuotaUse[]): Generator<Finding> {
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
