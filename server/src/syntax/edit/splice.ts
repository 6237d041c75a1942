// Turns changes to fields into the smallest text edits ("splices") that keep a document's comments and style.
import { groupBy, startsWith } from '../../base/collections';
import { lineEnd, lineStart } from '../lines';
import { isUntyped } from '../parse/branches';
import { tokenize } from '../parse/compose';
import { parse } from '../parse/parse';
import { isNull, isTypedWhenPlain } from '../parse/scalars';
import {
  getEntry,
  getEntryEnd,
  getNode,
  isWrittenInPlace,
  listEntriesOnPath,
  type CollectionNode,
  type Entry,
  type Key,
  type Span,
  type TreeNode,
} from '../tree';
import { differOnlyIn, planAroundAliases } from './aliases';
import { applySplices, diffAsSplice, type FieldChange, type Splice } from './changes';
import { copyNode, detectStyle, formatBlockLines, formatScalar, isMoved, type Draft, type DraftMap } from './draft';
import { CannotSplice, DraftWriter } from './draft-writer';
import { insertListItems } from './list-items';
import { hasSameActions, isSafeInTemplate } from './template-guard';
import { insertMissingSpaces, repairMapSyntax, replaceWords } from './value-edits';

type ChangeOfKind<Kind> = FieldChange & { readonly kind: Kind };

