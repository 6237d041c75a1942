// Turns the findings and notices of one file into diagnostics, with suppressions and severities applied.
import { compareText, getOrCreate, groupBy } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import { resolveLevelInPath } from '../../config/config';
import type { SourceFile } from '../../manifest/source-file';
import { isFetchedPath } from '../../render/remotes';
import type { Notice } from '../../rules/engine-rules';
import type { Level, Rule, Severity } from '../../rules/rule';
import type { Span } from '../../syntax/tree';
import { isSnapshotFile } from '../../targets/snapshot';
import type { AnalysisContext } from '../context';
import { isMeasured } from '../measured-use';
import { listAffectedRenders } from '../rendering/planned-renders';
import type { Diagnostic } from '../results';
import { findSuppressingAnnotations } from '../suppressions/directives';
import { Suppressions } from '../suppressions/suppressions';
import { areAllActive, listActiveRenders, type Workspace } from '../workspace/workspace';
import { getFieldSpan, listAnnotatedRules, listLocatedFindings, type LocatedFinding } from './located-findings';
import { describePinnedPlace, findSourceLocation, toFileLocation } from './locations';
import { listNotices } from './notices';
import { clipMessage, formatMessage, formatTargetSuffix, isOnlyChecked } from './wording';

type Findings = readonly LocatedFinding[];

/** A diagnostic with the findings behind it, which are needed to fix or to suppress it. */
export interface FixableDiagnostic extends Diagnostic {
  readonly located?: LocatedFinding;
  /** The findings with the same wording, usually one for each target. They include `located`. */
  readonly alike?: Findings;
  /** The finding that supplies the fixes: preferably one in the unrendered text, then one with measured use. */
  readonly fixSource?: LocatedFinding;
  /** The findings of other fields that share this text through a YAML anchor. One fix clears them all. */
  readonly aliasFindings?: Findings | undefined;
  /** The text to delete in order to fix the diagnostic. */
  readonly removal?: Span | undefined;
}

/** Returns the diagnostics of one file, sorted by position. */
export function diagnose(context: AnalysisContext, path: string): Task<readonly FixableDiagnostic[]> {
  return context.onceInSteps(diagnoseFile, path);
}

/** Returns the diagnostics of the named rules, even where they are turned off or suppressed. */
export function* diagnoseUnfiltered(
  context: AnalysisContext,
  path: string,
  rules: readonly string[],
): Task<FixableDiagnostic[]> {
  const source = context.workspace.files.get(path)?.source;
  const located = source
    ? (yield* listLocatedFindings(context, source)).filter(({ rule }) => rules.includes(rule.id))
    : [];
  return [...groupBy(located, getPositionKey).values()].flatMap((findings) => toDiagnostics(context, findings, 'hint'));
}

/** Returns a key that is equal for diagnostics that differ only in their file's path and their targets' names. */
export function getDiagnosticKey({ span, rule, severity, message, located }: FixableDiagnostic): string {
  return [span.start, rule.id, severity, located?.finding.message ?? message].join('\0');
}

/** Returns a rule's level in a file, from the config's `paths`, its `rules`, the settings or the rule's default. */
export function getRuleLevel({ projects, inputs }: Workspace, path: string, rule: Rule): Level {
  const { rules, severities } = projects.getConfig(path);
  const configured = rules?.[rule.id] ?? inputs.preferences.rules?.[rule.id] ?? rule.severity;
  return rule.isMandatory ? configured : resolveLevelInPath(severities, path, rule, configured);
}

function* diagnoseFile(context: AnalysisContext, path: string): Task<FixableDiagnostic[]> {
  const { workspace, services } = context;
  const file = workspace.files.get(path);
  if (!file || workspace.projects.isIgnored(path) || isFetchedPath(workspace.inputs.cache, path)) return [];
  const { source } = file;
  const suppressions = new Suppressions(source, services.rules);
  const levels = new Map<Rule, Level>();
  const getLevel = (rule: Rule): Level => getOrCreate(levels, rule, () => getRuleLevel(workspace, path, rule));

  const findings = (yield* listUnsuppressed(context, source, suppressions)).filter(
    ({ rule, finding }) => !finding.isHidden && getLevel(rule) !== 'off',
  );
  const notices = listNotices(context, file).filter(
    ({ rule, span }) => rule.isMandatory === true || !suppressions.silences(rule, span),
  );
  // The unused suppressions are known only after all findings and notices have been filtered.
  if (isFullyChecked(context, source)) {
    const renders = listActiveRenders(workspace, path);
    notices.push(
      ...suppressions.findUnused(yield* flatMapTask(renders, (render) => listAnnotatedRules(context, render))),
    );
  }
  return [
    ...[...groupBy(findings, getPositionKey).values()].flatMap((findings) =>
      toDiagnostics(context, findings, getLevel(findings[0].rule) as Severity),
    ),
    ...notices.flatMap((notice) => describeNotice(source, notice, getLevel(notice.rule))),
  ].sort(
    (left, right) =>
      left.span.start - right.span.start ||
      compareText(right.rule.id, left.rule.id) ||
      compareText(left.message, right.message),
  );
}

