import { INJECTOR_KEYS } from '../kubernetes/estimates/injectors';
import type { FieldPath, Origin, SourceDocument, Text } from '../kubernetes/objects/origin';
import { toWrittenKey } from '../syntax/parse/branches';
import { isPlaceholderKey } from '../syntax/parse/placeholders';
import { isNull, resolveScalar } from '../syntax/parse/scalars';
import { getEntry, type Entry, type Key, type TreeNode } from '../syntax/tree';
import type {
  Certainty,
  FieldError,
  FieldErrorDetail,
  IgnoreAnnotation,
  Manifest,
  Overridden,
  ResourcesBlock,
  Value,
} from './manifest';

const MAX_INT32 = 2 ** 31 - 1;

/** Collects what the readers find while decoding one document, apart from the objects that they return. */
export class DecodeNotes {
  readonly values: Value[] = [];
  readonly blocks: ResourcesBlock[] = [];
  readonly fieldErrors: FieldError[] = [];
  readonly overridden: Overridden[] = [];
  readonly ignoreAnnotations: IgnoreAnnotation[] = [];

  /** The nodes that a reader has handled, which the searches for misplaced blocks and fragments skip. */
  readonly handled = new Set<TreeNode>();
  /** Below these paths, a CRD's schema accepts a quantity only as a string or an integer. */
  readonly crdTypedPaths: FieldPath[] = [];
  /** Whether the document is a complete object, or only a template or a fragment of one. */
  certainty: Certainty = 'whole';
  /** True in a Kustomize base, where a word such as FROM_OVERLAY is treated as a placeholder. */
  wordsAreUnknown = false;
  /** The labels and annotations that are read. All others are dropped. */
  injectorKeys = INJECTOR_KEYS;

  constructor(
    readonly document: SourceDocument,
    readonly read = new Set<Entry>(),
  ) {}
}

/**
 * A cursor on one path in a document, whether or not a value is written there. Every entry that `get` visits is marked
 * as read. Unread entries are dropped after decoding, to save memory.
 */
export class Field {
  constructor(
    readonly notes: DecodeNotes,
    readonly node: TreeNode | undefined,
    readonly path: FieldPath = [],
    /** The field is absent, but a placeholder further up may supply it. */
    private readonly maybeSupplied = false,
  ) {}

  get origin(): Origin {
    return { document: this.notes.document, path: this.path };
  }

  get key(): string {
    return toWrittenKey(this.path.at(-1));
  }

  get present(): boolean {
    return this.node !== undefined && !isNull(this.node);
  }

  get unknown(): boolean {
    return this.maybeSupplied || (this.node?.kind === 'scalar' && this.node.placeholder);
  }

  get isMap(): boolean {
    return this.node?.kind === 'map';
  }

  /** The field or one of its keys is a placeholder, so it may hold entries that cannot be seen. */
  get partlyUnknown(): boolean {
    return this.unknown || this.keys().some(isPlaceholderKey);
  }

  get(key: Key): Field {
    const entry = getEntry(this.node, key);
    if (entry) this.notes.read.add(entry);
    const field = new Field(this.notes, entry?.value, this.path.concat(key), !entry && this.unknown);
    if (entry?.overrides) this.noteOverridden(entry, field.origin);
    return field;
  }

  at(path: FieldPath): Field {
    return path.reduce<Field>((field, key) => field.get(key), this);
  }

  /** Returns the same field with separate notes, so that errors found in it are not reported. */
  withoutNotes(): Field {
    return new Field(new DecodeNotes(this.notes.document, this.notes.read), this.node, this.path, this.maybeSupplied);
  }

  keys(): string[] {
    return this.node?.kind === 'map' ? [...this.node.entries.keys()].map(String) : [];
  }

  members(): Field[] {
    return this.keys().map((key) => this.get(key));
  }

  /** Returns the items of this list, or of the list under `key`. */
  items(key?: Key): Field[] {
    if (key !== undefined) return this.get(key).items();
    return this.node?.kind === 'list' ? [...this.node.entries.keys()].map((index) => this.get(index)) : [];
  }

  /** Returns the matching items of the list under `key`. If none match, the list is not marked as read. */
  filterItems(key: string, isWanted: (item: TreeNode) => boolean): Field[] {
    const list = getEntry(this.node, key)?.value;
    const wanted = list?.kind === 'list' ? [...list.entries.values()].filter(({ value }) => isWanted(value)) : [];
    return wanted.map((item) => this.get(key).get(item.key));
  }

  /** Returns undefined if the field is absent or empty, which Kubernetes treats alike, unless a placeholder may set it. */
  text(): Text | undefined {
    const value = this.string();
    return value === undefined && !this.maybeSupplied
      ? undefined
      : { value: value ?? '', origin: this.origin, unknown: this.unknown };
  }

  textOrEmpty(): Text {
    return this.text() ?? { value: '', origin: this.origin, unknown: false };
  }

  string(): string | undefined {
    return this.node?.kind === 'scalar' && this.present && this.node.text !== '' ? this.node.text : undefined;
  }

  strings(): string[] {
    return this.items().flatMap((item) => item.string() ?? []);
  }

  integer(): number | undefined {
    const resolved = this.node?.kind === 'scalar' ? resolveScalar(this.node) : undefined;
    const value = resolved?.type === 'number' ? Number(resolved.text) : NaN;
    return Number.isInteger(value) && Math.abs(value) <= MAX_INT32 ? value : undefined;
  }

  boolean(): boolean | undefined {
    const resolved = this.node?.kind === 'scalar' ? resolveScalar(this.node) : undefined;
    return resolved?.type === 'boolean' ? resolved.value : undefined;
  }

  noteError(detail: FieldErrorDetail): void {
    this.notes.fieldErrors.push({ ...detail, origin: this.origin, certainty: this.notes.certainty });
  }

  markHandled(): void {
    if (this.node) this.notes.handled.add(this.node);
  }

  private noteOverridden(entry: Entry, origin: Origin): void {
    const { overridden, certainty } = this.notes;
    // Both branches of a template's `if` may set one key.
    if (certainty !== 'whole') return;
    for (let duplicate = entry.overrides; duplicate; duplicate = duplicate.overrides) {
      const { start, end } = duplicate;
      if (!overridden.some(({ key }) => key.start === start))
        overridden.push({ origin, key: { start, end }, byMerge: entry.merged });
    }
  }
}

/** Returns the root field of a manifest that is already decoded. Anything noted while reading it is discarded. */
export function getRootField(manifest: Manifest): Field {
  return new Field(new DecodeNotes(manifest), manifest.root);
}
