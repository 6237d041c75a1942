import { displayExactly } from '../../kubernetes/units';
import { USAGE_TRAITS, type Rule } from '../rule';
import { measuredExample, onMeasured } from './finding';
import { isLimitUnsafe } from './misfits';

export const cpuThrottled: Rule = {
  id: 'cpu-throttled',
  severity: 'warning',
  ...USAGE_TRAITS,
  summary: 'A container was measured to be held back by its CPU limit.',
  reason:
    'Once it has used its limit, it waits for the next period of 100 ms, even on an idle node. By default this is reported from 25% of its periods, until the limit is raised or removed.',
  example: measuredExample(
    'cpu: { p95: 500m, throttled: 40, limit: 500m }',
    ['{ cpu: 500m, memory: 1Gi }', '{ cpu: 500m }'],
    '{ cpu: 500m }',
    '{ cpu: 750m }',
  ),
  together: onMeasured('limits', (sized) => {
    const { resource, use, safeLimit = 0n } = sized.advice;
    if (resource !== 'cpu' || !isLimitUnsafe(sized)) return undefined;
    const at = use.limit === undefined ? '' : ` at a limit of ${displayExactly(resource, use.limit)}`;
    return {
      fact: `was throttled in ${use.throttled ?? 0}% of its CPU periods${at}`,
      consequence: 'It waits even while its node is idle. Raise the limit, or remove it.',
      excess: { amount: safeLimit - (sized.limit ?? 0n) },
    };
  }),
};
