import type { Total } from './objects/amount';
import { isMeasuredInBytes } from './objects/resource-names';
import { formatQuantity, MEBI, MILLI, UNIT, type Quantity } from './quantity';

const BINARY_UNITS = ['KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];
const DECIMAL_UNITS = ['kB', 'MB', 'GB', 'TB', 'PB', 'EB'];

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

/** A Kubernetes string where that is readable; a sum of mixed units is not, and is rounded to Mi. */
export function display(resource: string, quantity: Quantity): string {
  if (!isMeasuredInBytes(resource)) {
    return quantity.nanos % UNIT === 0n && !quantity.binary ? String(quantity.nanos / UNIT) : formatQuantity(quantity);
  }
  const { nanos } = quantity;
  if (nanos % MEBI === 0n) return formatQuantity({ nanos, binary: true });
  const text = formatQuantity(quantity);
  return text.length <= 7 || nanos < MEBI ? text : `~${(nanos + MEBI / 2n) / MEBI}Mi`;
}

export function displayTotal(resource: string, total: Total): string {
  if (total.exact) return display(resource, total);
  return total.nanos > 0n ? `at least ${display(resource, total)}` : 'unknown';
}

/** The step in which people write a resource, for the values that fixes choose. */
export function naturalStep(resource: string): bigint {
  if (resource === 'cpu') return MILLI;
  return isMeasuredInBytes(resource) ? MEBI : UNIT;
}

export function spell(resource: string, nanos: bigint): string {
  return formatQuantity({
    nanos,
    binary: isMeasuredInBytes(resource) && nanos % (1024n * UNIT) === 0n && nanos % (1_000_000n * UNIT) !== 0n,
  });
}

export function listed(items: readonly string[], conjunction = 'and'): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} ${conjunction} ${items.at(-1) ?? ''}`;
}
