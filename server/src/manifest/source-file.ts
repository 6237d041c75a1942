import { groupBy } from '../base/collections';
import type { Task } from '../base/task';
import type { SourceDocument } from '../kubernetes/objects/origin';
import { Lines } from '../syntax/lines';
import { splitDocuments } from '../syntax/scan/split';
import type { Span } from '../syntax/tree';
import { decode } from './decode';
import { splitList, type SplitList } from './lists';
import { isSameOptions, type DecodeOptions, type Manifest } from './manifest';
import { isBulkData } from './prefilter';

export interface ManifestInFile {
  readonly manifest: Manifest;
  /** The offset of the manifest's text in the file. */
  readonly offset: number;
  /** The manifest's position among the file's manifests. */
  readonly index: number;
}

type Unnumbered = Omit<ManifestInFile, 'index'>;

/** One version of a file, with those of its documents that are relevant to Kubernetes. */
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
    for (const inFile of this.manifests) this.byDocument.set(inFile.manifest, inFile);
  }

  get path(): string {
    return this.name.file;
  }

  get lines(): Lines {
    return (this.lineIndex ??= new Lines(this.text));
  }

  findManifest(document: SourceDocument): ManifestInFile | undefined {
    return this.byDocument.get(document);
  }

  manifestAt(offset: number): ManifestInFile | undefined {
    const inFile = this.manifests.findLast((entry) => entry.offset <= offset);
    return inFile && offset <= inFile.offset + inFile.manifest.text.length ? inFile : undefined;
  }
}

/** Decodes a file, pausing after each document. Documents that are unchanged from an earlier version are reused. */
export function* readSourceFile(
  name: SourceDocument,
  text: string,
  options: DecodeOptions,
  earlierVersions: readonly (SourceFile | undefined)[] = [],
): Task<SourceFile> {
  const versions = earlierVersions.filter(
    (version): version is SourceFile => version !== undefined && isSameOptions(version.options, options),
  );
  const unchangedVersion = versions.find((version) => version.text === text);
  if (unchangedVersion) return unchangedVersion;
  const reusable = versions.flatMap(({ manifests }) => manifests.map(({ manifest }) => manifest));
  const file = { name, text, options, earlier: new EarlierDocuments(reusable) };
  const manifests: Unnumbered[] = [];
  const documents = options.role === 'parameters' ? [{ start: 0, end: text.length }] : splitDocuments(text);
  for (const document of isBulkData(text, options.role) ? [] : documents) {
    // A rendered List is not split, since the comment at its top names the template that produced it.
    const list = name.render === undefined ? splitList(text.slice(document.start, document.end)) : undefined;
    const items = list && (yield* readItems(file, list, document.start));
    // Items that share an anchor must be parsed together, as one document.
    if (items && !items.some(({ manifest }) => manifest.syntaxError?.missingAnchor))
      for (const item of items) manifests.push(item);
    else if (readDocument(manifests, file, document)) yield;
  }
  return new SourceFile(name, text, options, manifests);
}

interface FileBeingRead extends Pick<SourceFile, 'name' | 'text' | 'options'> {
  readonly earlier: EarlierDocuments;
}

function* readItems(file: FileBeingRead, { items, type }: SplitList, base: number): Task<Unnumbered[]> {
  const manifests: Unnumbered[] = [];
  for (const { start, end } of items)
    if (readDocument(manifests, file, { start: base + start, end: base + end }, type)) yield;
  return manifests;
}

/** Adds the manifest in a span to `manifests`. Returns true if it had to be decoded, and false if it was reused. */
function readDocument(manifests: Unnumbered[], file: FileBeingRead, span: Span, list?: Manifest['list']): boolean {
  const { name, text, options, earlier } = file;
  const chunk = text.slice(span.start, span.end);
  const previous = earlier.take(chunk);
  const isReused = previous !== undefined && previous.list?.kind === list?.kind && previous.list?.group === list?.group;
  const manifest = isReused ? previous : decode(name, chunk, options, list);
  if (manifest) manifests.push({ manifest, offset: span.start });
  return !isReused;
}

/** Returns the file with new text for some documents, or undefined if one of them no longer decodes to a manifest. */
export function withDocuments(source: SourceFile, texts: ReadonlyMap<Manifest, string>): SourceFile | undefined {
  const manifests: Unnumbered[] = [];
  let [text, copiedUpTo] = ['', 0];
  for (const inFile of source.manifests) {
    const replacement = texts.get(inFile.manifest);
    const manifest =
      replacement === undefined
        ? inFile.manifest
        : decode(source.name, replacement, source.options, inFile.manifest.list);
    if (!manifest) return undefined;
    manifests.push({ manifest, offset: inFile.offset + text.length - copiedUpTo });
    if (replacement === undefined) continue;
    text += source.text.slice(copiedUpTo, inFile.offset) + replacement;
    copiedUpTo = inFile.offset + inFile.manifest.text.length;
  }
  return new SourceFile(source.name, text + source.text.slice(copiedUpTo), source.options, manifests);
}

/** The manifests of a file's earlier versions, looked up by their text. Each can be taken only once. */
class EarlierDocuments {
  private readonly taken = new Set<Manifest>();
  private next = 0;
  private byText: Map<string, number[]> | undefined;

  constructor(private readonly manifests: readonly Manifest[]) {}

  take(text: string): Manifest | undefined {
    // Most documents keep their order, and comparing a text is much faster than hashing it.
    const index = this.isAvailable(this.next) && this.manifests[this.next]?.text === text ? this.next : this.find(text);
    const manifest = this.manifests[index ?? -1];
    if (index === undefined || !manifest) return undefined;
    this.taken.add(manifest);
    this.next = index + 1;
    return manifest;
  }

  private find(text: string): number | undefined {
    if (this.manifests.length === 0) return undefined;
    this.byText ??= groupBy(this.manifests.keys(), (index) => this.manifests[index]?.text ?? '');
    return this.byText.get(text)?.find((index) => this.isAvailable(index));
  }

  private isAvailable(index: number): boolean {
    const manifest = this.manifests[index];
    return manifest !== undefined && !this.taken.has(manifest);
  }
}
