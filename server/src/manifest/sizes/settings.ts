// Lists the values in a document of any layout, each with the keys that lead to it.
import { parseParameterFile } from '../../syntax/parameter-file';
import { parse, type ParsedDocument } from '../../syntax/parse/parse';
import { scanLooseEntries, type Dialect } from '../../syntax/scan/loose-entries';
import { getScalarText, type Key, type Span, type TreeNode } from '../../syntax/tree';

export interface Setting extends Span {
  /** The keys, without list indexes. In a parameter or a JSON patch, the item's name or path replaces `value`. */
  readonly keys: readonly string[];
  /** The names of the enclosing list items, which distinguish settings that have the same keys. */
  readonly items: readonly string[];
  readonly value: string;
  /** Undefined if the document could not be parsed as YAML. */
  readonly path: readonly Key[] | undefined;
}

export type Parsed = Pick<ParsedDocument, 'root' | 'syntaxError' | 'directives'>;

/** The keys that identify an item of a list. */
const LABELS = ['name', 'path', 'key'];
/** Aliases can expand a tree exponentially. */
const MAX_VISITS = 200_000;
const EMBEDDED_DOCUMENT = /:[^]*\n|^\s*[{[][^]*":/;

/** Returns every scalar of a document. A string that holds a document is searched too, if `mayMatter` accepts it. */
export function listSettings(
  document: string,
  format: Dialect | 'parameters',
  mayMatter: (text: string) => boolean,
  alreadyParsed?: Parsed,
): Setting[] {
  const dialect = format === 'code' ? format : 'template';
  const parsed =
    alreadyParsed ??
    (format === 'parameters' ? parseParameterFile(document) : format === 'code' ? undefined : parse(document, true));
  if (!parsed?.root || parsed.syntaxError || parsed.directives.length > 0) return scanSettings(document, dialect);
  const settings: Setting[] = [];
  let visits = 0;
  const visit = (node: TreeNode, keys: string[], items: string[], path: Key[]): void => {
    if (node.kind === 'scalar') {
      const { start, end, text } = node;
      if (!EMBEDDED_DOCUMENT.test(text)) settings.push({ keys, items, value: text, path, start, end });
      else if (mayMatter(text)) {
        // Only a block scalar has no escapes, so only there do offsets in the string match offsets in the document.
        const isBlock = node.style === 'block';
        for (const inner of scanSettings(isBlock ? document.slice(start, end) : text, 'template')) {
          const span = isBlock ? { start: start + inner.start, end: start + inner.end } : { start, end };
          settings.push({ ...inner, ...span, keys: [...keys, ...inner.keys], path });
        }
      }
      return;
    }
    if (visits++ > MAX_VISITS) return;
    const label = findLabel(node);
    if (label !== undefined && getScalarText(node, ['op']) === 'remove')
      settings.push({ keys: [...keys, label], items, value: 'null', path, start: node.start, end: node.end });
    for (const { key, value } of node.entries.values()) {
      if (typeof key === 'number') visit(value, keys, [...items, findLabel(value) ?? String(key)], [...path, key]);
      else visit(value, [...keys, key === 'value' ? (label ?? key) : key], items, [...path, key]);
    }
  };
  visit(parsed.root, [], [], []);
  return settings;
}

function findLabel(node: TreeNode): string | undefined {
  return LABELS.map((key) => getScalarText(node, [key])).find((text) => text !== undefined);
}

function scanSettings(document: string, dialect: Dialect): Setting[] {
  // The most recent label that was seen under each sequence of keys.
  const labels = new Map<string, string>();
  return scanLooseEntries(document, dialect).map((entry) => {
    const parentPaths = entry.keys.map((_, depth) => entry.keys.slice(0, depth).join('\0'));
    if (LABELS.includes(entry.keys.at(-1) ?? '')) labels.set(parentPaths.at(-1) ?? '', entry.value);
    const enclosingLabels = parentPaths.map((parent) => labels.get(parent));
    const keys = entry.keys.map((key, depth) => (key === 'value' ? (enclosingLabels[depth] ?? key) : key));
    return { ...entry, keys, items: enclosingLabels.filter((label) => label !== undefined), path: undefined };
  });
}
