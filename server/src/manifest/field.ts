import { INJECTOR_KEYS } from '../kubernetes/estimates/injectors';
import type { FieldPath, Origin, SourceDocument, Text } from '../kubernetes/objects/origin';
import { isPlaceholderKey } from '../syntax/parse/placeholders';
import { isNull, resolveScalar } from '../syntax/parse/scalars';
import { entryOf, type Entry, type Key, type TreeNode } from '../syntax/tree';
import type { Certainty, FieldError, IgnoreAnnotation, Manifest, Overridden, ResourcesBlock, Value } from './manifest';

const MAX_INT32 = 2 ** 31 - 1;

/** What decoding one document takes note of, beside its objects. */
export class Notes {
  readonly values: Value[] = [];
  readonly blocks: ResourcesBlock[] = [];
  readonly fieldErrors: FieldError[] = [];
  readonly overridden: Overridden[] = [];
  readonly ignoreAnnotations: IgnoreAnnotation[] = [];

  /** The `resources` maps that have been accounted for. */
  readonly claimed = new Set<TreeNode>();
  /** Below these, a CRD takes a quantity only as text or as a whole number. */
  readonly typedByCrd: FieldPath[] = [];
  certainty: Certainty = 'whole';
  /** In a base, a word such as FROM_OVERLAY is a placeholder. */
  wordsAreUnknown = false;
  /** The labels and annotations that are read. All others are dropped. */
  injectorKeys = INJECTOR_KEYS;

  constructor(
    readonly document: SourceDocument,
    readonly read = new Set<Entry>(),
  ) {}
}

/** A place in a document, which may be empty. */
export class Field {
  constructor(
    readonly notes: Notes,
    readonly node: TreeNode | undefined,
    readonly path: FieldPath = [],
    /** Absent, but a placeholder further up may supply it. */
    private readonly hidden = false,
  ) {}

  get origin(): Origin {
    return { document: this.notes.document, path: this.path };
  }

  get key(): string {
    return String(this.path.at(-1) ?? '');
  }

  get present(): boolean {
    return this.node !== undefined && !isNull(this.node);
  }

  get unknown(): boolean {
    return this.hidden || (this.node?.kind === 'scalar' && this.node.placeholder);
  }

  get isMap(): boolean {
    return this.node?.kind === 'map';
  }

  /** Some of what it holds cannot be seen. */
  get open(): boolean {
    return this.unknown || this.keys().some(isPlaceholderKey);
  }

  get(key: Key): Field {
    const entry = entryOf(this.node, key);
    if (entry) this.notes.read.add(entry);
    const field = new Field(this.notes, entry?.value, this.path.concat(key), !entry && this.unknown);
    if (entry?.overrides) this.noteOverridden(entry, field.origin);
    return field;
  }

  at(path: FieldPath): Field {
    return path.reduce<Field>((field, key) => field.get(key), this);
  }

  /** The same place, for reading what is not ours to judge. Its faults are not noted. */
  unnoted(): Field {
    return new Field(new Notes(this.notes.document, this.notes.read), this.node, this.path, this.hidden);
  }

  keys(): string[] {
    return this.node?.kind === 'map' ? [...this.node.entries.keys()].map(String) : [];
  }

  members(): Field[] {
    return this.keys().map((key) => this.get(key));
  }

  items(): Field[] {
    return this.node?.kind === 'list' ? [...this.node.entries.keys()].map((index) => this.get(index)) : [];
  }

  /** Some items of the list under a key. Where none is wanted, the list is left unread. */
  itemsOf(key: string, isWanted: (item: TreeNode) => boolean): Field[] {
    const list = entryOf(this.node, key)?.value;
    const wanted = list?.kind === 'list' ? [...list.entries.values()].filter(({ value }) => isWanted(value)) : [];
    return wanted.map((item) => this.get(key).get(item.key));
  }

  /** Undefined when absent or empty, which Kubernetes does not tell apart. */
  text(): Text | undefined {
    const value = this.string();
    return value === undefined && !this.hidden
      ? undefined
      : { value: value ?? '', origin: this.origin, unknown: this.unknown };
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

  private noteOverridden(entry: Entry, origin: Origin): void {
    const { overridden, certainty } = this.notes;
    // Both branches of a template's `if` may set one key.
    if (certainty !== 'whole') return;
    for (let lost = entry.overrides; lost; lost = lost.overrides) {
      const { start, end } = lost;
      if (!overridden.some(({ key }) => key.start === start))
        overridden.push({ origin, key: { start, end }, byMerge: entry.merged });
    }
  }
}

/** For reading a document again after it was decoded. What is noted on the way is dropped. */
export function rootFieldOf(manifest: Manifest): Field {
  return new Field(new Notes(manifest), manifest.root);
}
