// Keeps the user's comments in a file that the product regenerates.
import { isMap, isNode, isScalar, parseAllDocuments, visit, type Document, type Node, type Pair } from 'yaml';

/** Identifies a document by its data, so that it is recognized in both versions of the file. */
export type DocumentKey = (data: unknown) => string;

/** The comments of the entry at `path`. An empty path means the document itself. */
interface EntryComments {
  readonly path: readonly string[];
  readonly above: readonly string[];
  readonly beside: readonly string[];
}

/**
 * Copies the comments of `before` into `after`, each to the entry with the same keys. The comment of an entry that is gone
 * moves up to the nearest entry that remains.
 */
export function carryComments(before: string, after: string, toKey: DocumentKey): string {
  if (!before.includes('#')) return after;
  const newDocuments = parseAllDocuments(after, { version: '1.1' });
  const keys = newDocuments.map((document) => toKey(document.toJS()));
  for (const oldDocument of parseAllDocuments(before, { version: '1.1', uniqueKeys: false })) {
    const key = toKey(oldDocument.toJS({ maxAliasCount: -1 }));
    const matchingDocuments = newDocuments.filter((_, index) => keys[index] === key);
    for (const comments of listComments(oldDocument))
      attachComments(comments, matchingDocuments.length > 0 ? matchingDocuments : newDocuments.slice(0, 1));
  }
  return newDocuments.map((document) => document.toString({ lineWidth: 0, directives: false })).join('---\n');
}

function listComments(document: Document): EntryComments[] {
  const comments: EntryComments[] = [];
  const add = (path: readonly string[], above: unknown[], beside: unknown[]): void => {
    const [textsAbove = [], textsBeside = []] = [above, beside].map((candidates) =>
      candidates.filter((text) => typeof text === 'string'),
    );
    if (textsAbove.length + textsBeside.length > 0) comments.push({ path, above: textsAbove, beside: textsBeside });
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
      const [keyNode, valueNode] = [key, value].map((part) => (isNode(part) ? part : undefined));
      const entryPath = [...path, String(isScalar(key) ? key.value : key)];
      // The parser gives the comment above a map's first entry to the map.
      const aboveKey = [index === 0 && node.commentBefore, keyNode?.commentBefore];
      const above = [...aboveKey, !isMap(value) && valueNode?.commentBefore];
      add(entryPath, above, [keyNode?.comment, valueNode?.comment]);
      addEntries(value, entryPath);
    });
  };
  const { contents } = document;
  const rootComments = [!isMap(contents) && contents?.commentBefore, contents?.comment];
  add([], [document.commentBefore, ...rootComments, document.comment], []);
  addEntries(contents, []);
  return comments;
}

function attachComments({ path, above, beside }: EntryComments, documents: readonly Document[]): void {
  for (let depth = path.length; depth >= 0; depth--) {
    const pair = documents.map((document) => findPair(document, path.slice(0, depth))).find(Boolean);
    if (!pair) continue;
    const { key, value } = pair;
    // A comment stays beside its value only if it is one line, its own entry remains, and that place is free.
    const fitsBeside = depth === path.length && beside.length === 1 && !beside[0]?.includes('\n') && !value?.comment;
    key.commentBefore = joinComments([key.commentBefore, ...above, ...(fitsBeside && value ? [] : beside)]);
    if (fitsBeside && value) value.comment = joinComments(beside);
    return;
  }
}

/** Returns the map entry at `path`, or the document's first entry for an empty path. */
function findPair({ contents }: Document, path: readonly string[]): Pair<Node, Node> | undefined {
  let [node, pair]: [unknown, Pair | undefined] = [contents, isMap(contents) ? contents.items[0] : undefined];
  for (const name of path) {
    pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === name) : undefined;
    node = pair?.value;
  }
  return pair as Pair<Node, Node> | undefined;
}

function joinComments(comments: readonly (string | null | undefined)[]): string | null {
  return comments.filter(Boolean).join('\n').replaceAll('\r', '') || null;
}
