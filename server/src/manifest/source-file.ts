import { groupBy } from '../base/collections';
import type { Task } from '../base/task';
import type { SourceDocument } from '../kubernetes/objects/origin';
import { Lines } from '../syntax/lines';
import { documentsIn } from '../syntax/scan/split';
import type { Span } from '../syntax/tree';
import { decode } from './decode';
import { divideList } from './lists';
import { isSameOptions, type DecodeOptions, type Manifest } from './manifest';
import { isBulkData } from './prefilter';

export interface PlacedManifest {
  readonly manifest: Manifest;
  readonly offset: number;
  /** Its position among the file's manifests. */
  readonly index: number;
}

type Unnumbered = Omit<PlacedManifest, 'index'>;

/** One version of a file, with the documents in it that matter. */
export class SourceFile {
  readonly manifests: readonly PlacedManifest[];
  private readonly byDocument = new Map<SourceDocument, PlacedManifest>();
  private lineIndex: Lines | undefined;

  constructor(
    readonly name: SourceDocument,
    readonly text: string,
    readonly options: DecodeOptions,
    manifests: readonly Unnumbered[],
  ) {
    this.manifests = manifests.map(({ manifest, offset }, index) => ({ manifest, offset, index }));
    for (const placed of this.manifests) this.byDocument.set(placed.manifest, placed);
  }

  get path(): string {
    return this.name.file;
  }

  get lines(): Lines {
    return (this.lineIndex ??= new Lines(this.text));
  }

  placeOf(document: SourceDocument): PlacedManifest | undefined {
    return this.byDocument.get(document);
  }

  manifestAt(offset: number): PlacedManifest | undefined {
    const placed = this.manifests.findLast((one) => one.offset <= offset);
    return placed && offset <= placed.offset + placed.manifest.text.length ? placed : undefined;
  }
}

/** Decodes only the documents that no earlier version holds, and pauses after each. */
export function* readSourceFile(
  name: SourceDocument,
  text: string,
  options: DecodeOptions,
  earlier: readonly (SourceFile | undefined)[] = [],
): Task<SourceFile> {
  const versions = earlier.filter((one): one is SourceFile => one !== undefined && isSameOptions(one.options, options));
  const same = versions.find((one) => one.text === text);
  if (same) return same;
  const reusable = groupBy(
    new Set(versions.flatMap(({ manifests }) => manifests.map(({ manifest }) => manifest))),
    (manifest) => manifest.text,
  );

  function* read(spans: readonly Span[], base: number, list?: Manifest['list']): Task<Unnumbered[]> {
    const found: Unnumbered[] = [];
    for (const { start, end } of spans) {
      const chunk = text.slice(base + start, base + end);
      let manifest = reusable.get(chunk)?.shift();
      if (!manifest || manifest.list?.kind !== list?.kind || manifest.list?.group !== list?.group) {
        manifest = decode(name, chunk, options, list);

        yield;
      }
      if (manifest) found.push({ manifest, offset: base + start });
    }
    return found;
  }
  const manifests: Unnumbered[] = [];
  for (const document of isBulkData(text, options.role) ? [] : documentsIn(text)) {
    // A rendered document stays whole, since the comment at its top says which template made it.
    const list = name.render === undefined ? divideList(text.slice(document.start, document.end)) : undefined;
    const items = list && (yield* read(list.items, document.start, list.type));
    // Items that share an anchor can only be read together.
    const standAlone = items && !items.some(({ manifest }) => manifest.fault?.missingAnchor);
    for (const placed of standAlone ? items : yield* read([document], 0)) manifests.push(placed);
  }
  return new SourceFile(name, text, options, manifests);
}

/** The file with new texts for some of its documents. Undefined if one of them no longer holds anything that matters. */
export function withDocuments(source: SourceFile, texts: ReadonlyMap<Manifest, string>): SourceFile | undefined {
  const manifests: Unnumbered[] = [];
  let [text, copied] = ['', 0];
  for (const placed of source.manifests) {
    const replacement = texts.get(placed.manifest);
    const manifest =
      replacement === undefined
        ? placed.manifest
        : decode(source.name, replacement, source.options, placed.manifest.list);
    if (!manifest) return undefined;
    manifests.push({ manifest, offset: placed.offset + text.length - copied });
    if (replacement === undefined) continue;
    text += source.text.slice(copied, placed.offset) + replacement;
    copied = placed.offset + placed.manifest.text.length;
  }
  return new SourceFile(source.name, text + source.text.slice(copied), source.options, manifests);
}
