import { groupBy } from '../../base/collections';
import type { ManifestInFile, SourceFile } from '../../manifest/source-file';
import type { Edit } from '../../rules/fix';
import type { Splice } from '../../syntax/edit/changes';
import { styleOf } from '../../syntax/edit/draft';
import { splice } from '../../syntax/edit/splice';
import { lineStart } from '../../syntax/lines';
import { parse } from '../../syntax/parse/parse';
import { isSnapshotFile } from '../../targets/snapshot';
import type { Splices } from '../results';
import { manifestOf, type Workspace } from '../workspace/workspace';

/** A new quantity is quoted like the first that has a unit. */
const QUOTE_OF_QUANTITY = /\b(?:cpu|memory)["']?:[ \t]*(["']?)[\d.]+[a-zA-Z]/;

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
    // The manifest keeps only a map of the fields that were read, and splicing needs the whole tree.
    const { root } = parse(text, opensEmbedded);
    const splices = root && splice(text, root, changes, styleOf(text, root, QUOTE_OF_QUANTITY.exec(text)?.[1]));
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
export function splicesBetween(before: SourceFile, after: SourceFile): Splice[] {
  return before.manifests.flatMap(({ manifest: { text: old }, offset, index }) => {
    const now = after.manifests[index]?.manifest.text ?? old;
    if (old === now) return [];
    let head = 0;
    while (old[head] === now[head]) head++;
    head = lineStart(old, head);
    let tail = 0;
    while (tail < Math.min(old.length, now.length) - head && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
    tail = tail === 0 ? 0 : old.length - (old.indexOf('\n', old.length - tail) + 1 || old.length);
    return [{ start: offset + head, end: offset + old.length - tail, text: now.slice(head, now.length - tail) }];
  });
}
