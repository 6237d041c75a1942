// The language runtimes whose heap can be sized from a manifest: their options, and the notations of those options.
import { divideUp, MEBI, tryParseQuantity, UNIT } from '../quantity';

export interface SizeOption {
  /** Matches a command-line word up to its value. If the pattern ends in `$`, the value is the next word. */
  readonly flag?: RegExp;
  /** Environment variables whose whole value is the size. A later one in the list wins. */
  readonly variables?: readonly string[];
  /**
   * What the option sets: the maximum heap, the maximum as a percentage of the memory limit, the initial heap, the
   * JVM's young generation, or another value that is only validated.
   */
  readonly sets: 'maximum' | 'percentage' | 'initial' | 'young' | 'other';
  readonly notation: Notation;
  /** The option applies only if no other option sets the same thing. */
  readonly isFallback?: boolean;
}

/** A source of flags: the environment variables whose names match, or the command line if there is no pattern. */
export interface FlagSource {
  readonly variables?: RegExp;
  /** Only a start script reads the variable, not the runtime itself. */
  readonly needsScript?: boolean;
}

export interface Runtime {
  /** The runtime's name, written to start a sentence. */
  readonly name: string;
  /** The runtime's word for the memory that its options size. */
  readonly noun: string;
  readonly options: readonly SizeOption[];
  /** A later source in the list wins. */
  readonly sources?: readonly FlagSource[];
  /** Matches the runtime's executable on a command line. */
  readonly launcher?: RegExp;
  /** The runtime splits one argument into several flags by itself. Other runtimes need a shell for that. */
  readonly splitsArguments?: boolean;
  /** Whether a word names the application that the launcher runs. The flags after it belong to the application. */
  readonly isMain?: (word: string, previous: string) => boolean;
  /** For flags that other programs also have: the image, the command line or the variable's name must match this. */
  readonly onlyFor?: RegExp;
  /** The percentage of the limit that a fix gives to the heap. */
  readonly usualShare: bigint;
  /** A heap above this percentage of the limit is reported. */
  readonly maxShare: bigint;
  /** A `percentage` option overrides a `maximum` option. By default the maximum wins, whichever is written last. */
  readonly percentageWins?: boolean;
  /** The smallest memory limit at which the runtime applies a `percentage` option. */
  readonly percentageFrom?: bigint;
  /** The smallest heap that a percentage can give. */
  readonly percentageFloor?: bigint;
  /** For a runtime that does not apply a percentage of 100 or more: what it does instead, as text to follow `name`. */
  readonly whenOverLimit?: string;
}

/**
 * How a runtime writes a size. No runtime accepts Kubernetes quantities. Sizes are in billionths of a byte, as
 * quantities are, and percentages are in billionths of a percent.
 */
interface Notation {
  /** Returns undefined for text that stops the program from starting, and 0 for "not set". */
  readonly parse: (text: string) => bigint | undefined;
  readonly spell: (nanos: bigint) => string;
  /** Describes the valid values, to complete a sentence that starts "It takes". */
  readonly takes: string;
  /** Whether the text is well-formed but too small, which is harmless if a later value overrides it. */
  readonly isTooSmall?: (text: string) => boolean;
  /** The unit that a fix assumes for a number that has none. The default is MiB. */
  readonly usualUnit?: 'K';
  /** The value is a share of the memory limit, rather than a size. */
  readonly isShare?: boolean;
  readonly isHexadecimal?: boolean;
}

const HUNDRED_PERCENT = 100n * UNIT;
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
      // Use the last, and so the largest, unit that gives a whole number.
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

const JVM_SIZE: Notation = {
  ...JVM_UNITS,
  parse: (text) => JVM_UNITS.parse(text.replace(/^0x[\da-f]{1,16}/i, (digits) => String(BigInt(digits)))),
  takes: 'a whole number with k, m or g',
};

/** Unlike the initial heap, the maximum heap cannot be 0. */
const JVM_HEAP = withMinimum(MIN_HEAP, {
  ...JVM_SIZE,
  parse: (text) => (JVM_SIZE.parse(text) === 0n ? undefined : JVM_SIZE.parse(text)),
});
const JVM_INITIAL_HEAP = withMinimum(MEBI, JVM_SIZE);
/** For the metaspace, code cache and thread stacks. The minimum varies between JVMs, but is never below 64 KiB. */
const JVM_NON_HEAP_SIZE = withMinimum(64n * KIBIBYTE * UNIT, JVM_SIZE);
const JVM_STACK: Notation = { ...JVM_NON_HEAP_SIZE, usualUnit: 'K' };

