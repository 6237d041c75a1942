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
  /** The word that ends in the value. */
  readonly word: Word;
  /** A higher one wins. Among equals, which source comes last is not known. */
  readonly rank: number;
  readonly source: string;
}

export interface Word {
  readonly text: string;
  readonly field: Text;
  /** Its offset in the field's value. */
  readonly start: number;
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
      yield { runtime, option, prefix: `${source}=`, value: literal(word, word.text), word, rank, source };
    }
  }
}

function* inFlags(runtime: Runtime, launch: Launch): Generator<RuntimeSetting> {
  const { sources = [], launcher, onlyFor } = runtime;
  const line = wordsIn([...launch.command, ...launch.args], launch.variables);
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
      yield { ...from, option, prefix: '', value: undefined, word: { text: '', field, start: 0 } };
    else yield* amongWords(from, wordsIn([field], launch.variables));
  }
  const rank = sources.findIndex(({ variables }) => !variables);
  if (isMeant('')) yield* amongWords({ runtime, rank, source: '' }, withoutProgramFlags(runtime, line));
}

function* amongWords(
  from: Pick<RuntimeSetting, 'runtime' | 'rank' | 'source'>,
  words: readonly Word[],
): Generator<RuntimeSetting> {
  for (const [index, first] of words.entries()) {
    for (const option of from.runtime.options) {
      const flag = option.flag?.exec(first.text)?.[0];
      if (flag === undefined) continue;
      const isApart = option.flag?.source.endsWith('$');
      const word = isApart ? words[index + 1] : first;
      const value = word && literal(word, word.text.slice(isApart ? 0 : flag.length));
      yield { ...from, option, prefix: isApart ? `${flag} ` : flag, value, word: word ?? first };
    }
  }
}

function literal({ field }: Word, value: string): string | undefined {
  return !field.unknown && LITERAL.test(value) ? value : undefined;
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

/** In `java -jar app.jar -Xmx2g`, the last word is the application's. */
function withoutProgramFlags({ launcher, isMain }: Runtime, line: readonly Word[]): Word[] {
  let place: 'outside' | 'launcher' | 'program' = 'outside';
  return line.filter(({ text }, index) => {
    if (launcher?.test(text)) place = 'launcher';
    else if (place === 'launcher' && isMain?.(text, line[index - 1]?.text ?? '')) place = 'program';
    return place !== 'program';
  });
}

/** Undefined where it is unknown, or stops the program. */
export function sizeOf({ option, value }: RuntimeSetting): bigint | undefined {
  return value === undefined ? undefined : option.notation.parse(value);
}

/** As the user knows it: `-Xmx2g`. */
export function labelOf({ prefix, value = '' }: RuntimeSetting): string {
  return prefix + value;
}
