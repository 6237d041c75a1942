// Finds the sizes that a container's command line and environment give to its runtime.
import type { Text } from '../objects/origin';
import { RUNTIMES, type Runtime, type SizeOption } from './runtimes';

/** What a container is started with. A variable that comes from elsewhere is unknown. */
export interface Launch {
  readonly image: string;
  readonly variables: ReadonlyMap<string, Text>;
  readonly command: readonly Text[];
  readonly args: readonly Text[];
}

export interface RuntimeSetting {
  readonly runtime: Runtime;
  readonly option: SizeOption;
  /** Such as `-Xmx`, `--maxmemory ` or `GOMEMLIMIT=`. */
  readonly prefix: string;
  /** Undefined where a script or a template decides it. */
  readonly value: string | undefined;
  /** The word that ends in the value, and the end that stands for it, which may name a variable. */
  readonly word: Word;
  readonly written: string;
  /** A higher one wins. Among equals, each source may be for a process of its own. */
  readonly rank: number;
  readonly source: string;
}

export interface Word {
  readonly text: string;
  readonly field: Text;
  /** Its offset in the field's value. */
  readonly start: number;
  /** More words follow in the same argument, and no shell splits them. */
  readonly isJoined?: boolean;
}

const WORD_OR_COMMENT = /(?<=^|\s)#.*|[^\s"';\\]+/g;
const REFERENCE = /^\$[({]?(\w+)[)}]?$/;
const LITERAL = /^(?:=?\.?\d[\w.%]*|[\da-f]+|off)$/i;

export function settingsIn(launch: Launch): RuntimeSetting[] {
  return RUNTIMES.flatMap((runtime) => [...inVariables(runtime, launch), ...inFlags(runtime, launch)]);
}

function* inVariables(runtime: Runtime, { variables }: Launch): Generator<RuntimeSetting> {
  for (const option of runtime.options) {
    for (const [rank, source] of option.variables?.entries() ?? []) {
      const field = variables.get(source);
      if (!field) continue;
      const word = { text: field.value, field, start: 0 };
      yield { runtime, option, prefix: `${source}=`, ...valueOf(word, 0, variables), rank, source };
    }
  }
}

function* inFlags(runtime: Runtime, launch: Launch): Generator<RuntimeSetting> {
  const { sources = [], launcher, onlyFor } = runtime;
  const line = commandLineOf(runtime, launch);
  // With no command of its own, the image's start script runs.
  const hasScript = launch.command.length === 0 || !line.some(({ text }) => launcher?.test(text));
  const isMeant = (source: string): boolean =>
    onlyFor?.test([launch.image, source, ...line.map(({ text }) => text)].join(' ')) ?? true;
  for (const [source, field] of launch.variables) {
    const matching = sources.filter(({ variables }) => variables?.test(source));
    const place = matching.find(({ needsScript }) => !needsScript) ?? matching.at(-1);
    if (!place || (place.needsScript && !hasScript) || !isMeant(source)) continue;
    const from = { runtime, rank: sources.indexOf(place), source };
    const [option] = runtime.options;
    if (field.unknown && option)
      yield { ...from, option, prefix: '', value: undefined, written: '', word: { text: '', field, start: 0 } };
    else yield* amongWords(from, wordsIn([field], launch.variables), launch);
  }
  const rank = sources.findIndex(({ variables }) => !variables);
  for (const [index, words] of isMeant('') ? commandsIn(runtime, line).entries() : [])
    yield* amongWords({ runtime, rank, source: `command ${index}` }, words, launch);
}

/** Kubernetes passes each argument whole, so without a shell only its first word can be a flag. */
function commandLineOf({ launcher, splitsArguments }: Runtime, { command, args, variables }: Launch): Word[] {
  if (splitsArguments || !launcher?.test(command[0]?.value ?? '')) return wordsIn([...command, ...args], variables);
  return [...command, ...args].flatMap((argument) => {
    const [first, second] = wordsIn([argument], variables);
    return first ? [{ ...first, isJoined: second !== undefined }] : [];
  });
}

function* amongWords(
  from: Pick<RuntimeSetting, 'runtime' | 'rank' | 'source'>,
  words: readonly Word[],
  { variables }: Launch,
): Generator<RuntimeSetting> {
  for (const [index, first] of words.entries()) {
    for (const option of from.runtime.options) {
      const flag = option.flag?.exec(first.text)?.[0];
      if (flag === undefined) continue;
      const isApart = option.flag?.source.endsWith('$');
      const word = isApart ? words[index + 1] : first;
      if (word)
        yield {
          ...from,
          option,
          prefix: isApart ? `${flag} ` : flag,
          ...valueOf(word, isApart ? 0 : flag.length, variables),
        };
    }
  }
}

function valueOf(
  word: Word,
  start: number,
  variables: Launch['variables'],
): Pick<RuntimeSetting, 'value' | 'word' | 'written'> {
  const { field, text } = word;
  const written = text.slice(start);
  const value = written.replace(/^\$[({](\w+)[)}]|^\$(\w+)$/, (whole, inBrackets?: string, bare?: string) => {
    const named = variables.get(inBrackets ?? bare ?? '');
    return named && !named.unknown ? named.value : whole;
  });
  // A shell joins what follows a quote to the word.
  const goesOn = /^["']+[^\s"';]/.test(field.value.slice(word.start + text.length));
  return { value: !field.unknown && !goesOn && LITERAL.test(value) ? value : undefined, word, written };
}

/** For a field that is the value of a flag, as in a custom resource's map of options. */
export function settingsOfFlag(flag: string, field: Text): RuntimeSetting[] {
  const value = valueOf({ text: field.value, field, start: 0 }, 0, new Map());
  return RUNTIMES.flatMap((runtime) =>
    runtime.options
      .filter((option) => option.flag?.exec(flag)?.[0] === flag)
      .map((option) => ({ runtime, option, prefix: flag, ...value, rank: 0, source: '' })),
  );
}

/** A word that only names a variable stands for that variable's words. */
function wordsIn(fields: readonly Text[], variables?: Launch['variables']): Word[] {
  return fields.flatMap((field) =>
    [...field.value.matchAll(WORD_OR_COMMENT)].flatMap(({ 0: text, index: start }) => {
      const named = variables?.get(REFERENCE.exec(text)?.[1] ?? '');
      if (named && named !== field && !named.unknown) return wordsIn([named]);
      return text.startsWith('#') ? [] : [{ text, field, start }];
    }),
  );
}

/** The runtime's own words, for each time that a line starts it. In `java -jar app.jar -Xmx2g`, the last is the application's. */
function commandsIn({ launcher, isMain }: Runtime, line: readonly Word[]): Word[][] {
  const commands: Word[][] = [[]];
  let isInProgram = false;
  for (const [index, word] of line.entries()) {
    if (launcher?.test(word.text)) {
      commands.push([]);
      isInProgram = false;
    } else isInProgram ||= commands.length > 1 && isMain?.(word.text, line[index - 1]?.text ?? '') === true;
    if (!isInProgram) commands.at(-1)?.push(word);
  }
  return commands;
}

/** Undefined where it is unknown, or stops the program. */
export function sizeOf({ option, value, word }: RuntimeSetting): bigint | undefined {
  return value === undefined || word.isJoined ? undefined : option.notation.parse(value);
}

/** As the user knows it: `-Xmx2g`. */
export function labelOf({ prefix, value = '' }: RuntimeSetting): string {
  return prefix + value;
}
