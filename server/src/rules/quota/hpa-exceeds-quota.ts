import { titleOf } from '../../kubernetes/objects/objects';
import { resourceOfKey, sideOfKey } from '../../kubernetes/quota/keys';
import { cite } from '../citations';
import { doubtAboutLink, withDoubt } from '../doubts';
import { assumptionOf } from '../estimates';
import { autoscalerWith, deploymentWith, mended, quotaWith } from '../examples';
import { set, unsafe } from '../fix';
import { valuesOf } from '../places';
import { needing, type Rule } from '../rule';
import { chargeOf, overrunsOf, quotaLines, raiseQuota, replicasThatFit, tightestOf } from './overruns';

export const hpaExceedsQuota: Rule = {
  id: 'hpa-exceeds-quota',
  severity: 'warning',
  summary: "An autoscaler's maximum does not fit the quota.",
  reason:
    'The autoscaler asks for the pods just when the load needs them, and the quota refuses them. Other workloads are counted at their usual size.',
  example: mended(
    [quotaWith('{ requests.cpu: 4 }'), deploymentWith(2, '{ cpu: 1, memory: 1Gi }'), autoscalerWith(10)],
    'maxReplicas: 10',
    'maxReplicas: 4',
  ),
  together: needing(['scaled', 'quotaTotals'], function* (subject, { scaled, quotaTotals }) {
    const { object } = subject.prediction;
    if (object.type !== 'autoscaler') return;
    const { max, min } = object;
    const { value: most, origin } = max;
    if (most === undefined || !max.written) return;
    const definitions = scaled.map((workload) => ({
      workload,
      overruns: overrunsOf(workload, quotaTotals, workload.prediction.successor ? 0 : most, 'lasting').filter(
        ({ demand }) => demand.each.nanos > 0n,
      ),
    }));
    const [first] = definitions;
    const overrun = first && tightestOf(first.overruns);
    if (!overrun || definitions.some(({ overruns }) => overruns.length === 0)) return;
    const { quota, key, each, hard } = overrun.demand;
    const fitting = replicasThatFit(overrun);
    const lower = unsafe(`Set ${String(origin.path.at(-1))} to ${fitting}`, set(origin, fitting));
    const finding = {
      origin,
      message: `${cite(first.workload, quota)} has room for ${fitting} of the ${most} replicas that ${titleOf(first.workload.prediction.object)} may scale to: each ${chargeOf(key, each)}, and it allows ${key}: ${hard.text}.`,
      causes: valuesOf(first.workload.prediction, sideOfKey(key), resourceOfKey(key)),
      related: quotaLines(first.overruns),
      fixes: () => [...(fitting >= Math.max(1, min.value ?? 1) ? [lower] : []), raiseQuota(first.overruns)],
    };
    yield withDoubt(finding, doubtAboutLink(first.workload, quota) ?? assumptionOf(first.workload.prediction));
  }),
};
