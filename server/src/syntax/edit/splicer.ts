import { startsWith } from '../../base/collections';
import { columnOf, lineBreakOf, lineEnd, lineStart } from '../lines';
import { isNull, isTypedWhenPlain } from '../parse/scalars';
import { tokensOf } from '../parse/tokens';
import {
  endOf,
  entriesAlong,
  entryOf,
  isOwnText,
  nodeAt,
  type CollectionNode,
  type Entry,
  type Key,
  type ScalarNode,
  type Span,
  type TreeNode,
} from '../tree';
import type { FieldChange, Splice } from './changes';
import {
  blockLines,
  copyOf,
  copyOfMap,
  flowEntries,
  flowValue,
  isMoved,
  leafText,
  scalarText,
  type Draft,
  type DraftMap,
  type Style,
  type Verbatim,
} from './draft';
import { respelled } from './respell';
import { reworded } from './reword';
import type { AliasUse } from './sharing';

/** The document is written in a way that this change cannot keep intact. */
export class CannotSplice extends Error {}

export class Splicer {
  private readonly splices: Splice[] = [];
  private readonly cut = new Set<Entry>();

  constructor(
    private readonly text: string,
    private readonly style: Style,
  ) {}

  apply(root: TreeNode, changes: readonly FieldChange[]): Splice[] {
    const draft: DraftMap = new Map();
    for (const change of changes) {
      if (change.kind === 'set') {
        if (change.isText) this.setText(draft, root, change.path, String(change.value));
        else put(draft, change.path, change.value);
        continue;
      }
      const entries = entriesAlong(root, change.path);
      const entry = entries[change.path.length - 1];
      const parent = entries.at(-2)?.value ?? root;
      if (!entry || parent.kind === 'scalar' || change.kind === 'space' || change.kind === 'append')
        throw new CannotSplice();
      if (change.kind === 'respell') {
        const splices = respelled(this.text, entry);
        if (!splices) throw new CannotSplice();
        for (const one of splices) this.replace(one, one.text);
        continue;
      }
      if (change.kind === 'rename') {
        // One of two equal keys would be ignored.
        if (parent.entries.has(change.to)) throw new CannotSplice();
        this.rename(entry, change.to);
        continue;
      }
      const chosen = overridden(entry, change.overriddenAt);
      if (change.kind === 'remove') this.remove(parent, chosen);
      else if (change.kind === 'move' && changes.length === 1 && this.wrap(parent, chosen, change)) continue;
      else if (change.kind === 'move') put(draft, [...change.into, entry.key], { lines: this.lift(parent, chosen) });
      else this.remove(parent, chosen, this.merge(draft, chosen.value, root, change.into));
    }
    if (root.kind === 'scalar') throw new CannotSplice();
    this.write(root, draft);
    return this.inOrder();
  }

  /** Replaces each alias by a copy of what it stands for. */
  writeOut(uses: readonly AliasUse[]): Splice[] {
    for (const { parent, entry } of uses) {
      const copy = copyOf(this.text, entry.value);
      if (copy instanceof Map && copy.size > 0) this.replaceWithMap(parent, entry, copy);
      else this.replace(entry.alias ?? entry.value, flowValue(copy, this.style));
    }
    return this.inOrder();
  }

  private setText(draft: DraftMap, root: TreeNode, path: readonly Key[], text: string): void {
    const node = isOwnText(root, path) ? nodeAt(root, path) : undefined;
    const words = node?.kind === 'scalar' ? reworded(this.text, node, text) : undefined;
    if (words) for (const word of words) this.replace(word, word.text);
    else put(draft, path, isTypedWhenPlain(text) ? { yaml: JSON.stringify(text) } : text);
  }

  private inOrder(): Splice[] {
    const splices = this.splices.sort((left, right) => left.start - right.start || left.end - right.end);
    if (splices.some((one, index) => one.start < (splices[index - 1]?.end ?? 0))) throw new CannotSplice();
    return splices;
  }

