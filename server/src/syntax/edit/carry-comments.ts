// Keeps the user's comments in a file that the product writes anew.
import { isMap, isNode, isScalar, parseAllDocuments, visit, type Document, type Node, type Pair } from 'yaml';

/** Identifies a document by its data, so that it is recognized in both versions of the file. */
export type DocumentKey = (data: unknown) => string;

/** The comments of the entry at `path`, in a document with the given key. An empty path is the document itself. */
interface Comments {
  readonly path: readonly string[];
  readonly above: readonly string[];
  readonly beside: readonly string[];
}

/**
 * Copies the comments of `before` into `after`, each to the entry with the same keys. The comment of an entry that is gone
 * moves up to the nearest entry that remains.
 */
export function carryComments(before: string, after: string, keyOf: DocumentKey): string {
  if (!before.includes('#')) return after;
  const targets = parseAllDocuments(after, { version: '1.1' });
  const keys = targets.map((document) => keyOf(document.toJS()));
  for (const source of parseAllDocuments(before, { version: '1.1', uniqueKeys: false })) {
    const key = keyOf(source.toJS({ maxAliasCount: -1 }));
    const alike = targets.filter((_, index) => keys[index] === key);
    for (const comments of listComments(source))
      attachComments(comments, alike.length > 0 ? alike : targets.slice(0, 1));
  }
  return targets.map((document) => document.toString({ lineWidth: 0, directives: false })).join('---\n');
}

function listComments(document: Document): Comments[] {
  const found: Comments[] = [];
  const add = (path: readonly string[], above: unknown[], beside: unknown[]): void => {
    const [first = [], second = []] = [above, beside].map((all) => all.filter((text) => typeof text === 'string'));
    if (first.length + second.length > 0) found.push({ path, above: first, beside: second });
  };
  const addEntries = (node: unknown, path: readonly string[]): void => {
    if (!isMap(node)) {
      // Comments inside a list are gathered above its entry.
      if (isNode(node))
        visit(node, {
          Node(_, inner) {
            if (inner !== node) add(path, [inner.commentBefore, inner.comment], []);
          },
        });
      return;
    }
    node.items.forEach(({ key, value }, index) => {
      const [keyNode, valueNode] = [key, value].map((one) => (isNode(one) ? one : undefined));
      const own = [...path, String(isScalar(key) ? key.value : key)];
      // The parser gives the comment above a map's first entry to the map.
      const above = [
        index === 0 && node.commentBefore,
        keyNode?.commentBefore,
        !isMap(value) && valueNode?.commentBefore,
      ];
      add(own, above, [keyNode?.comment, valueNode?.comment]);
      addEntries(value, own);
    });
  };
  const { contents } = document;
  add(
    [],
    [document.commentBefore, !isMap(contents) && contents?.commentBefore, contents?.comment, document.comment],
    [],
  );
  addEntries(contents, []);
  return found;
}

function attachComments({ path, above, beside }: Comments, documents: readonly Document[]): void {
  for (let depth = path.length; depth >= 0; depth--) {
    const pair = documents.map((document) => findPair(document, path.slice(0, depth))).find(Boolean);
    if (!pair) continue;
    const { key, value } = pair;
    const fitsBeside = depth === path.length && beside.length === 1 && !beside[0]?.includes('\n') && !value?.comment;
    key.commentBefore = joinComments([key.commentBefore, ...above, ...(fitsBeside && value ? [] : beside)]);
    if (fitsBeside && value) value.comment = joinComments(beside);
    return;
  }
}

/** For an empty path, the document's first entry. */
function findPair({ contents }: Document, path: readonly string[]): Pair<Node, Node> | undefined {
  let [node, pair]: [unknown, Pair | undefined] = [contents, isMap(contents) ? contents.items[0] : undefined];
  for (const name of path) {
    pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === name) : undefined;
    node = pair?.value;
  }
  return pair as Pair<Node, Node> | undefined;
}

function joinComments(all: readonly (string | null | undefined)[]): string | null {
  return all.filter(Boolean).join('\n').replaceAll('\r', '') || null;
}
