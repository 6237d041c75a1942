import type { SourceDocument } from '../kubernetes/objects/origin';
import { Lines } from '../syntax/lines';
import { splitDocuments } from '../syntax/scan/split';
import { decode } from './decode';
import type { Manifest, DecodeOptions } from './manifest';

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
    readonly path: string,
    readonly text: string,
    readonly options: DecodeOptions,
    manifests: readonly Omit<PlacedManifest, 'index'>[],
    /** How many documents had to be decoded to make this version. */
    readonly decoded = 0,
  ) {
    this.manifests = manifests.map(({ manifest, offset }, index) => ({ manifest, offset, index }));
    for (const placed of this.manifests) this.byDocument.set(placed.manifest, placed);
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

/** Decodes only the documents that `previous` does not hold, and pauses after each. */
export function* readSourceFile(
  path: string,
  text: string,
  options: DecodeOptions,
  previous?: SourceFile,
): Generator<void, SourceFile> {
  const reusable = new Map<string, Manifest[]>();
  for (const { manifest } of previous?.options === options ? previous.manifests : []) {
    const twins = reusable.get(manifest.text);
    if (twins) twins.push(manifest);
    else reusable.set(manifest.text, [manifest]);
  }
  const manifests: Omit<PlacedManifest, 'index'>[] = [];
  let decoded = 0;
  for (const { start, end } of splitDocuments(text)) {
    const chunk = text.slice(start, end);
    let manifest = reusable.get(chunk)?.shift();
    if (!manifest) {
      manifest = decode(path, chunk, options);
      if (manifest) decoded++;
      yield;
    }
    if (manifest) manifests.push({ manifest, offset: start });
  }
  return new SourceFile(path, text, options, manifests, decoded);
}
