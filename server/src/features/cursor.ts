import type { Analysis } from '../analysis/analysis';
import { startsWith } from '../base/collections';
import type { Subject } from '../capacity/predictions';
import { getPodSets, type KubernetesObject, type PodSet } from '../kubernetes/objects/objects';
import type { Origin } from '../kubernetes/objects/origin';
import type { Manifest } from '../manifest/manifest';
import type { SourceFile } from '../manifest/source-file';
import type { Position, Range } from '../syntax/lines';
import { contains, getEntryEnd, getNode, listEntriesOnPath, type Entry, type Span } from '../syntax/tree';

/** A position inside a decoded YAML document. */
export interface Cursor {
  readonly source: SourceFile;
  readonly manifest: Manifest;
  /** Counted from the start of the document, not of the file. */
  readonly offset: number;
  readonly toRange: (span: Span) => Range;
}

export function createCursor(analysis: Analysis, path: string, position: Position): Cursor | undefined {
  const source = analysis.fileAt(path);
  const fileOffset = source?.lines.offsetAt(position) ?? 0;
  const placed = source?.manifestAt(fileOffset);
  if (!source || !placed) return undefined;
  const { manifest, offset } = placed;
  const toRange = ({ start, end }: Span): Range => source.lines.toRange({ start: start + offset, end: end + offset });
  return { source, manifest, offset: fileOffset - offset, toRange };
}

/** Returns the span of a field's key or scalar value if the cursor is on it. The colon counts as the value. */
export function findTouchedSpan({ manifest, offset }: Cursor, { path }: Origin): Span | undefined {
  const entry = listEntriesOnPath(manifest.root, path)[path.length - 1];
  if (!entry || contains(entry, offset)) return entry;
  if (entry.alias) return contains(entry.alias, offset) ? entry.alias : undefined;
  const isOnValue = contains(entry.value, offset) || contains({ start: entry.start, end: getEntryEnd(entry) }, offset);
  return entry.value.kind === 'scalar' && isOnValue ? entry.value : undefined;
}

export function findObjectAtCursor({ manifest, offset }: Cursor): KubernetesObject | undefined {
  return [...manifest.objects, ...manifest.parts].findLast(({ origin: { path } }) => {
    const node = getNode(manifest.root, path);
    return path.length === 0 || (node !== undefined && contains(node, offset));
  });
}

/** Returns the object at the cursor or else the document, which is where a command's edits should preferably go. */
export function getEnclosingOrigin(cursor: Cursor): Origin {
  return findObjectAtCursor(cursor)?.origin ?? { document: cursor.manifest, path: [] };
}

/** Returns the pod set at the cursor, or else the object's first, as one subject for each target that deploys it. */
export function listSubjectsAtCursor(analysis: Analysis, cursor: Cursor, object: KubernetesObject): readonly Subject[] {
  const podSets = getPodSets(object);
  const path = podSets.length > 1 ? listEntriesAtCursor(cursor).map(({ key }) => key) : [];
  // An operator's pod sets may be nested, so the one with the deepest field around the cursor is chosen.
  const measureDepth = ({ origin, count, spec }: PodSet): number => {
    const fields = [origin, count.origin, ...(spec?.containers ?? []).map((container) => container.origin)];
    return Math.max(...fields.map((field) => (startsWith(path, field.path) ? field.path.length : 0)));
  };
  return analysis.listSubjects(object, podSets.toSorted((left, right) => measureDepth(right) - measureDepth(left))[0]);
}

/** Lists the entries that contain the cursor, the outermost first. */
export function listEntriesAtCursor({ manifest, offset }: Cursor): Entry[] {
  const entries: Entry[] = [];
  const isAround = (entry: Entry): boolean =>
    !entry.merged && contains({ start: entry.start, end: getEntryEnd(entry) }, offset);
  for (let node = manifest.root; node && node.kind !== 'scalar';) {
    const entry = [...node.entries.values()].findLast(isAround);
    if (entry) entries.push(entry);
    node = entry?.alias ? undefined : entry?.value;
  }
  return entries;
}
