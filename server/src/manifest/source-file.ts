import { groupBy } from '../base/collections';
import type { Task } from '../base/task';
import type { SourceDocument } from '../kubernetes/objects/origin';
import { Lines } from '../syntax/lines';
import { documentsIn } from '../syntax/scan/split';
import { decode } from './decode';
import { isSameOptions, type DecodeOptions, type Manifest } from './manifest';
import { isBulkData } from './prefilter';

export interface PlacedManifest {
  readonly manifest: Manifest;
  readonly offset: number;
  /** Its position among the file's manifests. */
  readonly index: number;
}

/** One version of a file, with the documents in it that matter. */
export class SourceFile {
  readonly manifests: readonly PlacedManifest[];
  private readonly byDocument = new Map<SourceDocument, PlacedManifest>();
  private lineIndex: Lines | undefined;

  constructor(
    readonly name: SourceDocument,
    readonly text: string,
    readonly options: DecodeOptions,
    manifests: readonly Omit<PlacedManifest, 'index'>[],
    /** How many documents had to be decoded to make this version. */
    readonly decoded = 0,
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
  const manifests: Omit<PlacedManifest, 'index'>[] = [];
  let decoded = 0;
  for (const { start, end } of isBulkData(text, options.role) ? [] : documentsIn(text)) {
    const chunk = text.slice(start, end);
    let manifest = reusable.get(chunk)?.shift();
    if (!manifest) {
      manifest = decode(name, chunk, options);
      if (manifest) decoded++;
      yield;
    }
    if (manifest) manifests.push({ manifest, offset: start });
  }
  return new SourceFile(name, text, options, manifests, decoded);
}

/** The file with new texts for some of its documents. Undefined if one of them no longer holds anything that matters. */
export function withDocuments(source: SourceFile, texts: ReadonlyMap<Manifest, string>): SourceFile | undefined {
  const manifests: Omit<PlacedManifest, 'index'>[] = [];
  let [text, copied] = ['', 0];
  for (const placed of source.manifests) {
    const replacement = texts.get(placed.manifest);
    const manifest = replacement === undefined ? placed.manifest : decode(source.name, replacement, source.options);
    if (!manifest) return undefined;
    manifests.push({ manifest, offset: placed.offset + text.length - copied });
    if (replacement === undefined) continue;
    text += source.text.slice(copied, placed.offset) + replacement;
    copied = placed.offset + placed.manifest.text.length;
  }
  return new SourceFile(source.name, text + source.text.slice(copied), source.options, manifests);
}
