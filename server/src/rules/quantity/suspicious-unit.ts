import { mended, podWith } from '../examples';
import { changeTo, type Fix } from '../fix';
import type { Rule } from '../rule';
import { onBothSides } from './both-sides';
import { describeSlip, unitSlipOf } from './unit-slips';

export const suspiciousUnit: Rule = {
  id: 'suspicious-unit',
  severity: 'warning',
  summary: 'A valid quantity is off by a factor of thousands or more.',
  reason:
    'memory: 512m is half a byte, memory: 128 is 128 bytes, and cpu: 500 is 500 cores. Kubernetes accepts them all, and the pod then fails to start or never finds a node.',
  example: mended(podWith('limits: { cpu: 1, memory: 512m }'), '512m', '512Mi'),
  value(value, manifest) {
    const slip = unitSlipOf(value);
    if (!slip) return undefined;
    const { origin } = value.amount;
    const message = describeSlip(value, slip);
    const both = (): Fix[] =>
      onBothSides(value, manifest, (one) => unitSlipOf(one)?.meant[0]).map((fix) => ({ ...fix, corrects: true }));
    return { origin, message, fixes: () => [...both(), ...slip.meant.map((meant) => changeTo(origin, meant))] };
  },
};
