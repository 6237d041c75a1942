/** An exact Kubernetes quantity, in billionths of its unit. */
export interface Quantity {
  readonly nanos: bigint;
  /** The quantity is printed in powers of 1024, because it was written with a suffix such as Mi. */
  readonly binary: boolean;
}

export const UNIT = 1_000_000_000n;
export const MILLI = 1_000_000n;
export const MEBI = 1024n ** 2n * UNIT;
export const ZERO: Quantity = { nanos: 0n, binary: false };

/** Kubernetes has no such bound. Without it, `1e999999999` would take gigabytes of memory. */
export const MAX_QUANTITY_DIGITS = 1000;

const MAX_BINARY = (2n ** 63n - 1n) * UNIT;
const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const GRAMMAR = /^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+)|([KMGTPE]i)|([numkMGTPE]))?$/;
// Tabs and line breaks reach the API server JSON-escaped, so it does not trim them.
const OUTER_SPACES = /^[\p{Zs}\u0085]+|[\p{Zs}\u0085]+$/gu;

export function parseQuantity(written: string): Quantity | 'invalid' | 'too-large' {
  if (written.length > MAX_QUANTITY_DIGITS) return GRAMMAR.test(written.trim()) ? 'too-large' : 'invalid';
  const text = written.replace(OUTER_SPACES, '');
  const match = text === '' ? null : GRAMMAR.exec(text);
  if (!match) return 'invalid';
  const [, sign, whole = '', fraction = '', exponentText, binarySuffix, decimalSuffix = ''] = match;
  const exponent = exponentText ? Number(exponentText) : 3 * DECIMAL_SUFFIXES.indexOf(decimalSuffix) - 9;
  const binaryPower = BINARY_SUFFIXES.indexOf(binarySuffix ?? '');
  // A suffix with no digits means 0, but the API server rejects a bare Pi, Ei or exponent below -9.
  if (whole + fraction === '' && (binaryPower >= 5 || exponent < -9)) return 'invalid';
  if (Math.abs(exponent) > MAX_QUANTITY_DIGITS) return 'too-large';

  const digits = BigInt(whole + fraction) << BigInt(10 * binaryPower);
  const shift = 9 + exponent - fraction.length;
  let nanos = shift < 0 ? divideUp(digits, 10n ** BigInt(-shift)) : digits * 10n ** BigInt(shift);
  if (binarySuffix && nanos > MAX_BINARY) nanos = MAX_BINARY;
  return { nanos: sign === '-' ? -nanos : nanos, binary: binarySuffix !== undefined };
}

export function tryParseQuantity(text: string): Quantity | undefined {
  const parsed = parseQuantity(text);
  return typeof parsed === 'string' ? undefined : parsed;
}

/** Returns the canonical form: a whole number with the largest suffix that keeps it whole. */
export function formatQuantity({ nanos, binary }: Quantity): string {
  if (nanos === 0n) return '0';
  if (binary && nanos % (1024n * UNIT) === 0n) return formatWithSuffix(nanos / UNIT, 1024n, BINARY_SUFFIXES);
  return formatWithSuffix(nanos, 1000n, DECIMAL_SUFFIXES);
}

function formatWithSuffix(value: bigint, base: bigint, suffixes: readonly string[]): string {
  let mantissa = value;
  let index = 0;
  for (; index < suffixes.length - 1 && mantissa % base === 0n; index++) mantissa /= base;
  return `${mantissa}${suffixes[index] ?? ''}`;
}

export function divideUp(dividend: bigint, divisor: bigint): bigint {
  return (dividend + divisor - 1n) / divisor;
}

/** Rounds away from zero to a multiple of `step`. */
export function roundUp(quantity: Quantity, step: bigint): Quantity {
  const { nanos, binary } = quantity;
  if (nanos % step === 0n) return quantity;
  return { nanos: nanos < 0n ? -divideUp(-nanos, step) * step : divideUp(nanos, step) * step, binary };
}

export function add(left: Quantity, right: Quantity): Quantity {
  return { nanos: left.nanos + right.nanos, binary: left.nanos === 0n ? right.binary : left.binary };
}

export function count(value: number): Quantity {
  return { nanos: BigInt(value) * UNIT, binary: false };
}

export function isWhole(quantity: Quantity): boolean {
  return quantity.nanos % UNIT === 0n;
}

export function smallest(first: bigint, ...others: readonly (bigint | undefined)[]): bigint {
  return others.reduce<bigint>((least, value) => (value !== undefined && value < least ? value : least), first);
}

export function largest(first: bigint, ...others: readonly (bigint | undefined)[]): bigint {
  return others.reduce<bigint>((most, value) => (value !== undefined && value > most ? value : most), first);
}