  /** Drafts what one map has and the map at a path lacks. Returns the lines that it keeps as they are written. */
  private merge(draft: DraftMap, from: TreeNode, root: TreeNode, path: readonly Key[]): string[] {
    if (from.kind !== 'map') return [];
    const into = nodeAt(root, path);
    return [...from.entries.values()].flatMap((entry) => {
      const there = entryOf(into, entry.key)?.value;
      if (there && !isNull(there)) return this.merge(draft, entry.value, root, [...path, entry.key]);
      const keepsLines = !there && !from.flow && !entry.merged && (into?.kind !== 'map' || !into.flow);
      const lines = keepsLines ? this.linesOf(from, entry) : [];
      put(draft, [...path, entry.key], keepsLines ? { lines } : copyOf(this.text, entry.value));
      return lines;
    });
  }

  private write(node: CollectionNode, draft: DraftMap): void {
    const additions: DraftMap = new Map();
    for (const [key, value] of draft) {
      const entry = node.entries.get(key);
      if (!entry && node.kind === 'list') throw new CannotSplice();
      if (entry && !entry.merged && isMoved(value)) throw new CannotSplice();
      if (!entry || isMoved(value)) additions.set(key, value);
      else if (entry.merged) additions.set(key, this.overlay(entry.value, value));
      else if (value instanceof Map) this.writeMap(node, entry, value);
      else if (entry.alias) this.replace(entry.alias, leafText(value, this.style.quote));
      else this.replaceScalar(entry, entry.value, value);
    }
    if (additions.size > 0) this.append(node, additions);
  }

  private writeMap(parent: CollectionNode, entry: Entry, draft: DraftMap): void {
    const { value, alias } = entry;

    const isEmpty = value.kind === 'scalar' ? isNull(value) : !value.last && !this.slice(value).includes('#');
    if (alias && !isEmpty) {
      if (value.kind !== 'map') throw new CannotSplice();
      const merged: DraftMap = new Map([['<<', { yaml: this.slice(alias) }]]);
      for (const [key, change] of draft) merged.set(key, this.overlay(value.entries.get(key)?.value, change));
      this.replaceWithMap(parent, entry, merged);
    } else if (isEmpty) this.replaceWithMap(parent, entry, draft);
    else if (value.kind === 'scalar') throw new CannotSplice();
    else this.write(value, draft);
  }

  /** A copy of a shared value with changes on top, since merging is shallow. */
  private overlay(shared: TreeNode | undefined, draft: Draft): Draft {
    if (!(draft instanceof Map) || !shared || isNull(shared)) return draft;
    if (shared.kind !== 'map') throw new CannotSplice();
    const copy = copyOfMap(this.text, shared);
    for (const [key, change] of draft) copy.set(key, this.overlay(shared.entries.get(key)?.value, change));
    return copy;
  }

  private replaceWithMap(parent: CollectionNode, entry: Entry, draft: DraftMap): void {
    const old = entry.alias ?? entry.value;
    if (parent.flow || parent.kind === 'list') {
      this.replace(
        old,
        this.padding(entry, old) + flowValue(draft, this.style, this.style.json ? this.marginOf(entry) : undefined),
      );
      return;
    }
    const lastKept = this.text.slice(entry.end, old.start).trimEnd();
    // The old value may stand on a line of its own, after a comment.
    if (old.end > old.start) this.replace({ start: entry.end + lastKept.length, end: old.end }, '');
    this.insertLines(lineEnd(this.text, old.end), columnOf(this.text, entry.start) + this.style.indent.length, draft);
  }

