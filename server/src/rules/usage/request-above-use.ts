import { displayExactly, listed, plural } from '../../kubernetes/units';
import { describeAmount, describeUse } from '../../usage/words';
import { USAGE_TRAITS, type Rule } from '../rule';
import { measuredExample, onMeasured } from './finding';
import { wasteIn } from './misfits';
import { savedBy } from './resize';

export const requestAboveUse: Rule = {
  id: 'request-above-use',
  severity: 'information',
  ...USAGE_TRAITS,
  summary: 'A request is far above what the container was measured to use.',
  reason:
    'Nodes and quotas hold what is requested for the pod, whether or not it is used. By default this is reported where half of the request is spare, and at least 100m CPU or 128Mi in each pod.',
  example: measuredExample('cpu: { p95: 200m }', ['{ cpu: 2, memory: 1Gi }'], 'cpu: 2', 'cpu: 200m'),
  together: onMeasured('requests', (sized) => {
    const { subject, advice, request } = sized;
    const { resource } = advice;
    const resizing = wasteIn(sized);
    const enough = resizing?.changes[0]?.to.request;
    if (!resizing || enough === undefined) return undefined;
    const pods = subject.prediction.replicas;
    const saved = describeAmount(resource, savedBy(subject, resizing, resource) * BigInt(pods ?? 1));
    const where = pods === undefined ? ' in each pod' : pods > 1 ? ` over ${plural(pods, 'pod')}` : '';
    const held = resizing.heldBy.length > 0 ? ` Less would not suit ${listed(resizing.heldBy)}.` : '';
    return {
      fact: `${describeUse(advice)} and requests ${displayExactly(resource, request)}`,
      consequence: `A request of ${displayExactly(resource, enough)} would save ${saved}${where}.${held}`,
      excess: { amount: request - enough },
    };
  }),
};