/** Matches a document with nothing but comments, such as a values file that overrides nothing yet. */
const EMPTY = /^(?:---)?\s*(?:#.*(?:[\r\n]\s*|$))*$/;

/** Returns the text edits for the changes in document order, or undefined if they would lose or corrupt something. */
export function splice(text: string, changes: readonly FieldChange[], opensEmbedded = false): Splice[] | undefined {
  if (changes.some(({ kind }) => kind === 'space')) return changes.length === 1 ? insertMissingSpaces(text) : undefined;
  if (changes.some(({ kind }) => kind === 'append')) return spliceAndAppend(text, changes, opensEmbedded);
  try {
    return EMPTY.test(text) ? [fillEmptyDocument(text, changes)] : spliceFields(text, changes, opensEmbedded);
  } catch (error) {
    if (error instanceof CannotSplice) return undefined;
    throw error;
  }
}

/** Makes the other changes first, then appends the list items, and returns the whole difference as one edit. */
function spliceAndAppend(text: string, changes: readonly FieldChange[], opensEmbedded: boolean): Splice[] | undefined {
  const appends = changes.filter((change) => change.kind === 'append');
  const otherChanges = changes.filter(({ kind }) => kind !== 'append');
  const splices = otherChanges.length > 0 ? splice(text, otherChanges, opensEmbedded) : [];
  if (!splices) return undefined;
  let result = applySplices(text, splices);
  for (const [key, group] of groupBy(appends, ({ path }) => String(path[0]))) {
    const items = group.map(({ item }) => item);
    result = insertListItems(result, key, Infinity, items);
  }
  return [diffAsSplice(text, result)];
}

/** In a template of values, the edits must leave the actions alone, and must not depend on them. */
function spliceFields(text: string, changes: readonly FieldChange[], opensEmbedded: boolean): Splice[] {
  const { root, directives } = parse(text, opensEmbedded);
  if (!root) throw new CannotSplice();
  const splices = spliceAroundAliases(text, root, changes, opensEmbedded);
  if (!isUntyped(root) || !text.includes('{{')) return splices;
  const isSafe = changes.every((change) => isSafeInTemplate({ text, root, directives }, change));
  if (!isSafe || !hasSameActions(text, applySplices(text, splices))) throw new CannotSplice();
  return splices;
}

/** If the document has aliases, those that would spread a change are inlined first, and the result is verified. */
function spliceAroundAliases(
  text: string,
  root: TreeNode,
  changes: readonly FieldChange[],
  opensEmbedded: boolean,
): Splice[] {
  const parseTree = (version: string): TreeNode => {
    const { root: tree } = parse(version, opensEmbedded);
    if (!tree) throw new CannotSplice();
    return tree;
  };
  const style = detectStyle(text, root, changes[0]?.path);
  const plan = planAroundAliases(root, changes);
  if (!plan) return new Splicer(text, style).apply(root, changes);
  const inlined = applySplices(text, new DraftWriter(text, style).inlineAliases(plan.inlined));
  const splices = new Splicer(inlined, style).apply(inlined === text ? root : parseTree(inlined), plan.changes);
  const result = applySplices(inlined, splices);
  if (!differOnlyIn(changes, root, parseTree(result))) throw new CannotSplice();
  return inlined === text ? splices : [diffAsSplice(text, result)];
}

function fillEmptyDocument(text: string, changes: readonly FieldChange[]): Splice {
  const draft: DraftMap = new Map();
  for (const change of changes) {
    if (change.kind !== 'set') throw new CannotSplice();
    put(draft, change.path, change.value);
  }
  const style = detectStyle(text);
  const lines = formatBlockLines(draft, style);
  const lead = /[^\n]$/.test(text) ? [''] : [];
  return { start: text.length, end: text.length, text: [...lead, ...lines, ''].join(style.lineBreak) };
}

/** Renames and removes entries directly. New and moved values are gathered in a draft, which is written last. */
class Splicer extends DraftWriter {
  private readonly draft: DraftMap = new Map();

  apply(root: TreeNode, changes: readonly FieldChange[]): Splice[] {
    if (root.kind === 'scalar') throw new CannotSplice();
    for (const change of changes) {
      if (change.kind === 'set') this.set(root, change);
      else this.changeEntry(root, change, changes.length === 1);
    }
    this.write(root, this.draft);
    return this.listEdits();
  }

  private set(root: TreeNode, { path, value, isText }: ChangeOfKind<'set'>): void {
    const text = String(value);
    const node = isText && isWrittenInPlace(root, path) ? getNode(root, path) : undefined;
    const wordEdits = node?.kind === 'scalar' ? replaceWords(this.text, node, text) : undefined;
    if (wordEdits) for (const edit of wordEdits) this.replace(edit, edit.text);
    else if (isText) put(this.draft, path, isTypedWhenPlain(text) ? { yaml: JSON.stringify(text) } : text);
    else put(this.draft, path, value);
  }

  /** Makes a change to an entry that must already exist. */
  private changeEntry(root: TreeNode, change: FieldChange, isOnlyChange: boolean): void {
    const entries = listEntriesOnPath(root, change.path);
    const entry = entries[change.path.length - 1];
    const parent = entries.at(-2)?.value ?? root;
    if (!entry || parent.kind === 'scalar') throw new CannotSplice();
    const target = 'overriddenAt' in change ? findDuplicate(entry, change.overriddenAt) : entry;
    if (change.kind === 'respell') this.convertToMap(entry);
    else if (change.kind === 'rename') this.rename(parent, entry, change.to);
    else if (change.kind === 'remove') this.remove(parent, target);
    else if (change.kind === 'merge') this.remove(parent, target, this.merge(target.value, root, change.into));
    else if (change.kind !== 'move') throw new CannotSplice();
    else if (!isOnlyChange || !this.nestInPlace(parent, target, change))
      put(this.draft, [...change.into, entry.key], { lines: this.cut(parent, target) });
  }

  private convertToMap(entry: Entry): void {
    const splices = repairMapSyntax(this.text, entry);
    if (!splices) throw new CannotSplice();
    for (const edit of splices) this.replace(edit, edit.text);
  }

  private rename(parent: CollectionNode, entry: Entry, to: string): void {
    // A duplicate key would hide one of the two entries.
    if (parent.entries.has(to)) throw new CannotSplice();
    this.replace(entry, formatScalar(to, /^["']/.exec(this.slice(entry))?.[0] ?? ''));
  }

  /** Drafts the entries of `from` that the map at `path` lacks. Returns the lines that are moved verbatim. */
  private merge(from: TreeNode, root: TreeNode, path: readonly Key[]): string[] {
    if (from.kind !== 'map') return [];
    const into = getNode(root, path);
    return [...from.entries.values()].flatMap((entry) => {
      const existing = getEntry(into, entry.key)?.value;
      if (existing && !isNull(existing)) return this.merge(entry.value, root, [...path, entry.key]);
      // An entry moves as its original lines, with its comments, only from one block map to another.
      const keepsLines = !existing && !from.flow && !entry.merged && (into?.kind !== 'map' || !into.flow);
      const lines = keepsLines ? this.getLines(from, entry) : [];
      put(this.draft, [...path, entry.key], keepsLines ? { lines } : copyNode(this.text, entry.value));
      return lines;
    });
  }

  /** Removes an entry and leaves its comments in place, except those in the `kept` lines, which move elsewhere. */
  private remove(parent: CollectionNode, entry: Entry, kept: readonly string[] = []): void {
    const [text, keptText] = [this.cut(parent, entry).join('\n'), kept.join('\n')];
    // Dropping an anchor would break its aliases.
    if (text.split('&').length > keptText.split('&').length) throw new CannotSplice();
    const comments = [...tokenize(text)]
      .flatMap(({ kind, start, end }) => (kind === 'comment' ? [text.slice(start, end)] : []))
      .filter((comment) => !keptText.includes(comment));
    if (comments.length === 0) return;
    if (parent.flow) throw new CannotSplice();
    const lines = comments.map((comment) => `\n${this.getMargin(entry) ?? ''}${comment}`);
    this.insert(this.findEndOfLineAbove(entry), lines.join(''));
  }

  /** Nests an entry under new keys of its own map, on the same line. Returns false if the move is of another kind. */
  private nestInPlace(parent: CollectionNode, entry: Entry, { path, into }: ChangeOfKind<'move' | 'merge'>): boolean {
    const [key] = into.slice(path.length - 1);
    const margin = this.getMargin(entry);
    const isNew = key !== undefined && !parent.entries.has(key) && startsWith(into, path.slice(0, -1));
    if (!isNew || parent.flow || entry.merged || margin === undefined) return false;
    const draft: DraftMap = new Map();
    put(draft, [...into.slice(path.length - 1), entry.key], { lines: this.getLines(parent, entry) });
    const lines = formatBlockLines(draft, this.style).map((line, index) => (index > 0 && line ? margin + line : line));
    this.replace({ start: entry.start, end: lineEnd(this.text, getEntryEnd(entry)) }, lines.join('\n'));
    return true;
  }

  /** Deletes an entry from the text and returns its lines. */
  private cut(parent: CollectionNode, entry: Entry): string[] {
    if (entry.merged || parent.kind === 'list') throw new CannotSplice();
    this.removed.add(entry);
    const margin = this.getMargin(entry);
    const end = lineEnd(this.text, getEntryEnd(entry));
    if (parent.flow) this.replace(this.getSpanWithComma(entry), '');
    else if (margin === undefined) throw new CannotSplice();
    // The first line has no line break above it to go with it.
    else if (entry.start === margin.length)
      this.replace({ start: 0, end: this.text.indexOf('\n', end) + 1 || end }, '');
    else this.replace({ start: this.findEndOfLineAbove(entry), end }, '');
    return this.getLines(parent, entry);
  }

  /** Returns the lines of an entry without the entry's own indentation. */
  private getLines(parent: CollectionNode, entry: Entry): string[] {
    const end = parent.flow ? getEntryEnd(entry) : lineEnd(this.text, getEntryEnd(entry));
    const indentation = new RegExp(`^[ \\t]{0,${this.getMargin(entry)?.length ?? 0}}`);
    return this.text
      .slice(entry.start, end)
      .split(/\r?\n/)
      .map((line) => line.replace(indentation, ''));
  }

  /** Returns the span of a flow entry with the comma after it, or else with the comma before it if no edit has taken that. */
  private getSpanWithComma(entry: Entry): Span {
    const end = getEntryEnd(entry);
    const commaAfter = /^\s*,\s*/.exec(this.text.slice(end))?.[0];
    if (commaAfter) return { start: entry.start, end: end + commaAfter.length };
    const textBefore = this.text.slice(0, entry.start).trimEnd();
    const canTakeCommaBefore = textBefore.endsWith(',') && !this.splices.some((edit) => edit.end === entry.start);
    return { start: canTakeCommaBefore ? textBefore.length - 1 : entry.start, end };
  }

  private findEndOfLineAbove({ start }: Entry): number {
    return lineEnd(this.text, lineStart(this.text, lineStart(this.text, start) - 1));
  }
}

/** Sets the value at a path in a draft, and creates the maps on the way. */
function put(draft: DraftMap, [key, ...rest]: readonly Key[], value: Draft): void {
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

/** Returns the overridden duplicate of an entry whose key begins at `start`, or the entry itself without `start`. */
function findDuplicate(entry: Entry, start: number | undefined): Entry {
  if (start === undefined) return entry;
  for (let earlier = entry.overrides; earlier; earlier = earlier.overrides) if (earlier.start === start) return earlier;
  throw new CannotSplice();
}
