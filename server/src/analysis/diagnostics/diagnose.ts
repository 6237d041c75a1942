import { compareText, getOrCreate, groupBy } from '../../base/collections';
import { listed } from '../../kubernetes/units';
import type { IgnoreAnnotation } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import { invalidConfig, unusedSuppression } from '../../rules/engine-rules';
import type { Rule, Severity } from '../../rules/rule';
import type { Span } from '../../syntax/tree';
import { isSnapshotFile } from '../../targets/snapshot';
import type { Engine } from '../engine';
import { annotationsSilencing } from '../suppressions/ignore-annotations';
import { IGNORE_COMMENT, ignoreCommentsIn, type IgnoreComment } from '../suppressions/ignore-comments';
import { covers } from '../suppressions/rule-lists';
import { unusedSuppressions } from '../suppressions/unused';
import { landingsIn, rulesAnnotatedIn, type Landing } from './located-findings';
import { locationOf, type Location } from './locations';
import { noticesIn, type Notice } from './notices';

export interface Diagnostic extends Location {
  readonly span: Span;
  readonly rule: Rule;
  readonly severity: Severity;
  readonly message: string;
  readonly related: readonly (Location & { message: string })[];
  readonly landing?: Landing;
  /** Where its fixes come from: the file's own text, when that shows the fault without a render. */
  readonly cause?: Landing;
  /** Deleting this text fixes it. */
  readonly removal?: Span | undefined;
}

const NAMED_TARGETS = 4;
const LONGEST_WORD = 120;
const LONGEST_MESSAGE = 1200;

/** Everything to report in one file, in the order of its text. */
export function diagnose(engine: Engine, path: string): Diagnostic[] {
  const { workspace } = engine;
  const source = workspace.sourceAt(path);
  if (!source || workspace.isIgnored(path)) return [];
  const levelOf = engine.levelsAt(path);
  const comments = source.text.includes(IGNORE_COMMENT) ? ignoreCommentsIn(source) : [];
  const commentsByLine = groupBy(comments, ({ line }) => line);
  const silenced = new Map<IgnoreComment | IgnoreAnnotation, string[]>();
  const isSilenced = ({ id }: Rule, span: Span, ignoreAnnotations: readonly IgnoreAnnotation[] = []): boolean => {
    if (comments.length + ignoreAnnotations.length === 0) return false;
    const near = [undefined, source.lines.positionAt(span.start).line].flatMap(
      (line) => commentsByLine.get(line) ?? [],
    );
    const silencers = [...near.filter(({ rules }) => covers(rules, id)), ...ignoreAnnotations];
    for (const silencer of silencers) getOrCreate(silenced, silencer, (): string[] => []).push(id);
    return silencers.length > 0;
  };

  // A snapshot describes a cluster, and is not the user's to edit. Only a fault that makes it unreadable is shown.
  const landings = landingsIn(engine, source).filter(({ found }) => !isSnapshotFile(path) || found.manifest.fault);
  const heard = landings.filter(({ found, site }) => !isSilenced(found.rule, site.span, annotationsSilencing(found)));
  const shown = withoutOverruled(heard, landings).filter(
    ({ found }) => !found.finding.latent && levelOf(found.rule) !== 'off',
  );
  const inText = new Map(
    shown.filter(({ rendered, found }) => !rendered && !found.member).map((one) => [keyOf(one), one]),
  );
  const diagnostics = merged(shown).map((same) =>
    describe(engine, same, levelOf(same[0].found.rule) as Severity, inText),
  );
  const notices = noticesIn(workspace, source).filter(
    ({ rule, span }) => rule === invalidConfig || !isSilenced(rule, span),
  );
  for (const { rule, span, message, removal } of [...notices, ...unusedIn(engine, source, comments, silenced)]) {
    const severity = levelOf(rule);
    if (severity === 'off') continue;
    diagnostics.push({
      file: path,
      span,
      range: source.lines.rangeOf(span),
      rule,
      severity,
      message: clipped(message),
      related: [],
      removal,
    });
  }
  return diagnostics.sort(
    (left, right) =>
      left.span.start - right.span.start ||
      compareText(right.rule.id, left.rule.id) ||
      compareText(left.message, right.message),
  );
}

