import type { Total } from './objects/amount';
import { isMeasuredInBytes } from './objects/resource-names';
import { formatQuantity, MEBI, MILLI, quantityOf, roundUp, UNIT, type Quantity } from './quantity';

const BINARY_UNITS = ['KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];
const DECIMAL_UNITS = ['kB', 'MB', 'GB', 'TB', 'PB', 'EB'];
const SIZE_LETTERS = ['M', 'G', 'T', 'P', 'E'];

/** An exact decimal with thousands separators: 134,217,728 or 0.512. */
export function exactNumber(nanos: bigint): string {
  const size = nanos < 0n ? -nanos : nanos;
  const whole = String(size / UNIT).replace(/\B(?=(?:\d{3})+$)/g, ',');
  const fraction = String(size % UNIT)
    .padStart(9, '0')
    .replace(/0+$/, '');
  return `${nanos < 0n ? '-' : ''}${whole}${fraction && `.${fraction}`}`;
}

export function counted(nanos: bigint, noun: string): string {
  return `${exactNumber(nanos)} ${noun}${nanos === UNIT ? '' : 's'}`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** A resource as it is named in a sentence. */
export function nounOf(resource: string): string {
  return resource === 'cpu' || resource === 'gpu' ? resource.toUpperCase() : resource;
}

/** A rounded size such as 134.2 MB or 122.1 MiB; undefined below the smallest unit. */
export function roundedSize({ nanos }: Quantity, system: 'binary' | 'decimal'): string | undefined {
  const [base, units] = system === 'binary' ? [1024n, BINARY_UNITS] : [1000n, DECIMAL_UNITS];
  const index = units.findLastIndex((_, power) => nanos >= base ** BigInt(power + 1) * UNIT);
  if (index < 0) return undefined;
  const unit = base ** BigInt(index + 1) * UNIT;
  // Four digits, or 1000Mi would read as 1 GB.
  const scale = nanos < 10n * unit ? 1000n : nanos < 100n * unit ? 100n : 10n;
  return `${exactNumber((((nanos * scale + unit / 2n) / unit) * UNIT) / scale)} ${units[index] ?? ''}`;
}

/**
 * An amount as people say it: 250m, 1.5, 9.5Gi. It follows from the value alone, however that was written. A size, or ten cores
 * and more, may be rounded, but never onto or across the `bound` that it is compared with.
 */
export function display(resource: string, nanos: bigint, bound?: bigint): string {
  const isSize = isMeasuredInBytes(resource);
  if (nanos < (isSize ? MEBI : UNIT)) return spell(resource, nanos);
  if (!isSize) return resource === 'cpu' && nanos >= 10n * UNIT ? inUnit(nanos, UNIT, bound) : plainNumber(nanos);
  const isDecimal = nanos % MEBI !== 0n && nanos % (1_000_000n * UNIT) === 0n;
  const unitAt = (index: number): bigint => (isDecimal ? 1000n : 1024n) ** BigInt(index + 2) * UNIT;
  const index = SIZE_LETTERS.findLastIndex((_, one) => nanos >= unitAt(one));
  return `${inUnit(nanos, unitAt(index), bound)}${SIZE_LETTERS[index] ?? ''}${isDecimal ? '' : 'i'}`;
}

/** For a container's own value, which must not look equal to another that it is not. */
export function displayExactly(resource: string, nanos: bigint): string {
  const usual = display(resource, nanos);
  return quantityOf(usual)?.nanos === nanos ? usual : spell(resource, nanos);
}

/** Exact where two decimals are enough, and otherwise three digits. */
function inUnit(nanos: bigint, unit: bigint, bound: bigint | undefined): string {
  const sideOf = (difference: bigint): number => Math.sign(Number(difference));
  const isExact = (nanos * 100n) % unit === 0n;
  for (let scale = isExact || nanos < 10n * unit ? 100n : nanos < 100n * unit ? 10n : 1n; ; scale *= 10n) {
    const rounded = (nanos * scale + unit / 2n) / unit;
    const keepsSide =
      bound === undefined || bound === nanos || sideOf(rounded * unit - bound * scale) === sideOf(nanos - bound);
    if (keepsSide || scale === UNIT) return plainNumber((rounded * UNIT) / scale);
  }
}

function plainNumber(nanos: bigint): string {
  return exactNumber(nanos).replaceAll(',', '');
}

export function displayTotal(resource: string, { nanos, exact }: Total, bound?: bigint): string {
  if (exact) return display(resource, nanos, bound);
  return nanos > 0n ? `at least ${display(resource, nanos, bound)}` : 'unknown';
}

/** The step in which people write a resource, for the values that fixes choose. */
export function naturalStep(resource: string): bigint {
  if (resource === 'cpu') return MILLI;
  return isMeasuredInBytes(resource) ? MEBI : UNIT;
}

/** The least value that people would write and that covers an amount. */
export function spellAtLeast(resource: string, nanos: bigint): string {
  return spell(resource, roundUp({ nanos, binary: false }, naturalStep(resource)).nanos);
}

export function spell(resource: string, nanos: bigint): string {
  return formatQuantity({
    nanos,
    binary: isMeasuredInBytes(resource) && nanos % (1024n * UNIT) === 0n && nanos % (1_000_000n * UNIT) !== 0n,
  });
}

/** The first few, and how many more there are. */
export function listedBriefly(items: readonly string[], most = 3): string {
  return listed(items.length > most + 1 ? [...items.slice(0, most), `${items.length - most} more`] : items);
}

export function listed(items: readonly string[], conjunction = 'and'): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} ${conjunction} ${items.at(-1) ?? ''}`;
}
