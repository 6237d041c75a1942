// The markers for a build go into copies of its sources.
import { uniqueBy } from '../../base/collections';
import type { Memo } from '../../base/memo';
import type { SourceFile } from '../../manifest/source-file';
import { applySplices } from '../../syntax/edit/changes';
import { sizesIn, type Marking } from '../markers';

/** A marker's place is its file, the position of its document, and then its path. */
export function markedText({ path: file, text, manifests }: SourceFile, marking: Marking, memo: Memo): string {
  const splices = manifests.flatMap(({ manifest, offset, index }) =>
    uniqueBy(manifest.root ? memo.once(sizesIn, manifest.root) : [], ({ node }) => node).flatMap(
      ({ kind, path, node }) => {
        const start = node.kind === 'scalar' ? manifest.text.indexOf(node.text, node.start) : -1;
        if (kind === 'block' || node.kind !== 'scalar' || start < 0 || start >= node.end) return [];
        const marker = marking.mark(kind, [file, index, ...path], node.text);
        return [{ start: offset + start, end: offset + start + node.text.length, text: marker }];
      },
    ),
  );
  return applySplices(
    text,
    splices.sort((left, right) => left.start - right.start),
  );
}
