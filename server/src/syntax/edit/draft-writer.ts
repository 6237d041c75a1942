// Writes drafted values into a document as text edits, in the document's own style.
import { detectLineBreak, getColumn, lineEnd, lineStart } from '../lines';
import { isNull } from '../parse/scalars';
import { getEntryEnd, type CollectionNode, type Entry, type Span, type TreeNode } from '../tree';
import type { AliasUse } from './aliases';
import type { Splice } from './changes';
import {
  copyMap,
  copyNode,
  formatBlockLines,
  formatFlowEntries,
  formatFlowValue,
  formatLeaf,
  isMoved,
  type Draft,
  type DraftMap,
  type Verbatim,
  type YamlStyle,
} from './draft';

/** Thrown when a change cannot be made without losing or corrupting part of the document. */
export class CannotSplice extends Error {}

/** Collects the text edits for one document. Every offset refers to the unedited text. */
export class DraftWriter {
  protected readonly splices: Splice[] = [];
  /** The entries that the collected edits delete. */
  protected readonly removed = new Set<Entry>();

  constructor(
    protected readonly text: string,
    protected readonly style: YamlStyle,
  ) {}

  /** Returns the edits that replace each alias with a copy of its anchored value. */
  inlineAliases(uses: readonly AliasUse[]): Splice[] {
    for (const { parent, entry } of uses) {
      const copy = copyNode(this.text, entry.value);
      if (copy instanceof Map && copy.size > 0) this.replaceWithMap(parent, entry, copy);
      else this.replace(entry.alias ?? entry.value, formatFlowValue(copy, this.style));
    }
    return this.listEdits();
  }

  /** Returns the collected edits in document order. Throws if two of them overlap. */
  protected listEdits(): Splice[] {
    const splices = this.splices.sort((left, right) => left.start - right.start || left.end - right.end);
    if (splices.some(({ start }, index) => start < (splices[index - 1]?.end ?? 0))) throw new CannotSplice();
    return splices;
  }

  /** Updates the entries that `node` already has, and appends the other drafted entries. */
  protected write(node: CollectionNode, draft: DraftMap): void {
    const additions: DraftMap = new Map();
    for (const [key, value] of draft) {
      const entry = node.entries.get(key);
      if (!entry && node.kind === 'list') throw new CannotSplice();
      if (entry && !entry.merged && isMoved(value)) throw new CannotSplice();
      if (!entry || isMoved(value)) additions.set(key, value);
      else if (entry.merged) additions.set(key, this.copyWithDraft(entry.value, value));
      else if (value instanceof Map) this.writeMap(node, entry, value);
      else if (entry.alias) this.replace(entry.alias, formatLeaf(value, this.style.quote));
      else this.replaceScalar(entry, entry.value, value);
    }
    if (additions.size > 0) this.append(node, additions);
  }

  /** Writes into the map that is the value of `entry`. An alias becomes a merge key with the changes below it. */
  private writeMap(parent: CollectionNode, entry: Entry, draft: DraftMap): void {
    const { value, alias } = entry;
    // An empty collection with a comment inside does not count as empty, since replacing it would lose the comment.
    const isEmpty = value.kind === 'scalar' ? isNull(value) : !value.last && !this.slice(value).includes('#');
    if (alias && !isEmpty) {
      if (value.kind !== 'map') throw new CannotSplice();
      const merged: DraftMap = new Map([['<<', { yaml: this.slice(alias) }]]);
      for (const [key, change] of draft) merged.set(key, this.copyWithDraft(value.entries.get(key)?.value, change));
      this.replaceWithMap(parent, entry, merged);
    } else if (isEmpty) this.replaceWithMap(parent, entry, draft);
    else if (value.kind === 'scalar') throw new CannotSplice();
    else this.write(value, draft);
  }

  /** Returns a copy of an anchored value with the draft applied. The copy is needed because `<<` merges shallowly. */
  private copyWithDraft(shared: TreeNode | undefined, draft: Draft): Draft {
    if (!(draft instanceof Map) || !shared || isNull(shared)) return draft;
    if (shared.kind !== 'map') throw new CannotSplice();
    const copy = copyMap(this.text, shared);
    for (const [key, change] of draft) copy.set(key, this.copyWithDraft(shared.entries.get(key)?.value, change));
    return copy;
  }

