import { isCompute } from '../../kubernetes/objects/resource-names';
import { toFixText } from '../../kubernetes/round-values';
import { podWith, toExample } from '../examples';
import { setGuessed, unsafeFix, type Fix, type FixContext } from '../fix';
import { getStartingValue } from '../pod/choose-values';
import type { Rule } from '../rule';

export const emptyQuantity: Rule = {
  id: 'empty-quantity',
  severity: 'warning',
  summary: 'A value is empty, or a unit with no number.',
  reason:
    'Kubernetes reads the value as 0, so no default replaces it. A template often produces such a value when a variable is not set.',
  example: toExample(podWith('limits: { cpu: 1, memory: «Mi→512Mi» }')),
  checkValue({ state, form, key, role, amount: { origin, text } }) {
    if (state !== 'known' || (form !== 'null' && /^\s*[+-]?\.?\d/.test(text))) return undefined;
    const fixes = ({ starting }: FixContext): Fix[] => {
      const removal = unsafeFix(`Remove ${key}`, { ...origin, kind: 'remove' });
      if (!isCompute(key) || (role !== 'requests' && role !== 'limits')) return [removal];
      const value = toFixText(key, getStartingValue(starting, { side: role, resource: key }));
      const explicitOnly = key === 'memory' && role === 'limits';
      return [{ ...unsafeFix(`Set ${key} to ${value}`, setGuessed(origin, value)), explicitOnly }, removal];
    };
    const problem = form === 'null' ? `${key} has no value` : `${key}: ${text} has no number`;
    return { origin, message: `${problem}, so Kubernetes reads it as 0.`, fixes };
  },
};