/** Builds a notation with no valid value, for a flag that is joined to its value in a way that the runtime rejects. */
function rejectEveryValue(takes: string): Notation {
  return { parse: () => undefined, spell: String, takes };
}

const JVM_PERCENTAGE: Notation = {
  parse(text) {
    const nanos = /^[\d.]+$/.test(text) ? tryParseQuantity(text)?.nanos : undefined;
    return nanos !== undefined && nanos <= HUNDRED_PERCENT ? nanos : undefined;
  },
  // Some builds of Java 8 insist on the decimal point.
  spell: (nanos) => `${nanos / UNIT}.0`,
  takes: 'a number up to 100',
  isShare: true,
};

/** The older way to give a share of memory, in which 2 means a half. */
const JVM_FRACTION: Notation = {
  parse: (text) => (/^[1-9]\d{0,5}$/.test(text) ? HUNDRED_PERCENT / BigInt(text) : undefined),
  spell: (nanos) => String(divideUp(HUNDRED_PERCENT, nanos)),
  takes: 'a whole number',
  isShare: true,
};

const NODE_PERCENTAGE: Notation = { ...JVM_PERCENTAGE, spell: (nanos) => String(nanos / UNIT) };

const NODE_SIZE: Notation = {
  ...buildUnitNotation({ '': MEBIBYTE }, false),
  takes: 'a whole number of MiB, with no unit',
};

const GO_UNITS = buildUnitNotation(
  { '': 1n, B: 1n, KiB: KIBIBYTE, MiB: MEBIBYTE, GiB: GIBIBYTE, TiB: TEBIBYTE },
  false,
);

const GO_SIZE: Notation = {
  ...GO_UNITS,
  parse: (text) => (text === 'off' ? 0n : GO_UNITS.parse(text)),
  takes: 'a whole number with KiB, MiB or GiB',
};

const REDIS_SIZE: Notation = {
  ...buildUnitNotation(
    { '': 1n, b: 1n, k: 1000n, m: 1000n ** 2n, g: 1000n ** 3n, kb: KIBIBYTE, mb: MEBIBYTE, gb: GIBIBYTE },
    true,
  ),
  takes: 'a whole number with kb, mb or gb',
};

/** .NET reads as many hexadecimal digits as there are, and ignores the rest. */
const DOTNET_NUMBER: Notation = {
  parse: (text) => BigInt(`0x${/^(?:0x)?([\da-f]{1,16})/i.exec(text)?.[1] ?? '0'}`) * UNIT,
  spell: (nanos) => `0x${(nanos / UNIT).toString(16).toUpperCase()}`,
  takes: 'a hexadecimal number',
  isHexadecimal: true,
};

const DOTNET_SIZE = withMinimum(MIN_HEAP, { ...DOTNET_NUMBER, takes: 'a hexadecimal number of bytes' });

const COMMAND_LINE: FlagSource = {};
const MODULE_FLAG = /^(?:-r|--require|--import|--(?:experimental-)?loader)$/;

