import { isWithin } from '../../kubernetes/objects/origin';
import type { Manifest, Mark } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import { RULE_IDS } from '../../rules/registry';
import { commentsStartingWith, type Comment } from '../../syntax/parse/comments';
import { lineStart } from '../../syntax/lines';
import type { Span } from '../../syntax/tree';
import { getOrCreate } from '../../base/collections';
import type { Found } from '../diagnostics/checker';

export const IGNORE_COMMENT = 'kube-headroom-ignore';
export const IGNORE_FILE_COMMENT = `${IGNORE_COMMENT}-file`;
export const IGNORE_ANNOTATION = 'kube-headroom/ignore';

const COMMENT = new RegExp(`^${IGNORE_COMMENT}(-file)?(?![\\w-])(.*)`);
const POLARIS_EXEMPTION = /^polaris\.fairwinds\.com\/(cpu|memory)(Requests|Limits)Missing-exempt$/;
const KUBE_LINTER_CHECK = /^ignore-check\.kube-linter\.io\/unset-(cpu|memory)-requirements$/;
const ALL_VALUES = ['requests.cpu', 'requests.memory', 'limits.cpu', 'limits.memory'];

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

/** `RULE, RULE: reason`. A misplaced or forgotten colon must never widen it to every rule. */
export function rulesIn(list: string): string[] {
  const [before = '', after = ''] = list.split(':');
  const wordsOf = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);
  const [first, ...others] = wordsOf(before);
  if (first === undefined) return wordsOf(after).filter((word) => RULE_IDS.includes(word));
  if (others.length === 0 && ['all', '*', 'true'].includes(first)) return [];
  return [first, ...others.filter((word) => RULE_IDS.includes(word) || before.includes(`, ${word}`))];
}

export function covers(rules: readonly string[], ruleId: string): boolean {
  return rules.length === 0 || rules.includes(ruleId);
}

function marksOver({ manifest, finding }: Found): Mark[] {
  return manifest.marks.filter(({ object }) => isWithin(finding.origin, object));
}

export function annotationsSilencing(found: Found): Mark[] {
  return marksOver(found).filter(
    ({ key, value }) => key === IGNORE_ANNOTATION && covers(rulesIn(value.value), found.rule.id),
  );
}

/** What is left of a finding after other linters' marks have excused missing values. */
export function afterForeignMarks(found: Found): Found | undefined {
  const { excusing } = found.finding;
  if (!excusing || found.manifest.marks.length === 0) return found;
  const finding = excusing(marksOver(found).flatMap(valuesExcusedBy));
  return finding && { ...found, finding };
}

function valuesExcusedBy({ key, value: { value } }: Mark): string[] {
  const [, unset] = KUBE_LINTER_CHECK.exec(key) ?? [];
  if (unset) return [`requests.${unset}`, `limits.${unset}`];
  const [, resource, side = ''] = POLARIS_EXEMPTION.exec(key) ?? [];
  if (resource) return value === 'true' ? [`${side.toLowerCase()}.${resource}`] : [];
  const excusesAll =
    key === 'kube-linter.io/ignore-all' ||
    (key === 'polaris.fairwinds.com/exempt' && value === 'true') ||
    (key === 'kube-score/ignore' && value.split(',').some((check) => check.trim() === 'container-resources'));
  return excusesAll ? ALL_VALUES : [];
}
