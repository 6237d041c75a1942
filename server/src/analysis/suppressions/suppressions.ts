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
    const near = [undefined, this.source.lines.positionAt(span.start).line].flatMap(
      (line) => this.byLine.get(line) ?? [],
    );
    const applied = [...near.filter(({ rules }) => coversRule(rules, id)), ...annotations];
    for (const suppression of applied) getOrCreate(this.silenced, suppression, (): string[] => []).push(id);
    return applied.length > 0;
  }

  /** Returns a notice for each suppression that names a rule in vain. Annotations also count `silencedInRenders`. */
  *findUnused(silencedInRenders: readonly string[]): Generator<Notice> {
    const { text, manifests } = this.source;
    for (const comment of this.comments) {
      const used = this.silenced.get(comment) ?? [];
      const message = this.describeUnused(comment.rules, used);
      const removal = used.length === 0 ? extendForRemoval(text, comment) : undefined;
      if (message) yield { rule: unusedSuppression, span: comment, message, removal };
    }
    for (const { manifest, offset } of manifests) {
      for (const annotation of manifest.ignoreAnnotations) {
        if (annotation.key !== IGNORE_ANNOTATION || annotation.value.unknown || manifest.syntaxError) continue;
        const used = [...(this.silenced.get(annotation) ?? []), ...silencedInRenders];
        const message = this.describeUnused(parseRuleList(annotation.value.value, this.rules), used);
        if (!message) continue;
        const { start, end } = locate(manifest, annotation.value.origin.path);
        yield { rule: unusedSuppression, span: { start: start + offset, end: end + offset }, message };
      }
    }
  }

  private describeUnused(named: readonly string[], used: readonly string[]): string | undefined {
    const unused = named.filter((id) => !used.includes(id));
    const unknown = unused.find((id) => !this.rules.some((rule) => rule.id === id));
    if (unknown !== undefined) return `${unknown} is not a rule. Write rule ids, then a colon and the reason.`;
    if (used.length === 0) return 'This suppression silences nothing.';
    return unused.length > 0 ? `There is no ${joinWords(unused, 'or')} finding here to silence.` : undefined;
  }
}

/** Extends a comment's span over the spaces before it, or over its whole line if nothing else is there. */
function extendForRemoval(text: string, { start, end }: Span): Span {
  const line = lineStart(text, start);
  const before = text.slice(line, start).trimEnd();
  if (before !== '') return { start: line + before.length, end: lineEnd(text, end) };
  return { start: line, end: text.indexOf('\n', end) + 1 || text.length };
}