  private append(map: CollectionNode, additions: DraftMap): void {
    const { last } = map;
    if (!last) {
      this.insert(map.start + 1, flowEntries(additions, this.style));
    } else if (map.flow) {
      const margin = this.marginOf(last);
      const gap = margin === undefined ? ' ' : this.style.lineBreak + margin;
      if (this.cut.has(last)) {
        this.prepend(map, flowEntries(additions, this.style, margin), gap);
        return;
      }
      // Without the space, the comma would become part of a key that has no value.
      const comma = this.text[endOf(last) - 1] === ':' ? ' ,' : ',';
      this.insert(endOf(last), comma + gap + flowEntries(additions, this.style, margin));
    } else if (endsInBlockScalar(last)) {
      // Lines after a block scalar could change its trailing line breaks, so go in front of its key.
      const margin = this.style.lineBreak + ' '.repeat(columnOf(this.text, last.start));
      this.insert(last.start, blockLines(additions, this.style).join(margin) + margin);
    } else {
      this.insertLines(lineEnd(this.text, endOf(last)), columnOf(this.text, last.start), additions);
    }
  }

  private prepend({ entries, merges }: CollectionNode, text: string, gap: string): void {
    if (merges) throw new CannotSplice();
    const all = [...entries.values()];
    this.insert(
      Math.min(...all.map(({ start }) => start)),
      all.every((one) => this.cut.has(one)) ? text : `${text},${gap}`,
    );
  }

  private insertLines(at: number, column: number, draft: DraftMap): void {
    const lines = blockLines(draft, this.style).map(
      (line) => this.style.lineBreak + (line && ' '.repeat(column) + line),
    );
    this.insert(at, lines.join(''));
  }

  private replaceScalar(entry: Entry, old: TreeNode, value: string | number | Verbatim): void {
    if (old.kind !== 'scalar' || old.placeholder || (old.style === 'block' && this.slice(old).includes('#')))
      throw new CannotSplice();
    const replacement = leafText(value, this.style.json ? '"' : quoteOf(old));
    const beforeComment = old.start === old.end && this.text[old.end] === '#' ? ' ' : '';
    this.replace(old, (entry.alias ? '' : this.padding(entry, old)) + replacement + beforeComment);
  }

  /** What must come before a value that takes the place of an empty one. */
  private padding(entry: Entry, old: Span): string {
    if (old.end > old.start) return '';
    if (old.start === entry.end && entry.end > entry.start) return ': ';
    return /\s/.test(this.text[old.start - 1] ?? '') ? '' : ' ';
  }

