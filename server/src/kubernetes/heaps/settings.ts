// Finds the sizes that a container's command line and environment give to its runtime.
import type { Text } from '../objects/origin';
import { RUNTIMES, type Runtime, type SizeOption } from './runtimes';

/** What a container is started with. A variable that is set with `valueFrom` is unknown. */
export interface Launch {
  readonly image: string;
  readonly variables: ReadonlyMap<string, Text>;
  readonly command: readonly Text[];
  readonly args: readonly Text[];
}

export interface RuntimeSetting {
  readonly runtime: Runtime;
  readonly option: SizeOption;
  /** The text before the value, such as `-Xmx`, `--maxmemory ` or `GOMEMLIMIT=`. */
  readonly prefix: string;
  /** Undefined if a script or a template decides the value. */
  readonly value: string | undefined;
  /** The word that ends in the value. */
  readonly word: Word;
  /** The value as it is written in `word`, which may be a reference to a variable. */
  readonly written: string;
  /** A higher rank wins. Settings of equal rank from different sources may apply to different processes. */
  readonly rank: number;
  /** The name of the variable, or `command N` for one start of the runtime on the command line. */
  readonly source: string;
}

export interface Word {
  readonly text: string;
  readonly field: Text;
  /** The word's offset in the field's value. */
  readonly start: number;
  /** More words follow in the same argument, and no shell splits them. */
  readonly isJoined?: boolean;
}

const WORD_OR_COMMENT = /(?<=^|\s)#.*|[^\s"';\\]+/g;
const REFERENCE = /^\$[({]?(\w+)[)}]?$/;
const LITERAL = /^(?:=?\.?\d[\w.%]*|[\da-f]+|off)$/i;

export function findRuntimeSettings(launch: Launch): RuntimeSetting[] {
  return RUNTIMES.flatMap((runtime) => [...findInVariables(runtime, launch), ...findInFlags(runtime, launch)]);
}

function* findInVariables(runtime: Runtime, { variables }: Launch): Generator<RuntimeSetting> {
  for (const option of runtime.options) {
    for (const [rank, source] of option.variables?.entries() ?? []) {
      const field = variables.get(source);
      if (!field) continue;
      const word = { text: field.value, field, start: 0 };
      yield { runtime, option, prefix: `${source}=`, ...readValue(word, 0, variables), rank, source };
    }
  }
}

/** Yields the flags in a runtime's option variables, such as JAVA_TOOL_OPTIONS, and then those on the command line. */
function* findInFlags(runtime: Runtime, launch: Launch): Generator<RuntimeSetting> {
  const { sources = [], launcher, onlyFor } = runtime;
  const commandLine = splitCommandLine(runtime, launch);
  // A container without a `command` runs the image's start script.
  const hasScript = launch.command.length === 0 || !commandLine.some(({ text }) => launcher?.test(text));
  const isThisRuntime = (source: string): boolean =>
    onlyFor?.test([launch.image, source, ...commandLine.map(({ text }) => text)].join(' ')) ?? true;
  for (const [source, field] of launch.variables) {
    const matchingSources = sources.filter(({ variables }) => variables?.test(source));
    const flagSource = matchingSources.find(({ needsScript }) => !needsScript) ?? matchingSources.at(-1);
    if (!flagSource || (flagSource.needsScript && !hasScript) || !isThisRuntime(source)) continue;
    const from = { runtime, rank: sources.indexOf(flagSource), source };
    const [option] = runtime.options;
    // An unknown variable may hold any flag, so it counts as the runtime's first option with an unknown value.
    if (field.unknown && option)
      yield { ...from, option, prefix: '', value: undefined, written: '', word: { text: '', field, start: 0 } };
    else yield* findInWords(from, splitWords([field], launch.variables), launch);
  }
  const rank = sources.findIndex(({ variables }) => !variables);
  for (const [index, words] of isThisRuntime('') ? splitInvocations(runtime, commandLine).entries() : [])
    yield* findInWords({ runtime, rank, source: `command ${index}` }, words, launch);
}

