// The language runtimes whose heap can be sized from a manifest: their options, and the notations of those options.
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
  rejectEveryValue,
  type Notation,
} from './notations';

export interface SizeOption {
  /** Matches a command-line word up to its value. If the pattern ends in `$`, the value is the next word. */
  readonly flag?: RegExp;
  /** Environment variables whose whole value is the size. A later one in the list wins. */
  readonly variables?: readonly string[];
  /** A `maximum` overrides a `percentage` of the limit in any order, unless the runtime has `percentageWins`. */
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
  /** Other programs have the same flags, so the image, the command or the variable must match this. */
  readonly onlyFor?: RegExp;
  /** The percentage of the limit that a fix gives to the heap. A heap above `greatestShare` is reported. */
  readonly usualShare: bigint;
  readonly maxShare: bigint;
  readonly percentageWins?: boolean;
  /** The runtime ignores a percentage if the memory limit is below this. */
  readonly percentageFrom?: bigint;
  /** The smallest heap that a percentage can give. */
  readonly percentageFloor?: bigint;
  /** What the runtime does with a percentage of 100 or more, if it does not obey that. */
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
    beyondAll: 'ignores it, and takes 75%',
  },
  {
    name: 'Redis',
    noun: 'data set',
    options: [
      { flag: /^--maxmemory$/i, sets: 'maximum', notation: REDIS_SIZE },
      { flag: /^--maxmemory=/i, sets: 'other', notation: rejectEveryValue('its size as the next argument') },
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
    maxShare: 90n,
  },
];

/** Quick tests on flags and variable names, which let most containers skip a closer look. */
export const MAY_HOLD_FLAG = /-X(?:m[xsn]|ss|X:)|old.space|--maxmemory/i;
export const SIZING_VARIABLE =
  /^(?:GOMEMLIMIT|(?:DOTNET|COMPlus)_GCHeapHardLimit\w*|NODE_OPTIONS|JAVA_OPTS|(?:JAVA_TOOL|JDK_JAVA|_JAVA)_OPTIONS)$/;
/** A quick test for text whose settings are not parsed. */
export const MAY_SIZE_HEAP = /-Xm[xs]|RAMPercentage|HeapSize|old.space|GOMEMLIMIT|GCHeapHardLimit/;
