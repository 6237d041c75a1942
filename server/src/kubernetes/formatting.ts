// Formats quantities, counts and lists for messages and for the values that fixes write.
import type { Total, Side } from './objects/amount';
import { isMeasuredInBytes } from './objects/resource-names';
import { formatQuantity, MEBI, MILLI, roundUp, tryParseQuantity, UNIT, type Quantity } from './quantity';

const BINARY_UNITS = ['KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];
const DECIMAL_UNITS = ['kB', 'MB', 'GB', 'TB', 'PB', 'EB'];
const SIZE_LETTERS = ['M', 'G', 'T', 'P', 'E'];

/** Formats an exact decimal with thousands separators: 134,217,728 or 0.512. */
export function formatExactNumber(nanos: bigint): string {
  const magnitude = nanos < 0n ? -nanos : nanos;
  const whole = String(magnitude / UNIT).replace(/\B(?=(?:\d{3})+$)/g, ',');
  const fraction = String(magnitude % UNIT)
    .padStart(9, '0')
    .replace(/0+$/, '');
  return `${nanos < 0n ? '-' : ''}${whole}${fraction && `.${fraction}`}`;
}

/** Formats an exact number with its noun: "0.512 bytes". */
export function formatWithNoun(nanos: bigint, noun: string): string {
  return `${formatExactNumber(nanos)} ${noun}${nanos === UNIT ? '' : 's'}`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Returns the name of a resource as it is written in a sentence. */
export function resourceNoun(resource: string): string {
  return resource === 'cpu' || resource === 'gpu' ? resource.toUpperCase() : resource;
}

/** Returns a name such as "CPU request" or "memory limit". */
export function nameValue(resource: string, side: Side): string {
  return `${resourceNoun(resource)} ${side === 'requests' ? 'request' : 'limit'}`;
}

/** Names the resource after a formatted amount: "250m CPU", "1Gi of memory". */
export function withResourceName(resource: string, amount: string): string {
  return `${amount} ${isMeasuredInBytes(resource) ? 'of ' : ''}${resourceNoun(resource)}`;
}

/** Formats a rounded size such as 134.2 MB or 122.1 MiB. Returns undefined below the smallest unit. */
export function formatRoundedSize({ nanos }: Quantity, system: 'binary' | 'decimal'): string | undefined {
  const [base, units] = system === 'binary' ? [1024n, BINARY_UNITS] : [1000n, DECIMAL_UNITS];
  const index = units.findLastIndex((_, power) => nanos >= base ** BigInt(power + 1) * UNIT);
  if (index < 0) return undefined;
  const unit = base ** BigInt(index + 1) * UNIT;
  // Four digits are kept, or 1000Mi would read as 1 GB.
  const scale = nanos < 10n * unit ? 1000n : nanos < 100n * unit ? 100n : 10n;
  return `${formatExactNumber((((nanos * scale + unit / 2n) / unit) * UNIT) / scale)} ${units[index] ?? ''}`;
}

/**
 * Formats an amount for reading: 250m, 1.5, 9.5Gi. The result depends only on the value, not on how it was written.
 * Byte sizes, and ten cores or more, may be rounded, but never onto or across the `bound` that they are compared with.
 */
export function display(resource: string, nanos: bigint, bound?: bigint): string {
  const isBytes = isMeasuredInBytes(resource);
  if (nanos < (isBytes ? MEBI : UNIT)) return toQuantityText(resource, nanos);
  if (!isBytes)
    return resource === 'cpu' && nanos >= 10n * UNIT ? formatInUnit(nanos, UNIT, bound) : formatPlainNumber(nanos);
  // Decimal suffixes (M, G) are used only for a whole number of megabytes that is not a whole number of Mi.
  const isDecimal = nanos % MEBI !== 0n && nanos % (1_000_000n * UNIT) === 0n;
  const getUnit = (index: number): bigint => (isDecimal ? 1000n : 1024n) ** BigInt(index + 2) * UNIT;
  const index = SIZE_LETTERS.findLastIndex((_, power) => nanos >= getUnit(power));
  return `${formatInUnit(nanos, getUnit(index), bound)}${SIZE_LETTERS[index] ?? ''}${isDecimal ? '' : 'i'}`;
}

/** Like `display`, but never rounds, so that two different values cannot look equal. */
export function displayExactly(resource: string, nanos: bigint): string {
  const displayed = display(resource, nanos);
  return tryParseQuantity(displayed)?.nanos === nanos ? displayed : toQuantityText(resource, nanos);
}

/** Formats exactly if two decimals suffice, or else to three digits, or more to stay on the same side of `bound`. */
function formatInUnit(nanos: bigint, unit: bigint, bound: bigint | undefined): string {
  const getSign = (difference: bigint): number => Math.sign(Number(difference));
  const isExact = (nanos * 100n) % unit === 0n;
  for (let scale = isExact || nanos < 10n * unit ? 100n : nanos < 100n * unit ? 10n : 1n; ; scale *= 10n) {
    const rounded = (nanos * scale + unit / 2n) / unit;
    const staysOnSameSide =
      bound === undefined || bound === nanos || getSign(rounded * unit - bound * scale) === getSign(nanos - bound);
    if (staysOnSameSide || scale === UNIT) return formatPlainNumber((rounded * UNIT) / scale);
  }
}

function formatPlainNumber(nanos: bigint): string {
  return formatExactNumber(nanos).replaceAll(',', '');
}

export function displayTotal(resource: string, { nanos, exact }: Total, bound?: bigint): string {
  if (exact) return display(resource, nanos, bound);
  return nanos > 0n ? `at least ${display(resource, nanos, bound)}` : 'unknown';
}

/** Returns the step in which people write a resource, to which fixes round their values: 1m, 1Mi or 1. */
export function getNaturalStep(resource: string): bigint {
  if (resource === 'cpu') return MILLI;
  return isMeasuredInBytes(resource) ? MEBI : UNIT;
}

/** Formats an amount as a manifest value, rounded up to the resource's natural step. */
export function toQuantityTextRoundedUp(resource: string, nanos: bigint): string {
  return toQuantityText(resource, roundUp({ nanos, binary: false }, getNaturalStep(resource)).nanos);
}

/** Formats an amount exactly, as a value to write in a manifest. */
export function toQuantityText(resource: string, nanos: bigint): string {
  return formatQuantity({
    nanos,
    binary: isMeasuredInBytes(resource) && nanos % (1024n * UNIT) === 0n && nanos % (1_000_000n * UNIT) !== 0n,
  });
}

/** Joins the first few items, and says how many more there are. */
export function joinBriefly(items: readonly string[], most = 3): string {
  return joinWords(items.length > most + 1 ? [...items.slice(0, most), `${items.length - most} more`] : items);
}

export function joinWords(items: readonly string[], conjunction = 'and'): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} ${conjunction} ${items.at(-1) ?? ''}`;
}