export const RUNTIMES: readonly Runtime[] = [
  {
    name: 'The JVM',
    noun: 'heap',
    options: [
      { flag: /^(?:-J)?(?:-Xmx|-XX:MaxHeapSize=)/, sets: 'maximum', notation: JVM_HEAP },
      { flag: /^(?:-J)?(?:-Xms|-XX:InitialHeapSize=)/, sets: 'initial', notation: JVM_INITIAL_HEAP },
      { flag: /^(?:-J)?-Xmn/, sets: 'young', notation: JVM_SIZE },
      { flag: /^(?:-J)?-XX:MaxRAMPercentage=/, sets: 'percentage', notation: JVM_PERCENTAGE },
      { flag: /^(?:-J)?-XX:MaxRAMFraction=/, sets: 'percentage', notation: JVM_FRACTION, isFallback: true },
      { flag: /^(?:-J)?-XX:(?:Initial|Min)RAMPercentage=/, sets: 'other', notation: JVM_PERCENTAGE },
      { flag: /^(?:-J)?-Xss/, sets: 'other', notation: JVM_STACK },
      { flag: /^(?:-J)?-XX:(?:MaxMetaspace|ReservedCodeCache)Size=/, sets: 'other', notation: JVM_NON_HEAP_SIZE },
      { flag: /^(?:-J)?-XX:(?:Metaspace|MaxDirectMemory)Size=/, sets: 'other', notation: JVM_SIZE },
    ],
    sources: [
      { variables: /^JAVA_TOOL_OPTIONS$/ },
      { variables: /^JDK_JAVA_OPTIONS$/ },
      { variables: /OPTS$|^\w*(?:JAVA|JVM)_?\w*(?:OPTIONS|ARGS|FLAGS)$|^JAVA_OPTS_/, needsScript: true },
      {
        variables: /^(?:CATALINA_OPTS|JAVA_OPTS_APPEND|JVM_EXTRA_OPTS|KAFKA_OPTS|JENKINS_JAVA_OPTS)$/,
        needsScript: true,
      },
      COMMAND_LINE,
      { variables: /^_JAVA_OPTIONS$/ },
    ],
    launcher: /(?:^|\/)java$/,
    // The application is a main class, or a .jar or .war file that does not follow a class path or module path flag.
    isMain: (word, previous) =>
      /^(?:[a-z]\w*\.)+[A-Z]\w*$/.test(word) || (/^[^-].*\.[jw]ar$/.test(word) && !/^-(?:cp|p|.*path)$/.test(previous)),
    usualShare: 75n,
    maxShare: 90n,
    percentageFrom: 250n * MEBI,
    percentageFloor: 126n * MEBI,
  },
  {
    name: 'Node',
    noun: 'heap',
    options: [
      { flag: /^--max[-_]old[-_]space[-_]size=/, sets: 'maximum', notation: NODE_SIZE },
      { flag: /^--max[-_]old[-_]space[-_]size[-_]percentage=/, sets: 'percentage', notation: NODE_PERCENTAGE },
      {
        flag: /^--max[-_]old[-_]space[-_]size$/,
        sets: 'other',
        notation: rejectEveryValue('its size after an equals sign'),
      },
    ],
    percentageWins: true,
    sources: [{ variables: /^NODE_OPTIONS$/ }, COMMAND_LINE],
    launcher: /(?:^|\/)node(?:js)?$/,
    isMain: (word, previous) => /^[^-].*\.[cm]?[jt]s$/.test(word) && !MODULE_FLAG.test(previous),
    usualShare: 75n,
    maxShare: 90n,
  },
  {
    name: 'Go',
    noun: 'soft limit',
    options: [{ variables: ['GOMEMLIMIT'], sets: 'maximum', notation: GO_SIZE }],
    // GOMEMLIMIT covers nearly all of the runtime's memory, not just the heap.
    usualShare: 90n,
    maxShare: 95n,
  },
  {
    name: '.NET',
    noun: 'heap',
    options: [
      { variables: ['COMPlus_GCHeapHardLimit', 'DOTNET_GCHeapHardLimit'], sets: 'maximum', notation: DOTNET_SIZE },
      {
        variables: ['COMPlus_GCHeapHardLimitPercent', 'DOTNET_GCHeapHardLimitPercent'],
        sets: 'percentage',
        notation: DOTNET_NUMBER,
      },
    ],
    usualShare: 75n,
    maxShare: 90n,
    whenOverLimit: 'ignores this setting and uses 75%',
  },
  {
    name: 'Redis',
    noun: 'maximum data size',
    options: [
      { flag: /^--maxmemory$/i, sets: 'maximum', notation: REDIS_SIZE },
      { flag: /^--maxmemory=/i, sets: 'other', notation: rejectEveryValue('its size as the next argument') },
    ],
    // Start scripts put REDIS_EXTRA_FLAGS before the container's arguments, and REDIS_ARGS after them.
    sources: [
      { variables: /^(?:REDIS|VALKEY)_EXTRA_FLAGS$/, needsScript: true },
      COMMAND_LINE,
      { variables: /^REDIS_ARGS$/, needsScript: true },
    ],
    launcher: /(?:^|\/)(?:redis|valkey)-server$/,
    splitsArguments: true,
    onlyFor: /redis|valkey/i,
    usualShare: 75n,
    maxShare: 90n,
  },
];

/** Quick tests on flags and variable names. A container that matches neither is not searched for heap settings. */
export const MAY_HOLD_FLAG = /-X(?:m[xsn]|ss|X:)|old.space|--maxmemory/i;
export const SIZING_VARIABLE =
  /^(?:GOMEMLIMIT|(?:DOTNET|COMPlus)_GCHeapHardLimit\w*|NODE_OPTIONS|JAVA_OPTS|(?:JAVA_TOOL|JDK_JAVA|_JAVA)_OPTIONS)$/;
/** Matches unparsed text, such as a whole ConfigMap, that may set a heap size. */
export const MAY_SIZE_HEAP =
  /-Xm[xs]|RAM(?:Percentage|Fraction)|HeapSize|old.space|GOMEMLIMIT|GCHeapHardLimit|(?:maxmemory|MAXMEMORY)\b(?!-| <)/;