function keyOf({ found, site }: Landing): string {
  return `${site.span.start} ${found.rule.id}`;
}

/** A finding in a source is silenced when it is in every render that has it, as by an overlay's annotation. */
function withoutOverruled(heard: readonly Landing[], all: readonly Landing[]): readonly Landing[] {
  if (heard.length === all.length) return heard;
  const [had, kept] = [all, heard].map((list) => new Set(list.filter(({ rendered }) => rendered).map(keyOf)));
  return heard.filter((one) => kept?.has(keyOf(one)) === had?.has(keyOf(one)));
}

/** Equal findings become one, and a render's verdict replaces the guess that was made from the source. */
function merged(landings: readonly Landing[]): [Landing, ...Landing[]][] {
  const rendered = new Set(landings.filter((one) => one.rendered).map(keyOf));
  const kept = rendered.size === 0 ? landings : landings.filter((one) => one.rendered || !rendered.has(keyOf(one)));
  return [...groupBy(kept, (one) => keyOf(one) + one.message).values()] as [Landing, ...Landing[]][];
}

function describe(
  { workspace }: Engine,
  same: readonly [Landing, ...Landing[]],
  level: Severity,
  inText: ReadonlyMap<string, Landing>,
): Diagnostic {
  const landing = same.find(({ uncertain }) => !uncertain) ?? same[0];
  const { found, site, uncertain, beforeOverlays } = landing;
  const { rule, finding } = found;
  const targets = [...new Set(same.flatMap(({ target }) => target ?? []))].sort();
  const named =
    targets.length > NAMED_TARGETS
      ? [...targets.slice(0, NAMED_TARGETS - 1), `${targets.length - NAMED_TARGETS + 1} more`]
      : targets;
  const scope = beforeOverlays ? ' (before overlays)' : named.length > 0 ? ` (in ${listed(named)})` : '';
  return {
    file: site.source.path,
    span: site.span,
    range: site.source.lines.rangeOf(site.span),
    rule,
    severity: uncertain && level === 'error' && rule.severity === 'error' ? 'warning' : level,
    message: clipped(landing.message) + scope,
    related: (finding.related ?? []).flatMap((remark) => {
      const location = locationOf(workspace, remark);
      return location ? [{ ...location, message: clipped(remark.message) }] : [];
    }),
    landing,
    cause: (landing.rendered && !found.member ? inText.get(keyOf(landing)) : undefined) ?? landing,
  };
}

function unusedIn(
  engine: Engine,
  source: SourceFile,
  comments: readonly IgnoreComment[],
  silenced: ReadonlyMap<IgnoreComment | IgnoreAnnotation, string[]>,
): Notice[] {
  const { renders } = engine.workspace;
  const active = renders.activeHolding(source.path);
  const isPartlySeen =
    active.length < renders.holding(source.path).length || source.manifests.some(({ manifest }) => manifest.fault);
  if (isPartlySeen || source.manifests.length === 0) return [];
  const inRenders = active.flatMap((render) => [...rulesAnnotatedIn(engine, render)]);
  const unused = unusedSuppressions(source, comments, (by) => [
    ...(silenced.get(by) ?? []),
    ...('key' in by ? inRenders : []),
  ]);
  return [...unused].map((one) => ({ rule: unusedSuppression, ...one }));
}

/** Messages quote the user's text, which may be a megabyte long or hold line breaks. */
export function clipped(message: string): string {
  const oneLine = message.includes('\n') ? message.replace(/\s+/g, ' ') : message;
  if (oneLine.length <= LONGEST_WORD) return oneLine;
  const short = oneLine
    .split(' ')
    .map((word) => cut(word, LONGEST_WORD))
    .join(' ');
  return cut(short, LONGEST_MESSAGE);
}

function cut(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).replace(/[\uD800-\uDBFF]$/, '')}…` : text;
}
