import { getOrCreate, groupBy } from '../../base/collections';
import { IGNORE_COMMENT, type IgnoreAnnotation } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import type { Rule } from '../../rules/rule';
import type { Span } from '../../syntax/tree';
import { ignoreCommentsIn, type IgnoreComment } from './ignore-comments';
import { covers } from './rule-lists';
import { unusedSuppressions, type Unused } from './unused';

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