/** Kubernetes passes each argument whole, so without a shell only its first word can be a flag. */
function splitCommandLine({ launcher, splitsArguments }: Runtime, { command, args, variables }: Launch): Word[] {
  if (splitsArguments || !launcher?.test(command[0]?.value ?? '')) return splitWords([...command, ...args], variables);
  return [...command, ...args].flatMap((argument) => {
    const [first, second] = splitWords([argument], variables);
    return first ? [{ ...first, isJoined: second !== undefined }] : [];
  });
}

function* findInWords(
  from: Pick<RuntimeSetting, 'runtime' | 'rank' | 'source'>,
  words: readonly Word[],
  { variables }: Launch,
): Generator<RuntimeSetting> {
  for (const [index, first] of words.entries()) {
    for (const option of from.runtime.options) {
      const flag = option.flag?.exec(first.text)?.[0];
      if (flag === undefined) continue;
      const isValueSeparate = option.flag?.source.endsWith('$');
      const word = isValueSeparate ? words[index + 1] : first;
      const prefix = isValueSeparate ? `${flag} ` : flag;
      if (word) yield { ...from, option, prefix, ...readValue(word, isValueSeparate ? 0 : flag.length, variables) };
    }
  }
}

type SettingValue = Pick<RuntimeSetting, 'value' | 'word' | 'written'>;

function readValue(word: Word, start: number, variables: Launch['variables']): SettingValue {
  const { field, text } = word;
  const written = text.slice(start);
  const value = written.replace(/^\$[({](\w+)[)}]|^\$(\w+)$/, (whole, inBrackets?: string, bare?: string) => {
    const variable = variables.get(inBrackets ?? bare ?? '');
    return variable && !variable.unknown ? variable.value : whole;
  });
  // A shell joins the text after a quote to the word.
  const continuesAfterQuote = /^["']+[^\s"';]/.test(field.value.slice(word.start + text.length));
  return { value: !field.unknown && !continuesAfterQuote && LITERAL.test(value) ? value : undefined, word, written };
}

/** Returns the settings for a field that holds the value of one flag, as in a custom resource's `jvmOptions`. */
export function findSettingsForFlag(flag: string, field: Text): RuntimeSetting[] {
  const value = readValue({ text: field.value, field, start: 0 }, 0, new Map());
  return RUNTIMES.flatMap((runtime) =>
    runtime.options
      .filter((option) => option.flag?.exec(flag)?.[0] === flag)
      .map((option) => ({ runtime, option, prefix: flag, ...value, rank: 0, source: '' })),
  );
}

/** Splits fields into words. A word that is only a reference to a variable is replaced by that variable's words. */
function splitWords(fields: readonly Text[], variables?: Launch['variables']): Word[] {
  return fields.flatMap((field) =>
    [...field.value.matchAll(WORD_OR_COMMENT)].flatMap(({ 0: text, index: start }) => {
      const variable = variables?.get(REFERENCE.exec(text)?.[1] ?? '');
      if (variable && variable !== field && !variable.unknown) return splitWords([variable]);
      return text.startsWith('#') ? [] : [{ text, field, start }];
    }),
  );
}

/**
 * Returns the runtime's own words for each time that a command line starts it. In `java -jar app.jar -Xmx2g`, the last
 * word is left out because it goes to the application.
 */
function splitInvocations({ launcher, isMain }: Runtime, line: readonly Word[]): Word[][] {
  const commands: Word[][] = [[]];
  let isPastMain = false;
  for (const [index, word] of line.entries()) {
    if (launcher?.test(word.text)) {
      commands.push([]);
      isPastMain = false;
    } else isPastMain ||= commands.length > 1 && isMain?.(word.text, line[index - 1]?.text ?? '') === true;
    if (!isPastMain) commands.at(-1)?.push(word);
  }
  return commands;
}

/** Returns the size that a setting gives, or undefined if the value is unknown or invalid. */
export function getSettingSize({ option, value, word }: RuntimeSetting): bigint | undefined {
  return value === undefined || word.isJoined ? undefined : option.notation.parse(value);
}

/** Returns a setting as the user knows it: `-Xmx2g`. */
export function getSettingLabel({ prefix, value = '' }: RuntimeSetting): string {
  return prefix + value;
}
