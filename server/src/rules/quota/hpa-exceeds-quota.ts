import type { Subject } from '../../capacity/predictions';
import type { QuotaTotals } from '../../capacity/quota-totals';
import { formatTitle, type Autoscaler } from '../../kubernetes/objects/objects';
import { getQuotaKeyResource, getQuotaKeySide } from '../../kubernetes/quota/keys';
import { listValueFields } from '../causes';
import { cite } from '../citations';
import { listEstimateAssumptions } from '../estimates';
import { autoscalerWith, deploymentWith, quotaWith, toExample } from '../examples';
import { decisionFix, set } from '../fix';
import { CAPACITY_TRAITS, requireFacts, type Finding, type Rule } from '../rule';
import { qualifyPolicyLink, withAssumption } from '../uncertainty';
import {
  countFitting,
  describeLines,
  findOverruns,
  findTightest,
  getPodNoun,
  describeOthers,
  describePodCharge,
} from './overruns';
import { raiseQuota } from './quota-fixes';

export const hpaExceedsQuota: Rule = {
  id: 'hpa-exceeds-quota',
  severity: 'warning',
  ...CAPACITY_TRAITS,
  summary: "An autoscaler's maximum does not fit the quota.",
  reason:
    "The quota rejects the additional pods at the moment when the load requires them. Other workloads are counted without autoscaling. The rule also checks the maximum replica count in an operator's custom resource.",
  example: toExample(
    quotaWith('{ requests.cpu: 4 }'),
    deploymentWith(2, '{ cpu: 1, memory: 1Gi }'),
    autoscalerWith('«10→4»'),
  ),
  checkWithTotals: requireFacts(['scaled', 'quotaTotals'], function* (subject, { scaled, quotaTotals }) {
    const { object, podSet, autoscaler, replicas = 0 } = subject.prediction;
    if (object.type === 'autoscaler') yield* checkMaximum(object, scaled, quotaTotals);
    // An operator scales its own pods. If even the present pods do not fit, quota-exceeded reports that instead.
    else if (podSet?.mostPods && !autoscaler && findOverruns(subject, quotaTotals, replicas, 'all').length === 0)
      yield* checkMaximum({ min: podSet.count, max: podSet.mostPods }, [subject], quotaTotals);
  }),
};

function* checkMaximum(
  { min, max }: Pick<Autoscaler, 'min' | 'max'>,
  scaled: readonly Subject[],
  quotaTotals: QuotaTotals,
): Generator<Finding> {
  const { value: maxPods, origin, podsEach = 1 } = max;
  if (maxPods === undefined || !max.written) return;
  const definitions = scaled.map((workload) => ({
    workload,
    overruns: findOverruns(workload, quotaTotals, workload.prediction.successor ? 0 : maxPods, 'lasting').filter(
      ({ demand }) => demand.each.nanos > 0n,
    ),
  }));
  const [first] = definitions;
  const overrun = first && findTightest(first.overruns);
  if (!overrun || definitions.some(({ overruns }) => overruns.length === 0)) return;
  const { prediction } = first.workload;
  const { quota, key, hard } = overrun.demand;
  const fitting = countFitting(overrun);
  const lowered = Math.floor(fitting / podsEach);
  const lower = decisionFix(`Set ${String(origin.path.at(-1))} to ${lowered}`, set(origin, lowered));
  const finding = {
    origin,
    message: `${formatTitle(prediction.object)} may scale to ${maxPods} ${getPodNoun(prediction.object, maxPods)}, but ${cite(first.workload, quota)} has room for ${fitting > 0 ? `only ${fitting}` : 'none'}. Each pod ${describePodCharge(prediction, overrun.demand)}, and the quota allows ${key}: ${hard.text}${describeOthers(overrun)}.`,
    causes: listValueFields(prediction, getQuotaKeySide(key), getQuotaKeyResource(key)),
    ...describeLines(first.overruns),
    fixes: () => [...(lowered * podsEach >= Math.max(1, min.value ?? 1) ? [lower] : []), raiseQuota(first.overruns)],
  };
  const assumptions = listEstimateAssumptions(prediction);
  yield withAssumption({ ...finding, assumptions }, qualifyPolicyLink(first.workload, quota));
}
