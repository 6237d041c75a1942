import { isMeasuredInBytes } from '../../kubernetes/objects/resource-names';
import { quantityOf } from '../../kubernetes/quantity';
import { listed } from '../../kubernetes/units';
import type { Value } from '../../manifest/manifest';
import { mended, podWith } from '../examples';
import { changeTo } from '../fix';
import type { Rule } from '../rule';
import { correctionsOf } from './corrections';
import { unitSlipOf } from './unit-slips';

export const invalidQuantity: Rule = {
  id: 'invalid-quantity',
  severity: 'error',
  summary: 'A value is not a Kubernetes quantity.',
  reason:
    'A quantity is a number and at most one suffix: m, k, M, G, T, P, E, or Ki, Mi, Gi, Ti, Pi, Ei. Case matters, and there is no B, no space and no comma.',
  example: mended(podWith('limits: { cpu: 1, memory: 1GiB }'), '1GiB', '1Gi'),
  value(value) {
    if (value.state !== 'invalid') return undefined;
    const { amount, key, resource, certainty } = value;
    const corrections = correctionsOf(amount.text, resource);
    const shown = amount.text.trim();
    const fault = shown === '' ? `${key} needs a quantity` : `${key}: ${shown} is not a quantity`;
    const advice =
      corrections.length > 0
        ? `Did you mean ${listed(
            corrections.map(({ text }) => text),
            'or',
          )}?`
        : `Write one such as ${sampleFor(resource)}.`;
    return {
      origin: amount.origin,
      message: `${fault}${causeOf(value)}. ${advice}`,
      uncertain: certainty === 'loose',
      // In a schema that we do not know, the value may be right as it is.
      fixes: () =>
        corrections.map(({ text, sure }) =>
          changeTo(
            amount.origin,
            text,
            sure && !isSuspiciousAs(value, text) && (certainty !== 'loose' || isSpelling(shown)),
          ),
        ),
    };
  },
};

/** `memory: 1,5` has one valid spelling, but 1.5 bytes shows that the unit is still to be chosen. */
function isSuspiciousAs(value: Value, text: string): boolean {
  const amount = { ...value.amount, text, quantity: quantityOf(text) };
  return unitSlipOf({ ...value, state: 'known', amount }) !== undefined;
}

/** Unlike `1g`, which a JVM's operator may take, `1GiB` is nobody's syntax. */
function isSpelling(text: string): boolean {
  return /iB$/.test(text);
}

function causeOf({ form, amount: { text } }: Value): string {
  if (form === 'collection') return ', not a map or a list';
  if (form === 'block') return ', because a block scalar ends in a line break';
  if (/^[\d.,]+\s+\S/.test(text)) return ', because of the space';
  if (/^\d+,\d/.test(text)) return ', because of the comma';
  if (/^[\d.]+[kmgtpe]i?b$/i.test(text)) return ', because units have no B';
  return /^[\d.]+[kmgtpe]i?$/i.test(text) ? ', because units are case-sensitive' : '';
}

function sampleFor(resource: string): string {
  if (resource === 'cpu') return '250m or 2';
  return isMeasuredInBytes(resource) ? '512Mi or 2Gi' : '1';
}
