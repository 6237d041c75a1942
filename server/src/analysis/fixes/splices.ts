import { groupBy } from '../../base/collections';
import { spliceManifest } from '../../manifest/openshift';
import type { ManifestInFile, SourceFile } from '../../manifest/source-file';
import type { Edit } from '../../rules/fix';
import { diffAsSplice, type Splice } from '../../syntax/edit/changes';
import { matchAt } from '../../syntax/scan/offsets';
import { isSnapshotFile } from '../../targets/snapshot';
import type { Splices } from '../results';
import { findManifest, type Workspace } from '../workspace/workspace';

/** The splices (text edits) of one document, with offsets from the start of that document. */
export interface SplicedDocument extends ManifestInFile {
  readonly splices: readonly Splice[];
}

/** Turns edits of fields into text edits. Returns undefined if any of them cannot be made. */
export function spliceDocuments(workspace: Workspace, edits: readonly Edit[]): SplicedDocument[] | undefined {
  const documents: SplicedDocument[] = [];
  for (const [document, changes] of groupBy(edits, (edit) => edit.document)) {
    const placed = findManifest(workspace, document);
    if (!placed || isSnapshotFile(document.file)) return undefined;
    const splices = spliceManifest(placed.manifest, changes);
    if (!splices?.length) return undefined;
    documents.push({ ...placed, splices });
  }
  return documents.length > 0 ? documents : undefined;
}

/** Groups text edits by file, with offsets in the file. Rendered output is left out, since no file holds it. */
export function groupSplicesByFile(documents: readonly SplicedDocument[]): Splices {
  const inFiles = documents
    .filter(({ manifest }) => manifest.render === undefined)
    .sort((left, right) => left.offset - right.offset);
  const shiftToFile = ({ offset, splices }: SplicedDocument): Splice[] =>
    splices.map(({ start, end, text }) => ({ start: start + offset, end: end + offset, text }));
  return new Map(
    [...groupBy(inFiles, ({ manifest }) => manifest.file)].map(([path, inSameFile]) => [
      path,
      inSameFile.flatMap(shiftToFile),
    ]),
  );
}

/** Returns one text edit of whole lines for each document that differs. Fixes never add or remove a document. */
export function diffDocuments(
  before: SourceFile,
  after: SourceFile,
  [oldText, newText]: readonly [string, string],
): Splice[] {
  const sliceDocument = (text: string, { manifest, offset }: ManifestInFile): string =>
    text.slice(offset, offset + manifest.text.length);
  return before.manifests.flatMap((placed) => {
    const edited = after.manifests[placed.index];
    if (!edited || edited.manifest.text === placed.manifest.text) return [];
    const { start, end, text } = diffAsSplice(sliceDocument(oldText, placed), sliceDocument(newText, edited));
    return [{ start: placed.offset + start, end: placed.offset + end, text }];
  });
}

/** Gives inserted lines a lone CR as their ending where the file has that. The engine itself reads a lone CR as LF. */
export function matchLineEndings(rawText: string, splices: readonly Splice[]): readonly Splice[] {
  if (!rawText.includes('\r')) return splices;
  return splices.map((textEdit) => {
    const ending = matchAt(/\r?\n|\r|$/g, rawText, textEdit.start)?.[0];
    const isLoneCr = ending ? ending === '\r' : !rawText.includes('\n');
    return isLoneCr ? { ...textEdit, text: textEdit.text.replace(/(?<!\r)\n/g, '\r') } : textEdit;
  });
}
