import { isCompute } from '../../kubernetes/objects/resource-names';
import { spell } from '../../kubernetes/units';
import { mended, podWith } from '../examples';
import { guess, unsafe, type Fix, type FixContext } from '../fix';
import { startingValue } from '../pod/choose-values';
import type { Rule } from '../rule';

export const emptyQuantity: Rule = {
  id: 'empty-quantity',
  severity: 'warning',
  summary: 'A value is empty, or a unit with no number.',
  reason:
    'Kubernetes reads it as 0, which is not the same as absent: no default fills it in. It is often what a template leaves when a variable is unset.',
  example: mended(podWith('limits: { cpu: 1, memory: Mi }'), 'Mi', '512Mi'),
  value({ state, form, key, role, amount: { origin, text } }) {
    if (state !== 'known' || (form !== 'null' && /^\s*[+-]?\.?\d/.test(text))) return undefined;
    const fixes = ({ starting }: FixContext): Fix[] => {
      const removal = unsafe(`Remove ${key}`, { ...origin, kind: 'remove' });
      if (!isCompute(key) || (role !== 'requests' && role !== 'limits')) return [removal];
      const value = spell(key, startingValue(starting, { side: role, resource: key }));
      const onRequest = key === 'memory' && role === 'limits';
      return [{ ...unsafe(`Set ${key} to ${value}`, guess(origin, value)), onRequest }, removal];
    };
    const fault = form === 'null' ? `${key} has no value` : `${key}: ${text} has no number`;
    return { origin, message: `${fault}, so Kubernetes reads it as 0.`, fixes };
  },
};
