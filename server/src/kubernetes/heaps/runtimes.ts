// The runtimes whose heap can be sized from a manifest, and where each looks for that size.
import { MEBI } from '../quantity';
import {
  DOTNET_NUMBER,
  DOTNET_SIZE,
  GO_SIZE,
  JVM_AREA,
  JVM_FRACTION,
  JVM_HEAP,
  JVM_INITIAL_HEAP,
  JVM_PERCENTAGE,
  JVM_SIZE,
  JVM_STACK,
  NODE_PERCENTAGE,
  NODE_SIZE,
  REDIS_SIZE,
  refused,
  type Notation,
} from './notations';

export interface SizeOption {
  /** Matches a word up to its value. Where the word ends there, the value is the next word. */
  readonly flag?: RegExp;
  /** The value is all of a variable. Later ones win. */
  readonly variables?: readonly string[];
  /** A `maximum` beats a `percentage` of the limit, wherever each stands, unless the runtime says otherwise. */
  readonly sets: 'maximum' | 'percentage' | 'initial' | 'young' | 'other';
  readonly notation: Notation;
  /** It counts only where no other option sets the same. */
  readonly isFallback?: boolean;
}

/** A place for flags: the command line, or the variables of some names. */
export interface FlagSource {
  readonly variables?: RegExp;
  /** Only a start script passes it on, and not the runtime itself. */
  readonly needsScript?: boolean;
}

export interface Runtime {
  /** As the subject of a sentence. */
  readonly name: string;
  /** What it calls the memory that it sizes. */
  readonly noun: string;
  readonly options: readonly SizeOption[];
  /** Later ones win. */
  readonly sources?: readonly FlagSource[];
  /** The program's own name on a command line. */
  readonly launcher?: RegExp;
  /** It finds several flags in one argument. Others need a shell to split them. */
  readonly splitsArguments?: boolean;
  /** Whether a word names what the launcher runs. The flags after it are that program's. */
  readonly isMain?: (word: string, previous: string) => boolean;
  /** Other programs have the same flags, so the image, the command or the variable must match this. */
  readonly onlyFor?: RegExp;
  /** The percentage of the limit that a fix gives to the heap, and the most that passes without advice. */
  readonly usualShare: bigint;
  readonly greatestShare: bigint;
  readonly percentageWins?: boolean;
  /** Under a smaller limit a percentage is ignored. */
  readonly percentageFrom?: bigint;
  /** No percentage gives a smaller heap. */
  readonly percentageFloor?: bigint;
  /** What it does with a percentage of 100 or more, if it does not obey. */
  readonly beyondAll?: string;
}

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
      { flag: /^(?:-J)?-XX:(?:MaxMetaspace|ReservedCodeCache)Size=/, sets: 'other', notation: JVM_AREA },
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
    isMain: (word, previous) =>
      /^(?:[a-z]\w*\.)+[A-Z]\w*$/.test(word) || (/^[^-].*\.[jw]ar$/.test(word) && !/^-(?:cp|p|.*path)$/.test(previous)),
    usualShare: 75n,
    greatestShare: 90n,
    percentageFrom: 250n * MEBI,
    percentageFloor: 126n * MEBI,
  },
  {
    name: 'Node',
    noun: 'heap',
    options: [
      { flag: /^--max[-_]old[-_]space[-_]size=/, sets: 'maximum', notation: NODE_SIZE },
      { flag: /^--max[-_]old[-_]space[-_]size[-_]percentage=/, sets: 'percentage', notation: NODE_PERCENTAGE },
      { flag: /^--max[-_]old[-_]space[-_]size$/, sets: 'other', notation: refused('its size after an equals sign') },
    ],
    percentageWins: true,
    sources: [{ variables: /^NODE_OPTIONS$/ }, COMMAND_LINE],
    launcher: /(?:^|\/)node(?:js)?$/,
    isMain: (word, previous) => /^[^-].*\.[cm]?[jt]s$/.test(word) && !MODULE_FLAG.test(previous),
    usualShare: 75n,
    greatestShare: 90n,
  },
  {
    name: 'Go',
    noun: 'soft limit',
    options: [{ variables: ['GOMEMLIMIT'], sets: 'maximum', notation: GO_SIZE }],
    // It covers nearly all of the runtime's memory, and not the heap alone.
    usualShare: 90n,
    greatestShare: 95n,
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
    greatestShare: 90n,
    beyondAll: 'ignores it, and takes 75%',
  },
  {
    name: 'Redis',
    noun: 'data set',
    options: [
      { flag: /^--maxmemory$/i, sets: 'maximum', notation: REDIS_SIZE },
      { flag: /^--maxmemory=/i, sets: 'other', notation: refused('its size as the next argument') },
    ],
    // Images put the variable before the arguments, or after them.
    sources: [
      { variables: /^(?:REDIS|VALKEY)_EXTRA_FLAGS$/, needsScript: true },
      COMMAND_LINE,
      { variables: /^REDIS_ARGS$/, needsScript: true },
    ],
    launcher: /(?:^|\/)(?:redis|valkey)-server$/,
    splitsArguments: true,
    onlyFor: /redis|valkey/i,
    usualShare: 75n,
    greatestShare: 90n,
  },
];

/** Quick tests, which spare most containers a closer look. */
export const MAY_HOLD_FLAG = /-X(?:m[xsn]|ss|X:)|old.space|--maxmemory/i;
export const SURELY_SIZES =
  /^(?:GOMEMLIMIT|(?:DOTNET|COMPlus)_GCHeapHardLimit\w*|NODE_OPTIONS|JAVA_OPTS|(?:JAVA_TOOL|JDK_JAVA|_JAVA)_OPTIONS)$/;
/** For a text whose settings are not read. */
export const MAY_SIZE_HEAP = /-Xm[xs]|RAMPercentage|HeapSize|old.space|GOMEMLIMIT|GCHeapHardLimit/;
