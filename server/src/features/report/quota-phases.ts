import { NOTHING } from '../../kubernetes/objects/amount';
import { rolloutOf, type Prediction } from '../../kubernetes/predict';
import { demanded, demandsOn } from '../../kubernetes/quota/charges';
import type { QuotaUse } from '../quota-usage';
import type { Part } from './bars';

export type Phase = 'steady' | 'rollout' | 'autoscaled';

/** What each consumer asks of one key: as written, with every rollout surging at once, or with every autoscaler at its maximum. */
export function partsOf({ quota, ledger }: QuotaUse, key: string, phase: Phase): Part[] {
  return ledger.consumers(key).map(({ member, prediction, usage }) => {
    const pods = podsIn(prediction, phase);
    const demands = pods === undefined ? [] : demandsOn(quota.object, prediction.object, prediction.admission);
    const demand = demands.find((one) => one.key === key);
    return { member, total: demand ? demanded(demand, pods) : (usage.get(key) ?? NOTHING) };
  });
}

/** Undefined when the phase changes nothing. */
function podsIn(prediction: Prediction, phase: Phase): number | undefined {
  const { replicas = 0, autoscaler } = prediction;
  const surge = phase === 'rollout' ? rolloutOf(prediction)?.surge : undefined;
  const most = phase === 'autoscaled' ? autoscaler?.max.value : undefined;
  return surge ? replicas + surge : most;
}
