import { getOrCreate, groupBy } from '../../base/collections';
import { joinWords } from '../../kubernetes/formatting';
import { locate } from '../../manifest/locate';
import { IGNORE_COMMENT, type IgnoreAnnotation } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import { unusedSuppression, type Notice } from '../../rules/engine-rules';
import type { Rule } from '../../rules/rule';
import { lineEnd, lineStart } from '../../syntax/lines';
import type { Span } from '../../syntax/tree';
import { coversRule, findIgnoreComments, IGNORE_ANNOTATION, parseRuleList, type IgnoreComment } from './directives';

/** Applies the suppressions of one file, and records which of them silenced a finding. */
export class Suppressions {
  private readonly comments: readonly IgnoreComment[];
  private readonly byLine: ReadonlyMap<number | undefined, readonly IgnoreComment[]>;
  private readonly silenced = new Map<IgnoreComment | IgnoreAnnotation, string[]>();

  constructor(
    private readonly source: SourceFile,
    private readonly rules: readonly Rule[],
  ) {
    this.comments = source.text.includes(IGNORE_COMMENT) ? findIgnoreComments(source, rules) : [];
    this.byLine = groupBy(this.comments, ({ line }) => line);
  }

  silences({ id }: Rule, span: Span, annotations: readonly IgnoreAnnotation[] = []): boolean {
    if (this.comments.length + annotations.length === 0) return false;
    // The comments for the whole file are stored under the line `undefined`.
    const near = [undefined, this.source.lines.positionAt(span.start).line].flatMap(
      (line) => this.byLine.get(line) ?? [],
    );
    const applied = [...near.filter(({ rules }) => coversRule(rules, id)), ...annotations];
    for (const suppression of applied) getOrCreate(this.silenced, suppression, (): string[] => []).push(id);
    return applied.length > 0;
  }

  /** Returns a notice for each unused suppression. An annotation is also used by the rules in `silencedInRenders`. */
  *findUnused(silencedInRenders: readonly string[]): Generator<Notice> {
    const { text, manifests } = this.source;
    for (const comment of this.comments) {
      const usedIds = this.silenced.get(comment) ?? [];
      const message = this.describeUnused(comment.rules, usedIds);
      const removal = usedIds.length === 0 ? extendForRemoval(text, comment) : undefined;
      if (message) yield { rule: unusedSuppression, span: comment, message, removal };
    }
    for (const { manifest, offset } of manifests) {
      for (const annotation of manifest.ignoreAnnotations) {
        if (annotation.key !== IGNORE_ANNOTATION || annotation.value.unknown || manifest.syntaxError) continue;
        const usedIds = [...(this.silenced.get(annotation) ?? []), ...silencedInRenders];
        const message = this.describeUnused(parseRuleList(annotation.value.value, this.rules), usedIds);
        if (!message) continue;
        const { start, end } = locate(manifest, annotation.value.origin.path);
        yield { rule: unusedSuppression, span: { start: start + offset, end: end + offset }, message };
      }
    }
  }

  private describeUnused(namedIds: readonly string[], usedIds: readonly string[]): string | undefined {
    const unusedIds = namedIds.filter((id) => !usedIds.includes(id));
    const unknownId = unusedIds.find((id) => !this.rules.some((rule) => rule.id === id));
    if (unknownId !== undefined)
      return `${unknownId} is not a rule. List the rule IDs first, followed by a colon and the reason.`;
    if (usedIds.length === 0) return 'This suppression does not match any finding.';
    return unusedIds.length > 0 ? `There is no ${joinWords(unusedIds, 'or')} finding here to suppress.` : undefined;
  }
}

/** Extends a comment's span over the spaces before it, or over its whole line if nothing else is there. */
function extendForRemoval(text: string, { start, end }: Span): Span {
  const lineOffset = lineStart(text, start);
  const before = text.slice(lineOffset, start).trimEnd();
  if (before !== '') return { start: lineOffset + before.length, end: lineEnd(text, end) };
  return { start: lineOffset, end: text.indexOf('\n', end) + 1 || text.length };
}
