import { getOrCreate, groupBy } from '../../base/collections';
import { listed } from '../../kubernetes/units';
import { locate } from '../../manifest/locate';
import { IGNORE_COMMENT, type IgnoreAnnotation } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import type { Rule } from '../../rules/rule';
import { lineEnd, lineStart } from '../../syntax/lines';
import type { Span } from '../../syntax/tree';
import { covers, IGNORE_ANNOTATION, ignoreCommentsIn, rulesIn, type IgnoreComment } from './directives';

/** Applies the suppressions of one file, and keeps track of which were of use. */
export class Suppressions {
  private readonly comments: readonly IgnoreComment[];
  private readonly byLine: ReadonlyMap<number | undefined, readonly IgnoreComment[]>;
  private readonly silenced = new Map<IgnoreComment | IgnoreAnnotation, string[]>();

  constructor(
    private readonly source: SourceFile,
    private readonly rules: readonly Rule[],
  ) {
    this.comments = source.text.includes(IGNORE_COMMENT) ? ignoreCommentsIn(source, rules) : [];
    this.byLine = groupBy(this.comments, ({ line }) => line);
  }

  silences({ id }: Rule, span: Span, annotations: readonly IgnoreAnnotation[] = []): boolean {
    if (this.comments.length + annotations.length === 0) return false;
    const near = [undefined, this.source.lines.positionAt(span.start).line].flatMap(
      (line) => this.byLine.get(line) ?? [],
    );
    const applied = [...near.filter(({ rules }) => covers(rules, id)), ...annotations];
    for (const one of applied) getOrCreate(this.silenced, one, (): string[] => []).push(id);
    return applied.length > 0;
  }

  /** `inRenders` are the rules that annotations silence in what is rendered from the file. */
  unused(inRenders: readonly string[]): Unused[] {
    return [
      ...unusedSuppressions(this.source, this.comments, this.rules, (by) => [
        ...(this.silenced.get(by) ?? []),
        ...('key' in by ? inRenders : []),
      ]),
    ];
  }
}

interface Unused {
  readonly span: Span;
  readonly message: string;
  /** The text to delete, when nothing in the suppression is of use. */
  readonly removal: Span | undefined;
}

/** `silenced` gives the rules that a comment or an annotation has silenced. */
function* unusedSuppressions(
  { text, manifests }: SourceFile,
  comments: readonly IgnoreComment[],
  known: readonly Rule[],
  silenced: (by: IgnoreComment | IgnoreAnnotation) => readonly string[],
): Generator<Unused> {
  for (const comment of comments) {
    const used = silenced(comment);
    const message = complaintAbout(comment.rules, used, known);
    if (message) yield { span: comment, message, removal: used.length === 0 ? withItsSpace(text, comment) : undefined };
  }
  for (const { manifest, offset } of manifests) {
    for (const annotation of manifest.ignoreAnnotations) {
      const isJudged = annotation.key === IGNORE_ANNOTATION && !annotation.value.unknown && !manifest.fault;
      const message = isJudged && complaintAbout(rulesIn(annotation.value.value, known), silenced(annotation), known);
      if (!message) continue;
      const { start, end } = locate(manifest, annotation.value.origin.path);
      yield { span: { start: start + offset, end: end + offset }, message, removal: undefined };
    }
  }
}

function complaintAbout(rules: readonly string[], used: readonly string[], known: readonly Rule[]): string | undefined {
  const idle = rules.filter((id) => !used.includes(id));
  const unknown = idle.find((id) => !known.some((rule) => rule.id === id));
  if (unknown !== undefined) return `${unknown} is not a rule. Write rule ids, then a colon and the reason.`;
  if (used.length === 0) return 'This suppression silences nothing.';
  return idle.length > 0 ? `There is no ${listed(idle, 'or')} finding here to silence.` : undefined;
}

function withItsSpace(text: string, { start, end }: Span): Span {
  const line = lineStart(text, start);
  const before = text.slice(line, start).trimEnd();
  if (before !== '') return { start: line + before.length, end: lineEnd(text, end) };
  return { start: line, end: text.indexOf('\n', end) + 1 || text.length };
}