function* listUnsuppressed(context: AnalysisContext, source: SourceFile, suppressions: Suppressions): Task<Findings> {
  // A snapshot describes a cluster, and is not the user's to edit. Only a fault that makes it unreadable is shown.
  const isSnapshot = isSnapshotFile(source.path);
  if (isSnapshot && !source.manifests.some(({ manifest }) => manifest.syntaxError)) return [];
  const findings = (yield* listLocatedFindings(context, source)).filter(
    ({ manifest }) => !isSnapshot || manifest.syntaxError,
  );
  const { rules } = context.services;
  const unsuppressed = findings.filter(
    (found) => !suppressions.silences(found.rule, getFieldSpan(found), findSuppressingAnnotations(found, rules)),
  );
  if (unsuppressed.length === findings.length) return unsuppressed;
  // A finding in a source is dropped too if every render suppresses it, for example by an overlay's annotation.
  const listRenderedPositions = (list: Findings): Set<string> =>
    new Set(list.filter((found) => found.rendered).map(getPositionKey));
  const [allKeys, keptKeys] = [listRenderedPositions(findings), listRenderedPositions(unsuppressed)];
  return unsuppressed.filter((found) => allKeys.has(getPositionKey(found)) === keptKeys.has(getPositionKey(found)));
}

function describeNotice({ path, lines }: SourceFile, notice: Notice, severity: Level): FixableDiagnostic[] {
  if (severity === 'off') return [];
  const { rule, span, removal, remotes } = notice;
  const [range, message] = [lines.toRange(span), clipMessage(notice.message)];
  return [{ file: path, span, range, rule, severity, message, related: [], rendered: false, removal, remotes }];
}

function getPositionKey({ rule, location }: LocatedFinding): string {
  return `${location.span.start} ${rule.id}`;
}

/** Merges the findings of one rule at one position. Findings from renders replace those from the source text. */
function toDiagnostics(context: AnalysisContext, findings: Findings, level: Severity): FixableDiagnostic[] {
  const textFinding = findings.findLast(({ rendered, subject }) => !rendered && !subject);
  const shown = findings.some(({ rendered }) => rendered) ? findings.filter(({ rendered }) => rendered) : findings;
  // A thousand rendered objects may share one line, so `aliasFindings` are sought only among one workload's findings.
  const bySubject = groupBy(findings, ({ subject }) => subject);
  return groupByWording(shown).map((alike) => {
    const located = alike.find(({ uncertain }) => !uncertain) ?? alike[0];
    const measuredFinding = alike.find((found) => found.subject && isMeasured(context, found.subject));
    const fixSource = (located.rendered && !located.subject ? textFinding : undefined) ?? measuredFinding ?? located;
    const aliasFindings = bySubject
      .get(fixSource.subject)
      ?.filter((found) => found !== fixSource && found.manifest === fixSource.manifest);
    const { source, span } = located.location;
    return {
      file: source.path,
      span,
      range: source.lines.toRange(span),
      rule: located.rule,
      severity: getSeverity(located, level),
      message: clipMessage(formatMessage(located)) + formatTargetSuffix(located, alike),
      related: locateRelated(context, located),
      rendered: located.rendered,
      isAdviceOnUndeployed: alike.every((found) => isAdviceOnUndeployed(context, found)),
      renders: alike.flatMap(({ manifest }) => manifest.render ?? []),
      assumptions: located.uncertain ? listAssumptions(alike) : located.finding.assumptions,
      rootCause: located.finding.rootCause,
      located,
      alike,
      fixSource,
      aliasFindings,
    };
  });
}

function isAdviceOnUndeployed({ workspace: { layout } }: AnalysisContext, found: LocatedFinding): boolean {
  const { rule, finding, location, beforeOverlays, notDeployed } = found;
  if (!isOnlyChecked(found) || !(rule.advisesValue ?? finding.isAdvice ?? rule.severity === 'information'))
    return false;
  // A base stands in for its overlays until they are rendered.
  return !(beforeOverlays && notDeployed === 'base' && layout.listRendersWithSource(location.source.path).length > 0);
}

/** Groups the findings that would read the same. Each group is shown once, with the names of all its targets. */
function groupByWording(findings: Findings): (readonly [LocatedFinding, ...LocatedFinding[]])[] {
  return findings.length <= 1 ? findings.map((found) => [found]) : [...groupBy(findings, formatMessage).values()];
}

function listAssumptions(findings: Findings): string[] {
  return [...new Set(findings.flatMap(({ finding }) => finding.assumptions ?? []))];
}

/** A place in a pinned revision is shown on its pin, so the message says which file and line are meant. */
function locateRelated(context: AnalysisContext, { finding, location }: LocatedFinding): Diagnostic['related'] {
  const ownPlace = describePinnedPlace(context, location);
  const related = (finding.related ?? []).flatMap((information) => {
    const found = findSourceLocation(context, information);
    const place = found && describePinnedPlace(context, found);
    const message = place ? `In ${place} of this revision: ${information.message}` : information.message;
    // Several pins may lead to one file, and the finding's own pin is the one that is meant.
    const isSameFile = found?.pinned && found.pinned.document.file === location.pinned?.document.file;
    return found ? [{ ...toFileLocation(isSameFile ? location : found), message: clipMessage(message) }] : [];
  });
  const own = ownPlace
    ? [{ ...toFileLocation(location), message: `The finding is in ${ownPlace} of this revision.` }]
    : [];
  return [...own, ...related];
}

/** Lowers a rule's level for one finding: advice is information, and an uncertain error is a warning. */
export function getSeverity({ rule, finding, uncertain }: LocatedFinding, level: Severity): Severity {
  if (finding.isAdvice && level !== 'hint') return 'information';
  return uncertain && level === 'error' && rule.severity === 'error' ? 'warning' : level;
}

/** Returns whether all findings of a file are known: its documents parse, and every render of it has output. */
function isFullyChecked(context: AnalysisContext, { path, manifests }: SourceFile): boolean {
  const isParsed = manifests.length > 0 && !manifests.some(({ manifest }) => manifest.syntaxError);
  return isParsed && areAllActive(context.workspace, listAffectedRenders(context, path));
}
