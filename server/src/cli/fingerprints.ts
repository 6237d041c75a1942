// Code scanning follows a finding from one commit to the next by its fingerprint.
import { createHash } from 'node:crypto';
import type { Analysis } from '../analysis/analysis';
import type { Diagnostic } from '../analysis/results';
import { cursorAt } from '../features/cursor';
import { contains, nodeAt, type Entry, type Key, type TreeNode } from '../syntax/tree';

const NAMING_FIELDS = [['kind'], ['metadata', 'namespace'], ['metadata', 'name'], ['name']];

/** Hashes the rule, the file, the object and the field. Lines, values and messages change too easily to be part of it. */
export function fingerprintsOf(
  diagnostics: readonly Diagnostic[],
  analysis: Analysis,
  pathOf: (file: string) => string,
): string[] {
  const counts = new Map<string, number>();
  return diagnostics.map(({ rule, file, range }) => {
    const cursor = cursorAt(analysis, file, range.start);
    const place = cursor && [namesOf(cursor.manifest.root), fieldAt(cursor.manifest.root, cursor.offset)];
    const identity = JSON.stringify([rule.id, pathOf(file), place]);
    // Findings that agree in all of that are told apart by their order.
    const count = (counts.get(identity) ?? 0) + 1;
    counts.set(identity, count);
    return `${createHash('sha256').update(identity).digest('hex').slice(0, 16)}:${count}`;
  });
}

/** The keys down to an offset. A list item goes by its name where it has one, so that adding another does not move it. */
function fieldAt(node: TreeNode | undefined, offset: number): Key[] {
  if (!node || node.kind === 'scalar') return [];
  const entry = [...node.entries.values()].findLast((one) => isAt(one, offset));
  if (!entry) return [];
  const names = node.kind === 'list' ? namesOf(entry.value) : [];
  return [...(names.length > 0 ? names : [entry.key]), ...(entry.alias ? [] : fieldAt(entry.value, offset))];
}

function isAt(entry: Entry, offset: number): boolean {
  return !entry.merged && (contains(entry, offset) || contains(entry.alias ?? entry.value, offset));
}

function namesOf(node: TreeNode | undefined): string[] {
  return NAMING_FIELDS.map((path) => nodeAt(node, path)).flatMap((name) => (name?.kind === 'scalar' ? name.text : []));
}
