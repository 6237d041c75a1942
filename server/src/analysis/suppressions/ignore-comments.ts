import { getOrCreate } from '../../base/collections';
import type { Manifest } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import { lineStart } from '../../syntax/lines';
import { commentsStartingWith, type Comment } from '../../syntax/parse/comments';
import type { Span } from '../../syntax/tree';
import { rulesIn } from './rule-lists';

export const IGNORE_COMMENT = 'kube-headroom-ignore';
export const IGNORE_FILE_COMMENT = `${IGNORE_COMMENT}-file`;

const COMMENT = new RegExp(`^${IGNORE_COMMENT}(-file)?(?![\\w-])(.*)`);

export interface IgnoreComment extends Span {
  /** Empty for every rule. */
  readonly rules: readonly string[];
  /** The line that it silences; undefined for the whole file. */
  readonly line: number | undefined;
}

const commentsByManifest = new WeakMap<Manifest, Comment[]>();

export function ignoreCommentsIn({
  text,
  manifests,
  lines,
}: Pick<SourceFile, 'text' | 'manifests' | 'lines'>): IgnoreComment[] {
  const comments: IgnoreComment[] = [];
  const add = (found: readonly Comment[], offset: number): void => {
    for (const comment of found) {
      const [, wholeFile, rest] = COMMENT.exec(comment.text) ?? [];
      if (rest === undefined) continue;
      const [start, end] = [comment.start + offset, comment.end + offset];
      let { line } = lines.positionAt(start);
      if (text.slice(lineStart(text, start), start).trim() === '') while (/^\s*#/.test(lines.textOf(line))) line++;
      comments.push({ start, end, rules: rulesIn(rest), line: wholeFile ? undefined : line });
    }
  };
  // A comment for the whole file often stands above the first `---`, in a document that is never parsed.
  let scanned = 0;
  for (const { manifest, offset } of manifests) {
    add(commentsStartingWith(text.slice(scanned, offset), IGNORE_COMMENT), scanned);
    add(
      getOrCreate(commentsByManifest, manifest, () => commentsStartingWith(manifest.text, IGNORE_COMMENT)),
      offset,
    );
    scanned = offset + manifest.text.length;
  }
  add(commentsStartingWith(text.slice(scanned), IGNORE_COMMENT), scanned);
  return comments;
}
