// Reads the comments and annotations that suppress findings, including those of kube-linter, Polaris and kube-score.
import { isWithin } from '../../kubernetes/objects/origin';
import { IGNORE_COMMENT, type IgnoreAnnotation } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import type { Rule } from '../../rules/rule';
import { lineStart } from '../../syntax/lines';
import { scanForComments, type Comment } from '../../syntax/parse/comments';
import type { Span } from '../../syntax/tree';
import type { RuleFinding } from '../diagnostics/rule-finding';

export const IGNORE_ANNOTATION = 'kube-headroom/ignore';
export const IGNORE_FILE_COMMENT = `${IGNORE_COMMENT}-file`;

const COMMENT = new RegExp(`^${IGNORE_COMMENT}(-file)?(?![\\w-])(.*)`);
const POLARIS_EXEMPTION = /^polaris\.fairwinds\.com\/(cpu|memory)(Requests|Limits)Missing-exempt$/;
const KUBE_LINTER_CHECK = /^ignore-check\.kube-linter\.io\/unset-(cpu|memory)-requirements$/;
const ALL_VALUES = ['requests.cpu', 'requests.memory', 'limits.cpu', 'limits.memory'];

function listEnclosingAnnotations({ manifest, finding }: RuleFinding): IgnoreAnnotation[] {
  return manifest.ignoreAnnotations.filter(({ object }) => isWithin(finding.origin, object));
}

export function findSuppressingAnnotations(found: RuleFinding, rules: readonly Rule[]): IgnoreAnnotation[] {
  return listEnclosingAnnotations(found).filter(
    ({ key, value }) => key === IGNORE_ANNOTATION && coversRule(parseRuleList(value.value, rules), found.rule.id),
  );
}

/** Removes from a finding the missing values that other linters' annotations excuse, and hides it if none is left. */
export function applyLinterExemptions(found: RuleFinding): RuleFinding {
  const { withoutExcused } = found.finding;
  if (!withoutExcused || found.manifest.ignoreAnnotations.length === 0) return found;
  const finding = withoutExcused(listEnclosingAnnotations(found).flatMap(listExcusedValues));
  return { ...found, finding: finding ?? { ...found.finding, isHidden: true } };
}

function listExcusedValues({ key, value: { value } }: IgnoreAnnotation): string[] {
  const [, unset] = KUBE_LINTER_CHECK.exec(key) ?? [];
  if (unset) return [`requests.${unset}`, `limits.${unset}`];
  const isExempt = value.toLowerCase() === 'true';
  const [, resource, side = ''] = POLARIS_EXEMPTION.exec(key) ?? [];
  if (resource) return isExempt ? [`${side.toLowerCase()}.${resource}`] : [];
  const excusesAll =
    key === 'kube-linter.io/ignore-all' ||
    (key === 'polaris.fairwinds.com/exempt' && isExempt) ||
    (key === 'kube-score/ignore' && value.split(',').some((check) => check.trim() === 'container-resources'));
  return excusesAll ? ALL_VALUES : [];
}

export interface IgnoreComment extends Span {
  /** The ids of the suppressed rules. An empty list suppresses every rule. */
  readonly rules: readonly string[];
  /** The suppressed line, or undefined for the whole file. A comment on its own line applies to the next code line. */
  readonly line: number | undefined;
}

export function findIgnoreComments({ text, manifests, lines }: SourceFile, rules: readonly Rule[]): IgnoreComment[] {
  const comments: IgnoreComment[] = [];
  const add = (found: readonly Comment[], offset: number): void => {
    for (const comment of found) {
      const [, wholeFile, rest] = COMMENT.exec(comment.text) ?? [];
      if (rest === undefined) continue;
      const [start, end] = [comment.start + offset, comment.end + offset];
      let { line } = lines.positionAt(start);
      if (text.slice(lineStart(text, start), start).trim() === '') while (/^\s*#/.test(lines.lineText(line))) line++;
      comments.push({ start, end, rules: parseRuleList(rest, rules), line: wholeFile ? undefined : line });
    }
  };
  // A comment for the whole file is often above the first `---`, in a document that is never parsed.
  let scannedEnd = 0;
  for (const { manifest, offset } of manifests) {
    // A document that exceeds a size limit has not been parsed either.
    if (manifest.syntaxError?.limit) continue;
    add(scanForComments(IGNORE_COMMENT, text.slice(scannedEnd, offset)), scannedEnd);
    add(manifest.ignoreComments, offset);
    scannedEnd = offset + manifest.text.length;
  }
  add(scanForComments(IGNORE_COMMENT, text.slice(scannedEnd)), scannedEnd);
  return comments;
}

/** Parses `RULE, RULE: reason`. An empty result means all rules, so rule ids after a leading colon are read too. */
export function parseRuleList(list: string, rules: readonly Rule[]): string[] {
  const isRuleId = (word: string): boolean => rules.some(({ id }) => id === word);
  const [before = '', after = ''] = list.split(':');
  const splitWords = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);
  const [first, ...others] = splitWords(before);
  if (first === undefined) return splitWords(after).filter(isRuleId);
  if (others.length === 0 && ['all', '*', 'true'].includes(first)) return [];
  // A later word that is no rule id counts only after a comma, where it is a typo rather than part of the reason.
  return [first, ...others.filter((word) => isRuleId(word) || before.includes(`, ${word}`))];
}

export function coversRule(rules: readonly string[], ruleId: string): boolean {
  return rules.length === 0 || rules.includes(ruleId);
}
