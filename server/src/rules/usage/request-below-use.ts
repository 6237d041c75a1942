import { displayExactly } from '../../kubernetes/units';
import { describeUse } from '../../usage/words';
import { USAGE_TRAITS, type Rule } from '../rule';
import { measuredExample, onMeasured } from './finding';
import { isUnderRequested } from './misfits';

const CONSEQUENCES = {
  cpu: 'It is slowed whenever its node is busy.',
  memory: 'It is among the first evicted when its node runs short.',
};

export const requestBelowUse: Rule = {
  id: 'request-below-use',
  severity: 'warning',
  ...USAGE_TRAITS,
  summary: 'A container was measured to use more than it requests.',
  reason:
    'The scheduler fills a node by requests, so what is used beyond them may not be there. This is reported where use is a tenth above the request, and at least 25m CPU or 16Mi.',
  example: measuredExample('memory: { peak: 300Mi }', ['{ cpu: 200m, memory: 128Mi }'], '128Mi', '352Mi'),
  together: onMeasured('requests', (sized) => {
    const { advice, request } = sized;
    if (!isUnderRequested(sized)) return undefined;
    return {
      fact: `${describeUse(advice)} and requests only ${displayExactly(advice.resource, request)}`,
      consequence: CONSEQUENCES[advice.resource],
      excess: { amount: (advice.used ?? 0n) - request },
    };
  }),
};
