import { IGNORE_COMMENT } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import type { Rule } from '../../rules/rule';
import { lineStart } from '../../syntax/lines';
import { commentsInUnparsed, type Comment } from '../../syntax/parse/comments';
import type { Span } from '../../syntax/tree';
import { rulesIn } from './rule-lists';

export { IGNORE_COMMENT };
export const IGNORE_FILE_COMMENT = `${IGNORE_COMMENT}-file`;

const COMMENT = new RegExp(`^${IGNORE_COMMENT}(-file)?(?![\\w-])(.*)`);

export interface IgnoreComment extends Span {
  /** Empty for every rule. */
  readonly rules: readonly string[];
  /** The line that it silences; undefined for the whole file. */
  readonly line: number | undefined;
}

export function ignoreCommentsIn(
  { text, manifests, lines }: Pick<SourceFile, 'text' | 'manifests' | 'lines'>,
  rules: readonly Rule[],
): IgnoreComment[] {
  const comments: IgnoreComment[] = [];
  const add = (found: readonly Comment[], offset: number): void => {
    for (const comment of found) {
      const [, wholeFile, rest] = COMMENT.exec(comment.text) ?? [];
      if (rest === undefined) continue;
      const [start, end] = [comment.start + offset, comment.end + offset];
      let { line } = lines.positionAt(start);
      if (text.slice(lineStart(text, start), start).trim() === '') while (/^\s*#/.test(lines.textOf(line))) line++;
      comments.push({ start, end, rules: rulesIn(rest, rules), line: wholeFile ? undefined : line });
    }
  };
  // A comment for the whole file often stands above the first `---`, in a document that is never parsed.
  let scanned = 0;
  for (const { manifest, offset } of manifests) {
    // A document that is beyond a limit has not been parsed either.
    if (manifest.fault?.limit) continue;
    add(commentsInUnparsed(IGNORE_COMMENT, text.slice(scanned, offset)), scanned);
    add(manifest.ignoreComments, offset);
    scanned = offset + manifest.text.length;
  }
  add(commentsInUnparsed(IGNORE_COMMENT, text.slice(scanned)), scanned);
  return comments;
}