  private rename(entry: Entry, to: string): void {
    this.replace(entry, scalarText(to, /^["']/.exec(this.slice(entry))?.[0] ?? ''));
  }

  /** Its comments stay behind, but for those in the lines that are kept elsewhere. */
  private remove(parent: CollectionNode, entry: Entry, kept: readonly string[] = []): void {
    const [text, keptText] = [this.lift(parent, entry).join('\n'), kept.join('\n')];
    if (text.split('&').length > keptText.split('&').length) throw new CannotSplice();
    const comments = [...tokensOf(text)]
      .flatMap(({ kind, start, end }) => (kind === 'comment' ? [text.slice(start, end)] : []))
      .filter((comment) => !keptText.includes(comment));
    if (comments.length === 0) return;
    if (parent.flow) throw new CannotSplice();
    const lines = comments.map((comment) => `\n${this.marginOf(entry) ?? ''}${comment}`);
    this.insert(this.endOfLineAbove(entry), lines.join(''));
  }

  /** Moves an entry below new keys of its own map, where it stands. Returns whether the move is such. */
  private wrap(
    parent: CollectionNode,
    entry: Entry,
    { path, into }: { path: readonly Key[]; into: readonly Key[] },
  ): boolean {
    const [key] = into.slice(path.length - 1);
    const margin = this.marginOf(entry);
    const isNew = key !== undefined && !parent.entries.has(key) && startsWith(into, path.slice(0, -1));
    if (!isNew || parent.flow || entry.merged || margin === undefined) return false;
    const draft: DraftMap = new Map();
    put(draft, [...into.slice(path.length - 1), entry.key], { lines: this.linesOf(parent, entry) });
    const lines = blockLines(draft, this.style).map((line, index) => (index > 0 && line ? margin + line : line));
    this.replace({ start: entry.start, end: lineEnd(this.text, endOf(entry)) }, lines.join('\n'));
    return true;
  }

  /** Takes an entry out of the text and returns its lines. */
  private lift(parent: CollectionNode, entry: Entry): string[] {
    if (entry.merged || parent.kind === 'list') throw new CannotSplice();
    this.cut.add(entry);
    const margin = this.marginOf(entry);
    const end = lineEnd(this.text, endOf(entry));
    if (parent.flow) this.replace(this.withComma(entry), '');
    else if (margin === undefined) throw new CannotSplice();
    // The first line has no line break above it to go with it.
    else if (entry.start === margin.length)
      this.replace({ start: 0, end: this.text.indexOf('\n', end) + 1 || end }, '');
    else this.replace({ start: this.endOfLineAbove(entry), end }, '');
    return this.linesOf(parent, entry);
  }

  private linesOf(parent: CollectionNode, entry: Entry): string[] {
    const end = parent.flow ? endOf(entry) : lineEnd(this.text, endOf(entry));
    const indentation = new RegExp(`^[ \\t]{0,${this.marginOf(entry)?.length ?? 0}}`);
    return this.text
      .slice(entry.start, end)
      .split(/\r?\n/)
      .map((line) => line.replace(indentation, ''));
  }

  private withComma(entry: Entry): Span {
    const end = endOf(entry);
    const after = /^\s*,\s*/.exec(this.text.slice(end))?.[0];
    if (after) return { start: entry.start, end: end + after.length };
    const before = this.text.slice(0, entry.start).trimEnd();
    const isFree = before.endsWith(',') && !this.splices.some((one) => one.end === entry.start);
    return { start: isFree ? before.length - 1 : entry.start, end };
  }

  private endOfLineAbove({ start }: Entry): number {
    return lineEnd(this.text, lineStart(this.text, lineStart(this.text, start) - 1));
  }

  /** The indentation of an entry that starts its line. */
  private marginOf({ start }: Entry): string | undefined {
    const before = this.text.slice(lineStart(this.text, start), start);
    return /^[ \t]*$/.test(before) ? before : undefined;
  }

  private slice({ start, end }: Span): string {
    return this.text.slice(start, end);
  }

  private insert(at: number, text: string): void {
    this.replace({ start: at, end: at }, text);
  }

  /** Editors may apply two insertions at one place in either order, so those become one. */
  private replace({ start, end }: Span, lines: string): void {
    // A file may mix its line ends.
    const text = lines.replace(/\r?\n/g, lineBreakOf(this.text, start));
    const index = this.splices.findIndex((one) => one.start === start && one.end === end);
    const earlier = this.splices[index];
    if (!earlier) this.splices.push({ start, end, text });
    else if (start === end) this.splices[index] = { start, end, text: earlier.text + text };
    else if (earlier.text !== text) throw new CannotSplice();
  }
}

export function put(draft: DraftMap, [key, ...rest]: readonly Key[], value: Draft): void {
  if (key === undefined) throw new CannotSplice();
  const existing = draft.get(key);
  // An entry that is being moved must not be written over, nor replace what another change puts there.
  if (existing !== undefined && (isMoved(existing) || (rest.length === 0 && isMoved(value)))) throw new CannotSplice();
  if (rest.length === 0) {
    draft.set(key, value);
    return;
  }
  const inner: DraftMap = existing instanceof Map ? existing : new Map<Key, Draft>();
  draft.set(key, inner);
  put(inner, rest, value);
}

function overridden(entry: Entry, start: number | undefined): Entry {
  if (start === undefined) return entry;
  for (let earlier = entry.overrides; earlier; earlier = earlier.overrides) if (earlier.start === start) return earlier;
  throw new CannotSplice();
}

function endsInBlockScalar({ value, alias, key }: Entry): boolean {
  if (alias || key === '<<') return false;
  return value.kind === 'scalar' ? value.style === 'block' : value.last !== undefined && endsInBlockScalar(value.last);
}

function quoteOf({ style }: ScalarNode): string {
  if (style === 'single') return "'";
  return style === 'double' ? '"' : '';
}
