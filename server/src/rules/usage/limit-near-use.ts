import { largest } from '../../kubernetes/quantity';
import { displayExactly } from '../../kubernetes/units';
import { describeUse } from '../../usage/words';
import { USAGE_TRAITS, type Rule } from '../rule';
import { measuredExample, onMeasured } from './finding';
import { isLimitUnsafe } from './misfits';

export const limitNearUse: Rule = {
  id: 'limit-near-use',
  severity: 'warning',
  ...USAGE_TRAITS,
  summary: 'A memory limit is near the measured peak, or near the limit at which the container was killed.',
  reason:
    'Above its limit a container is killed, and a short spike is in no sample. This is reported where the peak is above 90% of the limit, and after a kill until the limit is a quarter higher.',
  example: measuredExample(
    'memory: { peak: 380Mi, kills: 1, limit: 512Mi }',
    ['{ cpu: 100m, memory: 448Mi }', '{ memory: 512Mi }'],
    '512Mi',
    '640Mi',
  ),
  together: onMeasured('limits', (sized) => {
    const { advice, limit = 1n } = sized;
    if (advice.resource !== 'memory' || !isLimitUnsafe(sized)) return undefined;
    const { use, used = 0n, safeLimit = 0n } = advice;
    const shown = (nanos = 0n): string => displayExactly('memory', nanos);
    const share = used > limit ? 'above' : `${(used * 100n) / limit}% of`;
    const killed = use.limit === undefined ? 'was OOMKilled' : `was killed at a memory limit of ${shown(use.limit)}`;
    return {
      fact: use.kills ? killed : `${describeUse(advice)}, ${share} its limit of ${shown(limit)}`,
      consequence: `${use.kills ? '' : 'At the limit it is killed. '}It needs a limit of ${shown(advice.limit)}.`,
      isHarmful: limit <= largest(used, use.limit),
      excess: { amount: safeLimit - limit },
    };
  }),
};