  private replaceWithMap(parent: CollectionNode, entry: Entry, draft: DraftMap): void {
    const old = entry.alias ?? entry.value;
    if (parent.flow || parent.kind === 'list') {
      const margin = this.style.json ? this.getMargin(entry) : undefined;
      this.replace(old, this.getSeparator(entry, old) + formatFlowValue(draft, this.style, margin));
      return;
    }
    const lastKept = this.text.slice(entry.end, old.start).trimEnd();
    // The old value may stand on a line of its own, after a comment.
    if (old.end > old.start) this.replace({ start: entry.end + lastKept.length, end: old.end }, '');
    this.insertLines(lineEnd(this.text, old.end), getColumn(this.text, entry.start) + this.style.indent.length, draft);
  }

  private append(map: CollectionNode, additions: DraftMap): void {
    const { last } = map;
    if (!last) {
      this.insert(map.start + 1, formatFlowEntries(additions, this.style));
    } else if (map.flow) {
      const margin = this.getMargin(last);
      const spacing = margin === undefined ? ' ' : this.style.lineBreak + margin;
      if (this.removed.has(last)) {
        this.prepend(map, formatFlowEntries(additions, this.style, margin), spacing);
        return;
      }
      // Without the space, the comma would become part of a key that has no value.
      const comma = this.text[getEntryEnd(last) - 1] === ':' ? ' ,' : ',';
      this.insert(getEntryEnd(last), comma + spacing + formatFlowEntries(additions, this.style, margin));
    } else if (endsInBlockScalar(last)) {
      // Lines after a block scalar could change its trailing line breaks, so insert before its key.
      const margin = this.style.lineBreak + ' '.repeat(getColumn(this.text, last.start));
      this.insert(last.start, formatBlockLines(additions, this.style).join(margin) + margin);
    } else {
      this.insertLines(lineEnd(this.text, getEntryEnd(last)), getColumn(this.text, last.start), additions);
    }
  }

  /** Inserts text before the first entry of a flow map. */
  private prepend({ entries, merges }: CollectionNode, text: string, spacing: string): void {
    if (merges) throw new CannotSplice();
    const writtenEntries = [...entries.values()];
    this.insert(
      Math.min(...writtenEntries.map(({ start }) => start)),
      writtenEntries.every((entry) => this.removed.has(entry)) ? text : `${text},${spacing}`,
    );
  }

  private insertLines(at: number, column: number, draft: DraftMap): void {
    const lines = formatBlockLines(draft, this.style).map(
      (line) => this.style.lineBreak + (line && ' '.repeat(column) + line),
    );
    this.insert(at, lines.join(''));
  }

  private replaceScalar(entry: Entry, old: TreeNode, value: string | number | Verbatim): void {
    if (old.kind !== 'scalar' || old.placeholder || (old.style === 'block' && this.slice(old).includes('#')))
      throw new CannotSplice();
    const quote = this.style.json || old.style === 'double' ? '"' : old.style === 'single' ? "'" : '';
    const replacement = formatLeaf(value, quote);
    const beforeComment = old.start === old.end && this.text[old.end] === '#' ? ' ' : '';
    this.replace(old, (entry.alias ? '' : this.getSeparator(entry, old)) + replacement + beforeComment);
  }

  /** Returns the colon or space that is needed before a value that replaces an empty one. */
  private getSeparator(entry: Entry, old: Span): string {
    if (old.end > old.start) return '';
    if (old.start === entry.end && entry.end > entry.start) return ': ';
    return /\s/.test(this.text[old.start - 1] ?? '') ? '' : ' ';
  }

  /** Returns the indentation of an entry, or undefined if other text precedes the entry on its line. */
  protected getMargin({ start }: Entry): string | undefined {
    const before = this.text.slice(lineStart(this.text, start), start);
    return /^[ \t]*$/.test(before) ? before : undefined;
  }

  protected slice({ start, end }: Span): string {
    return this.text.slice(start, end);
  }

  protected insert(at: number, text: string): void {
    this.replace({ start: at, end: at }, text);
  }

  /** Records an edit. Two insertions at one offset are joined, because an editor may apply them in either order. */
  protected replace({ start, end }: Span, lines: string): void {
    // A file may mix LF and CRLF.
    const text = lines.replace(/\r?\n/g, detectLineBreak(this.text, start));
    const index = this.splices.findIndex((edit) => edit.start === start && edit.end === end);
    const earlierEdit = this.splices[index];
    if (!earlierEdit) this.splices.push({ start, end, text });
    else if (start === end) this.splices[index] = { start, end, text: earlierEdit.text + text };
    else if (earlierEdit.text !== text) throw new CannotSplice();
  }
}

function endsInBlockScalar({ value, alias, key }: Entry): boolean {
  if (alias || key === '<<') return false;
  return value.kind === 'scalar' ? value.style === 'block' : value.last !== undefined && endsInBlockScalar(value.last);
}
