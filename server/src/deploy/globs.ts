// The glob dialects of Go's `path.Match`, of `git ls-files` and of gobwas/glob, which deployment tools use.

export type GlobMatcher = (path: string) => boolean;

type Token =
  | { readonly accepts: (character: string) => boolean; readonly repeats?: boolean }
  | { readonly alternatives: readonly (readonly Token[])[] };

interface Dialect {
  /** Whether `*` and `?` match a slash. */
  readonly crossesSlashes: boolean;
  readonly hasAlternatives: boolean;
  /** A bracket expression, with its negation sign and its members as groups. */
  readonly characterClass: RegExp;
  /** One member of a bracket expression: a named class, or a character with an optional end of a range. */
  readonly member: RegExp;
}

const GO_PATH: Dialect = {
  crossesSlashes: false,
  hasAlternatives: false,
  characterClass: /\[(?:(\^)|(?!\^))((?:(?:\\.|[^\\\]-])(?:-(?:\\.|[^\\\]-]))?)+)\]/suy,
  member: /\\?(?<low>.)(?:-\\?(?<high>.))?/gsu,
};
const GIT_PATHSPEC: Dialect = {
  crossesSlashes: true,
  hasAlternatives: false,
  characterClass: /\[(?:([!^])|(?![!^]))((?:\]|(?!\]))(?:\[:[a-z]+:\]|\\.|(?!\[:[a-z]+:\])[^\\\]])*)\]/suy,
  member: /\[:(?<name>[a-z]+):\]|\\?(?<low>.)(?:-\\?(?<high>.))?/gsu,
};
/** A bracket expression is either one range or a list of characters. */
const GOBWAS: Dialect = {
  crossesSlashes: true,
  hasAlternatives: true,
  characterClass: /\[(?:(!)|(?!!))(.-.|(?!.-)(?:\\.|[^\\\]])+)\]/suy,
  member: /(?:^(?=.-.$)|\\?)(?<low>.)(?:(?<=^.)-(?<high>.)$)?/gsu,
};

const NAMED_CLASSES = new Map([
  ['alnum', /[a-z\d]/i],
  ['alpha', /[a-z]/i],
  ['blank', /[ \t]/],
  ['cntrl', /\p{Cc}/u],
  ['digit', /\d/],
  ['graph', /[!-~]/],
  ['lower', /[a-z]/],
  ['print', /[ -~]/],
  ['punct', /[!-/:-@[-`{-~]/],
  ['space', /\s/],
  ['upper', /[A-Z]/],
  ['xdigit', /[a-f\d]/i],
]);

/** Compiles a pattern of Go's `path.Match`. No wildcard crosses a slash, so `**` is the same as `*`. */
export function compileGoPathPattern(pattern: string): GlobMatcher {
  return compile(pattern, GO_PATH);
}

/** Compiles a pattern of gobwas/glob without separators, in which a slash is an ordinary character. */
export function compileDirectoryPattern(pattern: string): GlobMatcher {
  return compile(pattern, GOBWAS);
}

/** Compiles a normalized pathspec of `git ls-files`, which also matches every file in a folder that it names. */
export function compilePathspec(pathspec: string): GlobMatcher {
  const matches = compile(pathspec, GIT_PATHSPEC);
  const folder = pathspec === '' || pathspec.endsWith('/') ? pathspec : `${pathspec}/`;
  return (path) => path === pathspec || path.startsWith(folder) || matches(path);
}

/** A malformed pattern matches nothing, in every dialect. */
function compile(pattern: string, dialect: Dialect): GlobMatcher {
  const tokens = tokenize(pattern, dialect);
  // Most paths can be rejected by the pattern's literal ending, which is much cheaper.
  const ending = pattern.includes('{') ? '' : (pattern.split(/[*?\]\\]/).at(-1) ?? '');
  return (path) => {
    if (!path.endsWith(ending)) return false;
    const characters = Array.from(path);
    return tokens !== undefined && advance(tokens, characters, new Set([0])).has(characters.length);
  };
}

function tokenize(pattern: string, dialect: Dialect): Token[] | undefined {
  const acceptsAny = (character: string): boolean => dialect.crossesSlashes || character !== '/';
  const top: Token[] = [];
  const openGroups: Token[][][] = [];
  for (let offset = 0; offset < pattern.length;) {
    const group = openGroups.at(-1);
    const tokens = group?.at(-1) ?? top;
    const [text = '', literal] = /^\\?(.)/su.exec(pattern.slice(offset, offset + 3)) ?? [];
    if (text === '[') {
      dialect.characterClass.lastIndex = offset;
      const [whole, negation, members = ''] = dialect.characterClass.exec(pattern) ?? [];
      if (whole === undefined) return undefined;
      const isMember = compileMembers(members, dialect);
      tokens.push({ accepts: (character) => isMember(character) !== Boolean(negation) });
      offset += whole.length;
      continue;
    }
    offset += text.length;
    if (text === '*' || text === '?') tokens.push({ accepts: acceptsAny, repeats: text === '*' });
    else if (text === '{' && dialect.hasAlternatives) {
      const alternatives: Token[][] = [[]];
      tokens.push({ alternatives });
      openGroups.push(alternatives);
    } else if (text === ',' && group) group.push([]);
    else if (text === '}' && group) openGroups.pop();
    else if (text !== '\\') tokens.push({ accepts: (character) => character === literal });
    else if (dialect !== GOBWAS) return undefined;
  }
  return top;
}

function compileMembers(members: string, dialect: Dialect): (character: string) => boolean {
  const parsed = [...members.matchAll(dialect.member)].map(
    ({ groups = {} }) => groups as Partial<Record<string, string>>,
  );
  return (character) =>
    parsed.some(({ name, low = '', high = low }) =>
      name === undefined ? low <= character && character <= high : NAMED_CLASSES.get(name)?.test(character),
    );
}

/** Returns the positions that the tokens can reach from `starts`. Tracking them all avoids exponential backtracking. */
function advance(tokens: readonly Token[], characters: readonly string[], starts: Set<number>): Set<number> {
  let positions = starts;
  for (const token of tokens) {
    if (positions.size === 0) break;
    const from = positions;
    if ('alternatives' in token) {
      positions = new Set(token.alternatives.flatMap((alternative) => [...advance(alternative, characters, from)]));
      continue;
    }
    const next = new Set(token.repeats ? from : []);
    for (const position of token.repeats ? next : from) {
      const character = characters[position];
      if (character !== undefined && token.accepts(character)) next.add(position + 1);
    }
    positions = next;
  }
  return positions;
}
