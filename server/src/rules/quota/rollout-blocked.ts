import { plural } from '../../kubernetes/formatting';
import { getNameOrigin, isDaemonSet } from '../../kubernetes/objects/objects';
import { childOrigin, parentOrigin } from '../../kubernetes/objects/origin';
import { computeRolloutSurge } from '../../kubernetes/predict';
import { findReplicasField, withAutoscaledCount } from '../causes';
import { cite } from '../citations';
import { deploymentWith, quotaWith, toExample } from '../examples';
import { decisionFix, set, type Fix, type FixContext } from '../fix';
import { CAPACITY_TRAITS, requireFacts, type Rule } from '../rule';
import { qualifyPolicyLink, withAssumption } from '../uncertainty';
import { describeLines, findOverruns, listCauses, describeQuotaAmount, describePodCharge } from './overruns';
import { lowerValuesToFit, raiseQuotaToFinish } from './quota-fixes';

export const rolloutBlocked: Rule = {
  id: 'rollout-blocked',
  severity: 'warning',
  ...CAPACITY_TRAITS,
  summary: 'A workload fits its quota today, but its next rolling update will hang.',
  reason:
    'A rolling update must either add a new pod or stop an old one first. With up to three replicas, the default maxUnavailable of 25% rounds down to 0, so the update hangs if the quota has no room for one more pod. A blue-green Argo Rollout, or a canary with traffic routing, needs room for a complete second set of pods.',
  example: toExample(quotaWith('{ requests.cpu: «2→3» }'), deploymentWith(2, '{ cpu: 1, memory: 1Gi }')),
  checkWithTotals: requireFacts(['quotaTotals'], function* (subject, { quotaTotals }) {
    const { prediction } = subject;
    const { object, podSet, replicas, rejected, demands } = prediction;
    const surgePods = demands.length > 0 ? computeRolloutSurge(prediction)?.needed : undefined;
    if (!surgePods || !podSet || !replicas || rejected) return;
    const overruns = findOverruns(subject, quotaTotals, replicas + surgePods, 'lasting');
    const [overrun] = overruns;
    if (!overrun || findOverruns(subject, quotaTotals, replicas, 'lasting').length > 0) return;
    const { quota, key, each } = overrun.demand;
    const left = describeQuotaAmount(key, overrun.hard - overrun.needed + each.nanos * BigInt(surgePods), each.nanos);
    const cause = podSet.rollingUpdate?.keepsOldPods
      ? `The next update will hang. It must start ${plural(surgePods, 'new pod')} while the old pods still run, and each pod`
      : 'The next rolling update will hang. maxUnavailable is 0, so the update needs an extra pod, which';
    const unavailable = podSet.rollingUpdate?.unavailableOrigin;
    // A DaemonSet may surge or take pods down, but not both.
    const noSurge =
      unavailable && isDaemonSet(object) ? [set(childOrigin(parentOrigin(unavailable), 'maxSurge'), 0)] : [];
    const title = `Set maxUnavailable to 1 (${describeDowntime(isDaemonSet(object), replicas)})`;
    const takeOneDown = (): Fix[] => (unavailable ? [decisionFix(title, set(unavailable, 1), ...noSurge)] : []);
    const listFixes = (context: FixContext): Fix[] => {
      const lowered = lowerValuesToFit(subject, context, 'lasting');
      const ownFixes = replicas > 1 ? [...takeOneDown(), ...lowered] : [...lowered, ...takeOneDown()];
      return [...ownFixes, raiseQuotaToFinish(subject, overruns, context)];
    };
    const finding = {
      origin: findReplicasField(subject) ?? getNameOrigin(object),
      message: `${cause} ${describePodCharge(prediction, overrun.demand)}. ${cite(subject, quota)} has ${left} left in ${key}.`,
      causes: [...listCauses(subject, overruns), ...(unavailable ? [{ origin: unavailable }] : [])],
      ...describeLines(overruns),
      fixes: listFixes,
    };
    yield withAssumption(withAutoscaledCount(finding, subject), qualifyPolicyLink(subject, quota));
  }),
};

/** Describes the cost of taking a pod down before its replacement is ready. */
function describeDowntime(isOnEachNode: boolean, replicas: number): string {
  if (isOnEachNode) return 'downtime on each node during an update';
  return replicas === 1
    ? 'downtime: the only pod stops during an update'
    : `1 of ${replicas} pods is down during an update`;
}
