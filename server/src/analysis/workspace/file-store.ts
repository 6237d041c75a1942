import { getOrCreate } from '../../base/collections';
import type { SourceDocument } from '../../kubernetes/objects/origin';
import { isPlain, type Manifest } from '../../manifest/manifest';
import type { PlacedManifest, SourceFile } from '../../manifest/source-file';
import { signatureOf } from '../../targets/bindings';
import type { Catalog } from '../../targets/object-index';
import { memberOf, type Member, type Membership } from '../../targets/target-object';

interface Entry {
  source: SourceFile;
  readonly memberships: readonly Membership[];
  readonly signature: string;
  readonly members: WeakMap<Manifest, readonly Member[]>;
}

/** The current version of every file, written or rendered, with its objects entered in the catalog. */
export class Placements {
  /** Grows with every change. */
  revision = 0;
  private readonly entries = new Map<string, Entry>();

  constructor(private readonly catalog: Catalog) {}

  sourceAt(path: string): SourceFile | undefined {
    return this.entries.get(path)?.source;
  }

  /** Undefined for a document that an edit has replaced. */
  placeOf(document: SourceDocument): PlacedManifest | undefined {
    return this.sourceAt(document.file)?.placeOf(document);
  }

  membersOf(manifest: Manifest): readonly Member[] {
    return this.entries.get(manifest.file)?.members.get(manifest) ?? [];
  }

  put(source: SourceFile, memberships: readonly Membership[]): void {
    const signature = signatureOf(memberships);
    if (this.entries.get(source.path)?.signature === signature) {
      this.swap(source);
      return;
    }
    this.remove(source.path);
    const entry = { source, memberships, signature, members: new WeakMap() };
    this.entries.set(source.path, entry);
    this.toggleAll(entry, true);
  }

  /** Replaces a file's text, and touches only the documents that differ. */
  swap(source: SourceFile): void {
    const entry = this.entries.get(source.path);
    if (!entry || entry.source === source) return;
    const previous = entry.source;
    entry.source = source;
    this.revision++;
    for (const { manifest } of source.manifests) if (!previous.placeOf(manifest)) this.toggle(entry, manifest, true);
    for (const { manifest } of previous.manifests) if (!source.placeOf(manifest)) this.toggle(entry, manifest, false);
  }

  remove(path: string): void {
    const entry = this.entries.get(path);
    if (entry) this.toggleAll(entry, false);
    this.entries.delete(path);
  }

  private toggleAll(entry: Entry, present: boolean): void {
    this.revision++;
    for (const { target } of entry.memberships)
      if (target.kind === 'snapshot') this.catalog.toggleSnapshot(target, present);
    for (const { manifest } of entry.source.manifests) this.toggle(entry, manifest, present);
  }

  private toggle(entry: Entry, manifest: Manifest, present: boolean): void {
    for (const member of getOrCreate(entry.members, manifest, () => membersIn(manifest, entry)))
      this.catalog.toggle(member, present);
  }
}

function membersIn(manifest: Manifest, entry: Entry): Member[] {
  const { objects, parts, fault, directives } = manifest;
  const position = (): number => entry.source.placeOf(manifest)?.index ?? 0;
  // Half-typed or templated policy still exists, though what it says is unknown.
  const isWholeDocument = fault !== undefined || (directives.length > 0 && isPlain(entry.source.options.role));
  const broken = isWholeDocument ? parts.filter(({ type }) => type === 'limit-range' || type === 'quota') : [];
  return entry.memberships.flatMap((membership) => [
    ...objects.map((object) => memberOf(object, membership, false, position)),
    ...broken.map((object) => memberOf(object, membership, true, position)),
  ]);
}
