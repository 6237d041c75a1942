import { groupBy } from '../../base/collections';
import type { ManifestInFile, SourceFile } from '../../manifest/source-file';
import type { Edit } from '../../rules/fix';
import { spliceBetween, type Splice } from '../../syntax/edit/changes';
import { splice } from '../../syntax/edit/splice';
import { matchAt } from '../../syntax/scan/steps';
import { isSnapshotFile } from '../../targets/snapshot';
import type { Splices } from '../results';
import { manifestOf, type Workspace } from '../workspace/workspace';

/** The text edits for one document. Their offsets are from its start. */
export interface SplicedDocument extends ManifestInFile {
  readonly splices: readonly Splice[];
}

/** Turns what fixes want into text edits; undefined when one cannot be made. */
export function splicedDocuments(workspace: Workspace, edits: readonly Edit[]): SplicedDocument[] | undefined {
  const documents: SplicedDocument[] = [];
  for (const [document, changes] of groupBy(edits, (edit) => edit.document)) {
    const placed = manifestOf(workspace, document);
    if (!placed || isSnapshotFile(document.file)) return undefined;
    const { text, opensEmbedded } = placed.manifest;
    const splices = splice(text, changes, opensEmbedded);
    if (!splices?.length) return undefined;
    documents.push({ ...placed, splices });
  }
  return documents.length > 0 ? documents : undefined;
}

/** Leaves out rendered output, which is not the user's to edit. */
export function splicesByFile(documents: readonly SplicedDocument[]): Splices {
  const written = documents
    .filter(({ manifest }) => manifest.render === undefined)
    .sort((left, right) => left.offset - right.offset);
  const inFile = ({ offset, splices }: SplicedDocument): Splice[] =>
    splices.map(({ start, end, text }) => ({ start: start + offset, end: end + offset, text }));
  return new Map(
    [...groupBy(written, ({ manifest }) => manifest.file)].map(([path, own]) => [path, own.flatMap(inFile)]),
  );
}

/** One splice of whole lines for each document that differs. Fixes never add or remove a document. */
export function splicesBetween(
  before: SourceFile,
  after: SourceFile,
  [oldText, newText]: readonly [string, string],
): Splice[] {
  const partOf = (text: string, { manifest, offset }: ManifestInFile): string =>
    text.slice(offset, offset + manifest.text.length);
  return before.manifests.flatMap((placed) => {
    const edited = after.manifests[placed.index];
    if (!edited || edited.manifest.text === placed.manifest.text) return [];
    const { start, end, text } = spliceBetween(partOf(oldText, placed), partOf(newText, edited));
    return [{ start: placed.offset + start, end: placed.offset + end, text }];
  });
}

/** The engine reads a lone CR as LF. New lines are to end as the line does that they are added to. */
export function inLineEndsOf(rawText: string, splices: readonly Splice[]): readonly Splice[] {
  if (!rawText.includes('\r')) return splices;
  return splices.map((one) => {
    const ending = matchAt(/\r?\n|\r|$/g, rawText, one.start)?.[0];
    const isLoneCr = ending ? ending === '\r' : !rawText.includes('\n');
    return isLoneCr ? { ...one, text: one.text.replace(/(?<!\r)\n/g, '\r') } : one;
  });
}
