// Lists the values in a document of any layout, each under the keys that lead to it.
import { parse } from '../../syntax/parse/parse';
import { scanLooseEntries, type Dialect } from '../../syntax/scan/loose-entries';
import { entryOf, type Key, type Span, type TreeNode } from '../../syntax/tree';

export interface Setting extends Span {
  /** Without list positions. In a parameter or a JSON patch, the name or the path takes the place of `value`. */
  readonly keys: readonly string[];
  /** The names of the list items around the setting, which tell it from others with the same keys. */
  readonly items: readonly string[];
  readonly value: string;
  /** Undefined where the document could not be parsed as YAML. */
  readonly path: readonly Key[] | undefined;
}

/** The keys that say what an item of a list is about. */
const LABELS = ['name', 'path', 'key'];
/** Aliases can multiply a tree without end. */
const MOST_VISITS = 200_000;
const EMBEDDED_DOCUMENT = /:[^]*\n|^\s*[{[][^]*":/;

/** `mayMatter` spares the strings that need not be read as documents of their own. */
export function listSettings(document: string, dialect: Dialect, mayMatter: (text: string) => boolean): Setting[] {
  const parsed = dialect === 'code' ? undefined : parse(document, true);
  if (!parsed?.root || parsed.fault || parsed.directives.length > 0) return scanSettings(document, dialect);
  const settings: Setting[] = [];
  let visits = 0;
  const visit = (node: TreeNode, keys: string[], items: string[], path: Key[]): void => {
    if (node.kind === 'scalar') {
      const { start, end, text } = node;
      if (!EMBEDDED_DOCUMENT.test(text)) settings.push({ keys, items, value: text, path, start, end });
      else if (mayMatter(text)) {
        // Only a block scalar is written as it reads, so that offsets in it are offsets in the document.
        const isBlock = node.style === 'block';
        for (const inner of scanSettings(isBlock ? document.slice(start, end) : text, 'template')) {
          const span = isBlock ? { start: start + inner.start, end: start + inner.end } : { start, end };
          settings.push({ ...inner, ...span, keys: [...keys, ...inner.keys], path });
        }
      }
      return;
    }
    if (visits++ > MOST_VISITS) return;
    const label = findLabel(node);
    if (label !== undefined && textAt(node, 'op') === 'remove')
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
  return LABELS.map((key) => textAt(node, key)).find((text) => text !== undefined);
}

function textAt(node: TreeNode, key: string): string | undefined {
  const value = entryOf(node, key)?.value;
  return value?.kind === 'scalar' ? value.text : undefined;
}

function scanSettings(document: string, dialect: Dialect): Setting[] {
  // The latest label under each sequence of keys.
  const labels = new Map<string, string>();
  return scanLooseEntries(document, dialect).map((entry) => {
    const parents = entry.keys.map((_, depth) => entry.keys.slice(0, depth).join('\0'));
    if (LABELS.includes(entry.keys.at(-1) ?? '')) labels.set(parents.at(-1) ?? '', entry.value);
    const around = parents.map((parent) => labels.get(parent));
    const keys = entry.keys.map((key, depth) => (key === 'value' ? (around[depth] ?? key) : key));
    return { ...entry, keys, items: around.filter((label) => label !== undefined), path: undefined };
  });
}
