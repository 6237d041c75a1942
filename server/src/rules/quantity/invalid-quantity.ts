import { joinWords } from '../../kubernetes/formatting';
import { isMeasuredInBytes } from '../../kubernetes/objects/resource-names';
import { tryParseQuantity } from '../../kubernetes/quantity';
import type { Value } from '../../manifest/manifest';
import { podWith, toExample } from '../examples';
import { changeTo } from '../fix';
import type { Rule } from '../rule';
import { findUnitTypo } from './unit-typos';

interface Correction {
  readonly text: string;
  /** This text is the only possible meaning of what was written. */
  readonly sure: boolean;
}

const NUMBER_AND_UNIT = /^([+-]?[\d.,_]{1,40})\s*([A-Za-z%]{0,12})$/;

/** Returns the valid quantities that an invalid text may have meant, the most likely first. */
function listCorrections(written: string, resource: string): Correction[] {
  const [, number, unit = ''] = NUMBER_AND_UNIT.exec(written.trim()) ?? [];
  if (number === undefined) return [];
  if (unit === '%') {
    return resource === 'cpu' && /^\d+$/.test(number) ? [{ text: `${BigInt(number) * 10n}m`, sure: false }] : [];
  }
  const units = isMeasuredInBytes(resource) ? listByteUnits(unit, resource) : listCountUnits(unit);
  return parseNumbers(number.replaceAll('_', ''))
    .flatMap((digits) => units.map(({ text, sure }) => ({ text: digits.text + text, sure: digits.sure && sure })))
    .filter(({ text }) => /\d/.test(text) && tryParseQuantity(text));
}

function parseNumbers(text: string): Correction[] {
  if (!text.includes(',')) return [{ text, sure: true }];
  const decimal = text.replace(',', '.');
  if (!/^[+-]?[1-9]\d{0,2}(?:,\d{3})+$/.test(text)) return [{ text: decimal, sure: true }];
  return [text.replaceAll(',', ''), decimal].map((reading) => ({ text: reading, sure: false }));
}

function listByteUnits(unit: string, resource: string): Correction[] {
  if (/^(?:|B|bytes?)$/.test(unit)) return [{ text: '', sure: true }];
  const [, letter, binary, bytes] = /^([kmgtpe])(i?)(b?)$/i.exec(unit) ?? [];
  if (!letter) return [];
  const upper = letter.toUpperCase();
  if (binary !== '') return [{ text: `${upper}i`, sure: true }];
  // Without an i, the unit may be decimal or binary. Docker and the JVM write 1g for a gibibyte, and people who say
  // GB of memory usually mean Gi.
  const prefersBinary = resource === 'memory' || (bytes === '' && (letter !== upper || upper === 'K'));
  const units = [`${upper}i`, upper === 'K' ? 'k' : upper];
  return (prefersBinary ? units : units.reverse()).map((text) => ({ text, sure: false }));
}

function listCountUnits(unit: string): Correction[] {
  if (/^(?:|v?cpus?|cores?|c|gpus?)$/i.test(unit)) return [{ text: '', sure: true }];
  if (/^(?:m|mc|mcpu|milli(?:cores?|cpus?)?)$/i.test(unit)) return [{ text: 'm', sure: unit !== 'M' }];
  if (/^k$/i.test(unit)) return [{ text: 'k', sure: false }];
  return /^mi?b?$/i.test(unit) ? [{ text: 'm', sure: false }] : [];
}

export const invalidQuantity: Rule = {
  id: 'invalid-quantity',
  severity: 'error',
  summary: 'A value is not a Kubernetes quantity.',
  reason:
    'A quantity is a number and at most one suffix: m, k, M, G, T, P, E, or Ki, Mi, Gi, Ti, Pi, Ei. Suffixes are case-sensitive, and a quantity cannot contain a B, a space or a comma.',
  example: toExample(podWith('limits: { cpu: 1, memory: «1GiB→1Gi» }')),
  checkValue(value) {
    if (value.state !== 'invalid') return undefined;
    const { amount, key, resource, certainty } = value;
    const corrections = listCorrections(amount.text, resource);
    const shown = amount.text.trim();
    const problem = shown === '' ? `${key} needs a quantity` : `${key}: ${shown} is not a valid quantity`;
    const texts = corrections.map(({ text }) => text);
    const advice =
      texts.length > 0 ? `Did you mean ${joinWords(texts, 'or')}?` : `Use a value such as ${getSample(resource)}.`;
    // In an unknown custom resource, the value may be right as it is.
    const isSafe = ({ text, sure }: Correction): boolean =>
      sure && !isSuspiciousAs(value, text) && (certainty !== 'loose' || isPlainTypo(shown));
    return {
      origin: amount.origin,
      message: `${problem}${describeCause(value)}. ${advice}`,
      uncertain: certainty === 'loose',
      fixes: () => corrections.map((correction) => changeTo(amount.origin, correction.text, isSafe(correction))),
    };
  },
};

/** Returns whether a corrected text has a wrong unit: `memory: 1,5` becomes 1.5, which is only 1.5 bytes. */
function isSuspiciousAs(value: Value, text: string): boolean {
  const amount = { ...value.amount, text, quantity: tryParseQuantity(text) };
  return findUnitTypo({ ...value, state: 'known', amount }) !== undefined;
}

/** Returns whether no schema could accept the text. An operator for a JVM may take `1g`, but none takes `1GiB`. */
function isPlainTypo(text: string): boolean {
  return /iB$/.test(text);
}

function describeCause({ form, amount: { text } }: Value): string {
  if (form === 'collection') return ', not a map or a list';
  if (form === 'block') return ', because a block scalar ends in a line break';
  if (/^[\d.,]+\s+\S/.test(text)) return ', because of the space';
  if (/^\d+,\d/.test(text)) return ', because of the comma';
  if (/^[\d.]+[kmgtpe]i?b$/i.test(text)) return ', because Kubernetes units do not end in B';
  return /^[\d.]+[kmgtpe]i?$/i.test(text) ? ', because units are case-sensitive' : '';
}

function getSample(resource: string): string {
  if (resource === 'cpu') return '250m or 2';
  return isMeasuredInBytes(resource) ? '512Mi or 2Gi' : '1';
}
