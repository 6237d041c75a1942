import { isMeasuredInBytes } from '../../kubernetes/objects/resource-names';
import { quantityOf } from '../../kubernetes/quantity';

export interface Correction {
  readonly text: string;
  /** The only thing that the text can have meant. */
  readonly sure: boolean;
}

const NUMBER_AND_UNIT = /^([+-]?[\d.,_]{1,40})\s*([A-Za-z%]{0,12})$/;

/** Valid quantities that an invalid one was meant to be, the likeliest first. */
export function correctionsOf(written: string, resource: string): Correction[] {
  const [, number, unit = ''] = NUMBER_AND_UNIT.exec(written.trim()) ?? [];
  if (number === undefined) return [];
  if (unit === '%') {
    return resource === 'cpu' && /^\d+$/.test(number) ? [{ text: `${BigInt(number) * 10n}m`, sure: false }] : [];
  }
  const units = isMeasuredInBytes(resource) ? byteUnits(unit, resource) : countUnits(unit);
  return numbersOf(number.replaceAll('_', ''))
    .flatMap((one) => units.map(({ text, sure }) => ({ text: one.text + text, sure: one.sure && sure })))
    .filter(({ text }) => /\d/.test(text) && quantityOf(text));
}

function numbersOf(text: string): Correction[] {
  if (!text.includes(',')) return [{ text, sure: true }];
  const decimal = text.replace(',', '.');
  if (!/^[+-]?[1-9]\d{0,2}(?:,\d{3})+$/.test(text)) return [{ text: decimal, sure: true }];
  return [text.replaceAll(',', ''), decimal].map((one) => ({ text: one, sure: false }));
}

function byteUnits(unit: string, resource: string): Correction[] {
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

function countUnits(unit: string): Correction[] {
  if (/^(?:|v?cpus?|cores?|c|gpus?)$/i.test(unit)) return [{ text: '', sure: true }];
  if (/^(?:m|mc|mcpu|milli(?:cores?|cpus?)?)$/i.test(unit)) return [{ text: 'm', sure: unit !== 'M' }];
  if (/^k$/i.test(unit)) return [{ text: 'k', sure: false }];
  return /^mi?b?$/i.test(unit) ? [{ text: 'm', sure: false }] : [];
}
