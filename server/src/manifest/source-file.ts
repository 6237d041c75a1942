import type { Task } from '../base/task';
import type { SourceDocument } from '../kubernetes/objects/origin';
import { Lines } from '../syntax/lines';
import { documentsIn } from '../syntax/scan/split';
import type { Span } from '../syntax/tree';
import { decode } from './decode';
import { EarlierDocuments } from './earlier-documents';
import { divideList } from './lists';
import { isSameOptions, type DecodeOptions, type Manifest } from './manifest';
import { isBulkData } from './prefilter';

export interface ManifestInFile {
  readonly manifest: Manifest;
  readonly offset: number;
  /** Its position among the file's manifests. */
  readonly index: number;
}

type Unnumbered = Omit<ManifestInFile, 'index'>;

/** One version of a file, with the documents in it that matter. */
export class SourceFile {
  readonly manifests: readonly ManifestInFile[];
  private readonly byDocument = new Map<SourceDocument, ManifestInFile>();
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

  manifestOf(document: SourceDocument): ManifestInFile | undefined {
    return this.byDocument.get(document);
  }

  manifestAt(offset: number): ManifestInFile | undefined {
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
  const file = {
    name,
    text,
    options,
    earlier: new EarlierDocuments(versions.flatMap(({ manifests }) => manifests.map(({ manifest }) => manifest))),
  };
  const manifests: Unnumbered[] = [];
  for (const document of isBulkData(text, options.role) ? [] : documentsIn(text)) {
    // A rendered document stays whole, since the comment at its top says which template made it.
    const list = name.render === undefined ? divideList(text.slice(document.start, document.end)) : undefined;
    const items = list && (yield* readItems(file, list, document.start));
    // Items that share an anchor can only be read together.
    if (items && !items.some(({ manifest }) => manifest.fault?.missingAnchor))
      for (const item of items) manifests.push(item);
    else if (readInto(manifests, file, document)) yield;
  }
  return new SourceFile(name, text, options, manifests);
}

interface FileInHand extends Pick<SourceFile, 'name' | 'text' | 'options'> {
  readonly earlier: EarlierDocuments;
}

function* readItems(
  file: FileInHand,
  { items, type }: { items: readonly Span[]; type: Manifest['list'] },
  base: number,
): Task<Unnumbered[]> {
  const found: Unnumbered[] = [];
  for (const { start, end } of items) if (readInto(found, file, { start: base + start, end: base + end }, type)) yield;
  return found;
}

/** Returns whether the document had to be decoded. */
function readInto(
  found: Unnumbered[],
  { name, text, options, earlier }: FileInHand,
  { start, end }: Span,
  list?: Manifest['list'],
): boolean {
  const chunk = text.slice(start, end);
  const known = earlier.take(chunk);
  const isReused = known !== undefined && known.list?.kind === list?.kind && known.list?.group === list?.group;
  const manifest = isReused ? known : decode(name, chunk, options, list);
  if (manifest) found.push({ manifest, offset: start });
  return !isReused;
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
