import { divideUp, MEBI, quantityOf, UNIT } from '../quantity';

/**
 * How a runtime writes a size. No runtime accepts Kubernetes quantities. Sizes are in billionths of a byte, as
 * quantities are, and percentages are in billionths of a percent.
 */
export interface Notation {
  /** Returns undefined for text that stops the program from starting, and 0 for "not set". */
  readonly parse: (text: string) => bigint | undefined;
  readonly spell: (nanos: bigint) => string;
  /** Describes the valid values, to complete a sentence that starts "It takes". */
  readonly takes: string;
  /** Whether the text is well-formed but too small, which is harmless if a later value overrides it. */
  readonly isTooSmall?: (text: string) => boolean;
  /** The unit that people mean when they give none, if it is not MiB. */
  readonly usualUnit?: 'K';
  readonly isShare?: boolean;
  readonly isHexadecimal?: boolean;
}

const HUNDRED = 100n * UNIT;
/** Neither the JVM nor .NET starts with a heap of 2Mi or less. */
const MIN_HEAP = 2n * MEBI + UNIT;

/** Builds a notation for a whole number followed by one of the units. */
function buildUnitNotation(units: Readonly<Record<string, bigint>>, ignoresCase: boolean): Omit<Notation, 'takes'> {
  const sizes = new Map(Object.entries(units));
  return {
    parse(text) {
      const [, digits, unit = ''] = /^(\d{1,20})(\D*)$/.exec(text) ?? [];
      const size = sizes.get(ignoresCase ? unit.toLowerCase() : unit);
      return digits === undefined || size === undefined ? undefined : BigInt(digits) * size * UNIT;
    },
    spell(nanos) {
      const [unit = '', size = 1n] = [...sizes].findLast(([, unitSize]) => nanos % (unitSize * UNIT) === 0n) ?? [];
      return `${nanos / UNIT / size}${unit}`;
    },
  };
}

/** Builds a notation in which a size below `least` is invalid. 0 stays valid, and leaves the choice to the runtime. */
function withMinimum(least: bigint, notation: Notation): Notation {
  const isTooSmall = (text: string): boolean => {
    const nanos = notation.parse(text);
    return !!nanos && nanos < least;
  };
  return { ...notation, isTooSmall, parse: (text) => (isTooSmall(text) ? undefined : notation.parse(text)) };
}

const [KIBIBYTE, MEBIBYTE, GIBIBYTE, TEBIBYTE] = [2n ** 10n, 2n ** 20n, 2n ** 30n, 2n ** 40n];

const JVM_UNITS = buildUnitNotation({ '': 1n, k: KIBIBYTE, m: MEBIBYTE, g: GIBIBYTE, t: TEBIBYTE }, true);

export const JVM_SIZE: Notation = {
  ...JVM_UNITS,
  parse: (text) => JVM_UNITS.parse(text.replace(/^0x[\da-f]{1,16}/i, (digits) => String(BigInt(digits)))),
  takes: 'a whole number with k, m or g',
};

export const JVM_HEAP = withMinimum(MIN_HEAP, {
  ...JVM_SIZE,
  parse: (text) => (JVM_SIZE.parse(text) === 0n ? undefined : JVM_SIZE.parse(text)),
});
export const JVM_INITIAL_HEAP = withMinimum(MEBI, JVM_SIZE);
/** The real minimum depends on the version and the processor, but no JVM starts with less than this. */
export const JVM_AREA = withMinimum(64n * KIBIBYTE * UNIT, JVM_SIZE);
export const JVM_STACK: Notation = { ...JVM_AREA, usualUnit: 'K' };

/** Builds a notation with no valid value, for a flag that is joined to its value in a way that the runtime rejects. */
export function rejectEveryValue(takes: string): Notation {
  return { parse: () => undefined, spell: String, takes };
}

export const JVM_PERCENTAGE: Notation = {
  parse(text) {
    const nanos = /^[\d.]+$/.test(text) ? quantityOf(text)?.nanos : undefined;
    return nanos !== undefined && nanos <= HUNDRED ? nanos : undefined;
  },
  // Some builds of Java 8 insist on the decimal point.
  spell: (nanos) => `${nanos / UNIT}.0`,
  takes: 'a number up to 100',
  isShare: true,
};

/** The older way to give a share of memory, in which 2 means a half. */
export const JVM_FRACTION: Notation = {
  parse: (text) => (/^[1-9]\d{0,5}$/.test(text) ? HUNDRED / BigInt(text) : undefined),
  spell: (nanos) => String(divideUp(HUNDRED, nanos)),
  takes: 'a whole number',
  isShare: true,
};

export const NODE_PERCENTAGE: Notation = { ...JVM_PERCENTAGE, spell: (nanos) => String(nanos / UNIT) };

export const NODE_SIZE: Notation = {
  ...buildUnitNotation({ '': MEBIBYTE }, false),
  takes: 'a whole number of MiB, with no unit',
};

const GO_UNITS = buildUnitNotation(
  { '': 1n, B: 1n, KiB: KIBIBYTE, MiB: MEBIBYTE, GiB: GIBIBYTE, TiB: TEBIBYTE },
  false,
);

export const GO_SIZE: Notation = {
  ...GO_UNITS,
  parse: (text) => (text === 'off' ? 0n : GO_UNITS.parse(text)),
  takes: 'a whole number with KiB, MiB or GiB',
};

export const REDIS_SIZE: Notation = {
  ...buildUnitNotation(
    { '': 1n, b: 1n, k: 1000n, m: 1000n ** 2n, g: 1000n ** 3n, kb: KIBIBYTE, mb: MEBIBYTE, gb: GIBIBYTE },
    true,
  ),
  takes: 'a whole number with kb, mb or gb',
};

/** .NET reads as many hexadecimal digits as there are, and ignores the rest. */
export const DOTNET_NUMBER: Notation = {
  parse: (text) => BigInt(`0x${/^(?:0x)?([\da-f]{1,16})/i.exec(text)?.[1] ?? '0'}`) * UNIT,
  spell: (nanos) => `0x${(nanos / UNIT).toString(16).toUpperCase()}`,
  takes: 'a hexadecimal number',
  isHexadecimal: true,
};

export const DOTNET_SIZE = withMinimum(MIN_HEAP, { ...DOTNET_NUMBER, takes: 'a hexadecimal number of bytes' });
