import type { Ledger, Share } from '../../capacity/totals';
import type { Amount } from '../../kubernetes/objects/amount';
import { titleOf, type ResourceQuota } from '../../kubernetes/objects/objects';
import { listed } from '../../kubernetes/units';
import type { Member } from '../../targets/target-object';
import { nameOrigin } from '../places';
import { subjectOf, type Finding, type Subject } from '../rule';
import { overrunOnObject } from './overrun-on-object';
import { amountOfKey, nounForPods, overrunsOf, raiseQuota, replicasThatFit, type Overrun } from './overruns';

const NAMED_CONSUMERS = 3;
/** How many consumers are asked whether their own finding is an error. */
const WITNESSES = 20;

/** One finding for each line of a quota that runs out, from the target that needs the most of it. */
export function* overrunsOnQuota(subject: Subject, quota: Member<ResourceQuota>): Generator<Finding> {
  const ledgers = subject.sums.everywhere(quota).map(({ ledger }) => ledger);
  for (const [key, hard] of quota.object.hard) {
    const findings = ledgers
      .filter((ledger) => hard.quantity && ledger.total(key).nanos > hard.quantity.nanos)
      .sort((left, right) => Number(right.total(key).nanos - left.total(key).nanos))
      .flatMap((ledger) => describe(subject, quota.object, key, hard, ledger) ?? []);
    const finding = findings.find(({ uncertain }) => !uncertain) ?? findings[0];
    if (finding) yield finding;
  }
}

function describe(
  world: Subject,
  quota: ResourceQuota,
  key: string,
  hard: Amount,
  ledger: Ledger,
): Finding | undefined {
  const consumers = ledger.consumers(key);
  // The line is as sure as the surest of its consumers' own findings, which weigh links and rival definitions.
  const verdicts = [...ledger.refused(key).slice(0, WITNESSES), ...consumers.slice(0, WITNESSES)].flatMap(
    ({ member }) => {
      const subject = subjectOf(member, world);
      const own = overrunOnObject(subject);
      const rivals = subject.setting.definitions.get(quota)?.rivals ?? [];
      const isOfLine = ({ demand }: Overrun): boolean =>
        demand.hard === hard || (demand.quota !== quota && rivals.includes(demand.quota));
      if (!own || !overrunsOf(subject, subject.prediction.replicas ?? 1, 'all').some(isOfLine)) return [];
      return [
        {
          ...own.finding,
          certain: !own.finding.uncertain && own.overruns.some(isOfLine),
          overrun: own.overruns.find(({ demand }) => demand.hard === hard),
          subject,
        },
      ];
    },
  );
  const [first] = verdicts;
  if (!first) return undefined;
  const needed = ledger.total(key).nanos;
  const share = ({ usage }: Share): string => amountOfKey(key, usage.get(key)?.nanos ?? 0n);
  const named = consumers.slice(0, NAMED_CONSUMERS);
  const rest = consumers.length > named.length ? [`${consumers.length - named.length} more`] : [];
  const { replicas = 0, object } = first.subject.prediction;
  const detail =
    consumers.length === 1 && first.overrun && replicas > 1
      ? `${replicasThatFit(first.overrun)} of ${replicas} ${nounForPods(object, replicas)} of ${titleOf(object)} can be created`
      : listed([...named.map((one) => `${titleOf(one.member.object)} needs ${share(one)}`), ...rest]);
  return {
    origin: hard.origin,
    message: `${key}: ${hard.text} is less than the ${amountOfKey(key, needed)} asked for: ${detail}.`,
    uncertain: !verdicts.some(({ certain }) => certain),
    latent: verdicts.every(({ latent }) => latent),
    related: named.map((one) => ({
      origin: nameOrigin(one.member.object),
      message: `${titleOf(one.member.object)} needs ${share(one)}.`,
    })),
    fixes: () => [raiseQuota([{ demand: { quota, key, hard }, needed }])],
  };
}
